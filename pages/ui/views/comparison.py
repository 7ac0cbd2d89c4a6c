"""The parts of a page that show one comparison in full, wherever its runs come from.

A comparison sets two or more *sides* against each other on one problem. A page draws the `toolbar` first, and then
shows the verdict, the charts and the tables of the comparison that the toolbar returns.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes, explain_disagreement
from swarmlens.base.wording import format_number, round_slider_values
from swarmlens.display.charts.single_problem import all_charts
from swarmlens.display.reports.audit_tables import audit_table, rules_table
from swarmlens.display.reports.document import Table
from swarmlens.display.reports.single_problem import comparison_report
from swarmlens.display.reports.tables import estimates_table, pairs_table, tests_table
from swarmlens.recipes.labels import describe_tasks
from swarmlens.recipes.stored import format_recipes
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from ui import show
from ui.controls.form import Form, row
from ui.visitor.session import session

# In pixels. Some charts have a row for each side, so with many sides they need more than the least height.
_MIN_CHART_HEIGHT = 340
_HEIGHT_OF_AXES = 70
_HEIGHT_PER_SIDE = 34


def toolbar(form: Form, comparison: Comparison, actions: Callable[[Comparison], object] = lambda _: None) -> Comparison:
    """Draw the controls above a comparison. Return the comparison with the tolerance and percentile chosen there.

    The form must have the fields `tolerance` and `percentile`. `actions` draws the page's own buttons into the row,
    and is given the comparison that is returned.
    """
    with row(gap="small"):
        _tolerance_slider(form, comparison)
        form.widget("percentile", width=105)
        tolerance = comparison.tolerance if form["tolerance"] is None else form["tolerance"]
        adjusted = replace(comparison, tolerance=tolerance, percentile=form["percentile"])
        st.space("stretch")
        actions(adjusted)
        form.copy_link_button()
        show.report_menu(lambda: comparison_report(adjusted), adjusted)
    return adjusted


def _tolerance_slider(form: Form, comparison: Comparison) -> None:
    """Draw a slider of round tolerances over the range of the runs' values, if there is more than one to choose from.

    It never goes below the comparison's floor. Runs that stopped there cannot tell whether they would have got further.
    """
    values = np.concatenate([side.values for side in comparison.sides])
    positive_values = values[np.isfinite(values) & (values > 0)]
    steps = {1.0}
    if len(positive_values):
        steps = set(round_slider_values(positive_values.min(), positive_values.max()))
    steps.update(tolerance for tolerance in (comparison.tolerance, form["tolerance"]) if tolerance is not None)

    # The choice None stands for the comparison's own tolerance, so that the link names only another one.
    labels: dict[float | None, str] = {}
    if comparison.tolerance is None:
        labels[None] = "none"
    for step in sorted(step for step in steps if step >= comparison.floor):
        choice = None if step == comparison.tolerance else step
        labels[choice] = format_number(step)
    if len(labels) > 1:
        form.widget("tolerance", "steps", labels=labels, width=330)


def show_verdict(comparison: Comparison) -> None:
    """Show the verdict. Below it, name the problem and, for two sides, say why the criteria disagree if they do."""
    show.verdict(comparison)
    recipes = [runs.recipe for runs in comparison.our_runs]
    problem = f"On {describe_tasks(recipes)}." if recipes else None
    disagreement = explain_disagreement(comparison) if len(comparison.sides) == 2 else None
    show.caption(problem, disagreement)


def show_charts(comparison: Comparison) -> None:
    """Show all the charts of a comparison. They keep their zoom until the runs' values change."""
    charts = all_charts(comparison)
    min_height = max(_MIN_CHART_HEIGHT, _HEIGHT_OF_AXES + _HEIGHT_PER_SIDE * len(comparison.sides))
    revision = hash(tuple(sample.values.tobytes() for sample in comparison.samples))
    show.charts(charts, min_height, room_below=10, revision=revision, per_row=2)


def show_tables(comparison: Comparison) -> None:
    """Show a comparison's estimates and notes, its tests, and how well it keeps the rules of a fair comparison."""
    st.subheader("Estimates")
    show.blocks([estimates_table(comparison)])
    for note in comparison_notes(comparison):
        show.warning(note)

    tests = _table_of_tests(comparison)
    if tests:
        st.subheader("Tests")
        show.blocks([tests])

    by_problem = {"": comparison}  # these tables can hold several problems, and a single one needs no name
    st.subheader("Audit")
    show.blocks([audit_table(by_problem)])
    with st.expander("The five rules"):
        show.blocks([rules_table(by_problem)])


def _table_of_tests(comparison: Comparison) -> Table | None:
    """Return all the tests of a single pair of sides, or a summary of several pairs. None if there are no tests."""
    pairs = comparison.pairs
    if not pairs:
        return None
    if len(pairs) == 1:
        return tests_table(comparison, pairs[0])
    return pairs_table(comparison)


def compare_link(all_runs: Sequence[Runs], source: str = "chosen") -> dict[str, str]:
    """Return the link that repeats these runs on the Compare page, under its choice `source`."""
    count = "planned" if all(runs.planned for runs in all_runs) else "explored"
    return {"source": source, "recipes": format_recipes([runs.recipe for runs in all_runs]), "count": count}


def open_in_compare_button(experiment: Experiment) -> None:
    """Draw a button that opens an experiment's runs on the Compare page, once it is at rest with runs on every side."""
    is_settled = experiment.state != "running" and all(experiment.counts)
    if st.button("Open in Compare", icon=":material/balance:", disabled=not is_settled):
        session().address.navigate("compare", compare_link(experiment.runs()))
