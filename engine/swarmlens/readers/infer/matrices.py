"""Recognising the matrices of a CEC competition, and which way round each is."""

from collections.abc import Sequence

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.readers import vocabulary
from swarmlens.readers.formats import cec
from swarmlens.readers.formats.cec import RUNS_ACROSS, RUNS_DOWN
from swarmlens.readers.hints import Hints
from swarmlens.readers.infer import patterns
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.table.table import Table

_WAYS_BY_ROLES = {("run", "step"): RUNS_ACROSS, ("step", "run"): RUNS_DOWN}  # of the columns and of the rows


def find_matrices(tables: Sequence[Table], hints: Hints) -> dict[Table, str]:
    """Return the tables that are matrices of runs and checkpoints, each with the way in which it lies."""
    stated = (hints.stated.get("columns", ""), hints.stated.get("rows", ""))
    if any(stated):
        way = _WAYS_BY_ROLES.get(stated)
        has_layout = hints.layout in (RUNS_ACROSS, RUNS_DOWN)
        chosen = [table for table in tables if _is_only_numbers(table) or (has_layout and not _names_its_steps(table))]
        return dict.fromkeys(chosen, way) if way else {}

    candidates = [table for table in tables if _is_only_numbers(table) and min(len(table), table.width) > 1]
    ways = {table: way for table in candidates if (way := _way_by_own_numbers(table))}

    # A matrix whose runs never improve shows no direction. It lies as the others of its shape do.
    ways_by_shape = {table.grid.values.shape: way for table, way in ways.items()}
    for table in candidates:
        way = ways_by_shape.get(table.grid.values.shape)
        if table not in ways and way and patterns.never_rise(cec.parts_of(table.grid.values, way).curves.T):
            ways[table] = way
        if table not in ways and cec.is_competition_file(table.place):
            cause = f"{table.where} is named as a competition's file, but its numbers are not plainly curves"
            raise Ambiguous(cause, answers_for("layout", [RUNS_ACROSS, RUNS_DOWN, "columns"]))
    return ways


def _is_only_numbers(table: Table) -> bool:
    """Say whether a table has only numbers, under no names or under those of runs."""
    has_no_names = table.names is None or (table.width > 1 and _are_runs(table.names))
    return has_no_names and all(map(table.is_numeric, range(table.width)))


def _are_runs(names: Sequence[str]) -> bool:
    return all(map(vocabulary.is_run, names)) or list(names) == [str(number) for number in range(1, len(names) + 1)]


def _names_its_steps(table: Table) -> bool:
    """Say whether a table's first column is known to count steps. The general reader then knows their unit."""
    return bool(table.names) and vocabulary.role(table.heading(0)) in ("step", "evaluations")


def _way_by_own_numbers(table: Table) -> str | None:
    """Return the way in which a matrix holds curves, if they have a competition's name or number of checkpoints."""
    is_named = cec.is_competition_file(table.place)
    ways = (RUNS_ACROSS,) if table.names else (RUNS_ACROSS, RUNS_DOWN)
    curves = {way: cec.parts_of(table.grid.values, way).curves for way in ways}
    falling = [way for way in ways if _falls(curves[way])]
    usual = [way for way in ways if len(curves[way]) in cec.CHECKPOINT_COUNTS]
    both = [way for way in falling if way in usual]
    if len(falling) == 1 and (is_named or both or (table.names and all(map(vocabulary.is_run, table.names)))):
        return falling[0]
    if is_named and len(both) == 1:
        return both[0]
    if is_named and not falling and len(usual) == 1 and _may_be_curves(curves[usual[0]]):
        return usual[0]
    return None


def _falls(curves: Floats) -> bool:
    """Say whether a matrix with a row for each checkpoint falls somewhere, and never rises."""
    with np.errstate(invalid="ignore"):
        return bool((np.diff(curves, axis=0) < 0).any()) and patterns.never_rise(curves.T)


def _may_be_curves(curves: Floats) -> bool:
    """Say whether a matrix seldom rises. With 1,000 rows it may do anything, since nobody makes so many runs there."""
    with np.errstate(invalid="ignore"):
        changes = np.diff(curves, axis=0)
    return len(curves) == 1_000 or bool(4 * np.count_nonzero(changes > 0) <= np.count_nonzero(changes < 0))
