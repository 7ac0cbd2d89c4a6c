"""The check that an optimiser goes on searching until it has solved the problem or spent its budget."""

import numpy as np

from swarmlens.analysis.examining.checks.check import Check, CheckPlan, CheckResult, Evidence, Status, StripChart
from swarmlens.analysis.examining.conditions import as_set, on_rastrigin
from swarmlens.analysis.samples.early_stops import runs_that_gave_up
from swarmlens.base.wording import format_percent, join_words
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import wilson_interval

_MAX_NAMED_CONDITIONS = 3


class BudgetCheck(Check):
    """Counts the runs that gave up, under every condition on the card. One such run is enough for a flag.

    A run gives up if it returns unsolved with over a tenth of its budget left.
    """

    key = "budget"
    question = "Does it spend its budget?"
    fault = "leaves its budget unspent"
    rule = "Birattari and Dorigo: equal effort"
    advice = "Switch its own stopping rule off, or let it restart until the budget is spent."

    def plan(self, base: Recipe) -> CheckPlan:
        """Ask for two conditions, so that there are runs to count even if no other check is made."""
        return CheckPlan([as_set(base), on_rastrigin(base)])

    def judge(self, evidence: Evidence) -> CheckResult:
        gave_up = {condition: int(runs_that_gave_up(runs).sum()) for condition, runs in evidence.all_runs.items()}
        run_count = sum(len(runs) for runs in evidence.all_runs.values())
        share = wilson_interval(sum(gave_up.values()), run_count)
        wasted_points = _describe_wasted_points(evidence)
        if share.value == 0:
            return CheckResult(Status.PASSED, f"Yes: none of {run_count:,} runs gave up early. {wasted_points}", share)

        percentage = f"{format_percent(share.value)} [{format_percent(share.low)}, {format_percent(share.high)}]"
        sentence = f"No: {percentage} of its runs returned unsolved with over a tenth left"
        affected = [condition.name for condition, count in gave_up.items() if count > 0]
        few_are_affected = len(affected) <= _MAX_NAMED_CONDITIONS
        card_has_many_conditions = len(gave_up) > _MAX_NAMED_CONDITIONS
        if few_are_affected and card_has_many_conditions:
            sentence += f" (under {join_words(affected)})"
        return CheckResult(Status.FLAGGED, f"{sentence}. {wasted_points}", share)

    def chart(self, evidence: Evidence) -> StripChart | None:
        """Show the share of its budget that each run spent, all in one strip."""
        if not evidence.all_runs:
            return None
        shares_spent = [runs.table["evaluations"] / runs.recipe.budget for runs in evidence.all_runs.values()]
        return StripChart({"all runs": np.concatenate(shares_spent)}, "budget spent", is_share=True)


def _describe_wasted_points(evidence: Evidence) -> str:
    """Return a sentence on the points that were moved back into the box, and on those that were evaluated before."""
    clamped = sum(runs.table["clamped"].sum() for runs in evidence.all_runs.values())
    evaluated = sum(runs.table["evaluations"].sum() for runs in evidence.all_runs.values())
    sentence = f"{format_percent(clamped / max(evaluated, 1))} of its points were clamped to the box"
    if evidence.sampling_bias is not None:
        sentence += f", and {format_percent(evidence.sampling_bias.repeated_share)} repeat an earlier one"
    return sentence + "."
