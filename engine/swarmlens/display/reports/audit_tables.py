"""Clerc's five rules and the audit, each marked from the facts."""

from collections.abc import Callable, Mapping

from swarmlens.analysis.one_problem import audit
from swarmlens.analysis.one_problem.audit import AuditAnswer
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.display.reports.document import Table


def _several_criteria(comparison: Comparison) -> AuditAnswer:
    if any(len(side) < 2 for side in comparison.sides):
        return AuditAnswer("caution", "Only one figure is given for an algorithm.")
    return AuditAnswer(
        "fine", f"The mean{' and quantiles' if comparison.tolerance is None else ', quantiles and success'} are given."
    )


def _tested(comparison: Comparison) -> AuditAnswer:
    if not comparison.pairs:
        return AuditAnswer("unknown", "There is nothing to compare with.")
    if blocked := next((pair.untestable_reason for pair in comparison.pairs if pair.untestable_reason), None):
        return AuditAnswer("caution", f"No test applies: {blocked}")
    if comparison.allows_tests:
        return AuditAnswer("fine", "One family of tests, corrected by Holm's method.")
    if all(comparison.established_leaders(pair) for pair in comparison.pairs):
        return AuditAnswer("fine", "On success only, by confidence sequences.")
    return AuditAnswer("caution", "The result is exploratory: confirm it on new seeds, at a count fixed beforehand.")


RULES: dict[str, Callable[[Comparison], AuditAnswer]] = {
    "1. Never trust biased problems": audit.optimum,
    "2. Let the estimate converge": audit.precise,
    "3a. Use several criteria": _several_criteria,
    "3b. Perform a statistical test": _tested,
    "4. State the word size": audit.word_size,
    "5. State the generator": audit.generator,
}


def rules_table(problems: Mapping[str, Comparison], tested_across: bool = False) -> Table:
    marks = {"fine": "met", "caution": "not met", "unknown": "unknown"}
    found = {rule: audit.answer_over_problems(problems, question) for rule, question in RULES.items()}
    if tested_across:
        found["3b. Perform a statistical test"] = AuditAnswer(
            "fine", "Friedman's test across the problems, then corrected tests of pairs."
        )
    return Table(["Rule", "", "Why"], [[rule, marks[each.state], each.found] for rule, each in found.items()])


def audit_table(problems: Mapping[str, Comparison]) -> Table:
    rows = [[question, *audit.answer_over_problems(problems, answer)] for question, answer in audit.QUESTIONS.items()]
    return Table(["Question", "", "Finding", "What to do"], rows)
