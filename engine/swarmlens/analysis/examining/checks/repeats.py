"""The check that a run follows from its seed, and from nothing else."""

import numpy as np

from swarmlens.analysis.examining.checks.check import Check, CheckPlan, CheckResult, Evidence, Status, StripChart
from swarmlens.analysis.examining.conditions import Condition, as_set_except
from swarmlens.analysis.examining.effect import are_all_alike, floored_errors
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import wilson_interval

_ROUNDING = 1e-9  # the relative difference up to which two convergence curves count as the same


class RepeatsCheck(Check):
    """Makes the same runs twice. The same seed must give the same run, and different seeds must give different runs."""

    key = "repeats"
    question = "Does a seed decide the run?"
    fault = "does not follow the seed that it is given"
    rule = "Clerc's Rule 5"
    advice = "Draw every random number from rng, and set no seed of your own."

    def plan(self, base: Recipe) -> CheckPlan:
        # All runs share one instance of the problem, so that only their seeds can make them differ.
        first = as_set_except(base, "one seed", instances=None)
        again = Condition("that seed again", first.settings, shares_seed_with=first)
        return CheckPlan([first, again])

    def judge(self, evidence: Evidence) -> CheckResult:
        first, again = evidence.runs.values()
        is_comparable = (first.table["evaluations"] > 0) & (again.table["evaluations"] > 0)
        compared = int(is_comparable.sum())
        if compared == 0:
            return CheckResult(Status.NOT_CHECKED, "It evaluated no point.")
        if "noisy" in first.remarks:
            return CheckResult(Status.NOT_CHECKED, "The problem itself gives other values each time.")

        # Does the same seed give the same run?
        is_same = np.isclose(first.table["curve"], again.table["curve"], rtol=_ROUNDING, atol=0).all(axis=1)
        differing = int((is_comparable & ~is_same).sum())
        share_differing = wilson_interval(differing, compared)
        if differing:
            sentence = f"No: with the same seeds, {differing} of {compared} runs went another way."
            return CheckResult(Status.FLAGGED, sentence, share_differing)

        # Do different seeds give different runs?
        all_alike = are_all_alike(first)
        if all_alike and first.table["first_hit"][0] == 1:  # the runs succeeded at their very first evaluation
            return CheckResult(Status.NOT_CHECKED, "Its first point solves this problem, so no seed can show.")
        if all_alike or first.is_repeat.any():
            copies = len(first) - 1 if all_alike else int(first.is_repeat.sum())
            sentence = f"No: with different seeds, {copies} of {len(first)} runs only repeat another."
            return CheckResult(Status.FLAGGED, sentence, wilson_interval(copies, len(first)))

        sentence = f"Yes: all {compared} runs repeat from their seeds, and other seeds differ."
        return CheckResult(Status.PASSED, sentence, share_differing)

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Show the errors of both sets of runs. The two strips look the same if the runs repeat."""
        strips = {condition.name: floored_errors(runs) for condition, runs in evidence.runs.items() if len(runs)}
        return StripChart(strips, "error") if strips else None
