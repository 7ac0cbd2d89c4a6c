"""A race says which cells of a sweep may still be the best.

A *cell* is one combination of the sweep's settings, and is known here by its index. A *heat* is a group of cells with
the same problem, budget and tolerance, and cells race only within their heat. A cell stays in the race until it is
shown to be worse than its heat's leader. That leader is itself a best-of-N result, since the data picked it.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import limit_notes, run_notes
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples.caveats import find_caveats
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.analysis.samples.feasibility import HOW_INFEASIBLE_RUNS_COUNT, any_infeasible, order_by_mean
from swarmlens.analysis.samples.preconditions import broken_value_obstacle, reason_not_testable
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_percent
from swarmlens.recipes.labels import special_optimum_warning
from swarmlens.results.runs import Runs
from swarmlens.stats.bootstrap import RESAMPLES
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.studies.study import Study

_MAX_RESAMPLED_RUNS = 3e8  # past this, the tests take their large-sample form
_MAX_RESAMPLED_CELLS = 100  # with more cells, the intervals of the means take their large-sample form
_RESAMPLES_PER_PAIR = 120  # the smallest possible p-value is then at most half of the corrected level

# For each criterion, the test of a pair that rules cells out. The evaluations to target have none, and only describe.
_TEST_OF_CRITERION = {"success": "success", "mean": "mean", "median": "rank"}


class Race:
    """The cells of one sweep, set against each other. Every `criterion` here is a key of `CRITERIA`."""

    def __init__(self, names: Sequence[str], all_runs: Sequence[Runs]) -> None:
        """Take the name and the runs of each cell."""
        # The runs are planned if their number was fixed before anyone looked at them. Only then are p-values valid.
        self.is_planned = all(runs.planned for runs in all_runs)
        cells_by_task = defaultdict(list)
        for cell, runs in enumerate(all_runs):
            cells_by_task[runs.recipe.task].append(cell)
        self.heats: list[list[int]] = list(cells_by_task.values())
        self.sides = self._make_sides(names, all_runs)
        self._pair_count = sum(math.comb(len(heat), 2) for heat in self.heats)
        # Both are kept by criterion, once they have been asked for.
        self._estimates: dict[str, list[Estimate]] = {}
        self._still_in_race: dict[str, list[bool]] = {}

    def _make_sides(self, names: Sequence[str], all_runs: Sequence[Runs]) -> list[Side]:
        """Return the side of each cell, as a comparison of its heat sees it."""
        sequential_alpha = None if self.is_planned else ALPHA / len(all_runs)
        uses_resampling = len(all_runs) <= _MAX_RESAMPLED_CELLS
        sides = {}
        for heat in self.heats:
            samples = [Sample(names[cell], all_runs[cell].errors, runs=all_runs[cell]) for cell in heat]
            comparison = Comparison(samples, all_runs[heat[0]].tolerance)
            for cell, side in zip(heat, comparison.sides, strict=True):
                sides[cell] = replace(side, sequential_alpha=sequential_alpha, uses_resampling=uses_resampling)
        return [sides[cell] for cell in range(len(all_runs))]

    @classmethod
    def from_study(cls, study: Study) -> "Race":
        """Make the race of a study's cells, from the runs that it holds so far."""
        all_runs = study.summaries()  # these lack the convergence curves, and so are quick to read
        for index, cell in enumerate(study.cells):
            # A Python optimiser may ignore its seed, and only whole curves show whether its runs repeat each other.
            if cell.recipe.chosen_optimiser.is_black_box:
                all_runs[index] = study.runs(index)
        return cls([cell.name for cell in study.cells], all_runs)

    @property
    def notes(self) -> list[str]:
        """The first few things that a reader must know before trusting the race's figures."""
        named_runs = [(side.name, side.sample.runs) for side in self.sides if side.sample.runs is not None]
        notes = [str(obstacle) for side in self.sides if (obstacle := broken_value_obstacle(side))]
        if warning := special_optimum_warning(*(runs.recipe for _, runs in named_runs)):
            notes.append(warning)
        if any_infeasible(self.sides):
            notes.append(f"{HOW_INFEASIBLE_RUNS_COUNT} By the mean, cells that are feasible more often come first.")
        for name, runs in named_runs:
            notes += [f"{name}: {note}" for note in run_notes(runs)]
        for side in self.sides:
            notes += [caveat.text for caveat in find_caveats([side])]
        notes += self._notes_on_untestable_repeats()
        if any(side.sample.floor > -math.inf for side in self.sides):
            notes.append("Runs stopped once they succeeded, so an error below the tolerance counts as the tolerance.")
        return limit_notes(notes)

    def _notes_on_untestable_repeats(self) -> list[str]:
        """Return a note for each cell that has repeated runs, and that cannot be tested against any other."""
        # Setting a side against itself finds only the obstacles that lie in its own runs.
        obstacles = [reason_not_testable(side, side) for side in self.sides if side.repeat_count]
        clauses = [str(obstacle) for obstacle in obstacles if obstacle]
        return [clause[0].upper() + clause[1:] for clause in clauses]

    @property
    def criteria(self) -> list[str]:
        """The criteria that apply. Those that count successes need a cell with a tolerance."""
        if any(side.successes is not None for side in self.sides):
            return list(CRITERIA)
        return ["mean", "median"]

    def estimates(self, criterion: str) -> list[Estimate]:
        """Return each cell's estimate on this criterion."""
        if criterion not in self._estimates:
            self._estimates[criterion] = [CRITERIA[criterion].estimate(side) for side in self.sides]
        return self._estimates[criterion]

    def ranked(self, criterion: str, heat: Sequence[int]) -> list[int]:
        """Return the cells of a heat that have an estimate, with the best first. The mean breaks ties.

        A cell without a feasible run has no mean, but is kept, and comes last. So does a cell with a value of −∞,
        because that suggests a broken function.
        """
        costs = [CRITERIA[criterion].sign * estimate.value for estimate in self.estimates(criterion)]
        is_broken = [side.infinitely_good_count > 0 for side in self.sides]
        if criterion == "mean":
            cells = [cell for cell in heat if not math.isnan(costs[cell]) or self.sides[cell].infeasible_count]
            return sorted(cells, key=lambda cell: (is_broken[cell], order_by_mean(self.sides[cell])))
        cells = [cell for cell in heat if not math.isnan(costs[cell])]
        return sorted(cells, key=lambda cell: (is_broken[cell], costs[cell], order_by_mean(self.sides[cell])))

    def still_in_race(self, criterion: str) -> list[bool]:
        """Say for each cell whether it may still be the best of its heat."""
        if criterion not in self._still_in_race:
            ruled_out = {cell for heat in self.heats for cell in self._ruled_out(criterion, heat)}
            self._still_in_race[criterion] = [cell not in ruled_out for cell in range(len(self.sides))]
        return self._still_in_race[criterion]

    def _can_rule_out(self, criterion: str) -> bool:
        """Say whether this criterion can put a cell out. Until the runs reach a planned end, only success can."""
        if self.is_planned:
            return criterion in _TEST_OF_CRITERION
        return criterion == "success"

    def _ruled_out(self, criterion: str, heat: list[int]) -> list[int]:
        """Return the cells of a heat that are shown to be worse than another of its cells."""
        cells = [cell for cell in self.ranked(criterion, heat) if self.sides[cell].allows_inference]
        if not cells or not self._can_rule_out(criterion):
            return []
        if self.is_planned:
            leader = self.sides[cells[0]]
            return [cell for cell in cells[1:] if self._beats(leader, self.sides[cell], _TEST_OF_CRITERION[criterion])]
        # No p-value is valid, so a cell is out once the band of its success rate lies wholly below another's.
        highest_low = max(self.sides[cell].success_rate.low for cell in cells)
        return [cell for cell in cells if self.sides[cell].success_rate.high < highest_low]

    def _beats(self, leader: Side, side: Side, pair_criterion: str) -> bool:
        """Say whether the leader is shown to be better than this side on "success", "mean" or "rank".

        Any pair could have been the one tested, so Bonferroni's correction covers all pairs and criteria.
        """
        resamples = max(RESAMPLES, _RESAMPLES_PER_PAIR * self._pair_count)
        resampled_runs = resamples * 2 * len(side) * len(self.sides)  # if every cell were tested like this one
        if resampled_runs > _MAX_RESAMPLED_RUNS:
            resamples = 0  # the tests then take their large-sample form
        pair = Pair(leader, side, sign=1, resamples=resamples)
        if pair_criterion == "mean" and pair.has_infeasible_runs:  # the mean has no test, and feasibility comes first
            pair_criterion = "feasible"
        if pair.leaders.get(pair_criterion) is not leader or pair.obstacle:
            return False
        test = pair.deciding_test(pair_criterion)
        return test is not None and test.p <= ALPHA / (self._pair_count * len(pair.criteria))

    def leading_cells(self, criterion: str, most: int) -> list[int]:
        """Return the best cells of the first heat that are still in the race, up to `most` of them.

        If that makes fewer than two, the next best cells are added, so that there is something to compare.
        """
        cells = self.ranked(criterion, self.heats[0])
        is_in_race = self.still_in_race(criterion)
        in_race = [cell for cell in cells if is_in_race[cell]]
        out_of_race = [cell for cell in cells if not is_in_race[cell]]
        wanted = max(min(len(in_race), most), 2)
        return [*in_race, *out_of_race][:wanted]

    def has_no_success(self, criterion: str) -> bool:
        """Say whether this criterion counts successes although no run has succeeded, so that no cell leads on it."""
        counts_successes = criterion in ("success", "evaluations")
        return counts_successes and not any(side.success_rate.value > 0 for side in self.sides)

    def sentence(self, criterion: str) -> str:
        """Sum the race up in words: who leads, how many cells are still in it, and whether other criteria agree."""
        if len(self.sides) == 1:
            return "This sweep has only one cell, so there is nothing to compare it with."
        if len(self.heats) == len(self.sides):
            return "No two cells share their problem, budget and tolerance, so none can be called the best."
        if not any(len(side) for side in self.sides):
            return "No runs yet."
        state = self._describe_state(criterion)
        if len(self.heats) > 1:
            return (
                f"The cells form {len(self.heats):,} groups, each with its own problem, budget or tolerance, and are "
                f"compared only within a group. {state}"
            )
        if not any(len(side.feasible_values) for side in self.sides):
            return "No run met the constraints, so no cell leads."
        if self.has_no_success(criterion):
            return "No run has succeeded, so no cell leads on this criterion. The mean or median error may say more."
        cells = self.ranked(criterion, self.heats[0])
        if not cells:
            return "No cell has a value on this criterion, so none leads."
        leader = cells[0]
        return f"{self._describe_lead(criterion, leader)} {state} {self._describe_other_preferences(leader)}"

    def _describe_state(self, criterion: str) -> str:
        """Say how many cells are still in the race, or else why this criterion cannot put any out."""
        if criterion not in _TEST_OF_CRITERION:
            return "This criterion has no test, so it rules no cell out."
        if not self._can_rule_out(criterion):
            return "This criterion rules no cell out, because the runs are unfinished or their number was changed."

        cell_count = len(self.sides)
        in_race_count = sum(self.still_in_race(criterion))
        if in_race_count == cell_count:
            return f"All {cell_count:,} cells are still in the race: none is shown to be worse than the best."
        verb = "is" if in_race_count == 1 else "are"
        others = "the other is" if cell_count - in_race_count == 1 else "the others are"
        return f"{in_race_count:,} of {cell_count:,} cells {verb} still in the race; {others} shown to be worse."

    def _describe_lead(self, criterion: str, leader: int) -> str:
        """Name the leading cell and its value, or say how many cells share that value."""
        values = [estimate.value for estimate in self.estimates(criterion)]
        tied = [side for side, value in zip(self.sides, values, strict=True) if value == values[leader]]
        if criterion == "mean":  # an equal mean of fewer feasible runs is no tie
            tied = [side for side in tied if side.feasible_share == self.sides[leader].feasible_share]
        tied_count = len(tied)
        lead = f"“{self.sides[leader].name}” leads" if tied_count == 1 else f"{tied_count:,} cells tie for the lead"
        sentence = f"{CRITERIA[criterion].title}: {lead}, at {CRITERIA[criterion].format_value(values[leader])}"
        if tied_count == 1 and any_infeasible(self.sides):
            sentence += f", with {format_percent(self.sides[leader].feasible_share)} of its runs feasible"
        return sentence + "."

    def _describe_other_preferences(self, leader: int) -> str:
        """Say which criteria prefer another cell of the first heat to this one."""
        preferences = []
        for criterion in self.criteria:
            cells = self.ranked(criterion, self.heats[0])
            if not cells:
                continue
            estimates = self.estimates(criterion)
            best_value = estimates[cells[0]].value
            if math.isfinite(best_value) and best_value != estimates[leader].value:
                preferences.append(f"by {CRITERIA[criterion].title.lower()}, “{self.sides[cells[0]].name}” does better")
        if not preferences:
            return "No other criterion puts another cell ahead."
        return f"But {'; '.join(preferences)}."
