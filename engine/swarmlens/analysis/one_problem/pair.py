"""Two sides set against each other: who is ahead on each criterion, by how much, and the tests."""

import math
from dataclasses import dataclass, field
from functools import cached_property

from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.sample import Side
from swarmlens.stats import bootstrap, classical, estimates
from swarmlens.stats.estimates import Estimate
from swarmlens.stats.permutation import PValue, studentised_tests


@dataclass(frozen=True, eq=False)
class Pair:
    a: Side
    b: Side
    sign: int  # 1 where lower values are better, −1 where higher ones are
    resamples: int
    _tests: dict[str, PValue | None] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def untestable_reason(self) -> str | None:
        """Why no test may be run and no winner named, if that is so."""
        return preconditions.reason_not_testable(self.a, self.b)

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
            "success": a.success_count * len(b) - b.success_count * len(a),
            "mean": self.sign * _lead(a.mean_value, b.mean_value),
            "median": self.sign * _lead(a.median.value, b.median.value),
            "rank": self.sign * (len(a) * len(b) / 2 - classical.u_statistic(a.values, b.values)),
        }
        return {criterion: a if lead > 0 else b for criterion, lead in leads.items() if lead}

    @property
    def criteria_disagree(self) -> bool:
        return len(set(self.leaders.values())) > 1

    @property
    def success_bands_are_apart(self) -> bool:
        if not (leader := self.leaders.get("success")):
            return False
        return leader.with_missing_runs_as_worst(self.sign).success_rate.low > self.other(leader).success_rate.high

    @property
    def tests(self) -> dict[str, PValue]:
        """Two-sided and uncorrected."""
        return {criterion: test for criterion in self.criteria if (test := self._test(criterion))}

    def _test(self, criterion: str) -> PValue | None:
        """An infinite mean has none. No cached property: in Python 3.11, that lets one thread work at a time."""
        a, b = self.a, self.b
        if criterion == "success" and criterion not in self._tests:
            self._tests["success"] = classical.fisher_exact_test(a.success_count, len(a), b.success_count, len(b))
        elif criterion not in self._tests:
            mean, rank = studentised_tests(a.values, b.values, self.resamples)
            if mean and a.margins and b.margins:  # on skewed runs, permutation alone is too eager
                level = bootstrap.difference_p_value(a.margins, b.margins)
                mean = mean if mean.p >= level else PValue(level, "by its interval")
            else:
                mean = None
            self._tests.update(mean=mean, rank=rank)
        return self._tests[criterion]

    @cached_property
    def worst_case_pairs(self) -> dict[Side, "Pair"]:
        """For a side with runs that have no value: this pair, with those counted as the worst."""
        return {
            side: Pair(side.with_missing_runs_as_worst(self.sign), self.other(side), self.sign, self.resamples)
            for side in (self.a, self.b)
            if side.missing_count
        }

    def deciding_test(self, criterion: str) -> PValue | None:
        """The test that counts. No result may hang on lost runs, so a leader must also lead with its handicap."""
        test, leader = self._test(criterion) if criterion in self.criteria else None, self.leaders.get(criterion)
        if test is None or leader is None or not leader.missing_count:
            return test
        worst = self.worst_case_pairs[leader]
        still = worst._test(criterion) if worst.leaders.get(criterion) is worst.a else None
        return max(test, PValue(still.p if still else 1.0, "lost runs as the worst"), key=lambda each: each.p)

    @cached_property
    def mann_whitney(self) -> tuple[float, PValue]:
        return classical.mann_whitney(self.a.values, self.b.values)

    @cached_property
    def success_rate_difference(self) -> Estimate:
        return estimates.rate_difference(self.a.success_rate, self.b.success_rate)

    @cached_property
    def mean_difference(self) -> Estimate:
        if self.a.margins and self.b.margins:
            return bootstrap.difference_interval(self.a.margins, self.b.margins)
        return Estimate(self.a.mean_value - self.b.mean_value)

    @cached_property
    def a12(self) -> Estimate:
        """The chance that a run of a ends better than one of b."""
        return classical.a12(self.sign * self.a.values, self.sign * self.b.values)

    def other(self, side: Side) -> Side:
        return self.b if side is self.a else self.a


def _lead(a: float, b: float) -> int:
    """1 if a is the lower and −1 if b is. What differs only by the rounding of a sum is a tie."""
    return 0 if math.isclose(a, b, rel_tol=1e-15) else (a < b) - (b < a)
