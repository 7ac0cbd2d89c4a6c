"""Ways to show runs and results."""
