"""Two sides set against each other: who is ahead on each criterion, by how much, and the tests."""

import math
from dataclasses import dataclass
from functools import cached_property

from swarmlens.analysis.sample import Side
from swarmlens.stats import bootstrap, classical, estimates
from swarmlens.stats.estimates import Estimate
from swarmlens.stats.permutation import PValue, studentised_tests


@dataclass(frozen=True, eq=False)
class Pair:
    a: Side
    b: Side
    sign: int  # 1 where lower values are better, −1 where higher ones are
    resamples: int

    @cached_property
    def blocked(self) -> str | None:
        """Why no test may be run and no winner named, if that is so."""
        for side in (self.a, self.b):
            if len(side) < 2:
                return f"{side.name} has {'only one run' if len(side) else 'no runs'}, and a test needs at least two."
            if side.dependent:
                return f"The runs of {side.name} are no random sample: {side.dependent}."
        return self.a.sample.mismatch(self.b.sample)

    @property
    def criteria(self) -> tuple[str, ...]:
        """Those that may decide."""
        return ("mean", "rank") if self.a.successes is None else ("success", "mean", "rank")

    @cached_property
    def leaders(self) -> dict[str, Side]:
        """Who is ahead on each criterion, by the estimates alone. Ties are left out."""
        a, b = self.a, self.b
        if not (len(a) and len(b)):
            return {}
        leads = {
            "success": a.wins * len(b) - b.wins * len(a),
            "mean": self.sign * _lead(a.average, b.average),
            "median": self.sign * _lead(a.median.value, b.median.value),
            "rank": self.sign * (len(a) * len(b) / 2 - classical.u_statistic(a.values, b.values)),
        }
        return {criterion: a if lead > 0 else b for criterion, lead in leads.items() if lead}

    @property
    def criteria_disagree(self) -> bool:
        return len(set(self.leaders.values())) > 1

    @property
    def bands_apart(self) -> bool:
        a, b = self.a.rate, self.b.rate
        return a.low > b.high or b.low > a.high

    @cached_property
    def tests(self) -> dict[str, PValue]:
        """Two-sided and uncorrected. An infinite mean has none."""
        a, b = self.a, self.b
        mean, rank = studentised_tests(a.values, b.values, self.resamples)
        success = None if a.successes is None else classical.fisher(a.wins, len(a), b.wins, len(b))
        return {name: test for name, test in (("success", success), ("mean", mean), ("rank", rank)) if test}

    def decides(self, criterion: str) -> bool:
        return criterion != "mean" or (self.a.mean_is_testable and self.b.mean_is_testable)

    @cached_property
    def mann_whitney(self) -> tuple[float, PValue]:
        return classical.mann_whitney(self.a.values, self.b.values)

    @cached_property
    def rate_difference(self) -> Estimate:
        return estimates.rate_difference(self.a.rate, self.b.rate)

    @cached_property
    def mean_difference(self) -> Estimate:
        if self.a.resampled and self.b.resampled:
            return bootstrap.difference_interval(self.a.resampled, self.b.resampled)
        return Estimate(self.a.average - self.b.average)

    @cached_property
    def a12(self) -> Estimate:
        """The chance that a run of a ends better than one of b."""
        return classical.a12(self.sign * self.a.values, self.sign * self.b.values)

    def other(self, side: Side) -> Side:
        return self.b if side is self.a else self.a


def _lead(a: float, b: float) -> int:
    """1 if a is the lower and −1 if b is. What differs only by the rounding of a sum is a tie."""
    return 0 if math.isclose(a, b, rel_tol=1e-15) else (a < b) - (b < a)
