"""A file that holds one list of numbers."""

import re

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.files import decode_text
from swarmlens.readers.hints import Hints
from swarmlens.readers.sources.text import from_text
from swarmlens.readers.table.finding import find_table
from swarmlens.readers.table.grid import to_grid

_WHERE = "The list"


def parse_list(content: bytes) -> list[float]:
    """Read a row, a column or a JSON list of numbers. Columns of words, and one that numbers the rows, are left out."""
    text = decode_text(content, "list").strip()
    if text.startswith("["):
        text = re.sub(r"[\s,\[\]]+", " ", text)  # JSON's commas and brackets become spaces
    hints = Hints(decimal="point" if "." in text else "comma", last_rows=0)
    grid = to_grid(from_text(text, _WHERE, hints), _WHERE, hints)
    table = find_table(grid, hints)

    columns = [table.numbers(column) for column in range(table.width) if table.is_numeric(column)]
    if not columns:
        return []
    if len(columns) > 1 and _numbers_the_rows(columns[0]):
        del columns[0]

    # The last row may be shorter than the others, which leaves missing values at the end.
    values = np.column_stack(columns).ravel()
    last_present = np.flatnonzero(~np.isnan(values)).max(initial=-1)
    return values[: last_present + 1].tolist()


def _numbers_the_rows(column: Floats) -> bool:
    """Say whether a column counts upwards in steps of one, over at least three rows."""
    return len(column) > 2 and bool((np.diff(column) == 1).all())
