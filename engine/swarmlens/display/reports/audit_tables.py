"""The two tables that judge how an experiment was made: the audit, and Clerc's five rules for comparing optimisers.

The audit asks the questions that a careful reviewer would ask. Each question and each rule is a function that takes a
comparison and gives an `AuditAnswer`. Over several problems, a table shows the gravest answer.
"""

from collections.abc import Callable, Mapping

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.many_problems.table_audit import answer_question, audit_answers
from swarmlens.analysis.one_problem import audit
from swarmlens.analysis.one_problem.audit import AuditAnswer
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.display.reports.document import Table


def _uses_several_criteria(comparison: Comparison) -> AuditAnswer:
    """Judge whether the report can give more than one figure for each algorithm."""
    if all(sample.printed and "median" in dict(sample.printed.others) for sample in comparison.samples):
        return AuditAnswer("fine", "The mean and the median are given.")
    if any(sample.is_from_printed_table for sample in comparison.samples):
        return AuditAnswer("caution", "The table gives means, but not every median or success rate.")
    if any(len(side) < 2 for side in comparison.sides):
        return AuditAnswer("caution", "Only one figure is given for an algorithm.")
    if comparison.tolerance is None:
        return AuditAnswer("fine", "The mean and quantiles are given.")
    return AuditAnswer("fine", "The mean, quantiles and success are given.")


def _performs_a_test(comparison: Comparison) -> AuditAnswer:
    """Judge whether every pair of algorithms gets a valid statistical test."""
    if not comparison.pairs:
        return AuditAnswer("unknown", "There is nothing to compare with.")
    if comparison.lacks_runs:
        return AuditAnswer("caution", "The figures in the table allow no test.")
    for pair in comparison.pairs:
        if pair.untestable_reason:
            return AuditAnswer("caution", f"No test applies: {pair.untestable_reason}")
    if comparison.allows_tests:
        return AuditAnswer("fine", "One family of tests, corrected by Holm's method.")
    if all(comparison.established_leaders(pair) for pair in comparison.pairs):
        return AuditAnswer("fine", "On success only, by confidence sequences.")
    return AuditAnswer("caution", "The result is exploratory: confirm it on new seeds, at a count fixed beforehand.")


_RULES: dict[str, Callable[[Comparison], AuditAnswer]] = {
    "1. Never trust biased problems": audit.answer_optimum,
    "2. Let the estimate converge": audit.answer_precision,
    "3a. Use several criteria": _uses_several_criteria,
    "3b. Perform a statistical test": _performs_a_test,
    "4. State the word size": audit.answer_word_size,
    "5. State the generator": audit.answer_generator,
}
_RULE_MARKS = {"fine": "met", "caution": "not met", "unknown": "unknown"}


def rules_table(problems: Mapping[str, Comparison], tested_across: bool = False) -> Table:
    """Say whether the comparisons on these problems meet each of Clerc's rules, and why.

    `tested_across` means that the ranks were tested across the problems, which meets the rule about tests by itself.
    """
    printed_table = PrintedTable(problems)
    rows = []
    for rule, judge in _RULES.items():
        if tested_across and judge is _performs_a_test:
            answer = AuditAnswer("fine", "Friedman's test across the problems, then corrected tests of pairs.")
        elif printed_table.tests and judge is _performs_a_test:
            answer = AuditAnswer("fine", "Welch's test on the printed figures, corrected by Holm's method.")
        else:
            answer = answer_question(printed_table, judge)
        rows.append([rule, _RULE_MARKS[answer.state], answer.found])
    return Table(["Rule", "", "Why"], rows)


def audit_table(problems: Mapping[str, Comparison]) -> Table:
    """Answer each of the audit's questions for the comparisons on these problems, with advice where it is needed."""
    rows = []
    for question, answer in audit_answers(problems).items():
        rows.append([question, answer.state, answer.found, answer.advice])
    return Table(["Question", "", "Finding", "What to do"], rows)
