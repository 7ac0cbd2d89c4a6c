"""One algorithm's results on one problem, and their estimates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import figure, percent
from swarmlens.recipes.labels import differences
from swarmlens.results.runs import Runs
from swarmlens.stats import bootstrap, estimates
from swarmlens.stats.estimates import Estimate
from swarmlens.stats.sequential import confidence_sequence

SKEWED = 1.0  # past this skewness, mean ± sd misleads
ENOUGH_FOR_SKEW = 100  # runs; with fewer, a test of skewed means rejects far too often


@dataclass(frozen=True, eq=False)
class Sample:
    """A final value for each run, in run order. NaN marks a run without one."""

    name: str
    values: Floats
    label: str = ""  # what sets it apart
    runs: Runs | None = None  # where our own engine made them; the rest is what is known of others' runs
    budget: float | None = None
    seeds: tuple[str, ...] = ()
    twins: int = 0  # runs whose whole curve repeats another's
    optimum: str | None = None  # special or generic
    generator: str = ""
    word_size: str = ""

    @property
    def title(self) -> str:
        return f"{self.name}: {self.label}" if self.label else self.name

    @property
    def floor(self) -> float:
        return -math.inf if self.runs is None else self.runs.floor

    @property
    def evaluations(self) -> float | None:
        return self.budget if self.runs is None else self.runs.recipe.budget

    @property
    def own_seeds(self) -> tuple[str, ...]:
        return self.seeds if self.runs is None else (f"study {self.runs.recipe.seed}",)

    def unequal_budget(self, other: "Sample") -> bool:
        """Outside optimisers often finish a generation past their budget, so theirs may be a little apart."""
        slack = 0 if self.runs is not None and other.runs is not None else 0.02
        return bool(
            self.evaluations
            and other.evaluations
            and not math.isclose(self.evaluations, other.evaluations, rel_tol=slack)
        )

    def mismatch(self, other: "Sample") -> str | None:
        """Why the two did not face the same task, if they did not."""
        both = f"{self.name} and {other.name}"
        if self.runs is not None and other.runs is not None:
            tasks = zip(
                ("problems", "budgets", "tolerances"), self.runs.recipe.task, other.runs.recipe.task, strict=True
            )
            return next((f"{both} had different {what}." for what, own, others in tasks if own != others), None)
        if stopped := next((sample for sample in (self, other) if sample.floor > -math.inf), None):
            return (
                f"{stopped.name} stopped at its tolerance, and a comparison with outside runs needs runs that spend "
                "their budget."
            )
        return f"{both} had different budgets." if self.unequal_budget(other) else None


def samples_of(all_runs: Sequence[Runs], names: Sequence[str] | None = None) -> list[Sample]:
    """Labelled by what differs between their recipes. Without names, those labels are the names."""
    labels = differences([runs.recipe for runs in all_runs]) if len(all_runs) > 1 else [""]
    if names is None:
        return [Sample(label, runs.errors, "", runs) for label, runs in zip(labels, all_runs, strict=True)]
    return [Sample(name, runs.errors, label, runs) for name, label, runs in zip(names, labels, all_runs, strict=False)]


@dataclass(frozen=True, eq=False)
class Side:
    """A sample as a comparison sees it. Each estimate is worked out when first asked for."""

    sample: Sample
    values: Floats  # without NaN, and raised to the comparison's floor
    successes: Bools | None  # None where success is left out
    watched: float | None  # the error rate of a band that is valid under watching; None for a planned count
    resamples: int = bootstrap.RESAMPLES  # none gives the large-sample form

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        return self.sample.name

    @property
    def missing(self) -> int:
        return len(self.sample.values) - len(self)

    @property
    def wins(self) -> int:
        return 0 if self.successes is None else int(self.successes.sum())

    @cached_property
    def dependent(self) -> str | None:
        """Why these runs are no random sample, if they are not."""
        return None if self.sample.runs is None else self.sample.runs.dependence

    @property
    def inferable(self) -> bool:
        return len(self) >= 2 and not self.dependent

    @cached_property
    def rate(self) -> Estimate:
        if self.successes is None or not len(self):
            return Estimate(math.nan)
        if not self.inferable:
            return Estimate(self.wins / len(self))
        if self.watched is None:
            return estimates.wilson(self.wins, len(self))
        low, high = confidence_sequence(self.wins, len(self), self.watched)
        return Estimate(self.wins / len(self), float(low), float(high))

    @cached_property
    def average(self) -> float:
        """The mean, without the cost of its interval."""
        return estimates.mean(self.values)

    @cached_property
    def resampled(self) -> bootstrap.Resampled | None:
        return (
            bootstrap.resample(self.values, self.resamples)
            if self.inferable and np.isfinite(self.values).all()
            else None
        )

    @cached_property
    def mean(self) -> Estimate:
        return bootstrap.mean_interval(self.resampled) if self.resampled else Estimate(self.average)

    @cached_property
    def sd(self) -> Estimate:
        return bootstrap.sd_interval(self.resampled) if self.resampled else Estimate(estimates.sd(self.values))

    @cached_property
    def median(self) -> Estimate:
        return self.quantile(0.5)

    def quantile(self, q: float) -> Estimate:
        if not len(self):
            return Estimate(math.nan)
        estimate = estimates.quantile(self.values, q)
        return estimate if self.inferable else Estimate(estimate.value)

    @cached_property
    def running_time(self) -> Estimate | None:
        """Evaluations for each success. Known only for our own runs, at the tolerance that they were made with."""
        runs = self.sample.runs
        if (
            runs is None
            or not len(runs)
            or self.successes is None
            or not np.array_equal(self.successes, runs.successes)
        ):
            return None
        estimate = estimates.expected_running_time(runs.costs, runs.successes)
        return estimate if self.inferable else Estimate(estimate.value)

    @cached_property
    def skewness(self) -> float:
        return estimates.skewness(self.values)

    @property
    def skewed(self) -> bool:
        return abs(self.skewness) > SKEWED

    @property
    def mean_is_testable(self) -> bool:
        return math.isfinite(self.skewness) and not (self.skewed and len(self) < ENOUGH_FOR_SKEW)


class Criterion(NamedTuple):
    title: str
    estimate: Callable[[Side], Estimate]
    show: Callable[[float], str]
    sign: int  # 1 where lower is better


_three_digits = partial(figure, digits=3)
CRITERIA = {
    "success": Criterion("Success rate", lambda side: side.rate, percent, -1),
    "mean": Criterion("Mean error", lambda side: side.mean, _three_digits, 1),
    "median": Criterion("Median error", lambda side: side.median, _three_digits, 1),
    "evaluations": Criterion(
        "Evaluations to target", lambda side: side.running_time or Estimate(math.nan), _three_digits, 1
    ),
}
