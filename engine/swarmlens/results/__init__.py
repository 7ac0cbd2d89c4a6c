"""Finished runs, and their frames."""
