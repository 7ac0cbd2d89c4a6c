"""Randomness: Rules 4 and 5, lists, and adaptive bits."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.notes import run_notes
from swarmlens.base.settings import Setting
from swarmlens.base.wording import figure
from swarmlens.display.charts import watching
from swarmlens.display.charts.figure import colour
from swarmlens.display.reports.document import Table
from swarmlens.optimisers.swarm import link_probability
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.labels import generator_label
from swarmlens.recipes.recipe import SETTINGS, Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.teaching import variations
from swarmlens.teaching.charts import variants
from swarmlens.teaching.presets import GENERATOR_FIGURES
from ui import show
from ui.comparison import open_in_compare
from ui.form import Form, choice, row, whole
from ui.live import live
from ui.recipes import bit_file, list_file
from ui.session import session

SOLVABLE = {name: Recipe(name).definition.label for name in PROBLEMS if name != "flat"}
PROBLEM = replace(SETTINGS["problem"], choices=SOLVABLE)
SOURCE = Setting("Look at", "Whose numbers to plot.", "choice", choices=variations.GENERATOR_CHOICES, noun="generator")
FIELDS = {
    "tab": choice("", "", generators="Does the generator matter?", bits="Are real bits different?",
                  lists="Will a short list do?", adaptive="Should the bits adapt?",
                  why="Why does a bad generator win?"),
    "problem": (PROBLEM, "sphere"),
    "runs": whole("Runs", "Of each variant.", 2, 10_000, 100),
    "seed": (SETTINGS["seed"], 1),
    "budget": (SETTINGS["budget"], None),
    "sources": (Setting("Generators", "Type to search, such as 5-bit.", "list", 2, 8, item=SOURCE),
                GENERATOR_FIGURES["2.5"][1]),
    "look": (SOURCE, "q-3"),
    "file": (SETTINGS["bits_sha256"], None),
    "bits": whole("Bits", "How many bits each random number has.", 2, 32, 3),
    "list_problem": (PROBLEM, "spring"),
    "numbers": (SETTINGS["numbers"], None),
    "fewest": (SETTINGS["adaptive_low"], 3),
    "most": (SETTINGS["adaptive_high"], 32),
}  # fmt: skip


def common_controls(problem: str = "problem") -> None:
    form.widget(problem, then=lambda: form.set(budget=None), width=150)
    form.widget("budget", placeholder=f"{PROBLEMS[form[problem]].budget:,}", width=85)
    for name in ("runs", "seed"):
        form.widget(name, width=70)


def base(problem: str = "problem") -> Recipe:
    return Recipe(form[problem], budget=form["budget"], runs=form["runs"], seed=form["seed"])


def race(place: str, recipes: list[Recipe], third: Callable[[], object]) -> None:
    """Success curves, evaluations to target and a verdict, beside a third chart."""

    def draw(runs: list[Runs]) -> None:
        comparison, columns = Comparison.of(runs, None), st.columns([1.3, 1.1, 0.8], gap="medium")
        with columns[0]:
            show.chart(watching.success_against_runs(comparison, form["runs"]), 270, revision=hash(tuple(recipes)))
        with columns[1]:
            show.chart(variants.by_criterion(comparison, "evaluations"), 270, revision=hash(tuple(recipes)))
        with columns[2]:
            third()
        show.verdict(comparison)
        show.caption(
            *(
                f"{side.name}: {note}"
                for side, each in zip(comparison.sides, runs, strict=True)
                for note in run_notes(each)
            )
        )

    open_in_compare(live(place, recipes, draw))


def look_at(recipe: Recipe, index: int) -> None:
    draws = tracing.first_draws(recipe, 1_500, session().attachments(recipe))
    show.chart(variants.output(draws, generator_label(recipe), colour(index)), 270, revision=hash(recipe))


def load_figure() -> None:
    problem, sources = GENERATOR_FIGURES[st.session_state.figure]
    form.set(problem=problem, sources=sources, budget=None)


def generators() -> None:
    origin = " (file)" if form["file"] else " (simulated)"
    labels = {name: label + origin * name.startswith("q-") for name, label in variations.GENERATOR_CHOICES.items()}
    sources = tuple(dict.fromkeys(form.values["sources"]))
    look = sources.index(form["look"]) if form["look"] in sources else 0
    with row():
        common_controls()
        form.widget("sources", labels=labels, width="stretch", max_selections=8, select_all=False)
        if sources:
            form.set(look=sources[look])
            form.widget("look", labels={name: labels[name] for name in sources}, width=150)
        st.menu_button(
            "Figures", list(GENERATOR_FIGURES), key="figure", format_func="Figure {}".format, on_click=load_figure
        )
        with st.popover("Bit file"):
            bit_file(form, "file")
    recipes = variations.generators(base(), form["sources"], form["file"])
    race("generators", recipes, lambda: look_at(recipes[look], look))


def real_bits() -> None:
    with row(gap="small", vertical_alignment="top"):
        common_controls()
        form.widget("bits", "slider", width=180)
        bit_file(form, "file")
    source = f"q-{form['bits']}"
    recipes = variations.generators(base(), ("kiss", source))
    if form["file"]:
        recipes += variations.generators(base(), (source,), form["file"])
    else:
        show.caption("Upload a file of random bits, and Q on your bits joins KISS and Q on simulated bits.")
    race("bits", recipes, lambda: look_at(recipes[-1], len(recipes) - 1))


def lists() -> None:
    with row():
        common_controls("list_problem")
        form.widget("numbers", label="Your list", placeholder="0.12, 0.81, 0.47, …", width="stretch")
        with st.popover("Upload"):
            list_file(form, "numbers")
    drawn = variations.drawn_lists(base("list_problem"))
    own = [Recipe(name, rng="list", numbers=form["numbers"], runs=1) for name in SOLVABLE] if form["numbers"] else []

    def draw(runs: list[Runs]) -> None:
        left, right = st.columns([1.5, 1], gap="medium")
        with left:
            show.chart(variants.lists(runs[: len(drawn)]), revision=hash(drawn[0]))
        with right:
            good = next((each for each in runs[: len(drawn) - 1] if each.successes.any()), None)
            numbers = good and tracing.drawn_list(good.recipe, int(good.successes.argmax()) + 1)
            if st.button("Keep the shortest list that succeeded", disabled=not numbers, icon=":material/bookmark:"):
                form.set(numbers=numbers)
                st.rerun()
            if tried := [each for each in runs[len(drawn) :] if len(each)]:
                rows = [[each.recipe.definition.label, figure(each.errors[0], 3), each.ending(0)] for each in tried]
                note = "A fixed list makes the optimiser deterministic: one run says all."
                show.blocks([Table(["Your list on", "Error", ""], rows, note)])
            else:
                show.caption("Keep a list, or type or upload one, to see how it does on every problem.")

    live("lists", drawn + own, draw, warn=False)
    show.special_optima(drawn)


def against(place: str, named: variations.Variants, control: str, first: Callable[[], object] | None = None) -> None:
    """Variants set against one control."""

    def draw(runs: list[Runs]) -> None:
        comparison = replace(Comparison.of(runs, list(named)), control=control)
        columns = st.columns(3 if first else 2, gap="medium")
        if first:
            with columns[0]:
                first()
        for column, criterion in zip(columns[-2:], ("success", "evaluations"), strict=True):
            with column:
                show.chart(variants.by_criterion(comparison, criterion), 250, revision=hash(tuple(named.values())))
        show.finding(variations.against_control(comparison), "" if comparison.tested else "So far.")

    open_in_compare(live(place, list(named.values()), draw))


def adaptive() -> None:
    with row(gap="small"):
        common_controls()
        form.widget("fewest", "slider", width=200)
        form.widget("most", "slider", width=200)
    named = variations.adaptive(base(), form["fewest"], form["most"])
    names, rules = list(named)[:2], tuple(named.values())[:2]
    chart = session().memo(
        "adaptation", rules, lambda: variants.adaptation(list(map(tracing.word_sizes, rules)), names)
    )
    against("adaptive", named, names[0], lambda: show.chart(chart, 250, revision=hash(rules)))


def why() -> None:
    with row(gap="small"):
        common_controls()
        form.widget("bits", "slider", width=200)
    p = link_probability(base().parameter_values)
    show.caption(
        f"A particle informs another if a random number is below p = {p:.3f}. With {form['bits']} bits, that happens "
        f"with probability {variations.equivalent_link_probability(p, form['bits']):.3f}. Is that the whole effect?"
    )
    against("why", variations.uses(base(), form["bits"]), "full KISS")


st.title("Does it matter where the random numbers come from?")
form = Form("randomness", FIELDS)
form.tabs({"generators": generators, "bits": real_bits, "lists": lists, "adaptive": adaptive, "why": why})
