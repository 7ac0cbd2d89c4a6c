"""Estimates that are watched while the runs come in, and rules for when to stop.

An ordinary interval holds only at a number of runs that was fixed beforehand. A *confidence sequence*, or band, is
wider, and holds at all numbers of runs at once. So one may look at it after every run, and stop at any time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from swarmlens.base.arrays import Bools, Floats, Ints
from swarmlens.stats.estimates import ALPHA, Z

MIN_RUNS_BEFORE_STOP = 10  # for the variance rule
_MAX_NEWTON_STEPS = 60
_NEWTON_TOLERANCE = 1e-9


def running_mean(values: Floats | Bools) -> Floats:
    """Return the mean of the first value, of the first two, and so on, along the last axis."""
    return np.cumsum(values, axis=-1) / np.arange(1, values.shape[-1] + 1)


def running_median(rows: Floats, ends: Ints) -> Floats:
    """Return the median of each row up to and including each index in `ends`, with shape (rows, len(ends))."""
    return np.array([np.median(rows[:, : end + 1], axis=1) for end in ends]).T


def thinned_indices(count: int, max_points: int = 200) -> Ints:
    """Choose at most `max_points` indices at which to draw a curve of `count` points.

    A curve over the number of runs moves most at its start, so a third of the indices are the very first ones. The
    others are spread evenly, and include the last.
    """
    if count <= max_points:
        return np.arange(count)
    first_ones = np.arange(max_points // 3)
    evenly_spread = np.linspace(0, count - 1, max_points - len(first_ones)).astype(int)
    return np.unique(np.concatenate([first_ones, evenly_spread]))


def deal_into_replays(values: Floats, count: int) -> Floats:
    """Deal runs out in turn, like cards, to `count` replays of an experiment. Runs left over are dropped.

    The result has shape (count, runs in each). More runs make the rows longer, and never change what they held.
    """
    runs_in_each = len(values) // count
    return values[: runs_in_each * count].reshape(-1, count).T


def true_stretches(flags: Bools) -> list[tuple[int, int]]:
    """Return the first and the last index of each unbroken stretch of True."""
    changes = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    firsts = changes[::2]
    lasts = changes[1::2] - 1
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def confidence_sequence(successes: ArrayLike, runs: ArrayLike, alpha: float = ALPHA) -> tuple[Floats, Floats]:
    """Return the low and high ends of a band that holds the true success rate throughout, with probability 1 − alpha.

    The counts of successes (k) and of runs (n) are numbers or arrays, and the ends have their common shape.

    This is Robbins's beta-binomial mixture with a uniform prior. It holds the rates at which the density of
    Beta(k + 1, n − k + 1) is above alpha.
    """
    k, n = np.broadcast_arrays(np.asarray(successes, float), np.asarray(runs, float))
    lowest_success_rate, lowest_failure_rate = _lower_end(np.stack([k, n - k]), n, alpha)
    return lowest_success_rate, 1 - lowest_failure_rate


def _lower_end(k: Floats, n: Floats, alpha: float) -> Floats:
    """Return the low end of the band for k successes in n runs, by Newton's method on the rate's logarithm.

    It solves wins·log(rate) + losses·log(1 − rate) = threshold. The method approaches from outside the band, so
    stopping early never makes the band too narrow.
    """
    wins = np.maximum(k, 1)  # Without a success the end is 0. The 1 only keeps the arithmetic finite until then.
    losses = n - k
    threshold = np.log(alpha) + special.betaln(wins + 1, losses + 1)
    log_rate = threshold / wins
    for _ in range(_MAX_NEWTON_STEPS):
        rate = np.exp(log_rate)
        shortfall = threshold - wins * log_rate - losses * np.log1p(-rate)
        slope = wins - losses * rate / (1 - rate)
        step = shortfall / slope
        log_rate = log_rate + step
        if not (step > _NEWTON_TOLERANCE).any():
            break
    return np.where(k > 0, np.exp(log_rate), 0.0)


def runs_until_narrow(successes: Bools, width: float, after: int = 0) -> int | None:
    """Return the first number of runs at which the band is at most `width` wide, or None if it never is.

    `successes` has one element a run. Numbers of runs up to `after` are skipped, for a caller that has tried them.
    """
    run_counts = np.arange(after + 1, len(successes) + 1)
    low, high = confidence_sequence(np.cumsum(successes)[after:], run_counts)
    narrow_counts = run_counts[high - low <= width]
    return int(narrow_counts[0]) if len(narrow_counts) else None


class VarianceRuleStops(NamedTuple):
    """Where the variance rule stopped each experiment, and what it claimed there. Each has shape (experiments,)."""

    runs: Ints  # 0 if the rule never stopped it, and then the other two mean nothing
    means: Floats
    standard_errors: Floats


def variance_rule(values: Floats, standard_error: float) -> VarianceRuleStops:
    """Apply Clerc's stopping rule to each row of an array of shape (experiments, runs).

    The rule stops once the estimated variance of the mean, s²/n, is at most `standard_error` squared.
    """
    n = np.arange(1, values.shape[1] + 1)
    shifted = values - values[:, :1]  # Without a large common offset, the difference of squares below stays accurate.
    means = running_mean(shifted)
    variances = np.maximum(running_mean(shifted**2) - means**2, 0)
    standard_errors = np.sqrt(variances / np.maximum(n - 1, 1))

    may_stop = (standard_errors <= standard_error) & (n >= MIN_RUNS_BEFORE_STOP)
    rows = np.arange(len(values))
    stop_index = may_stop.argmax(axis=1)
    return VarianceRuleStops(
        runs=np.where(may_stop.any(axis=1), stop_index + 1, 0),
        means=means[rows, stop_index] + values[:, 0],
        standard_errors=standard_errors[rows, stop_index],
    )


class VarianceRuleTrial(NamedTuple):
    """How the variance rule fared on simulated experiments. The arrays have an element for each one that it stopped."""

    stops: Ints  # the number of runs at the stop
    means: Floats  # the mean at the stop
    misled: Bools  # the true mean lies outside the 95 % interval that was claimed at the stop
    experiments: int  # how many were simulated, whether they stopped or not


def try_variance_rule(
    pool: Floats, standard_error: float, experiments: int = 1_000, max_runs: int = 2_000
) -> VarianceRuleTrial:
    """Try the variance rule on experiments that are resampled from a pool of runs, whose mean is then the truth."""
    resampled = np.random.default_rng(0).choice(pool, (experiments, max_runs))
    stops = variance_rule(resampled, standard_error)
    true_mean = pool.mean()
    rounding_allowance = 1e-12 * abs(true_mean)
    misled = np.abs(stops.means - true_mean) > Z * stops.standard_errors + rounding_allowance
    stopped = stops.runs > 0
    return VarianceRuleTrial(stops.runs[stopped], stops.means[stopped], misled[stopped], experiments)
