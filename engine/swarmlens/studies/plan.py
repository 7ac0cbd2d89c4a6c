"""A sweep's axes, and the cells that they span."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from swarmlens.base.errors import InputError, quoted
from swarmlens.base.settings import flag
from swarmlens.recipes.attachments import NAMES
from swarmlens.recipes.recipe import DEFAULTS, SETTINGS, Recipe, checked
from swarmlens.recipes.relevance import MISLEADING, idle_settings

MAX_CELLS, MAX_TOTAL = 2_000, 2_000_000
AXES = [name for name in SETTINGS if name not in ("seed", "runs", "streams", *NAMES)]
SYNTAX = "A list (3,5,full), a range (2:8, or 10:100:10 with a step), or a log range (10:1000:log5 has 5 values)."


def axis_name(spelt: str) -> str:
    name = spelt.strip().replace("-", "_")
    if name in ("seed", "runs"):
        raise InputError(
            f"The {SETTINGS[name].noun or name} cannot be an axis: all cells share the runs' count and one seed."
        )
    if name not in AXES:
        why = "a sweep has independent streams" if name == "streams" else "it is no setting that can vary"
        raise InputError(f"{quoted(spelt)} cannot be an axis: {why}.")
    return name


def split_values(text: str) -> list[str]:
    """At the commas outside brackets."""
    depths = itertools.accumulate((sign in "([") - (sign in ")]") for sign in text)
    marked = "".join("\n" if sign == "," and not depth else sign for sign, depth in zip(text, depths, strict=True))
    return [part.strip() for part in marked.split("\n") if part.strip()]


def axis_values(name: str, given: str | Iterable[Any]) -> tuple[Any, ...]:
    """Checked, each once, and in a fixed order."""
    setting, values = SETTINGS[name], dict[Any, None]()
    if not isinstance(given, Iterable):
        raise InputError(f"The axis {flag(name)} needs a list of values, not {quoted(given)}.")
    for index, part in enumerate(split_values(given) if isinstance(given, str) else given):
        ranged = isinstance(part, str) and setting.kind in ("integer", "number", "list") and re.search(r":|\.\.", part)
        values |= dict.fromkeys(map(setting.check, _range(name, part) if ranged else [part]))
        if max(len(values), index) > MAX_CELLS:
            raise InputError(f"The axis {flag(name)} has more values than the limit of {MAX_CELLS:,} cells.")
    if not values:
        raise InputError(f"The axis {flag(name)} has no values.")
    order = list(setting.choices).index if setting.choices else lambda value: value
    return tuple(sorted(values, key=lambda value: (value is None, 0 if value is None else order(value))))


def _range(name: str, text: str) -> list[float]:
    whole = SETTINGS[name].kind == "integer"
    try:
        first, last, step = [*re.split(r":|\.\.", text), "1"][: max(3, text.count(":") + 1)]
        log = step.strip().startswith("log")
        start, end, size = Decimal(first), Decimal(last), Decimal(step.strip().removeprefix("log"))
        number = int(size) if log else int((end - start) / size) + 1
        if not (start <= end and size > 0 and number >= 1 and end < 1e300 and (start > 1e-300 or not log)):
            raise ValueError
    except (ValueError, ArithmeticError):
        raise InputError(f"{quoted(text)} is not a range for {flag(name)}. {SYNTAX}") from None
    if number > MAX_CELLS:
        raise InputError(f"The axis {flag(name)} has more values than the limit of {MAX_CELLS:,} cells.")
    if log:
        return [
            round(value) if whole else float(f"{value:.6g}") for value in np.geomspace(float(start), float(end), number)
        ]
    return [float(start + index * size) for index in range(number)]


def suggested_values(name: str, usual: Any) -> str:
    """Something to start an axis from."""
    setting = SETTINGS[name]
    if setting.choices:
        return ",".join([value for value in setting.choices if value not in ("python", "formula", "flat", "list")][:5])
    if (setting.low, setting.high) == (2, 32):
        return "3,5,8,16"
    if setting.kind not in ("integer", "number"):
        return ""
    around = np.clip(np.array([0.5, 0.75, 1, 1.25]) * (usual or 0.2), setting.low, setting.high)
    return ",".join(dict.fromkeys(f"{value:.0f}" if setting.kind == "integer" else f"{value:.2g}" for value in around))


class Cell(NamedTuple):
    values: dict[str, Any]  # by axis
    recipe: Recipe

    @property
    def key(self) -> str:
        return json.dumps(self.values, sort_keys=True)

    @property
    def name(self) -> str:
        simulated = self.recipe.rng == "q" and not self.recipe.bits_sha256 and {"rng", "q_bits"} & self.values.keys()
        return describe(self.values) + " (simulated)" * bool(simulated)


def describe(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {spell(name, value)}" for name, value in values.items())


def spell(name: str, value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) and float(f"{value:g}") == value else SETTINGS[name].spell(value)


@dataclass(frozen=True)
class Plan:
    base: Mapping[str, Any]  # the settings that all cells share, with the study's seed
    axes: Mapping[str, tuple[Any, ...]]
    runs: int  # of each cell

    @classmethod
    def of(cls, settings: Mapping[str, Any], vary: Mapping[str, Any], most_runs: int = MAX_TOTAL) -> "Plan":
        """Checked in every cell. An axis takes the place of a setting of its name."""
        axes = {axis_name(spelt): axis_values(axis_name(spelt), given) for spelt, given in vary.items()}
        if len(axes) < max(len(vary), 1):
            raise InputError("An axis is given twice." if axes else "A sweep needs at least one axis to vary.")
        first = {"problem": "formula"} if "formula" in axes and not settings.get("problem") else {}
        whole = checked({**settings, **first} | {name: values[0] for name, values in axes.items()})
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
        base = {name: value for name, value in whole.items() if name not in (*axes, "runs") and value != DEFAULTS[name]}
        plan = cls(base, axes, whole["runs"])
        idle = [idle_settings(DEFAULTS | base | values) for values in plan._grid()]
        for name in (*axes, *(MISLEADING & base.keys())):
            if all(name in each for each in idle):
                raise InputError(
                    f"The {'axis' if name in axes else 'setting'} {flag(name)} has no effect {idle[0][name]}."
                )
        plan.cells  # noqa: B018 (checks them)
        return plan

    def _grid(self) -> list[dict[str, Any]]:
        return [dict(zip(self.axes, values, strict=True)) for values in itertools.product(*self.axes.values())]

    @cached_property
    def cells(self) -> list[Cell]:
        return [self.cell(values) for values in self._grid()]

    @property
    def total(self) -> int:
        return len(self.cells) * self.runs

    @property
    def names_code(self) -> bool:
        return any(cell.recipe.names_code for cell in self.cells)

    def cell(self, values: dict[str, Any]) -> Cell:
        """Its seed follows from the study's and from its own values, so no other cell or later setting changes it."""
        settings = DEFAULTS | dict(self.base) | values
        digest = hashlib.sha256(json.dumps([settings["seed"], values], sort_keys=True).encode()).digest()
        idle = idle_settings(settings)
        kept = {name: value for name, value in settings.items() if name not in idle}
        return Cell(values, Recipe.from_settings(kept | {"seed": int.from_bytes(digest[:8]) >> 11, "runs": self.runs}))

    def extended(self, other: "Plan") -> "Plan":
        """With the other's axis values and runs too, if it describes the same experiment."""
        if other.axes.keys() != self.axes.keys():
            raise InputError(
                f"The study varies {', '.join(map(flag, self.axes))}, and cannot take other axes: use a new file."
            )
        for cell in self.cells:
            old, new = cell.recipe.settings(), other.cell(cell.values).recipe.settings()
            old["seed"], new["seed"] = (plan.base.get("seed", DEFAULTS["seed"]) for plan in (self, other))
            if name := next((name for name in old if name != "runs" and old[name] != new[name]), None):
                was, now = (quoted(spell(name, each[name])) for each in (old, new))
                raise InputError(
                    f"The study was made with {flag(name)} {was}, not {now}: use a new file for other settings."
                )
        axes = {name: (*values, *other.axes[name]) for name, values in self.axes.items()}
        return Plan.of({**other.base, "runs": max(self.runs, other.runs)}, axes)
