"""What goes wrong when a study reports the best of its N runs (Birattari and Dorigo).

A *study* here is a group of N runs, cut from one large pool of runs. Its mean settles as N grows, but its best run
only keeps improving. Lower values are better throughout.
"""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.samples.side import Side
from swarmlens.base.arrays import Floats, Ints
from swarmlens.results.runs import Runs
from swarmlens.stats.best_of_n import chance_of_lower_best, disjoint_groups, expected_best
from swarmlens.stats.estimates import Estimate, mean, sd

FEWEST_STUDIES = 20  # the pool must hold this many studies of a size, to show how they spread
FEWEST_STUDIES_FOR_A_CHANCE = 10  # and this many, to estimate the chance of a better best run
_MAX_SIZES = 14  # how many values of N a chart shows


def _study_sizes(largest: int) -> Ints:
    """Return values of N from 1 to `largest`, spread evenly on a logarithmic axis."""
    return np.unique(np.geomspace(1, max(largest, 1), _MAX_SIZES).round().astype(int))


class ReportsByStudySize(NamedTuple):
    """What studies of N runs report, for several values of N.

    Each estimate is what a study reports on average. Its interval is the middle 80 % of studies, which need not
    contain that average.
    """

    sizes: Ints  # the values of N
    means: list[Estimate]  # if a study reports its mean
    bests: list[Estimate]  # if a study reports its best run
    variances: Floats  # the variance among the studies' means
    predicted_variances: Floats  # what theory expects that variance to be: σ²/N


def reports_by_study_size(values: Floats) -> ReportsByStudySize:
    """Cut a pool of runs' values into studies of each size, and return what those studies would report."""
    sizes = _study_sizes(len(values) // FEWEST_STUDIES)
    means = []
    bests = []
    sds_of_means = []
    for size in sizes.tolist():
        studies = disjoint_groups(values, size)
        study_means = studies.mean(axis=1)
        means.append(_with_middle_80_percent(mean(study_means), study_means))
        bests.append(_with_middle_80_percent(expected_best(values, size), studies.min(axis=1)))
        sds_of_means.append(sd(study_means))
    with np.errstate(over="ignore"):
        variances = np.square(sds_of_means)
        predicted_variances = np.square(sd(values)) / sizes
    return ReportsByStudySize(sizes, means, bests, variances, predicted_variances)


def _with_middle_80_percent(average: float, reports: Floats) -> Estimate:
    """Return `average` with the range that holds the middle 80 % of the studies' reports."""
    low, high = np.quantile(reports, [0.1, 0.9], method="nearest")
    return Estimate(average, float(low), float(high))


def restart_against_long(restarting: Runs, long: Runs) -> Comparison:
    """Compare runs that keep the best of N short searches with runs that make one search on the budget of all N."""
    n = restarting.recipe.restarts // long.recipe.restarts
    budget = long.recipe.budget
    samples = [
        Sample("Restarting", restarting.errors, f"best of {n} × {budget // n:,} evaluations", runs=restarting),
        Sample("Running long", long.errors, f"once {budget:,} evaluations", runs=long),
    ]
    return Comparison(samples, long.tolerance, is_planned=restarting.planned and long.planned)


def _with_successes_tied(comparison: Comparison, side: Side) -> Floats:
    """Return a side's errors, with each one within the tolerance counted as the tolerance.

    Otherwise the best of N solved runs would be chosen by nothing but rounding. Means are taken of the true errors.
    """
    if comparison.tolerance is None:
        return side.values
    return np.maximum(side.values, comparison.tolerance)


def established_order_by_mean(comparison: Comparison) -> tuple[Side, Side] | None:
    """Return the side of the first pair that is shown to have the better mean, then the other. None if neither is.

    Like two solved runs, two means tie if both are within the tolerance.
    """
    pair = comparison.pairs[0]
    better = comparison.established_leaders(pair).get("mean")
    if better is None:
        return None
    worse = pair.other(better)
    if comparison.tolerance is not None and worse.mean_value <= comparison.tolerance:
        return None
    return better, worse


def best_runs(comparison: Comparison, n: int) -> dict[Side, Floats]:
    """Cut every side into equally many studies of `n` runs, and return the best value in each of its studies."""
    study_count = min(len(side) for side in comparison.sides) // n
    return {
        side: disjoint_groups(_with_successes_tied(comparison, side), n)[:study_count].min(axis=1)
        for side in comparison.sides
    }


def chances_of_better_best(comparison: Comparison, side: Side, n: int) -> dict[int, float]:
    """Return the chance that this side's best of N runs is lower than its rival's, for `n` and other values of N.

    A tie does not count as lower, and two solved runs tie.
    """
    rival = comparison.pairs[0].other(side)
    largest = min(len(side), len(rival)) // FEWEST_STUDIES_FOR_A_CHANCE
    sizes = np.union1d(_study_sizes(largest), [n]).tolist()
    values = _with_successes_tied(comparison, side)
    rival_values = _with_successes_tied(comparison, rival)
    return {size: _chance_of_lower_best(values, rival_values, size) for size in sizes}


def _chance_of_lower_best(values: Floats, rival_values: Floats, n: int) -> float:
    """Return the chance of the lower best of `n`. A certain win is exactly 1, which a sum of chances may miss."""
    highest_possible_best = np.sort(values)[len(values) - n]
    if highest_possible_best < rival_values.min():
        return 1.0
    return chance_of_lower_best(values, rival_values, n)
