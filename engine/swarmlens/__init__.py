"""swarmlens: see why "optimiser A beats optimiser B" is so often wrong, then compare them properly.

These three names are the public interface. Everything else may change.
"""

from swarmlens.api import run
from swarmlens.errors import InputError
from swarmlens.recipe import Recipe

__all__ = ["InputError", "Recipe", "run"]
