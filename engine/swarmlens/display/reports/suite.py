"""The tables and the report of several problems."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from swarmlens.analysis.many_problems.anytime import AnytimeResults, RunningTime
from swarmlens.analysis.many_problems.suite_comparison import POST_HOC_TESTS, SUMMARIES, SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes, limit_notes
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import common_number_format, join_words, pluralise
from swarmlens.display.charts import anytime as at_any_time
from swarmlens.display.charts.ranks import rank_diagram
from swarmlens.display.reports.audit_tables import audit_table, rules_table
from swarmlens.display.reports.document import Appendix, Block, Document, Heading, Paragraph, Table
from swarmlens.display.reports.single_problem import inference, recipes
from swarmlens.display.reports.tables import p_figure, printed_table
from swarmlens.results.origin import this_version
from swarmlens.stats.estimates import sd
from swarmlens.stats.permutation import PValue


def paper_table(suite: SuiteComparison) -> Table:
    """A row a problem. Each mark sets a column against the control, or else against the first algorithm."""
    reference, totals, rows = (
        suite.control or suite.names[0],
        {name: Counter[str]() for name in suite.names},
        list[list[str]](),
    )
    figures = {side: _figures(side, suite.summary) for each in suite.problems.values() for side in each.sides}
    spell, bold = common_number_format([value for pair in figures.values() for value in pair]), set()
    for problem, comparison in suite.problems.items():
        marks, sides = _marks(comparison, reference), {side.name: figures[side] for side in comparison.sides}
        cells = [
            f"{_cell(sides.get(name), spell, suite.summary)} {marks.get(name, '')}".strip() for name in suite.names
        ]
        costs = [
            comparison.sign * float(spell(sides[name][0]).replace("∞", "inf").replace("n/a", "nan"))
            if name in sides
            else np.nan
            for name in suite.names
        ]
        bold |= {
            (len(rows), at)
            for at, cost in enumerate(costs, 1)
            if cost == np.fmin.reduce(costs) and problem not in suite.unranked_reasons
        }
        rows.append([problem, *cells])
        for name, mark in marks.items():
            totals[name][mark] += 1
    caption = f"Each cell is the {SUMMARIES[suite.summary]} of the runs."
    if any(totals.values()):
        signs = "+≈−±"[: 4 if any(each["±"] for each in totals.values()) else 3]
        tallies = ["/".join(str(totals[name][sign]) for sign in signs) * (name != reference) for name in suite.names]
        rows.append(["/".join(signs), *tallies])
        caption += (
            f" + is better than {reference} and − worse, after Holm's correction within the problem; ≈ means that no "
            "difference is established, and not that they are equal."
        )
        caption += " ± is a reversal between criteria." * ("±" in signs)
    elif all(len(side) < 2 for each in suite.problems.values() for side in each.sides):
        caption = "Each cell is as it was given" + (
            "." if suite.printed_table.tests else ", so no problem has a test of its own."
        )
    if suite.is_rankable:
        rows.append(["Mean rank", *(f"{rank:.3f}" for rank in suite.mean_ranks)])
    return Table(["Problem", *suite.names], rows, f"{caption} The best of a row is in bold.", frozenset(bold), 1)


def _figures(side: Side, summary: str) -> tuple[float, float]:
    """Its centre and its spread, if it has one."""
    if len(side) < 2:
        return side.mean_value, side.sample.printed.sd if side.sample.printed else np.nan
    if summary == "mean":
        return side.mean_value, sd(side.values)
    return side.median.value, side.quantile(0.75).value - side.quantile(0.25).value


def _cell(figures: tuple[float, float] | None, spell: Callable[[float], str], summary: str) -> str:
    centre, spread = figures or (np.nan, np.nan)
    return (
        spell(centre)
        if np.isnan(spread)
        else ("{} ({})" if summary == "mean" else "{} [{}]").format(spell(centre), spell(spread))
    )


def running_times_table(anytime: AnytimeResults) -> Table:
    """A row a problem, at the hardest power of ten that half of the algorithms have hit."""
    by_problem = defaultdict[str, dict[float, list[RunningTime]]](lambda: defaultdict(list))
    for each in anytime.running_times():
        by_problem[each.problem][each.target].append(each)
    chosen = [
        found[
            min(
                (
                    target
                    for target in found
                    if 2 * sum(bool(each.successes) for each in found[target]) >= len(anytime.names)
                ),
                default=max(found),
            )
        ]
        for found in by_problem.values()
    ]
    rows = [
        [
            row[0].problem,
            f"{row[0].target:.0e}",
            *(f"{'∞' if each.ert == np.inf else f'{each.ert:,.0f}'} ({each.successes}/{each.runs})" for each in row),
        ]
        for row in chosen
    ]
    bold = {
        (at, column)
        for at, row in enumerate(chosen)
        for column, each in enumerate(row, 2)
        if each.ert == min(one.ert for one in row) < np.inf
    }
    caption = (
        "Expected running times: all evaluations spent, for each run that hit the target, and how many did. The target "
        "is the hardest power of ten that half of the algorithms hit. The least is in bold. "
        "These figures are not tested."
    )
    return Table(["Problem", "Target", *anytime.names], rows, caption, frozenset(bold), 2)


def _marks(comparison: Comparison, reference: str) -> dict[str, str]:
    marks = {}
    for pair in comparison.pairs:
        if reference in (pair.a.name, pair.b.name) and not pair.untestable_reason:
            side, winner = pair.b if pair.a.name == reference else pair.a, comparison.winner(pair)
            marks[side.name] = (
                "+" if winner is side else "−" if winner else "±" if comparison.established_leaders(pair) else "≈"
            )
    return marks


def pairs_across(suite: SuiteComparison) -> Table:
    rows = []
    for (a, b), (p, _) in zip(suite.pairs, suite.pair_tests, strict=True):
        first, second = suite.costs[:, a], suite.costs[:, b]
        record = f"{np.sum(first < second)}/{np.sum(first == second)}/{np.sum(first > second)}"
        winner = suite.names[a] if suite.beats[a, b] else suite.names[b] if suite.beats[b, a] else "not established"
        rows.append([suite.names[a], suite.names[b], record, p_figure(PValue(max(p, 1e-15), "", p < 1e-15)), winner])
    statistic, test = suite.friedman
    caption = (
        f"Friedman's statistic, corrected for ties, is {statistic:.3f} (p: {p_figure(test)}, {test.method}). Pairs are "
        f"tested by {POST_HOC_TESTS[suite.post_hoc]}"
    )
    caption += ", and decide only if Friedman's test is significant." if len(suite.names) > 2 else "."
    return Table(["First", "Second", "Wins/ties/losses", "Corrected p", "Winner"], rows, caption)


def suite_summary(suite: SuiteComparison) -> list[Block]:
    blocks: list[Block] = [Paragraph(suite.verdict.detail, suite.verdict.headline)]
    blocks += [rank_diagram(suite)] if suite.is_rankable else []
    blocks += [paper_table(suite), *([pairs_across(suite)] if suite.ranks_are_tested else [])]
    blocks += [Paragraph(suite.anytime.lead.sentence)] if suite.anytime.timed_problems and len(suite.names) > 1 else []
    blocks += [printed_table(suite.printed_table)] if suite.printed_table.tests else []
    said = [f"{problem} is left out of the ranks: {why}" for problem, why in suite.unranked_reasons.items()]
    where = defaultdict(list)
    for problem, each in suite.problems.items():
        for note in comparison_notes(each, mention_skew=False):
            where[re.sub(r"[\d.]+ %", "", note)].append((problem, note))
    said += [
        f"{found[0][0]}: {found[0][1]}" + f" Likewise on {len(found) - 1:,} more." * (len(found) > 1)
        for found in where.values()
    ]
    return blocks + [Paragraph(text) for text in limit_notes(said)]


def brief_suite_summary(suite: SuiteComparison) -> list[Block]:
    """Without a row for each problem, if there are many."""
    if len(suite.problems) * len(suite.names) <= 40 or not suite.is_rankable:
        return suite_summary(suite)
    ranks = [[name, f"{rank:.2f}"] for name, rank in rank_diagram(suite).ranks.items()]
    lead = [Paragraph(suite.anytime.lead.sentence)] if suite.anytime.timed_problems else []
    return [Paragraph(suite.verdict.detail, suite.verdict.headline), Table(["Algorithm", "Mean rank"], ranks), *lead]


def suite_report(suite: SuiteComparison) -> Document:
    problems = suite.problems
    blocks = suite_summary(suite)
    if charts := [make() for make in at_any_time.chart_makers(suite).values()]:
        blocks += [
            Heading("At any time"),
            *charts,
            *([running_times_table(suite.anytime)] if suite.anytime.timed_problems else []),
        ]
    blocks += [Heading("Methods"), Paragraph(_methods(suite)), Appendix("Audit"), audit_table(problems)]
    blocks += [Heading("The five rules"), rules_table(problems, suite.ranks_are_tested), *recipes(*problems.values())]
    return Document(f"{pluralise(len(suite.names), 'algorithm')} on {pluralise(len(problems), 'problem')}", blocks)


def _methods(suite: SuiteComparison) -> str:
    across = "No test was run across the problems."
    if suite.ranks_are_tested:
        across = (
            f"We compared {join_words(suite.names)} on {pluralise(len(suite.problems), 'problem')}. Each algorithm was ranked "
            f"on each problem by the {suite.summary} of its runs. The ranks were tested with Friedman's test, "
            f"corrected for ties, followed by {POST_HOC_TESTS[suite.post_hoc]} at the 5 % level."
        )
    within = inference(next(iter(suite.problems.values())))
    return f"{across} Within each problem: {within} The analysis was made with swarmlens {this_version()}."
