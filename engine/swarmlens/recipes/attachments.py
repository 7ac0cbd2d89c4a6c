"""What a recipe names but does not hold. It is asked for, and never looked up or replaced."""

from collections.abc import Callable
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError
from swarmlens.problems.python_function import PythonFunction
from swarmlens.randomness.bits import Bits
from swarmlens.recipes.recipe import Recipe

NAMES = {"bits_sha256": "bit file", "function": "function", "optimiser_code": "optimiser"}  # by their settings


class PythonOptimiser(NamedTuple):
    optimise: Callable[..., Any]
    name: str


class Attachments(NamedTuple):
    bits: Bits | None = None
    function: PythonFunction | None = None
    optimiser: PythonOptimiser | None = None

    def names(self) -> dict[str, str]:
        """The settings that name these."""
        names = {
            "bits_sha256": self.bits and self.bits.sha256,
            "function": self.function and self.function.name,
            "optimiser_code": self.optimiser and self.optimiser.name,
        }
        return {setting: name for setting, name in names.items() if isinstance(name, str)}

    def check(self, recipe: Recipe) -> None:
        for setting, what in NAMES.items():
            wanted, given = getattr(recipe, setting), self.names().get(setting)
            if wanted and wanted != given:
                found = f"but this one is {_short(given)}" if given else "which has not been supplied"
                raise InputError(f"The recipe needs the {what} {_short(wanted)}, {found}.")


NONE = Attachments()


def _short(name: str) -> str:
    return name if "@" in name else f"SHA-256 {name[:12]}…"
