"""Finding the table in a grid: its names and its rows of data, without titles, summaries and notes."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from swarmlens.arrays import Bools, Floats
from swarmlens.errors import InputError, quoted
from swarmlens.reading import names
from swarmlens.reading.grid import EMPTY, MISSING, NUMBER, TEXT, Grid
from swarmlens.reading.hints import Ambiguous, Hints, fold
from swarmlens.wording import count, listing

_TITLES = 60  # the names stand within so many rows of the top


class NoTable(InputError):
    """A file or sheet holds no numbers at all."""


@dataclass
class Table:
    grid: Grid  # the rows of data
    names: list[str] | None  # of the columns, if they have any
    groups: list[str] = field(default_factory=list)  # a second row of names above those
    notes: list[str] = field(default_factory=list)

    def name(self, column: int) -> str:
        return (self.names and self.names[column]) or f"column {column + 1}"

    def is_numeric(self, column: int) -> bool:
        kinds = self.grid.kinds[:, column]
        words = self.grid.text[kinds == TEXT, column]
        garbled = all(re.match(r"[-+<>~≈(]?\d*[.,]\d", word) for word in words[:50])  # refused, never taken for names
        return bool(
            (len(words) and garbled and column) or len(words) <= np.sum((kinds == NUMBER) | (kinds == MISSING)) > 0
        )

    def numbers(self, column: int) -> Floats:
        if len(stray := np.flatnonzero(self.grid.kinds[:, column] == TEXT)):
            cell, line = quoted(self.grid.text[stray[0], column]), self.grid.lines[stray[0]]
            raise InputError(
                f"In {self.grid.where}, row {line} has {cell} under {quoted(self.name(column))}, which is not a number."
            )
        return self.grid.values[:, column]

    def labels(self, column: int) -> list[str]:
        """An empty cell repeats the one above, as under a merged cell."""
        filled = np.where(self.grid.kinds[:, column] != EMPTY, np.arange(len(self.grid.lines)), 0)
        return self.grid.text[np.maximum.accumulate(filled), column].tolist()


def find_table(grid: Grid, hints: Hints) -> Table:
    if not (grid.kinds == NUMBER).any():
        raise NoTable(f"{grid.where} holds no numbers.")
    first, has_names = _start(grid, hints)
    table = Table(grid.take(slice(first + has_names, None)), grid.text[first].tolist() if has_names else None)
    titles = first - _second_row_of_names(table, grid, first)
    full = (grid.kinds[:titles] == NUMBER).sum(axis=1) >= max(
        (table.grid.kinds == NUMBER).sum(axis=1).max(initial=0), 2
    )
    if full.sum() > 1:
        raise InputError(
            f"{grid.where} holds a second table from row {grid.lines[first]}: give each a file or sheet of its own."
        )
    if titles:
        table.notes.append(f"{count(titles, 'row')} above the table, from {quoted(_first_words(grid, 0))}")
    _split_names(table)
    _drop_other_rows(table)
    if not (table.grid.kinds == NUMBER).any():
        raise NoTable(f"{grid.where} holds no runs.")
    _drop_unlabelled_summaries(table, hints)
    return table


def _first_words(grid: Grid, row: int) -> str:
    return next((cell for cell in grid.text[row] if cell), "")


def _start(grid: Grid, hints: Hints) -> tuple[int, bool]:
    """The table's first row, and whether it holds names."""
    numbers, filled = (grid.kinds == NUMBER).sum(axis=1), (grid.kinds != EMPTY).sum(axis=1)
    width, last = int(filled[numbers > 0].max()), int(np.flatnonzero(numbers)[-1])

    def may_hold_names(row: int) -> bool:
        words, below = grid.text[row][grid.kinds[row] == TEXT], grid.kinds[row + 1]
        over_data = numbers[row + 1] or (below == MISSING).any()
        heads_a_summary = row and numbers[row - 1] and all(map(names.is_summary, words))
        # One word over two columns is a title, unless it leaves the corner empty.
        wide = filled[row] >= max(width // 2, min(width, 2)) or (width == 2 and grid.kinds[row, 0] == EMPTY)
        return bool(len(words) and not numbers[row] and over_data and wide and not heads_a_summary)

    worded = list(filter(may_hold_names, range(min(_TITLES, last))))
    if worded and hints.header != "no":
        return max(worded, key=lambda row: (min(filled[row], width), -row)), True
    first = int(np.flatnonzero((numbers > 0) & (2 * filled > width))[0])
    if hints.header:
        return first, hints.header == "yes"
    below = grid.kinds[first + 1 :]
    top, numeric = grid.kinds[first], (below == NUMBER).sum(axis=0) > (below == TEXT).sum(axis=0)
    corner = top[0] == EMPTY and len(below) and (below[:, 0] != EMPTY).all()
    known = top[0] == TEXT and names.role(grid.text[first, 0]) and grid.text[first, 0] not in grid.text[first + 1 :, 0]
    return first, bool(len(below) and (((top == TEXT) & numeric).any() or corner or known))


def _second_row_of_names(table: Table, grid: Grid, first: int) -> int:
    """Mends the names where they take two rows or lack the corner. Returns how many rows above them that took."""
    if table.names is None:
        return 0
    column = table.grid.kinds[:, 0]
    counted = np.array_equal(
        table.grid.values[:, 0], np.arange(len(column)) + table.grid.values[0, 0]
    ) and table.grid.values[0, 0] in (0, 1)
    if (
        not table.names[-1]
        and all(table.names[:-1])
        and (table.grid.kinds[:, -1] == NUMBER).mean() > 0.5
        and ((column == TEXT).all() or counted)
    ):
        table.names = ["", *table.names[:-1]]  # R and pandas leave out the corner
    given = [fold(name) for name in table.names if name]
    if len(set(given)) == len(given) or not first or (grid.kinds[first - 1] != EMPTY).sum() < 2:
        return 0
    upper = grid.text[first - 1].tolist()
    spread = [next((name for name in reversed(upper[: at + 1]) if name), "") for at in range(len(upper))]
    if all(upper[at] for at, name in enumerate(table.names) if name) and len(set(map(fold, upper))) == len(upper):
        table.names = upper  # the lower row held units
    else:
        table.names, table.groups = [name or above for name, above in zip(table.names, upper, strict=True)], spread
    return 1


def _split_names(table: Table) -> None:
    """Names such as PSO Mean, PSO Std, DE Mean and DE Std are two rows of names in one."""
    split = [re.fullmatch(r"(.+?)[ _.(-]+([^\W\d_]+)\)?", name) for name in table.names or ()]
    known = [
        found if found and (names.is_summary(found[2]) or names.role(found[2]) in ("value", "other")) else None
        for found in split
    ]
    owners, kinds = (Counter(fold(found[part]) for found in known if found) for part in (1, 2))
    if table.names and not table.groups and len(kinds) > 1 and min(kinds.values()) == len(owners) > 1:
        table.groups = [found[1] if found else "" for found in known]
        table.names = [found[2] if found else name for found, name in zip(known, table.names, strict=True)]


def _drop_other_rows(table: Table) -> None:
    grid = table.grid
    worded = np.flatnonzero((grid.kinds == TEXT).any(axis=1) | ~(grid.kinds == NUMBER).any(axis=1))
    summaries = {cell for cell in set(grid.text[grid.kinds == TEXT]) if names.is_summary(cell)}
    roles = [names.role(name) for name in table.names or [""] * grid.kinds.shape[1]]
    labels = {row: found for row in worded.tolist() if (found := _summary_label(grid, row, summaries, roles))}
    numeric = (grid.kinds == NUMBER).any(axis=1)
    labels |= _summaries_by_place(grid, labels, roles)
    means = [row for row, label in labels.items() if names.is_mean(label)]
    keep = np.ones(len(grid.lines), bool)
    keep[list(labels)] = False
    if len(means) > 1 and not (numeric & keep).any():  # a paper's table: Mean, Std and so on for each problem
        column = grid.text[means[0]].tolist().index(labels[means[0]])
        for other in range(column):
            grid.text[:, other], grid.kinds[:, other] = table.labels(other), TEXT
        grid.text[:, column], grid.kinds[:, column] = "", EMPTY
        keep[means], labels = True, {row: label for row, label in labels.items() if row not in means}
    last = int(np.flatnonzero(numeric & keep).max(initial=-1))
    for row in (row for row in labels if not numeric[row] and row + 1 < len(keep) and last - row <= len(labels) * 2):
        keep[row + 1] &= bool((grid.kinds[row + 1] == TEXT).any())  # a label alone, with its figures beneath
    if labels:
        table.notes.append(
            f"the summary {'row' if len(labels) == 1 else 'rows'} {listing(list(dict.fromkeys(labels.values()))[:8])}"
        )
    table.grid = grid.take(keep & ~_asides(table, keep, numeric))


def _summaries_by_place(grid: Grid, known: dict[int, str], roles: list[str | None]) -> dict[int, str]:
    """Labelled rows at the end: under a column of run numbers, or under a summary that follows the last problem."""
    labelled = (grid.kinds[:, 0] == TEXT) & (grid.kinds == NUMBER).any(axis=1)
    tail = len(labelled) - int(np.argmin(labelled[::-1])) if not labelled.all() else len(labelled)
    if roles[0] in ("run", "seed") and tail and grid.kinds[tail - 1, 0] == NUMBER:
        return {row: grid.text[row, 0] for row in range(tail, len(labelled))}
    after = range(min(known, default=0) + 1, len(labelled))
    if len(after) < min(after.start - 1, 9) and all(
        labelled[row] and not names.is_problem(grid.text[row, 0]) for row in after
    ):
        return {row: grid.text[row, 0] for row in after if np.count_nonzero(grid.text[:, 0] == grid.text[row, 0]) == 1}
    return {}


def _summary_label(grid: Grid, row: int, summaries: set[str], roles: list[str | None]) -> str | None:
    for cell, role in zip(grid.text[row], roles, strict=True):
        if cell in summaries and role not in ("metric", "other"):
            numbered = "run" in roles and grid.kinds[row, roles.index("run")] == NUMBER
            repeated = (
                role == "algorithm"
                and "run" not in roles
                and np.count_nonzero(grid.text[:, roles.index(role)] == cell) > len(grid.lines) / 8 + 1
            )
            if not numbered and not repeated:  # otherwise an algorithm happens to have such a name
                return cell
    return None


def _asides(table: Table, keep: Bools, numeric: Bools) -> Bools:
    """Rows of words: the names again, headings between problems, and notes at the end."""
    grid, asides = table.grid, np.zeros(len(keep), bool)
    last, words = np.flatnonzero(numeric & keep).max(initial=-1), grid.kinds == TEXT
    labels = words.mean(axis=0) > 0.5  # the columns that usually hold words
    for row in np.flatnonzero(keep & ((words & ~labels).any(axis=1) | (words.any(axis=1) & ~numeric))):
        cells, alone = grid.text[row].tolist(), np.count_nonzero(grid.kinds[row]) == 1
        again = table.names and list(map(fold, cells)) == list(map(fold, table.names))
        footnote = row > last and (alone or not labels.any())
        heading = alone and labels[0] and labels.sum() == 1 and np.count_nonzero(grid.text[:, 0] == cells[0]) == 1
        spreads = all(re.fullmatch(r"|[(\[±].*\d[)\]]?", cell) for cell in cells)  # of the values in the row above
        asides[row] = bool(again or spreads or (not numeric[row] and (footnote or heading or cells[0].startswith("#"))))
    if table.names and not numeric[0] and all(re.fullmatch(r"|-|[(\[].*[)\]]", cell) for cell in grid.text[0]):
        asides[0] = True  # units
    if asides.any():
        table.notes.append(
            f"{count(int(asides.sum()), 'row')} of words or spreads, from "
            f"{quoted(_first_words(grid, int(asides.argmax())))}"
        )
    return asides


def _drop_unlabelled_summaries(table: Table, hints: Hints) -> None:
    """Rows at the end that start with the means of all above them."""
    grid, rows = table.grid, hints.last_rows
    for size in range(1, 7) if rows is None and len(grid.lines) >= 4 else ():
        above, row = grid.values[:-size], grid.values[-size]
        columns = np.isfinite(row) & (np.isfinite(above).sum(axis=0) >= 3) & ~np.isinf(above).any(axis=0)
        if len(above) < 3 or not columns.any():
            break
        with np.errstate(over="ignore", invalid="ignore"):
            means, spreads = np.nanmean(above[:, columns], axis=0), np.nanstd(above[:, columns], axis=0)
            gaps = np.abs(row[columns] - means)
        apart = grid.lines[-size] - grid.lines[-size - 1] > max(np.diff(grid.lines[:-size]).max(), 1)
        apart |= (
            grid.kinds[-size, 0] == EMPTY
            and (grid.kinds[:-size, 0] != EMPTY).all()
            and names.role((table.names or ["x"])[0]) in ("run", "seed")
        )
        if spreads.any() and (gaps <= (0.02 if apart else 1e-6) * spreads).all():
            if apart:
                rows = size
                break
            if columns.sum() > 1 and (means % 0.25 != 0).all():
                cause = (
                    f"In {grid.where}, row {grid.lines[-size]} equals the mean of those above, and may be a "
                    "summary or a run"
                )
                raise Ambiguous(cause, "last_rows", [str(size), "0"])
    if rows:
        if rows >= len(grid.lines):
            raise InputError(f"{grid.where} has only {count(len(grid.lines), 'row')}, so {rows} cannot be left out.")
        table.grid = grid.take(slice(-rows))
        table.notes.append(f"{count(rows, 'row')} at the end, from row {grid.lines[-rows]}, as summaries")
