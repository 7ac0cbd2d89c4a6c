"""Compare: what may be concluded from two or more sets of runs (Rules 3a and 3b)."""

import math
import string
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.sample import Sample
from swarmlens.api.checking import FIGURES
from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.display.charts.watching import success_against_runs
from swarmlens.recipes.recipe import MAX_RUNS, Recipe, read_recipes, spell_recipes
from swarmlens.recipes.seeds import confirmation
from swarmlens.results.runs import Runs
from swarmlens.teaching.presets import LAB_PRESETS, TABLE_1
from ui import comparison as view
from ui import my_results, show
from ui.form import Form, choice, row, whole
from ui.lab_state import lab_recipes, lab_runs
from ui.live import live
from ui.session import session

FIELDS = {
    "source": choice("Source", "Where the runs come from.", table_1="The paper's Table 1", reversal="A real reversal",
                     lab="The Lab's A and B", files="My results", chosen="Chosen runs", cells="Cells of a sweep"),
    "recipes": (Setting("Recipes", "The settings of each side.", "text", 0, 100_000, unset="none"), None),
    "count": choice("Number of runs", "Tests hold only for a number of runs that was fixed before anyone looked.",
                    planned="fixed beforehand", explored="chosen after a look"),
    "tolerance": (FIGURES["tolerance"], None),
    "percentile": whole("Percentile", "The 95th is the error that only one run in twenty exceeds.", 1, 99, 95),
    **my_results.FIELDS,
}  # fmt: skip
ALWAYS_OFFERED = ("table-1", "reversal", "lab", "files")
NAMES = string.ascii_uppercase


def table_1() -> None:
    if "table" not in st.session_state:  # the editor is new: it starts from what was last typed
        st.session_state.table_start = st.session_state.get("typed", pd.DataFrame(TABLE_1))
    top = st.container()
    left, right = st.columns([1, 4.6], gap="medium")
    with left:
        columns = {name: st.column_config.NumberColumn(format="%.6g", width=70) for name in TABLE_1}
        look: dict[str, Any] = {"hide_index": True, "column_config": columns, "row_height": 27, "height": 350}
        table = st.data_editor(st.session_state.table_start, key="table", num_rows="dynamic", **look)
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
    if any(recipe.names_code for recipe in recipes):
        return
    whole_budget = [recipe.replace(stop="budget") for recipe in recipes]
    kept = {"source": "chosen"} if form["source"] == "cells" else {}
    count = "planned" if comparison.planned else "explored"
    if comparison.floor > -math.inf:
        about = "These runs stopped when they succeeded, so they say nothing about smaller errors."
        st.button("Rerun to the full budget", help=about, on_click=lambda: take(whole_budget, count=count, **kept))
    about = "Set these runs, spending their whole budget, beside those in a file of yours."
    st.button(
        "Add my results", help=about, on_click=lambda: take(whole_budget, count=count, source="files", tolerance=None)
    )
    if not comparison.tested:
        with st.popover("Confirm", type="primary"):
            show.caption("New seeds, and a number of runs fixed now. They are not pooled with the runs so far.")
            runs = st.number_input(
                "Runs a side", 2, MAX_RUNS, max(100, *(recipe.runs for recipe in recipes)), key="confirm runs"
            )

            def confirm() -> None:
                fresh = confirmation(recipes, st.session_state.get("confirm runs", runs), comparison.tolerance)
                take(fresh, count="planned", tolerance=None, **kept)

            st.button("Run the confirmation", on_click=confirm)


def in_full(comparison: Comparison) -> None:
    comparison = view.explore(form, comparison, actions)
    view.verdict_and_why(comparison)
    view.pictures(comparison)
    view.numbers(comparison)


def when_run(recipes: Sequence[Recipe], then: Callable[[list[Runs]], object]) -> None:
    """Shows the runs as they come, and hands them on once they have ended."""

    def draw(all_runs: list[Runs]) -> None:
        if (experiment := session().held("compare")) and experiment.state == "running":
            show.chart(success_against_runs(Comparison.of(all_runs, NAMES), max(recipe.runs for recipe in recipes)))
        else:
            then([replace(runs, planned=runs.planned and form["count"] == "planned") for runs in all_runs])

    live("compare", recipes, draw, least=1)


def own_runs() -> None:
    if form["source"] == "lab" and session().held("lab"):
        shown = lab_runs()
        state = ([runs.recipe for runs in shown], shown[0].planned) if shown else (lab_recipes(), True)
        if st.session_state.get("lab seen") != state or not form["recipes"]:
            st.session_state["lab seen"] = state
            take(state[0], count="planned" if state[1] else "explored", tolerance=None)
            form.publish()
    usual = lab_recipes() if form["source"] == "lab" else LAB_PRESETS["reversal"].recipes
    recipes = read_recipes(form["recipes"], len(NAMES)) if form["recipes"] else usual
    when_run(recipes, lambda all_runs: in_full(Comparison.of(all_runs, NAMES)))


def cells() -> None:
    if (picked := session().cells) is None:
        raise InputError("No cells are chosen: open a study on the Sweep page, and choose some there.")
    in_full(picked)


def files() -> None:
    my_results.uploads(form)
    if form["recipes"]:
        when_run(read_recipes(form["recipes"], len(NAMES)), lambda all_runs: my_results.results(form, all_runs))
    else:
        my_results.results(form, [])


def recall_files() -> None:
    """What the user has said about their files stays with the files, whatever else this page shows meanwhile."""
    here, kept = form["source"] == "files", st.session_state
    if here and not kept.get("on files"):
        said = kept.get("said", {})
        form.set(**{name: said[name] for name in said if name in my_results.FIELDS or not form["recipes"]} | form.given)
        form.publish()
    if here:
        kept["said"] = {name: form.values[name] for name in ("count", "tolerance", *my_results.FIELDS)}
    kept["on files"] = here


form = Form("compare", FIELDS)
recall_files()
with row():
    st.title("Which is better, and by what measure?", width="stretch")
    offered = {name: FIELDS["source"][0].choices[name] for name in (*ALWAYS_OFFERED, form["source"])}
    form.widget(
        "source",
        "buttons",
        lambda: form.reset(source=form["source"]),
        labels=offered,
        label_visibility="collapsed",
        wrap=True,
    )
{"table-1": table_1, "files": files, "cells": cells}.get(form["source"], own_runs)()
