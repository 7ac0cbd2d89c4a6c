"""The best of N runs, which Birattari and Dorigo treat as one run of another algorithm that restarts N times.

The estimates here average over all ways to choose n of a sample's runs, so they need no resampling.
"""

import numpy as np

from swarmlens.base.arrays import Floats


def disjoint_groups(values: Floats, size: int) -> Floats:
    """Cut a sample into rows of `size` consecutive runs, with shape (groups, size). Runs left over are dropped."""
    group_count = len(values) // size
    return values[: group_count * size].reshape(-1, size)


def chances_of_best(runs: int, n: int) -> Floats:
    """Return the chance that the i-th lowest of `runs` values is the best of n drawn from them, for i = 1 to `runs`.

    It is C(runs − i, n − 1) / C(runs, n). Each chance is computed from the one before, since those counts overflow.
    """
    i = np.arange(1, runs)
    ratios_to_previous = np.maximum(runs - i - n + 1, 0) / (runs - i)
    return n / runs * np.concatenate([[1.0], np.cumprod(ratios_to_previous)])


def expected_best(values: Floats, n: int) -> float:
    """Return the unbiased estimate of the expected best of n runs, from a sample of at least n runs."""
    chances = chances_of_best(len(values), n)
    ordered = np.sort(values)
    highest_possible_best = ordered[len(values) - n]
    if np.isinf(highest_possible_best):  # Its chance may have underflowed to 0, but it still decides the mean.
        return float(highest_possible_best)
    is_possible = chances > 0
    return float(chances[is_possible] @ ordered[is_possible])


def chance_of_lower_best(a: Floats, b: Floats, n: int) -> float:
    """Return the chance that the best of n runs of sample a is strictly lower than the best of n runs of sample b."""
    # Element j is the chance that b's best is at index j of the sorted b, or at a later one.
    b_best_from_index = np.append(np.cumsum(chances_of_best(len(b), n)[::-1])[::-1], 0.0)
    first_higher_in_b = np.searchsorted(np.sort(b), np.sort(a), "right")
    chance = chances_of_best(len(a), n) @ b_best_from_index[first_higher_in_b]
    return min(float(chance), 1.0)
