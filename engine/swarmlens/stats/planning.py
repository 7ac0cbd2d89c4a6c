"""How many runs it takes to tell two success rates apart with Fisher's exact test."""

import math

import numpy as np
import scipy
from scipy import special

from swarmlens.base.arrays import Floats, Ints
from swarmlens.stats.estimates import ALPHA, Z

TARGET_POWER = 0.8


def fisher_power(rate_a: float, rate_b: float, runs: int, alpha: float = ALPHA) -> float:
    """The exact chance of a significant result, with so many runs a side."""
    binom = scipy.stats.binom
    a, b = (np.arange(*np.add(binom.interval(1 - 1e-9, runs, rate), [0, 1]), dtype=int) for rate in (rate_a, rate_b))
    totals = np.arange(a[0] + b[0], a[-1] + b[-1] + 1)
    critical, chance = np.maximum.accumulate(_critical(totals, runs, alpha)), 0.0
    for fewer, own, others in ((a, rate_a, rate_b), (b, rate_b, rate_a)):  # either side may be the one that trails
        at = np.searchsorted(critical, fewer)  # the least total at which so few successes are significant
        enough = binom.sf(totals[0] + at - fewer - 1, runs, others) * (at < len(totals))
        chance += float(binom.pmf(fewer, runs, own) @ enough)
    return min(chance, 1.0)


def _critical(totals: Ints, runs: int, alpha: float) -> Ints:
    """For each total of successes, the most that the trailing side may have in a significant result.

    With equal sides the test is symmetric: p is twice that side's lower tail, which is summed here from 7 standard
    deviations down. SciPy's distribution would take seconds.
    """
    sd = np.sqrt(totals * (2 * runs - totals) / (4 * (2 * runs - 1)))
    first = np.floor(totals / 2 - 7 * sd).astype(int) - 2
    k = first[:, None] + np.arange(int((7 + special.ndtri(alpha / 2)) * sd.max()) + 7)
    ways = np.pad(_log_choose(runs, np.arange(runs + 1)), 1, constant_values=-np.inf)  # none outside 0..runs
    both = ways.take(k + 1, mode="clip") + ways.take(totals[:, None] - k + 1, mode="clip")
    tails = np.exp(both - _log_choose(2 * runs, totals)[:, None]).cumsum(axis=1)
    return first + np.count_nonzero(2 * tails <= alpha * (1 + 1e-9), axis=1) - 1


def _log_choose(n: int, k: Ints) -> Floats:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def runs_needed(
    rate_a: float, rate_b: float, limit: int, alpha: float = ALPHA, wanted: float = TARGET_POWER
) -> int | None:
    """Runs a side at which the power reaches `wanted`, or None past the limit.

    Power is not quite monotone in the runs, so a count a little lower may just reach it too.
    """
    gap, middle = abs(rate_a - rate_b), (rate_a + rate_b) / 2
    spread = 2 * middle * (1 - middle)
    if gap == 0 or spread * (special.ndtri(wanted) - special.ndtri(alpha / 2)) ** 2 / gap**2 > 1.1 * limit + 50:
        return None
    low, high = 1, 2
    while fisher_power(rate_a, rate_b, high, alpha) < wanted:
        if high == limit:
            return None
        low, high = high, min(2 * high, limit)
    while high - low > 1:
        runs = (low + high) // 2
        low, high = (runs, high) if fisher_power(rate_a, rate_b, runs, alpha) < wanted else (low, runs)
    return high


def nearest_detectable_rate(
    rate: float, runs: int, towards: float, alpha: float = ALPHA, wanted: float = TARGET_POWER
) -> float:
    """The nearest rate on the way to `towards` (0 or 1) that so many runs tell from `rate`; NaN if there is none."""
    if rate == towards or fisher_power(rate, towards, runs, alpha) < wanted:
        return math.nan
    return float(
        scipy.optimize.brentq(lambda other: fisher_power(rate, other, runs, alpha) - wanted, rate, towards, xtol=1e-4)
    )


def runs_for_rank_test(a12: float, alpha: float = ALPHA, wanted: float = TARGET_POWER) -> float:
    """Runs a side for a rank test to find this effect size, by Noether's approximation."""
    z = special.ndtri(wanted) - special.ndtri(alpha / 2)
    return math.ceil(z**2 / (6 * (a12 - 0.5) ** 2)) if a12 != 0.5 else math.inf


def runs_for_precision(half_width: float) -> int:
    """With so many, Wilson's interval is this narrow at any rate."""
    return math.ceil(Z**2 / (4 * half_width**2) - Z**2)
