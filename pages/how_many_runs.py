"""How many runs: Rule 2."""

import streamlit as st

from swarmlens.base.settings import Setting
from swarmlens.display.charts.figure import colour
from swarmlens.recipes.labels import headline
from swarmlens.recipes.recipe import MAX_RUNS, SETTINGS, Recipe
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import ALPHA
from swarmlens.teaching import levy
from swarmlens.teaching.charts import converging
from swarmlens.teaching.presets import LAB_PRESETS
from ui import show
from ui.form import Form, choice, row, whole
from ui.lab_state import lab_recipes
from ui.live import live
from ui.session import session

FIELDS = {
    "tab": choice("", "", replays="How far apart do studies land?", converge="When may I stop?",
                  planner="How many should I plan?", levy="Does a mean always settle?"),
    "source": choice("Experiment", "Whose runs to use.", rosenbrock="The paper's Rosenbrock", spring="Spring, quicker",
                     a="The Lab's A", b="The Lab's B"),
    "seed": (SETTINGS["seed"], 1),
    "replays": whole("Replays", "How many times the whole experiment is repeated, each with runs of its own.",
                     2, 50, 12),
    "length": whole("Runs in each", "How long each replay goes on.", 10, 1_000, 60),
    "study": whole("Runs in a study", "Where a paper would have stopped.", 5, 200, 30),
    "width": whole("Band width (points)", "Stop once the success rate is known this closely.", 2, 40, 10),
    "cap": whole("Cap", "Stop after so many runs in any case.", 30, MAX_RUNS, 2_000),
    "error": whole("Standard error (% of the mean)", "The precision that the paper's rule is asked for.", 1, 50, 10),
    "rate_a": (Setting("One success rate (%)", "What you expect of one algorithm.", "number", 0, 100), 18.0),
    "rate_b": (Setting("The other (%)", "The nearest rate that you want to tell from it.", "number", 0, 100), 23.0),
    "planned": whole("Runs you can afford", "For each algorithm.", 2, MAX_RUNS, 30),
    "family": choice("Tests", "A verdict corrects for three tests, which costs some power.",
                     one="Success alone", three="One of three"),
    "alpha": (Setting("Lévy index α", "The lower, the wilder the jumps. At 2 they are Gaussian.",
                      "number", 0.5, 2), 1.2),
    "start": choice("First point", "Where the search begins.", levy="A Lévy draw", bounded="In a bounded box"),
}  # fmt: skip
LEVY_REPLAYS, LEVY_RUNS = 6, 10_000


def chosen(runs: int) -> tuple[Recipe, str]:
    """The experiment's recipe and colour."""
    source = form["source"]
    if source in ("a", "b"):
        recipe = lab_recipes()["ab".index(source)].replace(runs=runs)
    else:
        recipe = (
            LAB_PRESETS["3-bits" if source == "rosenbrock" else "itself"]
            .recipes[0]
            .replace(runs=runs, seed=form["seed"])
        )
    show.caption(f"{headline(recipe)}.")
    return recipe, colour(source == "b")


def experiment_controls() -> None:
    form.widget("source", width=210)
    if form["source"] not in ("a", "b"):
        form.widget("seed", width=100)


def replays() -> None:
    with row(gap="small"):
        experiment_controls()
        form.widget("length", width=120)
        form.widget("replays", "slider", width=220)
        form.widget("study", "slider", width=220)
    times, study, length = form["replays"], form["study"], form["length"]
    recipe, hue = chosen(times * length)
    live(
        "replays",
        [recipe],
        lambda runs: show.charts(converging.replayed(runs[0], times, study, length, hue)),
        least=times,
    )


def converge() -> None:
    with row(gap="small"):
        experiment_controls()
        form.widget("cap", width=120)
        form.widget("width", "slider", width=220)
        form.widget("error", "slider", width=250)
    width, cap, error = form["width"] / 100, form["cap"], form["error"] / 100
    recipe, hue = chosen(cap)

    def draw(runs: list[Runs]) -> None:
        show.charts(
            [converging.until_converged(runs[0], width, cap, hue), converging.variance_rule(runs[0], error, hue)]
        )

    live("converge", [recipe], draw, width=width)


def planner() -> None:
    with row(gap="small"):
        for name in ("rate_a", "rate_b"):
            form.widget(name, width=170, step=1.0)
        form.widget("planned", width=170)
        form.widget("family", "buttons")
    alpha = ALPHA if form["family"] == "one" else ALPHA / 3
    a, b = form["rate_a"] / 100, form["rate_b"] / 100
    with st.spinner("Working out exact powers."):
        show.charts([converging.power(a, b, alpha), converging.detectable(a, form["planned"], alpha)])
    show.caption("Power is the chance that Fisher's exact test finds a difference that is really there.")


def never_settles() -> None:
    with row(gap="small"):
        form.widget("start", "buttons")
        form.widget("alpha", "slider", step=0.1, width=220)
        form.widget("seed", width=100)
    search = (LEVY_REPLAYS * LEVY_RUNS, form["alpha"], form["start"] == "bounded", form["seed"])
    show.caption(
        f"A greedy search of {levy.STEPS} Lévy steps on f(x) = x². It succeeds at an error of {levy.TOLERANCE}."
    )
    show.charts(
        session().memo("levy", search, lambda: converging.levy_estimates(levy.levy_search(*search), LEVY_REPLAYS)), 280
    )
    if form["start"] == "bounded" or form["alpha"] == 2:
        show.finding(
            "A search that keeps its best never ends worse than it began, and this start has a mean.",
            "This mean exists.",
        )
    else:
        show.finding(
            "Now and then a run starts absurdly far away and stays there. Report the median or the success rate.",
            "This mean does not exist.",
        )


st.title("How many runs are enough?")
form = Form("how-many-runs", FIELDS)
form.tabs({"replays": replays, "converge": converge, "planner": planner, "levy": never_settles})
