"""Planning an experiment: how many runs it takes to find a difference, and which difference so many runs can find.

The *power* is the chance of a significant result when the difference is real. A *side* is one of the two algorithms,
and `runs` always counts the runs of each side.
"""

import math

import numpy as np
import scipy
from scipy import special

from swarmlens.base.arrays import Floats, Ints
from swarmlens.stats.estimates import ALPHA, Z

TARGET_POWER = 0.8
_NEGLIGIBLE_CHANCE = 1e-9  # outcomes that are this unlikely, taken together, are left out of the power
_TAIL_SDS = 7  # a tail is summed from so many standard deviations below the mean


def fisher_power(rate_a: float, rate_b: float, runs: int, alpha: float = ALPHA) -> float:
    """Return the exact power of Fisher's test at level `alpha`, for two sides with these true success rates."""
    successes_a = _likely_successes(rate_a, runs)
    successes_b = _likely_successes(rate_b, runs)
    totals = np.arange(successes_a[0] + successes_b[0], successes_a[-1] + successes_b[-1] + 1)
    critical_successes = np.maximum.accumulate(_critical_successes(totals, runs, alpha))

    def chance_of_trailing(successes: Ints, rate: float, other_rate: float) -> float:
        """Return the chance that the side with these likely successes and this rate is significantly behind."""
        # For each number of successes, find the least total of both sides at which so few are significant.
        index = np.searchsorted(critical_successes, successes)
        other_needs = totals[0] + index - successes
        chance_of_enough = np.where(index < len(totals), scipy.stats.binom.sf(other_needs - 1, runs, other_rate), 0.0)
        return float(scipy.stats.binom.pmf(successes, runs, rate) @ chance_of_enough)

    power = chance_of_trailing(successes_a, rate_a, rate_b) + chance_of_trailing(successes_b, rate_b, rate_a)
    return min(power, 1.0)


def _likely_successes(rate: float, runs: int) -> Ints:
    """Return the numbers of successes that a side can have, in ascending order, without the negligible ones."""
    fewest, most = scipy.stats.binom.interval(1 - _NEGLIGIBLE_CHANCE, runs, rate)
    return np.arange(fewest, most + 1, dtype=int)


def _critical_successes(totals: Ints, runs: int, alpha: float) -> Ints:
    """Return, for each total of successes, the most that the trailing side may have in a significant result.

    Given the total, one side's successes k are hypergeometric. With equal sides that is symmetric, so p is twice the
    lower tail. The tail is summed here, because SciPy's distribution would take seconds.
    """
    sd = np.sqrt(totals * (2 * runs - totals) / (4 * (2 * runs - 1)))
    # Each total gets a row of k, from far out in the tail to just past the critical value of a normal distribution.
    # The 2 and the 7 are spare steps at the two ends.
    first_k = np.floor(totals / 2 - _TAIL_SDS * sd).astype(int) - 2
    steps = int((_TAIL_SDS + special.ndtri(alpha / 2)) * sd.max()) + 7
    k = first_k[:, None] + np.arange(steps)

    # Element i + 1 is log C(runs, i). An i outside 0 to `runs` is clipped to the padding, which stands for no ways.
    log_ways = np.pad(_log_choose(runs, np.arange(runs + 1)), 1, constant_values=-np.inf)
    log_ways_of_both = log_ways.take(k + 1, mode="clip") + log_ways.take(totals[:, None] - k + 1, mode="clip")
    lower_tails = np.exp(log_ways_of_both - _log_choose(2 * runs, totals)[:, None]).cumsum(axis=1)
    is_significant = 2 * lower_tails <= alpha * (1 + 1e-9)  # A p of exactly alpha counts, however it was rounded.
    return first_k + np.count_nonzero(is_significant, axis=1) - 1


def _log_choose(n: int, k: Ints) -> Floats:
    """Return the logarithm of the binomial coefficient C(n, k)."""
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def _standard_errors_needed(alpha: float, power: float) -> float:
    """Return the size, in standard errors, of the effect that a normal test finds with this level and power."""
    return special.ndtri(power) - special.ndtri(alpha / 2)


def runs_needed(
    rate_a: float, rate_b: float, limit: int, alpha: float = ALPHA, power: float = TARGET_POWER
) -> int | None:
    """Return the runs a side at which Fisher's test of these rates reaches `power`, or None if that is past `limit`.

    Power is not quite monotone in the runs, so a count a little lower may just reach it too.
    """
    # The exact power is slow on many runs. So give up at once where the normal approximation is well past the limit.
    if approximate_runs_for_rates(rate_a, rate_b, alpha, power) > 1.1 * limit + 50:
        return None

    # Double the runs until they are enough, and then bisect.
    too_few = 1
    enough = 2
    while fisher_power(rate_a, rate_b, enough, alpha) < power:
        if enough == limit:
            return None
        too_few = enough
        enough = min(2 * enough, limit)
    while enough - too_few > 1:
        runs = (too_few + enough) // 2
        if fisher_power(rate_a, rate_b, runs, alpha) < power:
            too_few = runs
        else:
            enough = runs
    return enough


def approximate_runs_for_rates(
    rate_a: float, rate_b: float, alpha: float = ALPHA, power: float = TARGET_POWER
) -> float:
    """Return the runs a side that tell two success rates apart, by the normal approximation. It is a little low."""
    gap = abs(rate_a - rate_b)
    if gap == 0:
        return math.inf
    mean_rate = (rate_a + rate_b) / 2
    variance = 2 * mean_rate * (1 - mean_rate)
    return variance * _standard_errors_needed(alpha, power) ** 2 / gap**2


def nearest_detectable_rate(
    rate: float, runs: int, towards: float, alpha: float = ALPHA, power: float = TARGET_POWER
) -> float:
    """Return the nearest success rate that Fisher's test tells from `rate` with this power, or NaN if there is none.

    `towards` is 0 to look among lower rates, and 1 to look among higher ones.
    """

    def spare_power(other_rate: float) -> float:
        """Return by how much the power against this rate exceeds the power that is wanted."""
        return fisher_power(rate, other_rate, runs, alpha) - power

    if rate == towards or spare_power(towards) < 0:
        return math.nan
    return float(scipy.optimize.brentq(spare_power, rate, towards, xtol=1e-4))


def runs_for_rank_test(a12: float, alpha: float = ALPHA, power: float = TARGET_POWER) -> float:
    """Return the runs a side that a rank test needs to find the effect size A12, by Noether's approximation.

    An A12 of 0.5 is no effect, and needs infinitely many.
    """
    if a12 == 0.5:
        return math.inf
    return math.ceil(_standard_errors_needed(alpha, power) ** 2 / (6 * (a12 - 0.5) ** 2))


def runs_for_mean_test(
    gap: float, sd_a: float, sd_b: float, alpha: float = ALPHA, power: float = TARGET_POWER
) -> float:
    """Return the runs a side that a test of means needs to find this gap, between sides with these deviations.

    It is the normal approximation, with z²/2 more runs because the deviations must be estimated too. A gap of zero,
    or a figure that is not finite, needs infinitely many.
    """
    if gap == 0 or not all(map(math.isfinite, (gap, sd_a, sd_b))):
        return math.inf
    root_of_runs = float(_standard_errors_needed(alpha, power)) * (math.hypot(sd_a, sd_b) / abs(gap))
    return float(np.ceil(root_of_runs * root_of_runs + special.ndtri(alpha / 2) ** 2 / 2))


def runs_for_precision(half_width: float) -> int:
    """Return the runs with which Wilson's interval has at most this half width, whatever the success rate is."""
    return math.ceil(Z**2 / (4 * half_width**2) - Z**2)
