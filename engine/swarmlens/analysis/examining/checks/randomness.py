"""The checks that give an optimiser other random numbers, on the user's own problem.

The *word size* is the number of bits in each random number.
"""

from swarmlens.analysis.examining.checks.check import CheckPlan, CheckResult, Evidence, Kind, Status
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

    kind = Kind.TRAIT

    def can_test(self, before: Runs) -> bool:
        return not before.seldom_draws

    def judge(self, evidence: Evidence) -> CheckResult:
        if any(self.can_test(evidence.runs[pair.before]) for pair in evidence.effects):
            return super().judge(evidence)
        reason = "Unknown. It takes hardly any random numbers from rng, so swarmlens cannot give it others."
        return CheckResult(Status.NOT_CHECKED, reason)


class GeneratorCheck(RandomnessCheck):
    """Compares the user's generator with each of some others."""

    key = "generator"
    question = "Does the choice of random number generator matter?"
    finding = "depends on the random number generator"
    change = "Changing to the generator {}"
    all_changes = "Changing the generator"
    advice = "State the generator when you report results, and give its rivals the same one."
    method = "It runs with its own generator, and then with up to three others."
    rule = "Clerc's Rule 5"

    def plan(self, base: Recipe) -> CheckPlan:
        # Settings that belong to the user's generator, such as a list of numbers, would be refused beside another.
        cleared = {name: None for names in GENERATOR_SETTINGS.values() for name in names}
        pairs = []
        for rng in _GENERATORS_TO_TRY:
            if rng != base.rng:
                other_generator = as_set_except(base, GENERATORS[rng].label, **cleared, rng=rng)
                pairs.append(ConditionPair(as_set(base).labelled("its own generator"), other_generator))
        return CheckPlan.comparing(*pairs)


class WordSizeCheck(RandomnessCheck):
    """Compares the user's word size with each of some very small ones."""

    key = "word_size"
    question = "Do coarse random numbers change its results?"
    finding = "changes with coarse random numbers"
    change = "Cutting each random number to {}"
    all_changes = "Cutting each random number to only a few bits"
    advice = "That is true of most optimisers. When you report results, state how many bits its random numbers have."
    method = (
        "It runs with its own random numbers, and then with each cut to 3, 5 and 8 bits. With 3 bits there are only 8 "
        "different numbers."
    )
    rule = "Clerc's Rule 4"

    def plan(self, base: Recipe) -> CheckPlan:
        pairs = []
        for bits in _WORD_SIZES_TO_TRY:
            if bits != base.word_size:
                other_word_size = as_set_except(base, f"{bits} bits", word_size=bits)
                pairs.append(ConditionPair(as_set(base).labelled("its usual numbers"), other_word_size))
        return CheckPlan.comparing(*pairs)
