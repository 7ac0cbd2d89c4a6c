"""A comparison's estimates and tests as tables, with the method beside every figure."""

import math
from collections.abc import Callable

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.verdict import pair_verdict
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import (
    format_number,
    format_ordinal,
    format_p_value,
    format_percent,
    format_percentage_points,
    pluralise,
)
from swarmlens.display.reports.document import Table
from swarmlens.stats import classical
from swarmlens.stats.estimates import ALPHA, Estimate, sd
from swarmlens.stats.permutation import PValue


def format_estimate(estimate: Estimate | None, show: Callable[[float], str] = format_number) -> str:
    if estimate is None:
        return "n/a"
    ends = "" if math.isnan(estimate.low) else f" [{show(estimate.low)}, {show(estimate.high)}]"
    return show(estimate.value) + ends


def estimates_table(comparison: Comparison) -> Table:
    """A column a side, or a row a side when there are many."""
    sides, q = comparison.sides, comparison.percentile
    rate = "Wilson" if comparison.is_planned else f"{format_percent(1 - comparison.band_alpha)} confidence sequence"
    rows: list[tuple[str, str, Callable[[Side], str]]] = [
        ("Runs", "", lambda side: f"{len(side):,}"),
        ("Mean", "bootstrap-t", lambda side: format_estimate(side.mean)),
        ("Standard deviation", "none that holds", lambda side: format_number(sd(side.values))),
        ("Median", "order statistics", lambda side: format_estimate(side.median)),
        ("Lower quartile", "order statistics", lambda side: format_estimate(side.quantile(0.25))),
        ("Upper quartile", "order statistics", lambda side: format_estimate(side.quantile(0.75))),
        (
            f"{format_ordinal(round(q))} percentile",
            "order statistics",
            lambda side: format_estimate(side.quantile(q / 100)),
        ),
    ]
    if comparison.tolerance is not None:
        rows.insert(
            1,
            (
                "Success rate",
                rate,
                lambda side: (
                    f"{format_estimate(side.success_rate, format_percent)}, {pluralise(side.success_count, 'run')}"
                ),
            ),
        )
    if any(side.expected_running_time for side in sides):
        to = "target" if comparison.tolerance is not None else format_number(SOLVED_ERROR)
        rows.append(
            (f"Evaluations to {to}", "Wilson and t, joined", lambda side: format_estimate(side.expected_running_time))
        )
    caption = "Intervals are at 95 % unless stated. An end is infinite where the runs are too few to bound it."
    caption += " No interval allows for a tail that no run has shown."
    if not comparison.is_planned:
        caption += " The number of runs was not fixed beforehand, so only the success rate's interval keeps its level."
    cells = [[name, *map(show, sides), method] for name, method, show in rows]
    table = [["", *(side.sample.title for side in sides), "Interval"], *cells]
    header, *body = table if len(sides) <= 3 else map(list, zip(*table, strict=True))
    return Table(header, body, caption)


def tests_table(comparison: Comparison, pair: Pair) -> Table | None:
    """None where no test may be run."""
    if pair.untestable_reason or not comparison.allows_tests:
        return None
    a, b, shown = pair.a.name, pair.b.name, comparison.established_leaders(pair)
    described: dict[str, tuple[str, str, Callable[[], str]]] = {
        "success": (
            "Success",
            "Fisher",
            lambda: f"{format_estimate(pair.success_rate_difference, format_percentage_points)} points",
        ),
        "mean": ("Mean", "studentised permutation and bootstrap-t", lambda: format_estimate(pair.mean_difference)),
        "rank": (
            "Ranks",
            "Brunner-Munzel",
            lambda: f"A12 = {format_estimate(pair.a12, lambda share: format_number(share, 3))}",
        ),
    }
    rows = []
    for name in pair.criteria:
        (title, test, effect), result = described[name], pair.deciding_test(name)
        if result is None:
            rows.append([title, "none: a value is infinite", effect(), "", "", "decides nothing"])
            continue
        holm = p_figure(result._replace(p=comparison.holm_p_values[pair, name]))
        outcome = f"{shown[name].name} wins" if name in shown else "not established"
        rows.append([title, f"{test} ({result.method})", effect(), p_figure(result), holm, outcome])
    u, mann_whitney = pair.mann_whitney
    statistic = f"U = {u:,.1f}".removesuffix(".0")
    rows.append(
        ["Ranks", f"Mann-Whitney ({mann_whitney.method})", statistic, p_figure(mann_whitney), "", "for the record"]
    )
    if welch := classical.welch_test(pair.a.values, pair.b.values):
        normal = [classical.normality_p_value(side.values) for side in (pair.a, pair.b)]
        check = "normality (Shapiro-Wilk p): " + ", ".join(format_number(p, 2) for p in normal)
        usable = "for the record" if all(p >= ALPHA for p in normal) else "its assumptions fail"
        rows.append(["Mean", "Welch's t", check, p_figure(welch), "", usable])
    caption = (
        f"Differences are {a} less {b}, with 95 % intervals (Newcombe, bootstrap-t). A12 is the chance that a run "
        f"of {a} ends better than one of {b}. All p-values are two-sided; only those after Holm's correction decide."
    )
    return Table(["Criterion", "Test", "Effect size", "p", "After Holm", "Outcome"], rows, caption)


def pairs_table(comparison: Comparison) -> Table:
    """For three or more sides."""
    criteria = comparison.pairs[0].criteria if comparison.allows_tests else ()
    rows = []
    for pair in comparison.pairs:
        holm = [
            p_figure(test._replace(p=comparison.holm_p_values[pair, name]))
            if not pair.untestable_reason and (test := pair.deciding_test(name))
            else "n/a"
            for name in criteria
        ]
        verdict = pair_verdict(comparison, pair)
        outcome = verdict.winner or (
            "reversal" if verdict.kind == "reversal" else pair.untestable_reason or "not established"
        )
        effect = "n/a" if pair.untestable_reason else format_number(pair.a12.value, 3)
        rows.append([pair.a.name, pair.b.name, effect, *holm, "yes" if pair.criteria_disagree else "no", outcome])
    tested = [f"{name.capitalize()}: p" for name in criteria]
    header = ["First", "Second", "A12", *tested, "Criteria disagree", "Winner"]
    caption = "A12 is the chance that a run of the first ends better than one of the second."
    return Table(
        header, rows, caption + " All p-values are after Holm's correction over the whole table." * bool(criteria)
    )


def printed_table(printed: PrintedTable) -> Table:
    rows = []
    for test in printed.tests:
        mark = test.a.sample.printed.mark if test.a.sample.printed else ""
        mark += " not supported" * (test in printed.unsupported_tests)
        ps = [p_figure(PValue(max(p, 1e-300), "", p < 1e-300)) for p in (test.p, test.holm_p)]
        outcome = (test.winner.name if test.winner else "not established") + " (skewed)" * test.is_skewed
        rows.append([test.problem, test.a.name, test.b.name, *ps, outcome, mark])
    caption = (
        "Approximate tests from the printed figures. The second p allows for their rounding, and has Holm's correction."
    )
    if any(row[-1] for row in rows):
        caption += f" A printed + is taken to say that the {'first' if printed.plus_direction > 0 else 'second'} is the better."
    return Table(
        ["Problem", "First", "Second", "Welch's p", "Corrected p", "Better mean", "Printed mark"], rows, caption
    )


def p_figure(test: PValue) -> str:
    return format_p_value(test.p, test.is_upper_bound).removeprefix("p ").removeprefix("= ")
