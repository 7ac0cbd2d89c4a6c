"""The Compare page for results that a user brings."""
