"""One declaration for each setting. Validation, flags, links and widgets all follow from it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.parameters import read_parameters
from swarmlens.base.ranges import spell_ranges

MOST_NAMED = 15  # choices in a message


@dataclass(frozen=True)
class Setting:
    label: str
    help: str
    kind: Literal["choice", "integer", "number", "digest", "text", "list", "ranges", "parameters"]
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] = field(default_factory=dict)  # value: label
    unset: str | None = None  # the word for None, where None is allowed
    noun: str = ""  # what messages call it, if not its label
    item: "Setting | None" = None  # of a list; `low` and `high` then bound its length, as they do a text's

    def validate(self, value: object) -> Any:
        """The value in its proper type. Text is read as it would be typed in a flag or a link."""
        if self.unset and (value is None or (isinstance(value, str) and value.strip().lower() == self.unset)):
            return None
        if self.unset and self.kind in ("text", "list", "ranges") and isinstance(value, str) and not value.strip():
            return None
        if self.kind == "parameters":
            return read_parameters(value)
        read = self._list if self.item else self._number if self.kind in ("integer", "number") else self._text
        checked = spell_ranges(value, self.low, self.high) if self.kind == "ranges" else read(value)
        if checked is None:
            raise InputError(
                f"The {self.noun or self.label.lower()} must be {self.allowed_values}, not {quote_value(value)}."
            )
        return checked

    def format_value(self, value: object) -> str:
        """The text that `check` reads as this value."""
        if value is None:
            return str(self.unset)
        return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)

    @property
    def allowed_values(self) -> str:
        if self.kind == "choice":
            return "one of " + ", ".join([*self.choices][:MOST_NAMED]) + " and so on" * (len(self.choices) > MOST_NAMED)
        if self.kind == "text":
            return f"text of at most {int(self.high):,} characters"
        if self.item:
            return f"a list of {int(self.low):,} to {int(self.high):,} items, each {self.item.allowed_values}"
        if self.kind == "parameters":
            return "NAME=VALUE, with commas between several"
        if self.kind == "ranges":
            return f"up to 1,000 whole numbers from {int(self.low):,} to {int(self.high):,}, such as 1:5,9"
        if self.kind == "digest":
            return "64 hexadecimal digits"
        if self.kind == "integer":
            span = f"a whole number from {int(self.low):,} to {int(self.high):,}"
        else:
            span = f"a number from {self.low:g} to {self.high:g}"
        return f"{span}, or {self.unset}" if self.unset == "full" else span

    def _list(self, value: object) -> tuple[Any, ...] | None:
        items = (
            re.findall(r"[^\s,;]+", value) if isinstance(value, str) else [value] if isinstance(value, Real) else value
        )
        if not (self.item and isinstance(items, list | tuple | np.ndarray) and self.low <= len(items) <= self.high):
            return None
        return tuple(map(self.item.validate, items))

    def _text(self, value: object) -> str | None:
        if self.kind == "text":
            return value.strip() if isinstance(value, str) and len(value) <= self.high else None
        text = value.strip().lower() if isinstance(value, str) else ""
        known = text in self.choices if self.kind == "choice" else re.fullmatch("[0-9a-f]{64}", text)
        return text if known else None

    def _number(self, value: object) -> float | None:
        if isinstance(value, bool) or not isinstance(value, str | Real):
            return None
        if self.kind == "integer" and isinstance(value, str) and re.fullmatch(r"\s*[1-9]\d{0,2}(,\d{3})+\s*", value):
            value = value.replace(",", "")  # as the pages write it
        try:
            number = float(value)
        except (ValueError, OverflowError):
            return None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            return None
        if self.kind == "number":
            return number + 0.0  # never −0
        return int(number) if isinstance(value, Integral) or number.is_integer() else None


def setting_field(default: Any, label: str, help: str, kind: Any, low: float = 0, high: float = 0, **more: Any) -> Any:
    """A dataclass field that carries its Setting."""
    return field(default=default, metadata={"setting": Setting(label, help, kind, low, high, **more)})


def flag_name(name: str) -> str:
    """A setting's name as flags and links spell it."""
    return name.replace("_", "-")
