"""Reading the arguments that several public functions take in several forms: a recipe, and optimisers."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.parameters import split_values
from swarmlens.optimisers import libraries, programs
from swarmlens.readers import inputs
from swarmlens.recipes.envelope import parse_json
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.stored import StoredRecipe

GivenRecipe = Recipe | Mapping[str, Any] | str | Path | None


def read_stored_recipe(recipe: object) -> StoredRecipe | None:
    """Read a recipe from a `Recipe`, a dictionary, JSON text, or the path of a recipe or a CSV of runs.

    The result also says whether its number of runs was planned, and which versions made them. None stays None.
    """
    if recipe is None:
        return None
    if isinstance(recipe, Recipe):
        return StoredRecipe(recipe)
    if isinstance(recipe, str) and recipe.lstrip().startswith('{"'):  # as in a frame's column `recipe`
        return StoredRecipe.from_dict(parse_json(recipe))
    if isinstance(recipe, str | Path):
        return inputs.load_recipe(Path(recipe))
    if isinstance(recipe, Mapping):
        return StoredRecipe.from_dict(dict(recipe))
    raise InputError(f"The recipe must be a Recipe, a dictionary or a file's path, not {quote_value(recipe)}.")


def read_recipe(recipe: object) -> Recipe | None:
    """Like `read_stored_recipe`, for a caller that needs only the settings."""
    stored = read_stored_recipe(recipe)
    return stored.recipe if stored else None


def with_programs(given: Any) -> Any:
    """Load each program among one or several optimisers, and spell out each pattern such as `niapy:*`.

    Only the public functions and the commands do this. So no page, link, recipe or study can start a program.
    """
    if isinstance(given, Mapping):  # optimisers by their names
        return {name: _load_named(value) for name, value in given.items()}
    if isinstance(given, list | tuple):
        spelt_out = [libraries.expand_pattern(item) if isinstance(item, str) else [item] for item in given]
        return [load_if_program(item) for items in spelt_out for item in items]
    if isinstance(given, str) and libraries.expand_pattern(given) != [given]:
        return libraries.expand_pattern(given)
    return load_if_program(given)


def _load_named(value: object) -> object:
    """Load the program of a named optimiser, which may be given as a dictionary of settings."""
    return with_loaded_optimiser(value) if isinstance(value, Mapping) else load_if_program(value)


def load_if_program(given: Any) -> Any:
    """Return the program that `program:COMMAND` or `FILE.m` names. Anything else is returned as it is."""
    typed = str(given) if isinstance(given, Path) else given
    return programs.load_program(typed) if programs.is_program(typed) else given


def with_loaded_optimiser(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of some settings, in which an optimiser that is a program is loaded."""
    return {name: load_if_program(value) if name == "optimiser" else value for name, value in settings.items()}


def with_loaded_axis(vary: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return a sweep's axes, with the programs on the axis `optimiser` loaded."""
    if not isinstance(vary, Mapping) or "optimiser" not in vary:
        return vary
    values = vary["optimiser"]
    return {**vary, "optimiser": with_programs(split_values(values) if isinstance(values, str) else values)}
