"""The public functions."""

from swarmlens.api.benchmarking import benchmark
from swarmlens.api.checking import compare
from swarmlens.api.examining import examine
from swarmlens.api.running import problem, run, sweep
from swarmlens.base.errors import InputError
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.counting import RunOver

__all__ = ["InputError", "Recipe", "RunOver", "benchmark", "compare", "examine", "problem", "run", "sweep"]
