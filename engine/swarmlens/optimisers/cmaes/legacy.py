"""The penalty and the stopping rules of the legacy edition, with which stored recipes and studies repeat their runs.

They are not the published ones: the penalty is so heavy that an optimum on a wall is found slowly, or never. Any change
to the arithmetic here would change those runs.
"""

import math

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.optimisers.cmaes.strategy import Strategy
from swarmlens.problems.problem import HIGH, LOW

_PENALTY = 100  # the weight of the penalty, where Hansen's begins at 2 and adapts


@inlined
def reset_plateau(es: Strategy) -> None:
    """Forget the plateau of the last start."""
    es.now.plateau = np.inf
    es.now.generations_on_plateau = 0


@inlined
def penalise(es: Strategy, lam: int) -> None:
    """Add a penalty to the value of each offspring that was sampled outside the box."""
    interquartile_range = es.f[es.order[3 * lam // 4]] - es.f[es.order[lam // 4]]
    variance = 0.0
    for d in range(len(es.C)):
        variance += es.now.sigma**2 * es.C[d, d]
    for k in range(lam):
        if es.outside[k] > 0 and interquartile_range < np.inf:
            es.f[k] += _PENALTY * interquartile_range * es.outside[k] / variance


@inlined
def count_plateau(es: Strategy) -> None:
    """Count the latest generation if its best value is on the plateau, and otherwise begin a new plateau there.

    The tolerance is the tutorial's TolFun, but here it is relative to the best value.
    """
    now = es.now
    best = es.f[es.order[0]]
    tolerance = 1e-13 * abs(best)
    if abs(best - now.plateau) <= tolerance and tolerance < np.inf:  # an infinite value is on no plateau
        now.generations_on_plateau += 1
    else:
        now.plateau = best
        now.generations_on_plateau = 0


@inlined
def needs_fresh_start(es: Strategy, space: Floats, lam: int) -> bool:
    """Say whether the search has converged, stalled or diverged. The comments name the tutorial's stopping rules."""
    now = es.now
    n = len(es.C)
    has_stalled = now.generations_on_plateau >= 10 + 30 * n / lam  # TolFun

    shortest_axis = np.inf
    longest_axis = 0.0
    steps_move_mean = False
    for d in range(n):
        shortest_axis = min(shortest_axis, es.D[d])
        longest_axis = max(longest_axis, es.D[d])
        small_step = 0.2 * now.sigma * (space[HIGH, d] - space[LOW, d]) * math.sqrt(es.C[d, d])
        steps_move_mean |= es.m[d] + small_step != es.m[d]  # NoEffectCoord
    longest_step = now.sigma * longest_axis
    has_usable_size = longest_step > 1e-12 * now.sigma_0 and longest_step < 1e4  # TolX and TolXUp
    has_usable_shape = longest_axis < 1e7 * shortest_axis  # ConditionCov
    return has_stalled or not (steps_move_mean and has_usable_size and has_usable_shape)
