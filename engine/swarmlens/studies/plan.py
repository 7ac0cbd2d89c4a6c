"""A sweep's plan: what all of its cells share, and the cells that its axes span."""

import hashlib
import itertools
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError, quote_value, warn_user
from swarmlens.base.settings import flag_name
from swarmlens.optimisers import OPTIMISERS, optimiser_of
from swarmlens.problems.identity import name_of_identity
from swarmlens.recipes.envelope import from_format_1
from swarmlens.recipes.fields import DEFAULTS, validate_settings
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.relevance import MISLEADING, idle_settings
from swarmlens.studies.axes import (
    CONDITION_AXIS,
    MAX_CELLS,
    PARAMETER_PREFIX,
    NamedValue,
    axis_name,
    axis_values,
    describe,
    format_axis_value,
)

MAX_TOTAL = 2_000_000


class Cell(NamedTuple):
    values: dict[str, Any]  # by axis
    recipe: Recipe

    @property
    def key(self) -> str:
        return json.dumps(self.values, sort_keys=True, default=str)

    @property
    def name(self) -> str:
        simulated = self.recipe.rng == "q" and not self.recipe.bits_sha256 and {"rng", "q_bits"} & self.values.keys()
        code = {"problem": self.recipe.function, "optimiser": self.recipe.optimiser_code}
        own = {
            axis: name_of_identity(name) for axis, name in code.items() if name and self.values.get(axis) == "python"
        }
        return describe(self.values | own) + " (simulated)" * bool(simulated)


@dataclass(frozen=True)
class Plan:
    base: Mapping[str, Any]  # the settings that all cells share, with the study's seed
    axes: Mapping[str, tuple[Any, ...]]
    runs: int  # of each cell
    numpy_draws: bool = False  # a study begun in format 1, where no setting reaches a Python optimiser's generator

    @classmethod
    def from_settings(
        cls, settings: Mapping[str, Any], vary: Mapping[str, Any], most_runs: int = MAX_TOTAL, numpy_draws: bool = False
    ) -> "Plan":
        """Checked in every cell. An axis takes the place of a setting of its name."""
        names = [spelt if spelt == CONDITION_AXIS and _all_named(vary[spelt]) else axis_name(spelt) for spelt in vary]
        axes = {name: axis_values(name, given) for name, given in zip(names, vary.values(), strict=True)}
        if len(axes) < max(len(vary), 1):
            raise InputError("An axis is given twice." if axes else "A sweep needs at least one axis to vary.")
        some = (
            {"problem": "formula"} if "problem" in axes or ("formula" in axes and not settings.get("problem")) else {}
        )
        whole = validate_settings({name: value for name, value in settings.items() if name not in axes} | some)
        if whole["streams"] == "chained":
            raise InputError(
                "A sweep cannot use chained streams: each run must stand alone, to be resumed and shared out."
            )
        cells = math.prod(map(len, axes.values()))
        if cells > MAX_CELLS or cells * whole["runs"] > most_runs:
            raise InputError(
                f"The sweep has {cells:,} cells and {cells * whole['runs']:,} runs, past the limit of "
                f"{MAX_CELLS:,} cells and {most_runs:,} runs."
            )
        given = (settings.keys() | some.keys()) - {*axes, "runs"}
        base = {name: value for name, value in whole.items() if name in given and not _is_default(name, value)}
        plan = cls(base, axes, whole["runs"], numpy_draws)
        plan._check_effects()
        plan.cells  # noqa: B018 (checks them)
        return plan

    @classmethod
    def from_recipes(cls, recipes: Mapping[str, Recipe]) -> "Plan":
        """Cells that lie on no grid. They keep their own seeds, and must have one number of runs."""
        (runs,) = {recipe.runs for recipe in recipes.values()}
        cells = [
            NamedValue(name, changed_settings(recipe.replace(runs=DEFAULTS["runs"])) | {"seed": recipe.seed})
            for name, recipe in recipes.items()
        ]
        return cls.from_settings({"problem": "flat", "runs": runs}, {CONDITION_AXIS: cells})

    def _check_effects(self) -> None:
        grid = self._grid()
        idle = [idle_settings(self._settings(values)) for values in grid]
        for name in (*self.axes, *(MISLEADING & self.base.keys() - {"parameters"})):
            if all(name in each for each in idle):
                what = "axis" if name in self.axes else "setting"
                raise InputError(f"The {what} {flag_name(name)} has no effect {idle[0][name]}.")
        for name in self._parameters(grid[0]):
            if not any(self._takes(values, name) for values in grid):
                what = "cannot be an axis: it is no setting, and" if PARAMETER_PREFIX + name in self.axes else "is"
                raise InputError(f"{quote_value(name)} {what} no parameter of this sweep's optimisers.")

    def _grid(self) -> list[dict[str, Any]]:
        return [dict(zip(self.axes, values, strict=True)) for values in itertools.product(*self.axes.values())]

    def _parameters(self, values: Mapping[str, Any]) -> dict[str, Any]:
        varied = {
            name.removeprefix(PARAMETER_PREFIX): value
            for name, value in values.items()
            if name.startswith(PARAMETER_PREFIX)
        }
        return {**self.base.get("parameters", {}), **varied}

    def _takes(self, values: Mapping[str, Any], parameter: str) -> bool:
        """Whether that cell's optimiser has it. A lone Python optimiser is asked when it is supplied."""
        value = values.get("optimiser", self.base.get("optimiser", DEFAULTS["optimiser"]))
        if isinstance(value, NamedValue) and value.takes is not None:
            return parameter in value.takes
        settings = value.settings if isinstance(value, NamedValue) else {"optimiser": value}
        return optimiser_of(settings).has_parameter(parameter)

    def _settings(self, values: Mapping[str, Any]) -> dict[str, Any]:
        settings: dict[str, Any] = DEFAULTS | dict(self.base) | {"parameters": None}
        given = {*self.base, *values}
        for name, value in values.items():
            if isinstance(value, NamedValue):
                given.update(value.settings)
                settings = validate_settings(
                    settings | {"problem": settings["problem"] or "flat"} | dict(value.settings)
                )
            elif name in DEFAULTS:
                settings[name] = value
        parameters = {name: value for name, value in self._parameters(values).items() if self._takes(values, name)}
        optimiser = optimiser_of(settings)
        settings |= {name: default for name, default in optimiser.defaults.items() if name not in given}
        if parameters:
            settings |= optimiser.parameter_settings(parameters, {*self.base, *values})
        return from_format_1(settings) if self.numpy_draws else settings

    @cached_property
    def cells(self) -> list[Cell]:
        return [self.cell(values) for values in self._grid()]

    @property
    def total(self) -> int:
        return len(self.cells) * self.runs

    def cell(self, values: dict[str, Any]) -> Cell:
        """Its seed follows from the study's and from its own values, so no other cell or later setting changes it."""
        settings = self._settings(values)
        digest = hashlib.sha256(json.dumps([settings["seed"], values], sort_keys=True, default=str).encode()).digest()
        idle = idle_settings(settings)
        kept = {name: value for name, value in settings.items() if name not in idle}
        seed = settings["seed"] if CONDITION_AXIS in values else int.from_bytes(digest[:8]) >> 11
        return Cell(values, Recipe.from_settings(kept | {"seed": seed, "runs": self.runs}))

    def extended(self, other: "Plan", tell: bool = False) -> "Plan":
        """With the other's axis values and runs too, if it describes the same experiment."""
        if other.axes.keys() != self.axes.keys():
            raise InputError(
                f"The study varies {', '.join(map(flag_name, self.axes))}, and cannot take other axes: use a new file."
            )
        asked, other = other, replace(other, numpy_draws=self.numpy_draws)
        named = {
            (axis, str(value)): value
            for axis in other.axes
            for value in other.axes[axis]
            if isinstance(value, NamedValue)
        }
        for cell in self.cells:
            values = {axis: named.get((axis, str(value)), value) for axis, value in cell.values.items()}
            old, new = cell.recipe.settings(), other.cell(values).recipe.settings()
            if CONDITION_AXIS not in values:
                old["seed"], new["seed"] = (plan.base.get("seed", DEFAULTS["seed"]) for plan in (self, other))
            if name := next((name for name in old if name != "runs" and old[name] != new[name]), None):
                was, now = (quote_value(format_axis_value(name, each[name])) for each in (old, new))
                raise InputError(
                    f"The study was made with {flag_name(name)} {was}, not {now}: use a new file for other settings."
                )
        if tell and self.numpy_draws and asked.cells != other.cells:
            warn_user(
                "This study was begun in format 1, where a Python optimiser gets NumPy's PCG64 whatever generator and "
                "word size are set. It goes on so: use a new file for them to count."
            )
        axes = {name: (*values, *other.axes[name]) for name, values in self.axes.items()}
        return Plan.from_settings(
            {**other.base, "runs": max(self.runs, other.runs)}, axes, numpy_draws=self.numpy_draws
        )


def _is_default(name: str, value: object) -> bool:
    """Say whether a plan can leave this setting out, because it has this value by default with every optimiser."""
    defaults = [optimiser.defaults.get(name, DEFAULTS[name]) for optimiser in OPTIMISERS.values()]
    return all(value == default for default in defaults)


def _all_named(values: object) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(value, NamedValue) for value in values)
