"""Text with only spaces between its cells, as from a PDF or a printed log: where each cell begins and ends.

Spaces also stand inside figures, as in `1.24 × 10−3 ± 5.50 × 10−4 +`, and an empty cell leaves little trace.
`pasted_tables.py` then puts the cells under their headings.
"""

import csv
import itertools
import re

from swarmlens.base.errors import InputError
from swarmlens.readers import numbers, vocabulary
from swarmlens.readers.sources import pasted_tables
from swarmlens.readers.sources.pasted_tables import Rows

WIDE_GAP = "two or more spaces"
ANY_GAP = "any space"
GAPS = (WIDE_GAP, ANY_GAP)

_CELL = {
    WIDE_GAP: re.compile(r'"[^"]*"|\S+(?: \S+)*'),
    ANY_GAP: re.compile(r'"[^"]*"|\S+'),
}
_COMMENT_SIGN = re.compile(r"^[#%] +")  # NumPy and MATLAB put one before a header
_RAISED = f"⁺⁻{numbers.SUPERSCRIPT_DIGITS}"
_INSIDE_A_FIGURE = re.compile(
    rf"(?<=[\d%{_RAISED}{numbers.FOOTNOTE_SIGNS}])"
    r"(?![eE][-+]\d)(?:"  # the usual exponent has no space, and skipping it saves time
    r"\s?[×·⋅x]\s?10\s?\^?\s?[-+−–]\s?\d+(?![\d.,])"  # × 10−3
    r"|\s?[×·⋅x]\s?10\s\d{1,3}(?![\d.,])"  # × 10 3
    rf"|\s?[×·⋅x]\s?10(?=[\d^{_RAISED}])|\s?\*\s?10\^"  # × 103, × 10³ and * 10^3
    r"|\s?[eE]\s?[-+−–]\s?\d+"  # E − 03
    r"|\s*(?:±|\+/-)\s*(?:[-−–]\s(?=\d))?"  # the sign before a spread
    rf"|\s?\((?=[^)]*\d)[-+−–±\d.,eE%×·⋅x^\s{_RAISED}]+\)"  # a spread in brackets
    r")"
)

_DASHES = ("-", "−", "–")
_SIGNIFICANCE = r"[+≈=~⁺⁻⁼]|\([-−–+≈=~]\)"
_MARK = re.compile(rf"(?:{_SIGNIFICANCE})?[{numbers.FOOTNOTE_SIGNS}]*")
_SIGNIFICANCE_AT_END = re.compile(r"[+≈=~⁺⁼]\)?$")
_LOGGED_RUN = re.compile(r"(?i)\b(run|trial|seed) ?#?\d+ ?[:=] ?\S*(\d|inf|nan)$")  # Best value run 3: 46.78


def read(lines: list[str], gap: str, where: str) -> Rows:
    """Split lines at their gaps, and put each cell in its column. Refuse a row whose figures have no clear place."""
    rows = split(lines, gap)
    _refuse_printed_log(lines, rows, where)
    if pasted_tables.has_heading_for_each_cell(rows):  # then even a column of marks is a column like any other
        return _arranged(lines, rows, gap, where)

    # A dash after a figure is a mark in a table with other marks. Elsewhere it is a missing value, if that fits.
    rows = _with_spreads_joined(with_marks_joined(rows))
    if not any(cell in _DASHES for row in rows for cell in row):
        return _arranged(lines, rows, gap, where)
    with_dashes_joined = with_marks_joined(rows, dashes_are_marks=True)
    if any(_has_significance(cell) for row in rows for cell in row):
        return _arranged(lines, with_dashes_joined, gap, where)
    try:
        return _arranged(lines, rows, gap, where)
    except InputError as refusal:
        try:
            return pasted_tables.arrange(lines, with_dashes_joined, where)
        except InputError:
            raise refusal from None


def split(lines: list[str], gap: str) -> Rows:
    """Split each line into cells. A figure stays in one cell with its power of ten and its spread."""
    return [[line[start:end].strip('"') for start, end in _spans(line, gap)] for line in lines]


def with_marks_joined(rows: Rows, dashes_are_marks: bool = False) -> Rows:
    """Move each mark that stands by itself, such as + or †, into the cell of the figure before it."""
    joined_rows = []
    for row in rows:
        joined: list[str] = []
        for cell in row:
            is_mark = cell and (_MARK.fullmatch(cell) or (dashes_are_marks and cell in _DASHES))
            if is_mark and joined and numbers.is_number(f"{joined[-1]} {cell}"):
                joined[-1] += f" {cell}"
            else:
                joined.append(cell)
        joined_rows.append(joined)
    return joined_rows


def _with_spreads_joined(rows: Rows) -> Rows:
    """Move a row of spreads in brackets into the cells of the means above it, if there is one for each mean."""
    joined = list(rows)
    for index, (means, spreads) in enumerate(itertools.pairwise(rows)):
        label_length = len(means) - len(spreads)
        if not spreads or label_length < 0 or not all(spread.startswith("(") for spread in spreads):
            continue
        label = means[:label_length]
        figures = [f"{mean} {spread}" for mean, spread in zip(means[label_length:], spreads, strict=True)]
        has_mean_left_over = bool(label) and numbers.is_number(label[-1])
        if all(map(numbers.is_number, figures)) and not has_mean_left_over:
            joined[index] = label + figures
            joined[index + 1] = []
    return joined


def _spans(line: str, gap: str) -> list[tuple[int, int]]:
    """Return where each cell of a line starts and ends."""
    masked = _COMMENT_SIGN.sub(lambda sign: " " * len(sign[0]), line)
    masked = _INSIDE_A_FIGURE.sub(lambda inside: "_" * len(inside[0]), masked)
    return [cell.span() for cell in _CELL[gap].finditer(masked)]


def _has_significance(cell: str) -> bool:
    """Say whether a cell is a figure with a mark of significance that is no dash."""
    return bool(_SIGNIFICANCE_AT_END.search(cell)) and numbers.is_number(cell)


def _refuse_printed_log(lines: list[str], rows: Rows, where: str) -> None:
    """Refuse a program's printout in which lines about single runs stand among other lines with numbers."""
    logged = [index for index, line in enumerate(lines) if ":" in line and _LOGGED_RUN.search(line.rstrip())]
    if len(logged) < 2:
        return
    width = len(rows[logged[0]])
    other_rows = [row for row in rows if row and len(row) != width]
    if width == 3:  # lines as plain as `run 3: 46.78` are a table, which may end in a summary
        other_rows = [row for row in other_rows if not vocabulary.is_summary(row[0])]
    if any(numbers.is_number(cell) for row in other_rows for cell in row):
        raise InputError(
            f"{where} is a printed log, and not a table: line {logged[0] + 1} reports one run, but other lines hold "
            "other numbers. Save the runs as CSV, with the columns algorithm, problem and value."
        )


def _arranged(lines: list[str], rows: Rows, gap: str, where: str) -> Rows:
    """Restore the empty cells that the spacing shows, and then put the cells under their headings."""
    return pasted_tables.arrange(lines, _with_empty_cells(lines, rows, gap), where)


def _with_empty_cells(lines: list[str], rows: Rows, gap: str) -> Rows:
    """Give a short row of figures its empty cells, where its place under the full row above shows them."""
    ends_in_number = [bool(row) and numbers.is_number(row[-1]) for row in rows]
    width = max(map(len, itertools.compress(rows, ends_in_number)), default=0)
    restored = list(rows)
    full_line = ""
    for index, (line, row) in enumerate(zip(lines, rows, strict=True)):
        if len(row) == width:
            full_line = line
        elif full_line and ends_in_number[index]:
            placed = _place_under(full_line, line, gap)
            if len(placed) == width and [cell for cell in placed if cell] == row:
                restored[index] = placed
    return restored


def _place_under(full_line: str, line: str, gap: str) -> list[str]:
    """Return the cells of a line, with an empty one for each unfilled column of a full line. It may lose cells."""
    if "  " not in full_line:  # a program that writes one space after each cell also writes one after an empty cell
        return next(csv.reader([line], delimiter=" ")) if full_line == full_line.strip() else []

    columns = _spans(full_line, gap)
    wide_gaps = sum(right[0] - left[1] > 1 for left, right in itertools.pairwise(columns))
    if 2 * wide_gaps < len(columns) - 1:  # a stray double space does not make columns
        return []
    placed = [""] * len(columns)
    for start, end in _spans(line, gap):
        distances = [min(abs(start - column[0]), abs(end - column[1])) for column in columns]
        nearest = distances.index(min(distances))
        column_start, column_end = columns[nearest]
        if start <= column_end and column_start <= end:
            placed[nearest] = line[start:end]
    return placed
