"""From runs to what may be said about them. Pages, the command line and reports all draw on the same analysis.

samples/        one algorithm's results on one problem, and what is checked before any test
one_problem/    the comparison of several samples on one problem, and its verdict
many_problems/  the comparison of several algorithms across a suite of problems
swarms/         where an optimiser's points go, whatever their values
examining/      the checks that `swarmlens examine` makes of one optimiser, or of one claim
"""
