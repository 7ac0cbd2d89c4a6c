"""One comparison in full, whatever its source."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes, explain_disagreement
from swarmlens.base.wording import format_number, round_slider_values
from swarmlens.display.charts.single_problem import all_charts
from swarmlens.display.reports.audit_tables import audit_table, rules_table
from swarmlens.display.reports.single_problem import comparison_report
from swarmlens.display.reports.tables import estimates_table, pairs_table, tests_table
from swarmlens.recipes.labels import describe_tasks
from swarmlens.recipes.stored import format_recipes
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from ui import show
from ui.controls.form import Form, row
from ui.visitor.session import session


def tolerance_slider(form: Form, comparison: Comparison) -> None:
    """Over the range of the values, and never below what the runs can tell."""
    values = np.concatenate([side.values for side in comparison.sides])
    values = values[np.isfinite(values) & (values > 0)]
    steps = round_slider_values(values.min(), values.max()) if len(values) else [1.0]
    own = [value for value in (comparison.tolerance, form["tolerance"]) if value is not None]
    labels: dict[float | None, str] = {} if comparison.tolerance is not None else {None: "none"}
    for step in sorted(step for step in {*steps, *own} if step >= comparison.floor):
        labels[None if step == comparison.tolerance else step] = format_number(step)
    if len(labels) > 1:
        form.widget("tolerance", "steps", labels=labels, width=330)


def toolbar(form: Form, comparison: Comparison, actions: Callable[[Comparison], object] = lambda _: None) -> Comparison:
    """The controls, and the comparison as they ask for it."""
    with row(gap="small"):
        tolerance_slider(form, comparison)
        form.widget("percentile", width=105)
        tolerance = comparison.tolerance if form["tolerance"] is None else form["tolerance"]
        chosen = replace(comparison, tolerance=tolerance, percentile=form["percentile"])
        st.space("stretch")
        actions(chosen)
        form.copy_link_button()
        show.report_menu(lambda: comparison_report(chosen), chosen)
    return chosen


def show_verdict(comparison: Comparison) -> None:
    show.verdict(comparison)
    recipes = [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]
    problem = f"On {describe_tasks(recipes)}." if recipes else None
    show.caption(problem, explain_disagreement(comparison) if len(comparison.sides) == 2 else None)


def show_charts(comparison: Comparison) -> None:
    charts, least = all_charts(comparison), max(340, 70 + 34 * len(comparison.sides))
    revision = hash(tuple(sample.values.tobytes() for sample in comparison.samples))
    show.charts(charts, least, 10, revision, per_row=2)


def show_tables(comparison: Comparison) -> None:
    st.subheader("Estimates")
    show.blocks([estimates_table(comparison)])
    for note in comparison_notes(comparison):
        show.warning(note)
    pairs = comparison.pairs
    if tests := pairs and (pairs_table(comparison) if len(pairs) > 1 else tests_table(comparison, pairs[0])):
        st.subheader("Tests")
        show.blocks([tests])
    st.subheader("Audit")
    show.blocks([audit_table({"": comparison})])
    with st.expander("The five rules"):
        show.blocks([rules_table({"": comparison})])


def compare_link(all_runs: Sequence[Runs], source: str = "chosen") -> dict[str, str]:
    count = "planned" if all(runs.planned for runs in all_runs) else "explored"
    return {"source": source, "recipes": format_recipes([runs.recipe for runs in all_runs]), "count": count}


def open_in_compare_button(experiment: Experiment) -> None:
    settled = experiment.state != "running" and all(experiment.counts)
    if st.button("Open in Compare", icon=":material/balance:", disabled=not settled):
        session().address.navigate("compare", compare_link(experiment.runs()))
