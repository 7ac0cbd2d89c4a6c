"""Randomness: Rules 4 and 5, lists, and adaptive bits."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import run_notes
from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.base.wording import format_number
from swarmlens.display.charts import running_estimates
from swarmlens.display.charts.elements import Chart, series_colour
from swarmlens.display.reports.document import Table
from swarmlens.optimisers.swarm import link_probability
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import generator_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.server.experiment import Experiment
from swarmlens.teaching import conclusions, variations
from swarmlens.teaching.charts import variants
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.presets import GENERATOR_FIGURES
from ui import show
from ui.controls.form import Form, choice_field, integer_field
from ui.controls.recipes import bit_file_uploader, list_file_uploader
from ui.state.lab import COUNT_FIELD
from ui.teaching import learn
from ui.teaching.learn import Tab
from ui.views.live import run_live
from ui.visitor.session import redraw, session

SOLVABLE = {name: Recipe(name).definition.label for name in PROBLEMS if name != "flat"}
PROBLEM = replace(SETTINGS["problem"], choices=SOLVABLE)
SOURCE = Setting("Look at", "Whose numbers to plot.", "choice", choices=variations.GENERATOR_CHOICES, noun="generator")
FIELDS = {
    "tab": choice_field("Tab", "", generators="Does the generator matter?", bits="Are real bits different?",
                  lists="Will a short list do?", adaptive="Should the bits adapt?",
                  why="Why does a bad generator win?"),
    "problem": (PROBLEM, "sphere"),
    "runs": integer_field("Runs", "Of each variant.", 2, 10_000, 100),
    "seed": (SETTINGS["seed"], 1),
    "count": COUNT_FIELD,
    "budget": (SETTINGS["budget"], None),
    "sources": (Setting("Generators", "Type to search, such as 5-bit.", "list", 0, 8, item=SOURCE),
                GENERATOR_FIGURES["2.5"][1]),
    "look": (SOURCE, "q-3"),
    "file": (SETTINGS["bits_sha256"], None),
    "bits": integer_field("Bits", "How many bits each random number has.", 2, 32, 3),
    "list_problem": (PROBLEM, "spring"),
    "numbers": (SETTINGS["numbers"], None),
    "fewest": (SETTINGS["adaptive_low"], 3),
    "most": (SETTINGS["adaptive_high"], 32),
}  # fmt: skip


def common_controls(problem: str = "problem") -> None:
    form.widget(problem, after_change=lambda: form.set(budget=None), width=175)
    form.widget("budget", placeholder=f"{PROBLEMS[form[problem]].budget:,}", width=85)
    for name in ("runs", "seed"):
        form.widget(name, width=70)


def base(problem: str = "problem") -> Recipe:
    return Recipe(form[problem], budget=form["budget"], runs=form["runs"], seed=form["seed"])


def race(place: str, recipes: list[Recipe], look: int) -> Experiment:
    """Success curves and evaluations to target, beside the output of one generator."""
    draws = tracing.first_draws(recipes[look], 1_500, session().attachments(recipes[look]))

    def draw(runs: list[Runs]) -> None:
        comparison, revision = Comparison.from_runs(runs, None), hash(tuple(recipes))
        learn.show_conclusion(conclusions.generators(comparison))
        sides = zip(comparison.sides, runs, strict=True)
        show.caption(*(f"{side.name}: {note}" for side, each in sides for note in run_notes(each)))
        with st.container(key="charts-race"):
            show.chart(running_estimates.success_against_runs(comparison, form["runs"]), revision=revision)
            show.chart(variants.by_criterion(comparison, "evaluations"), revision=revision)
            show.chart(variants.output(draws, generator_label(recipes[look]), series_colour(look)), revision=look)

    return learn.run_tested(form, place, recipes, draw)


def load_figure(number: str) -> None:
    problem, sources = GENERATOR_FIGURES[number]
    form.set(problem=problem, sources=sources, budget=None)


def generators() -> Experiment:
    origin = " (file)" if form["file"] else " (simulated)"
    labels = {name: label + origin * name.startswith("q-") for name, label in variations.GENERATOR_CHOICES.items()}
    sources = tuple(dict.fromkeys(form.values["sources"]))
    look = sources.index(form["look"]) if form["look"] in sources else 0
    with learn.controls_row(gap="xsmall"):
        common_controls()
        form.widget("sources", labels=labels, width="stretch", max_selections=8, select_all=False)
        if sources:
            form.set(look=sources[look])
            form.widget("look", labels={name: labels[name] for name in sources}, width=150)
        learn.figure_menu("Figures", GENERATOR_FIGURES, load_figure)
        with st.popover("Bit file"):
            bit_file_uploader(form, "file")
    if len(sources) < 2:
        raise InputError("Pick at least two generators to compare.")
    return race("generators", variations.generators(base(), sources, form["file"]), look)


def real_bits() -> Experiment:
    with learn.controls_row():
        common_controls()
        form.widget("bits", "slider", width=180)
        with st.popover("Bit file", type="secondary" if form["file"] else "primary"):
            bit_file_uploader(form, "file")
        if not form["file"]:
            with st.container(width="stretch"):
                show.caption("Upload a file of random bits, and Q on your bits joins KISS and Q on simulated bits.")
    source = f"q-{form['bits']}"
    recipes = variations.generators(base(), ("kiss", source))
    if form["file"]:
        recipes += variations.generators(base(), (source,), form["file"])
    return race("bits", recipes, len(recipes) - 1)


def lists() -> None:
    with learn.controls_row(gap="xsmall"):
        common_controls("list_problem")
        form.widget("numbers", label="Your list", placeholder="0.12, 0.81, 0.47, …", width="stretch")
        with st.popover("Upload"), st.container(width=380):
            list_file_uploader(form, "numbers")
    drawn, budgets = variations.drawn_lists(base("list_problem")), {form["list_problem"]: form["budget"]}
    own = [Recipe(name, rng="list", numbers=form["numbers"], budget=budgets.get(name), runs=1) for name in SOLVABLE]

    def draw(runs: list[Runs]) -> None:
        listed, tried = runs[: len(drawn) - 1], [each for each in runs[len(drawn) :] if len(each)]
        sides = {each.recipe.list_length or 0: Comparison.from_runs([each]).sides[0] for each in listed}
        learn.show_conclusion(conclusions.short_lists(sides))
        left, right = st.columns([1.5, 1], gap="medium")
        with left:
            show.chart(variants.lists(runs[: len(drawn)]), revision=hash(drawn[0]))
        with right:
            good = next((each for each in listed if each.successes.any()), None)
            numbers = good and tracing.drawn_list(good.recipe, int(good.successes.argmax()) + 1)
            if st.button("Keep the shortest list that succeeded", disabled=not numbers, icon=":material/bookmark:"):
                form.set(numbers=numbers)
                redraw()
            if tried:
                rows = [
                    [
                        each.recipe.definition.label,
                        f"{each.recipe.budget:,}",
                        format_number(each.errors[0], 3),
                        each.ending(0),
                    ]
                    for each in tried
                ]
                note = "A fixed list makes the optimiser deterministic: one run says all."
                show.blocks([Table(["Your list on", "Budget", "Error", ""], rows, note)])
            else:
                show.caption("Keep a list, or type or upload one, to see how it does on every problem.")

    show.special_optima_warning(drawn)
    run_live("lists", drawn + own * bool(form["numbers"]), draw, warn_of_special_optima=False)


def against(
    place: str, named: variations.Variants, conclude: Callable[[Comparison], Conclusion], *first: Chart
) -> Experiment:
    """Variants set against the first of them."""

    def draw(runs: list[Runs]) -> None:
        comparison = replace(Comparison.from_runs(runs, list(named)), control=next(iter(named)))
        learn.show_conclusion(conclude(comparison))
        charts = [variants.by_criterion(comparison, criterion) for criterion in ("success", "evaluations")]
        show.charts([*first, *charts], revision=hash(tuple(named.values())))

    return learn.run_tested(form, place, list(named.values()), draw)


def adaptive() -> Experiment:
    with learn.controls_row():
        common_controls()
        form.widget("fewest", "slider", width=200)
        form.widget("most", "slider", width=200)
    named = variations.adaptive(base(), form["fewest"], form["most"])
    names, rules = list(named)[:2], tuple(named.values())[:2]
    chart = session().memo(
        "adaptation", rules, lambda: variants.adaptation(list(map(tracing.word_sizes, rules)), names)
    )
    return against("adaptive", named, conclusions.adaptive_bits, chart)


def why() -> Experiment:
    with learn.controls_row():
        common_controls()
        form.widget("bits", "slider", width=200)
        p, bits = link_probability(base().parameter_values), form["bits"]
        with st.container(width="stretch"):
            show.caption(
                f"A particle informs another if a random number is below {p:.3f}. With {bits} bits, that happens with "
                f"probability {variations.equivalent_link_probability(p, bits):.3f}. Is that the whole effect?"
            )
    return against("why", variations.uses(base(), bits), conclusions.why_bits_matter)


st.title("Does it matter where the random numbers come from?")
form = Form("randomness", FIELDS)
TABS = {
    "generators": Tab(generators, "Clerc, Figures 2.4 to 2.7: word size and generator change the result, and a bad "
                      "generator can win."),
    "bits": Tab(real_bits, "Clerc, Figures 2.5 and 2.6: Q, on bits from a quantum source, does better than KISS."),
    "lists": Tab(lists, "Clerc, section 2.5: a fixed list of numbers can replace the randomness."),
    "adaptive": Tab(adaptive, "Clerc, section 3: fewer bits after an improvement, and otherwise more, may do better."),
    "why": Tab(why, "Clerc, Figures 2.4 and 2.5: on Sphere, fewer bits do better. The paper gives no cause."),
}  # fmt: skip
learn.show_tabs(form, TABS)
