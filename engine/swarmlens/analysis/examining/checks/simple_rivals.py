"""The checks that set an optimiser against a simple rival: guessing, and the optimiser itself with restarts.

*Blind search* draws every point uniformly from the box, and so it learns nothing from the values. A *blindfolded*
optimiser is told random numbers in place of the values.
"""

from scipy import special

from swarmlens.analysis.examining.checks.check import FAILED_IN_PROBE, CheckPlan, CheckResult, Evidence, Kind, Status
from swarmlens.analysis.examining.checks.effect_check import Direction, EffectCheck
from swarmlens.analysis.examining.conditions import (
    GENERIC_OPTIMUM,
    RESTARTS,
    Condition,
    ConditionPair,
    Probe,
    on_problem,
    on_rastrigin,
    on_sphere,
    size_settings,
)
from swarmlens.analysis.examining.effect import format_times
from swarmlens.analysis.examining.probes.blindfold import run_blindfolded
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import ALPHA

# With the smallest swarm, blind search fits into any budget.
_BLIND_SEARCH = {"optimiser": "random", "swarm_size": 2}
_STEP_ADVICE = (
    "Look at its step size, which is probably too small to cross the box within the budget. Make it a share of the "
    "range, as in 0.1 * (high - low), or give it more evaluations."
)
_SIGN_ADVICE = (
    "Does it maximise? swarmlens minimises, so it must keep the smaller value. Look for > in place of <, max in place "
    "of min, or a wrong minus sign. If those are right, see whether its points move at all."
)


class RandomSearchCheck(EffectCheck):
    """Compares the optimiser with two ways of guessing, on two problems. Here established effects are what passes.

    Blind search alone is too easy to beat: points that merely bunch in the middle of the box do that.
    """

    key = "random_search"
    kind = Kind.FAULT
    question = "Does it search better than guessing?"
    finding = "does not clearly beat random guessing"
    advice = (
        "Look at where it compares values: it must keep the smaller one. Then see whether its next points really "
        "depend on the values that it got."
    )
    method = (
        "It runs on Sphere, a simple bowl, and on Rastrigin, a bumpy one. On at least one of them it must beat points "
        "that are drawn at random. An optimiser in Python must there also beat itself blindfolded, which means that "
        "it is told random numbers in place of the true values."
    )
    rule = "Clerc's Rule 3b"
    direction = Direction.BETTER

    def plan(self, base: Recipe) -> CheckPlan:
        pairs = []
        for examined in (on_sphere(base), on_rastrigin(base)):
            examined = examined.labelled(f"this optimiser on {examined.name}")
            pairs.append(ConditionPair(_blind_search(base, examined), examined))
            if base.chosen_optimiser.is_black_box:  # what a built-in one does with its values is known
                pairs.append(ConditionPair(_blindfolded(examined), examined))
        return CheckPlan.comparing(*pairs)

    def answer(self, evidence: Evidence) -> CheckResult:
        """Pass the optimiser if it is shown to beat every way of guessing on at least one of the problems."""
        main_pair = self.main_pair(evidence)
        blind, examined = main_pair
        if evidence.runs[examined].recipe.chosen_optimiser is evidence.runs[blind].recipe.chosen_optimiser:
            return CheckResult(Status.FLAGGED, "No. It is random guessing, which is here as a yardstick for others.")

        established = self.established_pairs(evidence)
        pairs = [pair for pair in evidence.plan.pairs if pair.after == examined]
        times = format_times(evidence.effects[main_pair].size)
        if all(pair in established for pair in pairs):
            return CheckResult(Status.PASSED, f"Yes. Its error was {times} smaller than that of random guessing.")
        if len(evidence.effects) < len(evidence.plan.pairs):
            return FAILED_IN_PROBE
        if all(self._looks_won(evidence, pair) for pair in pairs):
            sentence = f"Perhaps. Its error was {times} smaller than that of random guessing, but the test is not sure."
            return CheckResult(Status.NOT_CHECKED, f"{sentence} More runs would tell.")
        if self._looks_won(evidence, main_pair):
            sentence = (
                "No. It did about as well when it was told random numbers in place of the true values. It beats random "
                "guessing only because of where it puts its points."
            )
            return CheckResult(Status.FLAGGED, sentence)
        return self._flag_for_not_beating_guessing(evidence)

    def _flag_for_not_beating_guessing(self, evidence: Evidence) -> CheckResult:
        """Tell an optimiser that searches too slowly from one that may go the wrong way, since their cures differ."""
        main_pair = self.main_pair(evidence)
        effect = evidence.effects[main_pair]
        opening = f"No. In {evidence.runs[main_pair.after].recipe.budget:,} evaluations it was"
        sentence = f"{opening} not clearly better than random guessing, on either problem."
        finding = None
        advice = None
        if all(evidence.effects[pair].factor.low > 1 for pair in evidence.effects if not pair.before.made_by):
            sentence = (
                f"{opening} clearly worse than random guessing, on both problems. Even on the better one, its error "
                f"was {format_times(effect.size)} larger."
            )
            finding = "is clearly worse than random guessing"
            advice = _SIGN_ADVICE
        if any(_gains_from_values(evidence, pair) for pair in evidence.effects if pair.before.made_by):
            sentence += " It does search, but too slowly: it did better with the true values than with random ones."
            finding = "searches too slowly to beat random guessing"
            advice = _STEP_ADVICE
        return CheckResult(Status.FLAGGED, sentence, finding=finding, advice=advice)

    def _looks_won(self, evidence: Evidence, pair: ConditionPair) -> bool:
        """Say whether the optimiser wins a pair by its test, or at least by the interval of the factor."""
        effect = evidence.effects.get(pair)
        if effect is None:
            return False
        return pair in self.established_pairs(evidence) or effect.factor.high < 1

    def main_pair(self, evidence: Evidence) -> ConditionPair:
        """Return the pair against blind search on the problem where the optimiser makes its best case."""
        established = self.established_pairs(evidence)

        def strength(blind_pair: ConditionPair) -> tuple[bool, bool, bool, float]:
            """Rank a problem by how many rivals the optimiser beats there, and then by how far."""
            pairs = [pair for pair in evidence.plan.pairs if pair.after == blind_pair.after]
            return (
                all(pair in established for pair in pairs),
                all(self._looks_won(evidence, pair) for pair in pairs),
                self._looks_won(evidence, blind_pair),
                -evidence.effects[blind_pair].factor.value,
            )

        return max((pair for pair in evidence.effects if not pair.before.made_by), key=strength)

    def charted_pairs(self, evidence: Evidence) -> list[ConditionPair]:
        """Show only the problem that the answer speaks of, since the two have errors of different sizes."""
        examined = self.main_pair(evidence).after
        return [pair for pair in evidence.effects if pair.after == examined]


def _gains_from_values(evidence: Evidence, blindfold_pair: ConditionPair) -> bool:
    """Say whether the runs beat their blindfolded twins, by a sign test. This chooses the advice, and never a flag.

    Twins share a seed and an instance, so even a gain that is small beside the spread of the runs shows.
    """
    effect = evidence.effects[blindfold_pair]
    blindfolded = effect.before
    sighted = effect.after[: len(blindfolded)]
    wins = int((sighted < blindfolded).sum())
    losses = int((sighted > blindfolded).sum())
    return wins > losses and 2 * special.bdtr(losses, wins + losses, 0.5) <= ALPHA


def _blind_search(base: Recipe, examined: Condition) -> Condition:
    """Return the condition that runs blind search on the problem of `examined`, with the size and runs of `base`."""
    task = size_settings(base) | GENERIC_OPTIMUM | {"problem": examined.settings["problem"], "runs": base.runs}
    return Condition(f"{examined.name}, blindly", task | _BLIND_SEARCH, is_yardstick=True, label="random guessing")


def _blindfolded(examined: Condition) -> Condition:
    """Return the condition in which the runs of `examined` are made again, with random numbers for values."""
    probe = Probe(run_blindfolded, examined)
    return Condition(f"{examined.name}, blindfolded", {}, is_yardstick=True, label="told random values", made_by=probe)


class RestartsCheck(EffectCheck):
    """Compares one long search with several short ones that share its budget, on a problem with many local optima."""

    key = "restarts"
    kind = Kind.TRAIT
    question = "Would several short searches do better than one long one?"
    finding = "does better with restarts"
    change = f"Splitting its evaluations among {RESTARTS} fresh starts"
    advice = "It gets stuck before its budget ends. Let it restart, and report that as the algorithm."
    method = (
        f"It runs on Rastrigin, a bumpy bowl: once with the whole budget, and then as the best of {RESTARTS} searches "
        "that share it."
    )
    rule = "Birattari and Dorigo"
    direction = Direction.BETTER

    def plan(self, base: Recipe) -> CheckPlan:
        restarts = RESTARTS * base.restarts
        with_restarts = on_problem(base, f"{RESTARTS} restarts", "rastrigin", restarts=restarts, **GENERIC_OPTIMUM)
        one_search = on_rastrigin(base).labelled("one long search")
        return CheckPlan.comparing(ConditionPair(one_search, with_restarts.labelled(f"{RESTARTS} short searches")))
