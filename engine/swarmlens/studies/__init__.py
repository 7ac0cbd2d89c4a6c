"""Sweeps and their studies.

A sweep runs every combination of some settings. A setting that varies is an *axis*, and one combination is a *cell*,
which has a recipe of its own. A *plan* describes the axes and the cells, and a *study* is the file that holds a plan
together with its runs.
"""
