"""The tables of a comparison of algorithms on several problems.

A *side* is one algorithm with its runs on one problem. The *reference* is the algorithm against which the others are
marked: the control if the user named one, and otherwise the first.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.many_problems.anytime import AnytimeResults, RunningTime
from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.many_problems.suite_comparison import POST_HOC_TESTS, SUMMARIES, SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.feasibility import HOW_INFEASIBLE_RUNS_COUNT
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import common_number_format, format_p_digits, format_percent, pluralise
from swarmlens.display.reports.document import CellPosition, Table

# The marks that set an algorithm against the reference on one problem.
_BETTER = "+"
_UNDECIDED = "≈"
_WORSE = "−"
_REVERSAL = "±"  # one criterion is shown to favour the algorithm, and another the reference
_IMPOSSIBLE = "!"  # follows a printed cell whose figures cannot be true

# A p-value below these limits is not computed accurately, so the limit is given as an upper bound.
_SMALLEST_POST_HOC_P = 1e-15
_SMALLEST_WELCH_P = 1e-300


class _CellFigures(NamedTuple):
    """The two figures that sum up a side in a table for a paper. NaN stands for one that is not known."""

    centre: float = math.nan  # the mean or the median
    spread: float = math.nan  # the standard deviation or the interquartile range
    feasible_share: float = 1.0


def paper_table(suite: SuiteComparison) -> Table:
    """Build the table that papers print, with a row for each problem and a column for each algorithm.

    A cell gives the centre and the spread of the runs, and a mark against the reference. Further rows count the marks
    and give the mean ranks.
    """
    reference = suite.control or suite.names[0]
    rows, bold = _rows_of_problems(suite)
    marks = {}
    for row, comparison in enumerate(suite.problems.values()):
        for name, mark in _marks_against(reference, comparison).items():
            marks[row, 1 + suite.names.index(name)] = mark  # column 0 names the problem
    if marks:
        rows.append(_row_of_mark_counts(marks, suite.names, reference))
    if suite.is_rankable:
        rows.append(["Mean rank", *(f"{rank:.3f}" for rank in suite.mean_ranks)])

    caption = _explain_paper_table(suite, reference, set(marks.values())) + _explain_printed_signs(suite)
    return Table(
        ["Problem", *suite.names],
        rows,
        caption=f"{caption} The best of a row is in bold.",
        caption_without_bold=caption,
        bold=frozenset(bold),
        name_columns=1,
        marks=marks | _printed_signs(suite),
    )


def _printed_signs(suite: SuiteComparison) -> dict[CellPosition, str]:
    """Return the mark and the footnote that a paper printed in each cell, followed by our sign if it is impossible."""
    signs = {}
    for row, comparison in enumerate(suite.problems.values()):
        for side in comparison.sides:
            if printed := side.sample.printed:
                text = printed.mark + printed.footnote
                if suite.printed_table.is_impossible(side):
                    text += _IMPOSSIBLE
                if text:
                    signs[row, 1 + suite.names.index(side.name)] = text
    return signs


def _explain_printed_signs(suite: SuiteComparison) -> str:
    """Return sentences, each after a space, that say whose the signs beside printed means are."""
    samples = [sample for comparison in suite.problems.values() for sample in comparison.samples]
    text = ""
    if any(sample.printed and (sample.printed.mark or sample.printed.footnote) for sample in samples):
        text += " The marks beside printed means are the paper's own."
    if any(cell.certain for cell in suite.printed_table.impossible_cells):
        text += f" We add “{_IMPOSSIBLE}” where the figures are impossible."
    return text


def _rows_of_problems(suite: SuiteComparison) -> tuple[list[list[str]], set[CellPosition]]:
    """Return a row for each problem, with all figures in one format, and the cells that are the best of their rows."""
    figures_by_problem = {}
    all_figures: list[float] = []
    for problem, comparison in suite.problems.items():
        by_name = {side.name: _cell_figures(side, suite.summary) for side in comparison.sides}
        figures_by_problem[problem] = [by_name.get(name, _CellFigures()) for name in suite.names]
        for figures in by_name.values():
            all_figures += [figures.centre, figures.spread]
    format_figure = common_number_format(all_figures)

    rows = []
    best_cells = set()
    for row, (problem, cells) in enumerate(figures_by_problem.items()):
        summary = "mean" if suite.lacks_runs else suite.summary  # a printed spread is always an sd
        rows.append([problem, *(_format_cell(figures, format_figure, summary) for figures in cells)])
        if problem not in suite.unranked_reasons:
            sign = suite.problems[problem].sign  # makes lower better
            costs = [sign * _round_as_printed(figures.centre, format_figure) for figures in cells]
            if suite.summary == "mean":  # only those that are feasible most often can have the best mean
                top_share = max(figures.feasible_share for figures in cells)
                is_at_top = [figures.feasible_share == top_share for figures in cells]
                costs = np.where(is_at_top, costs, np.nan).tolist()
            lowest = np.fmin.reduce(costs)  # ignores NaN
            best_cells |= {(row, column) for column, cost in enumerate(costs, 1) if cost == lowest}
    return rows, best_cells


def _cell_figures(side: Side, summary: str) -> _CellFigures:
    """Sum up a side by its "mean" or its "median". A single value has a spread only if a paper printed one with it."""
    share = side.feasible_share if side.infeasible_count else 1.0
    if len(side) < 2:
        printed = side.sample.printed  # the figures from a paper's table, or None for a real run
        return _CellFigures(side.mean_value, printed.sd if printed else math.nan, share)
    if summary == "mean":
        return _CellFigures(side.mean_value, side.sd, share)
    return _CellFigures(side.median.value, side.quantile(0.75).value - side.quantile(0.25).value, share)


def _format_cell(figures: _CellFigures, format_figure: Callable[[float], str], summary: str) -> str:
    """Write a cell as "mean (sd)" or "median [IQR]", or as the centre alone if the spread is not known."""
    centre = format_figure(figures.centre)
    if figures.feasible_share < 1:
        centre = f"{format_percent(figures.feasible_share)} feasible: {centre}"
    if math.isnan(figures.spread):
        return centre
    spread = format_figure(figures.spread)
    return f"{centre} ({spread})" if summary == "mean" else f"{centre} [{spread}]"


def _round_as_printed(value: float, format_figure: Callable[[float], str]) -> float:
    """Round a value to the digits that the table shows, so that figures which look equal count as equal."""
    return float(format_figure(value)) if math.isfinite(value) else value


def _marks_against(reference: str, comparison: Comparison) -> dict[str, str]:
    """Return the mark of each algorithm that can be tested against the reference on this problem."""
    marks = {}
    for pair in comparison.pairs:
        if reference not in (pair.a.name, pair.b.name) or pair.untestable_reason:
            continue
        if comparison.leader_by_more_evaluations(pair):  # no mark would be true
            continue
        rival = pair.b if pair.a.name == reference else pair.a
        winner = comparison.winner(pair)
        if winner is rival:
            marks[rival.name] = _BETTER
        elif winner:
            marks[rival.name] = _WORSE
        elif comparison.is_reversal(pair):
            marks[rival.name] = _REVERSAL
        else:
            marks[rival.name] = _UNDECIDED
    return marks


def _row_of_mark_counts(marks: Mapping[CellPosition, str], names: list[str], reference: str) -> list[str]:
    """Count each algorithm's marks, as in "5/4/3". Reversals get a fourth count only if the table has any."""
    counted_marks = [_BETTER, _UNDECIDED, _WORSE]
    if _REVERSAL in marks.values():
        counted_marks.append(_REVERSAL)
    row = ["/".join(counted_marks)]
    for column, name in enumerate(names, 1):
        marks_in_column = [mark for (_, marked_column), mark in marks.items() if marked_column == column]
        counts = "/".join(str(marks_in_column.count(mark)) for mark in counted_marks)
        row.append("" if name == reference else counts)
    return row


def _lacks_marks_for_unfair_leads(suite: SuiteComparison, reference: str) -> bool:
    """Say whether some lead of the reference, or over it, does not count because the budgets may differ."""
    return any(
        comparison.leader_by_more_evaluations(pair)
        for comparison in suite.problems.values()
        for pair in comparison.pairs
        if reference in (pair.a.name, pair.b.name)
    )


def _explain_paper_table(suite: SuiteComparison, reference: str, marks_used: set[str]) -> str:
    """Say what the cells hold, and what their marks mean."""
    caption = f"Each cell is the {SUMMARIES[suite.summary]} of the runs."
    if suite.has_infeasible_runs:
        caption += f" {HOW_INFEASIBLE_RUNS_COUNT}"
    if _lacks_marks_for_unfair_leads(suite, reference):
        caption += " A cell has no mark if the side that is behind may have had a smaller budget."
    if marks_used:
        caption += (
            f" {_BETTER} is better than {reference} and {_WORSE} worse, after Holm's correction within the problem; "
            f"{_UNDECIDED} means that no difference is established, and not that they are equal."
        )
        if _REVERSAL in marks_used:
            caption += f" {_REVERSAL} is a reversal between criteria."
        return caption
    has_runs = any(len(side) >= 2 for comparison in suite.problems.values() for side in comparison.sides)
    if has_runs:
        return caption
    if suite.printed_table.tests or suite.printed_table.needs_number_of_runs:
        return "Each cell is as it was given."
    return "Each cell is as it was given, so no problem has a test of its own."


def post_hoc_table(suite: SuiteComparison) -> Table:
    """Tabulate the tests across the problems that follow Friedman's test, with a row for each pair of algorithms."""
    rows = []
    for (a, b), test in zip(suite.pairs, suite.pair_tests, strict=True):
        costs_a = suite.costs[:, a]  # a figure for each problem, in which lower is better
        costs_b = suite.costs[:, b]
        record = f"{np.sum(costs_a < costs_b)}/{np.sum(costs_a == costs_b)}/{np.sum(costs_a > costs_b)}"
        if suite.beats[a, b]:
            winner = suite.names[a]
        elif suite.beats[b, a]:
            winner = suite.names[b]
        else:
            winner = "not established"
        p = _format_p_down_to(_SMALLEST_POST_HOC_P, test.p)
        rows.append([suite.names[a], suite.names[b], record, p, winner])

    statistic, friedman = suite.friedman
    friedman_p = format_p_digits(friedman.p, friedman.is_upper_bound)
    caption = (
        f"Friedman's statistic, corrected for ties, is {statistic:.3f} (p: {friedman_p}, {friedman.method}). Pairs are "
        f"tested by {POST_HOC_TESTS[suite.post_hoc]}"
    )
    if len(suite.names) > 2:
        caption += ", and decide only if Friedman's test is significant"
    return Table(["First", "Second", "Wins/ties/losses", "Corrected p", "Winner"], rows, f"{caption}.")


def printed_tests_table(printed: PrintedTable) -> Table:
    """Tabulate Welch's tests of the means and deviations that a paper printed, beside the paper's own marks."""
    rows = []
    has_marks = False
    for test in printed.tests:
        papers_cell = test.a.sample.printed
        mark = papers_cell.mark if papers_cell else ""
        if test in printed.unsupported_tests:
            mark += " not supported"
        if mark:
            has_marks = True
        outcome = test.winner.name if test.winner else "not established"
        if test.is_skewed:
            outcome += " (skewed)"
        p_values = [_format_p_down_to(_SMALLEST_WELCH_P, p) for p in (test.p, test.holm_p)]
        rows.append([test.problem, test.a.name, test.b.name, *p_values, outcome, mark])

    caption = (
        "Approximate tests from the printed figures. The second p allows for their rounding, and has Holm's correction."
    )
    if has_marks:
        favoured = "first" if printed.plus_direction > 0 else "second"
        caption += f" A printed + is taken to say that the {favoured} is the better."
    header = ["Problem", "First", "Second", "Welch's p", "Corrected p", "Better mean", "Printed mark"]
    return Table(header, rows, caption)


def _format_p_down_to(limit: float, p: float) -> str:
    """Write a p-value for a table. One below the limit is written as "≤ limit"."""
    return format_p_digits(max(p, limit), is_upper_bound=p < limit)


def running_times_table(anytime: AnytimeResults) -> Table:
    """Tabulate each algorithm's expected running time (ERT) on each problem, for one target error on that problem."""
    times_by_problem: dict[str, dict[float, list[RunningTime]]] = {}
    for time in anytime.running_times():
        times_by_target = times_by_problem.setdefault(time.problem, {})
        times_by_target.setdefault(time.target, []).append(time)

    name_columns = ["Problem", "Target"]
    rows = []
    bold = set()
    too_hard_count = 0
    for row, (problem, times_by_target) in enumerate(times_by_problem.items()):
        target = _hardest_target_hit_by_half(times_by_target, len(anytime.names))
        if target is None:
            too_hard_count += 1
            target = max(times_by_target)
        times = times_by_target[target]
        rows.append([problem, f"{target:.0e}", *map(_format_running_time, times)])
        least = min(time.ert for time in times)
        if least < math.inf:
            bold |= {(row, column) for column, time in enumerate(times, len(name_columns)) if time.ert == least}

    explanation = (
        "Expected running times: all evaluations spent, for each run that hit the target, and how many did. "
        + _describe_choice_of_targets(too_hard_count, len(rows))
    )
    warning = "These figures are not tested."
    return Table(
        [*name_columns, *anytime.names],
        rows,
        caption=f"{explanation} The least is in bold. {warning}" if bold else f"{explanation} {warning}",
        caption_without_bold=f"{explanation} {warning}",
        bold=frozenset(bold),
        name_columns=len(name_columns),
    )


def _describe_choice_of_targets(too_hard_count: int, problem_count: int) -> str:
    """Say which targets the table shows. On `too_hard_count` problems, half of the algorithms did not hit any."""
    if too_hard_count == problem_count:
        return "The target is the easiest one, and most or all of the algorithms missed even that."
    rule = "The target is the hardest power of ten that at least half of the algorithms hit"
    if too_hard_count:
        return f"{rule}, except on {pluralise(too_hard_count, 'problem')} where most or all missed even the easiest."
    return f"{rule}."


def _hardest_target_hit_by_half(
    times_by_target: Mapping[float, list[RunningTime]], algorithm_count: int
) -> float | None:
    """Return the smallest target error that at least half of the algorithms have hit, or None if there is none."""
    hit_by_half = []
    for target, times in times_by_target.items():
        successful_algorithms = sum(time.successes > 0 for time in times)
        if 2 * successful_algorithms >= algorithm_count:
            hit_by_half.append(target)
    return min(hit_by_half, default=None)


def _format_running_time(time: RunningTime) -> str:
    """Write an expected running time, and how many of the runs hit the target, as in "1,200 (14/15)"."""
    ert = "∞" if time.ert == math.inf else f"{time.ert:,.0f}"
    return f"{ert} ({time.successes}/{time.runs})"
