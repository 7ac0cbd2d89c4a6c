"""How the Sweep page's controls spell the axes of a sweep, and which stored sweeps they can spell.

An *axis* is a setting of which a sweep tries several values. On the page it is two fields: a menu that names the
setting, and a text with its values. The menu spells names as links do, in lower case and with hyphens.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from swarmlens.base.errors import InputError
from swarmlens.base.parameters import split_values
from swarmlens.base.settings import Setting, flag_name
from swarmlens.optimisers import libraries
from swarmlens.recipes.fields import CODE_SETTINGS, NAME_SETTINGS, SETTINGS
from swarmlens.server import offered, study_store
from swarmlens.studies.axes import AXES, PARAMETER_PREFIX, NamedValue, format_axis_value
from swarmlens.studies.plan import Plan
from ui.controls.recipes import PROBLEM_MENU


def menu_value_of(axis: str) -> str:
    """Return the value that stands for an axis in the menu."""
    return flag_name(axis).lower()


# The parameters of the optimisers that the server offers can be axes too. These are their names, by their menu values.
_PARAMETERS = {
    menu_value_of(PARAMETER_PREFIX + name): name
    for optimiser in offered.OFFERED.values()
    for name in optimiser.keywords or ()
}
_AXIS_LABELS = {flag_name(name): SETTINGS[name].label for name in AXES}
_AXIS_LABELS |= {menu_value: f"Parameter {name}" for menu_value, name in _PARAMETERS.items()}

AXIS_SETTING = Setting(
    "Vary",
    "The setting to try several values of. Each combination of values is called a cell.",
    "choice",
    unset="nothing",
    noun="setting to vary",
    choices=_AXIS_LABELS,
)
VALUES_SETTING = Setting("Values", "", "text", 0, 20_000, noun="axis's values")


def axis_of(menu_value: str) -> str:
    """Return the name of the axis that a value of the menu stands for."""
    if menu_value in _PARAMETERS:
        return PARAMETER_PREFIX + _PARAMETERS[menu_value]
    return menu_value.replace("-", "_")


def choices_of(axis: str) -> Mapping[str, str]:
    """Return the label of each value that a menu offers for this axis. There are none if its values are typed."""
    if axis == "optimiser":
        return offered.MENU
    if axis == "problem":
        return PROBLEM_MENU
    setting = SETTINGS.get(axis)
    return setting.choices if setting and setting.kind == "choice" else {}


def chosen_values(axis: str, text: str) -> list[str]:
    """Return the values that a text names, each once and as `choices_of` spells it. An unknown one stays as it is."""
    setting = offered.OPTIMISER if axis == "optimiser" else SETTINGS[axis]
    chosen = []
    for name in split_values(text):
        value = name
        with suppress(InputError):
            value = setting.format_value(setting.validate(name))
        chosen.append(value)
    return list(dict.fromkeys(chosen))


def format_values(axis: str, values: Iterable[Any]) -> str:
    """Return an axis's values as they would be typed into its text box."""
    return ",".join(format_axis_value(axis, value) for value in values)


def parse_optimisers(text: str) -> list[str | NamedValue]:
    """Return the values of an axis of optimisers, from their names as they were typed."""
    return [_parse_optimiser(name) for name in split_values(text)]


def _parse_optimiser(name: str) -> str | NamedValue:
    """Return the settings of the offered optimiser of this name. Any other name is left for the plan to check."""
    if library_name := libraries.parse_name(name):  # as `swarmlens.sweep` stores it
        label = library_name.without_version
        return NamedValue(label, {"optimiser": libraries.stored_name(label), "optimiser_name": label})
    menu_value = name.lower()
    optimiser = offered.OFFERED.get(menu_value)
    if not optimiser:
        return name
    # The keywords are the parameters of the optimiser's function. None means that any name may be one.
    parameters = None if optimiser.keywords is None else list(optimiser.keywords)
    return NamedValue(offered.MENU[menu_value], offered.settings_of(menu_value), parameters)


def shared_code(plan: Plan) -> set[str]:
    """Return the identities of the users' Python code that is among a plan's fixed settings."""
    return {plan.base[name] for name in CODE_SETTINGS if name in plan.base}


def fits_controls(plan: Plan) -> bool:
    """Say whether the page's controls can hold this plan. A study that was made in Python may have more in it."""
    if plan.total > study_store.MOST_RUNS:
        return False
    if plan.numpy_draws or any(name in plan.base for name in NAME_SETTINGS):
        return False
    offered_code = {optimiser.identity for optimiser in offered.OFFERED.values()}
    if not shared_code(plan) <= offered_code:
        return False
    for axis, values in plan.axes.items():
        if menu_value_of(axis) not in AXIS_SETTING.choices:
            return False
        if not all(_can_be_typed(axis, value) for value in values):
            return False
    return True


def _can_be_typed(axis: str, value: object) -> bool:
    """Say whether typing this value into the axis's text box would give that same value."""
    if isinstance(value, NamedValue):
        with suppress(InputError):  # its library may not be installed
            return value == _parse_optimiser(value.name)
        return False
    if axis == "optimiser":
        return value in offered.MENU
    if axis == "problem":
        return value in PROBLEM_MENU
    return True
