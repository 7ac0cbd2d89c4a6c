"""One declaration for each setting. Validation, flags, links and widgets all follow from it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal

from swarmlens.errors import InputError, quoted


@dataclass(frozen=True)
class Setting:
    label: str
    help: str
    kind: Literal["choice", "integer", "number", "digest"]
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] = field(default_factory=dict)  # value: label
    unset: str | None = None  # the word for None, where None is allowed
    noun: str = ""  # what messages call it, if not its label

    def check(self, value: object) -> Any:
        """The value in its proper type. Text is read as it would be typed in a flag or a link."""
        if self.unset and (value is None or (isinstance(value, str) and value.strip().lower() == self.unset)):
            return None
        checked = self._number(value) if self.kind in ("integer", "number") else self._text(value)
        if checked is None:
            raise InputError(f"The {self.noun or self.label.lower()} must be {self.expected}, not {quoted(value)}.")
        return checked

    @property
    def expected(self) -> str:
        if self.kind == "choice":
            return "one of " + ", ".join(self.choices)
        if self.kind == "digest":
            return "64 hexadecimal digits"
        if self.kind == "integer":
            span = f"a whole number from {int(self.low):,} to {int(self.high):,}"
        else:
            span = f"a number from {self.low:g} to {self.high:g}"
        return f"{span}, or {self.unset}" if self.unset == "full" else span

    def _text(self, value: object) -> str | None:
        text = value.strip().lower() if isinstance(value, str) else ""
        known = text in self.choices if self.kind == "choice" else re.fullmatch("[0-9a-f]{64}", text)
        return text if known else None

    def _number(self, value: object) -> float | None:
        if isinstance(value, bool) or not isinstance(value, str | Real):
            return None
        try:
            number = float(value)
        except (ValueError, OverflowError):
            return None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            return None
        if self.kind == "number":
            return number + 0.0  # never −0
        return int(number) if isinstance(value, Integral) or number.is_integer() else None


def declare(default: Any, label: str, help: str, kind: Any, *span: float, **more: Any) -> Any:
    """A dataclass field that carries its Setting."""
    return field(default=default, metadata={"setting": Setting(label, help, kind, *span, **more)})


def flag(name: str) -> str:
    """A setting's name as flags and links spell it."""
    return name.replace("_", "-")
