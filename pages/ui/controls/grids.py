"""Numbers typed into a grid. Its cells are text, because a grid of numbers drops 1e-5 and 0,05 without a word."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers import numbers
from ui.controls.form import Form

Columns = dict[str, list[str]]


def editable_grid(form: Form, name: str, columns: Columns, take: Callable[[Columns], object], **options: Any) -> None:
    """`take` gets the cells after an edit. With `rows`, those are the rows' names, and none can be added."""
    rows: Sequence[str] | None = options.pop("rows", None)
    start, key = f"start of {name}", form.key(name, (columns, rows))
    if key not in st.session_state or st.session_state[start][0] != key:  # the grid keeps only its edits to this
        length = len(rows or max(columns.values(), key=len))
        frame = pd.DataFrame({name: cells + [""] * (length - len(cells)) for name, cells in columns.items()}, dtype=str)
        st.session_state[start] = key, frame if rows is None else frame.set_axis(pd.Index(rows))
    texts = {column: st.column_config.TextColumn(alignment="right", width=76, max_chars=40) for column in columns}
    options |= {"hide_index": True, "num_rows": "dynamic"} if rows is None else {"disabled": ["_index"]}
    edited = st.data_editor(st.session_state[start][1], key=key, column_config=texts, **options)
    cells = {column: trim_cells(edited[column].fillna("").tolist()) for column in columns}
    if cells != columns:
        form.entered(name, (cells, rows))
        take(cells)


def trim_cells(cells: Sequence[str]) -> list[str]:
    """Without spaces around them, and without the empty ones at the end."""
    cells = [str(cell).strip().replace(";", ",") for cell in cells]
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def parse_number(cell: str, where: str) -> float:
    """NaN for an empty cell."""
    point, comma = (numbers.number(cell, mark) if cell else math.nan for mark in ".,")
    if point is None and comma is None:
        raise InputError(f"{where} has {quote_value(cell)}, which is not a number.")
    if "," in cell and None not in (point, comma) and point != comma:
        raise InputError(
            f"{where} has {quote_value(cell)}, which may be {comma:g} or {point:g}: write it with no comma."
        )
    return float(comma if point is None else point)  # type: ignore[arg-type]
