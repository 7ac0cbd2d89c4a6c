"""swarmlens: see why "optimiser A beats optimiser B" is so often wrong, then compare them properly.

These names are the public interface. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swarmlens.api import InputError, Recipe, RunOver, benchmark, compare, examine, problem, run, sweep

__all__ = ["InputError", "Recipe", "RunOver", "benchmark", "compare", "examine", "problem", "run", "sweep"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that `swarmlens --help` need not wait for the numerical libraries."""
    if name not in __all__:
        raise AttributeError(f"module 'swarmlens' has no attribute {name!r}")
    return getattr(import_module("swarmlens.api"), name)


def __dir__() -> list[str]:
    return __all__
