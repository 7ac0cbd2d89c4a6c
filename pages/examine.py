"""Examine: an optimiser's card, or whether "A beats B" holds."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from swarmlens.analysis.examining import conditions
from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.looking import look
from swarmlens.display.charts import examining
from swarmlens.display.charts.figure import GREY, colour
from swarmlens.display.reports import examination
from swarmlens.display.reports.formats import tile_head
from swarmlens.recipes.fields import DEFAULTS
from swarmlens.recipes.labels import differences, phrases
from swarmlens.recipes.relevance import PROBLEM_SETTINGS
from swarmlens.results.runs import Runs
from swarmlens.running.setup import Setup
from ui import learn, show
from ui.examine_state import FIELDS, OWN
from ui.form import Form, row
from ui.lab_state import open_in_lab
from ui.recipes import IN_VIEW, SIDES, TASK, control, folded, formula_row, grid, recipe_of, side_row
from ui.session import session


def sides(count: int) -> None:
    rest = [name for name in OWN if name not in (*IN_VIEW, "bits_sha256")]
    with st.container(gap="xsmall"):
        for index, (name, prefix) in list(enumerate(SIDES.items()))[:count]:
            with side_row(form, index, IN_VIEW), form.fold("More", folded(form, rest, prefix), key=f"more {name}"):
                grid(form, rest, prefix)


def finish(result: Card | Claim) -> None:
    form.copy_link()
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
        dimension=form["dimension"] or conditions.DIMENSION,
        budget=form["budget"] or conditions.BUDGET,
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
                    st.html(tile_head(tile))
                    show.chart(tile.chart and replace(tile.chart, sentence=""), revision=hash(base))
                    show.caption(tile.text)
                    show.caption(tile.note)

    shown = learn.tested(form, "examine", list(design.recipes.values()), draw, warn=False)
    with row(vertical_alignment="center"):
        with st.container(width="stretch"):
            show.caption(examination.card_method(card_of(shown.runs())).text)
        finish(card_of(shown.runs()))


def claim() -> None:
    with top:
        control(form, "problem", width=178)
        for name in ("runs", "seed"):
            form.widget(name, width=95)
        with form.fold("Task", folded(form, TASK), usual=DEFAULTS):
            grid(form, TASK)
    formula_row(form)
    sides(2)
    a, b = (recipe_of(form, prefix) for prefix in SIDES.values())
    trial = conditions.claim_trial(a, b)
    labels = differences([a, b], always=["optimiser"])
    first, second = labels if a != b else SIDES

    def claim_of(all_runs: Sequence[Runs]) -> Claim:
        pairs = zip(all_runs[::2], all_runs[1::2], strict=True)
        return Claim((first, second), trial, dict(zip(trial.recipes, pairs, strict=True)))

    def draw(all_runs: list[Runs]) -> None:
        found = claim_of(all_runs)
        reversed_ = any(each.winner == 1 for each in found.rows)
        lead, _, rest = found.headline.partition(": ")
        show.finding(rest, f"{lead}:", colour(0) if found.holds else colour(1) if reversed_ else GREY)
        show.chart(examining.conditions(found), 380, 70, revision=hash((a, b)))

    shown = learn.tested(form, "examine", [each for both in trial.recipes.values() for each in both], draw, warn=False)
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
