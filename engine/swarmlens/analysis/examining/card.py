"""An optimiser's card: the result of every check, and a headline that sums them up.

`design_card` asks the checks which conditions to run. A `Card` is built from the runs of those conditions. It makes
the rank tests of all checks, corrects them together by Holm's method, and then lets each check judge its evidence.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Check, CheckPlan, CheckResult, Evidence, Status, StripChart
from swarmlens.analysis.examining.conditions import Condition, ConditionPair, quote_names
from swarmlens.analysis.examining.effect import Effect, measure_effect, no_values_reason
from swarmlens.analysis.examining.sampling_bias import SamplingBias
from swarmlens.base.errors import InputError
from swarmlens.base.wording import join_words, pluralise
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.classical import holm_family
from swarmlens.stats.permutation import PValue, studentised_tests


class CardDesign(NamedTuple):
    """What has to be run for one card."""

    recipes: dict[Condition, Recipe]
    plans: dict[str, CheckPlan]  # of the checks that will be made, by key
    impossible: dict[str, str]  # why a check cannot be made with these settings, by key

    @property
    def as_set(self) -> Condition | None:
        """The condition that runs the user's own settings, or None if no check asked for it."""
        return next((condition for condition in self.recipes if condition.is_as_set), None)


def design_card(base: Recipe, keys: Collection[str]) -> CardDesign:
    """Collect the recipes that the checks named in `keys` need. `base` holds the user's optimiser and settings.

    A check is impossible if it says so itself, or if the recipe of one of its conditions is refused.
    """
    design = CardDesign(recipes={}, plans={}, impossible={})
    for key, check in CHECKS.items():
        reason = check.impossible_reason(base)
        if reason:
            design.impossible[key] = reason
        elif key in keys:
            plan = check.plan(base)
            try:
                recipes = {condition: condition.recipe(base) for condition in plan.conditions}
            except InputError as error:
                design.impossible[key] = str(error)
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
    runs: Mapping[Condition, Runs]
    run_errors: Mapping[Condition, str] = field(default_factory=dict)  # why a condition lacks some of its runs
    sampling_bias: SamplingBias | None = None

    @cached_property
    def failures(self) -> dict[Condition, str]:
        """The conditions under which the optimiser failed or gave no value, each with a sentence that says how."""
        failures = {}
        for condition, runs in self.runs.items():
            reason = self.run_errors.get(condition) or no_values_reason(runs)
            if reason:
                failures[condition] = reason
        return failures

    @property
    def failure(self) -> str | None:
        """Why the optimiser could not be examined at all, if it failed under every condition. Otherwise None."""
        # A yardstick condition runs another optimiser, such as blind search, so it says nothing of this one.
        conditions = [condition for condition in self.design.recipes if not condition.is_yardstick]
        if conditions and all(condition in self.failures for condition in conditions):
            return self.failures[conditions[0]]
        return None

    @cached_property
    def is_planned(self) -> bool:
        """Whether the runs are complete, at a number fixed before anyone saw them. Only then are they tested."""
        return all(runs.planned for condition, runs in self.runs.items() if condition not in self.failures)

    @cached_property
    def effects(self) -> dict[str, dict[ConditionPair, Effect]]:
        """The effects between the pairs of conditions of each check that is made, by the check's key."""
        return {key: self._measure_effects(plan.pairs) for key, plan in self.design.plans.items()}

    def _measure_effects(self, pairs: Iterable[ConditionPair]) -> dict[ConditionPair, Effect]:
        """Measure the effect of each pair in which both conditions have at least two runs, and neither has failed."""
        effects = {}
        for pair in pairs:
            if all(len(self.runs[condition]) >= 2 and condition not in self.failures for condition in pair):
                effects[pair] = measure_effect(self.runs[pair.before], self.runs[pair.after])
        return effects

    @cached_property
    def p_values(self) -> dict[ConditionPair, PValue]:
        """The rank test of each effect that can be tested, after Holm's correction over the whole card."""
        if not self.is_planned:
            return {}
        tests = {}
        for key, effects in self.effects.items():
            for pair, effect in effects.items():
                if effect.is_testable and CHECKS[key].can_test(self.runs[pair.before]):
                    _mean_test, rank_test = studentised_tests(effect.before, effect.after)
                    tests[pair] = rank_test
        adjusted = holm_family({pair: test.p for pair, test in tests.items()})
        return {pair: test._replace(p=adjusted[pair]) for pair, test in tests.items()}

    def _evidence(self, check: Check) -> Evidence:
        """Gather what was measured for a check that is made."""
        conditions = self.design.plans[check.key].conditions
        return Evidence(
            runs={condition: self.runs[condition] for condition in conditions},
            effects=self.effects[check.key],
            p_values=self.p_values,
            all_runs={
                condition: runs for condition, runs in self.runs.items() if len(runs) and not condition.is_yardstick
            },
            sampling_bias=self.sampling_bias,
        )

    @cached_property
    def results(self) -> dict[str, CheckResult]:
        """The result of every check in the registry, by key. Those that were not made say why not."""
        return {key: self._result(check) for key, check in CHECKS.items()}

    def _result(self, check: Check) -> CheckResult:
        """Let a check judge its evidence, unless it is not made, or its runs failed or are unfinished."""
        if check.key not in self.design.plans:
            return CheckResult(Status.NOT_CHECKED, self.design.impossible.get(check.key, "It was not asked for."))
        evidence = self._evidence(check)
        failure = self._describe_first_failure(evidence.runs)
        if failure and not evidence.effects:
            return CheckResult(Status.NOT_CHECKED, failure)
        if not self.is_planned:
            progress = f"So far: {evidence.describe_effects()}" if evidence.effects else "Not yet."
            return CheckResult(Status.NOT_CHECKED, progress)
        result = check.judge(evidence)
        if failure:
            # The remaining conditions can still show a fault, but they are not enough to pass.
            status = Status.FLAGGED if result.status is Status.FLAGGED else Status.NOT_CHECKED
            return CheckResult(status, f"{failure} {evidence.describe_effects()}")
        return result

    def _describe_first_failure(self, conditions: Iterable[Condition]) -> str | None:
        """Say how the optimiser failed under the first of these conditions that failed. Return None if none did."""
        for condition in conditions:
            if condition in self.failures:
                return f"It failed in the condition “{condition.name}”. {self.failures[condition]}"
        return None

    def checks_with(self, status: Status) -> list[Check]:
        """Return the checks that came out with this status, in the order of the card."""
        return [CHECKS[key] for key, result in self.results.items() if result.status is status]

    def chart(self, check: Check) -> StripChart | None:
        """Return the data of a check's chart, or None if the check is not made or has nothing to show."""
        if check.key not in self.design.plans:
            return None
        return check.chart(self._evidence(check))

    @property
    def headline(self) -> str:
        """The whole card in a sentence or two."""
        if self.failure:
            return f"{self.name} could not be examined. {self.failure}"
        if not self.is_planned:
            return f"No finding on {self.name} yet: its tests are made once, at the planned number of runs."
        headline = self._summarise_checks()
        if self.failures:
            headline += f" It fails under {quote_names(condition.name for condition in self.failures)}."
        return headline

    def _summarise_checks(self) -> str:
        """Return one sentence that names the faults, and says how many checks were passed and on how many runs."""
        faults = [check.describe_fault(self._evidence(check)) for check in self.checks_with(Status.FLAGGED)]
        passed = len(self.checks_with(Status.PASSED))
        made = passed + len(faults)
        if made == 0:
            return f"No check of {self.name} could be made."

        recipe = next(iter(self.design.recipes.values()))  # All conditions have the same size.
        runs = f"{pluralise(recipe.runs, 'run')} of {recipe.budget:,} evaluations"
        size = f"in {recipe.definition.dimension}D, with {runs} a condition"
        checks = f"the {pluralise(made, 'check')} made {size}"
        subject = f"The optimiser {self.name}"
        if made == 1 and faults:
            return f"{subject} {faults[0]}, by one check made {size}."
        if made == 1:
            return f"{subject} passes {checks}."
        if not faults:
            return f"{subject} passes each of {checks}."
        return f"{subject} {join_words(faults)}; it passes {passed or 'none'} of {checks}."
