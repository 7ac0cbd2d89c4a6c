"""The page How many runs: an estimate must have converged before it is trusted (Clerc's second rule).

Streamlit runs this script from the top after every click. `FIELDS` declares the values that the page's `form` owns and
its link holds. Each tab is a function, and the last lines draw the one that is chosen.
"""

import streamlit as st

from swarmlens.analysis.one_problem.profiles import replayed_success_rates
from swarmlens.base.settings import Setting
from swarmlens.display.charts.elements import Chart, series_colour
from swarmlens.recipes.fields import MAX_RUNS, SETTINGS
from swarmlens.recipes.labels import describe_recipe
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.planning import fisher_power, runs_needed
from swarmlens.teaching import levy
from swarmlens.teaching.charts import converging
from swarmlens.teaching.conclusions import run_counts
from swarmlens.teaching.presets import LAB_PRESETS
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.state.lab import RECIPES_FIELD, borrow_lab_recipes
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import run_live
from ui.visitor.session import session

FIELDS = {
    "tab": choice_field(
        "Tab",
        "",
        replays="How far apart do studies land?",
        converge="When may I stop?",
        planner="How many should I plan?",
        levy="Does a mean always settle?",
    ),
    "source": choice_field(
        "Experiment",
        "Whose runs to use.",
        rosenbrock="The paper's Rosenbrock",
        spring="Spring, quicker",
        a="The Lab's A",
        b="The Lab's B",
    ),
    "recipes": RECIPES_FIELD,
    "seed": (SETTINGS["seed"], 1),
    # The tab "replays"
    "replays": integer_field(
        "Replays", "How many times the whole experiment is repeated, each with runs of its own.", 2, 50, 12
    ),
    "length": integer_field("Runs in each", "How long each replay goes on.", 10, 1_000, 60),
    "study": integer_field("Runs in a study", "Where a paper would have stopped.", 5, 200, 30),
    # The tab "converge"
    "width": integer_field("Band width (points)", "Stop once the success rate is known this closely.", 2, 40, 10),
    "cap": integer_field("Cap", "Stop after so many runs in any case.", 30, MAX_RUNS, 2_000),
    "error": integer_field(
        "Standard error (% of the mean)", "The precision that the paper's rule is asked for.", 1, 50, 10
    ),
    # The tab "planner"
    "rate_a": (Setting("One success rate (%)", "What you expect of one algorithm.", "number", 0, 100), 18.0),
    "rate_b": (Setting("The other (%)", "The nearest rate that you want to tell from it.", "number", 0, 100), 23.0),
    "planned": integer_field("Runs you can afford", "How many runs each algorithm can have.", 2, MAX_RUNS, 30),
    "family": choice_field(
        "Tests",
        "A verdict allows for making three tests, so it needs more runs than a single test.",
        one="Success alone",
        three="One of three",
    ),
    # The tab "levy"
    "alpha": (
        Setting("Lévy index α", "The lower, the wilder the jumps. At 2 they are Gaussian.", "number", 0.5, 2),
        1.2,
    ),
    "start": choice_field("First point", "Where the search begins.", levy="A Lévy draw", bounded="In a bounded box"),
}
LEVY_REPLAYS = 6
LEVY_RUNS = 10_000  # in each replay


def uses_lab() -> bool:
    """Say whether the visitor has chosen the Lab's A or B as the experiment."""
    return form["source"] in ("a", "b")


def experiment_controls() -> None:
    """Draw the menu of experiments, and the seed unless the Lab sets that."""
    form.widget("source", width=210)
    if not uses_lab():
        form.widget("seed", width=80)


def experiment_colour() -> str:
    """Return the colour of the Lab's B if that is the experiment, and otherwise A's."""
    return series_colour(1 if form["source"] == "b" else 0)


def show_chosen_recipe(runs: int) -> Recipe:
    """Describe the chosen experiment beside the controls, and return its recipe with so many runs."""
    lab_recipes = borrow_lab_recipes(form, wanted=uses_lab())
    if lab_recipes:
        recipe = lab_recipes[0] if form["source"] == "a" else lab_recipes[-1]
        recipe = recipe.replace(runs=runs)
    else:
        # Side A of the preset "3-bits" is the paper's Rosenbrock, and side A of "itself" is the spring.
        preset = LAB_PRESETS["3-bits" if form["source"] == "rosenbrock" else "itself"]
        recipe = preset.recipes[0].replace(runs=runs, seed=form["seed"])
    with st.container(width="stretch"):
        show.caption(f"{describe_recipe(recipe)}.")
    return recipe


def replays_tab() -> None:
    """Repeat one experiment many times, each with runs of its own, and show how far apart the results land."""
    with learn.controls_row():
        experiment_controls()
        form.widget("length", width=110)
        form.widget("replays", "slider", width=180)
        form.widget("study", "slider", width=180)
        replay_count = form["replays"]
        study_size = form["study"]
        replay_length = form["length"]
        recipe = show_chosen_recipe(replay_count * replay_length)
    colour = experiment_colour()

    def draw(all_runs: list[Runs]) -> None:
        """Deal the one recipe's runs so far into replays, and show the conclusion and the charts."""
        (runs,) = all_runs
        runs_in_each = min(study_size, len(runs) // replay_count)  # fewer while they are still being made
        rates = replayed_success_rates(runs, replay_count, runs_in_each)
        learn.show_conclusion(run_counts.honest_studies(rates, runs_in_each))
        show.charts(converging.replayed(runs, replay_count, runs_in_each, replay_length, colour))

    run_live("replays", [recipe], draw, min_runs=replay_count)


def converge_tab() -> None:
    """Make runs until the success rate's band is narrow, and show how the paper's own stopping rule can mislead."""
    with learn.controls_row():
        experiment_controls()
        form.widget("cap", width=80)
        form.widget("width", "slider", width=180)
        form.widget("error", "slider", width=240)
        band_width = form["width"] / 100
        cap = form["cap"]
        relative_error = form["error"] / 100
        recipe = show_chosen_recipe(cap)
    colour = experiment_colour()
    has_success_rate = recipe.goal is not None  # the goal is the error at or below which a run succeeds

    def draw(all_runs: list[Runs]) -> None:
        """Show the conclusion and the charts for the one recipe's runs so far."""
        (runs,) = all_runs
        learn.show_conclusion(run_counts.when_to_stop(runs, band_width, cap))
        charts = []
        if has_success_rate:
            charts.append(converging.until_converged(runs, band_width, cap, colour))
        charts.append(converging.variance_rule(runs, relative_error, colour))
        show.charts(charts)

    run_live("converge", [recipe], draw, band_width=band_width if has_success_rate else None)


def planner_tab() -> None:
    """Show how many runs it takes to tell two success rates apart, and what the affordable runs can detect."""
    with learn.controls_row():
        for name in ("rate_a", "rate_b", "planned"):
            form.widget(name, width=170)
        form.widget("family", "buttons")
    alpha = ALPHA if form["family"] == "one" else ALPHA / 3  # the strictest level of Holm's correction for three tests
    rate_a = form["rate_a"] / 100
    rate_b = form["rate_b"] / 100
    runs = form["planned"]

    with st.spinner("Working out exact powers."):
        rates_and_level = (rate_a, rate_b, alpha)
        needed = session().memo("needed", rates_and_level, lambda: runs_needed(rate_a, rate_b, MAX_RUNS, alpha))
        needed_chart = session().memo("power", rates_and_level, lambda: converging.power(rate_a, rate_b, alpha, needed))
        detectable_chart = session().memo(
            "detectable", (rate_a, runs, alpha), lambda: converging.detectable(rate_a, runs, alpha)
        )
    power = fisher_power(rate_a, rate_b, runs, alpha)
    learn.show_conclusion(run_counts.planned_study(rate_a, rate_b, needed, runs, power))
    show.charts([needed_chart, detectable_chart])


def levy_tab() -> None:
    """Show a search with wild jumps, whose mean error may not exist, while its median and success rate settle."""
    with learn.controls_row():
        form.widget("start", "buttons")
        form.widget("alpha", "slider", step=0.1, width=220)
        form.widget("seed", width=100)
        with st.container(width="stretch"):
            show.caption(
                f"A run tries {levy.STEPS} Lévy steps on f(x) = x², and keeps those that improve it. "
                f"It succeeds if it ends at {levy.TOLERANCE} or below."
            )
    is_bounded = form["start"] == "bounded"
    alpha = form["alpha"]
    seed = form["seed"]

    learn.show_conclusion(run_counts.levy_mean(alpha, is_bounded))

    def make_charts() -> list[Chart]:
        """Run the search for all replays, and return the charts of their estimates."""
        errors = levy.levy_search(LEVY_REPLAYS * LEVY_RUNS, alpha, is_bounded, seed)
        return converging.levy_estimates(errors, LEVY_REPLAYS)

    show.charts(session().memo("levy", (alpha, is_bounded, seed), make_charts))


TABS = {
    "replays": Tab(
        replays_tab, "Clerc, Figure 2.3: a success rate that is 23.3 % after 30 runs is about 17 % after 100."
    ),
    "converge": Tab(converge_tab, "Clerc, section 2.2 and Rule 2: be sure that the estimate has converged."),
    "planner": Tab(
        planner_tab,
        "Clerc, Figure 2.3 and Rule 2: 30 runs can be too few. Power is the chance that Fisher's "
        "exact test finds a difference that is really there.",
    ),
    "levy": Tab(levy_tab, "Clerc, section 2.2: with Lévy draws, the mean may never converge."),
}

st.title("How many runs are enough?")
form = Form("how-many-runs", FIELDS)
learn.show_tabs(form, TABS)
