"""The atlas: the faults and biases of every optimiser in some libraries.

`stages.py` says how its rows are measured, and `atlas.py` holds them and draws the conclusions.
"""
