"""One algorithm's results on one problem, and their estimates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import format_number, format_percent
from swarmlens.recipes.labels import distinguishing_labels
from swarmlens.results.runs import Runs, repeated_rows
from swarmlens.stats import bootstrap, estimates
from swarmlens.stats.estimates import Estimate
from swarmlens.stats.sequential import confidence_sequence

SKEWED = 1.0  # past this skewness, mean ± sd misleads


class Resolution(NamedTuple):
    """A benchmark's own rule for errors too small to mean anything."""

    source: str
    limit: float
    counts_as: float


class PrintedStatistics(NamedTuple):
    """What a paper's table has beside a mean, which is then the sample's one value."""

    sd: float
    mean_rounding: float  # half a unit of the last digit
    sd_rounding: float
    mark: str  # +, − or ≈; or none
    runs: int | None = None


@dataclass(frozen=True, eq=False)
class Sample:
    """A final value for each run, in run order. NaN marks a run without one."""

    name: str
    values: Floats
    label: str = ""  # what sets it apart
    runs: Runs | None = None  # where our own engine made them; the rest is what is known of others' runs
    budget: float | None = None
    budget_is_inferred: bool = False  # that budget is only what the runs are seen to have spent
    seeds: tuple[str, ...] = ()
    resolution: Resolution | None = None
    curves: ConvergenceCurves | None = None
    instances: tuple[str, ...] = ()  # of the problem, that the runs were made on
    printed: PrintedStatistics | None = None
    metric_is_error: bool = False  # its metric is called an error
    is_from_bbob_log: bool = False  # a log says that it was made on that suite
    doubt_reason: str | None = None  # why its values cannot be set against others' until the user says more
    caveats: tuple[str, ...] = ()  # what was assumed about them
    stated_optimum: str | None = None  # special or generic
    generator: str = ""
    word_size: str = ""

    @property
    def title(self) -> str:
        return f"{self.name}: {self.label}" if self.label else self.name

    @property
    def floor(self) -> float:
        return -math.inf if self.runs is None else self.runs.floor

    @property
    def known_budget(self) -> float | None:
        return self.budget if self.runs is None else self.runs.recipe.budget

    @property
    def known_seeds(self) -> tuple[str, ...]:
        return self.seeds if self.runs is None else (f"study {self.runs.recipe.seed}",)

    @cached_property
    def is_repeat(self) -> Bools:
        """The runs that are an earlier one again: by their whole curve, or by their seed and value."""
        if self.runs is not None:
            return self.runs.is_repeat
        again = self.curves.is_repeat if self.curves else np.zeros(len(self.values), bool)
        if len(self.seeds) != len(self.values) or len(set(self.seeds)) == len(self.seeds):
            return again
        seeds = np.unique(self.seeds, return_inverse=True)[1]
        same = repeated_rows(np.column_stack([seeds, np.nan_to_num(self.values)]))
        return again | same if (~same).sum() == seeds.max() + 1 else again  # one seed with two values names no run


def samples_of(all_runs: Sequence[Runs], names: Sequence[str] | None = None) -> list[Sample]:
    """Labelled by what differs between their recipes. Without names, those labels are the names."""
    labels = distinguishing_labels([runs.recipe for runs in all_runs]) if len(all_runs) > 1 else [""]
    if names is None:
        return [Sample(label, runs.errors, "", runs) for label, runs in zip(labels, all_runs, strict=True)]
    return [Sample(name, runs.errors, label, runs) for name, label, runs in zip(names, labels, all_runs, strict=False)]


@dataclass(frozen=True, eq=False)
class Side:
    """A sample as a comparison sees it. Each estimate is worked out when first asked for."""

    sample: Sample
    values: Floats  # without NaN and repeated runs, and raised to the comparison's floor
    successes: Bools | None  # None where success is left out
    sequential_alpha: float | None  # the error rate of a band that is valid under watching; None for a planned count
    uses_resampling: bool = True  # or else its mean's interval takes the large-sample form
    goal: tuple[float, int] | None = None  # the value that outside runs are timed to, and the sign that makes it a cost

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        return self.sample.name

    @property
    def missing_count(self) -> int:
        return int(np.isnan(self.sample.values).sum())

    @property
    def repeat_count(self) -> int:
        return len(self.sample.values) - self.missing_count - len(self)

    def with_missing_runs_as_worst(self, sign: int, worst: float | None = None) -> "Side":
        """With its runs that have no value counted as that `worst`, or else as worse than any."""
        lost = np.full(self.missing_count, sign * np.inf if worst is None or not len(self) else worst)
        failed = None if self.successes is None else np.append(self.successes, np.zeros(self.missing_count, bool))
        return replace(self, values=np.append(self.values, lost), successes=failed)

    @property
    def success_count(self) -> int:
        return 0 if self.successes is None else int(self.successes.sum())

    @cached_property
    def dependence_reason(self) -> str | None:
        """Why these runs are no random sample, if they are not."""
        return None if self.sample.runs is None else self.sample.runs.dependence_reason

    @property
    def allows_inference(self) -> bool:
        return len(self) >= 2 and not self.dependence_reason

    @cached_property
    def success_rate(self) -> Estimate:
        if self.successes is None or not len(self):
            return Estimate(math.nan)
        if not self.allows_inference:
            return Estimate(self.success_count / len(self))
        if self.sequential_alpha is None:
            return estimates.wilson_interval(self.success_count, len(self))
        low, high = confidence_sequence(self.success_count, len(self), self.sequential_alpha)
        return Estimate(self.success_count / len(self), float(low), float(high))

    @cached_property
    def mean_value(self) -> float:
        """The mean, without the cost of its interval."""
        return estimates.mean(self.values)

    @cached_property
    def margins(self) -> bootstrap.MeanMargins | None:
        usable = self.allows_inference and np.isfinite(self.values).all()
        return bootstrap.mean_margins(self.values, self.uses_resampling) if usable else None

    @cached_property
    def mean(self) -> Estimate:
        return bootstrap.mean_interval(self.margins) if self.margins else Estimate(self.mean_value)

    @cached_property
    def median(self) -> Estimate:
        return self.quantile(0.5)

    def quantile(self, q: float) -> Estimate:
        if not len(self):
            return Estimate(math.nan)
        estimate = estimates.quantile(self.values, q)
        return estimate if self.allows_inference else Estimate(estimate.value)

    @cached_property
    def expected_running_time(self) -> Estimate | None:
        """Evaluations for each success. Our own runs know it at the tolerance that they were made with."""
        runs, kept = self.sample.runs, ~self.sample.is_repeat
        if self.sample.curves and self.goal:
            return self._outside_running_time(self.sample.curves, *self.goal)
        if runs is None or not len(runs) or self.successes is None:
            return None
        if not np.array_equal(self.successes, runs.successes[kept]):
            return None
        if not runs.costs.all():  # stored when passing a target did not yet count as a hit
            return None
        estimate = estimates.expected_running_time(runs.costs[kept], self.successes)
        return estimate if self.allows_inference else Estimate(estimate.value)

    def _outside_running_time(self, course: ConvergenceCurves, level: float, sign: int) -> Estimate | None:
        """Without a log of evaluations, only a benchmark's own level can be timed: its runs stop there."""
        kept, rule = ~self.sample.is_repeat, self.sample.resolution
        if course.evaluations_spent is None or not (course.steps_are_evaluations or (rule and level == rule.limit)):
            return None
        hits = course.first_hits(np.array([level]), sign)[kept, 0]
        costs = np.where((hits > 0) & course.steps_are_evaluations, hits, course.evaluations_spent[kept])
        estimate = estimates.expected_running_time(costs.astype(np.int64), hits > 0)
        return estimate if self.allows_inference else Estimate(estimate.value)

    @cached_property
    def skewness(self) -> float:
        return estimates.skewness(self.values)

    @property
    def is_skewed(self) -> bool:
        return abs(self.skewness) > SKEWED


class Criterion(NamedTuple):
    title: str
    estimate: Callable[[Side], Estimate]
    format_value: Callable[[float], str]
    sign: int  # 1 where lower is better


_three_digits = partial(format_number, digits=3)
CRITERIA = {
    "success": Criterion("Success rate", lambda side: side.success_rate, format_percent, -1),
    "mean": Criterion("Mean error", lambda side: side.mean, _three_digits, 1),
    "median": Criterion("Median error", lambda side: side.median, _three_digits, 1),
    "evaluations": Criterion(
        "Evaluations to target", lambda side: side.expected_running_time or Estimate(math.nan), _three_digits, 1
    ),
}
