"""Studentised permutation tests of two samples: of their means, and of their ranks (Brunner-Munzel).

A split marks which of the sorted, pooled runs go to the smaller sample, so the order of the runs and of the samples
plays no part. Resampling stops by Besag and Clifford's rule, whose p-value is valid at every level.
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

EXACT = 200_000  # splits; up to this many, all are tried
MOST_DISTINCT, MOST_RUNS = 2_000, 25_000  # past either, the large-sample t distribution stands in
ENOUGH_EXTREME_SPLITS = 100  # splits as extreme; with so many, p is known to a tenth of itself, and resampling stops
_FLOOR = 1e-7  # of the pooled variance: the least that a split's counts as, so that separated samples have a statistic
_AS_FLOAT = np.array([0.0, 1.0])
_SIGNATURE = types.void(*[types.float64[::1]] * 3, types.int64, types.int64, types.boolean, types.float64[:, ::1])

Moments = tuple[float, float, float]  # the effect, and each sample's share of its variance


class PValue(NamedTuple):
    p: float
    method: str
    is_upper_bound: bool = False  # no resample was as extreme, so the true p-value may be far smaller


def studentised_tests(a: Floats, b: Floats, resamples: int = RESAMPLES) -> tuple[PValue | None, PValue]:
    """For the means (None if a value is infinite) and for the ranks. Each sample has at least two values.

    With no resamples, the large-sample form is used.
    """
    a, b = sorted((np.sort(a), np.sort(b)), key=lambda values: (len(values), values.tolist()))
    m, n, order = len(a), len(b), np.argsort(pooled := np.concatenate([a, b]), kind="stable")
    pooled, finite = pooled[order], bool(np.isfinite(pooled).all())
    if pooled[0] == pooled[-1]:
        return PValue(1.0, "exact") if finite else None, PValue(1.0, "exact")
    last = np.append(pooled[1:] != pooled[:-1], True).astype(float)  # of its ties
    values = pooled / scale_of(pooled) if finite else np.arange(m + n, dtype=float)
    for _ in range(2):  # the second pass removes what rounding left of a large common offset
        values = (values - values.mean()) / values.std()

    exact = m <= 10 and math.comb(m + n, m) <= min(EXACT, 500 * EXACT // (m + n))
    large = not exact and (not resamples or last.sum() > MOST_DISTINCT or m + n > MOST_RUNS)
    splits = math.comb(m + n, m) if exact else 0 if large else resamples
    found = np.zeros((2, 5))  # for the means and the ranks: the observed moments, the splits as extreme, and all
    compile_kernel(_count_extreme, _SIGNATURE)(values, last, (order < m).astype(float), m, splits, exact, found)

    def p_value(effect: float, first: float, second: float, extreme: float, tried: float) -> PValue:
        if large:
            return _large_sample((effect, first, second), m, n)
        if exact or extreme == ENOUGH_EXTREME_SPLITS:
            return PValue(extreme / tried, "exact" if exact else f"{tried:,.0f} resamples")
        return PValue((extreme + 1) / (tried + 1), f"{tried:,.0f} resamples", extreme == 0)

    mean, rank = (p_value(*row) for row in found.tolist())
    return mean if finite else None, rank


def _count_extreme(
    values: Floats, last: Floats, split: Floats, m: int, splits: int, exact: bool, found: Floats
) -> None:
    mean, rank = _moments(values, last, split, float(m))
    for i in range(3):
        found[0, i], found[1, i] = mean[i], rank[i]
    seen_mean, seen_rank = _t(mean, m) * (1 - 1e-8), _t(rank, m) * (1 - 1e-8)
    for i in range(len(split)):
        split[i] = i >= len(split) - m
    state: Any = np.uint64(0)
    for _ in range(splits):
        if exact:
            _next_split(split)
        else:
            state = _random_split(split, m, state)
        mean, rank = _moments(values, last, split, float(m))
        for test, extreme in enumerate((_t(mean, m) >= seen_mean, _t(rank, m) >= seen_rank)):
            if exact or found[test, 3] < ENOUGH_EXTREME_SPLITS:
                found[test, 3] += extreme
                found[test, 4] += 1
        if not exact and min(found[0, 3], found[1, 3]) == ENOUGH_EXTREME_SPLITS:
            return


@inlined
def _moments(values: Floats, last: Floats, split: Floats, m: float) -> tuple[Moments, Moments]:
    """The values sum to 0 and their squares to m + n. A run's placement counts the other sample's runs below it."""
    n = len(values) - m  # as floats, since m·n·n would overflow an integer
    total = squares = placed_x = squares_x = squares_y = x = y = below_x = below_y = 0.0
    for i in range(len(values)):
        total += split[i] * values[i]
        squares += split[i] * values[i] ** 2
        x += split[i]
        y += 1 - split[i]
        if last[i]:  # ties count half
            placed_x += (x - below_x) * (below_y + y) / 2
            squares_x += (x - below_x) * ((below_y + y) / 2) ** 2
            squares_y += (y - below_y) * ((below_x + x) / 2) ** 2
            below_x, below_y = x, y
    mean_x, mean_y, share = total / m, -total / n, placed_x / (m * n)
    means = (mean_x - mean_y, (squares / m - mean_x**2) / (m - 1), ((m + n - squares) / n - mean_y**2) / (n - 1))
    ranks = (
        share - 0.5,
        (squares_x / (m * n * n) - share**2) / (m - 1),
        (squares_y / (n * m * m) - (1 - share) ** 2) / (n - 1),
    )
    return means, ranks


@inlined
def _t(moments: Moments, m: int) -> float:
    effect, first, second = moments
    return abs(effect) / math.sqrt(max(first + second, _FLOOR / m)) if abs(effect) > 1e-12 else 0.0


@inlined
def _next_split(split: Floats) -> None:
    """The next in dictionary order. After the last comes the first."""
    rise = len(split) - 2
    while rise >= 0 and split[rise] >= split[rise + 1]:
        rise -= 1
    ones = 0.0
    for i in range(rise + 1, len(split)):
        ones += split[i]
    if rise >= 0:
        split[rise], ones = 1, ones - 1
    for i in range(rise + 1, len(split)):
        split[i] = i >= len(split) - ones


@inlined
def _random_split(split: Floats, m: int, state: Any) -> Any:
    """Knuth's selection sampling."""
    wanted = m
    for i in range(len(split)):
        state, drawn = draw_below(state, len(split) - i)
        chosen = int(np.int64(drawn) < wanted)
        split[i] = _AS_FLOAT[chosen]  # a conversion would become a branch, which cannot be predicted
        wanted -= chosen
    return state


def _large_sample(moments: Moments, m: int, n: int) -> PValue:
    first, second = max(moments[1], 0.0), max(moments[2], 0.0)
    freedom = (first + second) ** 2 / (first**2 / (m - 1) + second**2 / (n - 1)) if first + second > 1e-100 else m - 1
    p = 2 * float(special.stdtr(freedom, -_t(moments, m)))
    least = math.exp(max(math.lgamma(m + 1) + math.lgamma(n + 1) - math.lgamma(m + n + 1), math.log(1e-300)))
    return PValue(max(p, least), "large-sample form", p < least)  # no permutation test could give less
