"""Text in our CSV files, which people open in spreadsheets.

A spreadsheet would run a cell such as "=1+1" or "-ES" as a formula, so our files put an apostrophe before it. The
apostrophe is no part of the text: frames never have it, and reading a file of ours takes it off.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_SIGNS = ("=", "+", "-", "@")


def csv_text(frame: pd.DataFrame, header: bool = True) -> str:
    """Return a frame as the text of a CSV file in which no cell can act as a formula. Numbers stay as they are."""
    import pandas as pd  # slow to import, and the dashboard starts without it

    guarded = frame.copy()
    for name, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            guarded[name] = pd.Series([_guarded(cell) for cell in column], index=frame.index, dtype=object)
    return guarded.to_csv(index=False, header=header, lineterminator="\n")


def _guarded(cell: object) -> object:
    """Put an apostrophe before a text that begins like a formula. Return any other cell as it is."""
    if isinstance(cell, str) and cell.startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell


def unguarded(text: str) -> str:
    """Take off the apostrophe that `csv_text` puts before a text that begins like a formula."""
    if text.startswith("'") and text[1:].startswith(_FORMULA_SIGNS):
        return text[1:]
    return text
