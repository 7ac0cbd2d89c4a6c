"""The adaptive penalty that keeps CMA-ES near the box.

A point outside is evaluated at the wall, but the strategy learns from its step as it was drawn. Without a penalty, the
mean could drift away. The method is that of Hansen, Niederberger, Guzzella and Koumoutsakos (IEEE Transactions on
Evolutionary Computation 13, 2009), with the rates at which pycma's BoundPenalty adapts the weights.

γ        the weight of the penalty in each coordinate
spread   the interquartile range of a generation's values, divided by the mean variance of its coordinates
δ        the median of the recent spreads, which gives γ the scale of the problem
"""

import math

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import clear
from swarmlens.optimisers.cmaes.history import median_of, record
from swarmlens.optimisers.cmaes.strategy import Strategy
from swarmlens.problems.problem import HIGH, LOW


@inlined
def reset_penalty(es: Strategy) -> None:
    """Forget the spreads, and set γ to zero."""
    es.now.spreads_recorded = 0
    es.now.has_gamma = 0
    clear(es.gamma)


@inlined
def squared_distance_outside(x: Floats, space: Floats) -> float:
    """Return the square of the distance from x to the box, which is 0 inside it."""
    total = 0.0
    for d in range(len(x)):
        total += _past_wall(x[d], space, d) ** 2
    return total


@inlined
def _past_wall(coordinate: float, space: Floats, d: int) -> float:
    """Return how far coordinate d lies outside its bounds, as a share of its range."""
    distance = max(space[LOW, d] - coordinate, coordinate - space[HIGH, d])
    if distance > 0:
        return float(distance / (space[HIGH, d] - space[LOW, d]))
    return 0.0


@inlined
def penalise(es: Strategy, space: Floats, lam: int) -> None:
    """Adapt γ to the ranked offspring, and add a penalty to the value of each that was drawn outside the box."""
    n = len(es.C)
    _record_spread(es, lam)
    _adapt_gamma(es, space, lam)
    for k in range(lam):
        if es.outside[k] > 0:
            penalty = 0.0
            for d in range(n):
                as_drawn = es.m[d] + es.now.sigma * (space[HIGH, d] - space[LOW, d]) * es.y[k, d]
                penalty += es.gamma[d] * _past_wall(as_drawn, space, d) ** 2 / n
            if penalty < np.inf:  # with values near the largest float, γ can overflow
                es.f[k] += penalty


@inlined
def _record_spread(es: Strategy, lam: int) -> None:
    """Add this generation's spread to the history, unless it is zero or not finite."""
    n = len(es.C)
    interquartile_range = es.f[es.order[3 * (lam + 1) // 4]] - es.f[es.order[(lam + 1) // 4]]
    mean_variance = 0.0
    for d in range(n):
        mean_variance += es.now.sigma**2 * es.C[d, d] / n
    spread = interquartile_range / mean_variance
    if 0 < spread < np.inf:
        record(es.spreads, es.now.spreads_recorded, spread)
        es.now.spreads_recorded += 1


@inlined
def _adapt_gamma(es: Strategy, space: Floats, lam: int) -> None:
    """Set γ when the mean first leaves the box. Then raise it where the mean is far out, and lower it above 5δ."""
    now = es.now
    n = len(es.C)
    is_mean_outside = squared_distance_outside(es.m, space) > 0
    if now.spreads_recorded == 0 or not (is_mean_outside or now.has_gamma):
        return
    oldest = max(0, now.spreads_recorded - (20 + 3 * n // lam))
    delta = median_of(es.spreads, oldest, now.spreads_recorded, es.unsorted)

    is_second_generation = now.generation == 1
    if is_mean_outside and (is_second_generation or not now.has_gamma):
        now.has_gamma = 1
        for d in range(n):
            es.gamma[d] = 2 * delta

    rate = min(1.0, now.mu_eff / (10 * n))
    allowed_deviations = 3 * max(1.0, math.sqrt(n) / now.mu_eff)
    for d in range(n):
        deviations_outside = _past_wall(es.m[d], space, d) / (now.sigma * math.sqrt(es.C[d, d]))
        if deviations_outside > allowed_deviations:
            es.gamma[d] *= math.exp(rate / 2 * math.tanh((deviations_outside - allowed_deviations) / 3))
        if es.gamma[d] > 5 * delta:
            es.gamma[d] *= math.exp(-rate / 3)
