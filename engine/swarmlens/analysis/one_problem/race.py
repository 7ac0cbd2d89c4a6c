"""Which cells of a sweep may still be the best. Its leader is a best-of-N result, picked by the data."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import limit_notes, run_notes
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.sample import CRITERIA, Sample, Side
from swarmlens.base.wording import pluralise
from swarmlens.recipes.labels import special_optimum_warning
from swarmlens.results.runs import Runs
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.studies.study import Study

_MOST_WORK = 3e8  # resampled runs; past this, the tests take their large-sample form
_MOST_RESAMPLED = 100  # cells; with more, the intervals of means take their large-sample form
_TESTS = {"success": "success", "mean": "mean", "median": "rank"}  # evaluations to target only describe


class Race:
    """Cells race only against those with the same problem, budget and tolerance."""

    def __init__(self, names: Sequence[str], all_runs: Sequence[Runs]) -> None:
        self.is_planned = all(runs.planned for runs in all_runs)
        tasks = defaultdict(list)
        for index, runs in enumerate(all_runs):
            tasks[runs.recipe.task].append(index)
        self.heats: list[list[int]] = list(tasks.values())
        sides: dict[int, Side] = {}
        for heat in self.heats:
            samples = [Sample(names[i], all_runs[i].errors, runs=all_runs[i]) for i in heat]
            comparison = Comparison(samples, all_runs[heat[0]].tolerance)
            watched = None if self.is_planned else ALPHA / len(all_runs)
            sides |= {
                i: replace(side, sequential_alpha=watched, uses_resampling=len(all_runs) <= _MOST_RESAMPLED)
                for i, side in zip(heat, comparison.sides, strict=True)
            }
        self.sides = [sides[index] for index in range(len(all_runs))]
        self._found: dict[str, list[Estimate]] = {}
        self._standing: dict[str, list[bool]] = {}

    @classmethod
    def from_study(cls, study: Study) -> "Race":
        all_runs = study.summaries()
        for index, cell in enumerate(study.cells):
            if cell.recipe.chosen_optimiser.is_black_box:  # only whole curves show whether it repeats itself
                all_runs[index] = study.runs(index)
        return cls([cell.name for cell in study.cells], all_runs)

    @property
    def notes(self) -> list[str]:
        own = [(side.name, side.sample.runs) for side in self.sides if side.sample.runs is not None]
        found = list(filter(None, [special_optimum_warning(*(runs.recipe for _, runs in own))]))
        found += [f"{name}: {note}" for name, runs in own for note in run_notes(runs)]
        found += [caveat for side in self.sides for caveat in preconditions.caveats([side])]
        found += [
            why[0].upper() + why[1:]
            for side in self.sides
            if side.repeat_count and (why := preconditions.reason_not_testable(side, side))
        ]
        if any(side.sample.floor > -math.inf for side in self.sides):
            found.append("Runs stopped once they succeeded, so an error below the tolerance counts as the tolerance.")
        return limit_notes(found)

    @property
    def criteria(self) -> list[str]:
        return list(CRITERIA) if any(side.successes is not None for side in self.sides) else ["mean", "median"]

    def estimates(self, criterion: str) -> list[Estimate]:
        if criterion not in self._found:
            self._found[criterion] = [CRITERIA[criterion].estimate(side) for side in self.sides]
        return self._found[criterion]

    def ranked(self, criterion: str, heat: Sequence[int]) -> list[int]:
        """Best first. Cells without an estimate are left out."""
        costs = [CRITERIA[criterion].sign * each.value for each in self.estimates(criterion)]
        return sorted((i for i in heat if not math.isnan(costs[i])), key=lambda i: (costs[i], self.sides[i].mean_value))

    def still_in_race(self, criterion: str) -> list[bool]:
        """For each cell, whether it is still in the race."""
        if criterion in self._standing:
            return self._standing[criterion]
        standing = self._standing[criterion] = [True] * len(self.sides)
        pairs = sum(math.comb(len(heat), 2) for heat in self.heats)
        for heat in self.heats:
            order = [i for i in self.ranked(criterion, heat) if self.sides[i].allows_inference]
            if not self.is_planned and criterion == "success":
                bar = max((self.sides[i].success_rate.low for i in order), default=0)
                for i in order:
                    standing[i] = self.sides[i].success_rate.high >= bar
            elif self.is_planned and criterion in _TESTS:
                for i in order[1:]:
                    standing[i] = not self._beats(self.sides[order[0]], self.sides[i], _TESTS[criterion], pairs)
        return standing

    def _beats(self, leader: Side, side: Side, test: str, pairs: int) -> bool:
        """Bonferroni's correction over all pairs and criteria, since any pair could have been the one tested."""
        resamples = max(RESAMPLES, 120 * pairs)
        pair = Pair(leader, side, 1, resamples if resamples * 2 * len(side) * len(self.sides) <= _MOST_WORK else 0)
        if pair.leaders.get(test) is not leader or pair.untestable_reason:
            return False
        p = pair.deciding_test(test)
        return p is not None and p.p <= ALPHA / (pairs * len(pair.criteria))

    def leading_cells(self, criterion: str, most: int) -> list[int]:
        """The best cells of the first heat that are still in the race, and at least two if it has them."""
        order, standing = self.ranked(criterion, self.heats[0]), self.still_in_race(criterion)
        return sorted(order, key=lambda i: not standing[i])[: max(min(sum(standing[i] for i in order), most), 2)]

    def sentence(self, criterion: str) -> str:
        title, _, show, _ = CRITERIA[criterion]
        if len(self.heats) == len(self.sides):
            return "No two cells share their problem, budget and tolerance, so none can be called the best."
        standing = (
            f"{sum(self.still_in_race(criterion)):,} of {pluralise(len(self.sides), 'cell')} are still in the race"
        )
        if criterion not in _TESTS or not (self.is_planned or criterion == "success"):
            standing = "This criterion rules no cell out" + (", until a planned end" if criterion in _TESTS else "")
        if len(self.heats) > 1:
            return f"{standing}. Cells race in {len(self.heats)} heats, each with one problem, budget and tolerance."
        if not (order := self.ranked(criterion, self.heats[0])):
            return "No runs yet."
        values = [each.value for each in self.estimates(criterion)]
        tied = values.count(values[order[0]])
        lead = f"{self.sides[order[0]].name} leads" if tied == 1 else f"{tied:,} cells tie for the lead"
        said = f"{title}: {lead}, at {show(values[order[0]])}. {standing}."
        others = []
        for other in self.criteria:
            best, found = self.ranked(other, self.heats[0])[:1], self.estimates(other)
            if best and math.isfinite(found[best[0]].value) and found[best[0]].value != found[order[0]].value:
                others.append(f"{CRITERIA[other].title.lower()} prefers {self.sides[best[0]].name}")
        return f"{said} But {'; '.join(others)}." if others else f"{said} No criterion prefers another cell."
