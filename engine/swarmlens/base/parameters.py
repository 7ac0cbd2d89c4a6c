"""The keyword parameters of a user's optimiser: plain data, which JSON stores readably."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from swarmlens.base.errors import InputError, quote_value

MOST, LONGEST = 50, 2_000  # parameters; characters in a value
_WORDS = {"True": True, "False": False, "None": None}


class Parameters(dict[str, Any]):
    """Never changed once made, so that a recipe can be hashed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __str__(self) -> str:
        return ", ".join(f"{name}={format_parameter_value(value)}" for name, value in self.items())


def read_parameters(given: object) -> Parameters | None:
    """From a dictionary, or from text such as `F=0.7, strategy=best`."""
    if isinstance(given, str):
        given = dict(map(parse_parameter, split_values(given)))
    if not isinstance(given, Mapping) or len(given) > MOST:
        raise InputError(f"The parameters must be a dictionary of at most {MOST} names, not {quote_value(given)}.")
    for name in given:
        if not (isinstance(name, str) and name.isidentifier()):
            raise InputError(f"{quote_value(name)} cannot be the name of a parameter.")
    return Parameters({name: validate_parameter_value(given[name]) for name in sorted(given)}) or None


def parse_parameter(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"Give a parameter as NAME=VALUE, not {quote_value(text)}.")
    return name.strip(), parse_parameter_value(value)


def parse_parameter_value(text: str) -> Any:
    """A number, True, False, None, JSON, or else the text itself."""
    if (text := text.strip()) in _WORDS:
        return _WORDS[text]
    for read in (json.loads, float):
        with suppress(ValueError, RecursionError):
            return read(text)
    return text


def validate_parameter_value(value: Any, inner: bool = False) -> Any:
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, list | tuple) and not inner and len(value) <= LONGEST:
        return tuple(validate_parameter_value(each, inner=True) for each in value)
    number = isinstance(value, int | float) and abs(value) < 1e300 and math.isfinite(value)
    if number or value is None or (isinstance(value, str) and len(value) <= LONGEST):
        return value
    raise InputError(
        f"A parameter must be a finite number, a text, True, False, None or a list of these, not {quote_value(value)}. "
        "Bind anything else with functools.partial."
    )


def format_parameter_value(value: Any) -> str:
    """What `read_value` reads as this value."""
    word = isinstance(value, str) and re.fullmatch(r"[\w./-]+", value) and parse_parameter_value(value) == value
    return str(value) if word or not isinstance(value, str | tuple) else json.dumps(value, ensure_ascii=False)


def split_values(text: str) -> list[str]:
    """At the commas outside brackets and double quotes."""
    parts, depth, quoting = [""], 0, False
    for sign in text:
        quoting ^= sign == '"'
        depth += 0 if quoting else (sign in "([") - (sign in ")]")
        if sign == "\n" or (sign == "," and not depth and not quoting):
            parts.append("")
        else:
            parts[-1] += sign
    return [part.strip() for part in parts if part.strip()]
