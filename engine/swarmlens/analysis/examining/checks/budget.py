"""The check that an optimiser goes on searching until it has solved the problem or spent its budget."""

from swarmlens.analysis.examining.checks.check import Check, CheckPlan, CheckResult, Evidence, Kind, Status
from swarmlens.analysis.examining.conditions import as_set, on_rastrigin, quote_names
from swarmlens.analysis.samples.early_stops import runs_that_gave_up
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import wilson_interval


class BudgetCheck(Check):
    """Counts the runs that gave up, under every condition on the card. One such run is enough for a flag."""

    key = "budget"
    kind = Kind.TRAIT
    question = "Does it stop early, with evaluations left to spend?"
    finding = "stops early"
    advice = (
        "Look for a fixed number of iterations, or a stopping rule of its own. To compare it fairly, let it go on or "
        "restart until problem.budget is spent."
    )
    method = "A run stops early if it returns with the problem unsolved and over a tenth of its budget left."
    rule = "Birattari and Dorigo: equal effort"

    def plan(self, base: Recipe) -> CheckPlan:
        """Ask for two conditions, so that there are runs to count even if no other check is made."""
        return CheckPlan([as_set(base), on_rastrigin(base)])

    def judge(self, evidence: Evidence) -> CheckResult:
        counts = {condition.name: int(runs_that_gave_up(runs).sum()) for condition, runs in evidence.all_runs.items()}
        stopped = sum(counts.values())
        run_count = sum(len(runs) for runs in evidence.all_runs.values())
        share = wilson_interval(stopped, run_count)
        figures = {"stopped_early": stopped, "runs": run_count}
        if not stopped:
            return CheckResult(Status.PASSED, f"No. None of its {run_count:,} runs stopped early.", share, figures)

        sentence = f"Yes. {stopped:,} of its {run_count:,} runs stopped early, with the problem unsolved."
        affected = [name for name, count in counts.items() if count]
        return CheckResult(Status.FLAGGED, sentence, share, figures, [f"That was under {quote_names(affected)}."])
