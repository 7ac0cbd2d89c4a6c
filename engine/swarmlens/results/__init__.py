"""Finished runs: what they hold, what made them, and how they become a table."""
