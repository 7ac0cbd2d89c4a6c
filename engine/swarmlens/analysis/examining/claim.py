"""Whether the claim "A beats B" holds.

Under every condition, A and B are tested on up to three *criteria*: success, the mean and ranks. Holm's correction
covers all these tests together. An optimiser *wins* under a condition if it is significantly ahead on some criterion,
and its rival is on none. The claim *holds* if A wins as given, and B wins under no condition.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.examining.changes import AS_GIVEN, ClaimDesign
from swarmlens.analysis.examining.conditions import MAX_NAMED_CONDITIONS, quote_names
from swarmlens.analysis.examining.effect import are_too_few_runs, geometric_mean_ratio, no_values_reason
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import CRITERION_NOUNS
from swarmlens.analysis.samples.feasibility import feasibility_sentence
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import join_words, pluralise
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA, Estimate

_NO_EFFECT = Estimate(np.nan)


class Contender(IntEnum):
    """One of the two optimisers of a claim. Its value is its place in a pair of names, recipes or runs."""

    A = 0
    B = 1


class ClaimRow(NamedTuple):
    """How A and B compare under one condition."""

    name: str  # of the condition
    winner: Contender | None  # None if neither wins
    effect: Estimate  # see `Claim.effect_is_ratio`. Its value is NaN if the runs are too few, or failed.
    p: float | None  # the least p-value of the criteria, after Holm's correction. None if no test was made.
    explanation: str  # who is ahead on which criteria, or why there is no test


def _nothing_to_compare_reason(runs_of_a: Runs, runs_of_b: Runs) -> str | None:
    """Say why a side has no result, or return None if both have one. Ending infeasible is a result."""
    reasons = [no_values_reason(runs) for runs in (runs_of_a, runs_of_b) if not runs.is_infeasible.any()]
    return next(filter(None, reasons), None)


def _untested_row(condition: str, effect: Estimate, reason: str) -> ClaimRow:
    """Return the row of a condition under which no test was made, so that it has no winner and no p-value."""
    return ClaimRow(condition, winner=None, effect=effect, p=None, explanation=reason)


class Headline(NamedTuple):
    """A claim's verdict in two parts, so that a page can stress the first."""

    conclusion: str
    details: str = ""  # what follows the conclusion, after a colon

    def __str__(self) -> str:
        return f"{self.conclusion}: {self.details}" if self.details else self.conclusion


@dataclass(frozen=True, eq=False)
class Claim:
    """The claim "A beats B", with the runs that try it. Conditions are known by their names."""

    names: tuple[str, str]  # of A and B
    design: ClaimDesign
    runs: Mapping[str, tuple[Runs, Runs]]  # of A and B, by condition
    run_errors: Mapping[str, str] = field(default_factory=dict)  # why a condition lacks some of its runs

    @cached_property
    def failures(self) -> dict[str, str]:
        """The conditions under which A or B failed or gave no value, each with a sentence that says how."""
        failures = {}
        for condition, (runs_of_a, runs_of_b) in self.runs.items():
            reason = self.run_errors.get(condition) or _nothing_to_compare_reason(runs_of_a, runs_of_b)
            if reason:
                failures[condition] = reason
        return failures

    @property
    def failure(self) -> str | None:
        """Why the comparison as given failed, so that the claim could not be tried at all. None if it did not fail."""
        return self.failures.get(AS_GIVEN)

    @cached_property
    def _usable_runs(self) -> dict[str, tuple[Runs, Runs]]:
        """The runs of the conditions that did not fail."""
        return {condition: both for condition, both in self.runs.items() if condition not in self.failures}

    @cached_property
    def is_planned(self) -> bool:
        """Whether the runs are complete, at a number fixed before anyone saw them. Only then are they tested."""
        return all(runs.planned for both in self._usable_runs.values() for runs in both)

    @cached_property
    def effect_is_ratio(self) -> bool:
        """Whether an effect is the geometric mean error of B divided by that of A.

        A ratio needs feasible runs whose values cannot be negative. Otherwise it is the chance that A ends better.
        """
        if any(runs.is_infeasible.any() for both in self.runs.values() for runs in both):
            return False
        errors = np.concatenate([runs.errors for both in self.runs.values() for runs in both])
        problem = self.design.recipes[AS_GIVEN][Contender.A].definition
        return problem.target is not None and not (errors < -SOLVED_ERROR).any()

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """The comparison of A with B under each condition that did not fail."""
        return {condition: self._compare(*both) for condition, both in self._usable_runs.items()}

    def _compare(self, runs_of_a: Runs, runs_of_b: Runs) -> Comparison:
        """Compare two sets of runs. Errors far below the tolerance tie, since their ranks would show only rounding."""
        floor = -np.inf
        if self.effect_is_ratio:
            floor = min(SOLVED_ERROR, runs_of_a.tolerance or SOLVED_ERROR)
        samples = [
            Sample(name, np.maximum(runs.errors, floor), runs=runs)
            for name, runs in zip(self.names, (runs_of_a, runs_of_b), strict=True)
        ]
        # Keep the tolerance that `from_runs` chooses, and put in the samples with their tied errors.
        return replace(Comparison.from_runs([runs_of_a, runs_of_b]), samples=samples)

    def _pair(self, condition: str) -> Pair:
        """Return the statistics of A against B under a condition that did not fail."""
        return self.comparisons[condition].pairs[0]

    @cached_property
    def _holm_p_values(self) -> dict[tuple[str, str], float]:
        """The p-value of every test, by condition and criterion, after Holm's correction over them all."""
        if not self.is_planned:
            return {}
        raw_p_values = {}
        for condition in self.comparisons:
            pair = self._pair(condition)
            if pair.untestable_reason:
                continue
            for criterion in pair.criteria:
                test = pair.deciding_test(criterion)
                raw_p_values[condition, criterion] = test.p if test else None
        return holm_family(raw_p_values)

    @cached_property
    def rows(self) -> list[ClaimRow]:
        """A row for each condition. The first is the comparison as given."""
        return [self._row(condition) for condition in self.runs]

    def _row(self, condition: str) -> ClaimRow:
        """Compare A with B under one condition, or say why they cannot be tested there."""
        if condition in self.failures:
            return _untested_row(condition, _NO_EFFECT, self.failures[condition])
        pair = self._pair(condition)
        effect = self._effect(pair)
        if not self.is_planned:
            return _untested_row(condition, effect, "No test yet.")
        if pair.untestable_reason:
            return _untested_row(condition, effect, f"No test: {pair.untestable_reason}")

        p_values = {criterion: self._holm_p_values[condition, criterion] for criterion in pair.criteria}
        criteria_won: dict[Side, list[str]] = {}
        for criterion, p in p_values.items():
            if p <= ALPHA and criterion in pair.leaders:
                criteria_won.setdefault(pair.leaders[criterion], []).append(CRITERION_NOUNS[criterion])

        winner = None
        if len(criteria_won) == 1:
            winner = Contender.A if pair.a in criteria_won else Contender.B
        leads = [f"{side.name} on {join_words(criteria)}" for side, criteria in criteria_won.items()]
        explanation = "; ".join(leads) if leads else "not established"
        return ClaimRow(condition, winner, effect, min(p_values.values()), explanation)

    def _effect(self, pair: Pair) -> Estimate:
        """Estimate how far A is ahead of B: as a ratio of errors, or as the chance that A ends better."""
        if min(len(pair.a), len(pair.b)) < 2:
            return _NO_EFFECT
        if not self.effect_is_ratio:
            return pair.a12
        lower_is_better = 1
        errors_of_a = pair.a.with_missing_runs_as_worst(lower_is_better).values
        errors_of_b = pair.b.with_missing_runs_as_worst(lower_is_better).values
        return geometric_mean_ratio(errors_of_a, errors_of_b)

    @property
    def is_reversed_anywhere(self) -> bool:
        """Whether B wins under any condition. A condition without a winner is no reversal."""
        return any(row.winner is Contender.B for row in self.rows)

    @property
    def holds(self) -> bool:
        """Whether A wins as given, and B wins under no condition."""
        return self.rows[0].winner is Contender.A and not self.is_reversed_anywhere

    @property
    def caveats(self) -> list[str]:
        """The warnings of all the comparisons, each given once."""
        caveats = [caveat for comparison in self.comparisons.values() for caveat in comparison.caveats]
        if AS_GIVEN in self.comparisons and (shares := feasibility_sentence(self.comparisons[AS_GIVEN].sides)):
            caveats.insert(0, shares)
        return list(dict.fromkeys(caveats))

    @property
    def headline(self) -> str:
        """The verdict in a few sentences."""
        return str(self.headline_parts)

    @property
    def headline_parts(self) -> Headline:
        """The verdict as a conclusion and its details."""
        name_of_a, name_of_b = self.names
        claim = f"The claim “{name_of_a} beats {name_of_b}”"
        if self.failure:
            return Headline(f"{claim} could not be tried. {self.failure}")
        if not self.is_planned:
            return Headline(f"{claim} has no verdict yet", "its tests are made once, at the planned number of runs.")
        untestable_reason = self._pair(AS_GIVEN).untestable_reason
        if untestable_reason:
            return Headline(f"{claim} could not be tested", untestable_reason)
        winner_as_given = self.rows[0].winner
        run_count = len(self.runs[AS_GIVEN][Contender.A])
        if winner_as_given is None and are_too_few_runs(run_count, test_count=len(self._holm_p_values)):
            return Headline(f"{claim} could not be tested", f"{pluralise(run_count, 'run')} a side are too few.")

        conclusion = f"{claim} holds" if self.holds else f"{claim} does not hold"
        outcome = self._describe_win_as_given() if winner_as_given is Contender.A else self._describe_no_win_as_given()
        return Headline(conclusion, " ".join([outcome, *self._describe_limits()]))

    @property
    def _changed_rows(self) -> list[ClaimRow]:
        """The rows after the comparison as given, except those that failed."""
        return [row for row in self.rows[1:] if row.name not in self.failures]

    def _conditions_won_by(self, winner: Contender | None) -> str | None:
        """Count the changed conditions with this winner, as in "2 of 13 other conditions (rotated; 3 bits)".

        Return None if there is no such condition. The names are left out if they are many.
        """
        names = [row.name for row in self._changed_rows if row.winner is winner]
        if not names:
            return None
        phrase = f"{len(names)} of {pluralise(len(self._changed_rows), 'other condition')}"
        if len(names) <= MAX_NAMED_CONDITIONS:
            phrase += f" ({'; '.join(names)})"
        return phrase

    def _describe_win_as_given(self) -> str:
        """Say where A also wins, where it loses, and where neither wins."""
        won = self._conditions_won_by(Contender.A)
        lost = self._conditions_won_by(Contender.B)
        undecided = self._conditions_won_by(winner=None)
        text = "it is established as given"
        if won:
            text += f" and under {won}"
        if lost:
            text += f", but reverses under {lost}"
        elif self._changed_rows:
            text += ", and reverses nowhere"
        text += "."
        if undecided:
            text += f" It is not established under {undecided}."
        return text

    def _describe_no_win_as_given(self) -> str:
        """Say that A does not win as given, and where else either optimiser wins."""
        is_reversed = self.rows[0].winner is Contender.B
        text = "it is reversed as given." if is_reversed else "it is not established as given."
        wins = []
        for contender in Contender:
            conditions = self._conditions_won_by(contender)
            if conditions:
                wins.append(f"{self.names[contender]} wins under {conditions}")
        if wins:
            text += f" {'; '.join(wins)}."
        return text

    def _describe_limits(self) -> list[str]:
        """Return a sentence for each way in which the conditions fell short of a full trial of the claim."""
        sentences = []
        if self.failures:
            sentences.append(f"A side fails under {quote_names(self.failures)}.")
        # An optimiser that seldom draws from the generator that it is given is hardly affected by another one.
        unreached = [name for name, runs in zip(self.names, self.runs[AS_GIVEN], strict=True) if runs.seldom_draws]
        if self.design.alters_randomness and unreached:
            sentences.append(f"The generator and the word size do not reach {join_words(unreached)}.")
        impossible_count = sum(not omission.is_redundant for omission in self.design.left_out.values())
        if impossible_count:
            sentences.append(f"{pluralise(impossible_count, 'condition')} could not be applied.")
        return sentences
