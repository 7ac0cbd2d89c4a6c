"""Best of N: Birattari and Dorigo."""

from dataclasses import replace
from typing import Any

import streamlit as st

from swarmlens.analysis.one_problem import best_of_n
from swarmlens.base.errors import InputError
from swarmlens.display.charts import single_problem
from swarmlens.display.charts.elements import series_colour
from swarmlens.display.reports.tables import estimates_table
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import describe_recipe, describe_tasks
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import derived_seed
from swarmlens.results.runs import Runs
from swarmlens.teaching import conclusions
from swarmlens.teaching.charts import restarts
from swarmlens.teaching.presets import GAMBLER_AND_STEADY
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.state.lab import COUNT_FIELD, RECIPES_FIELD, borrow_lab_recipes
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import run_live
from ui.visitor.session import session

FIELDS = {
    "tab": choice_field("Tab", "", drift="What do more runs change?", cheat="Can the worse one win?",
                  restart="Is restarting worth it?"),
    "source": choice_field("Experiment", "Whose runs to use. They all spend their whole budget.",
                     example="A gambler and a steady swarm", lab="The Lab's A and B"),
    "recipes": RECIPES_FIELD,
    "side": choice_field("Side", "Which of the two to look at.", a="A", b="B"),
    "runs": integer_field("Runs", "The pool from which studies of N runs are cut.", 100, 20_000, 2_000),
    "n": integer_field("N", "How many runs the best is taken from.", 1, 100, 30),
    "study": integer_field("Study number", "Each number is another honest study, with runs of its own.", 1, 20_000, 1),
    "restarts": integer_field("Restarts N", "How many short runs share the budget.", 2, 50, 10),
    "repeats": integer_field("Repeats M", "How many times the whole strategy is tried.", 10, 2_000, 200),
    "count": COUNT_FIELD,
    "seed": (replace(SETTINGS["seed"], unset="none"), None),  # of a confirmation
}  # fmt: skip


def both(runs: int) -> list[Recipe]:
    recipes = borrow_lab_recipes(form, form["source"] == "lab") or GAMBLER_AND_STEADY
    sides = [recipe.replace(stop="budget", runs=runs) for recipe in (recipes[0], recipes[-1])]
    if form["seed"] is None:
        return sides
    return [each.replace(seed=derived_seed(each, f"{side} {form['seed']}")) for side, each in enumerate(sides)]


def one(runs: int) -> Recipe:
    recipe = both(runs)[form["side"] == "b"]
    with st.container(width="stretch"):
        show.caption(f"{describe_recipe(recipe)}.")
    return recipe


def independent(all_runs: list[Runs]) -> list[Runs]:
    if why := next((runs.dependence_reason for runs in all_runs if runs.dependence_reason), None):
        raise InputError(f"These runs cannot be cut into independent studies: {why}.")
    return all_runs


def drift() -> None:
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("runs", width=110)
        recipe = one(form["runs"])

    def draw(runs: list[Runs]) -> None:
        found, hue = best_of_n.reports_by_study_size(independent(runs)[0].errors), series_colour(form["side"] == "b")
        learn.show_conclusion(conclusions.more_runs(found))
        show.charts([restarts.drift(found, hue), restarts.variance(found, hue)])

    run_live("drift", [recipe], draw, min_runs=2 * best_of_n.FEWEST_STUDIES)


def cheat() -> None:
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("runs", width=110)
        form.widget("n", "slider", width=280)
        recipes, n = both(form["runs"]), form["n"]
        with st.container(width="stretch"):
            show.caption(f"On {describe_tasks(recipes)}.")

    def draw(runs: list[Runs]) -> None:
        comparison, studies = best_of_n.compare_with_successes_tied(independent(runs)), len(runs[0]) // n
        study = min(form["study"], studies)
        learn.show_conclusion(conclusions.best_of_n(comparison, n))
        left, right = st.columns([2, 3], gap="medium")
        with left:
            st.markdown(f"**Best results, as study {study:,} of {studies:,} would print them**")
            show.blocks([restarts.best_result_table(comparison, n, study)])
            running = (experiment := session().active_experiment) and experiment.state == "running"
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

    learn.run_tested(form, "cheat", recipes, draw, min_runs=max(n, 2))


def restart() -> None:
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("restarts", "slider", width=220)
        form.widget("repeats", width=110)
        n, repeats = form["restarts"], form["repeats"]
        short = one(repeats)
    restarting = short.replace(budget=n * short.budget, restarts=n * short.restarts)
    long = short.replace(budget=n * short.budget, seed=derived_seed(short, "long"))

    def draw(runs: list[Runs]) -> None:
        comparison = best_of_n.restart_against_long(*independent(runs))
        show.verdict(comparison)
        show.charts(
            [single_problem.every_run(comparison), single_problem.success_against_tolerance(comparison)], room_below=120
        )
        with st.expander("The estimates"):
            show.blocks([estimates_table(comparison)])

    learn.run_tested(form, "restart", [restarting, long], draw)


st.title("Why not report the best of N runs?")
form = Form("best-of-n", FIELDS)
TABS = {
    "drift": Tab(drift, "Birattari and Dorigo, equations 1 to 3: the mean of N runs is unbiased, with variance σ²/N."),
    "cheat": Tab(cheat, "Birattari and Dorigo: the best of N runs is over-optimistic. Here, solved runs tie."),
    "restart": Tab(restart, "Birattari and Dorigo: the best of N runs is one run of another algorithm, which restarts. "
                   "It must be repeated, and set against a rival with as large a budget."),
}  # fmt: skip
learn.show_tabs(form, TABS)
