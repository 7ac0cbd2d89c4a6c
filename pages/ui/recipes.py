"""Controls for recipes, which follow from the declarations of their settings."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from swarmlens.errors import InputError
from swarmlens.problems import PROBLEMS
from swarmlens.randomness import bits
from swarmlens.recipe import DEFAULTS, SETTINGS, Recipe
from swarmlens.relevance import idle_settings, implied_defaults
from swarmlens.settings import Setting
from swarmlens.wording import figure
from ui import show
from ui.desk import desk
from ui.form import Form

TASK = ("problem", "budget", "tolerance", "stop", "runs")  # what the sides of a comparison share
SEARCH = tuple(name for name in SETTINGS if name not in TASK)
_WIDTHS = {bits: f"{bits} bits" for bits in range(2, 33)}


def fields(names: Iterable[str], prefix: str = "", **defaults: Any) -> dict[str, tuple[Setting, Any]]:
    return {prefix + name: (SETTINGS[name], defaults.get(name, DEFAULTS[name])) for name in names}


def settings_of(form: Form, prefix: str = "") -> dict[str, Any]:
    """As typed. A side's own settings come before the page's."""
    return DEFAULTS | {
        name: form.values[key] for name in SETTINGS for key in (name, prefix + name) if key in form.values
    }


def recipe_of(form: Form, prefix: str = "", **changes: Any) -> Recipe:
    """Controls that are out of sight because they have no effect play no part."""
    settings = settings_of(form, prefix) | changes
    return Recipe.from_settings(
        {name: value for name, value in settings.items() if name not in idle_settings(settings)}
    )


def control(form: Form, name: str, prefix: str = "", **options: Any) -> None:
    """Nothing, for a setting that has no effect."""
    settings = settings_of(form, prefix)
    if name in idle_settings(settings):
        return
    if name == "bits_sha256":
        return bit_file(form, prefix + name)
    if name == "problem":
        options = {"help": PROBLEMS[settings["problem"]].about, "then": lambda: _own_defaults(form)} | options
    elif name in ("budget", "tolerance"):
        options["placeholder"] = figure(implied_defaults(settings)[name])
    elif name == "word_size":
        options["labels"] = _WIDTHS
    elif name == "q_bits":
        options["labels"] = {None: "32 bits"} | {width: label for width, label in _WIDTHS.items() if width < 32}
    elif name == "rng":
        simulated = not settings["bits_sha256"]
        options["labels"] = {**SETTINGS["rng"].choices, "q": "Q (simulated)" if simulated else "Q (file)"}
    form.widget(prefix + name, **options)


def grid(form: Form, names: Iterable[str], prefix: str = "") -> None:
    with st.container(horizontal=True):
        for name in names:
            control(form, name, prefix, width=165)


def _own_defaults(form: Form) -> None:
    form.set(**{name: None for name in ("budget", "tolerance") if name in form.values})


def upload(label: str, key: str, take: Callable[[bytes], object], **options: Any) -> None:
    """A file is taken once, as it arrives. One that is refused changes nothing."""

    def arrived() -> None:
        try:
            if file := st.session_state[key]:
                take(file.getvalue())
        except InputError as refusal:
            st.session_state[f"refusal {key}"] = str(refusal)

    st.file_uploader(label, key=key, on_change=arrived, **options)
    if refusal := st.session_state.pop(f"refusal {key}", None):
        show.error(refusal)


def bit_file(form: Form, field: str) -> None:
    def take(content: bytes) -> None:
        desk().keep_bits(parsed := bits.parse_bits(content))
        form.values[field] = parsed.sha256

    with st.container(width="stretch"):
        upload("Bit file", f"{form.page}:{field}", take, help=bits.FORMATS, max_upload_size=bits.MAX_BYTES >> 20)
        if held := desk().bits.get(form.values[field]):
            show.caption(held.summary)
        if form.values[field]:
            st.button("Use simulated bits", f"drop {field}", on_click=form.values.update, args=({field: None},))
