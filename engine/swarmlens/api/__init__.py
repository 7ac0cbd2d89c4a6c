"""The public functions."""

from swarmlens.api.checking import compare
from swarmlens.api.examining import examine
from swarmlens.api.running import problem, run, sweep
from swarmlens.base.errors import InputError
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.counting import RunOver

__all__ = ["InputError", "Recipe", "RunOver", "compare", "examine", "problem", "run", "sweep"]
