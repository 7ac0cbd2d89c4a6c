"""Putting text, tables and charts on a page.

Everything that may hold a user's text must go through here. Streamlit reads most of its labels as Markdown, and would
fetch any image that they name, so these functions escape the text first.

A *finding* is the banner with the one sentence that a page comes to. A *verdict* is the finding of a comparison.
"""

import hashlib
import html
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import Verdict
from swarmlens.analysis.one_problem.verdict import verdict as verdict_of
from swarmlens.base.app_files import ASSETS_FOLDER
from swarmlens.base.errors import InputError
from swarmlens.display.charts.elements import GREY, REVERSAL_COLOUR, Chart, series_colour
from swarmlens.display.glossary import with_glossary
from swarmlens.display.reports.document import Block, Document, Paragraph
from swarmlens.display.reports.formats import REPORT_WRITERS
from swarmlens.display.reports.formats.html import html_block
from swarmlens.display.reports.formats.markdown import markdown_text
from swarmlens.problems.formula import FormulaError
from swarmlens.recipes.labels import special_optimum_warning
from swarmlens.recipes.recipe import Recipe
from swarmlens.server.routes import PLOTLY

_MIN_CHART_HEIGHT = 300  # pixels, unless a page asks for another height
_FOOTER_HEIGHT = 66  # pixels that a chart leaves free below itself, unless a page asks for more or less
_REPORT_LABELS = {".html": "HTML, with charts", ".md": "Markdown", ".tex": "LaTeX"}  # by the file's suffix

UNCHANGED_BY_REFUSAL = "Until you put this right, the page shows the last settings that could be used."


@cache
def asset(name: str) -> str:
    """Return the text of a file in the folder `assets`."""
    return (ASSETS_FOLDER / name).read_text(encoding="utf-8")


@st.cache_resource(scope="session", show_spinner=False)
def component(name: str, **files: tuple[str, ...]) -> Callable[..., Any]:
    """Register a browser component of our own, once in each session. Return the function that puts it on a page.

    The keywords `html`, `css` and `js` each name some assets, which are joined in that order.
    """
    sources = {language: "\n".join(map(asset, names)) for language, names in files.items()}
    return st.components.v2.component(name, isolate_styles=False, **sources)


def chart(
    content: Chart | None,
    min_height: int = _MIN_CHART_HEIGHT,
    room_below: int = _FOOTER_HEIGHT,
    *,
    rows: int = 1,
    key: str = "",
    revision: object = "",
    animate: bool = True,
    feed: str = "",
    on_click: Callable[[str], object] | None = None,
) -> None:
    """Show a chart, or nothing for None.

    It is drawn by a component of our own. `st.plotly_chart` would start afresh whenever the figure changes, and so
    flicker and lose the zoom.

    Args:
        content: The chart.
        min_height: Its least height in pixels. It grows to fill the window, if there is more room.
        room_below: How many pixels it leaves free at the foot of the window.
        rows: How many rows of charts share the height of the window.
        key: What tells it from the page's other charts, if its title changes between reruns.
        revision: Any value. The visitor's zoom is kept for as long as this and the title stay the same.
        animate: Whether a moving chart plays. If not, it stands still.
        feed: The address from which the browser fetches newer versions of the chart, which it finds by their title.
            Such a chart must hold only lines, on axes with set ranges.
        on_click: Is given the text of a dot that the visitor clicks, before the page is drawn again.
    """
    if not content:
        return
    data = {  # as `assets/chart.js` reads it
        "figure": content.json,
        "moving": animate,
        "feed": feed,
        "plotly": PLOTLY,
        "title": content.title,
        "sentence": with_glossary(content.sentence),
        "revision": f"{content.title} {revision}",
        "least": min_height,
        "below": room_below,
        "rows": rows,
        "clickable": on_click is not None,
    }
    mount = component("chart", html=("chart.html",), css=("chart.css",), js=("canvas.js", "saving.js", "chart.js"))
    chart_key = f"chart-{_digest(key or content.title)}"
    if on_click is None:
        mount(key=chart_key, data=data)
        return

    def pass_on_click() -> None:
        """Hand the clicked dot's text to the page."""
        clicked = st.session_state[chart_key].get("clicked")
        if isinstance(clicked, str):
            on_click(clicked)

    mount(key=chart_key, data=data, on_clicked_change=pass_on_click)


def _digest(text: str) -> str:
    """Return a short hash of a text. Unlike a title with a user's words in it, that is safe to use in a key."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def charts(
    contents: Sequence[Chart],
    min_height: int = _MIN_CHART_HEIGHT,
    room_below: int = _FOOTER_HEIGHT,
    revision: object = "",
    per_row: int = 3,
) -> None:
    """Show charts side by side, with at most `per_row` in a row. The other parameters are those of `chart`."""
    rows = [contents[start : start + per_row] for start in range(0, len(contents), per_row)]
    key = f"charts-{_digest(contents[0].title)}" if contents else None
    with st.container(key=key):
        for row in rows:
            columns = st.columns(len(row), gap="medium")
            for column, content in zip(columns, row, strict=True):
                with column:
                    chart(content, min_height, room_below, rows=len(rows), revision=revision)


def blocks(content: Iterable[Block | None]) -> None:
    """Show parts of a report, such as paragraphs, tables and charts. A part that is None is left out."""
    for block in filter(None, content):
        if isinstance(block, Chart):
            chart(block)
        else:
            st.html(html_block(block))


def finding(text: str, lead: str = "", hue: str = GREY) -> None:
    """Show the page's finding, in a banner of the colour `hue`. The `lead` stands in bold before the text."""
    st.html(finding_html(text, lead, hue))


def finding_html(text: str, lead: str = "", hue: str = GREY) -> str:
    """Return the HTML of the banner that `finding` shows."""
    return f'<div class="verdict" role="status" style="--hue: {hue}">{html_block(Paragraph(text, lead))}</div>'


def failure_html(failure: BaseException | None, lead: str) -> str:
    """Return the HTML of a red banner that takes a finding's place. It has the `lead`, and then the error's message."""
    text = f"<b>{html.escape(lead)}</b> {html.escape(_message_for(failure))}"
    return f'<div class="verdict failure" role="alert"><p>{text}</p></div>'


def verdict(comparison: Comparison) -> None:
    """Show the verdict of a comparison as the page's finding."""
    st.html(verdict_html(verdict_of(comparison), [side.name for side in comparison.sides]))


def verdict_html(result: Verdict, names: Sequence[str]) -> str:
    """Return the HTML of a verdict, in the winner's colour. `names` lists all sides in the order of their colours."""
    if result.winner:
        hue = series_colour(names.index(result.winner))
    elif result.kind == "reversal":
        hue = REVERSAL_COLOUR
    else:
        hue = GREY
    return finding_html(result.detail, result.headline, hue)


def caption(*texts: str | None) -> None:
    """Show some sentences as one note in small print. Those that are None or empty are left out."""
    text = " ".join(filter(None, texts))
    if text:
        st.html(f'<p class="note">{with_glossary(text)}</p>')


def folded(settings: Sequence[str]) -> None:
    """Name the settings that are in force out of sight, beside the popover or toggle that has just been drawn."""
    if settings:
        st.html(f'<p class="note folded">{html.escape(", ".join(settings))}</p>')


def warning(text: str | None) -> None:
    """Show a warning, unless the text is None or empty."""
    if text:
        st.html(f'<p class="warning" role="note">{with_glossary(text)}</p>')


def error(text: object) -> None:
    """Show an error message, or the message of an exception."""
    st.error(markdown_text(str(text)), icon=":material/error:")


def refusal(reason: InputError) -> None:
    """Say why a value is refused. The style sheet hangs the message on the control that was drawn just before it."""
    parts = [f"<b>{html.escape(str(reason))}</b>"]
    if isinstance(reason, FormulaError):
        parts.append(f"<pre>{html.escape(reason.pointer)}</pre>")
    parts.append(f"<small>{UNCHANGED_BY_REFUSAL}</small>")
    st.html(f'<div class="refusal" role="alert">{" ".join(parts)}</div>')


def special_optima_warning(recipes: Iterable[Recipe]) -> None:
    """Warn if any of these problems has its optimum at a place that some optimisers favour, such as the centre."""
    warning(special_optimum_warning(*recipes))


def report_menu(document: Callable[[], Document], comparison: Comparison | None = None) -> None:
    """Show a menu that downloads a report in each format. `document` is called only when a button is pressed.

    With a `comparison`, the menu also offers the recipe of each side whose runs were made by one recipe.
    """

    def report_text(suffix: str) -> str:
        """Build the report, and write it in the format that has this file suffix."""
        return REPORT_WRITERS[suffix](document())

    samples = comparison.samples if comparison else ()
    with st.popover("Report", icon=":material/description:"):
        for suffix in REPORT_WRITERS:
            download_button(_REPORT_LABELS[suffix], f"report{suffix}", partial(report_text, suffix))
        for number, sample in enumerate(samples, 1):
            if sample.runs is not None and not sample.runs.parts:  # only runs pooled from several recipes have parts
                label = markdown_text(f"Recipe of {sample.name}")
                download_button(label, f"recipe-{number}.json", sample.runs.stored.to_json)


def download_button(label: str, name: str, content: Callable[[], str | bytes], disabled: bool = False) -> None:
    """Show a button that downloads a file of this `name`. Pressing it calls `content`, and causes no rerun."""
    st.download_button(
        label, content, name, mime="application/octet-stream", on_click="ignore", disabled=disabled, width="stretch"
    )


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """Show any error from the enclosed code as a message, and go on after it. A traceback never reaches the page."""
    try:
        yield
    except Exception as failure:
        error(_message_for(failure))


def _message_for(failure: BaseException | None) -> str:
    """Return what to tell a visitor about an error. A fault of our own is logged, and its details are not shown."""
    if isinstance(failure, InputError):
        return str(failure)
    logging.getLogger("swarmlens").error("A page failed", exc_info=failure)
    return (
        f"This is a fault in swarmlens ({type(failure).__name__}). Your runs are kept; the server's log has "
        "the details."
    )
