"""The frames of the Learn pages and of the lesson."""
