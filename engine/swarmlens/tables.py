"""Runs as a table with a row a run: a pandas frame or a CSV file, and back."""

import csv
import io
import json
import math
import re

import numpy as np
import pandas as pd

from swarmlens.arrays import Floats
from swarmlens.errors import InputError, quoted
from swarmlens.files import decode
from swarmlens.flight import checkpoints
from swarmlens.labels import generator_label, precision
from swarmlens.optimisers.state import STATUS_NAMES
from swarmlens.recipe import Recipe
from swarmlens.results import Runs, row_type

MAX_BYTES = 400 * 2**20  # holds the largest file that we write
_HEADER = re.compile(r"^[^\n]*?\bbest\b[\" ]*([,;\t|])[^\n]*\brecipe\b", re.IGNORECASE | re.MULTILINE)


def to_frame(runs: Runs) -> pd.DataFrame:
    """Every row carries the recipe, so that any part of the table can still be repeated."""
    table, recipe = runs.table, runs.recipe
    position, curve = array_columns(recipe)
    frame = pd.DataFrame(
        {
            "run": np.arange(1, len(runs) + 1),
            "best": table["best"],
            "error": runs.errors,
            "evaluations": table["evaluations"],
            "draws": table["draws"],
            "success": runs.successes.astype(int) if runs.tolerance is not None else np.nan,
            "first_hit": pd.Series(table["first_hit"], dtype="Int64").where(runs.successes),
            "status": np.array(STATUS_NAMES)[table["status"]],
            **dict(zip(position, table["position"].T, strict=True)),
            **dict(zip(curve, table["curve"].T, strict=True)),
            "planned": int(runs.planned),
            "generator": generator_label(recipe),
            "precision": precision(recipe),
            "cycle": pd.Series([runs.cycle] * len(runs), dtype="Int64"),
            "version": runs.version,
            "platform": runs.platform,
            "recipe": json.dumps(recipe.to_dict(), separators=(",", ":")),
        }
    )
    frame.attrs["recipe"] = recipe.to_dict()
    return frame


def to_csv(runs: Runs) -> str:
    return to_frame(runs).to_csv(index=False, lineterminator="\n")


def read_recipe(content: bytes) -> Recipe:
    """From its own JSON file, or from a table of runs."""
    text = decode(content, "recipe")
    if not text.strip():
        raise InputError("The recipe file is empty.")
    is_table = not text.lstrip().startswith("{") and _HEADER.search(text[:100_000])
    return from_csv(content, "recipe file").recipe if is_table else Recipe.from_json(text)


def from_csv(content: bytes, what: str) -> Runs:
    """Read what `to_csv` wrote, also after a spreadsheet has saved it again."""
    cells = _cells(decode(content, what), what)
    stored = _column(cells, "recipe", what).unique()
    if len(stored) > 1:
        raise InputError(f"The {what} mixes runs of {len(stored):,} different recipes.")
    recipe = Recipe.from_json(stored[0])

    numbers = _numbers(cells, "run", what)
    cells = cells.iloc[np.argsort(numbers, kind="stable")]
    if not np.array_equal(np.sort(numbers), np.arange(1, len(cells) + 1)):
        raise InputError(f"The {what} must hold runs 1 to {len(cells):,} once each: a selection would bias the result.")

    table = np.zeros(len(cells), row_type(recipe))
    table["best"] = _numbers(cells, "best", what)
    for name in ("evaluations", "first_hit", "draws"):
        table[name] = np.nan_to_num(_numbers(cells, name, what)).clip(0, 2**62)
    for field, names in zip(("position", "curve"), array_columns(recipe), strict=True):
        table[field] = np.column_stack([_numbers(cells, name, what) for name in names])
    statuses = _column(cells, "status", what).str.lower()
    if not statuses.isin(STATUS_NAMES).all():
        raise InputError(f"The {what} has an unknown status, {quoted(statuses[~statuses.isin(STATUS_NAMES)].iloc[0])}.")
    table["status"] = statuses.map(STATUS_NAMES.index)

    planned = bool(_numbers(cells, "planned", what).all()) and len(cells) == recipe.runs
    cycle = _numbers(cells, "cycle", what)[0]
    origin = [_column(cells, name, what).iloc[0] for name in ("version", "platform")]
    runs = Runs(recipe.replace(runs=len(cells)), table, planned, int(cycle) if 1 <= cycle < 2**62 else None, *origin)
    if (differs := (runs.successes != np.nan_to_num(_numbers(cells, "success", what))) & ~np.isnan(runs.errors)).any():
        raise InputError(
            f"In the {what}, run {differs.argmax() + 1}'s best value and success disagree: was it rounded?"
        )
    return runs


def array_columns(recipe: Recipe) -> tuple[list[str], list[str]]:
    position = [f"x{d}" for d in range(1, recipe.definition.dimension + 1)]
    return position, [f"best_at_{count}" for count in checkpoints(recipe.budget)]


def _cells(text: str, what: str) -> pd.DataFrame:
    """The rows that hold a run, as text, under their column names."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    header = _HEADER.search(text[:100_000])
    if not header:
        raise InputError(f"The {what} is not a table of swarmlens runs: it has no columns called best and recipe.")
    try:
        rows = csv.reader(io.StringIO(text[header.start() :]), delimiter=header[1], skipinitialspace=True)
        names = [name.strip().lower() for name in next(rows)]
        filled = [[cell.strip() for cell in row[: len(names)]] for row in rows]
    except csv.Error as error:
        raise InputError(f"The {what} is not valid CSV: {error}.") from None
    cells = pd.DataFrame([row + [""] * (len(names) - len(row)) for row in filled], columns=names, dtype=object)
    cells = cells.loc[:, ~cells.columns.duplicated()]
    is_run = _column(cells, "run", what).str.fullmatch(r"[\d.,]+") | _column(cells, "recipe", what).str.startswith("{")
    if not is_run.any():
        raise InputError(f"The {what} holds no runs.")
    return cells[is_run.astype(bool)]


def _column(cells: pd.DataFrame, name: str, what: str) -> "pd.Series[str]":
    if name not in cells:
        raise InputError(f"The {what} has no column called {name}.")
    return cells[name]


def _numbers(cells: pd.DataFrame, name: str, what: str) -> Floats:
    """An empty cell is NaN."""
    values = []
    for cell in _column(cells, name, what).tolist():
        try:
            values.append(float(cell.replace(",", ".").replace("−", "-")) if cell else math.nan)
        except ValueError:
            raise InputError(f"The {what} has {quoted(cell)} in its column {name}, which is not a number.") from None
        if name in ("evaluations", "first_hit", "draws", "cycle") and re.fullmatch(r"\d{1,3}[.,]\d{3}", cell):
            raise InputError(f"The {what} has {quoted(cell)} in its column {name}: save it without digit grouping.")
    return np.array(values)
