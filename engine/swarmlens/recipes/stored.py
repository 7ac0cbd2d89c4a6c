"""Recipes as files and links hold them."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError
from swarmlens.recipes.envelope import parse_json
from swarmlens.recipes.recipe import Recipe, changed_settings

_MAX_ORIGIN_LENGTH = 500  # characters; a file could hold any text there, and messages repeat it


def format_recipes(recipes: Sequence[Recipe]) -> str:
    """Write recipes as JSON that is short enough for a link: only the settings that differ from their defaults."""
    return json.dumps([changed_settings(recipe) for recipe in recipes], separators=(",", ":"))


def parse_recipes(text: str, most: int) -> list[Recipe]:
    """Read what `format_recipes` wrote. Refuse an empty list, and one of more than `most` recipes."""
    entries = parse_json(text)
    if not (
        isinstance(entries, list) and 1 <= len(entries) <= most and all(isinstance(entry, dict) for entry in entries)
    ):
        raise InputError(f"The recipes must be a list of 1 to {most} sets of settings.")
    return [Recipe.from_settings(settings) for settings in entries]


class StoredRecipe(NamedTuple):
    """A recipe, with what a file says about the runs that were made from it."""

    recipe: Recipe
    planned: bool = True  # False if the number of runs was chosen after seeing them; a rerun is then exploratory too
    origin: str = ""  # the versions of swarmlens and its libraries that made the runs

    def to_dict(self) -> dict[str, Any]:
        """Return the recipe's JSON data. The other two fields are added only where they have something to say."""
        stored = self.recipe.to_dict()
        if not self.planned:
            stored["planned"] = False
        if self.origin:
            stored["made_with"] = self.origin
        return stored

    def to_json(self) -> str:
        """Return the text of a recipe file."""
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, stored: Any) -> "StoredRecipe":
        """Read what `to_dict` returned, in this version or an earlier one."""
        recipe = Recipe.from_dict(stored)
        origin = str(stored.get("made_with", ""))[:_MAX_ORIGIN_LENGTH]
        return cls(recipe, planned=stored.get("planned") is not False, origin=origin)
