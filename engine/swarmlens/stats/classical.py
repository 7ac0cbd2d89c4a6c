"""Tests that need no resampling, and Holm's correction."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import scipy
from numba import types

from swarmlens.base.arrays import Floats, Ints
from swarmlens.jit.compiling import compile_kernel
from swarmlens.stats.estimates import Estimate, Z, deviations, mean, scale_of, sd
from swarmlens.stats.permutation import PValue

EXACT_RANKS = 100  # pooled runs; up to this many, Mann-Whitney's p-value is exact
_WAYS = types.void(types.int64[::1], types.float64[:, ::1])
_LEAST = 1e-300  # a p-value that underflows is reported as at most this

Key = TypeVar("Key")


def _bounded(p: float, how: str) -> PValue:
    return PValue(min(max(float(p), _LEAST), 1.0), how, p < _LEAST)


def fisher_exact_test(successes_a: int, runs_a: int, successes_b: int, runs_b: int) -> PValue:
    table = [[successes_a, runs_a - successes_a], [successes_b, runs_b - successes_b]]
    return _bounded(scipy.stats.fisher_exact(table).pvalue, "exact")


def u_statistic(a: Floats, b: Floats) -> float:
    """The pairs in which a's value is the higher, ties as half."""
    return float(_count_below(a, b).sum())


def mann_whitney(a: Floats, b: Floats) -> tuple[float, PValue]:
    """U and its p-value. The exact form permutes mid-ranks."""
    m, n, u = len(a), len(b), u_statistic(a, b)
    ranks = scipy.stats.rankdata(np.concatenate([a, b]))
    if u == m * n / 2:
        return u, PValue(1.0, "exact")
    if m + n > EXACT_RANKS:
        p = scipy.stats.mannwhitneyu(ranks[:m], ranks[m:], method="asymptotic").pvalue
        return u, _bounded(p, "normal approximation")
    size = min(m, n)
    ways = np.zeros((size + 1, 2 * size * (m + n) + 1))
    compile_kernel(_count_ways, _WAYS)(np.sort(np.rint(2 * ranks).astype(np.int64)), ways)
    distance = np.abs(np.arange(ways.shape[1]) - size * (m + n + 1))
    return u, _bounded(ways[size, distance >= abs(2 * u - m * n)].sum() / ways[size].sum(), "exact")


def _count_ways(doubled_ranks: Ints, ways: Floats) -> None:
    """`ways[k, total]` becomes the number of choices of k runs whose doubled ranks have that total."""
    ways[0, 0] = 1
    for seen, rank in enumerate(doubled_ranks):
        for k in range(min(seen + 1, len(ways) - 1), 0, -1):
            more, fewer = ways[k, rank:], ways[k - 1]
            for total in range((k - 1) * rank + 1):
                more[total] += fewer[total]


def a12(a: Floats, b: Floats) -> Estimate:
    """Vargha and Delaney's effect size: the chance that a run of a ends lower than one of b, ties as half.

    The interval is on the logit scale, with Brunner and Munzel's variance. Separated samples have none.
    """
    lower, higher = 1 - _count_below(a, b) / len(b), _count_below(b, a) / len(a)
    value = float(lower.mean())
    variance = float(np.var(lower, ddof=1) / len(a) + np.var(higher, ddof=1) / len(b))
    if variance < 1e-20:
        return Estimate(value)
    factor = math.exp(Z * math.sqrt(variance) / (value * (1 - value)))
    return Estimate(value, value / (value + (1 - value) * factor), value / (value + (1 - value) / factor))


def _count_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2


def welch_test(a: Floats, b: Floats) -> PValue | None:
    """None where the t statistic does not exist."""
    if np.isinf(a).any() or np.isinf(b).any():
        return None
    scale = scale_of(a, b)
    spread = max(sd(a), sd(b)) / scale
    if not 1e-150 < spread < math.inf:
        return None
    summaries = [(mean(x) / scale / spread, sd(x) / scale / spread, len(x)) for x in (a, b)]
    return _bounded(
        scipy.stats.ttest_ind_from_stats(*summaries[0], *summaries[1], equal_var=False).pvalue, "t distribution"
    )


def normality_p_value(values: Floats) -> float:
    """Shapiro and Wilk's p-value, from at most the first 5,000 runs; NaN where it has none."""
    values = values[:5_000]
    if len(values) < 3 or np.isinf(values).any() or values.min() == values.max():
        return math.nan
    centred = deviations(values, scale_of(values))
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
    """Adjusted so that, together, they call a true null hypothesis false in at most 5 % of experiments."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()
