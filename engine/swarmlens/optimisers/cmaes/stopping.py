"""When CMA-ES starts afresh.

The rules and their names are those of the tutorial's appendix B.3. TolHistFun and MaxIter are from Hansen's
"Benchmarking a BI-population CMA-ES on the BBOB-2009 function testbed".
"""

import math

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.optimisers.cmaes.history import MAX_HISTORY, median_of, range_of, record
from swarmlens.optimisers.cmaes.strategy import Strategy
from swarmlens.problems.problem import HIGH, LOW

_TOL_FUN = 1e-12  # in the units of the problem's values
_TOL_X = 1e-12  # this and the next are multiples of the first σ
_TOL_X_UP = 1e4
_MAX_CONDITION = 1e14


@inlined
def record_values(es: Strategy, lam: int) -> None:
    """Add the best and the median value of the generation that has just been learnt from to their histories."""
    entry = es.now.generation - 1
    record(es.best_values, entry, es.f[es.order[0]])
    record(es.median_values, entry, es.f[es.order[lam // 2]])


@inlined
def needs_fresh_start(es: Strategy, space: Floats, lam: int) -> bool:
    """Say whether the search has converged, stalled or diverged."""
    return (
        _has_lasted_too_long(es, lam)
        or _has_level_values(es, lam)
        or _has_stagnated(es, lam)
        or _has_tiny_steps(es)
        or _has_degenerated(es)
        or _has_axis_without_effect(es, space)
        or _has_coordinate_without_effect(es, space)
    )


@inlined
def _has_lasted_too_long(es: Strategy, lam: int) -> bool:
    """Apply MaxIter, which limits the generations of one start."""
    n = len(es.C)
    return bool(es.now.generation >= 100 + 50 * (n + 3) ** 2 / math.sqrt(lam))


@inlined
def _has_level_values(es: Strategy, lam: int) -> bool:
    """Apply TolHistFun: the best values of the recent generations hardly differ.

    This holds whenever the tutorial's TolFun or EqualFunValues does, so those need no test of their own.
    """
    generations = es.now.generation
    span = 10 + math.ceil(30 * len(es.C) / lam)
    return bool(generations >= span and range_of(es.best_values, generations - span, generations) < _TOL_FUN)


@inlined
def _has_stagnated(es: Strategy, lam: int) -> bool:
    """Apply Stagnation: neither the best nor the median values have improved over the last fifth of the generations."""
    generations = es.now.generation
    shortest_span = 120 + math.ceil(30 * len(es.C) / lam)
    span = min(max(generations // 5, shortest_span), MAX_HISTORY)
    if generations < span:
        return False
    return not (_has_improved(es, es.best_values, span) or _has_improved(es, es.median_values, span))


@inlined
def _has_improved(es: Strategy, history: Floats, span: int) -> bool:
    """Say whether, of the last `span` entries, the latest 30 % have a lower median than the earliest 30 %."""
    stop = es.now.generation
    start = stop - span
    count = 3 * span // 10
    return median_of(history, stop - count, stop, es.unsorted) < median_of(history, start, start + count, es.unsorted)


@inlined
def _has_tiny_steps(es: Strategy) -> bool:
    """Apply TolX: both the standard deviation and σ·p_c are tiny in every coordinate."""
    largest = 0.0
    for d in range(len(es.C)):
        largest = max(largest, math.sqrt(es.C[d, d]), abs(es.p_c[d]))
    return bool(es.now.sigma * largest < _TOL_X * es.now.sigma_0)


@inlined
def _has_degenerated(es: Strategy) -> bool:
    """Apply TolXUp and ConditionCov: the distribution has grown far too long, or far too thin."""
    shortest_axis = np.inf
    longest_axis = 0.0
    for i in range(len(es.C)):
        if not es.D[i] > 0:  # rounding can make an eigenvalue negative, and its root NaN
            return True
        shortest_axis = min(shortest_axis, es.D[i])
        longest_axis = max(longest_axis, es.D[i])
    has_usable_size = es.now.sigma * longest_axis <= _TOL_X_UP * es.now.sigma_0
    has_usable_shape = (longest_axis / shortest_axis) ** 2 <= _MAX_CONDITION
    return not (has_usable_size and has_usable_shape)


@inlined
def _has_axis_without_effect(es: Strategy, space: Floats) -> bool:
    """Apply NoEffectAxis: 0.1 standard deviations along an axis do not change the mean. The axes take turns."""
    n = len(es.C)
    i = es.now.generation % n
    has_step = False  # it has none if the axis lies in coordinates that a grid leaves only one value
    for d in range(n):
        step = 0.1 * es.now.sigma * (space[HIGH, d] - space[LOW, d]) * es.D[i] * es.B[i, d]
        if es.m[d] + step != es.m[d]:
            return False
        has_step |= step != 0
    return has_step


@inlined
def _has_coordinate_without_effect(es: Strategy, space: Floats) -> bool:
    """Apply NoEffectCoord: 0.2 standard deviations in some coordinate do not change the mean."""
    for d in range(len(es.C)):
        step = 0.2 * es.now.sigma * (space[HIGH, d] - space[LOW, d]) * math.sqrt(es.C[d, d])
        if step > 0 and es.m[d] + step == es.m[d]:  # a coordinate with only one value has no step
            return True
    return False
