"""Putting an optimiser, or a claim that A beats B, through both papers."""
