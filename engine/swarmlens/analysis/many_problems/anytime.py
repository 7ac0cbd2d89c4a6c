"""Results at every budget, and not only at the end. They describe, and do not decide the verdict.

Each problem has a ladder of *targets*, which are ever smaller errors. An algorithm's *ECDF* gives, for each budget, the
share of all its (run, target) pairs in which the run has hit the target by then. This is how COCO shows results.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.many_problems.hitting_times import TimedProblem, time_problem
from swarmlens.analysis.many_problems.lead_by_budget import LeadByBudget
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.base.arrays import Floats

_RESAMPLES = 400  # for the band around an ECDF
_GRID_POINTS = 70
_TARGETS_PER_DECADE = 5
_ROUNDING = 1e-12  # a budget is raised by this share, so that a hit exactly at it is not lost to rounding


class EcdfCurve(NamedTuple):
    """One algorithm's ECDF at each budget of a grid, and NaN past its own budget. The fields name a table's columns."""

    share: Floats
    low: Floats  # the ends of its 95 % band. They are NaN if there is no band
    high: Floats


class RunningTime(NamedTuple):
    """What one algorithm needs to hit one target on one problem. The fields name a table's columns."""

    algorithm: str
    problem: str
    target: float
    ert: float  # the expected running time in evaluations, which is infinite if no run hit the target
    successes: int  # how many runs hit it
    runs: int


@dataclass(frozen=True, eq=False)
class AnytimeResults:
    """The results at every budget, over the problems on which it is known when each run hit each target."""

    names: Sequence[str]  # of the algorithms. Every list of results here is in this order
    timed_problems: list[TimedProblem]  # the grid, the curves and the lead need at least one

    @classmethod
    def from_comparisons(cls, problems: Mapping[str, Comparison], names: Sequence[str]) -> "AnytimeResults":
        """Gather those problems on which the runs of all the named algorithms can be timed."""
        timed_problems = [time_problem(problem, comparison, names) for problem, comparison in problems.items()]
        return cls(names, [problem for problem in timed_problems if problem is not None])

    def split_by(self, what: str) -> dict[str, "AnytimeResults"]:
        """Split the problems by "dimension" or by "group", and return the results of each part under its title.

        The result is empty if there would be only one part, or if some problem's part is not known.
        """
        problems = self.timed_problems
        if what == "dimension":
            problems = sorted(problems, key=lambda problem: problem.dimension or 0)
        parts = defaultdict(list)
        for problem in problems:
            key = problem.dimension if what == "dimension" else problem.group
            if key is None:
                return {}
            title = f"{key}D" if what == "dimension" else str(key)
            parts[title].append(problem)
        if len(parts) < 2:
            return {}
        return {title: AnytimeResults(self.names, part) for title, part in parts.items()}

    @cached_property
    def is_per_dimension(self) -> bool:
        """Whether budgets are divided by the problem's dimension, as they are if all dimensions are known."""
        return all(problem.dimension for problem in self.timed_problems)

    @property
    def unit(self) -> str:
        """The unit of the budgets in `grid`."""
        return "evaluations per dimension" if self.is_per_dimension else "evaluations"

    def _evaluations_per_unit(self, problem: TimedProblem) -> int:
        """Return how many evaluations on this problem make one `unit`."""
        if self.is_per_dimension and problem.dimension:
            return problem.dimension
        return 1

    @cached_property
    def _curve_ends(self) -> Floats:
        """For each algorithm, its smallest budget on any problem. Beyond that, some of its runs tell nothing.

        A run that stopped by itself keeps its hits and adds no more. So an algorithm whose runs no budget ended goes on
        to the largest budget of any algorithm, or to the longest run if that is longer.
        """
        budgets = []
        longest_runs = []
        for problem in self.timed_problems:
            scale = self._evaluations_per_unit(problem)
            budgets.append([timed.budget / scale for timed in problem.timed_runs])
            longest_runs += [timed.spent.max() / scale for timed in problem.timed_runs]
        smallest_budgets = np.min(budgets, axis=0)
        has_budget = np.isfinite(smallest_budgets)
        furthest = smallest_budgets[has_budget].max(initial=max(longest_runs))
        return np.where(has_budget, smallest_budgets, furthest)

    @cached_property
    def grid(self) -> Floats:
        """The budgets at which curves are given. They are even on a logarithmic axis, and include each curve's end."""
        ends = self._curve_ends
        # The grid starts at one unit, or lower if the shortest curve would not span a factor of ten.
        first = min(1.0, ends.min() / 10) if ends.min() > 0 else 1.0
        last = max(ends.max(), first)
        return np.union1d(np.geomspace(first, last, _GRID_POINTS), ends[ends > 0])

    def _shares_hit(self, problem: TimedProblem, algorithm: int) -> Floats:
        """Return the share of targets that each run has hit at each budget of the grid, with a row for each run."""
        hits = problem.timed_runs[algorithm].hits
        run_count, target_count = hits.shape
        budgets = self.grid * self._evaluations_per_unit(problem) * (1 + _ROUNDING)
        first_budget = np.searchsorted(budgets, hits)
        # Count each hit at the first budget that includes it. An extra column takes those that none includes.
        new_hits = np.zeros((run_count, len(budgets) + 1))
        np.add.at(new_hits, (np.arange(run_count)[:, None], first_budget), 1)
        return new_hits.cumsum(axis=1)[:, :-1] / target_count

    @cached_property
    def has_bands(self) -> bool:
        """Whether the curves have bands, which takes at least two runs of every algorithm on every problem."""
        return all(len(timed.hits) > 1 for problem in self.timed_problems for timed in problem.timed_runs)

    @cached_property
    def curves(self) -> list[EcdfCurve]:
        """The ECDF of each algorithm. Every problem weighs the same, and the band resamples the runs within each."""
        rng = np.random.default_rng(0)  # fixed, so that the same runs always get the same band
        return [self._curve(algorithm, rng) for algorithm in range(len(self.names))]

    def _curve(self, algorithm: int, rng: np.random.Generator) -> EcdfCurve:
        """Return one algorithm's ECDF, with a bootstrap band that is drawn from `rng`."""
        # Row 0 is for the runs as they are, and each further row is for one resample of them.
        total = np.zeros((1 + _RESAMPLES, len(self.grid)))
        for problem in self.timed_problems:
            shares = self._shares_hit(problem, algorithm)
            run_count = len(shares)
            times_drawn = rng.multinomial(run_count, np.full(run_count, 1 / run_count), _RESAMPLES)
            weights = np.vstack([np.ones(run_count), times_drawn])
            total += weights @ shares / run_count
        mean = np.where(self.grid <= self._curve_ends[algorithm], total / len(self.timed_problems), np.nan)
        band = np.quantile(mean[1:], [0.025, 0.975], axis=0)
        low, high = np.where(self.has_bands, band, np.nan)
        return EcdfCurve(mean[0], low, high)

    @cached_property
    def areas(self) -> Floats:
        """The area under each curve as a share of the whole, on the logarithmic axis and up to the smallest budget."""
        second_budget = self.grid[min(1, len(self.grid) - 1)]  # an area needs two points, if the grid has them
        is_included = self.grid <= max(self._curve_ends.min(), second_budget)
        log_budgets = np.log(self.grid[is_included])
        areas = [np.trapezoid(np.nan_to_num(curve.share[is_included]), log_budgets) for curve in self.curves]
        width = np.ptp(log_budgets) or 1  # a single budget has no width to divide by
        return np.array(areas) / width

    @cached_property
    def lead(self) -> LeadByBudget:
        """Which algorithms lead at which budget, up to the smallest budget that any of them had."""
        is_shared = self.grid <= self._curve_ends.min()
        algorithms = range(len(self.names))
        shares = (
            [self._shares_hit(problem, algorithm)[:, is_shared] for algorithm in algorithms]
            for problem in self.timed_problems
        )
        return LeadByBudget.from_shares(
            shares, self.grid[is_shared], self.names, self.unit, some_run_longer=not is_shared.all()
        )

    def running_times(self) -> Iterator[RunningTime]:
        """Yield each algorithm's expected running time on each problem, at the targets that are powers of ten.

        That is all the evaluations that its runs spent up to their hit or their end, divided by the number of hits.
        """
        for problem in self.timed_problems:
            for name, timed in zip(self.names, problem.timed_runs, strict=True):
                evaluations = np.minimum(timed.hits, timed.spent[:, None]).sum(axis=0)
                hit_counts = np.isfinite(timed.hits).sum(axis=0)
                for index in range(0, len(problem.targets), _TARGETS_PER_DECADE):
                    successes = int(hit_counts[index])
                    ert = float(evaluations[index] / successes) if successes else np.inf
                    target = float(problem.targets[index])
                    yield RunningTime(name, problem.name, target, ert, successes, runs=len(timed.hits))
