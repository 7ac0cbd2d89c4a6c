"""A comparison's estimates and tests as tables, with the method beside every figure."""

import math
from collections.abc import Callable

from swarmlens.analysis.checks import SOLVED
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.pair import Pair
from swarmlens.analysis.printed import PrintedTable
from swarmlens.analysis.sample import Side
from swarmlens.analysis.verdict import pair_verdict
from swarmlens.base.wording import count, figure, ordinal, p_value, percent, points
from swarmlens.display.reports.document import Table
from swarmlens.stats import classical
from swarmlens.stats.estimates import ALPHA, Estimate, sd
from swarmlens.stats.permutation import PValue


def interval(estimate: Estimate | None, show: Callable[[float], str] = figure) -> str:
    if estimate is None:
        return "n/a"
    ends = "" if math.isnan(estimate.low) else f" [{show(estimate.low)}, {show(estimate.high)}]"
    return show(estimate.value) + ends


def estimates_table(comparison: Comparison) -> Table:
    """A column a side, or a row a side when there are many."""
    sides, q = comparison.sides, comparison.percentile
    rate = "Wilson" if comparison.planned else f"{percent(1 - comparison.band_alpha)} confidence sequence"
    rows: list[tuple[str, str, Callable[[Side], str]]] = [
        ("Runs", "", lambda side: f"{len(side):,}"),
        ("Mean", "bootstrap-t", lambda side: interval(side.mean)),
        ("Standard deviation", "none that holds", lambda side: figure(sd(side.values))),
        ("Median", "order statistics", lambda side: interval(side.median)),
        ("Lower quartile", "order statistics", lambda side: interval(side.quantile(0.25))),
        ("Upper quartile", "order statistics", lambda side: interval(side.quantile(0.75))),
        (f"{ordinal(round(q))} percentile", "order statistics", lambda side: interval(side.quantile(q / 100))),
    ]
    if comparison.tolerance is not None:
        rows.insert(
            1, ("Success rate", rate, lambda side: f"{interval(side.rate, percent)}, {count(side.wins, 'run')}")
        )
    if any(side.running_time for side in sides):
        to = "target" if comparison.tolerance is not None else figure(SOLVED)
        rows.append((f"Evaluations to {to}", "Wilson and t, joined", lambda side: interval(side.running_time)))
    caption = "Intervals are at 95 % unless stated. An end is infinite where the runs are too few to bound it."
    caption += " No interval allows for a tail that no run has shown."
    if not comparison.planned:
        caption += " The number of runs was not fixed beforehand, so only the success rate's interval keeps its level."
    cells = [[name, *map(show, sides), method] for name, method, show in rows]
    table = [["", *(side.sample.title for side in sides), "Interval"], *cells]
    header, *body = table if len(sides) <= 3 else map(list, zip(*table, strict=True))
    return Table(header, body, caption)


def tests_table(comparison: Comparison, pair: Pair) -> Table | None:
    """None where no test may be run."""
    if pair.blocked or not comparison.tested:
        return None
    a, b, shown = pair.a.name, pair.b.name, comparison.established(pair)
    described: dict[str, tuple[str, str, Callable[[], str]]] = {
        "success": ("Success", "Fisher", lambda: f"{interval(pair.rate_difference, points)} points"),
        "mean": ("Mean", "studentised permutation and bootstrap-t", lambda: interval(pair.mean_difference)),
        "rank": ("Ranks", "Brunner-Munzel", lambda: f"A12 = {interval(pair.a12, lambda share: figure(share, 3))}"),
    }
    rows = []
    for name in pair.criteria:
        (title, test, effect), result = described[name], pair.deciding(name)
        if result is None:
            rows.append([title, "none: a value is infinite", effect(), "", "", "decides nothing"])
            continue
        holm = p_figure(result._replace(p=comparison.adjusted[pair, name]))
        outcome = f"{shown[name].name} wins" if name in shown else "not established"
        rows.append([title, f"{test} ({result.how})", effect(), p_figure(result), holm, outcome])
    u, mann_whitney = pair.mann_whitney
    statistic = f"U = {u:,.1f}".removesuffix(".0")
    rows.append(
        ["Ranks", f"Mann-Whitney ({mann_whitney.how})", statistic, p_figure(mann_whitney), "", "for the record"]
    )
    if welch := classical.welch(pair.a.values, pair.b.values):
        normal = [classical.normality(side.values) for side in (pair.a, pair.b)]
        check = "normality (Shapiro-Wilk p): " + ", ".join(figure(p, 2) for p in normal)
        usable = "for the record" if all(p >= ALPHA for p in normal) else "its assumptions fail"
        rows.append(["Mean", "Welch's t", check, p_figure(welch), "", usable])
    caption = (
        f"Differences are {a} less {b}, with 95 % intervals (Newcombe, bootstrap-t). A12 is the chance that a run "
        f"of {a} ends better than one of {b}. All p-values are two-sided; only those after Holm's correction decide."
    )
    return Table(["Criterion", "Test", "Effect size", "p", "After Holm", "Outcome"], rows, caption)


def pairs_table(comparison: Comparison) -> Table:
    """For three or more sides."""
    criteria = comparison.pairs[0].criteria if comparison.tested else ()
    rows = []
    for pair in comparison.pairs:
        holm = [
            p_figure(test._replace(p=comparison.adjusted[pair, name]))
            if not pair.blocked and (test := pair.deciding(name))
            else "n/a"
            for name in criteria
        ]
        verdict = pair_verdict(comparison, pair)
        outcome = verdict.winner or ("reversal" if verdict.kind == "reversal" else pair.blocked or "not established")
        effect = "n/a" if pair.blocked else figure(pair.a12.value, 3)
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
        mark += " not supported" * (test in printed.unsupported)
        ps = [p_figure(PValue(max(p, 1e-300), "", p < 1e-300)) for p in (test.p, test.holm)]
        outcome = (test.winner.name if test.winner else "not established") + " (skewed)" * test.skewed
        rows.append([test.problem, test.a.name, test.b.name, *ps, outcome, mark])
    caption = (
        "Approximate tests from the printed figures. The second p allows for their rounding, and has Holm's correction."
    )
    if any(row[-1] for row in rows):
        caption += f" A printed + is taken to say that the {'first' if printed.plus > 0 else 'second'} is the better."
    return Table(
        ["Problem", "First", "Second", "Welch's p", "Corrected p", "Better mean", "Printed mark"], rows, caption
    )


def p_figure(test: PValue) -> str:
    return p_value(test.p, test.bound).removeprefix("p ").removeprefix("= ")
