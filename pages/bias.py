"""The Bias page: optimisers have favourite places, so the place of the optimum matters (Clerc's first rule).

Streamlit runs this script from the top after every click. `FIELDS` declares the values that the page's `form` owns and
its link holds. Each tab is a function, and the last lines draw the one that is chosen.
"""

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.swarms.positions import PositionSurvey
from swarmlens.base.settings import Setting
from swarmlens.base.wording import format_number
from swarmlens.display.charts.elements import Chart
from swarmlens.display.reports.document import Table
from swarmlens.optimisers import optimiser_of
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import Phrases, distinguishing_labels, optimiser_label, phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.server import offered
from swarmlens.teaching import variations
from swarmlens.teaching.charts import flat, stepping, variants
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.conclusions.places import favourite_places, moved_optimum
from swarmlens.teaching.presets import FLAT_FIGURES
from swarmlens.teaching.steps import record_steps
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.controls.recipes import CRITERION_SETTING, SIDE_PREFIXES, recipe_fields, recipe_of, side_row
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import COMPILING_MESSAGE, run_live

FLAT_CONTROL_WIDTHS = {"optimiser": 150, "confinement": 200, "word_size": 190}  # each side's controls, in pixels
MOVABLE_PROBLEMS = {name: problem.label for name, problem in PROBLEMS.items() if problem.is_movable}
RIVALS = Setting(
    "Optimisers", "The optimisers to compare.", "list", 1, 8, item=offered.OPTIMISER, noun="choice of optimisers"
)

# The run whose moves the last tab goes through.
ITERATIONS = 60
PARTICLES = 20
MOVES = ITERATIONS * PARTICLES

FIELDS = {
    "tab": choice_field(
        "Tab",
        "",
        flat="Where does a swarm like to look?",
        optimum="Does it matter where the optimum is?",
        step="What happens in one step?",
    ),
    # The tab "flat"
    **recipe_fields([*FLAT_CONTROL_WIDTHS, "start_low"], "a."),
    **recipe_fields([*FLAT_CONTROL_WIDTHS, "start_low"], "b.", optimiser="random"),
    "seed": (SETTINGS["seed"], 1),
    # The tab "optimum"
    "landscape": (
        Setting("Problem", "A problem whose optimum can be moved.", "choice", choices=MOVABLE_PROBLEMS),
        "sphere",
    ),
    "rivals": (RIVALS, ("spso2011", "spso2007", "random")),
    "variables": integer_field("Dimension", "The number of variables.", 2, 50, 30),
    "evaluations": integer_field("Budget", SETTINGS["budget"].help, 40, 10**6, 1_000),
    "turned": (SETTINGS["rotate"], "no"),
    "repeats": integer_field("Runs", "How many runs each optimiser makes at each place.", 5, 2_000, 100),
    "criterion": (CRITERION_SETTING, "median"),
    # The tab "step"
    "move": integer_field("Move", "Particles move one at a time; an iteration moves each once.", 1, MOVES, 23),
    "law": (SETTINGS["radius"], "radial"),
}


def flat_tab() -> None:
    """Show where two optimisers look on Flat, the problem on which all places are equally good."""
    controls = learn.controls_row()
    with controls:
        with st.container(gap="xsmall", width=830):
            for index, prefix in enumerate(SIDE_PREFIXES.values()):
                with side_row(form, index, FLAT_CONTROL_WIDTHS):
                    start_box_control(prefix)
        learn.figure_menu("The paper's figures", FLAT_FIGURES, load_figure)
        form.widget("seed", width=80)

    recipes = tuple(
        recipe_of(form, prefix, problem="flat", seed=form["seed"] ^ index)  # B's seed differs from A's in its last bit
        for index, prefix in enumerate(SIDE_PREFIXES.values())
    )
    conclusion, (film, *other_charts), table = flat_views(tuple(tracing.flat_film_recipe(recipe) for recipe in recipes))
    learn.show_conclusion(conclusion)
    with st.container(key="charts-flat"):
        show.chart(film, min_height=360, revision=hash(recipes))
        for chart in other_charts:
            show.chart(chart, revision=hash(recipes))
    with controls, st.popover("Test"):
        show.blocks([table])


def start_box_control(prefix: str) -> None:
    """Draw the menu for where one side's particles start. It is disabled for an optimiser that chooses for itself."""
    field = prefix + "start_low"
    shares = (0.0, 0.25, 0.5, 0.75, form.values[field])  # a link may hold any other share
    optimiser = optimiser_of(offered.settings_of(form.values[prefix + "optimiser"]))
    form.widget(
        field,
        label="Starts in",
        help="The box that the particles start in, in both coordinates.",
        labels={share: start_box_label(share) for share in shares},
        width=205,
        disabled="start_low" not in optimiser.settings_used,
    )


def start_box_label(share: float) -> str:
    """Give a start box in Flat's coordinates, which run from −1 to 1. A recipe has its lower end as a share of that."""
    return f"{format_number(2 * share - 1)} to 1"


def phrases_on_flat(recipe: Recipe) -> Phrases:
    """Return a recipe's usual phrases, but with its start box in the coordinates that the charts show."""
    recipe_phrases = phrases(recipe)
    if "start_low" in recipe_phrases:
        recipe_phrases["start_low"] = f"starts in {start_box_label(recipe.start_low)}"
    return recipe_phrases


def load_figure(number: str) -> None:
    """Set A as in one of the paper's figures, and put B back to its defaults."""
    prefixes = tuple(SIDE_PREFIXES.values())
    defaults = {name: value for name, value in form.defaults.items() if name.startswith(prefixes)}
    figure_settings = {f"a.{name}": value for name, value in FLAT_FIGURES[number].items()}
    form.set(**(defaults | figure_settings))


@st.cache_resource(max_entries=32, show_spinner=COMPILING_MESSAGE, hash_funcs={Recipe: Recipe.to_json})
def flat_views(recipes: tuple[Recipe, ...]) -> tuple[Conclusion, list[Chart], Table]:
    """Survey A and B on Flat, and return the conclusion, the charts and the table. All visitors share this cache."""
    letters = list(SIDE_PREFIXES)
    labels = distinguishing_labels(recipes, always=["optimiser"], phrases_of=phrases_on_flat)
    full_names = [f"{letter}: {label}" for letter, label in zip(letters, labels, strict=True)]
    short_names = [f"{letter} ({optimiser_label(recipe)})" for letter, recipe in zip(letters, recipes, strict=True)]

    surveys = [PositionSurvey(recipe, offered.attachments(recipe)) for recipe in recipes]
    charts = [
        flat.particles(surveys, full_names, letters),
        flat.density(surveys, full_names, letters),
        flat.marginals(surveys, letters),
    ]
    return favourite_places(surveys, short_names), charts, flat.shares_table(surveys, full_names)


def optimum_tab() -> None:
    """Run some optimisers on one landscape with its optimum at several places, and show how the results change."""
    with learn.controls_row():
        form.widget("landscape", width=150)
        for name in ("variables", "evaluations", "repeats", "turned"):
            form.widget(name, width=105)
        form.widget("criterion", width=200)
        form.widget("seed", width=105)
        with form.fold("Optimisers", ["rivals"]):
            form.widget("rivals", labels=offered.MENU, select_all=False, width=420)

    rivals = list(dict.fromkeys(form["rivals"]))  # a link may name one twice
    recipes = recipes_at_each_place(rivals)
    names = [offered.optimiser_for(rival).label for rival in rivals]

    def draw(all_runs: list[Runs]) -> None:
        """Show the conclusion and the chart so far. `all_runs` has all rivals at one place, then all at the next."""
        places = list(variations.OPTIMA)
        starts = range(0, len(all_runs), len(rivals))
        groups = [Comparison.from_runs(all_runs[start : start + len(rivals)], names) for start in starts]
        criterion = form["criterion"]
        learn.show_conclusion(moved_optimum(dict(zip(places, groups, strict=True)), criterion))
        show.chart(variants.by_place(groups, places, criterion), revision=criterion)

    run_live("optimum", recipes, draw, warn_of_special_optima=False)  # here, special optima are the point


def recipes_at_each_place(rivals: list[str]) -> list[Recipe]:
    """Return a recipe for each of these values of the optimiser menu at each place, ordered by place."""
    base = Recipe(
        form["landscape"],
        dimension=form["variables"],
        budget=form["evaluations"],
        runs=form["repeats"],
        rotate=form["turned"],
        seed=form["seed"],
    )
    changes = {}
    for place, placing in variations.OPTIMA.items():
        for rival in rivals:
            # The seeds follow from the changes as they are written, so settings without a value are left out.
            choice = {name: value for name, value in offered.settings_of(rival).items() if value is not None}
            changes[f"{place} {rival}"] = placing | choice
    return list(variations.vary(base, changes).values())


def step_tab() -> None:
    """Go through a run of SPSO 2011 in two dimensions, one move at a time."""
    controls = learn.controls_row()
    move = form["move"]  # counted from 1
    with controls:
        buttons = st.container(horizontal=True, gap="xsmall", width="content")  # filled below, once the run is known
        form.widget("move", "slider", width=330)
        form.widget("law", "buttons")
        form.widget("seed", width=100)
    recipe = Recipe("sphere", dimension=2, swarm_size=PARTICLES, radius=form["law"], seed=form["seed"])
    with st.spinner(COMPILING_MESSAGE):
        steps = record_steps(recipe, ITERATIONS)

    # A particle is alone if no informant knows a better point than its own best, so that l = p.
    # A button whose target is no move, such as the default of 0, is disabled.
    later_moves_alone = [number for number, alone in enumerate(steps.alone.flat, 1) if alone and number > move]
    targets = {"Previous": move - 1, "Next": move + 1, "Next with l = p": min(later_moves_alone, default=0)}
    for label, target in targets.items():
        is_a_move = target in range(1, MOVES + 1)
        buttons.button(label, on_click=form.set, kwargs={"move": target}, disabled=not is_a_move, key=label)

    lesson = "A particle picks a random point in a circle near the best places that it knows, and adds its inertia."
    reason = "Inertia is a share of its previous move. A circle looks the same however the axes are turned."
    learn.show_conclusion(Conclusion(lesson, reason))
    iteration, particle = divmod(move - 1, PARTICLES)
    with st.container(key="charts-step"):
        show.chart(stepping.one_step(steps, iteration, particle), min_height=400, key="step", revision=move)
        show.chart(stepping.radius_law(steps))
        show.chart(stepping.exploitation(steps))


TABS = {
    "flat": Tab(
        flat_tab, "Clerc, Figures 2.1 and 2.2: SPSO 2011 visits the centre and the boundary more than the rest."
    ),
    "optimum": Tab(
        optimum_tab,
        "Clerc, section 2.1 and Rule 1: an optimum at a special place, like the first four here, biases a comparison. "
        "The generic places are ordinary ones. An optimiser leads where its whole interval is better than the others'.",
    ),
    "step": Tab(
        step_tab,
        "Clerc, Figure 4.1: the point x′ is drawn in a hypersphere about G. In two dimensions, that is a circle.",
    ),
}

st.title("Does the optimiser have favourite places?")
form = Form("bias", FIELDS)
learn.show_tabs(form, TABS)
