"""The effect of a condition: the factor by which its runs are worse than those of another condition.

A run with an error below `SOLVED_ERROR` has solved its problem. Smaller errors are raised to that value, which is
called the *floor*.
"""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number
from swarmlens.optimisers.state import STUCK
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import u_statistic
from swarmlens.stats.estimates import ALPHA, Estimate

_TINY = 1e-300  # a positive number that stands in where no value at all is finite
_MAX_LOG = 700  # beyond this, exp() would overflow
_NO_VARIANCE = 1e-24  # a variance below this is only rounding, and gives no interval
_ALWAYS_ENOUGH_RUNS = 30  # from here on, the number of possible rankings is not worth computing


class Measure(StrEnum):
    """The quantity that an effect compares. Less is better for both. The values appear in sentences and in JSON."""

    ERROR = "error"
    EVALUATIONS = "evaluations"  # those that a run needed to reach the floor


class Effect(NamedTuple):
    """How the runs changed from one condition to another."""

    measure: Measure
    before: Floats  # the measure of each run under the first condition
    after: Floats  # the measure of each run under the second condition
    factor: Estimate  # the geometric mean of `after`, divided by that of `before`
    is_testable: bool  # False if either condition gave one unsolved run over and over, which is no sample

    @property
    def size(self) -> float:
        """The factor in whichever direction, so it is at least 1."""
        return max(self.factor.value, 1 / self.factor.value)

    @property
    def after_ranks_better(self) -> bool:
        """Whether the second condition wins more than half of all matches between one run of each condition."""
        matches = len(self.before) * len(self.after)
        won_by_after = u_statistic(self.before, self.after)  # U counts the matches in which `before` is the higher
        return won_by_after > matches / 2

    @property
    def is_clear(self) -> bool:
        """Whether the factor's interval lies wholly on one side of 1."""
        return self.factor.low > 1 or self.factor.high < 1

    @property
    def max_size(self) -> float:
        """The largest size that the interval allows, or the size itself if there is no interval."""
        return self.size if math.isnan(self.factor.low) else max(self.factor.high, 1 / self.factor.low)

    def in_words(self) -> str:
        """Say what the change did, as in "made its error 3.1 times larger"."""
        is_worse = self.factor.value > 1
        if self.measure is Measure.ERROR:
            return f"made its error {format_times(self.size)} {'larger' if is_worse else 'smaller'}"
        return f"made it solve the problem {format_times(self.size)} {'slower' if is_worse else 'faster'}"

    def as_percentage(self) -> str:
        """Give a tiny change in per cent, as in "3 % fewer evaluations"."""
        percent = round(100 * abs(self.factor.value - 1))
        is_worse = self.factor.value > 1
        if percent == 0:
            return "under 1 %"
        if self.measure is Measure.ERROR:
            return f"{percent} % {'more' if is_worse else 'less'} error"
        return f"{percent} % {'more' if is_worse else 'fewer'} evaluations"

    def in_figures(self) -> str:
        """Give the factor with its interval, as in "the error is multiplied by 3.1 [2, 4.8]"."""
        if self.measure is Measure.ERROR:
            return f"the error is multiplied by {format_factor(self.factor)}"
        floor = format_number(SOLVED_ERROR)
        return f"the evaluations to reach an error of {floor} are multiplied by {format_factor(self.factor)}"


def format_times(size: float) -> str:
    """Write a factor of at least 1 for a sentence, as in "1.4 times", "3,100 times" or "2.4 billion times"."""
    return f"{format_size(size)} times"


def format_size(size: float) -> str:
    """Write a factor of at least 1 to about two digits, as in "1.4", "3,100" or "2.4 billion"."""
    if size < 1.1:  # two digits might read "1"
        return f"{size:.2f}"
    rounded = float(f"{size:.2g}")
    if rounded >= 1e12:
        return "over a trillion"
    for unit, name in ((1e9, "billion"), (1e6, "million")):
        if rounded >= unit:
            return f"{format_number(rounded / unit)} {name}"
    return format_number(rounded)


def format_factor(factor: Estimate) -> str:
    """Write a factor to two significant digits, followed by its interval if it has one."""
    value, low, high = (format_number(float(f"{number:.2g}"), digits=2) for number in factor)
    if math.isnan(factor.low):
        return value
    return f"{value} [{low}, {high}]"


def measure_effect(before: Runs, after: Runs) -> Effect:
    """Compare the errors of two conditions' runs.

    Where both conditions reach the floor, their errors leave no room for a difference. The evaluations that the runs
    needed to reach it are compared instead.
    """
    is_testable = not (_repeats_one_unsolved_run(before) or _repeats_one_unsolved_run(after))
    values_before = _errors_with_missing_as_infinite(before)
    values_after = _errors_with_missing_as_infinite(after)
    measure = Measure.ERROR
    if _is_at_floor(values_before) and _is_at_floor(values_after):
        values_before = _evaluations_to_floor(before)
        values_after = _evaluations_to_floor(after)
        measure = Measure.EVALUATIONS
    return Effect(measure, values_before, values_after, geometric_mean_ratio(values_before, values_after), is_testable)


def floored_errors(runs: Runs) -> Floats:
    """Return each run's error, raised to the floor. A run without a value has NaN."""
    return np.maximum(runs.errors, SOLVED_ERROR)


def _errors_with_missing_as_infinite(runs: Runs) -> Floats:
    errors = floored_errors(runs)
    return np.where(np.isnan(errors), np.inf, errors)


def _repeats_one_unsolved_run(runs: Runs) -> bool:
    return are_all_alike(runs) and _errors_with_missing_as_infinite(runs)[0] > SOLVED_ERROR


def _is_at_floor(errors: Floats) -> bool:
    """Return whether the median error is at the floor, and the geometric mean is within a factor of 10 of it."""
    return np.median(errors) == SOLVED_ERROR and np.log(errors).mean() < math.log(10 * SOLVED_ERROR)


def _evaluations_to_floor(runs: Runs) -> Floats:
    """Return the evaluation at which each run reached the floor. A run that never did counts as its budget plus 1."""
    hits = runs.table["hits"][:, -1]  # The last target is the floor, and 0 means that it was never hit.
    return np.where(hits > 0, hits, runs.recipe.budget + 1.0)


def geometric_mean_ratio(before: Floats, after: Floats) -> Estimate:
    """Divide the geometric mean of `after` by that of `before`. The interval is Welch's, on the logarithms.

    The values must be positive. One that is not finite counts as the worst finite value of both samples.
    """
    pooled = np.concatenate([before, after])
    worst = pooled[np.isfinite(pooled)].max(initial=_TINY)
    logs_before = np.log(np.where(np.isfinite(before), before, worst))
    logs_after = np.log(np.where(np.isfinite(after), after, worst))

    log_ratio = logs_after.mean() - logs_before.mean()
    variance_before = logs_before.var(ddof=1) / len(before)  # of the mean
    variance_after = logs_after.var(ddof=1) / len(after)
    variance = variance_before + variance_after
    if variance < _NO_VARIANCE:
        return Estimate(math.exp(np.clip(log_ratio, -_MAX_LOG, _MAX_LOG)))

    degrees_of_freedom = variance**2 / (variance_before**2 / (len(before) - 1) + variance_after**2 / (len(after) - 1))
    margin = special.stdtrit(degrees_of_freedom, 1 - ALPHA / 2) * math.sqrt(variance)
    log_estimate = np.clip([log_ratio, log_ratio - margin, log_ratio + margin], -_MAX_LOG, _MAX_LOG)
    return Estimate(*np.exp(log_estimate).tolist())


def are_all_alike(runs: Runs) -> bool:
    """Return whether all runs have the same convergence curve and the same best position."""
    return all((runs.table[column] == runs.table[column][0]).all() for column in ("curve", "position"))


def no_values_reason(runs: Runs) -> str | None:
    """Return a sentence that says that no run has a value, or None if there is something to measure or no run yet.

    A run that ended because its generator was stuck is a result, and so it counts as something to measure.
    """
    if len(runs) == 0 or np.isfinite(runs.errors).any() or (runs.table["status"] == STUCK).any():
        return None
    if runs.is_infeasible.any():
        return "No run met the constraints."
    return "It evaluated no point that has a value."


def are_too_few_runs(run_count: int, test_count: int) -> bool:
    """Return whether no rank test on two samples of `run_count` runs could be significant among `test_count` tests.

    The smallest two-sided p-value is 2 divided by the number of ways to split the ranks between the samples. Holm's
    correction multiplies it by the number of tests.
    """
    if run_count >= _ALWAYS_ENOUGH_RUNS:
        return False
    splits = math.comb(2 * run_count, run_count)
    return 2 * max(test_count, 1) > ALPHA * splits
