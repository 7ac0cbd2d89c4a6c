"""Tests that need no resampling, the effect size A12, and Holm's correction for several tests."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import scipy
from numba import types

from swarmlens.base.arrays import Floats, Ints
from swarmlens.jit.compiling import compile_kernel
from swarmlens.stats.estimates import Estimate, Z, mean, scale_of, scaled_deviations, sd
from swarmlens.stats.permutation import SMALLEST_P, PValue

MAX_EXACT_RUNS = 100  # in both samples together; up to this many, Mann-Whitney's p-value is exact
_MAX_SHAPIRO_RUNS = 5_000  # SciPy's p-value is not reliable for more
_COUNT_WAYS_SIGNATURE = types.void(types.int64[::1], types.float64[:, ::1])

Key = TypeVar("Key")


def _clip_p_value(p: float, method: str) -> PValue:
    """Keep a p-value between SMALLEST_P and 1. One that underflowed is reported as at most SMALLEST_P."""
    return PValue(min(max(float(p), SMALLEST_P), 1.0), method, is_upper_bound=p < SMALLEST_P)


def fisher_exact_test(successes_a: int, runs_a: int, successes_b: int, runs_b: int) -> PValue:
    """Test whether two success rates differ, with Fisher's exact test."""
    table = [[successes_a, runs_a - successes_a], [successes_b, runs_b - successes_b]]
    return _clip_p_value(scipy.stats.fisher_exact(table).pvalue, "exact")


def u_statistic(a: Floats, b: Floats) -> float:
    """Return Mann and Whitney's U: the number of pairs of runs in which a's value is the higher, with ties as half."""
    return float(_count_below(a, b).sum())


def mann_whitney(a: Floats, b: Floats) -> tuple[float, PValue]:
    """Return U and the p-value of the Mann-Whitney test. On few runs the p-value is exact, also with ties."""
    m = len(a)
    n = len(b)
    u = u_statistic(a, b)
    if u == m * n / 2:  # U is exactly what no difference would give
        return u, PValue(1.0, "exact")
    ranks = scipy.stats.rankdata(np.concatenate([a, b]))
    if m + n > MAX_EXACT_RUNS:
        p = scipy.stats.mannwhitneyu(ranks[:m], ranks[m:], method="asymptotic").pvalue
        return u, _clip_p_value(p, "normal approximation")
    return u, _clip_p_value(_exact_mann_whitney_p(ranks, m, n, u), "exact")


def _exact_mann_whitney_p(ranks: Floats, m: int, n: int, u: float) -> float:
    """Return the share of all ways to split the ranks into m and n whose U is at least as far from m·n/2 as `u`.

    U is a sample's sum of ranks less a constant, so it is enough to count the smaller sample's possible sums. Tied
    runs share a rank that may end in ½, so all ranks are doubled to make them whole numbers.
    """
    size = min(m, n)
    doubled_ranks = np.sort(np.rint(2 * ranks).astype(np.int64))
    ways = np.zeros((size + 1, 2 * size * (m + n) + 1))
    compile_kernel(_count_ways, _COUNT_WAYS_SIGNATURE)(doubled_ranks, ways)

    expected_total = size * (m + n + 1)
    is_as_extreme = np.abs(np.arange(ways.shape[1]) - expected_total) >= abs(2 * u - m * n)
    return ways[size, is_as_extreme].sum() / ways[size].sum()


def _count_ways(doubled_ranks: Ints, ways: Floats) -> None:
    """Set `ways[k, total]` to the number of choices of k runs whose doubled ranks have that total.

    The ranks must be in ascending order, and `ways` must start as zeros.
    """
    ways[0, 0] = 1
    for seen, rank in enumerate(doubled_ranks):
        # Adding this run to a choice of k − 1 earlier runs makes a choice of k. Going down uses the run only once.
        for k in range(min(seen + 1, len(ways) - 1), 0, -1):
            with_run = ways[k, rank:]
            without_run = ways[k - 1]
            for total in range((k - 1) * rank + 1):
                with_run[total] += without_run[total]


def a12(a: Floats, b: Floats) -> Estimate:
    """Return Vargha and Delaney's effect size: the chance that a run of a ends lower than one of b, with ties as half.

    The interval is on the logit scale, with Brunner and Munzel's variance. Samples that do not overlap have none.
    """
    share_of_b_above = 1 - _count_below(a, b) / len(b)  # for each run of a
    share_of_a_below = _count_below(b, a) / len(a)  # for each run of b
    chance = float(share_of_b_above.mean())
    variance = float(np.var(share_of_b_above, ddof=1) / len(a) + np.var(share_of_a_below, ddof=1) / len(b))
    if variance < 1e-20:  # zero, but for rounding
        return Estimate(chance)
    odds_factor = math.exp(Z * math.sqrt(variance) / (chance * (1 - chance)))
    low = chance / (chance + (1 - chance) * odds_factor)
    high = chance / (chance + (1 - chance) / odds_factor)
    return Estimate(chance, low, high)


def _count_below(values: Floats, others: Floats) -> Floats:
    """Return, for each of the values, how many of the others are lower, with ties as half."""
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


def welch_test(a: Floats, b: Floats) -> PValue | None:
    """Test whether two means differ, with Welch's t-test.

    Return None where the t statistic does not exist: if a value is infinite, or if neither sample varies.
    """
    if np.isinf(a).any() or np.isinf(b).any():
        return None
    # The test does not depend on the unit. In units of the larger standard deviation, no square overflows.
    scale = scale_of(a, b)
    spread = max(sd(a), sd(b)) / scale
    has_usable_spread = math.isfinite(spread) and spread > 1e-150
    if not has_usable_spread:
        return None
    result = scipy.stats.ttest_ind_from_stats(
        mean1=mean(a) / scale / spread,
        std1=sd(a) / scale / spread,
        nobs1=len(a),
        mean2=mean(b) / scale / spread,
        std2=sd(b) / scale / spread,
        nobs2=len(b),
        equal_var=False,
    )
    return _clip_p_value(result.pvalue, "t distribution")


def normality_p_value(values: Floats) -> float:
    """Return the p-value of the Shapiro-Wilk test of normality, from at most the first 5,000 runs.

    It is NaN for fewer than three values, for an infinite value, and for values that are all equal.
    """
    values = values[:_MAX_SHAPIRO_RUNS]
    if len(values) < 3 or np.isinf(values).any() or values.min() == values.max():
        return math.nan
    centred = scaled_deviations(values, scale_of(values))
    return float(scipy.stats.shapiro(centred / np.abs(centred).max()).pvalue)


def holm_family(p_values: Mapping[Key, float | None]) -> dict[Key, float]:
    """Correct a family of tests with Holm's method, and return each test's adjusted p-value under its key.

    Every family of tests that leads to a verdict is built here. A p-value of None marks a test that was planned but
    could not be made. It stays in the family with p = 1, so that the others gain nothing from its failure.
    """
    if not p_values:
        return {}
    raw = [1.0 if p is None else p for p in p_values.values()]
    return dict(zip(p_values, holm(raw), strict=True))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust a family of p-values by Holm's step-down method, and return them in their given order.

    If every adjusted p-value up to 0.05 is called significant, at most 5 % of experiments make any false claim.
    """
    order = np.argsort(p_values, kind="stable")
    factors = np.arange(len(order), 0, -1)  # The least of k p-values is multiplied by k, the next by k − 1, and so on.
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * factors)
    return np.minimum(adjusted, 1.0).tolist()
