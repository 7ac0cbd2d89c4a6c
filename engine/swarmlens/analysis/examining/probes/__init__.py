"""The probes: functions that make a few runs of an optimiser, and watch what a study does not store.

Each takes a `Setup`, and returns what it saw. `Probe` in `conditions.py` ties one to a condition.
"""
