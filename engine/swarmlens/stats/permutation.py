"""Studentised permutation tests of two samples: of their means, and of their ranks (Brunner-Munzel).

A split of the pooled runs is a row that counts how many of each distinct value went to the smaller sample. Ties make
the rows short, and the order of the runs and of the samples plays no part.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.arrays import Floats, Ints
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.estimates import scale_of

EXACT = 200_000  # splits; up to this many, all are tried
LARGE = 2_000  # distinct values; past this, the large-sample t distribution stands in
_CELLS = 500_000
_FLOOR = 1e-7  # of the pooled variance: the least that a split's counts as, so that separated samples have a statistic

Moments = tuple[Floats, Floats, Floats]  # for each split: the effect, and each sample's share of its variance


class PValue(NamedTuple):
    p: float
    how: str
    bound: bool = False  # no resample was as extreme, so the true p-value may be far smaller


def studentised_tests(a: Floats, b: Floats, resamples: int = RESAMPLES) -> tuple[PValue | None, PValue]:
    """For the means (None if a value is infinite) and for the ranks. Each sample has at least two values."""
    a, b = sorted((np.sort(a), np.sort(b)), key=lambda values: (len(values), values.tolist()))
    distinct, counts = np.unique(np.concatenate([a, b]), return_counts=True)
    observed = np.bincount(np.searchsorted(distinct, a), minlength=len(distinct))[None]
    m, n, finite = len(a), len(b), bool(np.isfinite(distinct).all())
    if len(distinct) == 1:
        return PValue(1.0, "exact") if finite else None, PValue(1.0, "exact")

    statistics: list[Callable[[Floats, Floats], Moments]] = [lambda x, y: _rank_moments(x, y, m, n)]
    if finite:
        scaled = distinct / scale_of(distinct)
        scaled -= scaled @ counts / (m + n)
        scaled /= math.sqrt(scaled**2 @ counts / (m + n))
        statistics.append(lambda x, y: _mean_moments(x, y, m, n, scaled))

    def moments(splits: Ints) -> list[Moments]:
        x = splits.astype(float)
        y = counts - x
        return [statistic(x, y) for statistic in statistics]

    if len(distinct) > LARGE:
        results = [_large_sample(each, m, n) for each in moments(observed)]
    else:
        exact = m <= 10 and math.comb(m + n, m) <= EXACT and math.comb(m + n, m) * len(distinct) <= 100 * EXACT
        seen = np.array([_t(each, m) for each in moments(observed)]) * (1 - 1e-8)
        extreme = np.zeros(len(statistics), int)
        for splits in _all_splits(counts, m) if exact else _random_splits(counts, m, resamples):
            extreme += (np.array([_t(each, m) for each in moments(splits)]) >= seen).sum(axis=1)
        results = [
            PValue(k / math.comb(m + n, m), "exact")
            if exact
            else PValue((k + 1) / (resamples + 1), f"{resamples:,} resamples", k == 0)
            for k in extreme.tolist()
        ]
    return results[1] if finite else None, results[0]


def _t(moments: Moments, m: int) -> Floats:
    effect, first, second = moments
    t = np.abs(effect) / np.sqrt(np.maximum(first + second, _FLOOR / m))
    return np.where(np.abs(effect) > 1e-12, t, 0.0)


def _mean_moments(x: Floats, y: Floats, m: int, n: int, values: Floats) -> Moments:
    mean_x, mean_y = x @ values / m, y @ values / n
    return mean_x - mean_y, (x @ values**2 / m - mean_x**2) / (m - 1), (y @ values**2 / n - mean_y**2) / (n - 1)


def _rank_moments(x: Floats, y: Floats, m: int, n: int) -> Moments:
    """A value's placement is the share of the other sample below it, ties counting half."""
    below_x, below_y = (np.cumsum(y, axis=1) - y / 2) / n, (np.cumsum(x, axis=1) - x / 2) / m
    effect = np.einsum("ij,ij->i", x, below_x) / m
    square_x, square_y = np.einsum("ij,ij,ij->i", x, below_x, below_x), np.einsum("ij,ij,ij->i", y, below_y, below_y)
    return effect - 0.5, (square_x / m - effect**2) / (m - 1), (square_y / n - (1 - effect) ** 2) / (n - 1)


def _large_sample(moments: Moments, m: int, n: int) -> PValue:
    first, second = (max(float(share[0]), 0.0) for share in moments[1:])
    freedom = (first + second) ** 2 / (first**2 / (m - 1) + second**2 / (n - 1)) if first + second > 1e-100 else m - 1
    p = 2 * float(special.stdtr(freedom, -_t(moments, m)[0]))
    least = math.exp(max(math.lgamma(m + 1) + math.lgamma(n + 1) - math.lgamma(m + n + 1), math.log(1e-300)))
    return PValue(max(p, least), "large-sample form", p < least)  # no permutation test could give less


def _all_splits(counts: Ints, m: int) -> Iterator[Ints]:
    width = len(counts)
    choices = itertools.chain.from_iterable(itertools.combinations(np.repeat(np.arange(width), counts).tolist(), m))
    while len(chosen := np.fromiter(itertools.islice(choices, _CELLS // width * m), np.int64).reshape(-1, m)):
        cells = chosen + width * np.arange(len(chosen))[:, None]
        yield np.bincount(cells.ravel(), minlength=len(chosen) * width).reshape(-1, width)


def _random_splits(counts: Ints, m: int, resamples: int) -> Iterator[Ints]:
    rng, rows = np.random.default_rng(0), _CELLS // len(counts)
    for done in range(0, resamples, rows):
        size = min(rows, resamples - done)
        yield rng.multivariate_hypergeometric(counts, m, size, method="count" if m < 10 * len(counts) else "marginals")
