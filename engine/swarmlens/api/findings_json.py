"""A comparison as plain data, for JSON. The keys are public, so they never change."""

from collections.abc import Sequence
from typing import Any

from swarmlens.analysis.many_problems.printed_table import WelchTest
from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.many_problems.table_audit import audit_answers
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples.feasibility import any_infeasible
from swarmlens.analysis.samples.side import Side
from swarmlens.api.tables import standard_deviation
from swarmlens.base.wording import json_number


def findings_as_dict(suite: SuiteComparison, notes: list[str]) -> dict[str, Any]:
    """Return the figures of each problem, followed by the conclusions. A single problem's figures are not nested."""
    conclusions = _conclusions(suite, notes)
    by_problem = {}
    for name, comparison in suite.problems.items():
        welch_tests = [test for test in suite.printed_table.tests if test.problem == name]
        with_feasible = any_infeasible(comparison.sides)
        by_problem[name] = {
            "algorithms": {side.name: _algorithm_figures(side, with_feasible) for side in comparison.sides},
            "pairs": [_pair_figures(comparison, pair, welch_tests) for pair in comparison.pairs],
        }

    if suite.only_comparison:
        (figures,) = by_problem.values()
        return figures | conclusions
    return {"friedman": _rank_figures(suite), "problems": by_problem} | conclusions


def _conclusions(suite: SuiteComparison, notes: list[str]) -> dict[str, Any]:
    """Return the verdict and the audit. Curves add who leads when, and a paper's table adds what is doubtful."""
    conclusions: dict[str, Any] = {"verdict": str(suite.verdict), "winner": suite.verdict.winner, "understood": notes}
    conclusions["audit"] = {question: answer._asdict() for question, answer in audit_answers(suite.problems).items()}
    has_curves = bool(suite.anytime.timed_problems)
    has_one_problem = bool(suite.only_comparison)
    if has_curves and not has_one_problem:
        conclusions["lead"] = suite.anytime.lead.sentence
    if suite.printed_table.has_cells:
        conclusions["impossible"] = [cell._asdict() for cell in suite.printed_table.impossible_cells]
    if suite.printed_table.tests:
        conclusions["unsupported_marks"] = [
            {"problem": test.problem, "algorithm": test.a.name} for test in suite.printed_table.unsupported_tests
        ]
    return conclusions


def _algorithm_figures(side: Side, with_feasible: bool) -> dict[str, Any]:
    """Return the statistics of one algorithm's runs on one problem, with the share of feasible runs if it is wanted."""
    figures = {
        "runs": len(side),
        "missing": side.missing_count,
        "mean": json_number(side.mean_value),
        "median": json_number(side.median.value),
        "sd": json_number(standard_deviation(side)),
        "successes": None if side.successes is None else side.success_count,
    }
    if with_feasible:
        figures["feasible"] = json_number(side.feasible_share)
    if side.expected_running_time:
        figures["running_time"] = json_number(side.expected_running_time.value)
    return figures


def _pair_figures(comparison: Comparison, pair: Pair, welch_tests: Sequence[WelchTest]) -> dict[str, Any]:
    """Return the tests between two algorithms on one problem. A test that was not made is None.

    `welch_tests` are made where a paper's table gives only means and standard deviations. They then decide.
    """
    winner = comparison.winner(pair)
    figures: dict[str, Any] = {
        "a": pair.a.name,
        "b": pair.b.name,
        "mann_whitney_u": None,
        "mann_whitney_p": None,
        "fisher_p": None,
        "holm_p": None,
        "criteria_disagree": pair.criteria_disagree,
        "winner": None if winner is None else winner.name,
    }
    if comparison.allows_tests and not pair.untestable_reason:
        u_statistic, p_value = pair.mann_whitney
        figures["mann_whitney_u"] = u_statistic
        figures["mann_whitney_p"] = p_value.p
        if "success" in pair.criteria:
            figures["fisher_p"] = pair.tests["success"].p
        figures["holm_p"] = {criterion: comparison.holm_p_values[pair, criterion] for criterion in pair.criteria}

    for test in welch_tests:
        if {test.a, test.b} == {pair.a, pair.b}:
            figures["welch_p"] = test.p
            figures["holm_p"] = {"mean": test.holm_p}
            figures["winner"] = test.winner.name if test.winner else None
    return figures


def _rank_figures(suite: SuiteComparison) -> dict[str, Any] | None:
    """Return Friedman's test across the problems, or None if the algorithms cannot be ranked.

    If the number of runs was not planned, there are ranks but no p-values.
    """
    if not suite.is_rankable:
        return None
    statistic, p_value = suite.friedman
    return {
        "statistic": statistic,
        "p": p_value.p if suite.is_planned else None,
        "problems": len(suite.costs),  # it has a row for each problem that is ranked
        "mean_ranks": dict(zip(suite.names, suite.mean_ranks.tolist(), strict=True)),
        "pairs": _post_hoc_figures(suite) if suite.is_planned else [],
    }


def _post_hoc_figures(suite: SuiteComparison) -> list[dict[str, Any]]:
    """Return the test of each pair of algorithms across the problems, with its winner if it has one."""
    figures = []
    for (a, b), (p, _) in zip(suite.pairs, suite.pair_tests, strict=True):
        winner = None
        if suite.beats[a, b]:
            winner = suite.names[a]
        elif suite.beats[b, a]:
            winner = suite.names[b]
        figures.append({"a": suite.names[a], "b": suite.names[b], "p": p, "winner": winner})
    return figures
