"""Best of N: Birattari and Dorigo."""

import streamlit as st

from swarmlens.analysis import best_of_n
from swarmlens.analysis.best_of_n import FEWEST_STUDIES, restart_against_long
from swarmlens.analysis.comparison import Comparison
from swarmlens.base.errors import InputError
from swarmlens.display.charts import comparing
from swarmlens.display.charts.figure import colour
from swarmlens.display.reports.tables import estimates_table
from swarmlens.recipes.labels import headline
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import next_seed
from swarmlens.results.runs import Runs
from swarmlens.teaching.charts import restarts
from swarmlens.teaching.presets import GAMBLER_AND_STEADY
from ui import show
from ui.form import Form, choice, row, whole
from ui.lab_state import lab_recipes
from ui.live import live

FIELDS = {
    "tab": choice("", "", drift="What do more runs change?", cheat="Can the worse one win?",
                  restart="Is restarting worth it?"),
    "source": choice("Experiment", "Whose runs to use. They all spend their whole budget.",
                     example="A gambler and a steady swarm", lab="The Lab's A and B"),
    "side": choice("Side", "Which of the two to look at.", a="A", b="B"),
    "runs": whole("Runs", "The pool from which studies of N runs are cut.", 100, 20_000, 2_000),
    "n": whole("N", "How many runs the best is taken from.", 1, 100, 30),
    "study": whole("Study number", "Each number is another honest study, with runs of its own.", 1, 20_000, 1),
    "restarts": whole("Restarts N", "How many short runs share the budget.", 2, 50, 10),
    "repeats": whole("Repeats M", "How many times the whole strategy is tried.", 10, 2_000, 200),
}  # fmt: skip


def both(runs: int) -> list[Recipe]:
    recipes = GAMBLER_AND_STEADY if form["source"] == "example" else lab_recipes()
    return [recipe.replace(stop="budget", runs=runs) for recipe in recipes]


def one(runs: int) -> Recipe:
    recipe = both(runs)[form["side"] == "b"]
    show.caption(f"{headline(recipe)}.")
    return recipe


def independent(all_runs: list[Runs]) -> list[Runs]:
    if why := next((runs.dependence for runs in all_runs if runs.dependence), None):
        raise InputError(f"These runs cannot be cut into independent studies: {why}.")
    return all_runs


def drift() -> None:
    with row(gap="small"):
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("runs", width=110)

    def draw(runs: list[Runs]) -> None:
        found, hue = best_of_n.drift(independent(runs)[0].errors), colour(form["side"] == "b")
        show.charts([restarts.drift(found, hue), restarts.variance(found, hue)])

    live("drift", [one(form["runs"])], draw, least=2 * FEWEST_STUDIES)


def cheat() -> None:
    with row(gap="small"):
        form.widget("source", width=270)
        form.widget("runs", width=110)
        form.widget("n", "slider", width=280)
        st.button(
            "Another study", icon=":material/casino:", on_click=lambda: form.set(study=form["study"] % 20_000 + 1)
        )

    def draw(runs: list[Runs]) -> None:
        comparison = Comparison.of(independent(runs))
        table, sentence = restarts.best_result_table(comparison, form["n"], form["study"])
        left, right = st.columns(2, gap="medium")
        with left:
            st.markdown(f"**Best results, as study {form['study']:,} would print them**")
            show.blocks([table])
            show.finding(sentence)
        with right:
            show.chart(restarts.cheating(comparison, form["n"]))

    live("cheat", both(form["runs"]), draw, least=form["n"])


def restart() -> None:
    with row(gap="small"):
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("restarts", "slider", width=220)
        form.widget("repeats", width=110)
    n, repeats = form["restarts"], form["repeats"]
    short = one(n * repeats)
    long = short.replace(budget=n * short.budget, runs=repeats, seed=next_seed(short, "long"))

    def draw(runs: list[Runs]) -> None:
        comparison = restart_against_long(independent(runs)[0], runs[1], n)
        show.verdict(comparison)
        show.charts([comparing.every_run(comparison), comparing.success_against_tolerance(comparison)], 250)
        show.blocks([estimates_table(comparison)])

    live("restart", [short, long], draw, least=n)


st.title("Why not report the best of N runs?")
form = Form("best-of-n", FIELDS)
form.tabs({"drift": drift, "cheat": cheat, "restart": restart})
