"""Equal-tailed bootstrap-t intervals for a mean, and for the difference of two.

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
from swarmlens.stats.estimates import ALPHA, Estimate, deviations, mean, scale_of, sd, skewness

RESAMPLES = 9_999
LARGE = 2_000  # runs; past this, Hall's large-sample form takes the place of resampling
STRICTER = 4  # the level is divided by this on the side of such a tail; docs/statistics.md has its calibration
_FINEST = 2 / (RESAMPLES + 1)  # the least level that resampling can tell
LEVELS = np.union1d(np.geomspace(1e-300, _FINEST, 300), [*np.geomspace(_FINEST, 1, 900), ALPHA])
_USUAL = int(np.searchsorted(LEVELS, ALPHA))
_SIGNATURE = types.void(types.float64[::1], types.float64[::1])


class MeanMargins(NamedTuple):
    """How far below and above a sample's mean its interval reaches, at each of the LEVELS."""

    mean: float
    below: Floats
    above: Floats


def mean_margins(values: Floats, resampled: bool = True) -> MeanMargins:
    """Of two or more finite values. Seeded, and on sorted values: the same data in any order give the same."""
    n, error = len(values), sd(values) / math.sqrt(len(values))
    if not error:
        return MeanMargins(mean(values), np.zeros(len(LEVELS)), np.zeros(len(LEVELS)))
    t, skew = None, skewness(values) / math.sqrt(n)
    if resampled and n <= LARGE:
        t, centred = np.empty(RESAMPLES), np.sort(deviations(values, scale_of(values)))
        compile_kernel(_resample_t, _SIGNATURE)(centred / np.abs(centred).max(), t)
        t.sort()

    def reach(sign: int, opposite: float) -> Floats:
        """How far t goes in one direction. `opposite` is the sample's extreme at the other end of the interval."""
        levels = LEVELS / STRICTER if 2 * np.count_nonzero(values == opposite) > n else LEVELS
        far = _hall(np.abs(special.stdtrit(n - 1, levels / 2)).clip(max=1e100), sign * skew)
        if t is not None:
            ordered, rank = sign * t[::sign], (levels / _FINEST + 1e-9).astype(int).clip(1)
            far = np.where(levels >= _FINEST, ordered[-rank], np.maximum(far, ordered[-1]))
        with np.errstate(over="ignore"):
            return np.maximum(far, 0) * error

    return MeanMargins(mean(values), reach(1, values.max()), reach(-1, values.min()))


def _hall(z: Floats, skew: float) -> Floats:
    """The quantiles of the t statistic of skewed values, from those that it has when they are normal."""
    root = np.cbrt(1 + skew * (z - skew / 6))
    return 3 * (z - skew / 6) / (root**2 + root + 1)


def _resample_t(centred: Floats, t: Floats) -> None:
    n = len(centred)
    state: Any = np.uint64(0)
    for resample in range(len(t)):
        total = squares = 0.0
        for _ in range(n):
            state, index = draw_below(state, n)
            total += centred[index]
            squares += centred[index] ** 2
        spread = squares - total * total / n
        if spread > 1e-13 * squares:
            t[resample] = total / math.sqrt(spread * n / (n - 1))
        else:  # all of its values are equal
            t[resample] = math.copysign(math.inf, total) if abs(total) > 1e-13 else 0.0


@inlined
def draw_below(state: Any, count: int) -> tuple[Any, Any]:
    """SplitMix64's next state, and a whole number from 0 to count − 1, for a count under 2²³."""
    state += np.uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state, ((z >> np.uint64(24)) * np.uint64(count)) >> np.uint64(40)


def mean_interval(sample: MeanMargins) -> Estimate:
    return Estimate(sample.mean, sample.mean - float(sample.below[_USUAL]), sample.mean + float(sample.above[_USUAL]))


def difference_interval(a: MeanMargins, b: MeanMargins) -> Estimate:
    """Of a's mean less b's. It joins the sides' own limits, as Newcombe's does for rates."""
    below, above = math.hypot(a.below[_USUAL], b.above[_USUAL]), math.hypot(a.above[_USUAL], b.below[_USUAL])
    return Estimate(difference := a.mean - b.mean, difference - below, difference + above)


def difference_p_value(a: MeanMargins, b: MeanMargins) -> float:
    """The least level at which that interval leaves zero."""
    higher, lower = (a, b) if a.mean > b.mean else (b, a)
    with np.errstate(over="ignore"):
        leaves = np.hypot(higher.below, lower.above) < higher.mean - lower.mean
    return float(LEVELS[leaves].min(initial=1.0))
