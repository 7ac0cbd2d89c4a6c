"""The Compare page: what may be concluded from two or more sets of results (Clerc's third rule).

The results come from one of several sources: the paper's Table 1, runs that the link names as recipes, cells of a
sweep, or the visitor's own files. Streamlit runs this script from the top after every click. `FIELDS` declares the
values that the page's `form` owns and its link holds.
"""

import math
import string
from collections.abc import Callable, Sequence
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
    "source": choice_field(
        "Source",
        "Where the runs come from.",
        table_1="The paper's Table 1",
        reversal="A real reversal",
        lab="The Lab's A and B",
        files="My results",
        chosen="Chosen runs",
        cells="Cells of a sweep",
    ),
    "recipes": RECIPES_FIELD,
    "count": COUNT_FIELD,
    "tolerance": (NUMERIC_OPTIONS["tolerance"], None),
    "percentile": integer_field("Percentile", "The 95th is the error that only one run in twenty exceeds.", 1, 99, 95),
    "a": (_COLUMN, None),  # the columns of Table 1, once they are edited
    "b": (_COLUMN, None),
    "among": integer_field("Cells", "How many cells these were picked from.", 0, MAX_CELLS, 0),
    "study": (Setting("Study", "", "text", 0, 40, unset="none"), None),
    **my_results.FIELDS,
}
ALWAYS_OFFERED = ("table-1", "reversal", "lab", "files")  # the other sources appear once a link has led to them
SIDE_NAMES = string.ascii_uppercase
TABLE_1_TOLERANCE = 0.01


# The paper's Table 1


def show_table_1() -> None:
    """Show the comparison of Table 1, beside a grid in which its values can be edited."""
    top = st.container()
    grid_area, chart_area = st.columns([1, 4.6], gap="medium")
    table_area = st.container()
    with grid_area:
        grids.editable_grid(form, "table", table_1_columns(), store_table_1, row_height=27, height=350)
        show.caption("The final error of each run. Edit, add or paste values.")

    with top, show.errors_as_messages():  # a bad cell gets a message, and the grid stays to put it right
        samples = [sample_from_cells(name, cells) for name, cells in table_1_columns().items()]
        comparison = view.toolbar(form, Comparison(samples, tolerance=TABLE_1_TOLERANCE))
        view.show_verdict(comparison)
        if form["tolerance"] is not None:
            show.caption("The test of success holds only for a tolerance that was fixed before the runs.")
        with chart_area:
            view.show_charts(comparison)
        with table_area:
            view.show_tables(comparison)


def papers_cells(name: str) -> list[str]:
    """Return the cells of column A or B as the paper prints them."""
    return [str(value) for value in TABLE_1[name]]


def table_1_columns() -> grids.Columns:
    """Return the cells of both columns: the visitor's if a column has been edited, and otherwise the paper's."""
    columns = {}
    for name in TABLE_1:
        edited = form[name.lower()]
        columns[name] = grids.trim_cells(edited.split(";") if edited else papers_cells(name))
    return columns


def store_table_1(columns: grids.Columns) -> None:
    """Keep the edited columns in the form, and so in the link. A column that equals the paper's is left out."""
    values = {}
    for name, cells in columns.items():
        values[name.lower()] = None if cells == papers_cells(name) else ";".join(cells) + ";"
    form.set(**values)


def sample_from_cells(name: str, cells: Sequence[str]) -> Sample:
    """Read a column of typed cells as one algorithm's results. A cell that is no number raises an `InputError`."""
    values = [grids.parse_number(cell, f"Run {number} of {name}") for number, cell in enumerate(cells, 1)]
    return Sample(name, np.array(values, float))


# Runs of our own


def show_our_runs() -> None:
    """Compare the runs of the chosen recipes. They are read from their study if it is here, and otherwise made."""
    recipes = chosen_recipes()
    runs_by_cell = {}
    if form["study"]:
        runs_by_cell = session().memo("cells", (form["study"], *recipes), lambda: load_cells(recipes))
    if runs_by_cell:
        show_comparison(Comparison.from_runs(list(runs_by_cell.values()), names=list(runs_by_cell)))
    else:
        run_and_then(recipes, lambda all_runs: show_comparison(Comparison.from_runs(all_runs, SIDE_NAMES)))


def chosen_recipes() -> list[Recipe]:
    """Return the recipes that the source stands for: the Lab's, those in the link, or the example of a reversal."""
    if form["source"] == "lab":
        return borrow_lab_recipes(form, wanted=True)
    if form["recipes"]:
        return parse_recipes(form["recipes"], len(SIDE_NAMES))
    if form["source"] == "reversal":
        return list(LAB_PRESETS["reversal"].recipes)
    raise InputError("This link names no runs: choose some in the Lab or on the Sweep page.")


def load_cells(recipes: list[Recipe]) -> dict[str, Runs]:
    """Read the runs of these recipes from the study that the link names, by the names of their cells.

    The result is empty if the study is gone or lacks one of them. Cells are picked by their results, so their runs
    never count as planned.
    """
    runs_by_cell = {}
    try:
        study = Study(session().study_store.find(form["study"]))
        stored_recipes = [cell.recipe.replace(runs=1) for cell in study.cells]  # whatever their number of runs
        for recipe in recipes:
            index = stored_recipes.index(recipe.replace(runs=1))
            runs = study.runs(index)
            picked = replace(runs, recipe=recipe, table=runs.table[: recipe.runs], planned=False)
            runs_by_cell[study.cells[index].name] = picked
    except (InputError, ValueError):  # the study is gone, or `index` does not find the recipe
        return {}
    return runs_by_cell if len(runs_by_cell) == len(recipes) else {}


def run_and_then(recipes: Sequence[Recipe], show_finished: Callable[[list[Runs]], object]) -> None:
    """Make the runs of these recipes. Show their success rates while they come, and call `show_finished` at the end."""

    def draw(all_runs: list[Runs]) -> None:
        """Show the success rates while runs are being made, and the full results after. The order is the recipes'."""
        experiment = session().experiment_at("compare")
        if experiment and experiment.state == "running":
            total_runs = max(recipe.runs for recipe in recipes)
            show.chart(success_against_runs(Comparison.from_runs(all_runs, SIDE_NAMES), total_runs))
        else:
            is_planned = form["count"] == "planned"  # the link remembers a count that was chosen after a look
            show_finished([replace(runs, planned=runs.planned and is_planned) for runs in all_runs])

    run_live("compare", recipes, draw, min_runs=1)


def show_comparison(comparison: Comparison) -> None:
    """Show the toolbar, the verdict, the charts and the tables of a comparison of our own runs."""
    comparison = view.toolbar(form, replace(comparison, picked_among=form["among"]), rerun_buttons)
    view.show_verdict(comparison)
    view.show_charts(comparison)
    view.show_tables(comparison)


def choose_recipes(recipes: list[Recipe], **other_values: Any) -> None:
    """Make these recipes the page's source of results. `other_values` sets further fields, or another source."""
    values = {"source": "chosen", "recipes": format_recipes(recipes), "study": None}
    form.set(**(values | other_values))


def rerun_buttons(comparison: Comparison) -> None:
    """Draw the buttons that run the compared recipes again in another way. There are none if a page cannot run them."""
    recipes = [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]
    if not all(can_run(recipe) for recipe in recipes):
        return
    to_full_budget = [recipe.replace(stop="budget") for recipe in recipes]
    count = "planned" if comparison.is_planned else "explored"

    stopped_at_tolerance = comparison.floor > -math.inf
    if stopped_at_tolerance:
        about = "These runs stopped when they succeeded, so they say nothing about smaller errors."
        st.button("Rerun to the full budget", help=about, on_click=lambda: choose_recipes(to_full_budget, count=count))

    def add_files() -> None:
        """Switch to the visitor's files, and set these recipes beside them."""
        values = my_results.remembered_answers() | {"count": count, "source": "files", "tolerance": None}
        choose_recipes(to_full_budget, **values)

    about = "Set these runs, spending their whole budget, beside those in a file of yours."
    st.button("Add my results", help=about, on_click=add_files)
    if not comparison.allows_tests:
        confirm_popover(recipes, comparison.tolerance)


def confirm_popover(recipes: list[Recipe], tolerance: float | None) -> None:
    """Offer to confirm an exploratory comparison, with new seeds and a number of runs that is fixed now."""
    with st.popover("Confirm", type="primary"):
        show.caption("New seeds, and a number of runs fixed now. They are not pooled with the runs so far.")
        key = f"confirm {hash(tuple(recipes))}"
        suggested = max(100, *(recipe.runs for recipe in recipes))
        shown_runs = st.number_input("Runs a side", 2, MAX_RUNS, suggested, key=key)

        def confirm() -> None:
            """Switch to the same recipes on new seeds, with the number of runs in the box."""
            runs = st.session_state.get(key, shown_runs)  # the number may have been typed together with the click
            choose_recipes(confirmation_recipes(recipes, runs, tolerance), count="planned", tolerance=None, among=0)

        st.button("Run the confirmation", on_click=confirm)


# The visitor's own files


def show_files() -> None:
    """Compare the visitor's files, together with the runs of any recipes that were added to them."""
    uploads.show_uploads(form)
    if form["recipes"]:
        recipes = parse_recipes(form["recipes"], len(SIDE_NAMES))
        run_and_then(recipes, lambda all_runs: my_results.show_results(form, all_runs))
    else:
        my_results.show_results(form, [])


# Switching between sources


def switch_source() -> None:
    """Bring back the values that the newly chosen source had when it was left. The Lab's runs are always its latest."""
    source = form["source"]
    if source == "files":
        values = my_results.remembered_answers()
    elif source == "lab":
        values = {}
    else:
        values = values_by_source.get(source, {})
    form.reset(**({"source": source} | values))


def source_switch() -> None:
    """Draw a button for each usual source, and for each other one that this visitor has been to."""
    source_setting, _ = FIELDS["source"]
    sources = (*ALWAYS_OFFERED, *values_by_source, form["source"])
    labels = {source: source_setting.choices[source] for source in sources}
    form.widget("source", "buttons", after_change=switch_source, labels=labels, label_visibility="collapsed", wrap=True)


form = Form("compare", FIELDS)
values_by_source = st.session_state.setdefault("sources", {})  # the form's values as each source last had them
with row():
    st.title("Which is better, and by what measure?", width="stretch")
    source_switch()
try:
    if form["source"] == "table-1":
        show_table_1()
    elif form["source"] == "files":
        show_files()
    else:
        show_our_runs()
finally:
    values_by_source[form["source"]] = dict(form.values)
