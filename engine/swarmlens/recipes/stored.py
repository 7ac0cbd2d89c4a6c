"""Recipes in files and links."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError
from swarmlens.recipes.envelope import parse_json
from swarmlens.recipes.recipe import Recipe, changed_settings


def format_recipes(recipes: Sequence[Recipe]) -> str:
    """Short enough for a link."""
    return json.dumps([changed_settings(recipe) for recipe in recipes], separators=(",", ":"))


def parse_recipes(text: str, most: int) -> list[Recipe]:
    listed = parse_json(text)
    if not (isinstance(listed, list) and 1 <= len(listed) <= most and all(isinstance(each, dict) for each in listed)):
        raise InputError(f"The recipes must be a list of 1 to {most} sets of settings.")
    return [Recipe.from_settings(settings) for settings in listed]


class StoredRecipe(NamedTuple):
    """A recipe as a file holds it."""

    recipe: Recipe
    planned: bool = True  # False if its number of runs was chosen after a look at them, which running it again repeats
    origin: str = ""  # the versions that made its runs

    def to_dict(self) -> dict[str, Any]:
        about: dict[str, Any] = {} if self.planned else {"planned": False}
        return self.recipe.to_dict() | about | ({"made_with": self.origin} if self.origin else {})

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2) + "\n"

    @classmethod
    def from_dict(cls, stored: Any) -> "StoredRecipe":
        return cls(Recipe.from_dict(stored), stored.get("planned") is not False, str(stored.get("made_with", ""))[:500])
