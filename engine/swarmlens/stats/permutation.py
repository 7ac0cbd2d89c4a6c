"""Studentised permutation tests of two samples: one of their means, and one of their ranks (Brunner-Munzel).

Both tests pool the runs, split them anew many times, and count the splits whose t statistic is at least as extreme as
the real one. Resampling stops early by Besag and Clifford's rule, whose p-value is valid at every level.

x, m    the smaller sample, and its size
y, n    the other sample, and its size
split   a 1 for each of the sorted, pooled runs that goes to x, and a 0 for each that goes to y

Since a split refers to sorted runs, neither the order of the runs nor the order of the samples plays a part.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from scipy import special

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import compile_kernel, inlined
from swarmlens.stats.bootstrap import RESAMPLES, draw_below
from swarmlens.stats.estimates import scale_of

SMALLEST_P = 1e-300  # a p-value that is smaller, or that underflows, is reported as at most this

# All splits are tried if they are few enough. Each takes one step for every pooled run.
MAX_EXACT_SPLITS = 200_000
_MAX_EXACT_STEPS = 500 * MAX_EXACT_SPLITS
_MAX_EXACT_M = 10  # a larger m always has too many splits, and counting them could take long
# Past either of these, the large-sample t distribution takes the place of resampling.
MAX_DISTINCT_VALUES = 2_000
MAX_POOLED_RUNS = 25_000
# With so many extreme splits, p is known to a tenth of itself, and resampling stops.
ENOUGH_EXTREME_SPLITS = 100

# A split's variance counts as at least this share of the pooled one, so that separated samples have a finite t.
_VARIANCE_FLOOR = 1e-7
_ZERO_EFFECT = 1e-12  # a smaller effect is only rounding
_TIE_TOLERANCE = 1e-8  # a split whose t falls short of the real one by this share, through rounding, is as extreme
_AS_FLOAT = np.array([0.0, 1.0])

Moments = tuple[float, float, float]  # the effect, and the parts of its variance that come from x and from y

# The kernel writes its results into an array. It has a row for each test...
_MEANS = 0
_RANKS = 1
# ...and in each row the three Moments of the real split, and then two counts of splits.
_EXTREME = 3
_TRIED = 4
_RESULTS_SHAPE = (2, 5)

_VECTOR = types.float64[::1]
_KERNEL_SIGNATURE = types.void(
    _VECTOR, _VECTOR, _VECTOR, types.int64, types.int64, types.boolean, types.float64[:, ::1]
)


class PValue(NamedTuple):
    """The result of any test in this package."""

    p: float
    method: str  # how p was computed, in words for a report: "exact", "9,999 resamples" and the like
    is_upper_bound: bool = False  # the true p-value may be far smaller, as when no resample was as extreme


def studentised_tests(a: Floats, b: Floats, resamples: int = RESAMPLES) -> tuple[PValue | None, PValue]:
    """Test whether two samples differ in their means, and whether one tends to be lower. Return both p-values.

    Each sample needs at least two values. The p-value of the means is None if a value is infinite.

    Small samples get the exact test, and very large ones the large-sample form. All others are split at random up to
    `resamples` times. With `resamples=0`, they get the large-sample form too.
    """
    # Samples of equal size are ordered by their values, so that swapping a and b changes nothing.
    x, y = sorted((np.sort(a), np.sort(b)), key=lambda sample: (len(sample), sample.tolist()))
    m = len(x)
    n = len(y)
    pooled = np.concatenate([x, y])
    order = np.argsort(pooled, kind="stable")
    pooled = pooled[order]
    has_means = bool(np.isfinite(pooled).all())
    if pooled[0] == pooled[-1]:
        no_difference = PValue(1.0, "exact")
        return (no_difference if has_means else None), no_difference

    ends_tie = np.append(pooled[1:] != pooled[:-1], True).astype(float)  # 1 for the last of each group of equals
    # The test of ranks reads only `ends_tie`, so without means any finite values will do.
    values = _standardise(pooled / scale_of(pooled) if has_means else np.arange(m + n, dtype=float))
    real_split = (order < m).astype(float)

    is_exact = m <= _MAX_EXACT_M and math.comb(m + n, m) <= min(MAX_EXACT_SPLITS, _MAX_EXACT_STEPS // (m + n))
    if is_exact:
        max_splits = math.comb(m + n, m)
    elif ends_tie.sum() > MAX_DISTINCT_VALUES or m + n > MAX_POOLED_RUNS:
        max_splits = 0  # The large-sample form needs only the real split.
    else:
        max_splits = resamples
    results = np.zeros(_RESULTS_SHAPE)
    compile_kernel(_count_extreme, _KERNEL_SIGNATURE)(values, ends_tie, real_split, m, max_splits, is_exact, results)

    def p_value(test: int) -> PValue:
        """Return the p-value of the test _MEANS or _RANKS, from its row of the results."""
        effect, variance_x, variance_y, extreme, tried = results[test].tolist()
        if is_exact:
            return PValue(extreme / tried, "exact")
        if max_splits == 0:
            return _large_sample_p_value((effect, variance_x, variance_y), m, n)
        return _resampled_p_value(extreme, tried)

    p_of_means = p_value(_MEANS)
    return (p_of_means if has_means else None), p_value(_RANKS)


def _standardise(values: Floats) -> Floats:
    """Shift and scale values to a mean of 0 and a variance of 1."""
    for _ in range(2):  # The second pass removes what rounding left of a large common offset.
        values = (values - values.mean()) / values.std()
    return values


def _resampled_p_value(extreme: float, tried: float) -> PValue:
    """Return Besag and Clifford's p-value, from the numbers of random splits that were extreme and that were tried."""
    method = f"{tried:,.0f} resamples"
    if extreme == ENOUGH_EXTREME_SPLITS:  # Resampling stopped early.
        return PValue(extreme / tried, method)
    return PValue((extreme + 1) / (tried + 1), method, is_upper_bound=extreme == 0)


def _large_sample_p_value(moments: Moments, m: int, n: int) -> PValue:
    """Return the p-value from Student's t distribution, with Welch and Satterthwaite's degrees of freedom."""
    _, variance_x, variance_y = moments
    variance_x = max(variance_x, 0.0)  # Rounding may have made it negative.
    variance_y = max(variance_y, 0.0)
    if variance_x + variance_y > 1e-100:
        degrees_of_freedom = (variance_x + variance_y) ** 2 / (variance_x**2 / (m - 1) + variance_y**2 / (n - 1))
    else:
        degrees_of_freedom = m - 1
    p = 2 * float(special.stdtr(degrees_of_freedom, -_absolute_t(moments, m)))

    # No permutation test could give less than the chance of a single split, 1 / C(m + n, m).
    log_chance_of_one_split = math.lgamma(m + 1) + math.lgamma(n + 1) - math.lgamma(m + n + 1)
    least_p = math.exp(max(log_chance_of_one_split, math.log(SMALLEST_P)))
    return PValue(max(p, least_p), "large-sample form", is_upper_bound=p < least_p)


def _count_extreme(
    values: Floats, ends_tie: Floats, split: Floats, m: int, max_splits: int, is_exact: bool, results: Floats
) -> None:
    """Try up to `max_splits` splits, and count for each test those that are at least as extreme as the real one.

    The first three arrays have shape (m + n,). `split` starts as the real split, and is overwritten. With `is_exact`
    the splits are taken in order, and otherwise at random. `results` starts as zeros, in the layout given above.
    """
    means, ranks = _moments(values, ends_tie, split, float(m))
    for i in range(3):
        results[_MEANS, i] = means[i]
        results[_RANKS, i] = ranks[i]
    threshold_of_means = _absolute_t(means, m) * (1 - _TIE_TOLERANCE)
    threshold_of_ranks = _absolute_t(ranks, m) * (1 - _TIE_TOLERANCE)

    for i in range(len(split)):  # Start from the first split in dictionary order.
        split[i] = i >= len(split) - m
    state: Any = np.uint64(0)
    for _ in range(max_splits):
        if is_exact:
            _next_split(split)
        else:
            state = _random_split(split, m, state)
        means, ranks = _moments(values, ends_tie, split, float(m))
        is_extreme = (_absolute_t(means, m) >= threshold_of_means, _absolute_t(ranks, m) >= threshold_of_ranks)
        for test in (_MEANS, _RANKS):
            if is_exact or results[test, _EXTREME] < ENOUGH_EXTREME_SPLITS:
                results[test, _EXTREME] += is_extreme[test]
                results[test, _TRIED] += 1
        if not is_exact and min(results[_MEANS, _EXTREME], results[_RANKS, _EXTREME]) == ENOUGH_EXTREME_SPLITS:
            return


@inlined
def _moments(values: Floats, ends_tie: Floats, split: Floats, m: float) -> tuple[Moments, Moments]:
    """Return the Moments of one split for the test of means and for the test of ranks, from one pass over the runs.

    The values must sum to 0 and their squares to m + n, so that y's sums follow from x's. `ends_tie` is 1 for the last
    of each group of equal values. A run's *placement* counts the other sample's runs below it, with ties as half.
    """
    n = len(values) - m  # The sizes are floats here, since m·n·n could overflow an integer.
    sum_x = squares_x = 0.0  # of x's values
    placements_x = squared_placements_x = squared_placements_y = 0.0  # sums over the runs
    seen_x = seen_y = 0.0  # the runs of each sample so far
    below_x = below_y = 0.0  # those of them that lie below the current group of equal values
    for i in range(len(values)):
        # Multiplying by the split's 0 or 1 avoids a branch, which the processor could not predict.
        sum_x += split[i] * values[i]
        squares_x += split[i] * values[i] ** 2
        seen_x += split[i]
        seen_y += 1 - split[i]
        if ends_tie[i]:
            tied_x = seen_x - below_x
            tied_y = seen_y - below_y
            placements_x += tied_x * (below_y + seen_y) / 2
            squared_placements_x += tied_x * ((below_y + seen_y) / 2) ** 2
            squared_placements_y += tied_y * ((below_x + seen_x) / 2) ** 2
            below_x = seen_x
            below_y = seen_y

    mean_x = sum_x / m
    mean_y = -sum_x / n
    squares_y = m + n - squares_x
    means = (
        mean_x - mean_y,
        (squares_x / m - mean_x**2) / (m - 1),
        (squares_y / n - mean_y**2) / (n - 1),
    )
    chance_x_higher = placements_x / (m * n)
    ranks = (
        chance_x_higher - 0.5,
        (squared_placements_x / (m * n * n) - chance_x_higher**2) / (m - 1),
        (squared_placements_y / (n * m * m) - (1 - chance_x_higher) ** 2) / (n - 1),
    )
    return means, ranks


@inlined
def _absolute_t(moments: Moments, m: int) -> float:
    """Return the size of the effect in standard errors."""
    effect, variance_x, variance_y = moments
    if abs(effect) > _ZERO_EFFECT:
        return abs(effect) / math.sqrt(max(variance_x + variance_y, _VARIANCE_FLOOR / m))
    return 0.0


@inlined
def _next_split(split: Floats) -> None:
    """Change a split into the next one in dictionary order. After the last comes the first.

    The last 0 that has a 1 after it becomes a 1. The remaining 1s after it move to the very end.
    """
    pivot = len(split) - 2
    while pivot >= 0 and split[pivot] >= split[pivot + 1]:
        pivot -= 1
    ones = 0.0
    for i in range(pivot + 1, len(split)):
        ones += split[i]
    if pivot >= 0:
        split[pivot] = 1
        ones -= 1
    for i in range(pivot + 1, len(split)):
        split[i] = i >= len(split) - ones


@inlined
def _random_split(split: Floats, m: int, state: Any) -> Any:
    """Fill `split` with m ones at random places, by Knuth's selection sampling. Return the generator's new state."""
    still_wanted = m
    for i in range(len(split)):
        state, drawn = draw_below(state, len(split) - i)
        chosen = int(np.int64(drawn) < still_wanted)
        split[i] = _AS_FLOAT[chosen]  # A conversion would become a branch, which the processor could not predict.
        still_wanted -= chosen
    return state
