"""Controls for the settings of a recipe, which follow from the declarations of those settings.

A page may compare two *sides*, A and B. They share the task, and each has its own way of searching. The fields of a
side have its *prefix* before the setting's name, as in `a.rng`. The shared fields have no prefix.

A setting is *idle* if it has no effect with the other settings, such as the size of the swarm in a random search.
An idle setting gets no control, and plays no part in the recipe. Some functions take the idle settings as `idle`,
for pages that know better which those are. By default they are worked out from the form.
"""

from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.base.errors import InputError
from swarmlens.base.parameters import Parameters
from swarmlens.base.settings import Setting
from swarmlens.base.wording import format_number, shorten_name
from swarmlens.display.charts.elements import series_colour
from swarmlens.optimisers import libraries, optimiser_of
from swarmlens.optimisers.python_optimiser import PythonOptimiser
from swarmlens.problems import PROBLEMS
from swarmlens.problems.formula import parse_formula
from swarmlens.randomness import bit_files
from swarmlens.readers.lists import parse_list
from swarmlens.recipes.fields import CODE_SETTINGS, DEFAULTS, NAME_SETTINGS, SETTINGS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import (
    TASK_SETTINGS,
    always_idle_settings,
    default_generator,
    idle_settings,
    implied_defaults,
)
from swarmlens.recipes.request import Request
from swarmlens.server import offered
from swarmlens.teaching.presets import FORMULA
from ui import show
from ui.controls.form import Form, row
from ui.page_values import FieldError, PageValues
from ui.visitor.session import session

SIDE_PREFIXES = {"A": "a.", "B": "b."}

# Anyone may write a link, so pages have no settings that name code, and no problem that is a Python function.
_PAGE_SETTINGS = [name for name in SETTINGS if name not in (*CODE_SETTINGS, *NAME_SETTINGS)]
PROBLEM_MENU = {name: label for name, label in SETTINGS["problem"].choices.items() if name in (*PROBLEMS, "formula")}

# The settings that the sides of a comparison must share, and those that each side has for itself.
SHARED_SETTINGS = tuple(name for name in _PAGE_SETTINGS if name in (*TASK_SETTINGS, "runs"))
SEARCH_SETTINGS = tuple(name for name in _PAGE_SETTINGS if name not in SHARED_SETTINGS)

CRITERION_SETTING = Setting(
    "Criterion",
    "What to judge the runs by.",
    "choice",
    choices={name: criterion.title for name, criterion in CRITERIA.items()},
)

# The controls in a side's row and in the row of a formula, in their order, with their widths in pixels.
SIDE_CONTROL_WIDTHS = {"optimiser": 140, "rng": 222, "q_bits": 140, "word_size": 180, "confinement": 190}
_LIBRARY_OPTIMISER_WIDTH = 230  # since such a name is longer than ours
_FORMULA_CONTROL_WIDTHS = {
    "formula": "stretch",
    "dimension": 95,
    "low": 120,
    "high": 120,
    "target": 90,
    "threshold": 100,
    "tolerance": 100,
}

FOLD_WIDTH = 545  # pixels, which hold three controls side by side
_FOLDED_CONTROL_WIDTH = 165
_LONG_SETTINGS = ("formula", "constraints", "numbers", "parameters")  # in a fold, these take all the room there is
_BIT_COUNT_LABELS = {bits: f"{bits} bits" for bits in range(2, 33)}

# A recipe knows its bit file only by a hash. A link also carries the file's name, so that the page can ask for it.
_BIT_FILE_NAME = Setting("Name of the bit file", "", "text", 0, 255, unset="none")


def recipe_fields(names: Iterable[str], prefix: str = "", **defaults: Any) -> dict[str, tuple[Setting, Any]]:
    """Declare a form's fields for these settings of a recipe. The keywords replace a recipe's own defaults."""
    settings = SETTINGS | {"optimiser": offered.OPTIMISER}  # this menu also has the optimisers that the server offers
    fields = {prefix + name: (settings[name], defaults.get(name, DEFAULTS[name])) for name in names}
    if prefix + "bits_sha256" in fields:
        fields |= bit_file_fields(prefix + "bits_sha256")
    return fields


def settings_of(form: PageValues, prefix: str = "") -> dict[str, Any]:
    """Return all the settings of a recipe as they were typed, so some may be invalid. Controls follow these."""
    return _settings_from(form.values, prefix)


def accepted_settings_of(form: PageValues, prefix: str = "") -> dict[str, Any]:
    """Return all the settings of a recipe as they were last accepted. Results follow these."""
    return _settings_from(form.accepted, prefix)


def _settings_from(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Take each setting from the side's own field, or else from the shared field, or else from a recipe's defaults."""
    settings = dict(DEFAULTS)
    for name in SETTINGS:
        if prefix + name in values:
            settings[name] = values[prefix + name]
        elif name in values:
            settings[name] = values[name]
    return settings | offered.settings_of(settings["optimiser"])


def recipe_of(form: PageValues, prefix: str = "", **changes: Any) -> Recipe:
    """Return the recipe that the accepted values give for a side, with some changes. Idle settings are left out."""
    settings = accepted_settings_of(form, prefix) | changes
    idle = idle_settings(settings)
    recipe = Request({name: value for name, value in settings.items() if name not in idle}).recipe()
    if recipe.bits_sha256:
        require_bit_file(form, prefix + "bits_sha256")
    session().attachments(recipe).for_recipe(recipe)  # refuses parameters that an offered optimiser does not take
    return recipe


def bit_file_fields(field: str) -> dict[str, tuple[Setting, Any]]:
    """Declare a field for the hash of a bit file, and the field that goes with it for the file's name."""
    return {field: (SETTINGS["bits_sha256"], None), _name_field(field): (_BIT_FILE_NAME, None)}


def _name_field(field: str) -> str:
    """Return the field that holds the name of the bit file whose hash is in `field`."""
    return field.removesuffix("_sha256") + "_name"


def require_bit_file(form: PageValues, field: str) -> None:
    """Refuse a field that names a bit file which this visitor has not uploaded, as happens after a reload."""
    sha256 = form.accepted.get(field)
    if not sha256 or sha256 in session().bits:
        return
    name = form[_name_field(field)]
    which_file = f"the file “{shorten_name(name)}”" if name else "a file of random bits"
    raise FieldError(field, f"These runs used {which_file}, which a link cannot carry. Upload it again under Bit file.")


def setting_control(
    form: Form, name: str, prefix: str = "", idle: Container[str] | None = None, **options: Any
) -> None:
    """Draw the control for one setting of a recipe, unless it is idle. The options go to `Form.widget`."""
    settings = settings_of(form, prefix)
    if idle is None:
        idle = always_idle_settings(settings)
    if name in idle:
        return

    field = prefix + name
    if name == "bits_sha256":
        bit_file_uploader(form, field)
        return
    form.widget(field, **(_widget_options(form, name, prefix, settings) | options))
    if name == "numbers":
        list_file_uploader(form, field)


def _widget_options(form: Form, name: str, prefix: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options of `Form.widget` for a control that depends on other settings, or changes them."""
    match name:
        case "optimiser":
            return {"after_change": lambda: _after_optimiser_change(form, prefix)}
        case "parameters":
            return _parameters_options(form.values[prefix + "optimiser"])
        case "problem":
            problem = PROBLEMS.get(settings["problem"])
            about = problem.about if problem else SETTINGS["formula"].help
            return {"labels": PROBLEM_MENU, "help": about, "after_change": lambda: _after_problem_change(form)}
        case "confinement" if optimiser_of(settings).is_black_box:
            return {"labels": {**SETTINGS["confinement"].choices, "none": "none (clamps here)"}}
        case "formula":
            return {"after_change": lambda: _after_formula_change(form, previous_formula=settings["formula"])}
        case "budget" | "tolerance" | "dimension" | "list_length":
            implied = implied_defaults(settings).get(name)
            return {"placeholder": "" if implied is None else format_number(implied)}
        case "word_size" | "q_bits":
            return {"labels": _BIT_COUNT_LABELS, "value": implied_defaults(settings).get(name)}
        case "rng":
            q_label = "Q (file)" if settings["bits_sha256"] else "Q (simulated)"
            return {
                "labels": {**SETTINGS["rng"].choices, "q": q_label},
                "value": default_generator(settings),
                "after_change": lambda: _after_generator_change(form, prefix),
            }
    return {}


def _parameters_options(menu_value: str) -> dict[str, Any]:
    """Return the options that make an empty box of parameters show the numeric defaults of a Python optimiser."""
    optimiser = offered.optimiser_for(menu_value)
    if not isinstance(optimiser, PythonOptimiser):
        return {}
    keywords = optimiser.keywords or {}
    numeric_defaults = {name: default for name, default in keywords.items() if isinstance(default, Real)}
    return {"placeholder": str(Parameters(numeric_defaults))}


def _after_optimiser_change(form: Form, prefix: str) -> None:
    """Clear the parameters, which were meant for the previous optimiser."""
    if prefix + "parameters" in form.values:
        form.values[prefix + "parameters"] = None


def _after_generator_change(form: Form, prefix: str) -> None:
    """Unset what should not stay set after the visitor has chosen a generator."""
    generator = form.values[prefix + "rng"]
    if generator == "q":
        # Q has a number of bits of its own, which a word size left from another generator would cut.
        form.values[prefix + "word_size"] = None
    elif generator == default_generator(settings_of(form, prefix)):
        # The default stays out of the link, and follows a later change of optimiser.
        form.values[prefix + "rng"] = None


def _after_problem_change(form: Form) -> None:
    """Let the new problem bring its own defaults. A visitor who has no formula yet gets an example to start from."""
    form.set(budget=None, tolerance=None, dimension=None)
    if form.values["problem"] != "formula":
        return
    if form.values["formula"]:
        _after_formula_change(form, previous_formula=None)
    else:
        form.set(**FORMULA)


def _after_formula_change(form: Form, previous_formula: str | None) -> None:
    """Fit the target and the dimension to a new formula."""
    if previous_formula == FORMULA["formula"]:  # the example's target and dimension go away with the example
        for name in ("target", "dimension"):
            if form.values[name] == FORMULA[name]:
                form.values[name] = None

    # A formula that loops over its variables does not say how many there are, unless its bounds list them.
    with suppress(InputError):  # a bad formula is refused later
        has_loop = parse_formula(form.values["formula"] or "0", None).loops
        if has_loop and form.values["dimension"] is None and _has_single_bounds(form):
            form.set(dimension=FORMULA["dimension"])


def _has_single_bounds(form: Form) -> bool:
    """Say whether the form has one lower bound and one upper bound, which then hold for all variables."""
    bounds = [SETTINGS[name].validate(form.values[name]) for name in ("low", "high")]
    return all(len(bound or ()) == 1 for bound in bounds)


def side_row(form: Form, index: int, widths: Mapping[str, int]) -> Any:
    """Draw the letter of side A (index 0) or B (index 1), and the controls of the settings in `widths`, in one row.

    Return the row, so that the caller can add to it. An idle setting's control is greyed out, and keeps its place.
    Only Q's number of bits comes and goes, together with its bit file.
    """
    side, prefix = list(SIDE_PREFIXES.items())[index]
    idle = always_idle_settings(settings_of(form, prefix))
    container = row(key=f"side-{side}", vertical_alignment="center")
    with container:
        st.html(f'<div class="side" style="--hue: {series_colour(index)}">{side}</div>', width=38)
        for name, width in widths.items():
            if name != "q_bits":
                options: dict[str, Any] = {"width": width, "disabled": name in idle}
                if name == "optimiser":
                    options["label_visibility"] = "collapsed"  # the side's letter serves as its label
                    if libraries.parse_name(form.values[prefix + name]):
                        options["width"] = _LIBRARY_OPTIMISER_WIDTH
                setting_control(form, name, prefix, idle=(), **options)
            elif name not in idle:
                setting_control(form, name, prefix, width=width)
                with st.popover("Bit file"):
                    bit_file_uploader(form, prefix + "bits_sha256")
                form.show_refusal_of(prefix + "bits_sha256")
    return container


def formula_row(form: Form, idle: Container[str] | None = None) -> None:
    """Draw a row with the formula and its bounds and goals, if the problem is a formula."""
    if form.values["problem"] == "formula":
        with row():
            for name, width in _FORMULA_CONTROL_WIDTHS.items():
                setting_control(form, name, idle=idle, width=width)


def folded_controls(form: Form, names: Iterable[str], prefix: str = "", idle: Container[str] | None = None) -> None:
    """Fill a popover with controls for those of these settings that are neither idle nor in view already."""
    with st.container(horizontal=True, width=FOLD_WIDTH):
        for name in _out_of_view(form, names):
            width = "stretch" if name in _LONG_SETTINGS else _FOLDED_CONTROL_WIDTH
            setting_control(form, name, prefix, idle, width=width)


def folded_fields(form: Form, names: Iterable[str], prefix: str = "", idle: Container[str] | None = None) -> list[str]:
    """Return the fields that `folded_controls` draws controls for, when it is given the same arguments."""
    if idle is None:
        idle = always_idle_settings(settings_of(form, prefix))
    return [prefix + name for name in _out_of_view(form, names) if name not in idle]


def _out_of_view(form: Form, names: Iterable[str]) -> list[str]:
    """Return these settings without the problem, the number of runs and those in the row of a formula."""
    in_view = ["problem", "runs"]
    if form.values["problem"] == "formula":
        in_view.extend(_FORMULA_CONTROL_WIDTHS)
    return [name for name in names if name not in in_view]


def file_uploader(form: Form, label: str, name: str, take: Callable[[UploadedFile], object], **options: Any) -> None:
    """Draw an uploader for one file, and call `take` with the file once, as it arrives. The uploader is then emptied.

    If `take` raises an `InputError`, its message is shown below the uploader. The options go to Streamlit.
    """
    refusals = session().upload_refusals  # a callback runs before the page is drawn, so it must leave its message

    def on_upload(file: object) -> None:
        """Hand a new file to `take`, and keep the message if it is refused."""
        if not isinstance(file, UploadedFile):
            return
        refusals.pop(name, None)
        try:
            take(file)
        except InputError as refusal:
            refusals[name] = f"{shorten_name(file.name)} cannot be used. {refusal}"

    st.file_uploader(label, **form.bind(name, None, on_upload), **options)
    if name in refusals:
        show.error(refusals[name])


def bit_file_uploader(form: Form, field: str) -> None:
    """Draw an uploader for a file of random bits. The session keeps the file, and the field holds its SHA-256."""
    name_field = _name_field(field)

    def use_bits(file: UploadedFile) -> None:
        """Keep the file's bits, and let the generator read them."""
        bits = bit_files.parse_bit_file(file.getvalue())
        session().keep_bits(bits)
        form.set(**{field: bits.sha256, name_field: file.name[: int(_BIT_FILE_NAME.high)]})

    def use_simulated_bits() -> None:
        """Let the generator do without a file."""
        form.set(**{field: None, name_field: None})

    with st.container(width=380):
        file_uploader(
            form,
            "Bit file",
            field,
            use_bits,
            help=bit_files.BIT_FILE_FORMATS,
            max_upload_size=bit_files.MAX_BYTES >> 20,  # in megabytes
        )
        bits_in_use = session().bits.get(form.values[field])
        if bits_in_use:
            show.caption(f"In use: {form.values[name_field] or 'an uploaded file'}.", bits_in_use.summary)
            show.warning(bits_in_use.warning)
        if form.values[field]:  # a link may name a file that this session does not have
            st.button("Use simulated bits", key=f"drop {field}", on_click=use_simulated_bits)


def list_file_uploader(form: Form, field: str) -> None:
    """Draw an uploader that fills the field with a list of numbers, which takes the place of random ones."""

    def use_list(file: UploadedFile) -> None:
        """Put the file's numbers into the field."""
        form.values[field] = SETTINGS["numbers"].validate(parse_list(file.getvalue()))

    file_uploader(form, "A list from a file", f"{field} file", use_list, help="Numbers from 0 to 1.", max_upload_size=1)
