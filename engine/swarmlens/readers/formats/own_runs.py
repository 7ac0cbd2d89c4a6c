"""Our own table of runs, also after a spreadsheet has saved it again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import decode_text
from swarmlens.optimisers.state import STATUS_NAMES
from swarmlens.problems.identity import name_of_identity
from swarmlens.readers import numbers
from swarmlens.readers.hints import Hints, fold, is_listed
from swarmlens.readers.sources.text import Cell, Cells, from_text
from swarmlens.readers.vocabulary import role as role_of
from swarmlens.recipes.envelope import FORMAT, parse_json
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.stored import StoredRecipe
from swarmlens.results.frames import array_columns
from swarmlens.results.runs import UNKNOWN, Runs, row_type
from swarmlens.results.spreadsheets import unguarded

_AT_ONCE = 500  # rows
_NO_HINTS = Hints()
_TITLES = 1_000  # the names stand within so many rows of the top


def read_recipe(content: bytes) -> StoredRecipe:
    """From its own JSON file, or from a table of runs."""
    text = decode_text(content, "recipe")
    if not text.strip():
        raise InputError("The recipe file is empty.")
    is_table = FORMAT in text and not text.lstrip().startswith("{")
    found = own_runs(from_text(text, "The recipe file", Hints()), "recipe file") if is_table else []
    return only_recipe(found) if found else StoredRecipe.from_dict(parse_json(text))


def only_recipe(found: Sequence["Labelled"]) -> StoredRecipe:
    if len(found) > 1:
        raise InputError(f"The recipe file holds runs of {len(found):,} different recipes.")
    return found[0].runs.stored


class Labelled(NamedTuple):
    runs: Runs
    algorithm: str = ""  # as columns of the user's name them
    problem: str = ""


def own_runs(cells: Iterable[Sequence[Cell]], what: str, hints: Hints = _NO_HINTS) -> list[Labelled]:
    """A result for each recipe and label; none if the table is not ours. Only a few rows at a time are held as text."""
    rows = iter(cells)
    head = next((row for row in islice(rows, _TITLES) if "draws" in (str(cell).strip().lower() for cell in row)), ())
    names, some = [re.sub(r"\W+", "_", str(cell).strip().lower()) for cell in head], list(islice(rows, _AT_ONCE))
    if not ({"best", "recipe"} <= set(names) and any(FORMAT in str(cell) for row in some for cell in row)):
        return []
    pieces: dict[tuple[str, ...], list[_Piece]] = {}
    labels = [_label_columns(head, role, hints) for role in ("algorithm", "problem")]
    while some:
        whole, by_recipe = _Columns(names, some, what), dict[tuple[str, ...], list[Sequence[Cell]]]()
        for row, run, recipe in zip(some, whole.words("run"), whole.words("recipe"), strict=True):
            if recipe.startswith("{"):
                named = (_label(row, columns) for columns in labels)
                by_recipe.setdefault((recipe, *named), []).append(row)
            elif numbers.is_number(run):
                raise InputError(f"The {what} has a run without its recipe: was the file cut short?")
        for key, these in by_recipe.items():
            pieces.setdefault(key, []).append(_piece(key[0], _Columns(names, these, what)))
        some = list(islice(rows, _AT_ONCE))
    found = [Labelled(_joined(each, what), *key[1:]) for key, each in pieces.items()]
    for role, setting in (("algorithm", "optimiser"), ("problem", "problem")):
        if all(getattr(each, role) in _as_a_sweep_writes(each.runs.recipe, setting) for each in found):
            found = [each._replace(**{role: ""}) for each in found]  # type: ignore[arg-type]
    return found


def _label(row: Sequence[Cell], columns: list[int]) -> str:
    """Join the names that a row has in these columns."""
    return " ".join(unguarded(str(row[at]).strip()) for at in columns if at < len(row))


def _label_columns(head: Sequence[Cell], role: str, hints: Hints) -> list[int]:
    """A sweep's own column counts only where the user has added none."""
    listed, spelt = hints.algorithm_column if role == "algorithm" else hints.problem_columns, list(map(str, head))
    stated = [at for at, name in enumerate(spelt) if is_listed(name, listed) or hints.stated.get(fold(name)) == role]
    found = [
        at
        for at, name in enumerate(spelt)
        if role_of(name) == role and not is_listed(name, hints.ignore) and fold(name) not in hints.stated
    ]
    return stated or ([at for at in found if spelt[at] not in ("optimiser", "problem")] or found)[:1]


def _as_a_sweep_writes(recipe: Recipe, setting: str) -> set[str]:
    code = recipe.optimiser_code if setting == "optimiser" else recipe.function
    return {"", getattr(recipe, setting), getattr(recipe, f"{setting}_name") or "", name_of_identity(code or "")}


class _Columns:
    def __init__(self, names: list[str], rows: Cells, what: str) -> None:
        self._names, self._rows, self.what = names, rows, what

    def has(self, name: str) -> bool:
        return name in self._names

    def _cells(self, name: str) -> list[Cell]:
        if name not in self._names:
            raise InputError(f"The {self.what} has no column called {name}.")
        at = self._names.index(name)
        return [row[at] if at < len(row) else "" for row in self._rows]

    def words(self, name: str) -> list[str]:
        return [str(cell).strip() for cell in self._cells(name)]

    def counts(self, name: str) -> Floats:
        """A mark in a whole number can only group its thousands."""
        grouped = re.compile(r"\d{1,3}([^\deE]\d{3})+")
        return self._read(name, [re.sub(r"\D", "", w) if grouped.fullmatch(w) else w for w in self.words(name)])

    def values(self, name: str) -> Floats:
        return self._read(name, self._cells(name))

    def _read(self, name: str, cells: Sequence[Cell]) -> Floats:
        """An empty cell is NaN, and the last mark in a value stands before its decimals."""
        try:
            return np.array(cells, float)
        except ValueError:
            pass
        words = [str(cell).strip() or "nan" for cell in cells]
        values = [numbers.number(word, "," if word.rfind(",") > word.rfind(".") else ".") for word in words]
        if None in values:
            cell = quote_value(words[values.index(None)])
            raise InputError(f"The {self.what} has {cell} in its column {name}, which is not a number.")
        return np.array(values, float)


class _Piece(NamedTuple):
    runs: Runs  # in the file's order
    numbers: Floats
    successes: Floats  # as the file has them


def _piece(spelt: str, columns: _Columns) -> _Piece:
    stored: Any = parse_json(spelt)
    recipe, numbered = Recipe.from_dict(stored), columns.counts("run")
    table = np.zeros(len(numbered), row_type(recipe))
    table["best"] = columns.values("best")
    for name in ("evaluations", "first_hit", "draws"):
        table[name] = np.nan_to_num(columns.counts(name)).clip(0, 2**62)
    for field, names in zip(("position", "curve"), array_columns(recipe), strict=True):
        table[field] = np.column_stack([columns.values(name) for name in names])
    table["clamped"], table["hits"] = UNKNOWN, UNKNOWN
    if columns.has("clamped"):
        table["clamped"] = np.nan_to_num(columns.counts("clamped"), nan=UNKNOWN).clip(UNKNOWN, 2**62)
    for row, spelt in zip(table["hits"], columns.words("hits") if columns.has("hits") else (), strict=False):
        if spelt.startswith("["):
            hits = [int(hit) for hit in re.findall(r"\d{1,9}0?", spelt)][: len(row)]
            row[:] = [min(hit, recipe.budget) for hit in hits] + [0] * (len(row) - len(hits))
    statuses = [word.lower() for word in columns.words("status")]
    if unknown := set(statuses) - set(STATUS_NAMES):
        raise InputError(f"The {columns.what} has an unknown status, {quote_value(min(unknown))}.")
    table["status"] = list(map(STATUS_NAMES.index, statuses))
    planned, cycle = bool(columns.counts("planned").all()), columns.counts("cycle")[0]
    version, platform = (columns.words(name)[0] for name in ("version", "platform"))
    runs = Runs(recipe, table, planned, int(cycle) if 1 <= cycle < 2**62 else None, version, platform)
    return _Piece(runs.with_checks(stored.get("checks")), numbered, np.nan_to_num(columns.counts("success")))


def _joined(pieces: list[_Piece], what: str) -> Runs:
    first, numbered = pieces[0].runs, np.concatenate([each.numbers for each in pieces])
    order, count = np.argsort(numbered, kind="stable"), len(numbered)
    if not np.array_equal(numbered[order], np.arange(1, count + 1)):
        raise InputError(f"The {what} must hold runs 1 to {count:,} once each: a selection would bias the result.")
    planned = all(each.runs.planned for each in pieces) and count == first.recipe.runs
    table = np.concatenate([each.runs.table for each in pieces])[order]
    runs = replace(first, recipe=first.recipe.replace(runs=count), table=table, planned=planned)
    differs = runs.successes != np.concatenate([each.successes for each in pieces])[order]
    passed = (runs.errors < 0) & (runs.recipe.target is not None)  # which older files count as a failure
    if (differs := differs & ~np.isnan(runs.errors) & ~passed).any():
        run = differs.argmax() + 1
        raise InputError(f"In the {what}, run {run}'s best value and success disagree: was it rounded?")
    return runs
