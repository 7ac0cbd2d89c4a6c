"""The common part of the checks that compare conditions, and ask whether the change has an effect.

An effect is *large* if it goes in the direction that the check asks about, and reaches the check's factor. It is
*established* if it is also significant in a rank test, after Holm's correction over the whole card.
"""

from enum import Enum, auto

from swarmlens.analysis.examining.checks.check import Check, CheckResult, Evidence, Status, StripChart
from swarmlens.analysis.examining.conditions import ConditionPair
from swarmlens.analysis.examining.effect import Effect, Measure, are_too_few_runs, floored_errors, format_factor
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import pluralise
from swarmlens.stats.estimates import Estimate

_MIN_EVALUATIONS_FACTOR = 2  # takes the place of a check's own factor where evaluations are compared, and not errors


class Direction(Enum):
    """The way in which the second condition of a pair must differ from the first, for the effect to count."""

    EITHER = auto()
    WORSE = auto()  # by its geometric mean
    BETTER = auto()  # by its ranks, which are what the test compares


class EffectCheck(Check):
    """A check that flags an optimiser if any of its pairs of conditions shows an established effect."""

    direction = Direction.EITHER
    min_error_factor: float = 1  # with 1, any significant change of the error counts
    flagged_answer = "Yes."

    def judge(self, evidence: Evidence) -> CheckResult:
        """Answer the question if the runs are enough for a test, and add the figures to the answer."""
        first_effect = next(iter(evidence.effects.values()))
        run_count = len(first_effect.before)  # every condition has the same number
        if are_too_few_runs(run_count, test_count=len(evidence.p_values)):
            too_few = f"{pluralise(run_count, 'run')} a condition are too few for a test."
            result = CheckResult(Status.NOT_CHECKED, too_few)
        else:
            result = self.answer(evidence)
        return CheckResult(result.status, f"{result.sentence} {evidence.describe_effects()}")

    def answer(self, evidence: Evidence) -> CheckResult:
        """Answer the question in one short sentence, without the figures."""
        if self.established_pairs(evidence):
            return CheckResult(Status.FLAGGED, self.flagged_answer)
        large_effects = [effect for effect in evidence.effects.values() if self.is_large(effect)]
        if not all(effect.is_testable for effect in large_effects):
            return CheckResult(Status.NOT_CHECKED, "Its runs are one run, repeated, which allows no test.")
        # A large effect that is not significant leaves the question open, unless this check calls any change large.
        if large_effects and self.min_error_factor > 1:
            return CheckResult(Status.NOT_CHECKED, "Perhaps: it takes more runs to tell.")
        return CheckResult(Status.PASSED, self.passed_answer(evidence))

    def passed_answer(self, evidence: Evidence) -> str:
        """Return the answer for an optimiser that passes, which tells a small effect from none."""
        if any(evidence.is_significant(pair) for pair in evidence.effects):
            return "Too little to flag."
        return "No effect is established."

    def established_pairs(self, evidence: Evidence) -> list[ConditionPair]:
        """Return the pairs whose effect is both large and significant."""
        large_pairs = [pair for pair, effect in evidence.effects.items() if self.is_large(effect)]
        return [pair for pair in large_pairs if evidence.is_significant(pair)]

    def is_large(self, effect: Effect) -> bool:
        """Return whether an effect goes in this check's direction, and reaches its factor."""
        min_factor = _MIN_EVALUATIONS_FACTOR if effect.measure is Measure.EVALUATIONS else self.min_error_factor
        if self.direction is Direction.WORSE:
            return effect.factor.value >= min_factor
        if self.direction is Direction.BETTER:
            return effect.after_ranks_better and effect.size >= min_factor
        return effect.size >= min_factor

    def describe_fault(self, evidence: Evidence) -> str:
        """Name the fault. A check that flags only from some factor on adds the largest factor that it measured."""
        if self.min_error_factor == 1:
            return self.fault
        largest = max(evidence.effects.values(), key=lambda effect: effect.size)
        return f"{self.fault} (a factor of {format_factor(Estimate(largest.size))} in the {largest.measure})"

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Show a strip for each condition. They share an axis, so they show errors if any pair compares errors."""
        if not evidence.effects:
            return None
        strips: dict[str, Floats] = {}
        if all(effect.measure is Measure.EVALUATIONS for effect in evidence.effects.values()):
            for pair, effect in evidence.effects.items():
                strips[pair.before.name] = effect.before
                strips[pair.after.name] = effect.after
            return StripChart(strips, "evaluations to reach 1e-8")
        for pair in evidence.effects:
            for condition in pair:
                strips[condition.name] = floored_errors(evidence.runs[condition])
        return StripChart(strips, "error")
