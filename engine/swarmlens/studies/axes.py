"""What a sweep can vary, and the values along an axis."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import get_close_matches
from typing import Any

import numpy as np

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.parameters import (
    format_parameter_value,
    parse_parameter_value,
    split_values,
    validate_parameter_value,
)
from swarmlens.base.settings import flag_name
from swarmlens.recipes.attachments import ATTACHMENT_SETTINGS
from swarmlens.recipes.fields import NAME_SETTINGS, SETTINGS

MAX_CELLS = 2_000
AXES = [
    name
    for name in SETTINGS
    if name not in ("seed", "runs", "streams", "parameters", "instances", *ATTACHMENT_SETTINGS, *NAME_SETTINGS)
]
CONDITION_AXIS = "condition"  # an axis of named values, each of which is a whole cell
PARAMETER_PREFIX = "optimiser."  # begins the name of an axis over one of an optimiser's parameters
AXIS_SYNTAX = "A list (3,5,full), a range (2:8, or 10:100:10 with a step), or a log range (10:1000:log5 has 5 values)."


@dataclass(frozen=True)
class NamedValue:
    """A value that stands for some settings, under a name of the user's. Only the name decides its cells' seeds."""

    name: str
    settings: Mapping[str, Any] = field(hash=False)
    takes: list[str] | None = field(default=None, compare=False)  # a Python optimiser's parameters, if they are known

    def __str__(self) -> str:
        return self.name


def axis_name(spelt: str) -> str:
    """A name that no setting has is a parameter's."""
    name = spelt.strip().replace("-", "_")
    if name in ("seed", "runs"):
        raise InputError(
            f"The {SETTINGS[name].noun or name} cannot be an axis: all cells share the runs' count and one seed."
        )
    if name in AXES:
        return name
    if (
        name.isidentifier()
        and name not in SETTINGS
        and len(name) > 6
        and (near := get_close_matches(name, AXES, 1, 0.88))
    ):
        raise InputError(
            f"{quote_value(spelt)} cannot be an axis: is it {flag_name(near[0])}? A parameter is {PARAMETER_PREFIX}{name}."
        )
    if name not in SETTINGS and name.removeprefix(PARAMETER_PREFIX).isidentifier():
        return PARAMETER_PREFIX + name.removeprefix(PARAMETER_PREFIX)
    why = "a sweep has independent streams" if name == "streams" else "it is no setting that can vary"
    raise InputError(f"{quote_value(spelt)} cannot be an axis: {why}.")


def axis_title(name: str) -> str:
    return SETTINGS[name].label if name in SETTINGS else name.removeprefix(PARAMETER_PREFIX)


def axis_values(name: str, given: str | Iterable[Any]) -> tuple[Any, ...]:
    """Checked, each once, and in a fixed order. Named values and a parameter's words keep the user's."""
    setting, values = SETTINGS.get(name), dict[Any, None]()
    if not isinstance(given, Iterable):
        raise InputError(f"The axis {flag_name(name)} needs a list of values, not {quote_value(given)}.")
    numeric = setting.kind in ("integer", "number", "list") if setting else isinstance(given, str)
    for index, part in enumerate(split_values(given) if isinstance(given, str) else given):
        if isinstance(part, NamedValue):
            values[part] = None
        elif numeric and isinstance(part, str) and re.search(r":|\.\." if setting else r"^[-+.\d].*(:|\.\.)", part):
            values |= dict.fromkeys(map(setting.validate if setting else validate_parameter_value, _range(name, part)))
        else:
            values[
                setting.validate(part)
                if setting
                else validate_parameter_value(parse_parameter_value(part) if numeric else part)
            ] = None
        if max(len(values), index) > MAX_CELLS:
            raise InputError(f"The axis {flag_name(name)} has more values than the limit of {MAX_CELLS:,} cells.")
    if not values:
        raise InputError(f"The axis {flag_name(name)} has no values.")
    names = [format_axis_value(name, value) for value in values]
    if twice := next((each for each, times in Counter(names).items() if times > 1), None):
        raise InputError(
            f"The axis {flag_name(name)} has two different values called {quote_value(twice)}: use another name."
        )

    def place(value: Any) -> tuple[int, Any]:
        if value is None or isinstance(value, NamedValue) or not (setting or isinstance(value, int | float)):
            return 1 + (value is None), 0
        return 0, list(setting.choices).index(value) if setting and setting.choices else value

    return tuple(sorted(values, key=place))


def _range(name: str, text: str) -> list[float]:
    whole = SETTINGS[name].kind == "integer" if name in SETTINGS else not re.search(r"\d[eE]|(?<!\.)\.(?!\.)", text)
    try:
        first, last, step = [*re.split(r":|\.\.", text), "1"][: max(3, text.count(":") + 1)]
        log = step.strip().startswith("log")
        start, end, size = Decimal(first), Decimal(last), Decimal(step.strip().removeprefix("log"))
        number = int(size) if log else int((end - start) / size) + 1
        if not (start <= end and size > 0 and number >= 1 and end < 1e300 and (start > 1e-300 or not log)):
            raise ValueError
    except (ValueError, ArithmeticError):
        raise InputError(f"{quote_value(text)} is not a range for {flag_name(name)}. {AXIS_SYNTAX}") from None
    if number > MAX_CELLS:
        raise InputError(f"The axis {flag_name(name)} has more values than the limit of {MAX_CELLS:,} cells.")
    if log:
        return [
            round(value) if whole else float(f"{value:.6g}") for value in np.geomspace(float(start), float(end), number)
        ]
    kind = int if whole and name not in SETTINGS else float
    return [kind(start + index * size) for index in range(number)]


def suggested_values(name: str, usual: Any) -> str:
    """Something to start an axis from."""
    if not (setting := SETTINGS.get(name)):
        return ""
    if setting.choices:
        return ",".join([value for value in setting.choices if value not in ("python", "formula", "flat", "list")][:5])
    if (setting.low, setting.high) == (2, 32):
        return "3,5,8,16"
    if name == "restarts":
        return "1,2,4,8"
    if setting.kind not in ("integer", "number"):
        return ""
    around = np.clip(np.array([0.5, 0.75, 1, 1.25]) * (usual or 0.2), setting.low, setting.high)
    return ",".join(dict.fromkeys(f"{value:.0f}" if setting.kind == "integer" else f"{value:.2g}" for value in around))


def describe(values: Mapping[str, Any]) -> str:
    said = (
        str(value) if isinstance(value, NamedValue) else f"{_word(name)} {format_axis_value(name, value)}"
        for name, value in values.items()
    )
    return ", ".join(said)


def _word(name: str) -> str:
    return name.replace("_", " ") if name in SETTINGS else name.removeprefix(PARAMETER_PREFIX)


def format_axis_value(name: str, value: Any) -> str:
    if isinstance(value, NamedValue):
        return value.name
    if isinstance(value, float) and float(f"{value:g}") == value:
        return f"{value:g}"
    return SETTINGS[name].format_value(value) if name in SETTINGS else format_parameter_value(value)
