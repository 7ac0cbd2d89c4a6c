"""How many runs: Rule 2."""

import streamlit as st

from swarmlens.analysis.one_problem.profiles import replayed_success_rates
from swarmlens.base.settings import Setting
from swarmlens.display.charts.elements import series_colour
from swarmlens.recipes.fields import MAX_RUNS, SETTINGS
from swarmlens.recipes.labels import describe_recipe
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.planning import fisher_power
from swarmlens.teaching import conclusions, levy
from swarmlens.teaching.charts import converging
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.presets import LAB_PRESETS
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.state.lab import RECIPES_FIELD, borrow_lab_recipes
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import run_live
from ui.visitor.session import session

FIELDS = {
    "tab": choice_field("Tab", "", replays="How far apart do studies land?", converge="When may I stop?",
                  planner="How many should I plan?", levy="Does a mean always settle?"),
    "source": choice_field("Experiment", "Whose runs to use.", rosenbrock="The paper's Rosenbrock", spring="Spring, quicker",
                     a="The Lab's A", b="The Lab's B"),
    "recipes": RECIPES_FIELD,
    "seed": (SETTINGS["seed"], 1),
    "replays": integer_field("Replays", "How many times the whole experiment is repeated, each with runs of its own.",
                     2, 50, 12),
    "length": integer_field("Runs in each", "How long each replay goes on.", 10, 1_000, 60),
    "study": integer_field("Runs in a study", "Where a paper would have stopped.", 5, 200, 30),
    "width": integer_field("Band width (points)", "Stop once the success rate is known this closely.", 2, 40, 10),
    "cap": integer_field("Cap", "Stop after so many runs in any case.", 30, MAX_RUNS, 2_000),
    "error": integer_field("Standard error (% of the mean)", "The precision that the paper's rule is asked for.", 1, 50, 10),
    "rate_a": (Setting("One success rate (%)", "What you expect of one algorithm.", "number", 0, 100), 18.0),
    "rate_b": (Setting("The other (%)", "The nearest rate that you want to tell from it.", "number", 0, 100), 23.0),
    "planned": integer_field("Runs you can afford", "For each algorithm.", 2, MAX_RUNS, 30),
    "family": choice_field("Tests", "A verdict corrects for three tests, which costs some power.",
                     one="Success alone", three="One of three"),
    "alpha": (Setting("Lévy index α", "The lower, the wilder the jumps. At 2 they are Gaussian.",
                      "number", 0.5, 2), 1.2),
    "start": choice_field("First point", "Where the search begins.", levy="A Lévy draw", bounded="In a bounded box"),
}  # fmt: skip
LEVY_REPLAYS, LEVY_RUNS = 6, 10_000


def chosen(runs: int) -> tuple[Recipe, str]:
    """The experiment's recipe, which is named, and its colour."""
    source = form["source"]
    if lab := borrow_lab_recipes(form, source in ("a", "b")):
        recipe = lab[0 if source == "a" else -1].replace(runs=runs)
    else:
        preset = LAB_PRESETS["3-bits" if source == "rosenbrock" else "itself"]
        recipe = preset.recipes[0].replace(runs=runs, seed=form["seed"])
    with st.container(width="stretch"):
        show.caption(f"{describe_recipe(recipe)}.")
    return recipe, series_colour(source == "b")


def experiment_controls() -> None:
    form.widget("source", width=210)
    if form["source"] not in ("a", "b"):
        form.widget("seed", width=80)


def replays() -> None:
    with learn.controls_row():
        experiment_controls()
        form.widget("length", width=110)
        form.widget("replays", "slider", width=180)
        form.widget("study", "slider", width=180)
        times, study, length = form["replays"], form["study"], form["length"]
        recipe, hue = chosen(times * length)

    def draw(runs: list[Runs]) -> None:
        so_far = min(study, len(runs[0]) // times)
        learn.show_conclusion(conclusions.honest_studies(replayed_success_rates(runs[0], times, so_far), so_far))
        show.charts(converging.replayed(runs[0], times, so_far, length, hue))

    run_live("replays", [recipe], draw, min_runs=times)


def converge() -> None:
    with learn.controls_row():
        experiment_controls()
        form.widget("cap", width=80)
        form.widget("width", "slider", width=180)
        form.widget("error", "slider", width=240)
        width, cap, error = form["width"] / 100, form["cap"], form["error"] / 100
        recipe, hue = chosen(cap)
    judged = recipe.goal is not None

    def draw(runs: list[Runs]) -> None:
        if judged:
            why = "A mean has no such band: a lucky streak looks precise."
            learn.show_conclusion(Conclusion("Stop when the success rate's band is narrow.", why))
        else:
            why = "Set a target or a threshold in the Lab. A mean can never be certified as converged."
            learn.show_conclusion(Conclusion("These runs have no success rate that could converge.", why))
        band = [converging.until_converged(runs[0], width, cap, hue)] if judged else []
        show.charts([*band, converging.variance_rule(runs[0], error, hue)])

    run_live("converge", [recipe], draw, band_width=width if judged else None)


def planner() -> None:
    with learn.controls_row():
        for name in ("rate_a", "rate_b", "planned"):
            form.widget(name, width=170)
        form.widget("family", "buttons")
    alpha = ALPHA if form["family"] == "one" else ALPHA / 3
    a, b, runs = form["rate_a"] / 100, form["rate_b"] / 100, form["planned"]
    with st.spinner("Working out exact powers."):
        needed = session().memo("needed", (a, b, alpha), lambda: converging.power(a, b, alpha))
        detectable = session().memo("detectable", (a, runs, alpha), lambda: converging.detectable(a, runs, alpha))
    learn.show_conclusion(conclusions.planned_study(fisher_power(a, b, runs, alpha), a, b, runs))
    show.charts([needed, detectable])


def never_settles() -> None:
    with learn.controls_row():
        form.widget("start", "buttons")
        form.widget("alpha", "slider", step=0.1, width=220)
        form.widget("seed", width=100)
        with st.container(width="stretch"):
            show.caption(f"A greedy search of {levy.STEPS} Lévy steps on f(x) = x². It succeeds at {levy.TOLERANCE}.")
    if form["start"] == "bounded" or form["alpha"] == 2:
        why = "A search that keeps its best never ends worse than it began, and this start has a mean."
        learn.show_conclusion(Conclusion("This mean exists.", why))
    else:
        why = "Now and then a run starts absurdly far away and stays there. Report the median or the success rate."
        learn.show_conclusion(Conclusion("This mean does not exist.", why))
    search = (LEVY_REPLAYS * LEVY_RUNS, form["alpha"], form["start"] == "bounded", form["seed"])
    show.charts(
        session().memo("levy", search, lambda: converging.levy_estimates(levy.levy_search(*search), LEVY_REPLAYS))
    )


st.title("How many runs are enough?")
form = Form("how-many-runs", FIELDS)
TABS = {
    "replays": Tab(replays, "Clerc, Figure 2.3: a success rate that is 23.3 % after 30 runs is about 17 % after 100."),
    "converge": Tab(converge, "Clerc, section 2.2 and Rule 2: be sure that the estimate has converged."),
    "planner": Tab(planner, "Clerc, Figure 2.3 and Rule 2: 30 runs can be too few. Power is the chance that Fisher's "
                   "exact test finds a difference that is really there."),
    "levy": Tab(never_settles, "Clerc, section 2.2: with Lévy draws, the mean may never converge."),
}  # fmt: skip
learn.show_tabs(form, TABS)
