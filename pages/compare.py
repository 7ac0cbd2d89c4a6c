"""Compare: what may be concluded from two or more sets of runs (Rules 3a and 3b)."""

import string
from dataclasses import replace

import pandas as pd
import streamlit as st

from swarmlens.charts.watching import success_against_runs
from swarmlens.examples import LAB_PRESETS, TABLE_1, confirmation
from swarmlens.judging.comparison import Comparison
from swarmlens.judging.sample import Sample
from swarmlens.recipe import Recipe, read_recipes, spell_recipes
from swarmlens.results import Runs
from swarmlens.settings import Setting
from ui import comparison as view
from ui import show
from ui.desk import desk
from ui.form import Form, choice, row, whole
from ui.lab_state import lab_recipes, lab_runs
from ui.live import live

FIELDS = {
    "source": choice("Source", "Where the runs come from.", table_1="The paper's Table 1", reversal="A real reversal",
                     lab="The Lab's A and B", chosen="Chosen runs"),
    "recipes": (Setting("Recipes", "The settings of each side.", "text", 0, 100_000, unset="none"), None),
    "count": choice("Count", "Whether the number of runs was fixed beforehand.", planned="", explored=""),
    "tolerance": (Setting("Tolerance", "A run succeeds if its error is at most this.", "number", -1e300, 1e300,
                          unset="default"), None),
    "percentile": whole("Percentile", "The 95th is the error that only one run in twenty exceeds.", 1, 99, 95),
}  # fmt: skip


def table_1() -> None:
    if "table" not in st.session_state:  # the editor is new: it starts from what was last typed
        st.session_state.table_start = st.session_state.get("typed", pd.DataFrame(TABLE_1))
    top = st.container()
    left, right = st.columns([1, 4.6], gap="medium")
    with left:
        columns = {name: st.column_config.NumberColumn(format="%.6g", width=70) for name in TABLE_1}
        table = st.data_editor(
            st.session_state.table_start,
            key="table",
            num_rows="dynamic",
            hide_index=True,
            column_config=columns,
            row_height=27,
            height=350,
        )
        show.caption("The final error of each run. Edit, add or paste values.")
    st.session_state.typed = table.reset_index(drop=True)
    with top:
        comparison = view.explore(
            form, Comparison([Sample(name, table[name].to_numpy(float)) for name in TABLE_1], 0.01)
        )
        view.verdict_and_why(comparison)
        if form["tolerance"] is not None:
            show.caption("The test of success holds only for a tolerance that was fixed before the runs.")
    with right:
        view.pictures(comparison)
    view.numbers(comparison)


def take(recipes: list[Recipe], **changes: object) -> None:
    form.set(recipes=spell_recipes(recipes), **changes)


def actions(comparison: Comparison) -> None:
    recipes = [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]
    if any(recipe.stop == "tolerance" for recipe in recipes):
        whole_budget = [recipe.replace(stop="budget") for recipe in recipes]
        about = "These runs stopped when they succeeded, so they say nothing about smaller errors."
        count = "planned" if comparison.planned else "explored"
        st.button("Rerun to the full budget", help=about, on_click=lambda: take(whole_budget, count=count))
    if not comparison.tested:
        with st.popover("Confirm", type="primary"):
            show.caption("New seeds, and a number of runs fixed now. They are not pooled with the runs so far.")
            runs = st.number_input("Runs a side", 2, 100_000, max(100, *(recipe.runs for recipe in recipes)))
            goal = {"tolerance": comparison.tolerance} if comparison.moved_goal else {}
            fresh = [recipe.replace(**goal) for recipe in confirmation(recipes, runs)]
            st.button("Run the confirmation", on_click=lambda: take(fresh, count="planned", tolerance=None))


def own_runs() -> None:
    if form["source"] == "lab" and (shown := lab_runs()):
        state = [runs.recipe for runs in shown], shown[0].planned
        if st.session_state.get("lab seen") != state or not form["recipes"]:
            st.session_state["lab seen"] = state
            take(state[0], count="planned" if state[1] else "explored", tolerance=None)
            form.publish()
    usual = lab_recipes() if form["source"] == "lab" else LAB_PRESETS["reversal"].recipes
    recipes = read_recipes(form["recipes"], len(string.ascii_uppercase)) if form["recipes"] else usual

    def draw(all_runs: list[Runs]) -> None:
        planned = form["count"] == "planned"
        comparison = Comparison.of(
            [replace(runs, planned=runs.planned and planned) for runs in all_runs], string.ascii_uppercase
        )
        if (experiment := desk().held("compare")) and experiment.state == "running":
            return show.chart(success_against_runs(comparison, max(recipe.runs for recipe in recipes)))
        comparison = view.explore(form, comparison, actions)
        view.verdict_and_why(comparison)
        view.pictures(comparison)
        view.numbers(comparison)

    live("compare", recipes, draw, least=1)


form = Form("compare", FIELDS)
with row():
    st.title("Which is better, and by what measure?", width="stretch")
    offered = {
        name: label for name, label in FIELDS["source"][0].choices.items() if name != "chosen" or form["source"] == name
    }
    form.widget(
        "source", "buttons", lambda: form.reset(source=form["source"]), labels=offered, label_visibility="collapsed"
    )
table_1() if form["source"] == "table-1" else own_runs()
