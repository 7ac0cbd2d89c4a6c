"""How many runs it takes to tell two success rates apart with Fisher's exact test."""

import math

import numpy as np
import scipy

from swarmlens.stats.estimates import ALPHA, Z

POWER = 0.8


def power(rate_a: float, rate_b: float, runs: int, alpha: float = ALPHA) -> float:
    """The exact chance of a significant result, with so many runs a side."""
    a, b = (
        np.arange(*np.add(scipy.stats.binom.interval(1 - 1e-9, runs, rate), [0, 1]), dtype=int)
        for rate in (rate_a, rate_b)
    )
    totals = np.arange(a[0] + b[0], a[-1] + b[-1] + 1)
    # With equal sides the test is symmetric: p is twice the lower tail of the side with fewer successes.
    half = np.sqrt(totals * (2 * runs - totals) / (4 * (2 * runs - 1)))
    critical = np.floor(totals / 2 + scipy.special.ndtri(alpha / 2) * half) + 2
    while (too_high := 2 * scipy.stats.hypergeom.cdf(critical, 2 * runs, totals, runs) > alpha).any():
        critical -= too_high
    significant = np.minimum.outer(a, b) <= critical[np.add.outer(a, b) - totals[0]]
    return float(scipy.stats.binom.pmf(a, runs, rate_a) @ significant @ scipy.stats.binom.pmf(b, runs, rate_b))


def runs_needed(rate_a: float, rate_b: float, limit: int, alpha: float = ALPHA, wanted: float = POWER) -> int | None:
    """Runs a side at which the power reaches `wanted`, or None past the limit.

    Power is not quite monotone in the runs, so a count a little lower may just reach it too.
    """
    gap, middle = abs(rate_a - rate_b), (rate_a + rate_b) / 2
    spread = 2 * middle * (1 - middle)
    if (
        gap == 0
        or spread * (scipy.special.ndtri(wanted) - scipy.special.ndtri(alpha / 2)) ** 2 / gap**2 > 1.1 * limit + 50
    ):
        return None
    low, high = 1, 2
    while power(rate_a, rate_b, high, alpha) < wanted:
        if high == limit:
            return None
        low, high = high, min(2 * high, limit)
    while high - low > 1:
        runs = (low + high) // 2
        low, high = (runs, high) if power(rate_a, rate_b, runs, alpha) < wanted else (low, runs)
    return high


def detectable(rate: float, runs: int, towards: float, alpha: float = ALPHA, wanted: float = POWER) -> float:
    """The nearest rate on the way to `towards` (0 or 1) that so many runs tell from `rate`; NaN if there is none."""
    if rate == towards or power(rate, towards, runs, alpha) < wanted:
        return math.nan
    return float(
        scipy.optimize.brentq(lambda other: power(rate, other, runs, alpha) - wanted, rate, towards, xtol=1e-4)
    )


def runs_for_ranks(a12: float, alpha: float = ALPHA, wanted: float = POWER) -> float:
    """Runs a side for a rank test to find this effect size, by Noether's approximation."""
    z = scipy.special.ndtri(wanted) - scipy.special.ndtri(alpha / 2)
    return math.ceil(z**2 / (6 * (a12 - 0.5) ** 2)) if a12 != 0.5 else math.inf


def runs_for_precision(half_width: float) -> int:
    """With so many, Wilson's interval is this narrow at any rate."""
    return math.ceil(Z**2 / (4 * half_width**2) - Z**2)
