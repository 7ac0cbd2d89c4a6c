"""Best of N: Birattari and Dorigo."""

from dataclasses import replace
from typing import Any

import streamlit as st

from swarmlens.analysis import best_of_n
from swarmlens.base.errors import InputError
from swarmlens.display.charts import comparing
from swarmlens.display.charts.figure import colour
from swarmlens.display.reports.tables import estimates_table
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import headline, tasks
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import next_seed
from swarmlens.results.runs import Runs
from swarmlens.teaching import conclusions
from swarmlens.teaching.charts import restarts
from swarmlens.teaching.presets import GAMBLER_AND_STEADY
from ui import learn, show
from ui.form import Form, choice, whole
from ui.lab_state import COUNT, RECIPES, borrowed
from ui.learn import Tab
from ui.live import live
from ui.session import session

FIELDS = {
    "tab": choice("Tab", "", drift="What do more runs change?", cheat="Can the worse one win?",
                  restart="Is restarting worth it?"),
    "source": choice("Experiment", "Whose runs to use. They all spend their whole budget.",
                     example="A gambler and a steady swarm", lab="The Lab's A and B"),
    "recipes": RECIPES,
    "side": choice("Side", "Which of the two to look at.", a="A", b="B"),
    "runs": whole("Runs", "The pool from which studies of N runs are cut.", 100, 20_000, 2_000),
    "n": whole("N", "How many runs the best is taken from.", 1, 100, 30),
    "study": whole("Study number", "Each number is another honest study, with runs of its own.", 1, 20_000, 1),
    "restarts": whole("Restarts N", "How many short runs share the budget.", 2, 50, 10),
    "repeats": whole("Repeats M", "How many times the whole strategy is tried.", 10, 2_000, 200),
    "count": COUNT,
    "seed": (replace(SETTINGS["seed"], unset="none"), None),  # of a confirmation
}  # fmt: skip


def both(runs: int) -> list[Recipe]:
    recipes = borrowed(form, form["source"] == "lab") or GAMBLER_AND_STEADY
    sides = [recipe.replace(stop="budget", runs=runs) for recipe in (recipes[0], recipes[-1])]
    if form["seed"] is None:
        return sides
    return [each.replace(seed=next_seed(each, f"{side} {form['seed']}")) for side, each in enumerate(sides)]


def one(runs: int) -> Recipe:
    recipe = both(runs)[form["side"] == "b"]
    with st.container(width="stretch"):
        show.caption(f"{headline(recipe)}.")
    return recipe


def independent(all_runs: list[Runs]) -> list[Runs]:
    if why := next((runs.dependence for runs in all_runs if runs.dependence), None):
        raise InputError(f"These runs cannot be cut into independent studies: {why}.")
    return all_runs


def drift() -> None:
    with learn.controls():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("runs", width=110)
        recipe = one(form["runs"])

    def draw(runs: list[Runs]) -> None:
        found, hue = best_of_n.drift(independent(runs)[0].errors), colour(form["side"] == "b")
        learn.conclude(conclusions.more_runs(found))
        show.charts([restarts.drift(found, hue), restarts.variance(found, hue)])

    live("drift", [recipe], draw, least=2 * best_of_n.FEWEST_STUDIES)


def cheat() -> None:
    with learn.controls():
        form.widget("source", width=270)
        form.widget("runs", width=110)
        form.widget("n", "slider", width=280)
        recipes, n = both(form["runs"]), form["n"]
        with st.container(width="stretch"):
            show.caption(f"On {tasks(recipes)}.")

    def draw(runs: list[Runs]) -> None:
        comparison, studies = best_of_n.solved_alike(independent(runs)), len(runs[0]) // n
        study = min(form["study"], studies)
        learn.conclude(conclusions.best_of_n(comparison, n))
        left, right = st.columns([2, 3], gap="medium")
        with left:
            st.markdown(f"**Best results, as study {study:,} of {studies:,} would print them**")
            show.blocks([restarts.best_result_table(comparison, n, study)])
            running = (experiment := session().active) and experiment.state == "running"
            another: dict[str, Any] = {
                "on_click": form.set,
                "kwargs": {"study": study + 1},
                "icon": ":material/casino:",
            }
            st.button("Another study", disabled=bool(running) or study == studies, **another)
            if study == studies and not running:
                show.caption("That was the last study that shares no run with another. More runs give more of them.")
        with right:
            show.chart(restarts.cheating(comparison, n))

    learn.tested(form, "cheat", recipes, draw, least=max(n, 2))


def restart() -> None:
    with learn.controls():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("restarts", "slider", width=220)
        form.widget("repeats", width=110)
        n, repeats = form["restarts"], form["repeats"]
        short = one(repeats)
    restarting = short.replace(budget=n * short.budget, restarts=n * short.restarts)
    long = short.replace(budget=n * short.budget, seed=next_seed(short, "long"))

    def draw(runs: list[Runs]) -> None:
        comparison = best_of_n.restart_against_long(*independent(runs))
        show.verdict(comparison)
        show.charts([comparing.every_run(comparison), comparing.success_against_tolerance(comparison)], below=120)
        with st.expander("The estimates"):
            show.blocks([estimates_table(comparison)])

    learn.tested(form, "restart", [restarting, long], draw)


st.title("Why not report the best of N runs?")
form = Form("best-of-n", FIELDS)
TABS = {
    "drift": Tab(drift, "Birattari and Dorigo, equations 1 to 3: the mean of N runs is unbiased, with variance σ²/N."),
    "cheat": Tab(cheat, "Birattari and Dorigo: the best of N runs is over-optimistic. Here, solved runs tie."),
    "restart": Tab(restart, "Birattari and Dorigo: the best of N runs is one run of another algorithm, which restarts. "
                   "It must be repeated, and set against a rival with as large a budget."),
}  # fmt: skip
learn.tabs(form, TABS)
