"""swarmlens: see why "optimiser A beats optimiser B" is so often wrong, then compare them properly.

These names are the public interface. Everything else may change.
"""

from swarmlens.api import problem, run, sweep
from swarmlens.checking import compare
from swarmlens.counting import RunOver
from swarmlens.errors import InputError
from swarmlens.recipe import Recipe

__all__ = ["InputError", "Recipe", "RunOver", "compare", "problem", "run", "sweep"]
