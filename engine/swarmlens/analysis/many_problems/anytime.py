"""Results at any time: when runs first hit COCO's targets. These describe, and decide nothing alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.many_problems.lead_by_budget import LeadByBudget
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.arrays import Bools, Floats
from swarmlens.optimisers.state import TARGETS
from swarmlens.problems.bbob import FUNCTIONS
from swarmlens.results.runs import UNKNOWN

_RESAMPLES, _POINTS = 400, 70


class TimedRuns(NamedTuple):
    """One algorithm's runs on one problem."""

    hits: Floats  # a row a run: the evaluation at which it first hit each target; infinite for never
    spent: Floats
    budget: float  # infinite where it is not known, but every run hit every target


class TimedProblem(NamedTuple):
    """A problem on which every algorithm is timed."""

    name: str
    dimension: int | None
    group: str | None  # of BBOB
    targets: Floats
    timed_runs: list[TimedRuns]


class EcdfCurve(NamedTuple):
    """The share of (run, target) pairs that are hit, at each point of a grid. NaN past the budget."""

    share: Floats
    low: Floats
    high: Floats


class RunningTime(NamedTuple):
    algorithm: str
    problem: str
    target: float
    ert: float
    successes: int
    runs: int


def _timed(sample: Sample, comparison: Comparison, known: Bools) -> TimedRuns | None:
    runs, course, budget = sample.runs, sample.curves, sample.known_budget
    if (
        runs is not None
        and len(runs)
        and runs.recipe.definition.target is not None
        and (runs.table["hits"] != UNKNOWN).all()
    ):
        hits, spent = runs.table["hits"][:, known].astype(float), runs.table["evaluations"].astype(float)
        spent[np.isnan(runs.errors)] = runs.recipe.budget  # a lost run counts as the worst
    elif (
        course
        and course.steps_are_evaluations
        and course.evaluations_spent is not None
        and _are_errors(sample, comparison)
    ):
        hits, spent = (
            course.first_hits((comparison.target or 0) + comparison.sign * TARGETS[known], comparison.sign),
            course.evaluations_spent,
        )
        budget = (
            budget
            if not sample.budget_is_inferred and budget
            else np.inf
            if hits.all()
            else float(spent[hits[:, -1] == 0].max())
        )
    else:
        return None
    return TimedRuns(np.where(hits > 0, hits, np.inf)[~sample.is_repeat], spent[~sample.is_repeat], float(budget or 0))


def _are_errors(sample: Sample, comparison: Comparison) -> bool:
    """Or can be made errors by a target. A tuner's losses, say, have no optimum of 0."""
    called = sample.resolution or sample.metric_is_error
    return comparison.target is not None or bool(
        called and not comparison.maximise and not (sample.values < -preconditions.SOLVED_ERROR).any()
    )


def _entry(name: str, comparison: Comparison, names: Sequence[str]) -> TimedProblem | None:
    samples, known = {sample.name: sample for sample in comparison.samples}, comparison.floor <= TARGETS
    if not known.any() or samples.keys() != set(names) or any(sample.doubt_reason for sample in samples.values()):
        return None
    own = [sample.runs for sample in comparison.samples if sample.runs is not None]
    timed = [found for each in names if (found := _timed(samples[each], comparison, known))]
    if len(timed) < len(names) or len({runs.recipe.problem_on_any_instance for runs in own}) > 1:
        return None
    sized, numbered = re.search(r"\b(\d+)D\b", name), re.match(r"f(\d+) ", name)
    logged = any(sample.is_from_bbob_log for sample in samples.values()) and numbered
    number = own[0].recipe.definition.bbob_number if own else int(logged[1]) if logged else 0
    dimension = own[0].recipe.definition.dimension if own else int(sized[1]) if sized else None
    return TimedProblem(name, dimension, FUNCTIONS[number][1] if number in FUNCTIONS else None, TARGETS[known], timed)


@dataclass(frozen=True, eq=False)
class AnytimeResults:
    names: Sequence[str]
    timed_problems: list[TimedProblem]

    @classmethod
    def from_comparisons(cls, problems: Mapping[str, Comparison], names: Sequence[str]) -> "AnytimeResults":
        return cls(names, [entry for name, each in problems.items() if (entry := _entry(name, each, names))])

    def split_by(self, what: str) -> dict[str, "AnytimeResults"]:
        """By `dimension` or by `group`; nothing unless there are several."""
        keys = list(dict.fromkeys(getattr(entry, what) for entry in self.timed_problems))
        if len(keys) < 2 or None in keys:
            return {}
        return {
            f"{key}D" if what == "dimension" else key: AnytimeResults(
                self.names, [each for each in self.timed_problems if getattr(each, what) == key]
            )
            for key in (sorted(keys) if what == "dimension" else keys)
        }

    @cached_property
    def is_per_dimension(self) -> bool:
        return all(entry.dimension for entry in self.timed_problems)

    @property
    def unit(self) -> str:
        return "evaluations per dimension" if self.is_per_dimension else "evaluations"

    def _scale(self, entry: TimedProblem) -> int:
        return (self.is_per_dimension and entry.dimension) or 1

    @cached_property
    def _ends(self) -> Floats:
        """Each algorithm's least budget: beyond that, some of its runs tell nothing."""
        both = [
            [np.divide([timed.budget, timed.spent.max()], self._scale(entry)) for timed in entry.timed_runs]
            for entry in self.timed_problems
        ]
        budgets, spent = np.moveaxis(np.array(both), -1, 0)
        return np.where(np.isfinite(budgets.min(axis=0)), budgets.min(axis=0), spent.max())

    @cached_property
    def grid(self) -> Floats:
        first = min(1.0, self._ends.min() / 10) if self._ends.min() > 0 else 1.0
        return np.union1d(np.geomspace(first, max(self._ends.max(), first), _POINTS), self._ends[self._ends > 0])

    def _shares(self, entry: TimedProblem, index: int) -> Floats:
        """A row a run of that algorithm: the share of targets that it has hit at each point of the grid."""
        hits = entry.timed_runs[index].hits
        first = np.searchsorted(self.grid * self._scale(entry) * (1 + 1e-12), hits)
        counts = np.zeros((len(hits), len(self.grid) + 1))
        np.add.at(counts, (np.arange(len(hits))[:, None], first), 1)
        return counts.cumsum(axis=1)[:, :-1] / hits.shape[1]

    @cached_property
    def has_bands(self) -> bool:
        return all(len(timed.hits) > 1 for entry in self.timed_problems for timed in entry.timed_runs)

    @cached_property
    def curves(self) -> list[EcdfCurve]:
        """Each problem weighs the same. The 95 % band resamples the runs within each."""
        rng, found = np.random.default_rng(0), []
        for index, end in enumerate(self._ends):
            total = np.zeros((1 + _RESAMPLES, len(self.grid)))
            for entry in self.timed_problems:
                runs = len(shares := self._shares(entry, index))
                weights = rng.multinomial(runs, np.full(runs, 1 / runs), _RESAMPLES)
                total += np.vstack([np.ones(runs), weights]) @ shares / runs
            total = np.where(self.grid <= end, total / len(self.timed_problems), np.nan)
            band = np.quantile(total[1:], [0.025, 0.975], axis=0)
            found.append(EcdfCurve(total[0], *np.where(self.has_bands, band, np.nan)))
        return found

    @cached_property
    def areas(self) -> Floats:
        """Under each curve, on the logarithmic axis and up to the least budget, as a share of the whole."""
        common = self.grid <= max(self._ends.min(), self.grid[1 % len(self.grid)])
        at = np.log(self.grid[common])
        return np.array([np.trapezoid(np.nan_to_num(curve.share[common]), at) for curve in self.curves]) / (
            np.ptp(at) or 1
        )

    @cached_property
    def lead(self) -> LeadByBudget:
        """Up to the least budget."""
        common = self.grid <= self._ends.min()
        shares = (
            [self._shares(entry, index)[:, common] for index in range(len(self.names))] for entry in self.timed_problems
        )
        return LeadByBudget.from_shares(shares, self.grid[common], self.names, self.unit, not common.all())

    def running_times(self) -> Iterator[RunningTime]:
        """All evaluations spent up to a hit or the end, for each success; at the targets that are powers of ten."""
        for entry in self.timed_problems:
            for name, (hits, spent, _) in zip(self.names, entry.timed_runs, strict=True):
                costs, successes = np.minimum(hits, spent[:, None]).sum(axis=0), np.isfinite(hits).sum(axis=0)
                for at in range(0, len(entry.targets), 5):
                    ert = float(costs[at] / successes[at]) if successes[at] else np.inf
                    yield RunningTime(name, entry.name, float(entry.targets[at]), ert, int(successes[at]), len(hits))
