"""The tables of a comparison on one problem: its estimates and its tests, each with the name of its method.

A *side* is one algorithm with its runs. A *criterion* is what a pair of sides is tested on: "feasible", "success",
"mean" or "rank". A12 is the chance that a run of the first side ends better than a run of the second.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import pair_verdict
from swarmlens.analysis.samples.feasibility import HOW_INFEASIBLE_RUNS_COUNT, any_infeasible
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import (
    format_number,
    format_ordinal,
    format_p_digits,
    format_percent,
    format_percentage_points,
    pluralise,
)
from swarmlens.display.reports.document import Table
from swarmlens.stats import classical
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.stats.permutation import PValue

_MAX_SIDES_AS_COLUMNS = 3
_format_a12 = partial(format_number, digits=3)


def format_estimate(estimate: Estimate | None, format_value: Callable[[float], str] = format_number) -> str:
    """Write an estimate as "value [low, high]", or as the value alone if it has no interval. None reads "n/a"."""
    if estimate is None:
        return "n/a"
    value = format_value(estimate.value)
    if math.isnan(estimate.low):
        return value
    return f"{value} [{format_value(estimate.low)}, {format_value(estimate.high)}]"


class _Statistic(NamedTuple):
    """One line of the table of estimates."""

    name: str
    interval_method: str
    format_for_side: Callable[[Side], str]


def estimates_table(comparison: Comparison) -> Table:
    """Tabulate each side's estimates. A side has a column, or a row if there are many sides."""
    sides = comparison.sides
    lines = [["", *(side.sample.title for side in sides), "Interval"]]
    for statistic in _statistics(comparison):
        cells = [statistic.format_for_side(side) for side in sides]
        lines.append([statistic.name, *cells, statistic.interval_method])
    if len(sides) > _MAX_SIDES_AS_COLUMNS:
        lines = [list(column) for column in zip(*lines, strict=True)]

    caption = (
        "Brackets hold 95 % intervals, unless another level is stated. An end is ∞ where there are too few runs to "
        "find it. No interval allows for rare results that no run has shown."
    )
    if any_infeasible(sides):
        caption = f"{HOW_INFEASIBLE_RUNS_COUNT} {caption}"
    if not comparison.is_planned:
        caption += " The number of runs was not fixed beforehand, so only a success rate's interval can be trusted."
    return Table(lines[0], lines[1:], caption)


def _statistics(comparison: Comparison) -> list[_Statistic]:
    """List the statistics that this comparison has, in the order of the table."""
    has_tolerance = comparison.tolerance is not None
    statistics = [_Statistic("Runs", "", lambda side: f"{len(side):,}")]
    if any_infeasible(comparison.sides):
        statistics.append(_Statistic("Feasible", "Wilson", _format_feasible_rate))
    if has_tolerance:
        if comparison.is_planned:
            method = "Wilson"
        else:
            method = f"{format_percent(1 - comparison.band_alpha)} confidence sequence"
        statistics.append(_Statistic("Success rate", method, _format_success_rate))
    statistics += [
        _Statistic("Mean", "bootstrap-t", lambda side: format_estimate(side.mean)),
        _Statistic("Standard deviation", "none is reliable", lambda side: format_number(side.sd)),
        _Statistic("Median", "order statistics", lambda side: format_estimate(side.median)),
        _quantile("Lower quartile", 0.25),
        _quantile("Upper quartile", 0.75),
        _quantile(f"{format_ordinal(round(comparison.percentile))} percentile", comparison.percentile / 100),
    ]
    if any(side.expected_running_time for side in comparison.sides):
        goal = "target" if has_tolerance else format_number(SOLVED_ERROR)
        statistics.append(_Statistic(f"Evaluations to {goal}", "Wilson and t, joined", _format_running_time))
    return statistics


def _quantile(name: str, share: float) -> _Statistic:
    return _Statistic(name, "order statistics", lambda side: format_estimate(side.quantile(share)))


def _format_feasible_rate(side: Side) -> str:
    return f"{format_estimate(side.feasible_rate, format_percent)}, {pluralise(len(side.feasible_values), 'run')}"


def _format_success_rate(side: Side) -> str:
    return f"{format_estimate(side.success_rate, format_percent)}, {pluralise(side.success_count, 'run')}"


def _format_running_time(side: Side) -> str:
    return format_estimate(side.expected_running_time)


class _TestRow(NamedTuple):
    """One row of the table of tests."""

    criterion: str
    test: str
    effect_size: str
    p: str = ""
    holm_p: str = ""
    outcome: str = ""


def tests_table(comparison: Comparison, pair: Pair) -> Table | None:
    """Tabulate the tests of one pair, or return None if no test may be run.

    The tests that decide come first. Those after them decide nothing, and are given because papers often report them.
    """
    if pair.untestable_reason or not comparison.allows_tests:
        return None
    rows = [_deciding_test_row(comparison, pair, criterion) for criterion in pair.criteria]
    rows.append(_mann_whitney_row(pair))
    welch = classical.welch_test(pair.a.values, pair.b.values)
    if welch is not None:
        rows.append(_welch_row(pair, welch))

    a = pair.a.name
    b = pair.b.name
    caption = (
        f"Differences are {a} minus {b}, with 95 % intervals (Newcombe, bootstrap-t). A12 is the chance that a run "
        f"of {a} ends better than one of {b}. All p-values are two-sided; only those after Holm's correction decide."
    )
    header = ["Criterion", "Test", "Effect size", "p", "After Holm", "Outcome"]
    return Table(header, [list(row) for row in rows], caption)


def _deciding_test_row(comparison: Comparison, pair: Pair, criterion: str) -> _TestRow:
    """Describe the test of one criterion, with its p-value before and after Holm's correction."""
    if criterion == "feasible":
        difference = format_estimate(pair.feasible_rate_difference, format_percentage_points)
        row = _TestRow("Feasible", "Fisher", f"{difference} points")
    elif criterion == "success":
        difference = format_estimate(pair.success_rate_difference, format_percentage_points)
        row = _TestRow("Success", "Fisher", f"{difference} points")
    elif criterion == "mean":
        row = _TestRow("Mean", "studentised permutation and bootstrap-t", format_estimate(pair.mean_difference))
    else:
        row = _TestRow("Ranks", "Brunner-Munzel", f"A12 = {format_estimate(pair.a12, _format_a12)}")

    result = pair.deciding_test(criterion)
    if result is None:
        reason = "a run is infeasible" if pair.has_infeasible_runs else "a value is infinite"
        return row._replace(test=f"none: {reason}", outcome="decides nothing")
    leaders = comparison.established_leaders(pair)
    verb = "is ahead" if comparison.leader_by_more_evaluations(pair) else "wins"
    return row._replace(
        test=f"{row.test} ({result.method})",
        p=format_p_digits(result.p, result.is_upper_bound),
        holm_p=format_p_digits(comparison.holm_p_values[pair, criterion], result.is_upper_bound),
        outcome=f"{leaders[criterion].name} {verb}" if criterion in leaders else "not established",
    )


def _mann_whitney_row(pair: Pair) -> _TestRow:
    u, result = pair.mann_whitney
    decimals = 0 if u == round(u) else 1  # a tie counts a half
    p = format_p_digits(result.p, result.is_upper_bound)
    return _TestRow("Ranks", f"Mann-Whitney ({result.method})", f"U = {u:,.{decimals}f}", p, outcome="for the record")


def _welch_row(pair: Pair, result: PValue) -> _TestRow:
    """Describe Welch's t-test. In place of an effect size, the row checks the test's assumption of normal values."""
    normality_p_values = [classical.normality_p_value(side.values) for side in (pair.a, pair.b)]
    normality = "normality (Shapiro-Wilk p): " + ", ".join(format_number(p, 2) for p in normality_p_values)
    outcome = "for the record" if all(p >= ALPHA for p in normality_p_values) else "its assumptions fail"
    return _TestRow("Mean", "Welch's t", normality, format_p_digits(result.p, result.is_upper_bound), outcome=outcome)


def pairs_table(comparison: Comparison) -> Table:
    """Tabulate a comparison of three or more sides, with a row for each pair."""
    most_criteria = max((pair.criteria for pair in comparison.pairs), key=len)  # only some pairs may test feasibility
    tested_criteria = most_criteria if comparison.allows_tests else ()
    rows = []
    for pair in comparison.pairs:
        a12 = "n/a" if pair.untestable_reason else _format_a12(pair.a12.value)
        p_values = [_format_holm_p(comparison, pair, criterion) for criterion in tested_criteria]
        disagree = "yes" if pair.criteria_disagree else "no"
        rows.append([pair.a.name, pair.b.name, a12, *p_values, disagree, _describe_winner(comparison, pair)])

    p_headings = [f"{criterion.capitalize()}: p" for criterion in tested_criteria]
    header = ["First", "Second", "A12", *p_headings, "Criteria disagree", "Winner"]
    caption = "A12 is the chance that a run of the first ends better than one of the second."
    if tested_criteria:
        caption += " All p-values are after Holm's correction over the whole table."
    return Table(header, rows, caption)


def _format_holm_p(comparison: Comparison, pair: Pair, criterion: str) -> str:
    """Write a pair's corrected p-value for one criterion, or "n/a" if that was not tested."""
    result = None if pair.untestable_reason else pair.deciding_test(criterion)
    if result is None:
        return "n/a"
    return format_p_digits(comparison.holm_p_values[pair, criterion], result.is_upper_bound)


def _describe_winner(comparison: Comparison, pair: Pair) -> str:
    """Name the winner of a pair, or say why it has none."""
    verdict = pair_verdict(comparison, pair)
    if verdict.winner:
        return verdict.winner
    if verdict.kind == "reversal":
        return "reversal"
    if comparison.leader_by_more_evaluations(pair):
        return "none: the budgets may differ"
    return pair.untestable_reason or "not established"
