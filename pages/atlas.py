"""The Atlas page: the faults and biases of the optimisers in well-known libraries. It makes no runs itself."""

from collections.abc import Sequence

import streamlit as st

from swarmlens.analysis.atlas.atlas import Row, shipped_atlas
from swarmlens.analysis.atlas.groups import FILTERS, Group, search
from swarmlens.base.settings import Setting
from swarmlens.display.charts.atlas import GROUP_COLOURS, atlas_chart
from swarmlens.display.reports import atlas as words
from swarmlens.display.reports.formats.html import tile_advice_html, tile_answer_html
from swarmlens.optimisers.libraries import LIBRARIES
from swarmlens.results.spreadsheets import csv_text
from ui import show
from ui.controls.form import Form, row
from ui.visitor.session import session

ATLAS = shipped_atlas()
FIRST_CARD = "mealpy:OriginalWOA"  # the whale optimiser, which many visitors will have heard of
CARD_HEIGHT = 400  # pixels
CHART_HEIGHT = 480  # at least

_BY_LOWER_CASE = {name.lower(): name for name in ATLAS.rows}
_OPTIMISER = Setting(
    "Card of",
    "Type a part of a name to find it, or click a dot.",
    "choice",
    choices={name: name for name in ATLAS.rows},
    further_choice=lambda text: _BY_LOWER_CASE.get(text.strip().lower()),
    noun="optimiser",
)
_LIBRARY = Setting("Library", "", "choice", choices={name: name for name in ATLAS.libraries}, unset="all")
_FINDING = Setting("Finding", "", "choice", choices={name: choice.label for name, choice in FILTERS.items()})
_SEARCH = Setting("Search", "Words in an optimiser's name, such as whale.", "text", 0, 100, unset="a name")
FIELDS = {
    "optimiser": (_OPTIMISER, FIRST_CARD),
    "search": (_SEARCH, None),
    "library": (_LIBRARY, None),
    "finding": (_FINDING, "any"),
}


def matching_rows(form: Form) -> list[Row]:
    """Return the optimisers that pass the search and the filters."""
    return search(ATLAS, form["search"] or "", form["library"], form["finding"])


def filter_controls(form: Form) -> None:
    """Draw the search and the filters. If they leave out the optimiser on show, the first match takes its place."""

    def follow_filters() -> None:
        names = [match.name for match in matching_rows(form)]
        if names and form["optimiser"] not in names:
            form.values["optimiser"] = names[0]

    for name, width in (("search", 150), ("library", 130), ("finding", 260)):
        form.widget(name, after_change=follow_filters, width=width)


def card(form: Form, matches: Sequence[Row]) -> None:
    """Show the chosen optimiser's findings, under a menu of those that match."""
    chosen = ATLAS.rows[form["optimiser"]]
    form.widget("optimiser", labels={match.name: match.name for match in (*matches, chosen)})
    with st.container(height=CARD_HEIGHT, border=False, gap="xsmall", key="atlas-card"):
        version = f"From {chosen.library} {ATLAS.libraries[chosen.library]}, with its default settings."
        show.caption(f"{chosen.about.removesuffix('.')}." if chosen.about else None, version)
        run_buttons(chosen)
        for tile in words.row_tiles(ATLAS, chosen):
            st.html(tile_answer_html(tile) + tile_advice_html(tile))


def run_buttons(chosen: Row) -> None:
    """Offer to run the optimiser on other pages, or else say how to install its library."""
    library = LIBRARIES[chosen.library]
    if not library.version:
        show.caption(f"To run it here, install its library and start swarmlens again: {library.install_command}")
        return
    navigate = session().address.navigate
    with row():
        if st.button("Examine it now", icon=":material/fact_check:"):
            navigate("examine", {"examine": "card", "a.optimiser": chosen.name})
        if st.button("Race it in the Lab", icon=":material/science:"):
            task = {"problem": "sphere", "dimension": 10, "budget": 4_000, "optimum": "generic", "runs": 20}
            navigate("lab", task | {"a.optimiser": chosen.name, "b.optimiser": "spso2011"})


def table_text(rows: Sequence[Row]) -> str:
    """Return these optimisers' findings as a CSV file."""
    import pandas as pd  # slow to import, and only a download needs it

    return csv_text(pd.DataFrame(words.table_records(ATLAS, rows)))


def page() -> None:
    """Show the filters, the finding, and the picture beside one optimiser's card."""
    form = Form("atlas", FIELDS)
    with row(gap="small"):
        st.title("Which optimisers are fair?", width="stretch")
        filter_controls(form)
    matches = matching_rows(form)
    headline = words.headline(ATLAS, matches)
    show.finding(headline.text, headline.lead, GROUP_COLOURS[Group.ORIGIN])

    def choose(name: str) -> None:
        """Open the card of the dot that was clicked."""
        if name in ATLAS.rows:
            form.values["optimiser"] = name

    picture, side = st.columns([2, 1], gap="medium")
    with picture:
        show.chart(atlas_chart(ATLAS, matches, ATLAS.rows[form["optimiser"]]), CHART_HEIGHT, on_click=choose)
    with side:
        card(form, matches)
    with row(vertical_alignment="center"):
        with st.container(width="stretch"):
            show.caption(words.FAIRNESS)
        with st.popover("Method"), st.container(width=600):
            show.caption(words.method(ATLAS), f"To make it again, run: {ATLAS.command}")
        with st.container(width=190):
            show.download_button("Download the table", "atlas.csv", lambda: table_text(matches), disabled=not matches)
        form.copy_link_button()


page()
