"""Controls for recipes, which follow from the declarations of their settings."""

from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import streamlit as st

from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.base.errors import InputError
from swarmlens.base.parameters import Parameters
from swarmlens.base.settings import Setting
from swarmlens.base.wording import format_number
from swarmlens.display.charts.elements import series_colour
from swarmlens.problems import PROBLEMS
from swarmlens.problems.formula import parse_formula
from swarmlens.randomness import bit_files
from swarmlens.readers.lists import parse_list
from swarmlens.recipes.fields import CODE_SETTINGS, DEFAULTS, NAME_SETTINGS, SETTINGS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import TASK_SETTINGS, default_generator, idle_settings, implied_defaults
from swarmlens.recipes.request import Request
from swarmlens.server import offered
from swarmlens.teaching.presets import FORMULA
from ui import show
from ui.controls.form import Form, row
from ui.visitor.session import session

SIDE_PREFIXES = {"A": "a.", "B": "b."}
_PAGE_SETTINGS = [name for name in SETTINGS if name not in (*CODE_SETTINGS, *NAME_SETTINGS)]  # pages take no code
SHARED_SETTINGS = tuple(name for name in _PAGE_SETTINGS if name in (*TASK_SETTINGS, "runs"))
SEARCH_SETTINGS = tuple(
    name for name in _PAGE_SETTINGS if name not in SHARED_SETTINGS
)  # what the sides of a comparison need not share
CRITERION_SETTING = Setting(
    "Criterion", "What to judge the runs by.", "choice", choices={name: each.title for name, each in CRITERIA.items()}
)
SIDE_CONTROL_WIDTHS = {"optimiser": 140, "rng": 222, "q_bits": 140, "word_size": 180, "confinement": 190}  # of a side
OWN_IN_VIEW = {
    "formula": "stretch",
    "dimension": 95,
    "low": 120,
    "high": 120,
    "target": 90,
    "threshold": 100,
    "tolerance": 100,
}
FOLD_WIDTH = 545  # pixels: three controls
_WIDE = {"formula": "stretch", "constraints": "stretch", "numbers": "stretch", "parameters": "stretch"}
_WIDTHS = {width: f"{width} bits" for width in range(2, 33)}


def recipe_fields(names: Iterable[str], prefix: str = "", **defaults: Any) -> dict[str, tuple[Setting, Any]]:
    settings = SETTINGS | {"optimiser": offered.OPTIMISER}
    return {prefix + name: (settings[name], defaults.get(name, DEFAULTS[name])) for name in names}


def settings_of(form: Form, prefix: str = "") -> dict[str, Any]:
    """As typed. A side's own settings come before the page's."""
    typed = {name: form.values[key] for name in SETTINGS for key in (name, prefix + name) if key in form.values}
    return DEFAULTS | typed | offered.settings_of(typed.get("optimiser", DEFAULTS["optimiser"]))


def recipe_of(form: Form, prefix: str = "", **changes: Any) -> Recipe:
    """Controls that are out of sight because they have no effect play no part."""
    settings = settings_of(form, prefix) | changes
    idle = idle_settings(settings)
    return Request({name: value for name, value in settings.items() if name not in idle}).recipe()


def setting_control(
    form: Form, name: str, prefix: str = "", idle: Container[str] | None = None, **options: Any
) -> None:
    """Nothing, for a setting that has no effect."""
    settings = settings_of(form, prefix)
    if name in (idle_settings(settings) if idle is None else idle):
        return
    if name == "bits_sha256":
        return bit_file_uploader(form, prefix + name)
    if name == "optimiser" and prefix + "parameters" in form.values:
        options["after_change"] = lambda: form.set(**{prefix + "parameters": None})
    elif name == "parameters" and (own := offered.OFFERED.get(form.values[prefix + "optimiser"])):
        options["placeholder"] = str(Parameters({k: v for k, v in (own.keywords or {}).items() if isinstance(v, Real)}))
    elif name == "problem":
        options["labels"] = {value: label for value, label in SETTINGS[name].choices.items() if value != "python"}
        about = PROBLEMS[settings["problem"]].about if settings["problem"] in PROBLEMS else SETTINGS["formula"].help
        options = {"help": about, "after_change": lambda: _own_defaults(form), **options}
    elif name == "formula":
        options["after_change"] = lambda: _follow_formula(form, settings["formula"])
    elif name in ("budget", "tolerance", "dimension", "list_length"):
        implied = implied_defaults(settings).get(name)
        options["placeholder"] = "" if implied is None else format_number(implied)
    elif name in ("word_size", "q_bits"):
        options |= {"labels": _WIDTHS, "value": implied_defaults(settings).get(name)}
    elif name == "rng":
        options["labels"] = {**SETTINGS["rng"].choices, "q": "Q (file)" if settings["bits_sha256"] else "Q (simulated)"}
        options |= {"after_change": lambda: _follow_generator(form, prefix), "value": default_generator(settings)}
    form.widget(prefix + name, **options)
    if name == "numbers":
        list_file_uploader(form, prefix + name)


def side_row(form: Form, index: int, widths: Mapping[str, int]) -> Any:
    """A side's controls in a row, each with its label. The row is returned."""
    name, prefix = list(SIDE_PREFIXES.items())[index]
    idle = idle_settings(settings_of(form, prefix))
    with (container := row(key=f"side-{name}", vertical_alignment="center")):
        st.html(f'<div class="side" style="--hue: {series_colour(index)}">{name}</div>', width=38)
        for setting, width in widths.items():
            if setting != "q_bits":
                unseen = {"label_visibility": "collapsed"} if setting == "optimiser" else {}
                setting_control(form, setting, prefix, (), width=width, disabled=setting in idle, **unseen)
            elif setting not in idle:
                setting_control(form, setting, prefix, width=width)
                with st.popover("Bit file"):
                    bit_file_uploader(form, f"{prefix}bits_sha256")
    return container


def _out_of_view(form: Form, names: Iterable[str]) -> list[str]:
    shown = ["problem", "runs", *(OWN_IN_VIEW if form.values["problem"] == "formula" else ())]
    return [name for name in names if name not in shown]


def folded_fields(form: Form, names: Iterable[str], prefix: str = "", idle: Container[str] | None = None) -> list[str]:
    """The fields that `grid` has controls for."""
    idle = idle_settings(settings_of(form, prefix)) if idle is None else idle
    return [prefix + name for name in _out_of_view(form, names) if name not in idle]


def folded_controls(form: Form, names: Iterable[str], prefix: str = "", idle: Container[str] | None = None) -> None:
    """Those of the settings that are not in view already."""
    with st.container(horizontal=True, width=FOLD_WIDTH):
        for name in _out_of_view(form, names):
            setting_control(form, name, prefix, idle, width=_WIDE.get(name, 165))


def formula_row(form: Form, idle: Container[str] | None = None) -> None:
    if form.values["problem"] == "formula":
        with row():
            for name, width in OWN_IN_VIEW.items():
                setting_control(form, name, idle=idle, width=width)


def _follow_generator(form: Form, prefix: str) -> None:
    """Q has a number of bits of its own, which a word size left from another generator would cut."""
    if form.values[f"{prefix}rng"] == "q":
        form.set(**{f"{prefix}word_size": None})
    elif form.values[f"{prefix}rng"] == default_generator(settings_of(form, prefix)):
        form.set(**{f"{prefix}rng": None})


def _own_defaults(form: Form) -> None:
    """Another problem brings its own defaults, and the first formula an example to start from."""
    form.set(budget=None, tolerance=None, dimension=None)
    if form.values["problem"] == "formula" and not form.values["formula"]:
        form.set(**FORMULA)
    elif form.values["problem"] == "formula":
        _follow_formula(form, None)


def _follow_formula(form: Form, before: str | None) -> None:
    """The example's target and dimension are its own, and go with it. A formula with a sum needs some dimension."""
    if before == FORMULA["formula"]:
        form.set(**{name: None for name in ("target", "dimension") if form.values[name] == FORMULA[name]})
    with suppress(InputError):  # said where the formula is used
        sums = parse_formula(form["formula"] or "0", None).loops
        if sums and form.values["dimension"] is None and all(len(form[end] or ()) == 1 for end in ("low", "high")):
            form.set(dimension=FORMULA["dimension"])


def file_uploader(label: str, key: str, take: Callable[[bytes], object], **options: Any) -> None:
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


def bit_file_uploader(form: Form, field: str) -> None:
    def take(content: bytes) -> None:
        session().keep_bits(parsed := bit_files.parse_bit_file(content))
        form.values[field] = parsed.sha256

    with st.container(width=380):
        file_uploader(
            "Bit file",
            f"bits for {form.page} {field}",
            take,
            help=bit_files.BIT_FILE_FORMATS,
            max_upload_size=bit_files.MAX_BYTES >> 20,
        )
        if held := session().bits.get(form.values[field]):
            show.caption(held.summary)
            show.warning(held.warning)
        if form.values[field]:
            st.button("Use simulated bits", f"drop {field}", on_click=form.values.update, args=({field: None},))


def list_file_uploader(form: Form, field: str) -> None:
    def take(content: bytes) -> None:
        form.values[field] = SETTINGS["numbers"].validate(parse_list(content))

    file_uploader(
        "A list from a file", f"list for {form.page} {field}", take, help="Numbers from 0 to 1.", max_upload_size=1
    )
