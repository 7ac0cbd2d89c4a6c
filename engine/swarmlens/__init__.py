"""swarmlens: see why "optimiser A beats optimiser B" is so often wrong, then compare them properly.

These names are the public interface. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swarmlens.api import problem, run, sweep
    from swarmlens.checking import compare
    from swarmlens.counting import RunOver
    from swarmlens.errors import InputError
    from swarmlens.recipe import Recipe

__all__ = ["InputError", "Recipe", "RunOver", "compare", "problem", "run", "sweep"]
_HOMES = {"InputError": "errors", "Recipe": "recipe", "RunOver": "counting", "compare": "checking"}


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the dashboard's server can start before the numerical libraries have."""
    if name not in __all__:
        raise AttributeError(f"module 'swarmlens' has no attribute {name!r}")
    return getattr(import_module(f"swarmlens.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
