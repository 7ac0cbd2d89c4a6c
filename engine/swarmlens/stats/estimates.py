"""Estimates from one sample, most with an interval: means, rates, quantiles and running times.

An optimiser's errors can lie anywhere from 1e-300 to 1e300, or be infinite. NumPy's own mean and standard deviation
would overflow or give NaN on those, so this module has its own.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.base.arrays import Bools, Floats, Ints

ALPHA = 0.05  # the level of every test, and the chance that an interval misses the truth
Z = float(special.ndtri(1 - ALPHA / 2))  # 1.96: so many standard errors each way make a normal 95 % interval


class Estimate(NamedTuple):
    """A value with the ends of its 95 % interval. The ends are NaN where no interval can be given."""

    value: float
    low: float = math.nan
    high: float = math.nan


def scale_of(*samples: Floats) -> float:
    """Return a power of two near the samples' largest finite magnitude.

    Dividing by it is exact, and keeps squares from overflowing or underflowing.
    """
    largest = max(float(np.abs(values[np.isfinite(values)]).max(initial=0.0)) for values in samples)
    _, exponent = math.frexp(largest)
    return math.ldexp(1.0, exponent - 1)


def mean(values: Floats) -> float:
    """Return the mean, whatever the order and the size of the values. It is NaN for no values, or for both ±∞."""
    if len(values) == 0:
        return math.nan
    if np.isinf(values).any():
        return sum(np.unique(values[np.isinf(values)]).tolist())  # ∞ or −∞, or NaN if there are both
    scale = scale_of(values)
    average = math.fsum((values / scale).tolist()) / len(values) * scale
    return float(np.clip(average, values.min(), values.max()))  # Rounding must not take it outside the values.


def scaled_deviations(values: Floats, scale: float) -> Floats:
    """Return each value minus the mean, in units of `scale`."""
    return values / scale - mean(values) / scale


def sd(values: Floats) -> float:
    """Return the standard deviation, with n − 1. It is NaN for fewer than two values, and infinite if any value is."""
    if len(values) < 2:
        return math.nan
    if np.isinf(values).any():
        return math.inf
    scale = scale_of(values)
    sum_of_squares = float(np.sum(scaled_deviations(values, scale) ** 2))
    return math.sqrt(sum_of_squares / (len(values) - 1)) * scale


def skewness(values: Floats) -> float:
    """Return the moment coefficient of skewness.

    It is infinite if any value is, and zero for fewer than three values or for values that are all equal.
    """
    if np.isinf(values).any():
        return math.inf
    if len(values) < 3 or values.min() == values.max():
        return 0.0
    deviations = scaled_deviations(values, scale_of(values))
    return float(np.mean(deviations**3) / np.mean(deviations**2) ** 1.5)


def wilson_interval(successes: int, runs: int) -> Estimate:
    """Return a success rate with Wilson's score interval. The number of runs must have been fixed beforehand."""
    rate = successes / runs
    denominator = 2 * (runs + Z**2)
    centre = (2 * runs * rate + Z**2) / denominator
    margin = Z / denominator * math.sqrt(4 * runs * rate * (1 - rate) + Z**2)
    low = 0.0 if successes == 0 else centre - margin  # Rounding must not move an end that is exactly 0 or 1.
    high = 1.0 if successes == runs else centre + margin
    return Estimate(rate, float(low), float(high))


def rate_difference(a: Estimate, b: Estimate) -> Estimate:
    """Return the rate a minus the rate b. Newcombe's method builds its interval from their Wilson intervals."""
    difference = a.value - b.value
    below = math.hypot(a.value - a.low, b.high - b.value)
    above = math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(difference, difference - below, difference + above)


def quantile(values: Floats, q: float) -> Estimate:
    """Return a sample's quantile for q from 0 to 1, interpolated as NumPy does.

    The interval assumes no distribution. Its ends are order statistics, or infinite where there are too few runs.
    """
    ordered = np.sort(values)
    n = len(values)
    index, weight = divmod(q * (n - 1), 1)
    left = float(ordered[int(index)])
    right = float(ordered[min(int(index) + 1, n - 1)])
    # Interpolating where there is no need would round a tie, and would give NaN for 0·∞.
    value = left if weight == 0 or left == right else (1 - weight) * left + weight * right

    # Element k is the chance that at most k runs fall below the true quantile.
    binomial_cdf = special.bdtr(np.arange(n + 1), n, q)
    low_rank = np.searchsorted(binomial_cdf, ALPHA / 2, "right")
    high_rank = np.searchsorted(binomial_cdf, 1 - ALPHA / 2) + 1
    value_by_rank = np.concatenate([[-math.inf], ordered, [math.inf]])
    return Estimate(value, float(value_by_rank[low_rank]), float(value_by_rank[high_rank]))


def expected_running_time(costs: Ints, successes: Bools) -> Estimate:
    """Return the expected running time (ERT): the evaluations of all runs, divided by the number of successes.

    Both arrays have one element a run. A run's cost is its evaluations up to the target, or all of them if it failed.

    The ERT equals the mean cost of a success, plus the cost of a failure times the odds of failing, 1/rate − 1. The
    interval joins a t interval for the first with Wilson's for the rate, so it also holds when no run or every run
    succeeds.
    """
    success_costs = costs[successes].astype(float)
    failure_costs = costs[~successes].astype(float)
    success_count = len(success_costs)
    rate = wilson_interval(success_count, len(costs))
    # If no run failed, a failure would have cost at least as much as the slowest success.
    failure_cost = float(failure_costs.mean() if len(failure_costs) else success_costs.max())
    if success_count == 0:
        return Estimate(math.inf, failure_cost * (1 / rate.high - 1), math.inf)

    success_cost = float(success_costs.mean())
    half_width = math.inf
    if success_count > 1:
        t_quantile = float(special.stdtrit(success_count - 1, 1 - ALPHA / 2))
        half_width = t_quantile * sd(success_costs) / success_count**0.5
    # The mean cost of a success cannot be below zero, or above the cost of a failure.
    success_cost_below = min(half_width, success_cost)
    success_cost_above = min(half_width, max(failure_cost - success_cost, 0.0))

    ert = float(costs.sum()) / success_count
    below = math.hypot(success_cost_below, failure_cost * (1 / rate.value - 1 / rate.high))
    above = math.hypot(success_cost_above, failure_cost * (1 / rate.low - 1 / rate.value))
    return Estimate(ert, ert - below, ert + above)


def tail_index(values: Floats) -> Estimate:
    """Return Hill's estimate of the tail index, from the highest hundredth of a sample of positive values.

    Moments of this order and above do not exist: an index below 2 means an infinite variance.
    """
    tail_size = max(len(values) // 100, 2)
    ordered = np.sort(values)
    threshold = ordered[-tail_size - 1]
    index = 1 / float(np.mean(np.log(ordered[-tail_size:] / threshold)))
    relative_margin = Z / tail_size**0.5
    return Estimate(index, index * (1 - relative_margin), index * (1 + relative_margin))


def column_quantiles(rows: Floats, qs: list[float]) -> Floats:
    """Return the quantiles of each column of an array of shape (runs, columns), with shape (len(qs), columns).

    Beside an infinite value, NumPy's interpolation gives NaN. The higher of the two neighbours is taken there.
    """
    with np.errstate(invalid="ignore"):
        interpolated = np.quantile(rows, qs, axis=0)
    return np.where(np.isnan(interpolated), np.quantile(rows, qs, axis=0, method="higher"), interpolated)
