"""The checks that set an optimiser against a simple rival: blind search, and the optimiser itself with restarts.

*Blind search* draws every point uniformly from the box, and so it learns nothing from the values.
"""

from swarmlens.analysis.examining.checks.check import CheckPlan, CheckResult, Evidence, Status
from swarmlens.analysis.examining.checks.effect_check import Direction, EffectCheck
from swarmlens.analysis.examining.conditions import (
    GENERIC_OPTIMUM,
    RESTARTS,
    Condition,
    ConditionPair,
    on_problem,
    on_rastrigin,
    size_settings,
)
from swarmlens.base.wording import join_words
from swarmlens.recipes.recipe import Recipe

# With the smallest swarm, blind search fits into any budget.
_BLIND_SEARCH = {"optimiser": "random", "swarm_size": 2}


class RandomSearchCheck(EffectCheck):
    """Compares blind search with the optimiser on two problems. Here an established effect is what passes."""

    key = "random_search"
    question = "Does it beat blind search?"
    fault = "is not shown to beat blind search"
    rule = "Clerc's Rule 3b"
    advice = "Check that it minimises, and that it uses the values that it gets."
    direction = Direction.BETTER

    def plan(self, base: Recipe) -> CheckPlan:
        on_sphere = on_problem(base, "Sphere", "sphere", **GENERIC_OPTIMUM)
        return CheckPlan.comparing(
            ConditionPair(_blind_search(base, "Sphere, blindly", "sphere"), on_sphere),
            ConditionPair(_blind_search(base, "Rastrigin, blindly", "rastrigin"), on_rastrigin(base)),
        )

    def answer(self, evidence: Evidence) -> CheckResult:
        """Pass the optimiser if it is shown to beat blind search on at least one of the problems."""
        blind, examined = next(iter(evidence.effects))  # the two conditions of the first pair
        if evidence.runs[examined].recipe.chosen_optimiser is evidence.runs[blind].recipe.chosen_optimiser:
            return CheckResult(Status.FLAGGED, "No: it is blind search.")
        problems_won = [pair.after.name for pair in self.established_pairs(evidence)]
        if problems_won:
            return CheckResult(Status.PASSED, f"Yes, on {join_words(problems_won)}.")
        return CheckResult(Status.FLAGGED, "That is not shown on either problem.")


def _blind_search(base: Recipe, name: str, problem: str) -> Condition:
    """Return the condition that runs blind search on a problem, with the dimension, budget and runs of `base`."""
    settings = size_settings(base) | GENERIC_OPTIMUM | _BLIND_SEARCH | {"problem": problem, "runs": base.runs}
    return Condition(name, settings, is_yardstick=True)


class RestartsCheck(EffectCheck):
    """Compares one long search with several short ones that share its budget, on a problem with many local optima."""

    key = "restarts"
    question = "Does it beat its own restarts?"
    fault = "loses to its own restarts"
    rule = "Birattari and Dorigo"
    advice = "It stalls before its budget ends. Let it restart, and report that as the algorithm."
    direction = Direction.BETTER
    flagged_answer = "No, the restarts win."

    def plan(self, base: Recipe) -> CheckPlan:
        restarts = RESTARTS * base.restarts
        with_restarts = on_problem(base, f"{RESTARTS} restarts", "rastrigin", restarts=restarts, **GENERIC_OPTIMUM)
        return CheckPlan.comparing(ConditionPair(on_rastrigin(base), with_restarts))

    def passed_answer(self, evidence: Evidence) -> str:
        return "The restarts are not shown to win."
