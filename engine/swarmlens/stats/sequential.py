"""Estimates that are watched while they grow, and rules for when to stop."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from swarmlens.base.arrays import Bools, Floats, Ints
from swarmlens.stats.estimates import ALPHA, Z

FEWEST = 10  # runs before the variance rule may stop


def running_mean(values: Floats | Bools) -> Floats:
    """Along the last axis."""
    return np.cumsum(values, axis=-1) / np.arange(1, values.shape[-1] + 1)


def running_median(rows: Floats, at: Ints) -> Floats:
    """Of each row, up to each of some indices."""
    return np.array([np.median(rows[:, : end + 1], axis=1) for end in at]).T


def thinned_indices(count: int, most: int = 200) -> Ints:
    """The indices to draw of a curve over run counts: the first ones all, where it moves most, and the last."""
    if count <= most:
        return np.arange(count)
    return np.unique(np.concatenate([np.arange(most // 3), np.linspace(0, count - 1, most - most // 3).astype(int)]))


def deal_into_replays(values: Floats, count: int) -> Floats:
    """Runs dealt out in turn to so many experiments that share none, a row each."""
    return values[: len(values) // count * count].reshape(-1, count).T


def confidence_sequence(successes: ArrayLike, runs: ArrayLike, alpha: float = ALPHA) -> tuple[Floats, Floats]:
    """A band that holds the true rate at every number of runs at once, with probability 1 − alpha.

    It is Robbins's beta-binomial mixture with a uniform prior: the rates whose Beta(k + 1, n − k + 1) density is
    above alpha.
    """
    k, n = np.broadcast_arrays(np.asarray(successes, float), np.asarray(runs, float))
    low, flipped = _lower_end(np.stack([k, n - k]), n, alpha)
    return low, 1 - flipped


def _lower_end(k: Floats, n: Floats, alpha: float) -> Floats:
    """Newton's method on the rate's logarithm. It comes from outside the band, so never makes it too narrow."""
    wins, losses = np.maximum(k, 1), n - k
    threshold = np.log(alpha) + special.betaln(wins + 1, losses + 1)
    t = threshold / wins
    for _ in range(60):
        rate = np.exp(t)
        step = (threshold - wins * t - losses * np.log1p(-rate)) / (wins - losses * rate / (1 - rate))
        t = t + step
        if not (step > 1e-9).any():
            break
    return np.where(k > 0, np.exp(t), 0.0)


def runs_until_narrow(successes: Bools, width: float, after: int = 0) -> int | None:
    """The first number of runs, past `after`, at which the band is at most so wide."""
    low, high = confidence_sequence(np.cumsum(successes)[after:], np.arange(after + 1, len(successes) + 1))
    narrow = np.flatnonzero(high - low <= width)
    return after + int(narrow[0]) + 1 if len(narrow) else None


def variance_rule(values: Floats, standard_error: float) -> tuple[Ints, Floats, Floats]:
    """Clerc's rule, for each row: stop once the variance of the mean's estimate, s²/n, is at most standard_error².

    Returns where each row stops (0 if it never does), and its mean and standard error there.
    """
    n = np.arange(1, values.shape[1] + 1)
    shifted = values - values[:, :1]
    means = running_mean(shifted)
    errors = np.sqrt(np.maximum(running_mean(shifted**2) - means**2, 0) / np.maximum(n - 1, 1))
    met = (errors <= standard_error) & (n >= FEWEST)
    rows, stop = np.arange(len(values)), met.argmax(axis=1)
    return np.where(met.any(axis=1), stop + 1, 0), means[rows, stop] + values[:, 0], errors[rows, stop]


class VarianceRuleTrial(NamedTuple):
    """The experiments that the variance rule stopped."""

    stops: Ints
    means: Floats
    misled: Bools  # the true mean lies outside the 95 % interval claimed at the stop
    experiments: int  # stopped or not


def try_variance_rule(
    pool: Floats, standard_error: float, experiments: int = 1_000, cap: int = 2_000
) -> VarianceRuleTrial:
    """On experiments resampled from a pool of runs, whose mean is then the truth."""
    stops, means, errors = variance_rule(np.random.default_rng(0).choice(pool, (experiments, cap)), standard_error)
    misled = np.abs(means - pool.mean()) > Z * errors + 1e-12 * abs(pool.mean())
    return VarianceRuleTrial(stops[stops > 0], means[stops > 0], misled[stops > 0], experiments)


def true_stretches(marked: Bools) -> list[tuple[int, int]]:
    """The first and last index of each unbroken stretch."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), (edges[1::2] - 1).tolist(), strict=True))
