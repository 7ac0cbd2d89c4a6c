"""Reading the argument `recipe`, which several public functions take in several forms."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from swarmlens.base.errors import InputError, quote_value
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
