"""Estimates with their intervals, for one sample. Values are never NaN here, and may be infinite."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy
from scipy import special

from swarmlens.base.arrays import Bools, Floats, Ints

ALPHA = 0.05
Z = float(special.ndtri(1 - ALPHA / 2))


class Estimate(NamedTuple):
    value: float
    low: float = math.nan  # NaN where no interval can be given
    high: float = math.nan


def scale_of(*samples: Floats) -> float:
    """A power of two near the largest finite value. Dividing by it is exact, and keeps squares in range."""
    largest = max(float(np.abs(values[np.isfinite(values)]).max(initial=0.0)) for values in samples)
    return math.ldexp(1.0, math.frexp(largest)[1] - 1)


def mean(values: Floats) -> float:
    if not len(values):
        return math.nan
    if np.isinf(values).any():
        return sum(np.unique(values[np.isinf(values)]).tolist())  # NaN if both infinities occur
    scale = scale_of(values)
    return float(np.clip(math.fsum((values / scale).tolist()) / len(values) * scale, values.min(), values.max()))


def deviations(values: Floats, scale: float) -> Floats:
    return values / scale - mean(values) / scale


def sd(values: Floats) -> float:
    if len(values) < 2:
        return math.nan
    if np.isinf(values).any():
        return math.inf
    scale = scale_of(values)
    return math.sqrt(float(np.sum(deviations(values, scale) ** 2)) / (len(values) - 1)) * scale


def skewness(values: Floats) -> float:
    """Zero for values that are all equal, and infinite if any value is."""
    if np.isinf(values).any():
        return math.inf
    if len(values) < 3 or values.min() == values.max():
        return 0.0
    d = deviations(values, scale_of(values))
    return float(np.mean(d**3) / np.mean(d**2) ** 1.5)


@lru_cache(10_000)  # SciPy takes most of a millisecond, and the cells of a sweep ask for the same few again and again
def wilson_interval(successes: int, runs: int) -> Estimate:
    """A success rate, at a number of runs fixed beforehand."""
    low, high = scipy.stats.binomtest(successes, runs).proportion_ci(1 - ALPHA, "wilson")
    return Estimate(successes / runs, float(low), float(high))


def rate_difference(a: Estimate, b: Estimate) -> Estimate:
    """a − b from their Wilson intervals (Newcombe's method)."""
    difference = a.value - b.value
    below, above = math.hypot(a.value - a.low, b.high - b.value), math.hypot(a.high - a.value, b.value - b.low)
    return Estimate(difference, difference - below, difference + above)


def quantile(values: Floats, q: float) -> Estimate:
    """Interpolated as NumPy does. The interval's ends are order statistics, or infinite where runs are too few."""
    ordered, n = np.sort(values), len(values)
    index, weight = divmod(q * (n - 1), 1)
    left, right = float(ordered[int(index)]), float(ordered[min(int(index) + 1, n - 1)])
    value = left if weight == 0 or left == right else (1 - weight) * left + weight * right
    at_most = special.bdtr(np.arange(n + 1), n, q)  # the chance that at most so many runs fall below the quantile
    ends = np.concatenate([[-math.inf], ordered, [math.inf]])
    low, high = np.searchsorted(at_most, ALPHA / 2, "right"), np.searchsorted(at_most, 1 - ALPHA / 2) + 1
    return Estimate(value, float(ends[low]), float(ends[high]))


def expected_running_time(costs: Ints, successes: Bools) -> Estimate:
    """All evaluations spent up to a hit or the budget, for each success.

    That is the mean hit plus a failure's cost times the odds of failing. The interval joins a t interval for the first
    with Wilson's for the second, so it also holds when no run or every run succeeds.
    """
    hits, misses = costs[successes].astype(float), costs[~successes].astype(float)
    rate = wilson_interval(len(hits), len(costs))
    failure = float(misses.mean() if len(misses) else hits.max())
    if not len(hits):
        return Estimate(math.inf, failure * (1 / rate.high - 1), math.inf)
    hit = float(hits.mean())
    half = (
        float(special.stdtrit(len(hits) - 1, 1 - ALPHA / 2)) * sd(hits) / len(hits) ** 0.5
        if len(hits) > 1
        else math.inf
    )
    value = float(costs.sum()) / len(hits)
    below = math.hypot(min(half, hit), failure * (1 / rate.value - 1 / rate.high))
    above = math.hypot(min(half, max(failure - hit, 0.0)), failure * (1 / rate.low - 1 / rate.value))
    return Estimate(value, value - below, value + above)


def tail_index(values: Floats) -> Estimate:
    """Hill's estimate from the highest hundredth of positive values. Moments of this order and above do not exist."""
    k, ordered = max(len(values) // 100, 2), np.sort(values)
    index = 1 / float(np.mean(np.log(ordered[-k:] / ordered[-k - 1])))
    return Estimate(index, index * (1 - Z / k**0.5), index * (1 + Z / k**0.5))


def column_quantiles(rows: Floats, qs: list[float]) -> Floats:
    """A row for each q. Beside an infinite value, a quantile is infinite."""
    with np.errstate(invalid="ignore"):
        between = np.quantile(rows, qs, axis=0)
    return np.where(np.isnan(between), np.quantile(rows, qs, axis=0, method="higher"), between)
