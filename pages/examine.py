"""The Examine page, which has two views: one optimiser's card, and whether the claim "A beats B" holds.

A *side* is one of the two optimisers, A or B, with its row of controls. A card has only side A.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from swarmlens.analysis.examining.card import Card, design_card
from swarmlens.analysis.examining.card_summary import summarise
from swarmlens.analysis.examining.changes import AS_GIVEN, CHANGES, design_claim
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim, ClaimOutcome, Contender
from swarmlens.analysis.examining.claim_summary import claim_headline
from swarmlens.analysis.examining.conditions import DEFAULT_BUDGET, DEFAULT_DIMENSION, with_default_problem
from swarmlens.analysis.examining.probes.repetition import measure_repetition
from swarmlens.base.errors import InputError
from swarmlens.display.charts.claim import claim_chart
from swarmlens.display.charts.elements import GREY, REVERSAL_COLOUR, series_colour
from swarmlens.display.reports import examination
from swarmlens.display.reports.card import STANDING_COLOURS, card_method, card_sections
from swarmlens.display.reports.claim import claim_notes, claim_table
from swarmlens.display.reports.document import Tile
from swarmlens.display.reports.formats.html import tile_advice_html, tile_answer_html
from swarmlens.recipes.fields import DEFAULTS
from swarmlens.recipes.labels import distinguishing_labels, optimiser_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import PROBLEM_SETTINGS
from swarmlens.results.runs import Runs
from swarmlens.running.setup import Setup
from ui import show
from ui.controls.form import Form, row
from ui.controls.recipes import (
    SHARED_SETTINGS,
    SIDE_CONTROL_WIDTHS,
    SIDE_PREFIXES,
    folded_controls,
    folded_fields,
    formula_row,
    recipe_of,
    setting_control,
    side_row,
)
from ui.page_values import PageValues
from ui.state.examine import FIELDS, SIDE_SETTINGS
from ui.state.lab import open_in_lab
from ui.teaching import learn
from ui.visitor.session import require_room, session

T = TypeVar("T")
NUMBER_WIDTH = 95  # pixels, of a control in the title's row
OUTCOME_COLOURS: dict[ClaimOutcome | None, str] = {
    ClaimOutcome.HOLDS: series_colour(Contender.A),
    ClaimOutcome.DEPENDS: REVERSAL_COLOUR,
    ClaimOutcome.SPLIT: REVERSAL_COLOUR,
}


def side_controls(form: Form, sides: Sequence[str]) -> None:
    """Show a row of controls for each of the sides "A" and "B" that is named. Rarer settings are folded away."""
    folded_settings = [name for name in SIDE_SETTINGS if name not in (*SIDE_CONTROL_WIDTHS, "bits_sha256")]
    with st.container(gap="xsmall"):
        for index, side in enumerate(sides):
            prefix = SIDE_PREFIXES[side]
            with (
                side_row(form, index, SIDE_CONTROL_WIDTHS),
                form.fold("More", folded_fields(form, folded_settings, prefix), key=f"more {side}"),
            ):
                folded_controls(form, folded_settings, prefix)


def sharing_buttons(form: Form, result: Card | Claim) -> None:
    """Offer the page's link, and a report once the result is final."""
    form.copy_link_button()
    if result.is_planned:
        show.report_menu(lambda: examination.document({"": result}))  # a single result needs no name


def card_view(form: Form, title_row: DeltaGenerator) -> None:
    """Show the controls for one optimiser, and its card, which fills in as the runs arrive."""
    with title_row:
        for name in ("dimension", "budget", "runs", "seed"):
            form.widget(name, width=NUMBER_WIDTH)
    side_controls(form, ["A"])
    base = card_recipe(form)
    design = design_card(base, CHECKS)
    observations = {}
    with st.spinner("Watching a few runs point by point."):
        for probe in sorted(design.probes, key=lambda probe: not probe.goes_first):
            observations[probe] = observe(probe.measure, design.recipes[probe.condition], probe.condition.name)

    def card_of(all_runs: Sequence[Runs]) -> Card:
        """Return the card for the runs so far, which come in the order of the design's recipes."""
        runs = dict(zip(design.recipes, all_runs, strict=True))
        return Card(optimiser_label(base), design, runs, observations)

    def draw(all_runs: Sequence[Runs]) -> None:
        """Show the card for the runs so far."""
        draw_card(card_of(all_runs), revision=hash(base))

    experiment = learn.run_tested(form, "examine", list(design.recipes.values()), draw, warn_of_special_optima=False)
    card = card_of(experiment.runs())
    with row(vertical_alignment="center"):
        with st.container(width="stretch"):
            show.caption(card_method(card))
        sharing_buttons(form, card)


def card_recipe(form: PageValues) -> Recipe:
    """Return side A's recipe on the card's default problem. A problem chosen in the claim's view plays no part."""
    settings = {name: DEFAULTS[name] for name in PROBLEM_SETTINGS}  # these override the form's problem
    settings |= with_default_problem({})  # Sphere, with its optimum at a generic place
    settings["dimension"] = form["dimension"] or DEFAULT_DIMENSION
    settings["budget"] = form["budget"] or DEFAULT_BUDGET
    settings["tolerance"] = None  # which stands for the problem's own
    return recipe_of(form, SIDE_PREFIXES["A"], **settings)


def observe(measure: Callable[[Setup], T], recipe: Recipe, place: str) -> T | None:
    """Make a probe, only once for this recipe. Return None if the optimiser fails. `place` tells like probes apart."""

    def try_to_measure() -> T | None:
        try:
            return measure(Setup(recipe, session().attachments(recipe)))
        except InputError:
            return None

    return session().memo(f"{measure.__name__} {place}", recipe, try_to_measure)


def draw_card(card: Card, revision: int) -> None:
    """Show a card's headline and its tiles. The charts keep their zoom for as long as `revision` stays the same."""
    standing, headline = summarise(card)
    show.finding(headline.details, headline.conclusion, STANDING_COLOURS[standing])
    for section in card_sections(card):
        st.html(f'<h2 class="tiles-title">{section.title} <small>{section.meaning}</small></h2>')
        with st.container(key=f"tiles-{section.title}"):
            for tile in section.tiles:
                draw_tile(tile, revision)


def draw_tile(tile: Tile, revision: int) -> None:
    """Show one check: its answer, its chart if it has one, and then its advice and its details."""
    with st.container(gap=None):
        st.html(tile_answer_html(tile))
        if tile.chart:
            show.chart(tile.chart, min_height=tile.chart.height, revision=revision)
        st.html(tile_advice_html(tile))


def claim_view(form: Form, title_row: DeltaGenerator) -> None:
    """Show the controls for a task and two optimisers, and whether A beats B under each condition."""
    with title_row:
        setting_control(form, "problem", width=178)
        for name in ("runs", "seed"):
            form.widget(name, width=NUMBER_WIDTH)
        with form.fold("Task", folded_fields(form, SHARED_SETTINGS), usual_values=DEFAULTS):
            folded_controls(form, SHARED_SETTINGS)
    formula_row(form)
    side_controls(form, ["A", "B"])
    a = recipe_of(form, SIDE_PREFIXES["A"])
    b = recipe_of(form, SIDE_PREFIXES["B"])
    design = design_claim(a, b, CHANGES)
    name_of_a, name_of_b = distinguishing_labels([a, b], always=["optimiser"]) if a != b else ["A", "B"]

    with st.spinner("Seeing whether the runs repeat."):
        as_given = zip(design.recipes[AS_GIVEN], SIDE_PREFIXES, strict=True)
        repetitions = [observe(measure_repetition, recipe, side) for recipe, side in as_given]

    # The recipes, and so their runs, alternate between A and B.
    recipes = [recipe for both in design.recipes.values() for recipe in both]

    def claim_of(all_runs: Sequence[Runs]) -> Claim:
        """Return the claim for the runs so far, with A's and B's paired up again for each condition."""
        pairs_of_runs = zip(all_runs[::2], all_runs[1::2], strict=True)
        runs = dict(zip(design.recipes, pairs_of_runs, strict=True))
        return Claim((name_of_a, name_of_b), design, runs, repetitions)

    def draw(all_runs: Sequence[Runs]) -> None:
        """Show the claim for the runs so far."""
        draw_claim(claim_of(all_runs), revision=hash((a, b)))

    experiment = learn.run_tested(form, "examine", recipes, draw, warn_of_special_optima=False)
    claim_footer(form, claim_of(experiment.runs()), is_running=experiment.state == "running")


def draw_claim(claim: Claim, revision: int) -> None:
    """Show a claim's headline and its chart. The chart keeps its zoom for as long as `revision` stays the same."""
    headline = claim_headline(claim)
    show.finding(headline.details, headline.conclusion, OUTCOME_COLOURS.get(claim.outcome, GREY))
    with st.container(key="claim"):
        show.chart(claim_chart(claim), min_height=380, room_below=70, revision=revision)


def claim_footer(form: Form, claim: Claim, is_running: bool) -> None:
    """Show the buttons under a claim. Its figures and notes are offered only while no runs are being made."""
    with row(vertical_alignment="center"):
        condition = st.menu_button("Open a row in the Lab", list(claim.design.recipes), icon=":material/science:")
        if condition:
            open_in_lab(*claim.design.recipes[condition])
        if not is_running:
            with st.popover("Figures"), st.container(width=900):
                show.blocks([claim_table(claim)])
            notes = claim_notes(claim)
            with st.popover(f"Notes ({len(notes)})"):
                for note in notes:
                    show.caption(note)
        st.space("stretch")
        sharing_buttons(form, claim)


def check_settings(values: PageValues) -> None:
    """Raise an `InputError` if the chosen view cannot be run with these values."""
    if values["examine"] == "card":
        recipes = list(design_card(card_recipe(values), CHECKS).recipes.values())
    else:
        a, b = (recipe_of(values, prefix) for prefix in SIDE_PREFIXES.values())
        recipes = [recipe for both in design_claim(a, b, CHANGES).recipes.values() for recipe in both]
    require_room(recipes)


def page() -> None:
    """Show the title, the switch between the two views, and the view that is chosen."""
    form = Form("examine", FIELDS, check=check_settings)
    shows_card = form["examine"] == "card"
    title_row = row(gap="small")
    with title_row:
        st.title("Can this optimiser be trusted?" if shows_card else "Does it hold?", width="stretch")
        form.widget("examine", "buttons", label_visibility="collapsed")
    if shows_card:
        card_view(form, title_row)
    else:
        claim_view(form, title_row)


page()
