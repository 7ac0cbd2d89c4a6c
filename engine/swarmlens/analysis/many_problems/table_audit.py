"""The audit's answers where a table gives one figure for each algorithm and problem, and not the runs behind it."""

from collections.abc import Callable, Mapping

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.one_problem import audit
from swarmlens.analysis.one_problem.audit import AuditAnswer
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.base import options
from swarmlens.base.wording import join_words, pluralise

Question = Callable[[Comparison], AuditAnswer]

_ASK_FOR_RUNS = "Ask for the result of every run."


def audit_answers(problems: Mapping[str, Comparison]) -> dict[str, AuditAnswer]:
    """Answer each of the audit's questions for the comparisons on these problems, whether or not they have runs."""
    table = PrintedTable(problems)
    return {wording: answer_question(table, question) for wording, question in audit.QUESTIONS.items()}


def answer_question(table: PrintedTable, question: Question) -> AuditAnswer:
    """Put one of the audit's questions to all of a table's problems, and return the gravest answer."""
    without_runs: dict[Question, Question] = {
        audit.answer_precision: _answer_precision,
        audit.answer_criteria: lambda comparison: _answer_by_other_figure(table, comparison, "median"),
        audit.answer_significance: lambda _: _answer_significance(table),
        audit.answer_best_run: lambda comparison: _answer_by_other_figure(table, comparison, "best"),
        audit.answer_rounding_floor: _answer_rounding_floor,
        audit.answer_seeds: _answer_seeds,
    }

    def answer(comparison: Comparison) -> AuditAnswer:
        if comparison.lacks_runs and question in without_runs:
            return without_runs[question](comparison)
        return question(comparison)

    return audit.answer_over_problems(table.problems, answer)


def _answer_precision(_: Comparison) -> AuditAnswer:
    return AuditAnswer("unknown", "The figures in a table give no reliable interval.", _ASK_FOR_RUNS)


def _answer_seeds(_: Comparison) -> AuditAnswer:
    return AuditAnswer("unknown", "The table does not state the seeds.", "Ask how the seeds were chosen.")


def _answer_rounding_floor(comparison: Comparison) -> AuditAnswer:
    """Answer whether the table's figures pile up on a round number."""
    answer = audit.answer_rounding_floor(comparison)
    if answer.state == "fine":
        return answer._replace(found="No figures in the table pile up at zero or at a power of ten.")
    return answer


def _answer_significance(table: PrintedTable) -> AuditAnswer:
    """Answer whether Welch's test establishes a difference in every pair that the table lets us test."""
    if table.needs_number_of_runs:
        advice = f"Give it with {options.RUNS_BEHIND_MEANS}."
        return AuditAnswer("unknown", "A test on each problem needs the number of runs behind each mean.", advice)
    if not table.tests:
        advice = "Ask for the result of every run, or for sound means and standard deviations with the number of runs."
        return AuditAnswer("unknown", "These figures allow no test on any single problem.", advice)
    decided_count = sum(test.winner is not None for test in table.tests)
    tally = f"in {decided_count} of {pluralise(len(table.tests), 'tested pair')}, by an approximate test."
    if any(cell.certain for cell in table.impossible_cells):
        answer = f"Impossible cells are not tested. Among the others, a difference is established {tally}"
        return AuditAnswer("caution", answer, "Ask for corrected figures.")
    if decided_count < len(table.tests):
        return AuditAnswer("caution", f"A difference is established {tally}", _ASK_FOR_RUNS)
    return AuditAnswer("fine", f"Yes, {tally}")


def _answer_by_other_figure(table: PrintedTable, comparison: Comparison, statistic: str) -> AuditAnswer:
    """Answer whether the printed "median" or "best" favours the same algorithms as the printed mean."""
    extreme = "max" if comparison.maximise else "min"
    by_statistic = {}
    for side in comparison.sides:
        others = dict(side.sample.printed.others) if side.sample.printed else {}
        if extreme in others:
            others.setdefault("best", others[extreme])
        if statistic not in others or not len(side):
            return AuditAnswer("unknown", f"The table does not give each algorithm's {statistic} value.", _ASK_FOR_RUNS)
        if table.is_impossible(side):
            return AuditAnswer("unknown", f"The figures of {side.name} are impossible.", "Ask for corrected figures.")
        by_statistic[side.name] = comparison.sign * others[statistic].value

    leaders = audit.names_of_lowest(by_statistic)
    mean_leaders = audit.names_of_lowest({side.name: comparison.sign * side.mean_value for side in comparison.sides})
    if leaders == mean_leaders:
        return AuditAnswer("fine", f"No. The printed {statistic} values and means have the same favourite.")
    answer = f"The printed {statistic} values favour {join_words(leaders)}, and the means {join_words(mean_leaders)}."
    return AuditAnswer("caution", answer, "Check on which of them the paper's claims rest.")
