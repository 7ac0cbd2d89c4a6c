"""Measurements of speed, memory and error rates. Run each with `python -m benchmarks.NAME`."""
