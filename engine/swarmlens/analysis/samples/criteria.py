"""The criteria by which a user can order algorithms, such as the success rate or the mean error."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_number, format_percent
from swarmlens.stats.estimates import Estimate


class Criterion(NamedTuple):
    """One way to sum up a side's runs in a single number."""

    title: str
    estimate: Callable[[Side], Estimate]  # its value is NaN where the criterion does not apply
    format_value: Callable[[float], str]
    sign: int  # 1 if lower values are better, and −1 if higher ones are


def _evaluations_to_target(side: Side) -> Estimate:
    return side.expected_running_time or Estimate(math.nan)


_three_digits = partial(format_number, digits=3)

CRITERIA = {
    "success": Criterion("Success rate", lambda side: side.success_rate, format_percent, sign=-1),
    "mean": Criterion("Mean error", lambda side: side.mean, _three_digits, sign=1),
    "median": Criterion("Median error", lambda side: side.median, _three_digits, sign=1),
    "evaluations": Criterion("Evaluations to target", _evaluations_to_target, _three_digits, sign=1),
}
