"""How many of an optimiser's points repeat an earlier one, and how many lie outside the box."""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.results.runs import repeated_rows
from swarmlens.running import tracing
from swarmlens.running.setup import Setup

WATCHED_RUNS = 3
_MAX_WATCHED_POINTS = 20_000  # of each run, since they have to be kept in memory
_MIN_SEARCHING_SHARE = 0.1  # of its points: a run that has not solved its problem has not converged before this


class PointCount(NamedTuple):
    """How many of some points have a property."""

    found: int
    total: int


def count_duplicates(setup: Setup) -> PointCount:
    """Count the evaluations at a point that the same run had evaluated before.

    A run counts only until it has converged, since after that any optimiser may stand still.
    """
    duplicates = 0
    total = 0
    for number in range(1, WATCHED_RUNS + 1):
        trace = _watch(setup, number)
        is_evaluated = ~np.isnan(trace.values)
        if not is_evaluated.any():
            continue
        errors = setup.of_run(number).problem.errors(trace.values[is_evaluated])
        searching = int(np.maximum(errors, SOLVED_ERROR).argmin()) + 1  # up to its last improvement that matters
        if errors.min() > SOLVED_ERROR:
            searching = max(searching, int(_MIN_SEARCHING_SHARE * len(errors)))
        duplicates += int(repeated_rows(trace.points[is_evaluated][:searching]).sum())
        total += searching
    return PointCount(duplicates, total)


def count_points_outside(setup: Setup) -> PointCount:
    """Count the points that lie outside the box, for settings under which they are not moved back into it."""
    outside = 0
    total = 0
    for number in range(1, WATCHED_RUNS + 1):
        points = _watch(setup, number).points
        problem = setup.of_run(number).problem
        outside += int(((points < problem.low) | (points > problem.high)).any(axis=1).sum())
        total += len(points)
    return PointCount(outside, total)


def _watch(setup: Setup, number: int) -> tracing.Trace:
    return tracing.trace(setup, number, min(setup.budget, _MAX_WATCHED_POINTS))
