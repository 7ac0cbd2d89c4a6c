"""A file that holds one list of numbers."""

import re

import numpy as np

from swarmlens.base.files import decode_text
from swarmlens.readers.finding import find_table
from swarmlens.readers.hints import Hints
from swarmlens.readers.sources.text import from_text
from swarmlens.readers.table.grid import to_grid


def parse_list(content: bytes) -> list[float]:
    """A row, a column or a JSON list. Columns of words, and one that numbers the rows, are passed over."""
    text = decode_text(content, "list").strip()
    if text.startswith("["):
        text = re.sub(r"[\s,\[\]]+", " ", text)
    hints = Hints(decimal="point" if "." in text else "comma", last_rows=0)
    table = find_table(to_grid(from_text(text, "The list", hints), "The list", hints), hints)
    columns = [table.numbers(column) for column in range(table.grid.kinds.shape[1]) if table.is_numeric(column)]
    if len(columns) > 1 and len(columns[0]) > 2 and (np.diff(columns[0]) == 1).all():
        del columns[0]
    numbers = np.column_stack(columns).ravel() if columns else np.zeros(0)
    return numbers[: np.flatnonzero(~np.isnan(numbers)).max(initial=-1) + 1].tolist()
