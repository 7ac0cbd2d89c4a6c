"""Results on several problems: the verdict and the ranks, the results at any time, and the paper's table."""

import streamlit as st

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.display.charts import anytime
from swarmlens.display.charts.ranks import rank_diagram
from swarmlens.display.reports import suite as several
from swarmlens.display.reports.audit_tables import audit_table, rules_table
from swarmlens.display.reports.document import Paragraph, Table
from ui import show
from ui.views import comparison as view


def one(suite: SuiteComparison, problem: str) -> None:
    comparison = suite.problems[problem]
    view.show_verdict(comparison)
    view.show_charts(comparison)
    view.show_tables(comparison)


def show_suite(suite: SuiteComparison, first: str, with_overview_charts: bool = True) -> None:
    """Without `lead`, the page has drawn the share of targets and the lead itself."""
    st.html(show.verdict_html(suite.verdict, suite.names))
    if suite.is_rankable:
        show.chart(rank_diagram(suite), 160 + 30 * len(suite.names), 2_000, revision=id(suite))
    labels = ["The paper's table", "At any time", "Audit", "One problem"]
    across, timed, audit, single = st.tabs(labels, key="suite", on_change="rerun")
    if timed.open:
        with timed:
            _at_any_time(suite, with_overview_charts)
    elif across.open:
        with across:
            show.blocks(block for block in several.suite_summary(suite)[1:] if isinstance(block, Table | Paragraph))
    elif audit.open:
        with audit:
            show.blocks([audit_table(suite.problems), rules_table(suite.problems, suite.ranks_are_tested)])
    else:
        with single:
            one(suite, st.selectbox("Problem", list(suite.problems), width=300) or first)


def _at_any_time(suite: SuiteComparison, lead: bool) -> None:
    if not (makers := anytime.chart_makers(suite)):
        return show.caption("That needs the curves of the runs, and these results have only their final values.")
    first = [makers.pop(name) for name in ("ecdf", "lead") if name in makers]
    show.charts([make() for make in first] if lead else [], 380, 2_000, id(suite))
    for make in makers.values():
        show.chart(drawn := make(), drawn.height + 60, 2_000, revision=id(suite))
    if suite.anytime.timed_problems:
        show.blocks([several.running_times_table(suite.anytime)])
