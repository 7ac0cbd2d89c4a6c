"""Several algorithms on several problems: Friedman's test, and the tests of pairs that follow it.

The tests see one *summary* for each algorithm and problem, such as the median of its runs. An array of `summaries` has
shape (problems, algorithms).

A test of a pair (a, b) returns a p-value and a *direction*: 1 if a tends to be lower, −1 if b does, and 0 if neither.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from swarmlens.base.arrays import Bools, Floats
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.permutation import SMALLEST_P, PValue

MIN_PROBLEMS_FOR_CHI_SQUARE = 10  # with fewer, Friedman's χ² approximation is poor
# Friedman's exact p-value would take long past either of these.
_MAX_EXACT_ALGORITHMS = 7
_MAX_EXACT_RANK_SUMS = 200_000
_MAX_EXACT_DIFFERENCES = 200  # the same for Wilcoxon's


def friedman(summaries: Floats) -> tuple[float, PValue]:
    """Test whether the algorithms differ in their ranks. Return Friedman's statistic, corrected for ties, and its p.

    On few problems, the p-value comes from permuting the ranks within each problem: in all ways if that is cheap, and
    otherwise at random.
    """
    problems, algorithms = summaries.shape
    centred_ranks = scipy.stats.rankdata(summaries, axis=1) - (algorithms + 1) / 2
    observed_squares = np.sum(centred_ranks.sum(axis=0) ** 2)  # of each algorithm's sum of ranks
    if observed_squares == 0:
        return 0.0, PValue(1.0, "exact")
    statistic = float((algorithms - 1) * observed_squares / np.sum(centred_ranks**2))

    if problems >= MIN_PROBLEMS_FOR_CHI_SQUARE:
        p = float(scipy.stats.chi2.sf(statistic, algorithms - 1))
        return statistic, PValue(max(p, SMALLEST_P), "χ² approximation", is_upper_bound=p < SMALLEST_P)
    exact_p = _exact_friedman_p(centred_ranks, observed_squares)
    if exact_p is not None:
        return statistic, PValue(exact_p, "exact")
    return statistic, _resampled_friedman_p(centred_ranks, observed_squares)


def _exact_friedman_p(centred_ranks: Floats, observed_squares: float) -> float | None:
    """Return the chance that the squared rank sums add up to at least the observed, or None if that would take long.

    It follows the chance of each possible set of rank sums from problem to problem. The sums of a set are kept sorted,
    since it does not matter which algorithm has which.
    """
    algorithms = centred_ranks.shape[1]
    if algorithms > _MAX_EXACT_ALGORITHMS:
        return None
    rank_sums: Floats = np.sort(centred_ranks[:1])  # shape (sets, algorithms)
    chances: Any = np.ones(1)  # of each set
    for ranks in centred_ranks[1:]:
        orders = np.array(list(set(itertools.permutations(ranks))))
        if len(rank_sums) * len(orders) > _MAX_EXACT_RANK_SUMS:
            return None
        # Add every order of this problem's ranks to every set, and then merge the sets that came out equal.
        new_sums = np.sort(rank_sums[:, None] + orders).reshape(-1, algorithms)
        new_chances = np.repeat(chances / len(orders), len(orders))
        rank_sums, merged_into = np.unique(new_sums, axis=0, return_inverse=True)
        chances = np.bincount(merged_into.ravel(), new_chances)
    is_as_extreme = np.sum(rank_sums**2, axis=1) >= observed_squares
    return min(float(chances[is_as_extreme].sum()), 1.0)


def _resampled_friedman_p(centred_ranks: Floats, observed_squares: float) -> PValue:
    """Estimate the same chance as `_exact_friedman_p`, by shuffling the ranks within each problem."""
    copies = np.tile(centred_ranks, (RESAMPLES, 1, 1))
    rank_sums = np.random.default_rng(0).permuted(copies, axis=2).sum(axis=1)  # shape (RESAMPLES, algorithms)
    extreme = int(np.count_nonzero(np.sum(rank_sums**2, axis=1) >= observed_squares))
    return PValue((extreme + 1) / (RESAMPLES + 1), f"{RESAMPLES:,} resamples", is_upper_bound=extreme == 0)


def sign_test(a: Floats, b: Floats) -> tuple[float, int]:
    """Return the exact p-value and the direction of the sign test. Problems on which the two tie are left out.

    Both arrays hold one summary for each problem.
    """
    wins = int(np.sum(a < b))
    losses = int(np.sum(a > b))
    if wins + losses == 0:
        return 1.0, 0
    return float(scipy.stats.binomtest(wins, wins + losses).pvalue), int(np.sign(wins - losses))


def wilcoxon(a: Floats, b: Floats) -> tuple[float, int]:
    """Return the p-value and the direction of Wilcoxon's signed-rank test. Problems on which the two tie are left out.

    Both arrays hold one summary for each problem, and the problems must share a scale. Up to 200 differences, the
    p-value is exact, also where their sizes tie.
    """
    differs = a != b
    with np.errstate(over="ignore"):
        # Rounding to 12 digits lets 0.3 − 0.2 tie with 0.2 − 0.1.
        differences = np.array([float(f"{difference:.12g}") for difference in b[differs] - a[differs]])
    doubled_ranks = np.rint(2 * scipy.stats.rankdata(np.abs(differences))).astype(int)  # whole numbers, also for ties
    signed_ranks = doubled_ranks * np.sign(differences).astype(int)
    direction = int(np.sign(signed_ranks.sum()))
    if len(signed_ranks) > _MAX_EXACT_DIFFERENCES:
        return float(scipy.stats.wilcoxon(signed_ranks, method="asymptotic").pvalue), direction

    # Element s is the chance that the positive ranks sum to s, if a fair coin gives each rank its sign.
    chances = np.ones(1)
    for rank in np.abs(signed_ranks):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    smaller_sum = min(signed_ranks[signed_ranks > 0].sum(), -signed_ranks[signed_ranks < 0].sum())
    return min(2 * float(chances[: smaller_sum + 1].sum()), 1.0), direction


def nemenyi(summaries: Floats, pairs: Sequence[tuple[int, int]]) -> list[tuple[float, int]]:
    """Return the p-value and the direction of Nemenyi's test for each pair of columns, from their mean ranks.

    The p-values already allow for all pairs of algorithms, so they need no further correction.

    The formula is meant for many problems. So no p-value is less than the sign test gives for a win on every problem,
    and two algorithms get the sign test itself, which the formula approximates.
    """
    problems, algorithms = summaries.shape
    if algorithms == 2:
        return [sign_test(summaries[:, a], summaries[:, b]) for a, b in pairs]
    mean_ranks = scipy.stats.rankdata(summaries, axis=1).mean(axis=0)
    gaps = np.array([mean_ranks[b] - mean_ranks[a] for a, b in pairs])
    studentised_gaps = np.abs(gaps) / _standard_error_of_mean_rank(problems, algorithms)
    p_values = scipy.stats.studentized_range.sf(studentised_gaps, k=algorithms, df=np.inf)
    p_values = np.maximum(p_values, 2.0 ** (1 - problems))
    directions = np.sign(gaps).astype(int)
    return list(zip(p_values.tolist(), directions.tolist(), strict=True))


def critical_difference(problems: int, algorithms: int) -> float:
    """Return the gap between two mean ranks at which Nemenyi's test becomes significant."""
    critical_range = float(scipy.stats.studentized_range.isf(ALPHA, k=algorithms, df=np.inf))
    return critical_range * _standard_error_of_mean_rank(problems, algorithms)


def _standard_error_of_mean_rank(problems: int, algorithms: int) -> float:
    """Return the unit in which Nemenyi's test measures the gap between two mean ranks."""
    return (algorithms * (algorithms + 1) / (12 * problems)) ** 0.5


def indistinguishable_groups(order: Sequence[int], differs: Bools) -> list[list[int]]:
    """Return the groups of algorithms that a critical-difference diagram joins with a bar.

    `differs[a, b]` tells whether the algorithms a and b differ significantly, and `order` lists them by rank. No two
    in a group differ, and any two that do not differ share a group. Each group keeps the given order.
    """
    groups: list[list[int]] = []
    for a, b in itertools.combinations(order, 2):
        if differs[a, b] or any(a in group and b in group for group in groups):
            continue
        members = [a, b]
        for candidate in order:
            if candidate not in members and not differs[candidate, members].any():
                members.append(candidate)
        groups.append([algorithm for algorithm in order if algorithm in members])
    return groups
