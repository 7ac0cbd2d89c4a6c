"""Leaving out the rows of a table that are no runs: summaries, units, headings and notes. Each is told."""

import re

import numpy as np

from swarmlens.base.arrays import Bools
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words, pluralise
from swarmlens.readers import vocabulary
from swarmlens.readers.hints import Hints, fold
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.table.grid import EMPTY, NUMBER, TEXT, Grid
from swarmlens.readers.table.table import Table

Labels = dict[int, str]  # of summary rows, by row
Hinted = list[str | None]  # what each column's name says
_SPREAD = re.compile(r"|[(\[±].*\d[)\]]?")  # of the value in the row above
_TALLY = re.compile(r"\d{1,3}( ?[-/|] ?\d{1,3}){2}")
_TALLIED = re.compile(r"(?i)[-+−–≈=~wtl]|r[-+−]|better|worse|similar|equal")
_UNIT = re.compile(r"|-|[(\[].*[)\]]")
_MOST_UNLABELLED = 6


def drop_labelled_rows(table: Table) -> None:
    grid, roles = table.grid, [vocabulary.role(name) for name in table.names or [""] * table.width]
    summaries = _summaries_by_word(grid, roles)
    summaries |= _summaries_by_place(grid, summaries, roles)
    numeric, keep = (grid.kinds == NUMBER).any(axis=1), np.ones(len(table), bool)
    keep[list(summaries)] = False

    means = [row for row, label in summaries.items() if vocabulary.is_mean(label)]
    column = grid.text[means[0]].tolist().index(summaries[means[0]]) if means else 0
    if means and _all_statistics(grid, summaries, means, column, numeric & keep):
        summaries |= {row: grid.text[row, column] for row in np.flatnonzero(numeric & keep).tolist()}
        keep[list(summaries)] = False
        for row, end in zip(means, [*means[1:], len(table)], strict=True):
            for below in [each for each in range(row, end) if vocabulary.is_spread(summaries.get(each, ""))][:1]:
                _join_spreads(grid, row, below)
                del summaries[below]
        _unlabel(table, column)
        keep &= (grid.kinds[:, column:] != EMPTY).any(axis=1)  # a note may have stood among the labels
        keep[means], summaries = True, {row: label for row, label in summaries.items() if row not in means}

    last = _last_run(numeric, keep)
    for row in summaries:  # a label alone near the end has its figures beneath
        if not numeric[row] and row + 1 < len(keep) and last - row <= 2 * len(summaries):
            keep[row + 1] &= bool((grid.kinds[row + 1] == TEXT).any())
    if summaries:
        labels = join_words(list(dict.fromkeys(summaries.values()))[:8])
        table.notes.append(f"the summary {'row' if len(summaries) == 1 else 'rows'} {labels}")

    asides = _asides(table, keep, numeric)
    if asides.any():
        first = quote_value(grid.first_words(int(asides.argmax())))
        table.notes.append(f"{pluralise(int(asides.sum()), 'row')} of words or spreads, from {first}")
    table.grid = grid.take(keep & ~asides)


def _all_statistics(grid: Grid, summaries: Labels, means: list[int], column: int, others: Bools) -> bool:
    """Whether it is a paper's table, with rows such as Mean and Std and no runs. Some labels may be unknown ones."""
    rows = np.flatnonzero(others)
    worded = all(grid.kinds[row, column] == TEXT and not vocabulary.is_problem(grid.text[row, column]) for row in rows)
    return bool(len(summaries) > 1 and len(rows) <= len(summaries) and (rows > means[0]).all() and worded)


def _join_spreads(grid: Grid, row: int, below: int) -> None:
    """So that the cells read mean ± sd, like any other that has both."""
    for column in np.flatnonzero((grid.kinds[row] == NUMBER) & (grid.kinds[below] != EMPTY)):
        spread = grid.text[below, column]
        grid.text[row, column] += f" {spread}" if spread[0] in "(±[" else f" ± {spread}"


def _last_run(numeric: Bools, keep: Bools) -> int:
    return int(np.flatnonzero(numeric & keep).max(initial=-1))


def _unlabel(table: Table, column: int) -> None:
    """Empties the column of summaries' labels. Those to its left name the problems, so each row gets its own copy."""
    grid = table.grid
    for other in range(column if (grid.kinds[:, column:] == NUMBER).any() else 0):
        grid.text[:, other], grid.kinds[:, other] = table.labels(other), TEXT
    grid.text[:, column], grid.kinds[:, column] = "", EMPTY


def _summaries_by_word(grid: Grid, roles: Hinted) -> Labels:
    """Rows with a word such as Mean, unless an algorithm or a metric happens to have that name."""
    words = set(filter(vocabulary.is_summary, set(grid.text[grid.kinds == TEXT])))

    statistics = any(map(vocabulary.is_mean, words)) and any(map(vocabulary.is_spread, words))

    def is_label(row: int, cell: str, role: str | None) -> bool:
        if cell not in words or role == "other" or (role == "metric" and not statistics):
            return False
        if "run" in roles:  # a row of totals may add up the run numbers too
            run = roles.index("run")
            added = row == len(grid.lines) - 1 > 2 and grid.values[row, run] == np.nansum(grid.values[:row, run])
            return bool(grid.kinds[row, run] != NUMBER or added)
        if role == "algorithm":
            return bool(np.count_nonzero(grid.text[:, roles.index(role)] == cell) <= len(grid.lines) / 8 + 1)
        return True

    found: Labels = {}
    for row in np.flatnonzero((grid.kinds == TEXT).any(axis=1)).tolist():
        for cell, role in zip(grid.text[row], roles, strict=True):
            if is_label(row, cell, role):
                found.setdefault(row, cell)
    return found


def _summaries_by_place(grid: Grid, known: Labels, roles: Hinted) -> Labels:
    """Labelled rows at the end: under a column of run numbers, or under a summary that follows the last problem."""
    labels, labelled = grid.text[:, 0], (grid.kinds[:, 0] == TEXT) & (grid.kinds == NUMBER).any(axis=1)
    tail = len(labels) - int(np.argmin(labelled[::-1])) if not labelled.all() else len(labels)
    if roles[0] in ("run", "seed") and tail and grid.kinds[tail - 1, 0] == NUMBER:
        return {row: labels[row] for row in range(tail, len(labels))}
    if {"+", "better", "r+"} & (last := set(map(fold, labels[-6:]))) or {"w", "t", "l"} <= last:
        return {row: label for row, label in enumerate(labels) if _TALLIED.fullmatch(label)}
    after = range(min(known, default=0) + 1, len(labels))
    few = len(after) < min(after.start - 1, 9)
    if few and all(labelled[row] and not vocabulary.is_problem(labels[row]) for row in after):
        return {row: labels[row] for row in after if np.count_nonzero(labels == labels[row]) == 1}
    return {}


def _asides(table: Table, keep: Bools, numeric: Bools) -> Bools:
    """Rows of words: the names again, units, spreads, headings between problems, comments, and notes at the end."""
    grid, asides, last = table.grid, np.zeros(len(keep), bool), _last_run(numeric, keep)
    words = grid.kinds == TEXT
    worded = words.mean(axis=0) > 0.5  # the columns that usually hold words
    for row in np.flatnonzero(keep & ((words & ~worded).any(axis=1) | (words.any(axis=1) & ~numeric))):
        cells, alone = grid.text[row].tolist(), np.count_nonzero(grid.kinds[row]) == 1
        names_again = table.names and list(map(fold, cells)) == list(map(fold, table.names))
        footnote = row > last and (alone or not worded.any())
        heading = alone and worded[0] and worded.sum() == 1 and np.count_nonzero(grid.text[:, 0] == cells[0]) == 1
        remark = not numeric[row] and (footnote or heading or cells[0].startswith("#"))
        tally = any(map(_TALLY.fullmatch, cells[1:])) and not numeric[row]
        if spreads := all(map(_SPREAD.fullmatch, cells)):
            _join_spreads(grid, int(row) - 1, int(row))
        asides[row] = bool(names_again or remark or tally or spreads)
    if table.names and not numeric[0] and all(map(_UNIT.fullmatch, grid.text[0])):
        asides[0] = True
    return asides


def join_unlabelled_spreads(table: Table, hints: Hints) -> None:
    """Where each problem has one more row with no label, that holds the spreads, or a second run."""
    grid, down = table.grid, hints.stated.get("rows")
    means, spreads = grid.kinds[::2], grid.kinds[1::2]
    paired = len(means) == len(spreads) > 1 and (means[:, 0] != EMPTY).all() and (spreads[:, 0] == EMPTY).all()
    counted = {"run", "seed", "step"} & set(map(vocabulary.role, (table.names or [])[1:]))
    if (
        not paired
        or counted
        or (spreads == TEXT).any()
        or (grid.values[1::2] < 0).any()
        or down not in (None, "problem")
    ):
        return
    if not (down or hints.runs):
        cause = f"In {grid.where}, every second row may hold the standard deviations of a problem, or a second run"
        raise Ambiguous(cause, answers_for("roles", [hints.with_roles(f"rows={role}") for role in ("problem", "run")]))
    for row in range(0, len(table), 2):
        _join_spreads(grid, row, row + 1)
    table.grid = grid.take(slice(None, None, 2))
    table.notes.append("every second row, as the standard deviations of the one above")


def drop_unlabelled_summaries(table: Table, hints: Hints) -> None:
    grid, rows = table.grid, _unlabelled_summaries(table) if hints.last_rows is None else hints.last_rows
    if rows >= len(table):
        raise InputError(f"{grid.where} has only {pluralise(len(table), 'row')}, so {rows} cannot be left out.")
    if rows:
        table.grid = grid.take(slice(-rows))
        table.notes.append(f"{pluralise(rows, 'row')} at the end, from row {grid.lines[-rows]}, as summaries")


def _unlabelled_summaries(table: Table) -> int:
    """How many rows at the end start with the means of all above them."""
    grid = table.grid
    for size in range(1, min(_MOST_UNLABELLED, len(table) - 3) + 1):
        above, row = grid.values[:-size], grid.values[-size]
        columns = np.isfinite(row) & (np.isfinite(above).sum(axis=0) >= 3) & ~np.isinf(above).any(axis=0)
        if not columns.any():
            break
        with np.errstate(over="ignore", invalid="ignore"):
            means, spreads = np.nanmean(above[:, columns], axis=0), np.nanstd(above[:, columns], axis=0)
            gaps = np.abs(row[columns] - means)
        apart = _stands_apart(table, len(table) - size)
        if not (spreads.any() and (gaps <= (0.02 if apart else 1e-6) * spreads).all()):
            continue
        if apart:
            return size
        if columns.sum() > 1 and (means % 0.25 != 0).all():  # a run may well hit a round mean
            cause = f"In {grid.where}, row {grid.lines[-size]} equals the mean of those above"
            raise Ambiguous(f"{cause}, and may be a summary or a run", answers_for("last_rows", [str(size), "0"]))
    return 0


def _stands_apart(table: Table, row: int) -> bool:
    """After an empty line, or with no run number where all above have one."""
    lines, first = table.grid.lines, table.grid.kinds[:, 0]
    after_gap = lines[row] - lines[row - 1] > max(np.diff(lines[:row]).max(), 1)
    numbered = table.names and vocabulary.role(table.names[0]) in ("run", "seed")
    return bool(after_gap or (numbered and first[row] == EMPTY and (first[:row] != EMPTY).all()))
