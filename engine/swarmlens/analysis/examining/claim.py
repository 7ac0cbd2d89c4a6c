"""Whether the claim "A beats B" holds. `claim_summary.py` puts the answer into words.

Under every condition, A and B are tested on up to three *criteria*: success, the mean and ranks. Holm's correction
covers all these tests together. An optimiser *wins* under a condition if it is significantly ahead on some criterion,
and its rival is on none.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, StrEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.examining.changes import AS_GIVEN, ClaimDesign
from swarmlens.analysis.examining.conditions import quote_names
from swarmlens.analysis.examining.effect import are_too_few_runs, geometric_mean_ratio
from swarmlens.analysis.examining.failures import Failures, Mishaps, find_failures
from swarmlens.analysis.examining.probes.repetition import CAUSES, Cause, Repetition
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import CRITERION_NOUNS
from swarmlens.analysis.samples.feasibility import feasibility_sentence
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.wording import join_words, pluralise
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family
from swarmlens.stats.estimates import ALPHA, Estimate

_NO_EFFECT = Estimate(np.nan)
_GONE_RATIO = 2  # a lead that has clearly shrunk is called gone if B's error is less than so many times A's,
_GONE_CHANCE = 0.6  # or, where errors have no ratio, if A's chance of ending better is less than this


class Contender(IntEnum):
    """One of the two optimisers of a claim. Its value is its place in a pair of names, recipes or runs."""

    A = 0
    B = 1


class ClaimOutcome(StrEnum):
    """What a claim comes to. The values appear in JSON."""

    HOLDS = "holds"  # A wins as given, and under every change
    DEPENDS = "depends"  # A wins as given, but under some change it loses or is not shown to win
    SPLIT = "split"  # as given, each side wins on some criterion
    NOT_ESTABLISHED = "not established"  # A does not win as given


class Fate(Enum):
    """What a change does to the lead that A has as given."""

    KEPT = auto()
    REVERSED = auto()
    GONE = auto()
    SHRUNK = auto()  # it is clearly smaller, and no longer established
    SPLIT = auto()
    UNCLEAR = auto()  # it is not established, but may be as large as before
    UNTESTED = auto()


class CriterionResult(NamedTuple):
    """How A and B compare on one criterion, under one condition."""

    lead: float  # the larger, the better for A. `Claim.tie_of` gives the value of a tie. NaN if it has none.
    winner: Contender | None = None  # the one that is significantly ahead
    p: float | None = None  # after Holm's correction. None if no test was made.


class ClaimRow(NamedTuple):
    """How A and B compare under one condition."""

    name: str  # of the condition
    criteria: Mapping[str, CriterionResult]  # by the criterion's key; empty if the runs are too few, or failed
    effect: Estimate  # see `Claim.effect_is_ratio`. Its value is NaN if the runs are too few, or failed.
    untested_reason: str | None = None

    def criteria_won_by(self, contender: Contender) -> list[str]:
        """Return the keys of the criteria on which this side is significantly ahead."""
        return [criterion for criterion, result in self.criteria.items() if result.winner is contender]

    @property
    def is_split(self) -> bool:
        """Whether each side is significantly ahead on some criterion."""
        return all(self.criteria_won_by(contender) for contender in Contender)

    @property
    def winner(self) -> Contender | None:
        """The only side that is significantly ahead on any criterion, if there is one."""
        winners = [contender for contender in Contender if self.criteria_won_by(contender)]
        return winners[0] if len(winners) == 1 else None

    @property
    def p(self) -> float | None:
        """The least p-value of the criteria, or None if no test was made."""
        return min((result.p for result in self.criteria.values() if result.p is not None), default=None)


@dataclass(frozen=True, eq=False)
class Claim:
    """The claim "A beats B", with the runs that try it. Conditions are known by their names."""

    names: tuple[str, str]  # of A and B
    design: ClaimDesign
    runs: Mapping[str, tuple[Runs, Runs]]  # of A and B, by condition
    repetitions: Sequence[Repetition | None]  # what repeating the runs of A and of B showed; None if that failed
    mishaps: Sequence[Mapping[str, Mishaps]] = field(default=({}, {}))  # of A and of B, by condition

    @cached_property
    def failures_by_side(self) -> list[Failures]:
        """How A and B crashed, lost runs or gave no value. Ending infeasible is a result, and no failure."""
        all_failures = []
        for contender in Contender:
            runs = {condition: both[contender] for condition, both in self.runs.items()}
            all_failures.append(find_failures(runs, self.mishaps[contender], infeasible_is_result=True))
        return all_failures

    @cached_property
    def failures(self) -> dict[str, str]:
        """The conditions under which A or B failed, each with a sentence that says how."""
        failures: dict[str, str] = {}
        for name, of_side in zip(self.names, self.failures_by_side, strict=True):
            failures |= {condition: f"{name}: {reason}" for condition, reason in of_side.reasons.items()}
        return failures

    @property
    def failure(self) -> str | None:
        """How A and B failed, over all conditions. None if neither did."""
        summaries = zip(self.names, (failures.summary for failures in self.failures_by_side), strict=True)
        return " ".join(f"{name} has a fault. {summary}" for name, summary in summaries if summary) or None

    @cached_property
    def dependence_reason(self) -> str | None:
        """Why the runs of a side cannot be taken for independent, which every test assumes. None if they can."""
        for name, repetition in zip(self.names, self.repetitions, strict=True):
            if repetition is None:
                return f"{name} crashed or hung when its runs were repeated, so they may not be independent."
            if repetition.cause is Cause.MEMORY:
                return f"The runs of {name} are not independent. {CAUSES[Cause.MEMORY]} Make each run start afresh."
            if repetition.cause is Cause.UNKNOWN:
                return (
                    f"The runs of {name} may not be independent, because the same seed gave another run. "
                    f"{CAUSES[Cause.UNKNOWN]} Take every random number from rng, and make each run start afresh."
                )
        return None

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
        if not self.is_planned or self.dependence_reason:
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
            return ClaimRow(condition, {}, _NO_EFFECT, self.failures[condition])
        pair = self._pair(condition)
        if min(len(pair.a), len(pair.b)) < 2:
            return ClaimRow(condition, {}, _NO_EFFECT, self._untested_reason(pair))

        criteria = {}
        for criterion in pair.criteria:
            p = self._holm_p_values.get((condition, criterion))
            winner = None
            if p is not None and p <= ALPHA and criterion in pair.leaders:
                winner = Contender.A if pair.leaders[criterion] is pair.a else Contender.B
            criteria[criterion] = CriterionResult(self._lead(pair, criterion), winner, p)
        return ClaimRow(condition, criteria, self._effect(pair), self._untested_reason(pair))

    def _untested_reason(self, pair: Pair) -> str | None:
        if not self.is_planned:
            return "No test yet."
        if self.dependence_reason:
            return "No test: the runs may not be independent."
        return f"No test: {pair.untestable_reason}" if pair.untestable_reason else None

    def _lead(self, pair: Pair, criterion: str) -> float:
        """Measure how far A is ahead on a criterion, by the same estimates that decide who leads on it."""
        if criterion == "feasible":
            return pair.feasible_rate_difference.value
        if criterion == "success":
            return pair.success_rate_difference.value
        if criterion == "rank":
            return pair.a12.value
        if self.effect_is_ratio:
            return pair.b.mean_value / pair.a.mean_value
        return -pair.mean_difference.value

    def tie_of(self, criterion: str) -> float:
        """Return the lead on this criterion at which neither side is ahead."""
        if criterion == "rank":
            return 0.5
        return 1.0 if criterion == "mean" and self.effect_is_ratio else 0.0

    @property
    def criteria(self) -> list[str]:
        """The criteria that any condition has, in their usual order."""
        return [key for key in CRITERION_NOUNS if any(key in row.criteria for row in self.rows)]

    def explanation(self, row: ClaimRow) -> str:
        """Say who is significantly ahead on which criteria under a condition, or why there is no test."""
        if row.untested_reason:
            return row.untested_reason
        leads = []
        for contender in Contender:
            if won := [CRITERION_NOUNS[criterion] for criterion in row.criteria_won_by(contender)]:
                leads.append(f"{self.names[contender]} on {join_words(won)}")
        return "; ".join(leads) or "not established"

    def _effect(self, pair: Pair) -> Estimate:
        """Estimate how far A is ahead of B: as a ratio of errors, or as the chance that A ends better."""
        if not self.effect_is_ratio:
            return pair.a12
        lower_is_better = 1
        errors_of_a = pair.a.with_missing_runs_as_worst(lower_is_better).values
        errors_of_b = pair.b.with_missing_runs_as_worst(lower_is_better).values
        return geometric_mean_ratio(errors_of_a, errors_of_b)

    @property
    def holds(self) -> bool:
        """Whether A wins as given, and B wins under no condition. The outcome `HOLDS` asks for more than that."""
        return self.rows[0].winner is Contender.A and all(row.winner is not Contender.B for row in self.rows)

    @property
    def no_verdict_reason(self) -> str | None:
        """Why the comparison as given could not be tested, or None if it was."""
        if AS_GIVEN in self.failures:
            return self.failure
        if not self.is_planned:
            return "The tests are made once, when the number of runs that was fixed beforehand is reached."
        if self.dependence_reason:
            return self.dependence_reason
        if reason := self._pair(AS_GIVEN).untestable_reason:
            return f"No test can be made, because {reason}"
        given = self.rows[0]
        run_count = len(self.runs[AS_GIVEN][Contender.A])
        has_finding = given.winner is not None or given.is_split
        if not has_finding and are_too_few_runs(run_count, len(self._holm_p_values)):
            return f"{pluralise(run_count, 'run')} a side are too few for a test. Make more."
        return None

    @property
    def outcome(self) -> ClaimOutcome | None:
        """What the claim comes to, or None if there is no verdict."""
        if self.no_verdict_reason:
            return None
        given, *changed = self.rows
        if given.is_split:
            return ClaimOutcome.SPLIT
        if given.winner is not Contender.A:
            return ClaimOutcome.NOT_ESTABLISHED
        is_kept_everywhere = all(row.winner is Contender.A for row in changed)
        return ClaimOutcome.HOLDS if is_kept_everywhere else ClaimOutcome.DEPENDS

    def fate(self, row: ClaimRow) -> Fate:
        """Say what a change does to A's lead. This has a meaning only if A wins as given."""
        if row.untested_reason:
            return Fate.UNTESTED
        if row.winner is not None:
            return Fate.KEPT if row.winner is Contender.A else Fate.REVERSED
        if row.is_split:
            return Fate.SPLIT
        if not self._has_clearly_shrunk(row):
            return Fate.UNCLEAR
        is_gone = row.effect.value < (_GONE_RATIO if self.effect_is_ratio else _GONE_CHANCE)
        return Fate.GONE if is_gone else Fate.SHRUNK

    def _has_clearly_shrunk(self, row: ClaimRow) -> bool:
        """Say whether the interval of A's lead lies wholly below the one as given, by the effect or by success."""
        given = self.rows[0]
        no_lead = 1.0 if self.effect_is_ratio else 0.5
        if given.effect.value > no_lead and _lies_below(row.effect, given.effect):
            return True
        if "success" not in given.criteria_won_by(Contender.A):
            return False
        return _lies_below(self._pair(row.name).success_rate_difference, self._pair(AS_GIVEN).success_rate_difference)

    @property
    def caveats(self) -> list[str]:
        """The warnings of all the comparisons, each given once, with the conditions under which it applies."""
        conditions_by_caveat: dict[str, list[str]] = {}
        for condition, comparison in self.comparisons.items():
            for caveat in dict.fromkeys(comparison.caveats):
                conditions_by_caveat.setdefault(caveat, []).append(condition)
        caveats = []
        for caveat, conditions in conditions_by_caveat.items():
            where = "every condition" if len(conditions) == len(self.runs) else quote_names(conditions)
            caveats.append(f"Under {where}: {caveat}")
        if AS_GIVEN in self.comparisons and (shares := feasibility_sentence(self.comparisons[AS_GIVEN].sides)):
            caveats.insert(0, shares)
        return caveats


def _lies_below(lower: Estimate, upper: Estimate) -> bool:
    """Say whether one interval lies wholly below another. An estimate of runs that do not vary has only its value."""
    top = lower.value if math.isnan(lower.high) else lower.high
    bottom = upper.value if math.isnan(upper.low) else upper.low
    return top < bottom
