"""Runs as a table with a row a run: a pandas frame or a CSV file, and back."""

import io
import json
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from swarmlens.arrays import Floats
from swarmlens.errors import InputError, quoted
from swarmlens.files import decode
from swarmlens.flight import checkpoints
from swarmlens.labels import generator_label, precision
from swarmlens.optimisers.state import STATUS_NAMES
from swarmlens.reading.numbers import number
from swarmlens.recipe import Recipe
from swarmlens.results import Runs, row_type

MAX_BYTES = 400 * 2**20  # holds 100,000 of our own runs
_HEADER = re.compile(r'(?im)^(?=.*\brecipe\b)(?=.*\bdraws\b).*?[,;\t|][" ]*best[" ]*([,;\t|])')
_COUNTS = ("evaluations", "first_hit", "draws", "cycle")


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
    if text.lstrip().startswith("{") or not is_ours(text):
        return Recipe.from_json(text)
    first, *others = from_csv(text, "recipe file")
    if others:
        raise InputError(f"The recipe file holds runs of {len(others) + 1:,} different recipes.")
    return first.recipe


def is_ours(text: str) -> bool:
    return bool(_HEADER.search(text[:200_000].replace("\r", "\n"))) and "swarmlens-recipe" in text[:400_000]


def from_csv(text: str, what: str) -> list[Runs]:
    """Read what `to_csv` or a study's export wrote, also after a spreadsheet has saved it again. A result a recipe."""
    cells = _cells(text, what)
    return [_runs(Recipe.from_json(str(stored)), rows, what) for stored, rows in cells.groupby("recipe", sort=False)]


def _runs(recipe: Recipe, cells: pd.DataFrame, what: str) -> Runs:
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
    statuses = _column(cells, "status", what).str.strip().str.lower()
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
    """The rows that hold a run, under their column names."""
    header = _HEADER.search(text[:200_000].replace("\r", "\n"))
    assert header
    try:
        with warnings.catch_warnings(action="ignore"):  # of columns that hold both numbers and text
            source = io.BytesIO(text[header.start() :].encode(errors="replace"))
            options: dict[str, Any] = {"sep": header[1], "skipinitialspace": True, "index_col": False}
            names = {
                name: re.sub(r"\W+", "_", name.strip().lower()) for name in pd.read_csv(source, nrows=0, **options)
            }
            source.seek(0)
            as_text = {name: str for name, plain in names.items() if plain in _COUNTS}
            cells = pd.read_csv(source, dtype=as_text, **options).rename(columns=names)
    except ValueError as error:
        raise InputError(f"The {what} is not valid CSV: {str(error).strip()}.") from None
    cells = cells.loc[:, ~cells.columns.duplicated()]
    cells["recipe"] = _column(cells, "recipe", what).str.strip()
    numbered = _column(cells, "run", what).str.fullmatch(r" *[\d.,]+ *")
    if (numbered & ~cells["recipe"].str.startswith("{")).any():
        raise InputError(f"The {what} has a run without its recipe: was the file cut short?")
    return cells[cells["recipe"].str.startswith("{")]


def _column(cells: pd.DataFrame, name: str, what: str) -> "pd.Series[str]":
    if name not in cells:
        raise InputError(f"The {what} has no column called {name}.")
    return cells[name].fillna("").astype(str) if cells[name].dtype.kind == "O" else cells[name].astype(str).fillna("")


def _numbers(cells: pd.DataFrame, name: str, what: str) -> Floats:
    """An empty cell is NaN."""
    if name in cells and cells[name].dtype.kind in "iuf":
        return cells[name].to_numpy(float)
    values = []
    for cell in _column(cells, name, what).str.strip().tolist():
        whole = name in _COUNTS and re.fullmatch(r"\d{1,3}([^\deE]\d{3})+", cell)  # with its thousands grouped
        mark = "," if cell.rfind(",") > cell.rfind(".") else "."
        value = number(re.sub(r"\D", "", cell) if whole else cell or "nan", mark)
        if value is None:
            raise InputError(f"The {what} has {quoted(cell)} in its column {name}, which is not a number.")
        values.append(value)
    return np.array(values)
