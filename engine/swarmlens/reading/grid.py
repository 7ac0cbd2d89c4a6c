"""Text or a workbook as a grid of cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlens.arrays import Floats, Ints
from swarmlens.errors import InputError
from swarmlens.reading import numbers
from swarmlens.reading.hints import Ambiguous, Hints

MAX_CELLS = 5_000_000
EMPTY, MISSING, NUMBER, TEXT = range(4)
_WIDE_GAP, _GAP = r"\s{2,}|\t", r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", _WIDE_GAP, _GAP)
_UNSPLIT = re.compile(r"[-+\d.,;|\seE]*\d[-+\d.,;|\seE]*|.*([\t;|]\s*[-+.]?\d|\d\s*[\t;|]).*")
_SAMPLED = 60  # lines from each end


@dataclass(frozen=True)
class Grid:
    """Rows and columns that are wholly empty are left out."""

    where: str  # for messages
    text: NDArray[np.object_]
    values: Floats
    kinds: NDArray[np.int8]
    lines: Ints  # each row's number in the file

    def take(self, rows: Any, columns: Any = slice(None)) -> "Grid":
        text, values, kinds = self.text[rows][:, columns], self.values[rows][:, columns], self.kinds[rows][:, columns]
        return Grid(self.where, text, values, kinds, self.lines[rows])

    def first_words(self, row: int) -> str:
        return next((cell for cell in self.text[row] if cell), "")


def _too_large(where: str) -> InputError:
    return InputError(f"{where} has more cells than the limit of {MAX_CELLS:,}.")


def _grid(rows: Sequence[Sequence[str | float]], where: str, hints: Hints) -> Grid:
    width = max(map(len, rows), default=0)
    if len(rows) * width > 2 * MAX_CELLS:
        raise _too_large(where)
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
    text = np.array(
        [" ".join(cell.split()) if isinstance(cell, str) else repr(cell).removesuffix(".0") for cell in cells], object
    )
    grid = Grid(
        where, text[codes], np.array(read, float)[codes], np.array(kinds, np.int8)[codes], np.arange(1, len(rows) + 1)
    )
    ruled = np.array([bool(re.fullmatch(r":?[-=+]{3,}:?|", cell)) for cell in text])[codes].all(axis=1)
    return grid.take(~ruled, grid.kinds[~ruled].any(axis=0))


def from_text(text: str, where: str, hints: Hints) -> Grid:
    if "\0" in text:
        raise InputError(f"{where} is not text, a workbook (.xlsx), a zip file or a study.")
    if max(map(text.count, "\n\t;,|")) > MAX_CELLS or text.count(".") > MAX_CELLS:
        raise _too_large(where)
    lines = re.split(r"\r*\n|\r", text)
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?\W*', lines[0]):
        lines[0] = ""
    try:
        separator = declared[1] if declared else _separator([line for line in lines if line.strip()], where, hints)
        rows = _split(lines, separator)
    except csv.Error as error:
        raise InputError(f"{where} is not a valid table: {error}.") from None
    return _grid(_realign(lines, rows) if len(separator) > 1 else rows, where, hints)


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if len(separator) == 1:
        return list(csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True))
    cell = r'"[^"]*"|\S+' if separator == _GAP else r'"[^"]*"|\S+(?: \S+)*'
    return [[each.strip('"') for each in re.findall(cell, re.sub(r"^[#%] +", "", line))] for line in lines]


def _separator(lines: list[str], where: str, hints: Hints) -> str:
    """The one that leaves no numbers run together, and under which the names match the columns."""
    sample = lines[:_SAMPLED] + lines[_SAMPLED:][-_SAMPLED:]
    sample = sample[: max(200_000 // max(map(len, sample), default=1), 4)]
    scores, widths = {}, {}
    for separator in _SEPARATORS:
        rows = [[cell.strip() for cell in row] for row in _split(sample, separator)]
        numeric = [[numbers.is_number(cell) for cell in row[:40]] for row in rows]
        data = [at for at, row in enumerate(numeric) if any(row)]
        if not data:
            continue
        unsplit = sum(
            any(not ok and _UNSPLIT.fullmatch(cell[:200]) for cell, ok in zip(row, oks, strict=False))
            for row, oks in zip(rows, numeric, strict=True)
        )
        widths[separator] = width = int(np.median([len(rows[at]) for at in data]))
        named = any(
            not any(oks) and len(row) in (width, max(len(rows[at]) for at in data))
            for row, oks in zip(rows[: data[-1]], numeric, strict=False)
        )
        split_decimals = separator == "," and hints.decimal == "comma" and not any('"' in line for line in sample)
        scores[separator] = (
            not split_decimals,
            2 * len(data) > len(rows),
            -round(3 * unsplit / len(rows)),
            named,
            width > 1,
        )
    if not scores:
        return ","
    best = max(scores, key=scores.__getitem__)
    if (
        best == ","
        and widths[best] == 2
        and not scores[best][3]
        and not hints.decimal
        and all(map(numbers.is_number, sample))
    ):
        raise Ambiguous(
            f"In {where}, the commas may stand before decimals or between two columns", "decimal", ["point", "comma"]
        )
    return best


def _realign(lines: list[str], rows: list[list[str]]) -> list[list[str]]:
    """Between spaces, an empty cell leaves no trace but its place under the full row above."""
    full = max((len(row) for row in rows if row and numbers.is_number(row[-1])), default=0)
    above = ""
    for at, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) == full:
            above = line
        elif above and 0 < len(row) < full and numbers.is_number(row[-1]):
            rows[at] = _place_under(above, line, full) or row
    return rows


def _place_under(above: str, line: str, width: int) -> list[str] | None:
    if "  " not in above:
        return cells if len(cells := line.split(" ")) == width else None
    columns, placed = np.array([cell.span() for cell in re.finditer(r"\S+", above)]), {}
    for cell in (found := list(re.finditer(r"\S+", line))):
        placed[int(np.abs(columns - cell.span()).min(axis=1).argmin())] = cell[0]
    return [placed.get(at, "") for at in range(width)] if (len(columns), len(placed)) == (width, len(found)) else None


def from_workbook(content: bytes, where: str, hints: Hints) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet, with its name."""
    import openpyxl

    room = MAX_CELLS
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets: dict[str, list[list[str | float]]] = {}
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()
                sheets[sheet.title] = rows = []
                for row in sheet.iter_rows(values_only=True):
                    if (room := room - len(row) - 1) < 0:
                        raise _too_large(where)
                    rows.append(
                        [
                            float(cell) if type(cell) in (int, float) else "" if cell is None else str(cell)
                            for cell in row
                        ]
                    )
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in many ways
        raise InputError(f"{where} is not a workbook that can be read ({type(error).__name__}).") from None
    for name, rows in sheets.items():
        yield name, _grid(rows, f"{where}, sheet {name}" if len(sheets) > 1 else where, hints)
