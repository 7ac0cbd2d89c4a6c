"""Finished runs, together with everything needed to repeat them."""

import platform
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Bools, Floats, Ints
from swarmlens.optimisers.state import STUCK
from swarmlens.recipes.recipe import Recipe, Stored

SUMMARY = np.dtype([("best", "f8"), ("evaluations", "i8"), ("first_hit", "i8"), ("draws", "i8"), ("status", "i8")])


CHECKPOINTS = 64


def checkpoints(budget: int) -> Ints:
    """The evaluation counts at which every run notes its best value: closer together early on."""
    steps = np.arange(1, CHECKPOINTS + 1)
    return np.unique(-(-budget * steps**2 // CHECKPOINTS**2))


class Outcome(NamedTuple):
    """What a finished run leaves."""

    best: float
    evaluations: int
    first_hit: int  # 0 for none
    draws: int
    status: int
    position: Floats
    curve: Floats


def row_type(recipe: Recipe) -> np.dtype[Any]:
    """One run as a table's row. The fields are those of `Outcome`."""
    position = ("position", "f8", (recipe.definition.dimension,))
    return np.dtype([*SUMMARY.descr, position, ("curve", "f8", (len(checkpoints(recipe.budget)),))])


@cache
def this_version() -> str:
    return version("swarmlens")


@cache
def this_platform() -> str:
    return f"{platform.system()} {platform.machine()}, Numba {version('numba')}, NumPy {version('numpy')}"


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs 1..n of a recipe, in run order and with no gap."""

    recipe: Recipe
    table: NDArray[np.void]  # of `row_type`, or only its SUMMARY
    planned: bool  # their number was fixed before anyone looked at them
    cycle: int | None = None  # draws in one lap of the source, if a study can get that far
    version: str = field(default_factory=this_version)
    platform: str = field(default_factory=this_platform)

    def __len__(self) -> int:
        return len(self.table)

    @property
    def stored(self) -> Stored:
        return Stored(self.recipe, self.planned)

    @property
    def errors(self) -> Floats:
        return self.recipe.definition.errors(self.table["best"])

    @property
    def tolerance(self) -> float | None:
        return self.recipe.goal

    @property
    def successes(self) -> Bools:
        return self.errors <= (np.nan if self.tolerance is None else self.tolerance)

    @property
    def error_curves(self) -> Floats:
        """A row a run: its error at each of the budget's checkpoints. A run that ended keeps its last."""
        return self.recipe.definition.errors(self.table["curve"])

    @property
    def costs(self) -> Ints:
        """The evaluations that each run spent until it succeeded, or in all if it did not."""
        return np.where(self.successes, self.table["first_hit"], self.table["evaluations"])

    def ending(self, index: int) -> str:
        return "solved" if self.successes[index] else "stuck" if self.table["status"][index] == STUCK else "not solved"

    @property
    def floor(self) -> float:
        """Runs that stop at the tolerance say nothing about errors below it."""
        return self.tolerance if self.tolerance is not None and self.recipe.stop == "tolerance" else -np.inf

    @property
    def censored(self) -> Floats:
        """The errors as statistics may use them."""
        return np.maximum(self.errors, self.floor)

    @property
    def laps(self) -> float:
        """How many times these runs went round their source."""
        return float(self.table["draws"].sum()) / self.cycle if self.cycle else 0.0

    @property
    def dependence(self) -> str | None:
        """Why these runs are no random sample, if they are not."""
        if self.recipe.numbers:
            return "a fixed list makes one run, however often it is repeated"
        if self.recipe.streams != "chained" or not self.cycle:
            return None
        seen: dict[int, int] = {}
        draws = self.table["draws"]
        for number, start in enumerate(((np.cumsum(draws) - draws) % self.cycle).tolist(), 1):
            if seen.setdefault(start, number) != number:
                return f"run {number} starts where run {seen[start]} did, and from there the runs repeat"
        return None
