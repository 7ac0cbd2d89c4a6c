"""swarmlens: see why "optimiser A beats optimiser B" is so often wrong, then compare them properly.

These names are the public interface. Everything else may change.
"""

from swarmlens.api.checking import compare
from swarmlens.api.running import problem, run, sweep
from swarmlens.base.errors import InputError
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.python_optimiser import RunOver

__all__ = ["InputError", "Recipe", "RunOver", "compare", "problem", "run", "sweep"]
