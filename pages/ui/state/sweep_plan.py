"""The Sweep page's fields, and the plan that their values describe.

A refusal names the field that is to blame, so that its message can stand beside that field's control.
"""

import math
import re
from collections.abc import Mapping
from typing import Any

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.base.wording import pluralise
from swarmlens.optimisers import optimiser_of
from swarmlens.problems.formula import FormulaError
from swarmlens.recipes.relevance import always_idle_settings
from swarmlens.server import offered, study_store
from swarmlens.studies.axes import MAX_CELLS, NamedValue, axis_title, axis_values
from swarmlens.studies.plan import Plan
from ui.controls.recipes import (
    CRITERION_SETTING,
    SEARCH_SETTINGS,
    SHARED_SETTINGS,
    accepted_settings_of,
    recipe_fields,
)
from ui.page_values import FieldError, PageValues
from ui.state import sweep_axes
from ui.state.sweep_axes import AXIS_SETTING, VALUES_SETTING

AXIS_NUMBERS = (1, 2, 3, 4)  # axis 1 has the fields `axis1` and `values1`, and so on
MAX_PICKED_CELLS = 8

# The settings that can be fixed for all cells. A sweep's runs must each stand alone, so it has no choice of streams.
FIXABLE_SETTINGS = [name for name in (*SHARED_SETTINGS, *SEARCH_SETTINGS) if name != "streams"]

_CELL_NUMBER = Setting("", "", "integer", 1, MAX_CELLS, noun="cell's number")
_CELLS_HELP = "The cells that the buttons beside this menu act on. They are the leaders, until you pick others."
FIELDS = {
    **recipe_fields(FIXABLE_SETTINGS, problem="spring"),
    "axis1": (AXIS_SETTING, "swarm-size"),
    "axis2": (AXIS_SETTING, "word-size"),
    "axis3": (AXIS_SETTING, None),
    "axis4": (AXIS_SETTING, None),
    "values1": (VALUES_SETTING, "10,20,40,80"),
    "values2": (VALUES_SETTING, "3,5,8,full"),
    "values3": (VALUES_SETTING, ""),
    "values4": (VALUES_SETTING, ""),
    "criterion": (CRITERION_SETTING, "success"),
    "cells": (Setting("Cells", _CELLS_HELP, "list", 0, MAX_PICKED_CELLS, item=_CELL_NUMBER), None),
    "study": (Setting("Study", "", "text", 0, 40, unset="none"), None),  # the name of the study on show
}
PLAN_FIELDS = [name for name in FIELDS if name not in ("criterion", "cells", "study")]

_DECIMAL_COMMA = re.compile(r"(?<![\d.])0,0\d")  # as in 0,05, which a list would take for the two values 0 and 5

Axes = dict[str, tuple[Any, ...]]  # the valid values of each axis, by its name


def plan_of(values: PageValues) -> Plan:
    """Return the plan that a page's accepted values describe, or raise an `InputError` that says what is wrong."""
    axes = _axes_of(values)
    settings = accepted_settings_of(values)
    _refuse_too_large(axes, settings["runs"])

    left_out = settings_without_effect(settings, axes)
    if "optimiser" in axes:  # the axis takes the place of all the settings that choose the optimiser
        left_out.update(optimiser_of(settings).recipe_settings)
    fixed_settings = {name: value for name, value in settings.items() if name not in left_out}
    try:
        plan = Plan.from_settings(fixed_settings, axes)
    except FormulaError as error:
        raise FieldError("formula" if error.is_in_formula else "constraints", str(error)) from error
    for cell in plan.cells:
        offered.attachments(cell.recipe)  # refuses what a page may not ask for
    return plan


def settings_without_effect(settings: dict[str, Any], axes: Mapping[str, tuple[Any, ...]]) -> set[str]:
    """Return the settings that have no effect, whichever value of an axis is used."""
    without_effect = set(always_idle_settings(settings))
    for axis, values in axes.items():
        for value in values:
            changes = dict(value.settings) if isinstance(value, NamedValue) else {axis: value}
            without_effect.intersection_update(always_idle_settings(settings | changes))
    return without_effect


def _axes_of(values: PageValues) -> Axes:
    """Return the axes that have been chosen. Refuse none at all, and one that is chosen twice."""
    axes: Axes = {}
    for number in AXIS_NUMBERS:
        if not values[f"axis{number}"]:
            continue
        axis = sweep_axes.axis_of(values[f"axis{number}"])
        if axis in axes:
            raise FieldError(f"axis{number}", f"“{axis_title(axis)}” is varied already. Choose another setting.")
        try:
            axes[axis] = _values_of(axis, values[f"values{number}"])
        except InputError as error:
            raise FieldError(f"values{number}", str(error)) from error
    if not axes:
        raise FieldError("axis1", "Choose at least one setting to vary.")
    return axes


def _values_of(axis: str, text: str) -> tuple[Any, ...]:
    """Return the valid values of an axis, from the text of its field."""
    if not text.strip(", "):
        raise InputError(f"Give at least one value of “{axis_title(axis)}” to try.")
    if _DECIMAL_COMMA.search(text):
        raise InputError("Commas separate the values here, so write decimals with a point, as in 0.05,0.1.")
    return axis_values(axis, sweep_axes.parse_optimisers(text) if axis == "optimiser" else text)


def _refuse_too_large(axes: Axes, runs: int) -> None:
    """Raise an `InputError` for a sweep that has more cells or runs than a page may ask for."""
    cell_count = math.prod(len(values) for values in axes.values())
    if cell_count > MAX_CELLS:
        raise InputError(f"That makes {cell_count:,} cells, past the limit of {MAX_CELLS:,}. Try fewer values.")
    if cell_count * runs > study_store.MOST_RUNS:
        raise FieldError(
            "runs",
            f"That makes {cell_count * runs:,} runs in all, past the limit of {study_store.MOST_RUNS:,}. With "
            f"{pluralise(cell_count, 'cell')}, ask for at most {study_store.MOST_RUNS // cell_count:,} runs a cell.",
        )
