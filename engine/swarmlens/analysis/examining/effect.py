"""How much worse some runs are than others, as a factor."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number
from swarmlens.optimisers.state import STUCK
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA, Estimate


class Effect(NamedTuple):
    measure: str  # error, or evaluations where both sides reach the floor
    before: Floats  # of each run
    after: Floats
    factor: Estimate  # after over before
    testable: bool  # neither side is one run over and over

    @property
    def size(self) -> float:
        """In whichever direction."""
        return max(self.factor.value, 1 / self.factor.value)

    def __str__(self) -> str:
        what = "the error" if self.measure == "error" else f"the evaluations to reach {format_number(SOLVED_ERROR)}"
        return f"{what} × {spell_factor(self.factor)}"


def spell_factor(factor: Estimate) -> str:
    value, low, high = (format_number(float(f"{each:.2g}"), 2) for each in factor)
    return value if math.isnan(factor.low) else f"{value} [{low}, {high}]"


def ratio(before: Floats, after: Floats) -> Estimate:
    """Of the geometric means of positive values, with Welch's interval. One that is missing counts as the worst."""
    both = np.concatenate([before, after])
    worst = both[np.isfinite(both)].max(initial=1e-300)
    logs = [np.log(np.where(np.isfinite(each), each, worst)) for each in (before, after)]
    gap, shares = logs[1].mean() - logs[0].mean(), [each.var(ddof=1) / len(each) for each in logs]
    if sum(shares) < 1e-24:
        return Estimate(math.exp(np.clip(gap, -700, 700)))
    freedom = sum(shares) ** 2 / sum(share**2 / (len(each) - 1) for share, each in zip(shares, logs, strict=True))
    half = special.stdtrit(freedom, 1 - ALPHA / 2) * math.sqrt(sum(shares))
    return Estimate(*np.exp(np.clip([gap, gap - half, gap + half], -700, 700)).tolist())


def effect(before: Runs, after: Runs) -> Effect:
    """Errors are floored. Where that leaves no room for a difference, the evaluations to reach the floor count."""
    errors = [
        np.where(np.isnan(runs.errors), np.inf, np.maximum(runs.errors, SOLVED_ERROR)) for runs in (before, after)
    ]
    testable = not any(
        alike(runs) and each[0] > SOLVED_ERROR for runs, each in zip((before, after), errors, strict=True)
    )
    if not all(
        np.median(each) == SOLVED_ERROR and np.log(each).mean() < math.log(10 * SOLVED_ERROR) for each in errors
    ):
        return Effect("error", errors[0], errors[1], ratio(*errors), testable)
    costs = [
        np.where(runs.table["hits"][:, -1] > 0, runs.table["hits"][:, -1], runs.recipe.budget + 1.0)
        for runs in (before, after)
    ]
    return Effect("evaluations", costs[0], costs[1], ratio(*costs), testable)


def alike(runs: Runs) -> bool:
    """Whether they all took one course."""
    return all((runs.table[part] == runs.table[part][0]).all() for part in ("curve", "position"))


def no_values_reason(runs: Runs) -> str | None:
    """Why there is nothing to measure, if no run has a value. A generator that is stuck is a result."""
    none = len(runs) and not np.isfinite(runs.errors).any() and not (runs.table["status"] == STUCK).any()
    return "It evaluated no point that has a value." if none else None


def too_few(runs: int, tests: int) -> bool:
    """Whether no rank test on so many runs a side could survive Holm's correction."""
    return runs < 30 and 2 * max(tests, 1) > ALPHA * math.comb(2 * runs, runs)
