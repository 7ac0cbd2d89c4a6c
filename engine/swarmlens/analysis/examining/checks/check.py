"""What a check on a card is, what it is given, and what it gives back.

A check first makes a `CheckPlan`, which names the conditions to run. It is then given their runs as `Evidence`. From
these it makes a `CheckResult`, and a `StripChart` that shows them.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

from swarmlens.analysis.examining.conditions import Condition, ConditionPair
from swarmlens.analysis.examining.effect import Effect
from swarmlens.analysis.examining.sampling_bias import SamplingBias
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_p_value
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.stats.permutation import PValue


class CheckPlan(NamedTuple):
    """The runs that one check needs."""

    conditions: Sequence[Condition]
    pairs: Sequence[ConditionPair] = ()  # those between which the card measures and tests an effect

    @classmethod
    def comparing(cls, *pairs: ConditionPair) -> Self:
        """Return the plan that runs both conditions of each pair, and compares them."""
        conditions = [condition for pair in pairs for condition in pair]
        return cls(list(dict.fromkeys(conditions)), pairs)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a card has measured for one check."""

    runs: Mapping[Condition, Runs]  # under the check's own conditions, in the order of its plan
    effects: Mapping[ConditionPair, Effect]  # of its pairs, except those that failed or still lack runs
    p_values: Mapping[ConditionPair, PValue]  # of every test on the card, after Holm's correction
    all_runs: Mapping[Condition, Runs]  # of the examined optimiser, under every condition on the card that has runs
    sampling_bias: SamplingBias | None  # None if it was not measured

    def is_significant(self, pair: ConditionPair) -> bool:
        """Return whether the effect between two conditions was tested, and passed its test."""
        return pair in self.p_values and self.p_values[pair].p <= ALPHA

    def describe_effects(self) -> str:
        """Return one sentence that gives each effect, with its p-value if it was tested."""
        phrases = []
        for pair, effect in self.effects.items():
            phrase = f"{pair.after.name}: {effect.describe()}"
            if pair in self.p_values:
                test = self.p_values[pair]
                phrase += f", {format_p_value(test.p, test.is_upper_bound)}"
            phrases.append(phrase)
        text = "; ".join(phrases)
        return f"{text[:1].upper()}{text[1:]}."


class Status(StrEnum):
    """How a check came out. The values appear in reports and in JSON."""

    PASSED = "passed"
    FLAGGED = "flagged"
    NOT_CHECKED = "not checked"


class CheckResult(NamedTuple):
    """A check's answer to its question."""

    status: Status
    sentence: str
    share: Estimate | None = None  # of the runs that show the fault, for a check that counts runs


class StripChart(NamedTuple):
    """The data of a small chart that has a dot for each run, in one horizontal strip for each group of runs."""

    strips: Mapping[str, Floats]  # the value of each run, by the label of its strip
    axis_title: str
    is_share: bool = False  # whether the values lie from 0 to 1. Other values are drawn on a logarithmic axis.


class Check(ABC):
    """One question on an optimiser's card. A subclass sets the five texts, and writes `plan` and `judge`."""

    key: str  # its name for `--only` and in JSON
    question: str
    fault: str  # what a flagged optimiser does, worded to follow the optimiser's name
    rule: str  # where in the papers the question comes from
    advice: str  # what to do about a flag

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

    def describe_fault(self, evidence: Evidence) -> str:
        """Return what the card's headline says of a flagged optimiser, worded to follow the optimiser's name."""
        return self.fault

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Return the chart that shows the evidence, or None for no chart. Runs may still be missing."""
        return None
