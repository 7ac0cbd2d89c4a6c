"""What studies of N runs report, cut from one large pool (Birattari and Dorigo)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample, Side
from swarmlens.base.arrays import Floats, Ints
from swarmlens.results.runs import Runs
from swarmlens.stats.best_of_n import chance_of_lower_best, disjoint_groups, expected_best
from swarmlens.stats.estimates import Estimate, mean, sd

FEWEST_STUDIES = 20  # that a spread is estimated from


def _sizes(most: int) -> Ints:
    return np.unique(np.geomspace(1, max(most, 1), 14).round().astype(int))


class ReportsByStudySize(NamedTuple):
    """For each N: what a study reports on average, and the middle 80 % of studies, which need not hold that average."""

    sizes: Ints
    means: list[Estimate]
    bests: list[Estimate]
    variances: Floats  # of the studies' means
    predicted_variances: Floats  # σ²/N


def reports_by_study_size(values: Floats) -> ReportsByStudySize:
    sizes = _sizes(len(values) // FEWEST_STUDIES)
    studies = [disjoint_groups(values, n) for n in sizes]
    means = [_middle(mean(each.mean(axis=1)), each.mean(axis=1)) for each in studies]
    bests = [_middle(expected_best(values, each.shape[1]), each.min(axis=1)) for each in studies]
    with np.errstate(over="ignore"):
        variances, law = np.square([sd(each.mean(axis=1)) for each in studies]), np.square(sd(values)) / sizes
    return ReportsByStudySize(sizes, means, bests, variances, law)


def _middle(centre: float, studies: Floats) -> Estimate:
    low, high = np.quantile(studies, [0.1, 0.9], method="nearest")
    return Estimate(centre, float(low), float(high))


def restart_against_long(restarting: Runs, long: Runs) -> Comparison:
    """A^N, which keeps the best of N short searches, against one search with the budget of all N."""
    n, budget = restarting.recipe.restarts // long.recipe.restarts, long.recipe.budget
    samples = [
        Sample("Restarting", restarting.errors, f"best of {n} × {budget // n:,} evaluations", runs=restarting),
        Sample("Running long", long.errors, f"once {budget:,} evaluations", runs=long),
    ]
    return Comparison(samples, long.tolerance, restarting.planned and long.planned)


def compare_with_successes_tied(all_runs: list[Runs]) -> Comparison:
    """Every run within the tolerance counts as the tolerance: its last digits would rank only rounding."""
    whole = Comparison.from_runs(all_runs)
    least = -np.inf if whole.tolerance is None else whole.tolerance
    return replace(whole, samples=[replace(each, values=np.maximum(each.values, least)) for each in whole.samples])


def established_order_by_mean(comparison: Comparison) -> tuple[Side, Side] | None:
    """The side that is shown to have the better mean, then the other. None if neither is."""
    pair = comparison.pairs[0]
    better = comparison.established_leaders(pair).get("mean")
    return None if better is None else (better, pair.other(better))


def best_runs(comparison: Comparison, n: int) -> dict[Side, Floats]:
    """Each side's best run in each study of N runs a side."""
    studies = min(map(len, comparison.sides)) // n
    return {side: disjoint_groups(side.values, n)[:studies].min(axis=1) for side in comparison.sides}


def chances_of_better_best(comparison: Comparison, side: Side, n: int) -> dict[int, float]:
    """By N, this one among them: the chance that the side has the lower best. A tie is no win."""
    rival = comparison.pairs[0].other(side)
    sizes = np.union1d(_sizes(min(len(side), len(rival)) // 10), [n]).tolist()
    return {size: chance_of_lower_best(side.values, rival.values, size) for size in sizes}
