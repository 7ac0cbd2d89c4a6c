"""Any number of samples on one problem, and the one family of tests that decides between them."""

import itertools
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Resolution, Sample, Side, samples_of
from swarmlens.base.errors import InputError
from swarmlens.base.wording import format_number
from swarmlens.results.runs import Runs
from swarmlens.running.threads import CORES
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA

MAX_RESAMPLED_RUNS = 1e10  # resampled runs; past this, the tests take their large-sample form


@dataclass(frozen=True, eq=False)
class Comparison:
    """Nothing is worked out until it is asked for."""

    samples: Sequence[Sample]
    tolerance: float | None = None  # None leaves success out
    is_planned: bool = True  # the number of runs was fixed before anyone looked at them
    maximise: bool = False
    target: float | None = None  # without one, the tolerance is the value to reach
    control: str | None = None  # the name to set against all others; None for all pairs
    percentile: float = 95
    picked_among: int = 0  # how many there were, if these samples were picked from more by their results
    effort_share: float = 1  # of the effort that one request may take
    tolerance_is_stated: bool = False  # the tolerance came with the request, and was not found by moving a slider

    def __post_init__(self) -> None:
        if self.tolerance is not None and self.tolerance < self.floor:
            raise InputError(
                f"These runs stopped at an error of {format_number(self.floor)}, so they cannot tell success at "
                f"{format_number(self.tolerance)}: that needs runs that spend their whole budget."
            )

    @classmethod
    def from_runs(cls, all_runs: Sequence[Runs], names: Sequence[str] | None = "AB") -> "Comparison":
        """Our own runs, at their own tolerance."""
        tolerances = [runs.tolerance for runs in all_runs if runs.tolerance is not None]
        return cls(samples_of(all_runs, names), max(tolerances, default=None), all(runs.planned for runs in all_runs))

    @cached_property
    def floor(self) -> float:
        """Where a run stopped at its tolerance, nothing is known below that."""
        return max((sample.floor for sample in self.samples), default=-math.inf)

    @property
    def sign(self) -> int:
        return -1 if self.maximise else 1

    @property
    def tolerance_was_moved(self) -> bool:
        """Whether our own runs are judged at a tolerance that was chosen after they were made."""
        own = [sample.runs.tolerance for sample in self.samples if sample.runs is not None]
        return (
            self.tolerance is not None
            and not self.tolerance_is_stated
            and any(each not in (None, self.tolerance) for each in own)
        )

    @property
    def allows_tests(self) -> bool:
        return self.is_planned and not self.tolerance_was_moved

    @property
    def band_alpha(self) -> float:
        """The error rate of each confidence sequence."""
        return ALPHA / max(len(self.samples), self.picked_among, 1)

    @cached_property
    def resolution(self) -> Resolution | None:
        """One side's benchmark sets it for all, if the values are errors."""
        errors = not (self.maximise or self.target or any((each.values < -SOLVED_ERROR).any() for each in self.samples))
        return next((each.resolution for each in self.samples if each.resolution and errors), None)

    @cached_property
    def sides(self) -> list[Side]:
        sides = list(map(self._side, self.samples))
        return list(map(self._up_to_goal, sides)) if preconditions.stopped_at_goal(sides) else sides

    def _up_to_goal(self, side: Side) -> Side:
        """All its successes are alike."""
        tolerance = SOLVED_ERROR if self.tolerance is None else self.tolerance
        goal = tolerance if self.target is None else self.target + self.sign * tolerance
        return replace(side, values=np.where(self.sign * side.values < self.sign * goal, goal, side.values))

    def _side(self, sample: Sample) -> Side:
        values, tolerance = (
            np.maximum(sample.values[~np.isnan(sample.values) & ~sample.is_repeat], self.floor),
            self.tolerance,
        )
        if rule := self.resolution:
            values = np.where(values <= rule.limit, rule.counts_as, values)
            tolerance = None if tolerance is None else max(tolerance, rule.counts_as)
        if tolerance is None:
            successes = None
        elif self.target is None:
            successes = self.sign * values <= self.sign * tolerance
        else:  # 0.31 is within 0.01 of 0.3, whatever binary fractions make of it
            slack = 2 * np.spacing(abs(self.target)) if self.target and tolerance else 0.0
            successes = self.sign * (values - self.target) <= tolerance + slack
        level = max(tolerance or 0.0, rule.limit) if rule else tolerance
        level = level if level is None or self.target is None else self.target + self.sign * level
        goal = None if level is None else (level, self.sign)
        return Side(sample, values, successes, None if self.is_planned else self.band_alpha, goal=goal)

    @cached_property
    def caveats(self) -> list[str]:
        """What the verdict must say besides its result."""
        found, rule = preconditions.caveats(self.sides), self.resolution
        if preconditions.stopped_at_goal(self.sides):
            found.append("Some runs spent less because they had succeeded, so all successes count as equally good.")
        if rule and any(((each.values <= rule.limit) & (each.values != rule.counts_as)).any() for each in self.samples):
            found.append(
                f"As in {rule.source}, errors up to {format_number(rule.limit)} count as {format_number(rule.counts_as)}."
            )
        return found

    @cached_property
    def pairs(self) -> list[Pair]:
        if self.control is None:
            couples = list(itertools.combinations(self.sides, 2))
        else:
            couples = [(a, b) for a in self.sides if a.name == self.control for b in self.sides if b is not a]
        resamples = max(RESAMPLES, 300 * len(couples) - 1)  # so that the least p-value can survive Holm
        if resamples * sum(len(a) + len(b) for a, b in couples) > self.effort_share * MAX_RESAMPLED_RUNS:
            resamples = 0
        return [Pair(a, b, self.sign, resamples) for a, b in couples]

    @cached_property
    def holm_p_values(self) -> dict[tuple[Pair, str], float]:
        """Holm's p-values. A mean that is infinite stays in the family, at 1."""
        pairs = [pair for pair in self.pairs if self.allows_tests and not pair.untestable_reason]
        if len(pairs) > 1:
            with ThreadPoolExecutor(CORES) as pool:  # resampling does not hold the GIL
                list(pool.map(lambda pair: pair.tests, pairs))
        family = [(pair, name) for pair in pairs for name in pair.criteria]
        tests = {(pair, name): pair.deciding_test(name) for pair, name in family}
        return holm_family({key: test.p if test else None for key, test in tests.items()})

    def established_leaders(self, pair: Pair) -> dict[str, Side]:
        """The criteria on which one side has been shown to be better, and which side that is."""
        if pair.untestable_reason or self.tolerance_was_moved:
            return {}
        if not self.is_planned:
            return {"success": pair.leaders["success"]} if pair.success_bands_are_apart else {}
        shown = [name for name in pair.criteria if self.holm_p_values[pair, name] <= ALPHA]
        return {name: pair.leaders[name] for name in shown if name in pair.leaders}

    def winner(self, pair: Pair) -> Side | None:
        """None for no difference shown, and for a reversal."""
        better = set(self.established_leaders(pair).values())
        return better.pop() if len(better) == 1 else None
