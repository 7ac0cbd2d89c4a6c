"""Compare: what may be concluded from two or more sets of runs (Rules 3a and 3b)."""

import math
import string
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.api.compare import NUMERIC_OPTIONS
from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.display.charts.running_estimates import success_against_runs
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import confirmation_recipes
from swarmlens.recipes.stored import format_recipes, parse_recipes
from swarmlens.results.runs import Runs
from swarmlens.server.offered import can_run
from swarmlens.studies.axes import MAX_CELLS
from swarmlens.studies.study import Study
from swarmlens.teaching.presets import LAB_PRESETS, TABLE_1
from ui import show
from ui.controls import grids
from ui.controls.form import Form, choice_field, integer_field, row
from ui.state.lab import COUNT_FIELD, RECIPES_FIELD, borrow_lab_recipes
from ui.user_results import my_results, uploads
from ui.views import comparison as view
from ui.views.live import run_live
from ui.visitor.session import session

_COLUMN = Setting("Column", "Its cells, each ended by a semicolon.", "text", 0, 20_000, unset="none")
FIELDS = {
    "source": choice_field("Source", "Where the runs come from.", table_1="The paper's Table 1", reversal="A real reversal",
                     lab="The Lab's A and B", files="My results", chosen="Chosen runs", cells="Cells of a sweep"),
    "recipes": RECIPES_FIELD,
    "count": COUNT_FIELD,
    "tolerance": (NUMERIC_OPTIONS["tolerance"], None),
    "percentile": integer_field("Percentile", "The 95th is the error that only one run in twenty exceeds.", 1, 99, 95),
    "a": (_COLUMN, None),
    "b": (_COLUMN, None),
    "among": integer_field("Cells", "How many cells these were picked from.", 0, MAX_CELLS, 0),
    "study": (Setting("Study", "", "text", 0, 40, unset="none"), None),
    **my_results.FIELDS,
}  # fmt: skip
ALWAYS_OFFERED = ("table-1", "reversal", "lab", "files")
NAMES = string.ascii_uppercase


def table_1() -> None:
    def columns() -> grids.Columns:
        """The paper's, until they are edited."""
        typed = {name: form[name.lower()] or ";".join(map(str, values)) for name, values in TABLE_1.items()}
        return {name: grids.trim_cells(text.split(";")) for name, text in typed.items()}

    def take(cells: grids.Columns) -> None:
        papers = {name: list(map(str, values)) for name, values in TABLE_1.items()}
        form.set(
            **{name.lower(): None if each == papers[name] else ";".join(each) + ";" for name, each in cells.items()}
        )

    top = st.container()
    (cells_at, right), below = st.columns([1, 4.6], gap="medium"), st.container()
    with cells_at:
        grids.editable_grid(form, "table", columns(), take, row_height=27, height=350)
        show.caption("The final error of each run. Edit, add or paste values.")
    with top, show.errors_as_messages():
        samples = [
            Sample(
                name,
                np.array([grids.parse_number(cell, f"Run {n} of {name}") for n, cell in enumerate(cells, 1)], float),
            )
            for name, cells in columns().items()
        ]
        comparison = view.toolbar(form, Comparison(samples, 0.01))
        view.show_verdict(comparison)
        if form["tolerance"] is not None:
            show.caption("The test of success holds only for a tolerance that was fixed before the runs.")
        with right:
            view.show_charts(comparison)
        with below:
            view.show_tables(comparison)


def take(recipes: list[Recipe], **changes: Any) -> None:
    form.set(**{"source": "chosen", "recipes": format_recipes(recipes), "study": None} | changes)


def actions(comparison: Comparison) -> None:
    recipes = [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]
    if not all(map(can_run, recipes)):
        return
    whole_budget = [recipe.replace(stop="budget") for recipe in recipes]
    count = "planned" if comparison.is_planned else "explored"
    if comparison.floor > -math.inf:
        about = "These runs stopped when they succeeded, so they say nothing about smaller errors."
        st.button("Rerun to the full budget", help=about, on_click=lambda: take(whole_budget, count=count))

    def add_files() -> None:
        take(whole_budget, **my_results.remembered_answers() | {"count": count, "source": "files", "tolerance": None})

    about = "Set these runs, spending their whole budget, beside those in a file of yours."
    st.button("Add my results", help=about, on_click=add_files)
    if not comparison.allows_tests:
        with st.popover("Confirm", type="primary"):
            show.caption("New seeds, and a number of runs fixed now. They are not pooled with the runs so far.")
            key = f"confirm {hash(tuple(recipes))}"
            runs = st.number_input("Runs a side", 2, MAX_RUNS, max(100, *(recipe.runs for recipe in recipes)), key=key)

            def confirm() -> None:
                fresh = confirmation_recipes(recipes, st.session_state.get(key, runs), comparison.tolerance)
                take(fresh, count="planned", tolerance=None, among=0)

            st.button("Run the confirmation", on_click=confirm)


def in_full(comparison: Comparison) -> None:
    comparison = view.toolbar(form, replace(comparison, picked_among=form["among"]), actions)
    view.show_verdict(comparison)
    view.show_charts(comparison)
    view.show_tables(comparison)


def when_run(recipes: Sequence[Recipe], then: Callable[[list[Runs]], object]) -> None:
    """Shows the runs as they come, and hands them on once they have ended."""

    def draw(all_runs: list[Runs]) -> None:
        if (experiment := session().experiment_at("compare")) and experiment.state == "running":
            show.chart(
                success_against_runs(Comparison.from_runs(all_runs, NAMES), max(recipe.runs for recipe in recipes))
            )
        else:
            then([replace(runs, planned=runs.planned and form["count"] == "planned") for runs in all_runs])

    run_live("compare", recipes, draw, min_runs=1)


def own_runs() -> None:
    if form["source"] == "lab":
        recipes = borrow_lab_recipes(form, True)
    elif form["recipes"]:
        recipes = parse_recipes(form["recipes"], len(NAMES))
    elif form["source"] == "reversal":
        recipes = list(LAB_PRESETS["reversal"].recipes)
    else:
        raise InputError("This link names no runs: choose some in the Lab or on the Sweep page.")
    if stored := cells_of_study(recipes):
        in_full(Comparison.from_runs(list(stored.values()), list(stored)))
    else:
        when_run(recipes, lambda all_runs: in_full(Comparison.from_runs(all_runs, NAMES)))


def cells_of_study(recipes: list[Recipe]) -> dict[str, Runs]:
    """By name. They were picked by their results. Where the study is gone, the recipes repeat them."""

    def load() -> dict[str, Runs]:
        with suppress(InputError, ValueError):
            study = Study(session().study_store.find(form["study"]))
            held = [cell.recipe.replace(runs=1) for cell in study.cells]
            found = {index: study.runs(index) for index in (held.index(each.replace(runs=1)) for each in recipes)}
            return {
                study.cells[index].name: replace(runs, recipe=recipe, table=runs.table[: recipe.runs], planned=False)
                for recipe, (index, runs) in zip(recipes, found.items(), strict=True)
            }
        return {}

    return session().memo("cells", (form["study"], *recipes), load) if form["study"] else {}


def files() -> None:
    uploads.show_uploads(form)
    if form["recipes"]:
        when_run(parse_recipes(form["recipes"], len(NAMES)), lambda all_runs: my_results.show_results(form, all_runs))
    else:
        my_results.show_results(form, [])


def switch_source() -> None:
    """Each source is found as it was left, but the Lab's runs are always its latest."""
    source = form["source"]
    form.reset(
        **{"source": source} | {"files": my_results.remembered_answers(), "lab": {}}.get(source, left.get(source, {}))
    )


form, left = Form("compare", FIELDS), st.session_state.setdefault("sources", {})
with row():
    st.title("Which is better, and by what measure?", width="stretch")
    offered = {name: FIELDS["source"][0].choices[name] for name in (*ALWAYS_OFFERED, *left, form["source"])}
    form.widget("source", "buttons", switch_source, labels=offered, label_visibility="collapsed", wrap=True)
try:
    {"table-1": table_1, "files": files}.get(form["source"], own_runs)()
finally:
    left[form["source"]] = dict(form.values)
