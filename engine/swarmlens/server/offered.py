"""The Python optimisers that whoever started the server has offered. A page or link can only choose among them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from swarmlens.base.errors import InputError, quote_value
from swarmlens.optimisers import OPTIMISERS
from swarmlens.optimisers.python_optimiser import PythonOptimiser
from swarmlens.randomness.bit_files import BitFile
from swarmlens.recipes.attachments import Attachments, find_code
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.recipe import Recipe

OFFERED: dict[str, PythonOptimiser] = {}  # by the value that stands for each in menus and links
MENU = {name: optimiser.label for name, optimiser in OPTIMISERS.items()}
OPTIMISER = replace(SETTINGS["optimiser"], choices=MENU)


def offer(function: Callable[..., Any], name: str) -> None:
    """Before the first page is drawn."""
    while name.lower() in (taken.lower() for taken in (*MENU, *MENU.values(), "python")):
        name = f"my {name}"
    optimiser = PythonOptimiser.from_function(function, name)
    optimiser.validate_call([])
    OFFERED[name.lower()], MENU[name.lower()] = optimiser, name


def settings_of(value: str) -> dict[str, Any]:
    """What a value of the menu stands for."""
    return (OFFERED.get(value) or OPTIMISERS[value]).recipe_settings


def value_of(recipe: Recipe) -> str:
    """The value of the menu for its optimiser."""
    if not recipe.optimiser_code:
        return recipe.optimiser
    (found,) = attachments(recipe).optimisers
    return next(value for value, optimiser in OFFERED.items() if optimiser is found)


def attachments(recipe: Recipe, bits: BitFile | None = None) -> Attachments:
    """Anyone may write a link, so it cannot hand the code a text, which might be a path."""
    if not can_run(recipe):
        raise InputError(
            "This recipe names Python code, which pages never take: use the command line, or offer an optimiser with "
            "swarmlens --optimiser FILE.py:NAME."
        )
    for name, value in (recipe.parameters or {}).items():
        if not (value is None or isinstance(value, int | float)):
            raise InputError(
                f"On a page, a parameter must be a number, True, False or None, and {quote_value(name)} is not."
            )
    return Attachments(bits, (), _named_by(recipe))


def can_run(recipe: Recipe) -> bool:
    return not recipe.function and (not recipe.optimiser_code or bool(_named_by(recipe)))


def _named_by(recipe: Recipe) -> tuple[PythonOptimiser, ...]:
    return find_code(recipe.optimiser_code, tuple(OFFERED.values()))
