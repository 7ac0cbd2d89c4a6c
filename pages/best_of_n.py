"""The Best of N page: why the best of N runs says little about an algorithm (Birattari and Dorigo).

Streamlit runs this script from the top after every click. `FIELDS` declares the values that the page's `form` owns and
its link holds. Each tab is a function, and the last lines draw the one that is chosen.
"""

from dataclasses import replace

import streamlit as st

from swarmlens.analysis.one_problem import best_of_n
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError
from swarmlens.display.charts import single_problem
from swarmlens.display.charts.elements import series_colour
from swarmlens.display.reports.tables import estimates_table
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import describe_recipe, describe_tasks
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import derived_seed
from swarmlens.results.runs import Runs
from swarmlens.teaching.charts import restarts
from swarmlens.teaching.conclusions import best_runs
from swarmlens.teaching.presets import GAMBLER_AND_STEADY
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.state.lab import COUNT_FIELD, RECIPES_FIELD, borrow_lab_recipes
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import run_live
from ui.visitor.session import session

FIELDS = {
    "tab": choice_field(
        "Tab", "", drift="What do more runs change?", cheat="Can the worse one win?", restart="Is restarting worth it?"
    ),
    "source": choice_field(
        "Experiment",
        "Whose runs to use. They all spend their whole budget.",
        example="A gambler and a steady swarm",
        lab="The Lab's A and B",
    ),
    "recipes": RECIPES_FIELD,
    "side": choice_field("Side", "Which of the two to look at.", a="A", b="B"),
    "runs": integer_field("Runs", "The pool from which studies of N runs are cut.", 100, 20_000, 2_000),
    "n": integer_field("N", "How many runs the best is taken from.", 1, 100, 30),
    "study": integer_field("Study number", "Each number is another honest study, with runs of its own.", 1, 20_000, 1),
    "restarts": integer_field("Restarts N", "How many short runs share the budget.", 2, 50, 10),
    "repeats": integer_field("Repeats M", "How many times the whole strategy is tried.", 10, 2_000, 200),
    "count": COUNT_FIELD,
    "seed": (replace(SETTINGS["seed"], unset="none"), None),  # set by Confirm, to get new runs
}


def both_recipes(runs: int) -> list[Recipe]:
    """Return the recipes of A and B, with so many runs that spend their whole budget: the example's or the Lab's."""
    source = borrow_lab_recipes(form, wanted=form["source"] == "lab") or GAMBLER_AND_STEADY
    recipes = [recipe.replace(stop="budget", runs=runs) for recipe in (source[0], source[-1])]
    if form["seed"] is None:
        return recipes
    return [recipe.replace(seed=derived_seed(recipe, f"{side} {form['seed']}")) for side, recipe in enumerate(recipes)]


def chosen_side() -> int:
    """Return 0 if the visitor is looking at A, and 1 for B."""
    return 1 if form["side"] == "b" else 0


def show_chosen_recipe(runs: int) -> Recipe:
    """Describe the recipe of the chosen side beside the controls, and return it."""
    recipe = both_recipes(runs)[chosen_side()]
    with st.container(width="stretch"):
        show.caption(f"{describe_recipe(recipe)}.")
    return recipe


def require_independent(all_runs: list[Runs]) -> None:
    """Raise an `InputError` if some runs repeat others, as they do on a fixed list of numbers."""
    for runs in all_runs:
        if runs.dependence_reason:
            raise InputError(f"These runs cannot be cut into independent studies: {runs.dependence_reason}.")


def feasible_errors(runs: Runs) -> Floats:
    """Return the errors of the runs that met the constraints, and say so if that leaves some out.

    Raise an `InputError` if too few are left to cut into studies.
    """
    errors = runs.errors[~runs.is_infeasible]
    if len(errors) < len(runs):
        count = f"{len(errors):,} of {len(runs):,} runs met the constraints"
        if len(errors) < 2 * best_of_n.FEWEST_STUDIES:
            raise InputError(f"Only {count}, which is too few to cut into studies. Raise the runs or the budget.")
        show.caption(f"{count}. The studies below are made of those.")
    return errors


def drift_tab() -> None:
    """Cut one side's runs into studies of growing size, and show what their means and their best runs report."""
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("runs", width=110)
        recipe = show_chosen_recipe(form["runs"])

    def draw(all_runs: list[Runs]) -> None:
        """Show the conclusion and the charts so far. `all_runs` has one item: the runs of the chosen side."""
        require_independent(all_runs)
        reports = best_of_n.reports_by_study_size(feasible_errors(all_runs[0]))
        colour = series_colour(chosen_side())
        learn.show_conclusion(best_runs.more_runs(reports))
        show.charts([restarts.drift(reports, colour), restarts.variance(reports, colour)])

    run_live("drift", [recipe], draw, min_runs=2 * best_of_n.FEWEST_STUDIES)


def cheat_tab() -> None:
    """Show how often the side with the worse mean wins a table that prints only the best of N runs."""
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("runs", width=110)
        form.widget("n", "slider", width=280)
        recipes = both_recipes(form["runs"])
        n = form["n"]
        with st.container(width="stretch"):
            show.caption(f"On {describe_tasks(recipes)}.")

    def draw(all_runs: list[Runs]) -> None:
        """Show the conclusion, one study's table and the chart so far. `all_runs` has A's runs, and then B's."""
        require_independent(all_runs)
        comparison = Comparison.from_runs(all_runs)
        learn.show_conclusion(best_runs.best_of_n(comparison, n))
        left, right = st.columns([2, 3], gap="medium")
        with left:
            show_one_study(comparison, n, study_count=len(all_runs[0]) // n)
        with right:
            show.chart(restarts.cheating(comparison, n))

    learn.run_tested(form, "cheat", recipes, draw, min_runs=max(n, 2))


def show_one_study(comparison: Comparison, n: int, study_count: int) -> None:
    """Show the table of best results from one of the studies of `n` runs, and a button that goes to the next study."""
    study = min(form["study"], study_count)
    st.markdown(f"**Best results, as study {study:,} of {study_count:,} would print them**")
    show.blocks([restarts.best_result_table(comparison, n, study)])

    experiment = session().active_experiment
    is_running = experiment is not None and experiment.state == "running"
    is_last = study == study_count
    st.button(
        "Another study",
        disabled=is_running or is_last,
        on_click=form.set,
        kwargs={"study": study + 1},
        icon=":material/casino:",
    )
    if is_last and not is_running:
        show.caption("That was the last study. Raise Runs to get more studies.")


def restart_tab() -> None:
    """Compare N short runs, of which the best counts, with one run that has their whole budget."""
    with learn.controls_row():
        form.widget("source", width=270)
        form.widget("side", "buttons")
        form.widget("restarts", "slider", width=220)
        form.widget("repeats", width=110)
        n = form["restarts"]
        short = show_chosen_recipe(form["repeats"])
    # Both get the budget of n short runs. One splits it among n starts, and the other spends it on a single run.
    restarting = short.replace(budget=n * short.budget, restarts=n * short.restarts)
    long = short.replace(budget=n * short.budget, seed=derived_seed(short, "long"))

    def draw(all_runs: list[Runs]) -> None:
        """Show the conclusion so far. `all_runs` has the runs that restart, and then the long ones."""
        require_independent(all_runs)
        comparison = best_of_n.restart_against_long(*all_runs)
        learn.show_conclusion(best_runs.restarting(comparison))
        charts = [single_problem.every_run(comparison), single_problem.success_against_tolerance(comparison)]
        show.charts(charts, room_below=120)
        with st.expander("The estimates"):
            show.blocks([estimates_table(comparison)])

    learn.run_tested(form, "restart", [restarting, long], draw)


TABS = {
    "drift": Tab(
        drift_tab, "Birattari and Dorigo, equations 1 to 3: the mean of N runs is unbiased, with variance σ²/N."
    ),
    "cheat": Tab(
        cheat_tab,
        "Birattari and Dorigo: the best of N runs is over-optimistic. Here, two solved runs tie.",
    ),
    "restart": Tab(
        restart_tab,
        "Birattari and Dorigo: the best of N runs is one run of another algorithm, which restarts. "
        "It must be repeated, and set against a rival with as large a budget.",
    ),
}

st.title("Why not report the best of N runs?")
form = Form("best-of-n", FIELDS)
learn.show_tabs(form, TABS)
