"""What a check on a card is, what it is given, and what it gives back.

A check first makes a `CheckPlan`, which names the conditions to run and the probes to make. It is then given their
results as `Evidence`. From these it makes a `CheckResult`, and perhaps a `StripChart` that shows them.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from swarmlens.analysis.examining.conditions import Condition, ConditionPair, Probe
from swarmlens.analysis.examining.effect import Effect
from swarmlens.base.arrays import Floats
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.stats.permutation import PValue


class Kind(StrEnum):
    """How much a flag matters. The values appear in reports and in JSON."""

    FAULT = "fault"  # it makes the optimiser's results invalid
    BIAS = "bias"  # it flatters the optimiser on some benchmarks
    TRAIT = "trait"  # it is worth knowing, and nothing to be ashamed of


class Status(StrEnum):
    """How a check came out. The values appear in JSON."""

    PASSED = "passed"
    FLAGGED = "flagged"
    NOT_CHECKED = "not checked"


class CheckPlan(NamedTuple):
    """The runs that one check needs."""

    conditions: Sequence[Condition]
    pairs: Sequence[ConditionPair] = ()  # those between which the card measures and tests an effect
    probes: Sequence[Probe] = ()  # each under one of the `conditions`

    @classmethod
    def comparing(cls, *pairs: ConditionPair) -> Self:
        """Return the plan that runs both conditions of each pair, and compares them."""
        conditions = list(dict.fromkeys(condition for pair in pairs for condition in pair))
        return cls(conditions, pairs, [condition.made_by for condition in conditions if condition.made_by])


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a card has measured for one check."""

    plan: CheckPlan
    runs: Mapping[Condition, Runs]  # under the check's own conditions, in the order of its plan
    effects: Mapping[ConditionPair, Effect]  # of its pairs, except those that failed or still lack runs
    p_values: Mapping[ConditionPair, PValue]  # of every test on the card, after Holm's correction
    all_runs: Mapping[Condition, Runs]  # of the examined optimiser, under every condition on the card that has runs
    observations: Sequence[Any]  # what each probe of the plan saw, in order; None where the optimiser failed in it

    def is_significant(self, pair: ConditionPair) -> bool:
        """Return whether the effect between two conditions was tested, and passed its test."""
        return pair in self.p_values and self.p_values[pair].p <= ALPHA


@dataclass(frozen=True)
class CheckResult:
    """A check's answer to its question."""

    status: Status
    sentence: str  # the answer in plain words
    share: Estimate | None = None  # of the runs or points that show the fault, for a check that counts them
    figures: Mapping[str, float] = field(default_factory=dict)  # the numbers that it rests on, for JSON
    details: Sequence[str] = ()  # sentences that give the figures in full
    applies: bool = True  # False if there was nothing to check, so that no doubt is left
    finding: str | None = None  # takes the place of the check's own, where the evidence says more
    advice: str | None = None  # takes the place of the check's own, and is shown even without a flag
    note: str | None = None  # what a summary must mention although it is not flagged, worded to follow "it"


FAILED_IN_PROBE = CheckResult(Status.NOT_CHECKED, "Unknown. It crashed or hung in the extra runs for this check.")


def not_applicable(reason: str) -> CheckResult:
    """Return the result of a check whose question has no meaning for this optimiser or these settings."""
    return CheckResult(Status.NOT_CHECKED, reason, applies=False)


class StripChart(NamedTuple):
    """The data of a small chart that has a dot for each run, in one horizontal strip for each group of runs."""

    strips: Mapping[str, Floats]  # the value of each run, by the label of its strip. They are drawn logarithmically.
    axis_title: str


class Check(ABC):
    """One question on an optimiser's card. A subclass sets its kind and its texts, and writes `plan` and `judge`."""

    key: str  # its name for `--only` and in JSON
    kind: Kind
    question: str  # which a student understands without help
    finding: str  # what a flagged optimiser does, worded to follow "it"
    advice: str  # what to do about a flag, and where to look in the code
    method: str  # how the check is made, and when it flags
    rule: str  # where the question comes from

    def impossible_reason(self, base: Recipe) -> str | None:
        """Return why the question has no meaning for the user's settings in `base`, or None if it has one."""
        return None

    @abstractmethod
    def plan(self, base: Recipe) -> CheckPlan:
        """Return the conditions to run. `base` holds the optimiser and the settings that the user chose."""

    def can_test(self, before: Runs) -> bool:
        """Return whether a pair of this check is worth a test, given the runs of its first condition.

        A pair that is not tested does not make Holm's correction stricter for the others.
        """
        return True

    @abstractmethod
    def judge(self, evidence: Evidence) -> CheckResult:
        """Answer the question. The card asks only once all the planned runs are there."""

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Return the chart that shows the evidence, or None for no chart. Runs may still be missing."""
        return None
