"""A file that holds one list of numbers."""

import re

import numpy as np

from swarmlens.files import decode
from swarmlens.reading.finding import find_table
from swarmlens.reading.grid import from_text
from swarmlens.reading.hints import Hints


def parse_list(content: bytes) -> list[float]:
    """A row, a column or a JSON list. Columns of words, and one that numbers the rows, are passed over."""
    text = decode(content, "list").strip()
    if text.startswith("["):
        text = re.sub(r"[\s,\[\]]+", " ", text)
    table = find_table(
        from_text(text, "The list", Hints(decimal="point" if "." in text else "comma")), Hints(last_rows=0)
    )
    columns = [table.numbers(column) for column in range(table.grid.kinds.shape[1]) if table.is_numeric(column)]
    if len(columns) > 1 and len(columns[0]) > 2 and (np.diff(columns[0]) == 1).all():
        del columns[0]
    numbers = np.column_stack(columns).ravel() if columns else np.zeros(0)
    return numbers[: np.flatnonzero(~np.isnan(numbers)).max(initial=-1) + 1].tolist()
