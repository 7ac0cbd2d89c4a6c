"""BCa intervals for means and standard deviations. They are approximate, and too narrow on few, skewed runs."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.base.arrays import Floats
from swarmlens.stats.estimates import Estimate, Z, deviations, mean, scale_of, sd

RESAMPLES = 9_999
LARGE = 2_000  # runs; past this, BCa's large-sample form (ABC) takes the place of resampling
_CELLS = 2_000_000  # resampled values held at a time


class Resampled(NamedTuple):
    """One sample of two or more finite values, and how its moments vary between resamples, in units of `scale`."""

    values: Floats
    scale: float
    centred: Floats
    mean_shifts: Floats | None
    variance_shifts: Floats | None


def resample(values: Floats, resamples: int = RESAMPLES) -> Resampled:
    """Seeded, and on sorted values: the same data in any order give the same intervals."""
    scale, n = scale_of(values), len(values)
    centred = np.sort(deviations(values, scale))
    if n > LARGE or not resamples:
        return Resampled(values, scale, centred, None, None)
    rng, means, variances = np.random.default_rng(0), [], []
    for done in range(0, resamples, _CELLS // n):
        drawn = centred[rng.integers(n, size=(min(_CELLS // n, resamples - done), n))]
        means.append(drawn.mean(axis=1))
        variances.append(drawn.var(axis=1))
    return Resampled(values, scale, centred, np.concatenate(means), np.concatenate(variances) - np.var(centred))


def mean_interval(sample: Resampled) -> Estimate:
    value = mean(sample.values)
    low, high = _bca(sample.centred / len(sample.centred), sample.mean_shifts)
    return Estimate(value, value + low * sample.scale, value + high * sample.scale)


def sd_interval(sample: Resampled) -> Estimate:
    n, variance = len(sample.centred), float(np.var(sample.centred))
    shifts = _bca((sample.centred**2 - variance) / n, sample.variance_shifts)
    low, high = (math.sqrt(max(variance + shift, 0.0) * n / (n - 1)) * sample.scale for shift in shifts)
    return Estimate(sd(sample.values), low, high)


def difference_interval(a: Resampled, b: Resampled) -> Estimate:
    """Of a's mean less b's."""
    scale = max(a.scale, b.scale)
    unit_a, unit_b = a.scale / scale, b.scale / scale
    influence = np.concatenate([a.centred * unit_a / len(a.centred), -b.centred * unit_b / len(b.centred)])
    shifts = None
    if a.mean_shifts is not None and b.mean_shifts is not None:
        shifts = a.mean_shifts * unit_a - b.mean_shifts[::-1] * unit_b  # reversed, because both came from one seed
    value = mean(a.values) - mean(b.values)
    low, high = _bca(influence, shifts)
    return Estimate(value, value + low * scale, value + high * scale)


def _bca(influence: Floats, shifts: Floats | None) -> tuple[float, float]:
    """The interval's ends less the estimate, from each run's influence on it and its shift in each resample."""
    error = math.sqrt(float(np.sum(influence**2)))
    if error == 0:
        return (0.0, 0.0) if shifts is None else (min(float(np.quantile(shifts, special.ndtr(-Z))), 0.0), 0.0)
    acceleration = float(np.sum((influence / error) ** 3)) / 6
    if shifts is None:
        w = acceleration + np.array([-Z, Z])
        low, high = error * w / (1 - acceleration * w) ** 2
        return float(low), float(high)
    noise = 1e-9 * error  # a resample that equals the sample but for rounding counts as a tie
    below = (np.count_nonzero(shifts < -noise) + np.count_nonzero(shifts <= noise) + 1) / (2 * len(shifts) + 2)
    bias = special.ndtri(below)
    w = bias + np.array([-Z, Z])
    low, high = np.quantile(shifts, special.ndtr(bias + w / (1 - acceleration * w)))
    return min(float(low), 0.0), max(float(high), 0.0)
