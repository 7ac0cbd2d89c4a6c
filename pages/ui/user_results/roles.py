"""How a file is read: a preview with each part in the colour of its role, and a choice of role for each."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from html import escape

import streamlit as st

from swarmlens.base.errors import InputError
from swarmlens.base.wording import join_words, shorten_name
from swarmlens.display.charts.elements import GREY, series_colour
from swarmlens.display.reports.formats import markdown_text
from swarmlens.readers import paths
from swarmlens.readers.guessing import Parts
from swarmlens.readers.hints import HINTS, ROLES, Ambiguous, Hints, fold
from swarmlens.readers.series import Preview, Series
from ui import show
from ui.controls.form import Form, row

_HUES = {
    "algorithm": series_colour(0),
    "problem": series_colour(1),
    "run": series_colour(2),
    "step": series_colour(3),
    "metric": series_colour(5),
}
_PLACES = {
    "folder": "Folders",
    "file": "File names",
    "sheet": "Sheets",
    "columns": "Columns of results",
    "rows": "Rows",
}
_DETAILS = {"metric": 150, "ignore": 150, "decimal": 120, "header": 185, "last_rows": 130}


def _tinted(tag: str, text: str, role: str) -> str:
    return (
        f'<{tag} class="{role or "open"}" style="--hue: {_HUES.get(role, GREY)}">{escape(shorten_name(text))}</{tag}>'
    )


def preview(shown: Preview, series: Sequence[Series], hints: Hints) -> None:
    parts: Parts = []
    with suppress(InputError):  # asked where the results are shown
        parts = next(iter(paths.roles(series, hints).values()), [])
    unnamed = any(each.place and not each.sample.name for each in series)
    path = [_tinted("span", *part) for part in parts or [(shown.where.strip("'"), "algorithm" * unnamed)]]
    roles = shown.roles or [""] * len(shown.names)
    head = [
        _tinted("th", name, shown.across if role == "value" else role)
        for name, role in zip(shown.names, roles, strict=True)
    ]
    rows = [
        [
            _tinted("td", f"{shown.down or 'row'} {number}", shown.down),
            *(_tinted("td", cell, role) for cell, role in zip(cells, roles, strict=True)),
        ]
        for number, cells in enumerate(shown.rows, 1)
    ]
    table = "".join(f"<tr>{''.join(cells)}</tr>" for cells in (["<th></th>", *head], *rows))
    key = f"<p>Key: {' '.join(_tinted('span', role, role) for role in _HUES)}</p>" if shown.roles else ""
    st.html(f'<div class="preview"><p>{" ".join(path)}</p><table>{table}</table>{key}</div>')


def question(form: Form, asked: Ambiguous, previews: Sequence[Preview], hints: Hints) -> None:
    """With a button for each answer."""
    show.warning(f"{asked.cause}. Which is meant?")
    with row():
        for answer in asked.answers:
            label = markdown_text(_worded(asked.hint, answer, hints))
            st.button(label, f"answer {answer}", on_click=form.set, kwargs={asked.hint: answer})
    for shown in previews:
        preview(shown, [], hints)


def _worded(hint: str, answer: str, hints: Hints) -> str:
    if hint != "roles":
        return HINTS[hint].choices.get(answer) or f"{HINTS[hint].label}: {answer}"
    by_role = defaultdict(list)
    for part, role in re.findall(r",?(.+?)=(\w+)(?=,|$)", answer.removeprefix(hints.roles or "")):
        by_role[role].append(_PLACES.get(part, f"“{part}”"))
    return "; ".join(
        f"Leave {join_words(parts)} out" if role == "ignore" else f"{join_words(parts)}: the {role}"
        for role, parts in by_role.items()
    )


def _choice(form: Form, hints: Hints, part: str, label: str, roles: Sequence[str]) -> None:
    stated = Hints(roles=hints.roles).stated
    key = form.key(f"role {part}", now := stated.get(part, "auto"))

    def changed() -> None:
        form.entered(f"role {part}", new := st.session_state[key])
        spelt = [f"{name}={role}" for name, role in (stated | {part: new}).items() if role != "auto"]
        form.set(roles=",".join(spelt) or None)

    options = list(dict.fromkeys(["auto", *roles, now]))
    st.selectbox(markdown_text(shorten_name(label)), options, options.index(now), key=key, on_change=changed, width=130)


def editor(form: Form, hints: Hints, previews: Sequence[Preview], series: Sequence[Series]) -> None:
    """Other ways to say the same, such as a link's layout or the answer to a question, are named beside it."""
    with form.fold("How it is read", [name for name in HINTS if name != "runs"]), st.container(width=800, gap="xsmall"):
        for shown in previews:
            preview(shown, series, hints)
        with row():
            for part, label in _PLACES.items():
                _choice(form, hints, part, label, ROLES[:4] if part == "rows" else ROLES[:5])
            for name in {fold(name): name for shown in previews for name in shown.names}.values():
                if fold(name).removesuffix("s") not in (place.removesuffix("s") for place in _PLACES):
                    _choice(form, hints, fold(name), f"“{name}”", ROLES)
        with row():
            form.widget("pattern", width="stretch", placeholder="{algorithm}/{problem}.csv")
            st.button("Guess it all again", on_click=form.set, kwargs=dict.fromkeys(HINTS))
        with row():
            for name, width in _DETAILS.items():
                form.widget(name, width=width)
