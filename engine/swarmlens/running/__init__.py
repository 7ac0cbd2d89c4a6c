"""From a recipe to its runs.

A `Setup` makes a recipe ready to run, and `single_run` starts one run of it. A `Batch` collects the runs of one recipe.
A `Job` brings some batches to the number of runs that is wanted, and a `Placement` says whether it does that on
threads, on processes or on a cluster. `tracing` records the points of single runs, for pictures.
"""
