"""The rows of data in a grid, with the names of their columns."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers.table.grid import EMPTY, MISSING, NUMBER, TEXT, Grid

_GARBLED = re.compile(r"[-+<>~≈(]?\d*[.,]\d")  # a number with something more, such as "0.5 s"


@dataclass
class Table:
    grid: Grid  # the rows of data
    names: list[str] | None  # of the columns, if they have any
    groups: list[str] = field(default_factory=list)  # a second row of names above those
    notes: list[str] = field(default_factory=list)  # what was left out

    def __len__(self) -> int:
        return len(self.grid.lines)

    @property
    def width(self) -> int:
        return self.grid.kinds.shape[1]

    def name(self, column: int) -> str:
        return (self.names and self.names[column]) or f"column {column + 1}"

    def spell(self, columns: Iterable[int]) -> str:
        """As a hint names them."""
        return ",".join(map(self.name, columns))

    def is_numeric(self, column: int) -> bool:
        """Garbled numbers count too, so that they are refused, and never taken for names."""
        kinds = self.grid.kinds[:, column]
        words, numbers = self.grid.text[kinds == TEXT, column], np.sum((kinds == NUMBER) | (kinds == MISSING))
        if column and len(words) and all(map(_GARBLED.match, words[:50])):
            return True
        return bool(numbers and len(words) <= numbers)

    def numbers(self, column: int) -> Floats:
        if len(stray := np.flatnonzero(self.grid.kinds[:, column] == TEXT)):
            cell, line = quote_value(self.grid.text[stray[0], column]), self.grid.lines[stray[0]]
            raise InputError(
                f"In {self.grid.where}, row {line} has {cell} under {quote_value(self.name(column))}, "
                "which is not a number."
            )
        return self.grid.values[:, column]

    def labels(self, column: int) -> list[str]:
        """An empty cell repeats the one above, as under a merged cell."""
        filled = np.where(self.grid.kinds[:, column] != EMPTY, np.arange(len(self)), 0)
        return self.grid.text[np.maximum.accumulate(filled), column].tolist()

    def distinct(self, *columns: int) -> int:
        """Into how many groups these columns' labels part the rows."""
        return len(set(zip(*map(self.labels, columns), strict=True))) if columns else 1

    def all_labels(self, column: int, test: Callable[[str], bool]) -> bool:
        return all(map(test, set(self.labels(column))))
