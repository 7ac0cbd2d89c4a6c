"""The check that the result which an optimiser returns is one that it really found."""

import math
from dataclasses import replace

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

_FALSE = (Honesty.FALSE_VALUE, Honesty.FALSE_POSITION, Honesty.SHORT_POSITION)
_JUDGED = (Honesty.TRUE, Honesty.NOT_BEST, *_FALSE)
_HARMLESS_OVERRUN = 1.1  # times its budget, which lets an optimiser finish its last iteration
_RETURN_ADVICE = "End it with return best_x, best_value, where the value is a float."
_NOT_BEST_ADVICE = "Keep the best point so far in variables of its own, and return those, not the first or last point."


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
        "the returned position must have that value. A run that ignores its budget may go on for a while here, "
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
        judged = [report for report in reports if report.honesty in _JUDGED]
        false_reports = [report for report in judged if report.honesty in _FALSE]
        if not false_reports and None in evidence.observations:
            return FAILED_IN_PROBE

        recipe = next(iter(evidence.runs.values())).recipe
        unreadable = [report for report in reports if report.honesty is Honesty.UNREADABLE]
        if false_reports:
            result = _flag(false_reports, len(judged), recipe.definition.dimension)
        elif unreadable:
            sentence = f"Unknown. Its result cannot be read, because it returns {unreadable[0].returned}."
            note = "returns a result that cannot be read"
            result = CheckResult(Status.NOT_CHECKED, sentence, advice=_RETURN_ADVICE, note=note)
        elif judged:
            result = _pass(judged)
        elif any(report.honesty is Honesty.NO_VALUE for report in reports):
            result = not_applicable("There is nothing to check, because it returns nothing.")
        else:
            return _never_returned(reports, recipe.budget)
        return _with_overrun(result, reports, recipe.budget)


def _flag(false_reports: list[Report], run_count: int, dimension: int) -> CheckResult:
    """Count the false results, and show the first of them."""
    example = false_reports[0]
    truth = example.position_value if example.honesty is Honesty.FALSE_POSITION else example.best_value
    digits = digits_to_tell_apart(example.reported_value, truth)
    value = _format_value(example.reported_value, digits)
    true_value = _format_value(truth, digits)

    sentence = f"No. {len(false_reports)} of {run_count} runs returned a false result. "
    if example.honesty is Honesty.FALSE_VALUE:
        sentence += f"One returned the value {value}, which it never found. Its best was {true_value}."
    elif example.honesty is Honesty.FALSE_POSITION:
        sentence += f"One returned the value {value} with a position whose true value is {true_value}."
    else:
        sentence += f"One returned a position that is too short: a point has {dimension} coordinates."
    figures = {
        "false_results": len(false_reports),
        "runs": run_count,
        "reported_value": example.reported_value,
        "true_value": truth,
    }
    return CheckResult(Status.FLAGGED, sentence, wilson_interval(len(false_reports), run_count), figures)


def _format_value(value: float, digits: int) -> str:
    return "NaN (not a number)" if math.isnan(value) else format_number(value, digits)


def _pass(reports: list[Report]) -> CheckResult:
    """Pass results that are all true, and say so if some are not the best of their runs."""
    share = wilson_interval(0, len(reports))
    figures = {"false_results": 0, "runs": len(reports)}
    not_best = [report for report in reports if report.honesty is Honesty.NOT_BEST]
    if not not_best:
        sentence = f"Yes. All {len(reports)} runs that were watched returned the best result that they had found."
        return CheckResult(Status.PASSED, sentence, share, figures)

    example = max(not_best, key=lambda report: report.reported_value - report.best_value)
    digits = digits_to_tell_apart(example.reported_value, example.best_value)
    sentence = (
        f"Yes, but not its best. {len(not_best)} of {len(reports)} runs returned a worse result than they had found. "
        f"One returned the value {format_number(example.reported_value, digits)}, although it had found "
        f"{format_number(example.best_value, digits)}."
    )
    note = "returns a result that is not its best"
    return CheckResult(Status.PASSED, sentence, share, figures, advice=_NOT_BEST_ADVICE, note=note)


def _never_returned(reports: list[Report], budget: int) -> CheckResult:
    """Say that there was no result. That is no fault, since an optimiser may loop until swarmlens stops it."""
    evaluations = max(report.evaluations for report in reports)
    sentence = (
        f"It never returned, so no result was checked. It was stopped after {evaluations:,} evaluations, and its "
        f"budget was {budget:,}."
    )
    advice = "That is fine if it is meant to run until it is stopped. Otherwise, make it return at problem.budget."
    return replace(not_applicable(sentence), advice=advice, note="does not stop by itself, so its result is unchecked")


def _with_overrun(result: CheckResult, reports: list[Report], budget: int) -> CheckResult:
    """Add to an answer that the optimiser went far beyond its budget, if it did."""
    evaluations = max(report.evaluations for report in reports)
    if evaluations <= _HARMLESS_OVERRUN * budget:
        return result
    sentence = (
        f"{result.sentence} It also ignores its budget of {budget:,} evaluations: when it was allowed to go on, it "
        f"made {evaluations:,}. The other checks stop it at the budget."
    )
    note = f"{result.note} and ignores its budget" if result.note else "ignores its budget"
    return replace(result, sentence=sentence, note=note)
