"""The common part of the checks that compare conditions, and ask whether the change has an effect.

An effect is *large* if it goes in the direction that the check asks about, and reaches the check's factor. It is
*established* if it is also significant in a rank test, after Holm's correction over the whole card.
"""

from dataclasses import replace
from enum import Enum, auto

from swarmlens.analysis.examining.checks.check import Check, CheckResult, Evidence, Status, StripChart
from swarmlens.analysis.examining.conditions import DEFAULT_CARD_RUNS, Condition, ConditionPair
from swarmlens.analysis.examining.effect import Effect, Measure, are_too_few_runs, floored_errors, format_times
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_p_value, pluralise

_MIN_EVALUATIONS_FACTOR = 2  # takes the place of a check's own factor where evaluations are compared, and not errors
_TINY_SIZE = 1.2  # a smaller effect is told as almost no difference,
_NARROW_SIZE = 2  # provided that its interval stays below this


class Direction(Enum):
    """The way in which the second condition of a pair must differ from the first, for the effect to count."""

    EITHER = auto()
    WORSE = auto()  # by its geometric mean
    BETTER = auto()  # by its ranks, which are what the test compares


class EffectCheck(Check):
    """A check that flags an optimiser if any of its pairs shows an established effect. Its answer is then "Yes"."""

    change: str  # what is done in a pair's second condition, as a sentence's subject. "{}" is that condition's label.
    all_changes: str | None = None  # the same for all pairs together, if there are several
    direction = Direction.EITHER
    min_error_factor: float = 1  # with 1, any significant change of the error counts

    def judge(self, evidence: Evidence) -> CheckResult:
        """Answer the question if the runs are enough for a test, and add the figures to the answer."""
        first_effect = next(iter(evidence.effects.values()))
        run_count = len(first_effect.before)
        if are_too_few_runs(run_count, test_count=len(evidence.p_values)):
            too_few = f"Unknown. {pluralise(run_count, 'run')} are too few for a test. Use {DEFAULT_CARD_RUNS}."
            result = CheckResult(Status.NOT_CHECKED, too_few)
        else:
            result = self.answer(evidence)

        main_effect = evidence.effects[self.main_pair(evidence)]
        figures = {"factor": main_effect.factor.value, "threshold": self.min_factor(main_effect), "runs": run_count}
        details = [_describe_in_figures(evidence, pair) for pair in evidence.effects]
        return replace(result, figures=figures, details=details)

    def answer(self, evidence: Evidence) -> CheckResult:
        """Answer the question in plain words, from the pair that matters most."""
        pair = self.main_pair(evidence)
        effect = evidence.effects[pair]
        change = self.change.format(label_of(pair.after))
        if self.established_pairs(evidence):
            return CheckResult(Status.FLAGGED, f"Yes. {change} {effect.in_words()}.")
        if not effect.is_testable:
            return CheckResult(Status.NOT_CHECKED, "Unknown. All of its runs are the same run, which allows no test.")
        # A large effect that is not significant leaves the question open, unless this check calls any change large.
        if self.is_large(effect) and self.min_error_factor > 1:
            sentence = f"Perhaps. {change} {effect.in_words()}, but that could be luck. More runs would tell."
            return CheckResult(Status.NOT_CHECKED, sentence)
        if self.all_changes and not _stands_out(evidence, pair):
            return CheckResult(Status.PASSED, f"No. {self.all_changes} made no clear difference.")
        return CheckResult(Status.PASSED, self._passed_answer(change, effect, _stands_out(evidence, pair)))

    def _passed_answer(self, change: str, effect: Effect, stands_out: bool) -> str:
        """Word the answer for an optimiser that passes. It tells a small effect from none, and from an unclear one."""
        if effect.size < _TINY_SIZE and effect.max_size < _NARROW_SIZE:
            return f"No. {change} made almost no difference ({effect.as_percentage()})."

        min_factor = self.min_factor(effect)
        if not stands_out:
            if min_factor > 1 and effect.max_size >= min_factor:
                doubt = f"But its runs vary so much that the true difference could be {format_times(effect.max_size)}."
                return f"Probably not. {change} made no clear difference. {doubt}"
            return f"No. {change} made no clear difference."
        if not self.goes_in_direction(effect):
            return f"No, the opposite. {change} {effect.in_words()}."
        if effect.size < min_factor:
            limit = f"That is small: only a change of {min_factor:g} times or more counts as a {self.kind}."
            return f"Only a little. {change} {effect.in_words()}. {limit}"
        doubt = "A card makes many comparisons, so a few differ by chance."
        return f"Probably not. {change} {effect.in_words()}, but that could be luck. {doubt}"

    def main_pair(self, evidence: Evidence) -> ConditionPair:
        """Return the pair that the answer speaks of: the largest established effect, or else the clearest."""
        candidates = self.established_pairs(evidence) or list(evidence.effects)
        return max(candidates, key=lambda pair: (_stands_out(evidence, pair), evidence.effects[pair].size))

    def established_pairs(self, evidence: Evidence) -> list[ConditionPair]:
        """Return the pairs whose effect is both large and significant."""
        large_pairs = [pair for pair, effect in evidence.effects.items() if self.is_large(effect)]
        return [pair for pair in large_pairs if evidence.is_significant(pair)]

    def is_large(self, effect: Effect) -> bool:
        """Return whether an effect goes in this check's direction, and reaches its factor."""
        return self.goes_in_direction(effect) and effect.size >= self.min_factor(effect)

    def min_factor(self, effect: Effect) -> float:
        """Return the size from which this effect counts."""
        return _MIN_EVALUATIONS_FACTOR if effect.measure is Measure.EVALUATIONS else self.min_error_factor

    def goes_in_direction(self, effect: Effect) -> bool:
        """Return whether an effect goes in the direction that this check asks about."""
        if self.direction is Direction.WORSE:
            return effect.factor.value >= 1
        if self.direction is Direction.BETTER:
            return effect.after_ranks_better
        return True

    def charted_pairs(self, evidence: Evidence) -> list[ConditionPair]:
        """Return the pairs whose runs the chart shows."""
        return list(evidence.effects)

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Show a strip for each condition. They share an axis, so they show errors if any pair compares errors."""
        if not evidence.effects:
            return None
        effects = {pair: evidence.effects[pair] for pair in self.charted_pairs(evidence)}
        strips: dict[str, Floats] = {}
        if all(effect.measure is Measure.EVALUATIONS for effect in effects.values()):
            for pair, effect in effects.items():
                strips[label_of(pair.before)] = effect.before
                strips[label_of(pair.after)] = effect.after
            return StripChart(strips, "evaluations (fewer is better)")
        for pair in effects:
            for condition in pair:
                strips[label_of(condition)] = floored_errors(evidence.runs[condition])
        return StripChart(strips, "error (less is better)")


def _stands_out(evidence: Evidence, pair: ConditionPair) -> bool:
    """Say whether an effect is significant, or at least has an interval that excludes 1."""
    return evidence.is_significant(pair) or evidence.effects[pair].is_clear


def label_of(condition: Condition) -> str:
    """Return the words by which charts and answers know a condition."""
    return condition.label or condition.name


def _describe_in_figures(evidence: Evidence, pair: ConditionPair) -> str:
    """Return a sentence that gives one effect with its interval, and with its p-value if it was tested."""
    sentence = f"From “{label_of(pair.before)}” to “{label_of(pair.after)}”, {evidence.effects[pair].in_figures()}"
    if pair in evidence.p_values:
        test = evidence.p_values[pair]
        sentence += f", {format_p_value(test.p, test.is_upper_bound)}"
    return sentence + "."
