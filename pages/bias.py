"""Bias: Rule 1, and section 4.1."""

import streamlit as st

from swarmlens.analysis.comparison import Comparison
from swarmlens.base.settings import Setting
from swarmlens.display.charts.figure import Chart
from swarmlens.display.charts.swarms import swarms
from swarmlens.display.reports.document import Table
from swarmlens.optimisers import OPTIMISERS
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.labels import differences
from swarmlens.recipes.recipe import SETTINGS, Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.teaching import variations
from swarmlens.teaching.charts import flat, stepping, variants
from swarmlens.teaching.presets import FLAT_FIGURES
from swarmlens.teaching.steps import record_steps
from ui import show
from ui.form import Form, choice, row, whole
from ui.live import COMPILING, live
from ui.recipes import CRITERION, SIDES, fields, recipe_of, side_row

ON_FLAT = ("optimiser", "confinement", "word_size", "start_low")
MOVABLE = {name: problem.label for name, problem in PROBLEMS.items() if problem.movable}
ITERATIONS, PARTICLES, SAMPLED = 60, 20, 1_000
FIELDS = {
    "tab": choice("", "", flat="Where does a swarm like to look?", optimum="Does it matter where the optimum is?",
                  step="What happens in one step?"),
    **fields(ON_FLAT, "a."),
    **fields(ON_FLAT, "b.", optimiser="random"),
    "seed": (SETTINGS["seed"], 1),
    "landscape": (Setting("Problem", "One whose optimum can be moved.", "choice", choices=MOVABLE), "sphere"),
    "variables": whole("Dimension", "The number of variables.", 2, 50, 30),
    "evaluations": whole("Budget", SETTINGS["budget"].help, 40, 10**6, 1_000),
    "turned": (SETTINGS["rotate"], "no"),
    "repeats": whole("Runs", "Of each optimiser at each place.", 5, 2_000, 100),
    "criterion": (CRITERION, "median"),
    "move": whole("Move", "Particles move one at a time; an iteration moves each once.", 1, ITERATIONS * PARTICLES, 23),
    "law": (SETTINGS["radius"], "radial"),
}  # fmt: skip


@st.cache_resource(max_entries=32, show_spinner=COMPILING, hash_funcs={Recipe: Recipe.to_json})
def flat_views(recipes: tuple[Recipe, ...]) -> tuple[list[Chart], Table, str]:
    names = [f"{name}: {label}" for name, label in zip(SIDES, differences(recipes), strict=True)]
    short = [name if len(name) < 24 else name[0] for name in names]
    clouds, samples = list(map(tracing.cloud, recipes)), [tracing.sampled_positions(each, SAMPLED) for each in recipes]
    charts = [
        swarms(list(map(tracing.film, recipes)), short),
        flat.density(clouds, short),
        flat.marginals(clouds, short),
    ]
    return charts, *flat.uniformity_table(recipes, samples, names)


def load_figure() -> None:
    values = {name: form.defaults[name] for name in form.defaults if name[1] == "."}
    form.set(**values | {f"a.{name}": value for name, value in FLAT_FIGURES[st.session_state.figure].items()})


def on_flat() -> None:
    with row(gap="medium"):
        with st.container(gap="xsmall", width=640):
            for index in range(len(SIDES)):
                side_row(form, index, dict.fromkeys(ON_FLAT, 140))
        st.menu_button(
            "The paper's figures",
            list(FLAT_FIGURES),
            key="figure",
            format_func="Figure {}".format,
            on_click=load_figure,
        )
        form.widget("seed", width=100)
    recipes = [
        recipe_of(form, prefix, problem="flat", seed=form["seed"] ^ index)
        for index, prefix in enumerate(SIDES.values())
    ]
    charts, table, sentence = flat_views(tuple(map(tracing.on_flat, recipes)))
    show.finding(sentence)
    show.charts(charts, 235, revision=hash(tuple(recipes)))
    show.blocks([table])


def move_the_optimum() -> None:
    with row(gap="small"):
        for name in ("landscape", "variables", "evaluations", "repeats", "turned", "criterion", "seed"):
            form.widget(name, width={"landscape": 150, "criterion": 200}.get(name, 105))
    base = Recipe(
        form["landscape"],
        dimension=form["variables"],
        budget=form["evaluations"],
        rotate=form["turned"],
        runs=form["repeats"],
        seed=form["seed"],
    )
    changes = {
        f"{place} {name}": {**where, "optimiser": name}
        for place, where in variations.OPTIMA.items()
        for name in OPTIMISERS
    }
    names = [optimiser.label for optimiser in OPTIMISERS.values()]

    def draw(runs: list[Runs]) -> None:
        groups = [Comparison.of(runs[first : first + len(names)], names) for first in range(0, len(runs), len(names))]
        show.chart(
            variants.by_place(groups, list(variations.OPTIMA), form["criterion"]), 340, revision=form["criterion"]
        )
        show.caption(
            "The landscape is the same each time; only its place in the box changes. The first four are special places."
        )

    live("optimum", list(variations.vary(base, changes).values()), draw, warn=False)


def one_step() -> None:
    recipe = Recipe("sphere", dimension=2, swarm_size=PARTICLES, radius=form["law"], seed=form["seed"])
    with st.spinner(COMPILING):
        steps = record_steps(recipe, ITERATIONS)
    move, last = form["move"], ITERATIONS * PARTICLES
    lone = [number for number, alone in enumerate(steps.alone.flat, 1) if alone]
    with row(gap="small"):
        for label, to in (
            ("Previous", move - 1),
            ("Next", move + 1),
            ("Next with l = p", next((n for n in lone if n > move), 0)),
        ):
            st.button(label, on_click=form.set, kwargs={"move": to}, disabled=not 1 <= to <= last, key=label)
        form.widget("move", "slider", width=330)
        form.widget("law", "buttons")
        form.widget("seed", width=100)
    left, middle, right = st.columns([2, 1, 1], gap="medium")
    with left:
        show.chart(stepping.one_step(steps, *divmod(move - 1, PARTICLES)), 380, key="step", revision=move)
    with middle:
        show.chart(stepping.radius_law(steps), 280)
    with right:
        show.chart(stepping.exploitation(steps), 280)


st.title("Does the optimiser have favourite places?")
form = Form("bias", FIELDS)
form.tabs({"flat": on_flat, "optimum": move_the_optimum, "step": one_step})
