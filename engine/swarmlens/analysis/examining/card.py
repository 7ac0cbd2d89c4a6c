"""An optimiser's card: the result of every check.

`design_card` asks the checks which conditions to run and which probes to make. A `Card` is built from their results.
It makes the rank tests of all checks, corrects them together by Holm's method, and then lets each check judge its
evidence. `card_summary.py` sums the card up.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import (
    Check,
    CheckPlan,
    CheckResult,
    Evidence,
    Kind,
    Status,
    StripChart,
    not_applicable,
)
from swarmlens.analysis.examining.conditions import Condition, ConditionPair, Probe
from swarmlens.analysis.examining.effect import Effect, are_all_alike, measure_effect
from swarmlens.analysis.examining.failures import Failures, Mishaps, find_failures
from swarmlens.analysis.examining.probes.repetition import Cause, Repetition
from swarmlens.analysis.examining.probes.sampling_bias import SamplingBias, measure_sampling_bias
from swarmlens.base.errors import InputError
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family
from swarmlens.stats.permutation import PValue, studentised_tests


class CardDesign(NamedTuple):
    """What has to be run for one card."""

    recipes: dict[Condition, Recipe]
    plans: dict[str, CheckPlan]  # of the checks that will be made, by key
    impossible: dict[str, CheckResult]  # of the checks that were asked for but cannot be made, by key

    @property
    def as_set(self) -> Condition | None:
        """The condition that runs the user's own settings, or None if no check asked for it."""
        return next((condition for condition in self.recipes if condition.is_as_set), None)

    @property
    def picture_probe(self) -> Probe | None:
        """The probe for the picture of where the optimiser looks, if it is run with the user's own settings."""
        return Probe(measure_sampling_bias, self.as_set) if self.as_set else None

    @property
    def probes(self) -> list[Probe]:
        """All the probes to make, each once."""
        probes = [probe for plan in self.plans.values() for probe in plan.probes]
        if self.picture_probe:
            probes.append(self.picture_probe)
        return list(dict.fromkeys(probes))


def design_card(base: Recipe, keys: Collection[str]) -> CardDesign:
    """Collect the recipes that the checks named in `keys` need. `base` holds the user's optimiser and settings.

    A check is impossible if it says so itself, or if the recipe of one of its conditions is refused.
    """
    design = CardDesign(recipes={}, plans={}, impossible={})
    for key, check in CHECKS.items():
        if key not in keys:
            continue
        if reason := check.impossible_reason(base):
            design.impossible[key] = not_applicable(reason)
            continue
        plan = check.plan(base)
        try:
            recipes = {condition: condition.recipe(base) for condition in plan.conditions if not condition.made_by}
        except InputError as error:
            design.impossible[key] = CheckResult(Status.NOT_CHECKED, f"Unknown. {error}")
        else:
            _add_recipes(design, recipes)
            design.plans[key] = plan
    return design


def _add_recipes(design: CardDesign, recipes: Mapping[Condition, Recipe]) -> None:
    """Add one check's recipes to a design. Checks may share a condition, but then they must agree on its settings."""
    for condition, recipe in recipes.items():
        first_recipe = design.recipes.setdefault(condition, recipe)
        if first_recipe != recipe:
            raise ValueError(f"Two checks give different settings to the condition {condition.name!r}.")


@dataclass(frozen=True, eq=False)
class Card:
    """What the checks found out about one optimiser. It can also describe runs that are still under way."""

    name: str  # of the optimiser
    design: CardDesign
    runs: Mapping[Condition, Runs]  # under each condition that has a recipe
    observations: Mapping[Probe, Any] = field(default_factory=dict)  # None or missing where a probe failed
    mishaps: Mapping[str, Mishaps] = field(default_factory=dict)  # by the name of the condition

    @cached_property
    def failures(self) -> Failures:
        """How the optimiser crashed, lost runs or gave no value."""
        # A yardstick condition runs another optimiser, such as blind search, so it says nothing of this one.
        own_runs = {condition.name: runs for condition, runs in self.runs.items() if not condition.is_yardstick}
        return find_failures(own_runs, self.mishaps)

    def _has_failed(self, condition: Condition) -> bool:
        return condition.name in self.failures.reasons

    @property
    def sampling_bias(self) -> SamplingBias | None:
        """Where the optimiser looks when nothing guides it, or None if that was not measured."""
        probe = self.design.picture_probe
        return self.observations.get(probe) if probe else None

    @cached_property
    def is_planned(self) -> bool:
        """Whether the runs are complete, at a number fixed before anyone saw them. Only then are they tested."""
        return all(runs.planned for condition, runs in self.runs.items() if not self._has_failed(condition))

    @cached_property
    def _dependence(self) -> str | None:
        """Why its runs are not independent, which every test assumes. None if nothing of the kind was seen."""
        repetitions = [seen for seen in self.observations.values() if isinstance(seen, Repetition)]
        if any(repetition.cause is Cause.MEMORY for repetition in repetitions):
            return "Its runs depend on each other"
        seeds_differ = any(repetition.seeds_differ for repetition in repetitions)
        for runs in self.runs.values():
            # On a plateau, runs with different points can all end alike.
            if runs.is_repeat.any() and not (seeds_differ and are_all_alike(runs)):
                return "Runs with different seeds are copies of each other"
        return None

    def _runs_under(self, conditions: Iterable[Condition]) -> dict[Condition, Runs]:
        """Return the runs under these conditions. One whose runs a probe failed to make is left out."""
        runs = {}
        for condition in conditions:
            found = self.observations.get(condition.made_by) if condition.made_by else self.runs[condition]
            if found is not None:
                runs[condition] = found
        return runs

    @cached_property
    def effects(self) -> dict[str, dict[ConditionPair, Effect]]:
        """The effects between the pairs of conditions of each check that is made, by the check's key."""
        return {key: self._measure_effects(plan) for key, plan in self.design.plans.items()}

    def _measure_effects(self, plan: CheckPlan) -> dict[ConditionPair, Effect]:
        """Measure the effect of each pair in which both conditions have at least two runs, and neither has failed."""
        runs = self._runs_under(plan.conditions)
        usable = {condition for condition in runs if len(runs[condition]) >= 2 and not self._has_failed(condition)}
        return {pair: measure_effect(runs[pair.before], runs[pair.after]) for pair in plan.pairs if set(pair) <= usable}

    @cached_property
    def p_values(self) -> dict[ConditionPair, PValue]:
        """The rank test of each effect that can be tested, after Holm's correction over the whole card."""
        if not self.is_planned or self._dependence:
            return {}
        tests = {}
        for key, effects in self.effects.items():
            for pair, effect in effects.items():
                if effect.is_testable and CHECKS[key].can_test(self._runs_under(pair)[pair.before]):
                    _mean_test, rank_test = studentised_tests(effect.before, effect.after)
                    tests[pair] = rank_test
        adjusted = holm_family({pair: test.p for pair, test in tests.items()})
        return {pair: test._replace(p=adjusted[pair]) for pair, test in tests.items()}

    def _evidence(self, check: Check) -> Evidence:
        """Gather what was measured for a check that is made."""
        plan = self.design.plans[check.key]
        return Evidence(
            plan=plan,
            runs=self._runs_under(plan.conditions),
            effects=self.effects[check.key],
            p_values=self.p_values,
            all_runs={
                condition: runs for condition, runs in self.runs.items() if len(runs) and not condition.is_yardstick
            },
            observations=[self.observations.get(probe) for probe in plan.probes],
        )

    @cached_property
    def results(self) -> dict[str, CheckResult]:
        """The result of every check in the registry, by key. Those that were not made say why not."""
        return {key: self._result(check) for key, check in CHECKS.items()}

    def _result(self, check: Check) -> CheckResult:
        """Let a check judge its evidence, unless it is not made, or its runs failed or are unfinished."""
        if check.key not in self.design.plans:
            return self.design.impossible.get(check.key, not_applicable("It was not asked for."))
        evidence = self._evidence(check)
        failed = [condition.name for condition in evidence.runs if self._has_failed(condition)]
        if failed:
            sentence = f"Unknown, because the optimiser failed under “{failed[0]}”."
            unknown = CheckResult(Status.NOT_CHECKED, sentence, details=[self.failures.reasons[failed[0]]])
            if not (evidence.effects and self.p_values):
                return unknown
            # The remaining conditions can still show a fault, but they are not enough to pass.
            result = check.judge(evidence)
            return result if result.status is Status.FLAGGED else unknown
        if not self.is_planned:
            return CheckResult(Status.NOT_CHECKED, "Not yet.")
        if evidence.plan.pairs and self._dependence:
            return CheckResult(Status.NOT_CHECKED, f"Unknown. {self._dependence}, which allows no test.")
        return check.judge(evidence)

    @property
    def asked_checks(self) -> list[Check]:
        """The checks that the user asked for, in the order of the card."""
        return [check for key, check in CHECKS.items() if key in self.design.plans or key in self.design.impossible]

    def flagged(self, kind: Kind) -> list[Check]:
        """Return the checks of this kind that flag the optimiser."""
        checks = [check for check in self.asked_checks if check.kind is kind]
        return [check for check in checks if self.results[check.key].status is Status.FLAGGED]

    def finding(self, check: Check) -> str:
        """Return what the optimiser does that this check flags, worded to follow "it"."""
        return self.results[check.key].finding or check.finding

    def advice(self, check: Check) -> str:
        """Return what to do about the answer of this check."""
        return self.results[check.key].advice or check.advice

    @property
    def notes(self) -> dict[Check, str]:
        """What checks saw that a summary must mention besides the flags, each worded to follow "it"."""
        return {check: note for check in self.asked_checks if (note := self.results[check.key].note)}

    @property
    def applicable_checks(self) -> list[Check]:
        """The checks that were asked for, and whose question has a meaning for this optimiser."""
        return [check for check in self.asked_checks if self.results[check.key].applies]

    @property
    def open_checks(self) -> list[Check]:
        """The applicable checks that could not be made, so that their question is still open."""
        return [check for check in self.applicable_checks if self.results[check.key].status is Status.NOT_CHECKED]

    def chart(self, check: Check) -> StripChart | None:
        """Return the data of a check's chart, or None if the check is not made or has nothing to show."""
        if check.key not in self.design.plans:
            return None
        return check.chart(self._evidence(check))
