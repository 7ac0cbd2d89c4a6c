"""A sheet's cells as a grid, which knows which of them are numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Bools, Floats, Ints
from swarmlens.readers import numbers
from swarmlens.readers.hints import Hints
from swarmlens.readers.sources.text import MAX_CELLS, Cell, Cells, too_large

EMPTY, MISSING, NUMBER, TEXT = range(4)  # the kinds of cell. MISSING is a word such as NaN or "failed".

_DECIMAL_MARKS = {"point": ".", "comma": ","}
_RULE = re.compile(r":?[-=+]{3,}:?|--|:-+:?|-+:|")  # a cell of a line that is drawn across a table, as in Markdown


@dataclass(frozen=True)
class Grid:
    """Rows of cells. Each of the arrays has an element for each cell."""

    where: str  # what messages call it
    text: NDArray[np.object_]
    values: Floats  # NaN where a cell is no number
    kinds: NDArray[np.int8]
    beside: NDArray[np.object_]  # None, or the texts that other cells print about this one, by names such as "sd"
    lines: Ints  # each row's number in the file
    mark: str  # that stands before the decimals

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def stacked(cls, grids: Sequence[Self]) -> Self:
        """Put equally wide grids one below another. The result is called as the first is."""
        if len(grids) == 1:
            return grids[0]
        names = ("text", "values", "kinds", "beside", "lines")
        arrays: dict[str, Any] = {name: np.concatenate([getattr(grid, name) for grid in grids]) for name in names}
        return replace(grids[0], **arrays)

    def take(self, rows: Any, columns: Any = slice(None)) -> Self:
        """Return the grid of some rows and columns, each given as NumPy's indices are."""
        names = ("text", "values", "kinds", "beside")
        arrays: dict[str, Any] = {name: getattr(self, name)[rows][:, columns] for name in names}
        return replace(self, lines=self.lines[rows], **arrays)

    def without_empty_columns(self) -> Self:
        return self.take(slice(None), self.kinds.any(axis=0))

    def transposed(self) -> Self:
        """Return the grid with its rows as columns. All of them are said to lie on its first line."""
        lines = np.full(self.kinds.shape[1], self.lines[0])
        return replace(
            self, text=self.text.T, values=self.values.T, kinds=self.kinds.T, beside=self.beside.T, lines=lines
        )

    def with_column_of_words(self, words: Sequence[str]) -> Self:
        """Return the grid with one more column at its right."""
        return replace(
            self,
            text=np.column_stack([self.text, np.array(words, object)]),
            values=np.column_stack([self.values, np.full(len(self), np.nan)]),
            kinds=np.column_stack([self.kinds, np.full(len(self), TEXT, np.int8)]),
            beside=np.column_stack([self.beside, np.full(len(self), None)]),
        )

    @property
    def has_numbers(self) -> Bools:
        """For each row, whether any of its cells is a number."""
        return np.asarray((self.kinds == NUMBER).any(axis=1))

    def first_words(self, row: int) -> str:
        """Return the first cell of a row that is not empty."""
        return next((cell for cell in self.text[row] if cell), "")

    def note_beside(self, row: int, column: int, name: str, text: str) -> None:
        """Record that another cell prints this `text` about a cell. An earlier text of that name stays."""
        self.beside[row, column] = {name: text} | (self.beside[row, column] or {})

    def clear_column(self, column: int) -> None:
        self.text[:, column] = ""
        self.values[:, column] = np.nan
        self.kinds[:, column] = EMPTY


def to_grid(rows: Cells, where: str, hints: Hints) -> Grid:
    """Read the numbers among some rows of cells. Empty rows and columns are left out, and so are ruled lines."""
    width = max(map(len, rows), default=0)
    if len(rows) * width > 2 * MAX_CELLS:
        raise too_large(where)

    # Each distinct cell is read only once. `codes` says which of them stands in each place.
    code_of: dict[Cell, int] = {"": 0}
    codes = np.zeros((len(rows), width), np.int32)
    for index, row in enumerate(rows):
        codes[index, : len(row)] = [code_of.setdefault(cell, len(code_of)) for cell in row]
    cells = [cell.strip().strip("\ufeff\u200b") if isinstance(cell, str) else cell for cell in code_of]

    texts_given = (cell for cell in cells if isinstance(cell, str))
    mark = _DECIMAL_MARKS.get(hints.decimal or "") or numbers.decimal_mark(texts_given, where)
    values = [numbers.number(cell, mark) if isinstance(cell, str) else cell for cell in cells]
    kinds = np.array([_kind(cell, value) for cell, value in zip(cells, values, strict=True)], np.int8)
    texts = np.array([" ".join(cell.split()) if isinstance(cell, str) else repr(cell) for cell in cells], object)
    grid = Grid(
        where,
        text=texts[codes],
        values=np.array(values, float)[codes],
        kinds=kinds[codes],
        beside=np.full(codes.shape, None),
        lines=np.arange(1, len(rows) + 1),
        mark=mark,
    )
    is_rule = np.array(
        [kind != NUMBER and bool(_RULE.fullmatch(text)) for text, kind in zip(texts, kinds, strict=True)]
    )
    return grid.take(~is_rule[codes].all(axis=1)).without_empty_columns()


def _kind(cell: Cell, value: float | None) -> int:
    if cell == "":
        return EMPTY
    if value is None:
        return TEXT
    return MISSING if math.isnan(value) else NUMBER
