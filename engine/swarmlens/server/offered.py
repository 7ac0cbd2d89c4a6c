"""The Python optimisers that whoever started the server has offered. A page or link can only choose among them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from swarmlens.base.errors import InputError, quote_value
from swarmlens.optimisers import OPTIMISERS
from swarmlens.optimisers.python_optimiser import USERS_OWN, PythonOptimiser
from swarmlens.randomness.bit_files import BitFile
from swarmlens.recipes.attachments import Attachments, find_code
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.recipe import Recipe

OFFERED: dict[str, PythonOptimiser] = {}  # by the value that stands for each one in menus and links
MENU = {name: optimiser.label for name, optimiser in OPTIMISERS.items()}  # all that a page can choose, with labels
OPTIMISER = replace(SETTINGS["optimiser"], choices=MENU)  # the setting as the pages' controls have it


def offer(function: Callable[..., Any], name: str) -> None:
    """Add a user's optimiser to the menus, before the first page is drawn. A name that is taken gets "my" in front."""
    taken = {word.lower() for word in (*MENU, *MENU.values(), USERS_OWN)}
    while name.lower() in taken:
        name = f"my {name}"
    optimiser = PythonOptimiser.from_function(function, name)
    optimiser.validate_call([])  # a visitor must be able to run it without setting any parameter
    OFFERED[name.lower()] = optimiser
    MENU[name.lower()] = name


def settings_of(value: str) -> dict[str, Any]:
    """Return the settings that choose the optimiser which has this value in the menu."""
    optimiser = OFFERED.get(value) or OPTIMISERS[value]
    return optimiser.recipe_settings


def value_of(recipe: Recipe) -> str:
    """Return the menu's value for a recipe's optimiser. Raise an `InputError` if it is code that is not offered."""
    if not recipe.chosen_optimiser.identity:  # only a user's own code has one
        return recipe.optimiser
    (attached,) = attachments(recipe).optimisers
    return next(value for value, optimiser in OFFERED.items() if optimiser is attached)


def attachments(recipe: Recipe, bits: BitFile | None = None) -> Attachments:
    """Return what a page may attach to a recipe: the visitor's `bits`, and the offered optimiser that it names.

    Anyone can write a link. So a recipe with other code is refused, and so is a parameter that is text, because an
    optimiser might take that for a path.
    """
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
    return Attachments(bits, optimisers=_offered_for(recipe))


def can_run(recipe: Recipe) -> bool:
    """Say whether a page can run this recipe, which it can unless the recipe names code that is not offered."""
    if recipe.function:
        return False
    is_users_code = bool(recipe.chosen_optimiser.identity)
    return not is_users_code or bool(_offered_for(recipe))


def _offered_for(recipe: Recipe) -> tuple[PythonOptimiser, ...]:
    """Return a tuple of the offered optimiser that the recipe names, or an empty tuple."""
    return find_code(recipe.chosen_optimiser.identity, tuple(OFFERED.values()))
