"""A pandas frame as rows of cells."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.readers.sources.text import Cell, Cells

if TYPE_CHECKING:
    import pandas as pd

    Column = pd.Index[Any] | pd.Series[Any]


def from_frame(frame: pd.DataFrame) -> Cells:
    """Return a row for each level of the columns' names, and then the frame's rows. Labels in the index come first.

    Floats stay floats. Integers are written in digits, as in a workbook, since they may be names or long seeds.
    """
    index = index_levels(frame)
    header = []
    for level in range(frame.columns.nlevels):
        header.append([""] * len(index) + words_of(frame.columns.get_level_values(level)))
    header[-1][: len(index)] = [str(level.name or "") for level in index]

    columns = [_cells_of(level) for level in index]
    columns += [_cells_of(column) for _, column in frame.items()]
    return [*header, *zip(*columns, strict=True)]


def index_levels(frame: pd.DataFrame) -> list[pd.Index[Any]]:
    """Return the levels of a frame's index, or none if the index only numbers the rows."""
    if frame.index.dtype.kind in "iu" and not any(frame.index.names):
        return []
    return [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]


def words_of(column: Column) -> list[str]:
    """Return each value of a column as text, which is empty where the value is missing."""
    words = map(str, column.array) if column.dtype.kind == "f" else column.astype(str)
    return ["" if is_missing else word for word, is_missing in zip(words, column.isna(), strict=True)]


def floats_of(column: Column) -> Floats:
    """Return a numeric column as 64-bit floats, with NaN where a value is missing."""
    values = column.to_numpy(dtype=float, na_value=np.nan)
    size = getattr(column.dtype, "itemsize", 8)
    if column.dtype.kind == "f" and size < 8:
        # Widening would turn a 32-bit 0.1 into 0.10000000149. Its shortest digits say which number was meant.
        return values.astype(f"f{size}").astype(str).astype(float)
    return values


def _cells_of(column: Column) -> list[Cell]:
    """Return the cells of a column: floats as they are, an empty text for a missing value, and all else as text."""
    if column.dtype.kind == "f":
        floats = floats_of(column)
        cells = floats.astype(object)
        cells[np.isnan(floats)] = ""
        return list(cells)
    if column.dtype == object:
        return [
            _mixed_cell(value) if is_present else "" for value, is_present in zip(column, column.notna(), strict=True)
        ]
    return list(words_of(column))


def _mixed_cell(value: object) -> Cell:
    """Return the cell for one value of a column that may hold both numbers and text."""
    if isinstance(value, float):
        return float(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
