"""Several algorithms on several problems, from one summary for each algorithm and problem."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from swarmlens.base.arrays import Bools, Floats
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.permutation import PValue

FEW_PROBLEMS = 10
_MOST_SUMS = 200_000


def friedman(summaries: Floats) -> tuple[float, PValue]:
    """A row a problem and a column an algorithm. Corrected for ties; by permutation on few problems."""
    problems, algorithms = summaries.shape
    ranks = scipy.stats.rankdata(summaries, axis=1) - (algorithms + 1) / 2
    observed = np.sum(ranks.sum(axis=0) ** 2)
    if observed == 0:
        return 0.0, PValue(1.0, "exact")
    statistic = float((algorithms - 1) * observed / np.sum(ranks**2))
    if problems >= FEW_PROBLEMS:
        p = float(scipy.stats.chi2.sf(statistic, algorithms - 1))
        return statistic, PValue(max(p, 1e-300), "χ² approximation", p < 1e-300)
    if (exact := _exact_friedman(ranks, observed)) is not None:
        return statistic, PValue(exact, "exact")
    shuffled = np.random.default_rng(0).permuted(np.tile(ranks, (RESAMPLES, 1, 1)), axis=2)
    extreme = int(np.count_nonzero(np.sum(shuffled.sum(axis=1) ** 2, axis=1) >= observed))
    return statistic, PValue((extreme + 1) / (RESAMPLES + 1), f"{RESAMPLES:,} resamples", extreme == 0)


def _exact_friedman(ranks: Floats, observed: float) -> float | None:
    """Follows the chance of each set of rank sums from problem to problem. None where that would take long."""
    if ranks.shape[1] > 7:
        return None
    sums: Floats = np.sort(ranks[:1])
    chances: Any = np.ones(1)
    for row in ranks[1:]:
        orders = np.array(list(set(itertools.permutations(row))))
        if len(sums) * len(orders) > _MOST_SUMS:
            return None
        sums, same = np.unique(np.sort(sums[:, None] + orders).reshape(-1, len(row)), axis=0, return_inverse=True)
        chances = np.bincount(same.ravel(), np.repeat(chances / len(orders), len(orders)))
    return min(float(chances[np.sum(sums**2, axis=1) >= observed].sum()), 1.0)


def sign_test(a: Floats, b: Floats) -> tuple[float, int]:
    """The exact p-value without the ties, and 1 if a is more often the lower, −1 if b is."""
    wins, losses = int(np.sum(a < b)), int(np.sum(a > b))
    return float(scipy.stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0, int(
        np.sign(wins - losses)
    )


def wilcoxon(a: Floats, b: Floats) -> tuple[float, int]:
    """Like `sign_test`, for problems that share a scale. Exact also with tied ranks, up to 200 differences."""
    differ = a != b
    with np.errstate(over="ignore"):
        gaps = np.array([float(f"{gap:.12g}") for gap in b[differ] - a[differ]])  # 0.3 − 0.2 ties with 0.2 − 0.1
    signed = np.rint(2 * scipy.stats.rankdata(np.abs(gaps))).astype(int) * np.sign(gaps).astype(int)
    if len(signed) > 200:
        return float(scipy.stats.wilcoxon(signed, method="asymptotic").pvalue), int(np.sign(signed.sum()))
    chances = np.ones(1)
    for rank in np.abs(signed):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller = min(signed[signed > 0].sum(), -signed[signed < 0].sum())
    return min(2 * float(chances[: smaller + 1].sum()), 1.0), int(np.sign(signed.sum()))


def _rank_error(problems: int, algorithms: int) -> float:
    return (algorithms * (algorithms + 1) / (12 * problems)) ** 0.5


def nemenyi(summaries: Floats, pairs: Sequence[tuple[int, int]]) -> list[tuple[float, int]]:
    """Like `sign_test`, for some pairs of columns, by their mean ranks. The p-values allow for all pairs.

    The formula is for many problems. So none is less than a win on every problem would get, and two algorithms get the
    sign test, which it approximates.
    """
    (problems, algorithms), ranks = summaries.shape, scipy.stats.rankdata(summaries, axis=1).mean(axis=0)
    if algorithms == 2:
        return [sign_test(summaries[:, a], summaries[:, b]) for a, b in pairs]
    gaps = np.array([ranks[b] - ranks[a] for a, b in pairs])
    p = scipy.stats.studentized_range.sf(np.abs(gaps) / _rank_error(problems, algorithms), algorithms, np.inf)
    return list(zip(np.maximum(p, 2.0 ** (1 - problems)).tolist(), np.sign(gaps).astype(int).tolist(), strict=True))


def critical_difference(problems: int, algorithms: int) -> float:
    return float(scipy.stats.studentized_range.isf(ALPHA, algorithms, np.inf)) * _rank_error(problems, algorithms)


def indistinguishable_groups(order: Sequence[int], differs: Bools) -> list[list[int]]:
    """Groups in which no pair differs, such that every pair that does not differ shares one."""
    groups: list[list[int]] = []
    for a, b in itertools.combinations(order, 2):
        if not differs[a, b] and not any(a in group and b in group for group in groups):
            group = [a, b]
            for other in order:
                if other not in group and not differs[other, group].any():
                    group.append(other)
            groups.append([each for each in order if each in group])
    return groups
