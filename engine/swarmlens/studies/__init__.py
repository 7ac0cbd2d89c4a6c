"""Many recipes that differ along a few axes, run into a study file."""
