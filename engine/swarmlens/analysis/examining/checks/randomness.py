"""The checks that give an optimiser other random numbers, on the user's own problem.

The *word size* is the number of bits in each random number.
"""

from swarmlens.analysis.examining.checks.check import CheckPlan, CheckResult, Evidence, Status
from swarmlens.analysis.examining.checks.effect_check import EffectCheck
from swarmlens.analysis.examining.conditions import ConditionPair, as_set, as_set_except
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import GENERATOR_SETTINGS
from swarmlens.results.runs import Runs

_GENERATORS_TO_TRY = ("kiss", "c", "mt")
_WORD_SIZES_TO_TRY = (3, 5, 8)


class RandomnessCheck(EffectCheck):
    """A check that means something only if the optimiser draws its random numbers from the generator that it is given.

    One that seldom draws from it has probably used it only to seed a generator of its own.
    """

    def can_test(self, before: Runs) -> bool:
        return not before.seldom_draws

    def judge(self, evidence: Evidence) -> CheckResult:
        if any(self.can_test(evidence.runs[pair.before]) for pair in evidence.effects):
            return super().judge(evidence)
        reason = "It makes under one draw from rng in ten evaluations, so another generator would not reach it."
        return CheckResult(Status.NOT_CHECKED, reason)


class GeneratorCheck(RandomnessCheck):
    """Compares the user's generator with each of some others."""

    key = "generator"
    question = "Does the generator matter?"
    fault = "depends on the generator"
    rule = "Clerc's Rule 5"
    advice = "State the generator, and give its rivals the same one."

    def plan(self, base: Recipe) -> CheckPlan:
        # Settings that belong to the user's generator, such as a list of numbers, would be refused beside another.
        cleared = {name: None for names in GENERATOR_SETTINGS.values() for name in names}
        pairs = []
        for rng in _GENERATORS_TO_TRY:
            if rng != base.rng:
                other_generator = as_set_except(base, GENERATORS[rng].label, **cleared, rng=rng)
                pairs.append(ConditionPair(as_set(base), other_generator))
        return CheckPlan.comparing(*pairs)


class WordSizeCheck(RandomnessCheck):
    """Compares the user's word size with each of some very small ones."""

    key = "word_size"
    question = "Does the word size matter?"
    fault = "depends on the word size"
    rule = "Clerc's Rule 4"
    advice = "Most optimisers do. State how many bits its random numbers have."

    def plan(self, base: Recipe) -> CheckPlan:
        pairs = []
        for bits in _WORD_SIZES_TO_TRY:
            if bits != base.word_size:
                other_word_size = as_set_except(base, f"{bits} bits", word_size=bits)
                pairs.append(ConditionPair(as_set(base), other_word_size))
        return CheckPlan.comparing(*pairs)
