"""Cells as a grid that knows which of them are numbers."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Floats, Ints
from swarmlens.readers import numbers
from swarmlens.readers.hints import Hints
from swarmlens.readers.sources.text import MAX_CELLS, Cells, too_large

EMPTY, MISSING, NUMBER, TEXT = range(4)


@dataclass(frozen=True)
class Grid:
    """Rows and columns that are wholly empty are left out."""

    where: str  # for messages
    text: NDArray[np.object_]
    values: Floats
    kinds: NDArray[np.int8]
    lines: Ints  # each row's number in the file
    mark: str  # before the decimals

    def take(self, rows: Any, columns: Any = slice(None)) -> "Grid":
        text, values, kinds = self.text[rows][:, columns], self.values[rows][:, columns], self.kinds[rows][:, columns]
        return Grid(self.where, text, values, kinds, self.lines[rows], self.mark)

    def first_words(self, row: int) -> str:
        return next((cell for cell in self.text[row] if cell), "")


def to_grid(rows: Cells, where: str, hints: Hints) -> Grid:
    width = max(map(len, rows), default=0)
    if len(rows) * width > 2 * MAX_CELLS:
        raise too_large(where)
    index: dict[str | float, int] = {"": 0}
    codes = np.zeros((len(rows), width), np.int32)
    for at, row in enumerate(rows):
        codes[at, : len(row)] = [index.setdefault(cell, len(index)) for cell in row]
    cells = [cell.strip().strip("\ufeff\u200b") if isinstance(cell, str) else cell for cell in index]
    mark = {"point": ".", "comma": ","}.get(hints.decimal or "") or numbers.decimal_mark(
        (c for c in cells if isinstance(c, str)), where
    )
    read = [numbers.number(cell, mark) if isinstance(cell, str) else cell for cell in cells]
    kinds = [
        EMPTY if cell == "" else TEXT if value is None else NUMBER if value == value else MISSING
        for cell, value in zip(cells, read, strict=True)
    ]
    text = np.array([" ".join(cell.split()) if isinstance(cell, str) else repr(cell) for cell in cells], object)
    grid = Grid(
        where,
        text[codes],
        np.array(read, float)[codes],
        np.array(kinds, np.int8)[codes],
        np.arange(1, len(rows) + 1),
        mark,
    )
    ruled = np.array([bool(re.fullmatch(r":?[-=+]{3,}:?|:-+:?|-+:|", cell)) for cell in text])[codes].all(axis=1)
    return grid.take(~ruled, grid.kinds[~ruled].any(axis=0))
