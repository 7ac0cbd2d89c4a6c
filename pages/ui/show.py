"""Putting results on the page. Everything that may hold users' text goes through here, and stays text."""

import hashlib
import html
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import Verdict
from swarmlens.analysis.one_problem.verdict import verdict as verdict_of
from swarmlens.base.errors import InputError
from swarmlens.display.charts.elements import GREY, REVERSAL_COLOUR, Chart, series_colour
from swarmlens.display.glossary import with_glossary
from swarmlens.display.reports.document import Block, Document, Paragraph
from swarmlens.display.reports.formats import REPORT_WRITERS, html_block, markdown_text
from swarmlens.problems.formula import FormulaError
from swarmlens.recipes.labels import special_optimum_warning
from swarmlens.recipes.recipe import Recipe
from swarmlens.server.routes import PLOTLY


@cache
def asset(name: str) -> str:
    return (Path(__file__).parents[2] / "assets" / name).read_text(encoding="utf-8")


@st.cache_resource(scope="session", show_spinner=False)
def component(name: str, **files: tuple[str, ...]) -> Callable[..., Any]:
    parts = {kind: "\n".join(map(asset, names)) for kind, names in files.items()}
    return st.components.v2.component(name, isolate_styles=False, **parts)


def chart(
    drawn: Chart | None, min_height: int = 300, room_below: int = 66, *, rows: int = 1,
    key: str = "", revision: object = "", animate: bool = True, feed: str = "",
) -> None:  # fmt: skip
    """It is at `least` so high, and shares the window with the other `rows` down to so many pixels `below` them.

    The zoom is kept for as long as `revision` stays the same. With a `feed`, the chart follows that by its title. It
    must then hold only lines, on axes with set ranges.
    """
    if drawn:
        words = {
            "title": drawn.title,
            "sentence": with_glossary(drawn.sentence),
            "revision": f"{drawn.title} {revision}",
        }
        data = {"figure": drawn.json, "moving": animate, "feed": feed, "plotly": PLOTLY, **words}
        view = component("chart", html=("chart.html",), css=("chart.css",), js=("canvas.js", "saving.js", "chart.js"))
        view(
            key=f"chart-{_digest(key or drawn.title)}",
            data=data | {"least": min_height, "below": room_below, "rows": rows},
        )


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:12]


def charts(
    drawn: Sequence[Chart], min_height: int = 300, room_below: int = 66, revision: object = "", per_row: int = 3
) -> None:
    """Side by side, in rows of so many."""
    rows = [drawn[first : first + per_row] for first in range(0, len(drawn), per_row)]
    with st.container(key=f"charts-{_digest(drawn[0].title)}" if drawn else None):
        for these in rows:
            for column, each in zip(st.columns(len(these), gap="medium"), these, strict=True):
                with column:
                    chart(each, min_height, room_below, rows=len(rows), revision=revision)


def blocks(content: Iterable[Block | None]) -> None:
    for block in filter(None, content):
        if isinstance(block, Chart):
            chart(block)
        else:
            st.html(html_block(block))


def finding(text: str, lead: str = "", hue: str = GREY) -> None:
    """The one sentence that a page comes to."""
    st.html(finding_html(text, lead, hue))


def finding_html(text: str, lead: str = "", hue: str = GREY) -> str:
    return f'<div class="verdict" role="status" style="--hue: {hue}">{html_block(Paragraph(text, lead))}</div>'


def verdict(comparison: Comparison) -> None:
    st.html(verdict_html(verdict_of(comparison), [side.name for side in comparison.sides]))


def verdict_html(result: Verdict, names: Sequence[str]) -> str:
    hue = (
        series_colour(names.index(result.winner))
        if result.winner
        else REVERSAL_COLOUR
        if result.kind == "reversal"
        else GREY
    )
    return finding_html(result.detail, result.headline, hue)


def caption(*texts: str | None) -> None:
    if text := " ".join(filter(None, texts)):
        st.html(f'<p class="note">{with_glossary(text)}</p>')


def folded(settings: Sequence[str]) -> None:
    """Names what is in force behind the fold just drawn."""
    if settings:
        st.html(f'<p class="note folded">{html.escape(", ".join(settings))}</p>')


def warning(text: str | None) -> None:
    if text:
        st.html(f'<p class="warning" role="note">{with_glossary(text)}</p>')


def error(text: object) -> None:
    st.error(markdown_text(str(text)), icon=":material/error:")


def special_optima_warning(recipes: Iterable[Recipe]) -> None:
    if text := special_optimum_warning(*recipes):
        warning(text)


def report_menu(document: Callable[[], Document], comparison: Comparison | None = None) -> None:
    """Each format is made when it is asked for."""
    with st.popover("Report", icon=":material/description:"):
        for (suffix, write), name in zip(
            REPORT_WRITERS.items(), ("HTML, with charts", "Markdown", "LaTeX"), strict=True
        ):
            download_button(name, f"report{suffix}", lambda write=write: write(document()))  # type: ignore[misc]
        for number, sample in enumerate(comparison.samples if comparison else (), 1):
            if sample.runs is not None and not sample.runs.parts:
                download_button(
                    markdown_text(f"Recipe of {sample.name}"), f"recipe-{number}.json", sample.runs.stored.to_json
                )


def download_button(label: str, name: str, content: Callable[[], str | bytes], disabled: bool = False) -> None:
    st.download_button(
        label, content, name, "application/octet-stream", on_click="ignore", disabled=disabled, width="stretch"
    )


@contextmanager
def errors_as_messages() -> Iterator[None]:
    """A traceback never reaches the page."""
    try:
        yield
    except InputError as refusal:
        error(refusal)
        if isinstance(refusal, FormulaError):
            st.code(refusal.pointer, None)
    except Exception as fault:
        logging.getLogger("swarmlens").exception("A page failed")
        error(
            f"This is a fault in swarmlens ({type(fault).__name__}). Your runs are kept; the server's log has "
            "the details."
        )
