"""Any number of samples on one problem, and the one family of tests that decides between them."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swarmlens.analysis.pair import Pair
from swarmlens.analysis.sample import Sample, Side, samples_of
from swarmlens.base.errors import InputError
from swarmlens.base.wording import figure
from swarmlens.results.runs import Runs
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.classical import holm
from swarmlens.stats.estimates import ALPHA

EFFORT = 1e10  # resampled runs; past this, the tests take their large-sample form


@dataclass(frozen=True, eq=False)
class Comparison:
    """Nothing is worked out until it is asked for."""

    samples: Sequence[Sample]
    tolerance: float | None = None  # None leaves success out
    planned: bool = True  # the number of runs was fixed before anyone looked at them
    maximise: bool = False
    target: float | None = None  # without one, the tolerance is the value to reach
    control: str | None = None  # the name to set against all others; None for all pairs
    percentile: float = 95
    among: int = 0  # how many there were, if these samples were picked from more by their results
    share: float = 1  # of the effort that one request may take
    stated: bool = False  # the tolerance came with the request, and was not found by moving a slider

    def __post_init__(self) -> None:
        if self.tolerance is not None and self.tolerance < self.floor:
            raise InputError(
                f"These runs stopped at an error of {figure(self.floor)}, so they cannot tell success at "
                f"{figure(self.tolerance)}: that needs runs that spend their whole budget."
            )

    @classmethod
    def of(cls, all_runs: Sequence[Runs], names: Sequence[str] | None = "AB") -> "Comparison":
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
    def moved_goal(self) -> bool:
        """Whether our own runs are judged at a tolerance that was chosen after they were made."""
        own = [sample.runs.tolerance for sample in self.samples if sample.runs is not None]
        return (
            self.tolerance is not None and not self.stated and any(each not in (None, self.tolerance) for each in own)
        )

    @property
    def tested(self) -> bool:
        return self.planned and not self.moved_goal

    @property
    def band_alpha(self) -> float:
        """The error rate of each confidence sequence."""
        return ALPHA / max(len(self.samples), self.among, 1)

    @cached_property
    def sides(self) -> list[Side]:
        watched = None if self.planned else self.band_alpha
        sides = []
        for sample in self.samples:
            values = np.maximum(sample.values[~np.isnan(sample.values)], self.floor)
            if self.tolerance is None:
                successes = None
            elif self.target is None:
                successes = self.sign * values <= self.sign * self.tolerance
            else:  # 0.31 is within 0.01 of 0.3, whatever binary fractions make of it
                slack = 2 * np.spacing(abs(self.target)) if self.target and self.tolerance else 0.0
                successes = self.sign * (values - self.target) <= self.tolerance + slack
            sides.append(Side(sample, values, successes, watched))
        return sides

    @cached_property
    def pairs(self) -> list[Pair]:
        if self.control is None:
            couples = list(itertools.combinations(self.sides, 2))
        else:
            couples = [(a, b) for a in self.sides if a.name == self.control for b in self.sides if b is not a]
        resamples = max(RESAMPLES, 300 * len(couples) - 1)  # so that the least p-value can survive Holm
        if resamples * sum(len(a) + len(b) for a, b in couples) > self.share * EFFORT:
            resamples = 0
        return [Pair(a, b, self.sign, resamples) for a, b in couples]

    @cached_property
    def adjusted(self) -> dict[tuple[Pair, str], float]:
        """Holm's p-values. A mean that may not decide stays in the family, at 1."""
        family = [(pair, name) for pair in self.pairs if self.tested and not pair.blocked for name in pair.criteria]
        raw = [pair.tests[name].p if pair.decides(name) else 1.0 for pair, name in family]
        return dict(zip(family, holm(raw), strict=True)) if family else {}

    def established(self, pair: Pair) -> dict[str, Side]:
        """The criteria on which one side has been shown to be better, and which side that is."""
        if pair.blocked or self.moved_goal:
            return {}
        if not self.planned:
            return {"success": pair.leaders["success"]} if pair.bands_apart else {}
        shown = [name for name in pair.criteria if self.adjusted[pair, name] <= ALPHA]
        return {name: pair.leaders[name] for name in shown if name in pair.leaders}

    def winner(self, pair: Pair) -> Side | None:
        """None for no difference shown, and for a reversal."""
        better = set(self.established(pair).values())
        return better.pop() if len(better) == 1 else None
