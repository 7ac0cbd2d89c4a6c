"""The best of N runs (Birattari and Dorigo): one run of another algorithm, which restarts N times."""

import numpy as np

from swarmlens.base.arrays import Floats


def disjoint_groups(values: Floats, size: int) -> Floats:
    """Consecutive runs in rows of `size` that share none. Runs left over are left out."""
    return values[: len(values) // size * size].reshape(-1, size)


def chances_of_best(runs: int, n: int) -> Floats:
    """The chance that the i-th lowest of so many runs is the best of n drawn from them: C(M − i, n − 1) / C(M, n)."""
    i = np.arange(1, runs)
    return n / runs * np.concatenate([[1.0], np.cumprod(np.maximum(runs - i - n + 1, 0) / (runs - i))])


def expected_best(values: Floats, n: int) -> float:
    """Unbiased, from at least n runs."""
    chances, ordered = chances_of_best(len(values), n), np.sort(values)
    last = ordered[len(values) - n]  # the highest that can be a best
    return float(last if np.isinf(last) else chances[chances > 0] @ ordered[chances > 0])


def chance_of_lower_best(a: Floats, b: Floats, n: int) -> float:
    """That the best of n runs of a is strictly lower than the best of n runs of b."""
    from_here_up = np.append(np.cumsum(chances_of_best(len(b), n)[::-1])[::-1], 0.0)
    chance = chances_of_best(len(a), n) @ from_here_up[np.searchsorted(np.sort(b), np.sort(a), "right")]
    return min(float(chance), 1.0)
