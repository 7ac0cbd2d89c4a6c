"""A search whose mean result does not exist (Clerc, section 2.2)."""

import numpy as np
import scipy

from swarmlens.base.arrays import Floats

STEPS = 20  # in each run
BOX = 10.0  # a bounded start is uniform within this distance of the optimum
TOLERANCE = 0.01


def levy_search(runs: int, alpha: float, bounded_start: bool, seed: int) -> Floats:
    """Return the final error of each of many runs of a greedy search on f(x) = x².

    Its steps are Lévy draws: they follow the symmetric stable law of index `alpha`, which for alpha < 2 has rare huge
    values. Unless the start is bounded, the first point is such a draw too. The error then has no mean, at any budget.
    """
    rng = np.random.default_rng(seed)
    skewness = 0
    draws = scipy.stats.levy_stable.rvs(alpha, skewness, size=(STEPS + 1, runs), random_state=rng)
    x = rng.uniform(-BOX, BOX, runs) if bounded_start else draws[0]  # one position for each run
    for step in draws[1:]:
        is_improvement = np.abs(x + step) < np.abs(x)
        x = np.where(is_improvement, x + step, x)
    return x**2
