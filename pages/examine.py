"""Examine: an optimiser's card, or whether "A beats B" holds."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from swarmlens.analysis.examining import conditions
from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.sampling_bias import look
from swarmlens.display.charts import examining
from swarmlens.display.charts.elements import GREY, series_colour
from swarmlens.display.reports import examination
from swarmlens.display.reports.formats.html import tile_heading_html
from swarmlens.recipes.fields import DEFAULTS
from swarmlens.recipes.labels import distinguishing_labels, phrases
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
from ui.state.examine import FIELDS, SIDE_SETTINGS
from ui.state.lab import open_in_lab
from ui.teaching import learn
from ui.visitor.session import session


def sides(count: int) -> None:
    rest = [name for name in SIDE_SETTINGS if name not in (*SIDE_CONTROL_WIDTHS, "bits_sha256")]
    with st.container(gap="xsmall"):
        for index, (name, prefix) in list(enumerate(SIDE_PREFIXES.items()))[:count]:
            with (
                side_row(form, index, SIDE_CONTROL_WIDTHS),
                form.fold("More", folded_fields(form, rest, prefix), key=f"more {name}"),
            ):
                folded_controls(form, rest, prefix)


def finish(result: Card | Claim) -> None:
    form.copy_link_button()
    if result.planned:
        show.report_menu(lambda: examination.document({"": result}))


def card() -> None:
    with top:
        for name in ("dimension", "budget", "runs", "seed"):
            form.widget(name, width=95)
    sides(1)
    elsewhere = {name: DEFAULTS[name] for name in PROBLEM_SETTINGS[2:]}
    base = recipe_of(
        form,
        "a.",
        **elsewhere | conditions.on_generic_sphere({}),
        dimension=form["dimension"] or conditions.DEFAULT_DIMENSION,
        budget=form["budget"] or conditions.DEFAULT_BUDGET,
        tolerance=None,
    )
    design, name = conditions.card_design(base, CHECKS), phrases(base)["optimiser"]

    def card_of(all_runs: Sequence[Runs]) -> Card:
        seen = session().memo(
            "look",
            base.replace(runs=1),
            lambda: look(Setup(design.recipes[conditions.AS_SET], session().attachments(base))),
        )
        return Card(name, design, dict(zip(design.recipes, all_runs, strict=True)), look=seen)

    def draw(all_runs: list[Runs]) -> None:
        found = card_of(all_runs)
        marks = [each.finding for each in found.findings.values()]
        show.finding(
            "",
            found.headline,
            examining.HUES["flagged" if "flagged" in marks else "passed" if "passed" in marks else "not checked"],
        )
        with st.container(key="tiles"):
            for tile in examination.tiles(found):
                with st.container(gap=None):
                    st.html(tile_heading_html(tile))
                    show.chart(tile.chart and replace(tile.chart, sentence=""), revision=hash(base))
                    show.caption(tile.text)
                    show.caption(tile.note)

    shown = learn.run_tested(form, "examine", list(design.recipes.values()), draw, warn_of_special_optima=False)
    with row(vertical_alignment="center"):
        with st.container(width="stretch"):
            show.caption(examination.card_method(card_of(shown.runs())).text)
        finish(card_of(shown.runs()))


def claim() -> None:
    with top:
        setting_control(form, "problem", width=178)
        for name in ("runs", "seed"):
            form.widget(name, width=95)
        with form.fold("Task", folded_fields(form, SHARED_SETTINGS), usual_values=DEFAULTS):
            folded_controls(form, SHARED_SETTINGS)
    formula_row(form)
    sides(2)
    a, b = (recipe_of(form, prefix) for prefix in SIDE_PREFIXES.values())
    trial = conditions.claim_trial(a, b)
    labels = distinguishing_labels([a, b], always=["optimiser"])
    first, second = labels if a != b else SIDE_PREFIXES

    def claim_of(all_runs: Sequence[Runs]) -> Claim:
        pairs = zip(all_runs[::2], all_runs[1::2], strict=True)
        return Claim((first, second), trial, dict(zip(trial.recipes, pairs, strict=True)))

    def draw(all_runs: list[Runs]) -> None:
        found = claim_of(all_runs)
        reversed_ = any(each.winner == 1 for each in found.rows)
        lead, _, rest = found.headline.partition(": ")
        show.finding(rest, f"{lead}:", series_colour(0) if found.holds else series_colour(1) if reversed_ else GREY)
        show.chart(examining.conditions(found), 380, 70, revision=hash((a, b)))

    shown = learn.run_tested(
        form, "examine", [each for both in trial.recipes.values() for each in both], draw, warn_of_special_optima=False
    )
    found = claim_of(shown.runs())
    with row(vertical_alignment="center"):
        picked = st.menu_button("Open a row in the Lab", list(trial.recipes), icon=":material/science:")
        if picked:
            open_in_lab(*trial.recipes[picked])
        if shown.state != "running":
            with st.popover("Figures"), st.container(width=900):
                show.blocks([examination.claim_table(found)])
            with st.popover(f"Notes ({len(notes := examination.claim_notes(found))})"):
                for note in notes:
                    show.caption(note)
        st.space("stretch")
        finish(found)


form = Form("examine", FIELDS)
with (top := row(gap="small")):
    st.title("Can this optimiser be trusted?" if form["examine"] == "card" else "Does it hold?", width="stretch")
    form.widget("examine", "buttons", label_visibility="collapsed")
(card if form["examine"] == "card" else claim)()
