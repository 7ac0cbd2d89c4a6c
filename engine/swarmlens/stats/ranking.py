"""Several algorithms on several problems, from one summary for each algorithm and problem."""

import numpy as np
from scipy import stats

from swarmlens.arrays import Floats
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.permutation import PValue

FEW_PROBLEMS = 10


def friedman(summaries: Floats) -> PValue:
    """A row a problem and a column an algorithm. Corrected for ties; by permutation on few problems."""
    problems, algorithms = summaries.shape
    ranks = stats.rankdata(summaries, axis=1) - (algorithms + 1) / 2
    observed = np.sum(ranks.sum(axis=0) ** 2)
    if observed == 0:
        return PValue(1.0, "exact")
    if problems >= FEW_PROBLEMS:
        statistic = (algorithms - 1) * observed / np.sum(ranks**2)
        return PValue(float(stats.chi2.sf(statistic, algorithms - 1)), "χ² approximation")
    shuffled = np.random.default_rng(0).permuted(np.tile(ranks, (RESAMPLES, 1, 1)), axis=2)
    extreme = int(np.count_nonzero(np.sum(shuffled.sum(axis=1) ** 2, axis=1) >= observed))
    return PValue((extreme + 1) / (RESAMPLES + 1), f"{RESAMPLES:,} resamples", extreme == 0)


def bars(mean_ranks: Floats, critical_difference: float) -> list[list[int]]:
    """The largest groups of algorithms in which no pair differs by the critical difference."""
    order = np.argsort(mean_ranks, kind="stable")
    ends = np.searchsorted(mean_ranks[order], mean_ranks[order] + critical_difference)
    maximal = np.diff(ends, prepend=0) > 0
    return [order[start:end].tolist() for start, end in enumerate(ends) if maximal[start] and end - start > 1]
