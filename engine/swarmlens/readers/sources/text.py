"""Text or a frame as rows of cells. Only text has to be split."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.readers import numbers
from swarmlens.readers.hints import Hints
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.sources import spacing
from swarmlens.recipes.envelope import FORMAT

if TYPE_CHECKING:
    import pandas as pd

Cell = str | float
Cells = Sequence[Sequence[Cell]]
MAX_CELLS = 5_000_000
_WIDE_GAP, _GAP = r"\s{2,}|\t", r"\s+"
_SEPARATORS = ("\t", ";", "|", ",", _WIDE_GAP, _GAP)
_UNSPLIT = re.compile(r"(?![-\d]+$)[-+\d.,;|\seE]*\d[-+\d.,;|\seE]*|.*([\t;|]\s*[-+.]?\d|\d\s*[\t;|]).*")
_MARKED = re.compile(r"[\d)] \(?[+≈=~]\)?(?!\S)")
_SAMPLED = 60  # lines from each end


def too_large(where: str) -> InputError:
    return InputError(f"{where} has more cells than the limit of {MAX_CELLS:,}.")


def _words(values: pd.Index[Any] | pd.Series[Any]) -> list[Cell]:
    words = map(str, values.array) if values.dtype.kind == "f" else values.astype(str)
    return ["" if absent else word for word, absent in zip(words, values.isna(), strict=True)]


def _column(values: pd.Index[Any] | pd.Series[Any]) -> list[Cell]:
    """A 32-bit 0.1 stays 0.1."""
    return [word and float(word) for word in _words(values)] if values.dtype.kind == "f" else _words(values)


def from_frame(frame: pd.DataFrame) -> Cells:
    """An index that is more than the rows' numbers comes first. Each level of the columns' names has a row."""
    import pandas as pd  # slow to import, and the dashboard starts without it

    labelled = any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index)
    index = [frame.index.get_level_values(level) for level in range(frame.index.nlevels * labelled)]
    names = [[""] * len(index) + _words(frame.columns.get_level_values(n)) for n in range(frame.columns.nlevels)]
    names[-1][: len(index)] = [str(level.name or "") for level in index]
    return [*names, *zip(*map(_column, index), *(_column(column) for _, column in frame.items()), strict=True)]


def from_text(text: str, where: str, hints: Hints) -> Cells:
    if "\0" in text:
        raise InputError(f"{where} is not text, a workbook, a zip file or a study.")
    most = MAX_CELLS * (10 if FORMAT in text[:400_000] else 1)  # all that we write can be read back
    if max(map(text.count, "\n\t;,|.")) > most:
        raise too_large(where)
    text = re.sub(r"\*\*(?=\S)([^*|\n]+)\*\*|__([^_|\n]+)__(?=\s*\|)", r"\1\2", text)  # Markdown's bold
    lines = re.sub(r"\r(\r*\n)?", "\n", text).split("\n")
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?\W*', lines[0]):
        lines[0] = ""
    try:
        separator = declared[1] if declared else _separator([line for line in lines if line.strip()], where, hints)
        rows = _split(lines, separator)
    except csv.Error as error:
        raise InputError(f"{where} is not a valid table: {error}.") from None
    return spacing.realign(lines, rows, where) if len(separator) > 1 else rows


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if len(separator) == 1:
        return list(csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True))
    marks = "+≈=~" + "−-" * any(map(_MARKED.search, lines))  # without the others, a dash is a missing value
    printed = rf"\S*[\d%](?: ?(?:±|\+/-) ?\S+| ?\([-+\d.,eE%]+\))(?: \(?[{marks}]\)?)?(?!\S)"
    cell = rf'"[^"]*"|{printed}|\S+' if separator == _GAP else r'"[^"]*"|\S+(?: \S+)*'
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
            f"In {where}, the commas may stand before decimals or between two columns",
            answers_for("decimal", ["point", "comma"]),
        )
    return best
