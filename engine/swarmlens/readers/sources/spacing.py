"""Text with only spaces between its cells, as from a PDF: which cell stands in which column."""

import itertools
import re

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.base.wording import pluralise
from swarmlens.readers import numbers, vocabulary

Rows = list[list[str]]


def realign(lines: list[str], rows: Rows, where: str) -> Rows:
    """Between spaces, an empty cell leaves no trace but its place under the full row above."""
    full = max((len(row) for row in rows if row and numbers.is_number(row[-1])), default=0)
    above = ""
    for at, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) == full:
            above = line
        elif above and 0 < len(row) < full and numbers.is_number(row[-1]):
            rows[at] = _place_under(above, line, full) or row
    return _under_their_names(rows, where)


def _place_under(above: str, line: str, width: int) -> list[str] | None:
    if "  " not in above:
        return cells if len(cells := line.split(" ")) == width else None
    columns, placed = np.array([cell.span() for cell in re.finditer(r"\S+", above)]), {}
    for cell in (found := list(re.finditer(r"\S+", line))):
        placed[int(np.abs(columns - cell.span()).min(axis=1).argmin())] = cell[0]
    return [placed.get(at, "") for at in range(width)] if (len(columns), len(placed)) == (width, len(found)) else None


def _under_their_names(rows: Rows, where: str) -> Rows:
    """A paper's table may have fewer names than cells: Mean and Std beside a problem, or under an algorithm."""
    top = next((at for at, row in enumerate(rows[:60]) if len(row) > 2 and vocabulary.role(row[0]) == "problem"), None)
    if top is None or len(rows[top]) >= max(map(len, rows[top:])):
        return rows
    (corner, *algorithms), body = rows[top], rows[top + 1 :]
    figures = [len(list(itertools.takewhile(numbers.is_number, reversed(row)))) for row in body]
    width = max(figures)
    labels = {at: row[:-width] for at, row in enumerate(body) if figures[at] == width}
    statistics = any(map(vocabulary.is_spread, itertools.chain(*labels.values())))
    counted = {len(body[at]) for at in labels} == {len(rows[top]) + 1}  # R does not name its rows' numbers
    if not width or (counted and not statistics) or all(len(body[at]) <= len(rows[top]) for at in labels):
        return rows
    each, blank = width // len(algorithms), [""] * statistics
    if each > 1 and len(body[0]) == width and not figures[0]:
        body[0] = ["", *blank, *body[0]]
    elif width != len(algorithms):
        raise InputError(
            f"{where} has {pluralise(width, 'figure')} in a row under {len(algorithms)} names: give it as CSV."
        )
    for at, words in labels.items():
        body[at] = [" ".join(words[: -1 if statistics else None]), *words[-1:] * statistics, *body[at][-width:]]
    return [*rows[:top], [corner, *blank, *(cell for name in algorithms for cell in [name] + [""] * (each - 1))], *body]
