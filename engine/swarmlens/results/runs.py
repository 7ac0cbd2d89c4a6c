"""Finished runs, together with everything needed to repeat them."""

import platform
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Bools, Floats, Ints
from swarmlens.base.wording import join_words
from swarmlens.optimisers.optimiser import Outcome
from swarmlens.optimisers.state import FAILED, STUCK, TARGETS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import idle_settings
from swarmlens.recipes.stored import StoredRecipe

SUMMARY = np.dtype(
    [("best", "f8"), ("evaluations", "i8"), ("first_hit", "i8"), ("draws", "i8"), ("status", "i8"), ("clamped", "i8")]
)
UNKNOWN = -1  # in place of a count that format 1 did not keep


def lost_outcome(recipe: Recipe) -> Outcome:
    """A run whose worker hung or died. It counts as one without a value."""
    row = np.zeros(1, row_type(recipe))[0]
    return Outcome(np.nan, 0, 0, 0, FAILED, 0, row["position"] + np.nan, row["curve"] + np.nan, row["hits"])


REMARKS = {
    "plain": "compiled, the function gave other values than it does in Python, so it was called plainly.",
    "remade": "at some runs' best points the compiled function gave other values than Python, so those runs were made "
    "again with the plain one.",
    "noisy": "the function draws random numbers, so it was called plainly, and the recipe does not repeat these runs.",
}


def checks_of(remarks: Iterable[str], probe: tuple[float, ...]) -> dict[str, Any]:
    return {"remarks": sorted(remarks), "probe": list(map(repr, probe))} if remarks or probe else {}


def probes_differ(these: tuple[float, ...], those: tuple[float, ...]) -> bool:
    return bool(these and those) and not np.allclose(these, those, 1e-9, 0, equal_nan=True)


def repeated_rows(rows: Floats) -> Bools:
    """The rows that equal an earlier one."""
    again = np.ones(len(rows), bool)
    again[np.unique(rows, axis=0, return_index=True)[1]] = False
    return again


def row_type(recipe: Recipe) -> np.dtype[Any]:
    """One run as a table's row. The fields are those of `Outcome`."""
    position = ("position", "f8", (recipe.definition.dimension,))
    curve, hits = ("curve", "f8", (len(recipe.checkpoints),)), ("hits", "i4", (len(TARGETS),))
    return np.dtype([*SUMMARY.descr, position, curve, hits])


@cache
def this_version() -> str:
    return version("swarmlens")


@cache
def this_platform() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("Numba", "NumPy", "SciPy"))
    return f"{platform.system()} {platform.machine()}, {libraries}, Python {platform.python_version()}"


def origin_of(version: str, platform: str) -> str:
    return f"swarmlens {version.replace(' and ', ' and swarmlens ')}, {platform}"


def changed_since(origin: str) -> str | None:
    """What made some runs, as far as it is not what is here now."""
    now = origin_of(this_version(), this_platform()).split(", ")
    other = [part for part in dict.fromkeys(re.split(", | and ", origin)) if part and part not in now]
    here = [part for part in now if any(part.split()[0] == each.split(" ")[0] for each in other)]
    return f"{join_words(other)}, where this is {join_words(here or now[1:2])}" if other else None


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs 1..n of a recipe, in run order and with no gap."""

    recipe: Recipe
    table: NDArray[np.void]  # of `row_type`, or only its SUMMARY
    planned: bool  # their number was fixed before anyone looked at them
    cycle: int | None = None  # draws in one lap of the source, if a study can get that far
    version: str = field(default_factory=this_version)
    platform: str = field(default_factory=this_platform)
    remarks: frozenset[str] = frozenset()  # keys of REMARKS
    probe: tuple[float, ...] = ()  # a Python function's values at some fixed points, which tell it from another
    parts: tuple["Runs", ...] = ()  # of runs that are pooled; only their recipes repeat them

    @classmethod
    def pooled(cls, parts: Sequence["Runs"]) -> "Runs":
        """Of recipes that differ only in their seeds and instances."""
        table, planned = np.concatenate([runs.table for runs in parts]), all(runs.planned for runs in parts)
        remarks = frozenset().union(*(runs.remarks for runs in parts))
        return replace(parts[0], table=table, planned=planned, remarks=remarks, parts=tuple(parts))

    @property
    def instances(self) -> list[int]:
        """Those that the runs were made on. None at all, if the problem has only one."""
        if self.parts:
            return sorted({instance for runs in self.parts for instance in runs.instances})
        drawn = self.recipe.instances or "instance" not in idle_settings(self.recipe.settings())
        return sorted({self.recipe.instance_of(run + 1) for run in range(min(len(self), 1_000))}) if drawn else []

    def __len__(self) -> int:
        return len(self.table)

    @property
    def stored(self) -> StoredRecipe:
        return StoredRecipe(self.recipe, self.planned, origin_of(self.version, self.platform))

    @property
    def checks(self) -> dict[str, Any]:
        """The remarks and the probe, as JSON stores them. Runs without a Python function have none."""
        return checks_of(self.remarks, self.probe)

    def with_checks(self, stored: Any) -> "Runs":
        """What cannot be understood of them is left out."""
        with suppress(TypeError, ValueError, KeyError):
            return replace(
                self,
                remarks=frozenset(REMARKS.keys() & set(stored["remarks"])),
                probe=tuple(map(float, stored["probe"])),
            )
        return self

    @property
    def errors(self) -> Floats:
        return self._errors("best")

    def _errors(self, field: str) -> Floats:
        if self.parts:
            return np.concatenate([runs._errors(field) for runs in self.parts])
        return self.recipe.definition.errors(self.table[field], self.recipe.targets(len(self)))

    @property
    def tolerance(self) -> float | None:
        return self.recipe.goal

    @property
    def successes(self) -> Bools:
        return self.errors <= (np.nan if self.tolerance is None else self.tolerance)

    @property
    def error_curves(self) -> Floats:
        """A row a run: its error at each of the budget's checkpoints. A run that ended keeps its last."""
        return self._errors("curve")

    @property
    def costs(self) -> Ints:
        """The evaluations that each run spent until it succeeded, or in all if it did not."""
        return np.where(self.successes, self.table["first_hit"], self.table["evaluations"])

    def is_stuck(self, index: int) -> bool:
        """Say whether the run at this index ended unsolved because its generator gave no usable number."""
        return bool(not self.successes[index] and self.table["status"][index] == STUCK)

    def ending(self, index: int) -> str:
        """Say in a word or two, for people, how the run at this index ended."""
        if self.successes[index]:
            return "solved"
        return "stuck" if self.is_stuck(index) else "not solved"

    @property
    def floor(self) -> float:
        """Runs that stop at the tolerance say nothing about errors below it."""
        return self.tolerance if self.tolerance is not None and self.recipe.stop == "tolerance" else -np.inf

    @property
    def censored_errors(self) -> Floats:
        """The errors as statistics may use them."""
        return np.maximum(self.errors, self.floor)

    @property
    def is_repeat(self) -> Bools:
        """The runs of a Python optimiser that are an earlier one again, as when it has a seed of its own.

        Honest runs that never improve on a fixed first point are alike too, so those count only if all are.
        """
        if not (self.recipe.chosen_optimiser.is_black_box and len(self) and "curve" in (self.table.dtype.names or ())):
            return np.zeros(len(self), bool)
        curve = self.table["curve"]
        again = repeated_rows(
            np.nan_to_num(np.column_stack([curve, self.table["position"], self.table["evaluations"]]))
        )
        again &= self.table["evaluations"] > 0
        return again if again[1:].all() else again & (curve[:, 0] != curve[:, -1])

    @property
    def seldom_draws(self) -> bool:
        """Under one draw in ten evaluations."""
        return bool(10 * self.table["draws"].sum() < self.table["evaluations"].sum())

    @property
    def laps(self) -> float:
        """How many times these runs went round their source."""
        return float(self.table["draws"].sum()) / self.cycle if self.cycle else 0.0

    @property
    def dependence_reason(self) -> str | None:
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
