"""Workbooks and MATLAB files as sheets of cells.

Calamine reads .xls and .ods. It cannot tell a formula without a stored value or a hidden row, so openpyxl reads .xlsx.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import openpyxl
import python_calamine
import scipy

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words, pluralise
from swarmlens.readers.sources.text import MAX_CELLS, Cell, too_large

UNSAVED = "unsaved formula in "  # begins the text of such a cell, and its address follows
OLD_EXCEL, MATLAB = b"\xd0\xcf\x11\xe0", b"MATLAB "


class Book(NamedTuple):
    sheets: dict[str, list[list[Cell]]]  # the visible ones
    told: list[str]


@contextmanager
def _reading(where: str, what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:  # a damaged or locked file fails in many ways
        raise InputError(f"{where} is not {what} that can be read ({type(error).__name__}).") from None


def _cell(value: object) -> Cell:
    if type(value) is float:
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e15 else value
    return "" if value is None else str(value)


def _book(sheets: dict[str, Iterable[Any]], hidden: list[str], where: str) -> Book:
    book, room = (
        Book({}, [f"Hidden, and left out: the sheets {join_words(list(map(quote_value, hidden)))}."] * bool(hidden)),
        MAX_CELLS,
    )
    for name, rows in sheets.items():
        book.sheets[name] = []
        for row in rows:
            if (room := room - len(row) - 1) < 0:
                raise too_large(where)
            book.sheets[name].append(list(map(_cell, row)))
    return book


def read_matlab(content: bytes, where: str) -> Book:
    """Each matrix of numbers is a sheet."""
    with _reading(where, "a MATLAB file of version 7 or earlier"):
        found = {
            name: shape
            for name, shape, kind in scipy.io.whosmat(io.BytesIO(content))
            if len(shape) == 2 and re.match("double|single|u?int", kind)
        }
        if sum(rows * columns for rows, columns in found.values()) > MAX_CELLS:
            raise too_large(where)
        matrices = scipy.io.loadmat(io.BytesIO(content), variable_names=list(found))
        return _book({name: matrices[name].tolist() for name in found}, [], where)


def read_workbook(content: bytes, where: str) -> Book:
    with _reading(where, "a workbook"):
        if (
            not content.startswith(OLD_EXCEL)
            and "xl/workbook.xml" in (archive := zipfile.ZipFile(io.BytesIO(content))).namelist()
        ):
            return _xlsx(content, archive, where)
        other = python_calamine.load_workbook(io.BytesIO(content))
        shown = [
            each.name for each in other.sheets_metadata if each.visible == python_calamine.SheetVisibleEnum.Visible
        ]
        rows = {name: other.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in shown}
        book = _book(dict(rows), [name for name in other.sheet_names if name not in shown], where)
        return book._replace(told=[*book.told, "Any hidden rows and columns are read too."])


def _xlsx(content: bytes, archive: zipfile.ZipFile, where: str) -> Book:
    values = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    shown = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    for sheet in shown:
        sheet.reset_dimensions()
    hidden = [sheet.title for sheet in values.worksheets if sheet not in shown]
    book = _book({sheet.title: sheet.iter_rows(values_only=True) for sheet in shown}, hidden, where)
    parts = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
    if any(
        re.search(rb'<(\w+:)?f[ >]|hidden="(1|true)', part) for part in parts
    ):  # which needs a slower, second reading
        whole = openpyxl.load_workbook(io.BytesIO(content))
        for name, rows in book.sheets.items():
            _mark_unsaved(rows, whole[name], values[name])
            book.told.extend(_hidden(whole[name]))
    return book


def _mark_unsaved(rows: list[list[Cell]], sheet: Any, stored: Any) -> None:
    """A formula may have stored an empty text. Some libraries store 0 for every formula that they write."""
    formulas = [
        cell
        for row in stored.iter_rows()
        for cell in row
        if hasattr(cell, "row") and sheet.cell(cell.row, cell.column).data_type == "f"
    ]
    zeros = bool(sheet.parent.calculation and sheet.parent.calculation.fullCalcOnLoad) and all(
        cell.value == 0 for cell in formulas
    )
    for cell in formulas:
        if zeros or (cell.value is None and cell.data_type == "n"):
            rows[cell.row - 1][cell.column - 1] = UNSAVED + cell.coordinate


def _hidden(sheet: Any) -> list[str]:
    rows = sum(each.hidden for each in sheet.row_dimensions.values())
    columns = sum(each.max - each.min + 1 for each in sheet.column_dimensions.values() if each.hidden)
    what = join_words(
        [pluralise(number, f"hidden {noun}") for number, noun in ((rows, "row"), (columns, "column")) if number]
    )
    return [f"The sheet {quote_value(sheet.title)} has {what}, read like any other."] * bool(what)
