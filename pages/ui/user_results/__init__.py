"""The part of the Compare page for results that a user brings: their files, how those are read, and what they show."""
