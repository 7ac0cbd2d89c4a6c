"""Bias: Rule 1, and section 4.1."""

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.swarms.positions import PositionSurvey
from swarmlens.base.settings import Setting
from swarmlens.base.wording import format_number
from swarmlens.display.charts.elements import Chart
from swarmlens.display.reports.document import Table
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import distinguishing_labels, phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.server import offered
from swarmlens.teaching import conclusions, variations
from swarmlens.teaching.charts import flat, stepping, variants
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.presets import FLAT_FIGURES
from swarmlens.teaching.steps import record_steps
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.controls.recipes import CRITERION_SETTING, SIDE_PREFIXES, recipe_fields, recipe_of, side_row
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import COMPILING_MESSAGE, run_live

ON_FLAT = {"optimiser": 150, "confinement": 200, "word_size": 190}
MOVABLE = {name: problem.label for name, problem in PROBLEMS.items() if problem.is_movable}
RIVALS = Setting("Optimisers", "Those to set against each other.", "list", 1, 8, item=offered.OPTIMISER,
                 noun="choice of optimisers")  # fmt: skip
ITERATIONS, PARTICLES = 60, 20
FIELDS = {
    "tab": choice_field("Tab", "", flat="Where does a swarm like to look?", optimum="Does it matter where the optimum is?",
                  step="What happens in one step?"),
    **recipe_fields([*ON_FLAT, "start_low"], "a."),
    **recipe_fields([*ON_FLAT, "start_low"], "b.", optimiser="random"),
    "seed": (SETTINGS["seed"], 1),
    "landscape": (Setting("Problem", "One whose optimum can be moved.", "choice", choices=MOVABLE), "sphere"),
    "rivals": (RIVALS, ("spso2011", "spso2007", "random")),
    "variables": integer_field("Dimension", "The number of variables.", 2, 50, 30),
    "evaluations": integer_field("Budget", SETTINGS["budget"].help, 40, 10**6, 1_000),
    "turned": (SETTINGS["rotate"], "no"),
    "repeats": integer_field("Runs", "Of each optimiser at each place.", 5, 2_000, 100),
    "criterion": (CRITERION_SETTING, "median"),
    "move": integer_field("Move", "Particles move one at a time; an iteration moves each once.", 1, ITERATIONS * PARTICLES, 23),
    "law": (SETTINGS["radius"], "radial"),
}  # fmt: skip


def start_box(share: float) -> str:
    """A recipe gives it as a share of each range, and Flat's axes are coordinates."""
    return f"{format_number(2 * share - 1)} to 1"


@st.cache_resource(max_entries=32, show_spinner=COMPILING_MESSAGE, hash_funcs={Recipe: Recipe.to_json})
def flat_views(recipes: tuple[Recipe, ...]) -> tuple[Conclusion, list[Chart], Table]:
    labels = distinguishing_labels(recipes, always=["optimiser"])
    names = [
        f"{name}: "
        + label.replace(phrases(recipe).get("start_low", "start box"), f"starts in {start_box(recipe.start_low)}")
        for name, label, recipe in zip(SIDE_PREFIXES, labels, recipes, strict=True)
    ]
    surveys = [PositionSurvey(recipe, offered.attachments(recipe)) for recipe in recipes]
    short = [f"{name} ({phrases(recipe)['optimiser']})" for name, recipe in zip(SIDE_PREFIXES, recipes, strict=True)]
    letters = list(SIDE_PREFIXES)
    charts = [
        flat.particles(surveys, names, letters),
        flat.density(surveys, names, letters),
        flat.marginals(surveys, letters),
    ]
    return conclusions.favourite_places(surveys, short), charts, flat.shares_table(surveys, names)


def load_figure(number: str) -> None:
    values = {name: form.defaults[name] for name in form.defaults if name[1] == "."}
    form.set(**values | {f"a.{name}": value for name, value in FLAT_FIGURES[number].items()})


def on_flat() -> None:
    with (top := learn.controls_row()):
        with st.container(gap="xsmall", width=830):
            for index, prefix in enumerate(SIDE_PREFIXES.values()):
                with side_row(form, index, ON_FLAT):
                    boxes = {
                        share: start_box(share) for share in (0.0, 0.25, 0.5, 0.75, form.values[prefix + "start_low"])
                    }
                    about = "The box that the particles start in, in both coordinates."
                    own = form.values[prefix + "optimiser"] in offered.OFFERED
                    form.widget(
                        prefix + "start_low", label="Starts in", help=about, labels=boxes, width=205, disabled=own
                    )
        learn.figure_menu("The paper's figures", FLAT_FIGURES, load_figure)
        form.widget("seed", width=80)
    recipes = [
        recipe_of(form, side, problem="flat", seed=form["seed"] ^ n) for n, side in enumerate(SIDE_PREFIXES.values())
    ]
    found, (particles, *others), table = flat_views(tuple(map(tracing.on_flat, recipes)))
    learn.show_conclusion(found)
    with st.container(key="charts-flat"):
        show.chart(particles, 360, revision=hash(tuple(recipes)))
        for chart in others:
            show.chart(chart, revision=hash(tuple(recipes)))
    with top, st.popover("Test"):
        show.blocks([table])


def move_the_optimum() -> None:
    with learn.controls_row():
        for name in ("landscape", "variables", "evaluations", "repeats", "turned", "criterion", "seed"):
            form.widget(name, width={"landscape": 150, "criterion": 200}.get(name, 105))
        with form.fold("Optimisers", ["rivals"]):
            form.widget("rivals", labels=offered.MENU, select_all=False, width=420)
    size = {"dimension": form["variables"], "budget": form["evaluations"], "runs": form["repeats"]}
    base = Recipe(form["landscape"], rotate=form["turned"], seed=form["seed"], **size)
    rivals = list(dict.fromkeys(form["rivals"]))
    changes = {
        f"{place} {name}": {**where, "optimiser": name} | (offered.settings_of(name) if name in offered.OFFERED else {})
        for place, where in variations.OPTIMA.items()
        for name in rivals
    }
    names = [offered.MENU[name] for name in rivals]

    def draw(runs: list[Runs]) -> None:
        groups = [
            Comparison.from_runs(runs[first : first + len(names)], names) for first in range(0, len(runs), len(names))
        ]
        places, criterion = list(variations.OPTIMA), form["criterion"]
        learn.show_conclusion(conclusions.moved_optimum(dict(zip(places, groups, strict=True)), criterion))
        show.chart(variants.by_place(groups, places, criterion), revision=criterion)

    run_live("optimum", list(variations.vary(base, changes).values()), draw, warn_of_special_optima=False)


def one_step() -> None:
    top = learn.controls_row()
    move, last = form["move"], ITERATIONS * PARTICLES
    with top:
        buttons = st.container(horizontal=True, gap="xsmall", width="content")
        form.widget("move", "slider", width=330)
        form.widget("law", "buttons")
        form.widget("seed", width=100)
    recipe = Recipe("sphere", dimension=2, swarm_size=PARTICLES, radius=form["law"], seed=form["seed"])
    with st.spinner(COMPILING_MESSAGE):
        steps = record_steps(recipe, ITERATIONS)
    lone = next((number for number, alone in enumerate(steps.alone.flat, 1) if alone and number > move), 0)
    for label, to in (("Previous", move - 1), ("Next", move + 1), ("Next with l = p", lone)):
        buttons.button(label, on_click=form.set, kwargs={"move": to}, disabled=not 1 <= to <= last, key=label)
    why = "A circle looks the same however the axes are turned, so this move favours no direction."
    learn.show_conclusion(Conclusion("Each particle jumps into a circle near the best places that it knows.", why))
    with st.container(key="charts-step"):
        show.chart(stepping.one_step(steps, *divmod(move - 1, PARTICLES)), 400, key="step", revision=move)
        show.chart(stepping.radius_law(steps))
        show.chart(stepping.exploitation(steps))


st.title("Does the optimiser have favourite places?")
form = Form("bias", FIELDS)
FLAT = "Clerc, Figures 2.1 and 2.2: SPSO 2011 visits the centre and the boundary more than the rest."
OPTIMUM = (
    "Clerc, section 2.1 and Rule 1: an optimum at a special place, like the first four here, biases a comparison. "
    "A side leads where its interval is clear of the others'."
)
STEP = "Clerc, Figure 4.1: the next position is drawn in a hypersphere about G. Landing in anyone's exploits."
learn.show_tabs(
    form, {"flat": Tab(on_flat, FLAT), "optimum": Tab(move_the_optimum, OPTIMUM), "step": Tab(one_step, STEP)}
)
