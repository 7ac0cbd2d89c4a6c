"""A search whose mean result does not exist (Clerc, section 2.2)."""

import numpy as np
import scipy

from swarmlens.base.arrays import Floats

STEPS = 20
BOX = 10.0  # a bounded start is uniform within this distance of the optimum
TOLERANCE = 0.01


def levy_search(runs: int, alpha: float, bounded_start: bool, seed: int) -> Floats:
    """The final errors of a greedy search on f(x) = x², with steps from the symmetric stable law of index alpha.

    If its first point is such a draw too, then for alpha < 2 the error has no mean, at any budget.
    """
    rng = np.random.default_rng(seed)
    draws = scipy.stats.levy_stable.rvs(alpha, 0, size=(STEPS + 1, runs), random_state=rng)
    x = rng.uniform(-BOX, BOX, runs) if bounded_start else draws[0]
    for step in draws[1:]:
        x = np.where(np.abs(x + step) < np.abs(x), x + step, x)
    return x**2
