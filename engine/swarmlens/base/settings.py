"""The declaration of a setting: a value that users choose, such as the budget or the generator.

Each setting is declared once. Its validation, its flag, its place in a link and its widget all follow from that.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.parameters import read_parameters
from swarmlens.base.ranges import MAX_NUMBERS, format_ranges

_OVERFLOW_LIMIT = 1e300  # the limit of a number that may be as large as anyone likes
_MAX_CHOICES_IN_MESSAGE = 15
# What users type for a word size that is not reduced. It is an answer in its own right and not a blank, so a message
# offers it beside the numbers.
_FULL_WORD_SIZE = "full"
_GROUPED_INTEGER = re.compile(r"\s*[1-9]\d{0,2}(,\d{3})+\s*")  # such as 10,000, which is how the pages write it


@dataclass(frozen=True)
class Setting:
    """What a setting is called, and which values it allows.

    The `kind` decides what a valid value is, and what `low` and `high` bound:

        choice       one of the keys of `choices`
        integer      a whole number from `low` to `high`
        number       a finite number from `low` to `high`
        digest       a SHA-256 digest, as 64 hexadecimal digits
        text         a text of at most `high` characters
        list         a tuple of `low` to `high` values, each of which is valid for `item`
        ranges       whole numbers from `low` to `high`, as a text such as 1:5,9
        parameters   the keyword parameters of a user's optimiser
    """

    label: str  # shown beside its widget
    help: str  # explains it in `--help` and on the pages
    kind: Literal["choice", "integer", "number", "digest", "text", "list", "ranges", "parameters"]
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] = field(default_factory=dict)  # the label of each value
    unset: str | None = None  # the word that users type for None; without one, None is not allowed
    noun: str = ""  # what messages call the setting, if not by its label
    item: "Setting | None" = None  # the setting of each item of a list
    # Reads a valid choice that is not among the `choices`, as when there are too many to list. It gives None otherwise.
    further_choice: Callable[[str], str | None] | None = None
    further_choices_in_words: str = ""  # describes those, to follow the word "or"

    def validate(self, value: object) -> Any:
        """Return the value in its proper type, or None if it is left unset. Raise `InputError` if it is not allowed.

        A text is read as it would be typed in a flag or a link, so "30" is a valid integer.
        """
        if self._means_unset(value):
            return None
        if self.kind == "parameters":
            return read_parameters(value)
        valid_value = self._read(value)
        if valid_value is None:
            noun = self.noun or self.label.lower()
            raise InputError(f"The {noun} must be {self._requirement_for(value)}, not {quote_value(value)}.")
        return valid_value

    def _requirement_for(self, value: object) -> str:
        """Describe the valid values. A limit that only guards against overflow is named only to a value beyond it."""
        if self.kind != "number" or self.high < _OVERFLOW_LIMIT:
            return self.allowed_values
        number = replace(self, low=-math.inf, high=math.inf)._read_number(value)
        if number is not None and abs(number) > _OVERFLOW_LIMIT:
            return self.allowed_values
        return "a number" if self.low <= -_OVERFLOW_LIMIT else f"a number of at least {self.low:g}"

    def format_value(self, value: object) -> str:
        """Return the text that `validate` reads as this value."""
        if value is None:
            return str(self.unset)
        if isinstance(value, tuple):
            return ",".join(map(str, value))
        return str(value)

    @property
    def allowed_values(self) -> str:
        """A phrase that describes the valid values. It completes the sentence "The budget must be ..."."""
        if self.kind == "choice":
            phrase = "one of " + ", ".join(list(self.choices)[:_MAX_CHOICES_IN_MESSAGE])
            if len(self.choices) > _MAX_CHOICES_IN_MESSAGE:
                phrase += " and so on"
            if self.further_choices_in_words:
                phrase += f", or {self.further_choices_in_words}"
            return phrase
        if self.kind == "text":
            return f"text of at most {int(self.high):,} characters"
        if self.item:  # only a list has one
            return f"a list of {int(self.low):,} to {int(self.high):,} items, each {self.item.allowed_values}"
        if self.kind == "parameters":
            return "NAME=VALUE, with commas between several"
        if self.kind == "ranges":
            return f"up to {MAX_NUMBERS:,} whole numbers from {int(self.low):,} to {int(self.high):,}, such as 1:5,9"
        if self.kind == "digest":
            return "64 hexadecimal digits"
        if self.kind == "integer":
            phrase = f"a whole number from {int(self.low):,} to {int(self.high):,}"
        else:
            phrase = f"a number from {self.low:g} to {self.high:g}"
        if self.unset == _FULL_WORD_SIZE:
            phrase += f", or {self.unset}"
        return phrase

    def _means_unset(self, value: object) -> bool:
        """Tell whether the setting may be None, and the value asks for that."""
        if not self.unset:
            return False
        if not isinstance(value, str):
            return value is None
        text = value.strip().lower()
        may_be_blank = self.kind in ("text", "list", "ranges")
        return text == self.unset or (may_be_blank and not text)

    def _read(self, value: object) -> Any:
        """Return the value in its proper type, or None if it is not valid. Every `_read_` method does the same."""
        if self.kind == "ranges":
            return format_ranges(value, self.low, self.high)
        if self.item:  # only a list has one
            return self._read_list(value, self.item)
        if self.kind in ("integer", "number"):
            return self._read_number(value)
        if self.kind == "text":
            return self._read_text(value)
        return self._read_choice_or_digest(value)

    def _read_list(self, value: object, item_setting: "Setting") -> tuple[Any, ...] | None:
        """Read a sequence, a single number, or a text with spaces, commas or semicolons between its items."""
        items = value
        if isinstance(value, str):
            items = re.findall(r"[^\s,;]+", value)
        elif isinstance(value, Real):
            items = [value]
        if not (isinstance(items, list | tuple | np.ndarray) and self.low <= len(items) <= self.high):
            return None
        return tuple(item_setting.validate(item) for item in items)

    def _read_text(self, value: object) -> str | None:
        """Read a text of at most `high` characters, without the spaces around it."""
        if isinstance(value, str) and len(value) <= self.high:
            return value.strip()
        return None

    def _read_choice_or_digest(self, value: object) -> str | None:
        """Read one of the choices, or a digest, in upper or lower case."""
        text = value.strip().lower() if isinstance(value, str) else ""
        if self.kind == "choice":
            if text not in self.choices and self.further_choice and isinstance(value, str):
                return self.further_choice(value)
            return text if text in self.choices else None
        return text if re.fullmatch("[0-9a-f]{64}", text) else None

    def _read_number(self, value: object) -> float | None:
        """Read a number within the bounds. An integer may be given as 1e4 or 10,000, but never as True or False."""
        if isinstance(value, bool) or not isinstance(value, str | Real):
            return None
        if self.kind == "integer" and isinstance(value, str) and _GROUPED_INTEGER.fullmatch(value):
            value = value.replace(",", "")
        try:
            number = float(value)
        except (ValueError, OverflowError):
            return None
        if not (math.isfinite(number) and self.low <= number <= self.high):
            return None
        if self.kind == "number":
            return number + 0.0  # adding zero turns −0.0 into 0.0
        return int(number) if isinstance(value, Integral) or number.is_integer() else None


def setting_field(default: Any, label: str, help: str, kind: Any, low: float = 0, high: float = 0, **more: Any) -> Any:
    """Return a dataclass field with this default, which carries a `Setting` as its `metadata["setting"]`.

    All other arguments are those of `Setting`.
    """
    return field(default=default, metadata={"setting": Setting(label, help, kind, low, high, **more)})


def flag_name(name: str) -> str:
    """Return a setting's name as flags and links spell it: `word_size` becomes `word-size`."""
    return name.replace("_", "-")
