"""Equal-tailed bootstrap-t intervals for a mean, and for the difference of two means.

`mean_margins` does the work for one sample, at many levels at once. The other functions read intervals and p-values
from its result. A *level* is the chance that an interval misses the truth, so 0.05 gives a 95 % interval.

On few, skewed runs an upper end can be huge or infinite, which is the honest answer. No method sees a tail that no run
has shown. Where most runs tie at one end, as solved runs do, the few others are all that shows of the tail, and the
interval reaches further that way.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from scipy import special

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import compile_kernel, inlined
from swarmlens.stats.estimates import ALPHA, Estimate, mean, scale_of, scaled_deviations, sd, skewness

RESAMPLES = 9_999
MAX_RESAMPLED_RUNS = 2_000  # past this, Hall's large-sample form takes the place of resampling
# Where most runs tie at one end, the level is divided by this at the other end. docs/statistics.md has its calibration.
TIED_LEVEL_DIVISOR = 4

_FINEST_LEVEL = 2 / (RESAMPLES + 1)  # the least that resampling can tell: one resample in each tail
LEVELS = np.union1d(np.geomspace(1e-300, _FINEST_LEVEL, 300), [*np.geomspace(_FINEST_LEVEL, 1, 900), ALPHA])
_ALPHA_INDEX = int(np.searchsorted(LEVELS, ALPHA))

_ROUNDING_NOISE = 1e-13  # in the sums of a resample, relative to their size
_RESAMPLE_SIGNATURE = types.void(types.float64[::1], types.float64[::1])


class MeanMargins(NamedTuple):
    """A sample's mean, and how far its interval reaches below and above that, at each of the LEVELS."""

    mean: float
    below: Floats  # shape (len(LEVELS),)
    above: Floats  # the same


def mean_margins(values: Floats, resampled: bool = True) -> MeanMargins:
    """Return the bootstrap-t margins of the mean of two or more finite values. Their order plays no part.

    With `resampled=False`, or on a very large sample, Hall's large-sample form is used instead, which is much faster.
    """
    n = len(values)
    standard_error = sd(values) / math.sqrt(n)
    if standard_error == 0:
        return MeanMargins(mean(values), np.zeros(len(LEVELS)), np.zeros(len(LEVELS)))

    # A high t means that a sample's mean overshot the truth. So the margin below comes from the upper tail of t, and
    # the margin above from the upper tail of −t. Where most runs tie at one end, the other margin is made wider.
    levels_below = LEVELS / TIED_LEVEL_DIVISOR if _most_runs_equal(values, values.max()) else LEVELS
    levels_above = LEVELS / TIED_LEVEL_DIVISOR if _most_runs_equal(values, values.min()) else LEVELS

    # Hall's quantiles are needed even with resampling, for the levels that are finer than resampling can tell.
    skewness_of_mean = skewness(values) / math.sqrt(n)
    t_below = _hall_quantiles(levels_below, n, skewness_of_mean)
    t_above = _hall_quantiles(levels_above, n, -skewness_of_mean)
    if resampled and n <= MAX_RESAMPLED_RUNS:
        ascending_t = _sorted_bootstrap_t(values)
        t_below = _resampled_quantiles(ascending_t, levels_below, large_sample_quantiles=t_below)
        t_above = _resampled_quantiles(-ascending_t[::-1], levels_above, large_sample_quantiles=t_above)

    with np.errstate(over="ignore"):
        below = np.maximum(t_below, 0) * standard_error
        above = np.maximum(t_above, 0) * standard_error
    return MeanMargins(mean(values), below, above)


def _most_runs_equal(values: Floats, value: float) -> bool:
    """Say whether more than half of the runs have exactly this value."""
    return bool(2 * np.count_nonzero(values == value) > len(values))


def mean_interval(sample: MeanMargins) -> Estimate:
    """Return a sample's mean with its bootstrap-t interval."""
    low = sample.mean - float(sample.below[_ALPHA_INDEX])
    high = sample.mean + float(sample.above[_ALPHA_INDEX])
    return Estimate(sample.mean, low, high)


def difference_interval(a: MeanMargins, b: MeanMargins) -> Estimate:
    """Return a's mean minus b's. The interval joins the two samples' margins, as Newcombe's method does for rates."""
    difference = a.mean - b.mean
    below = math.hypot(a.below[_ALPHA_INDEX], b.above[_ALPHA_INDEX])
    above = math.hypot(a.above[_ALPHA_INDEX], b.below[_ALPHA_INDEX])
    return Estimate(difference, difference - below, difference + above)


def difference_p_value(a: MeanMargins, b: MeanMargins) -> float:
    """Return the least level at which the interval of the difference of two means excludes zero, or else 1."""
    higher, lower = (a, b) if a.mean > b.mean else (b, a)
    with np.errstate(over="ignore"):
        excludes_zero = np.hypot(higher.below, lower.above) < higher.mean - lower.mean
    return float(LEVELS[excludes_zero].min(initial=1.0))


def _hall_quantiles(levels: Floats, n: int, skew: float) -> Floats:
    """Return, for each level, the t that has half of that level above it, by Hall's transformation for skewed values.

    The sample has n values, and `skew` is the skewness of its mean.
    """
    z = np.abs(special.stdtrit(n - 1, levels / 2)).clip(max=1e100)  # the same quantiles for normal values: Student's
    root = np.cbrt(1 + skew * (z - skew / 6))
    return 3 * (z - skew / 6) / (root**2 + root + 1)


def _resampled_quantiles(ascending_t: Floats, levels: Floats, large_sample_quantiles: Floats) -> Floats:
    """Return, for each level, the resampled t that has half of that level above it.

    At levels too fine for resampling, the large-sample quantile stands in, but never below the highest resampled t.
    """
    rank_from_top = (levels / _FINEST_LEVEL + 1e-9).astype(int).clip(1)  # 1e-9 keeps a whole number from rounding down
    beyond_resamples = np.maximum(large_sample_quantiles, ascending_t[-1])
    return np.where(levels >= _FINEST_LEVEL, ascending_t[-rank_from_top], beyond_resamples)


def _sorted_bootstrap_t(values: Floats) -> Floats:
    """Return the t statistics of RESAMPLES resamples, in ascending order. The values must not all be equal."""
    centred = np.sort(scaled_deviations(values, scale_of(values)))
    t = np.empty(RESAMPLES)
    compile_kernel(_resample_t, _RESAMPLE_SIGNATURE)(centred / np.abs(centred).max(), t)
    t.sort()
    return t


def _resample_t(centred: Floats, t: Floats) -> None:
    """Fill `t` with the t statistics of resamples, drawn with replacement from values that have a mean of 0."""
    n = len(centred)
    state: Any = np.uint64(0)
    for resample in range(len(t)):
        total = 0.0
        squares = 0.0
        for _ in range(n):
            state, index = draw_below(state, n)
            total += centred[index]
            squares += centred[index] ** 2
        squared_deviations = squares - total * total / n
        if squared_deviations > _ROUNDING_NOISE * squares:
            t[resample] = total / math.sqrt(squared_deviations * n / (n - 1))
        elif abs(total) > _ROUNDING_NOISE:  # All its values are equal, and differ from the sample's mean.
            t[resample] = math.copysign(math.inf, total)
        else:
            t[resample] = 0.0


@inlined
def draw_below(state: Any, count: int) -> tuple[Any, Any]:
    """Take one step of the generator SplitMix64. Return its new state, and a whole number from 0 to count − 1.

    The number comes from the top 40 bits of the output, so `count` must be under 2²³ for their product to fit.
    """
    state += np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, ((z >> np.uint64(24)) * np.uint64(count)) >> np.uint64(40)
