"""The check that the result which an optimiser returns is one that it really found."""

from swarmlens.analysis.examining.checks.check import (
    FAILED_IN_PROBE,
    Check,
    CheckPlan,
    CheckResult,
    Evidence,
    Kind,
    Status,
    not_applicable,
)
from swarmlens.analysis.examining.conditions import Probe, on_rastrigin, on_sphere
from swarmlens.analysis.examining.probes.reported_results import Honesty, Report, collect_reports
from swarmlens.base.wording import digits_to_tell_apart, format_number
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import wilson_interval

_FALSE = (Honesty.FALSE_VALUE, Honesty.FALSE_POSITION)


class ReportedCheck(Check):
    """Compares what a few runs return with what the problem gave them. One false result is enough for a flag."""

    key = "reported"
    kind = Kind.FAULT
    question = "Does it return what it really found?"
    finding = "returns a result that it did not find"
    advice = (
        "Look at where it keeps its best value and position, and at its return line. A position must be copied, as "
        "in best_x = x.copy(), or later moves will change it."
    )
    method = (
        "A few runs are watched on Rastrigin and on Sphere. The returned value must be one that the problem gave, and "
        "the returned position must have that value. A run that ignores its budget may spend ten times as much here, "
        "so that it can return."
    )
    rule = "common practice, and neither of the two papers"

    def impossible_reason(self, base: Recipe) -> str | None:
        if base.chosen_optimiser.is_black_box:
            return None
        return "There is nothing to check, because swarmlens itself keeps the best point of a built-in optimiser."

    def plan(self, base: Recipe) -> CheckPlan:
        conditions = [on_rastrigin(base), on_sphere(base)]
        return CheckPlan(conditions, probes=[Probe(collect_reports, condition) for condition in conditions])

    def judge(self, evidence: Evidence) -> CheckResult:
        reports: list[Report] = [report for observation in evidence.observations for report in observation or ()]
        judged = [report for report in reports if report.honesty is Honesty.TRUE or report.honesty in _FALSE]
        false_reports = [report for report in judged if report.honesty in _FALSE]
        if not false_reports and None in evidence.observations:
            return FAILED_IN_PROBE
        if not judged:
            if any(report.honesty is Honesty.NO_VALUE for report in reports):
                return not_applicable("There is nothing to check, because it returns no value.")
            return not_applicable("There is nothing to check, because it goes on until it is stopped.")

        share = wilson_interval(len(false_reports), len(judged))
        figures: dict[str, float] = {"false_results": len(false_reports), "runs": len(judged)}
        if not false_reports:
            sentence = f"Yes. All {len(judged)} runs that were watched returned a result that they had found."
            return CheckResult(Status.PASSED, sentence, share, figures)

        example = false_reports[0]
        truth = example.best_value if example.honesty is Honesty.FALSE_VALUE else example.position_value
        digits = digits_to_tell_apart(example.reported_value, truth)
        sentence = f"No. {len(false_reports)} of {len(judged)} runs returned a false result. "
        sentence += f"One returned the value {format_number(example.reported_value, digits)}"
        if example.honesty is Honesty.FALSE_VALUE:
            sentence += f", which it never found. Its best was {format_number(truth, digits)}."
        else:
            sentence += f" with a position whose true value is {format_number(truth, digits)}."
        figures |= {"reported_value": example.reported_value, "true_value": truth}
        return CheckResult(Status.FLAGGED, sentence, share, figures)
