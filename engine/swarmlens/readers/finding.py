"""Finding the table in a grid: where it starts, under any titles, and what its columns are called."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import pluralise
from swarmlens.readers import trimming, vocabulary
from swarmlens.readers.hints import Hints, fold
from swarmlens.readers.table.grid import EMPTY, MISSING, NUMBER, TEXT, Grid
from swarmlens.readers.table.table import Table

_TITLES = 60  # the names stand within so many rows of the top


class NoTable(InputError):
    """A file or sheet holds no numbers at all."""


def find_table(grid: Grid, hints: Hints) -> Table:
    if not (grid.kinds == NUMBER).any():
        raise NoTable(f"{grid.where} holds no numbers.")
    role, headings = _headings(grid)
    grid = grid.take(~np.isin(grid.lines, list(headings))) if headings else grid
    first, has_names = _start(grid, hints)
    table = Table(grid.take(slice(first + has_names, None)), grid.text[first].tolist() if has_names else None)
    if not len(table):
        raise NoTable(f"{grid.where} holds no runs.")
    titles = first
    if table.names:
        table.names = _with_corner(table, table.names)
        if first and _take_upper_names(table, table.names, grid.text[first - 1].tolist()):
            titles -= 1
        if not table.groups:
            _split_names(table, table.names)
    _check_titles(table, grid, titles, first)
    trimming.drop_labelled_rows(table)
    if not (table.grid.kinds == NUMBER).any():
        raise NoTable(f"{grid.where} holds no runs.")
    trimming.join_unlabelled_spreads(table, hints)
    trimming.drop_unlabelled_summaries(table, hints)
    if headings:
        _add_headings(table, role, headings)
    return table


def _headings(grid: Grid) -> tuple[str, dict[int, str]]:
    """Rows such as D = 10 and D = 30, or F1 and F2, over blocks of a table: their role, and their words by line."""
    alone = (np.count_nonzero(grid.kinds, axis=1) == 1) & (grid.kinds == TEXT).any(axis=1)
    words = {int(grid.lines[row]): grid.first_words(row) for row in np.flatnonzero(alone).tolist()}
    for role, test in (("dimension", vocabulary.is_dimension), ("problem", vocabulary.is_problem)):
        found = {line: word for line, word in words.items() if test(word)}
        if len(set(found.values())) > 1 and not any(map(test, set(grid.text[~alone][grid.kinds[~alone] == TEXT]))):
            return role, found
    numeric = (grid.kinds == NUMBER).any(axis=1)
    over_blocks = np.flatnonzero(alone[:-1] & numeric[1:])
    labels = grid.text[numeric & (grid.kinds[:, 0] == TEXT), 0].tolist()
    found = {line: words[line] for line in grid.lines[over_blocks].tolist()}
    recur = labels and len(set(labels)) < len(labels) and 0 < over_blocks.min(initial=len(alone)) < numeric.argmax()
    return ("heading", found) if recur and len(set(found.values())) > 1 else ("", {})


def _add_headings(table: Table, role: str, headings: dict[int, str]) -> None:
    """As one more column."""
    grid = table.grid
    if not table.names or grid.lines[0] < min(headings):
        raise InputError(
            f"{grid.where} has headings such as {quote_value(headings[min(headings)])}: make them a column."
        )
    words = np.array(list(headings.values()), object)[np.searchsorted(list(headings), grid.lines) - 1]
    table.grid = replace(
        grid,
        text=np.column_stack([grid.text, words]),
        values=np.pad(grid.values, ((0, 0), (0, 1)), constant_values=np.nan),
        kinds=np.pad(grid.kinds, ((0, 0), (0, 1)), constant_values=TEXT),
    )
    table.names, table.groups = [*table.names, role], table.groups and [*table.groups, ""]


def _start(grid: Grid, hints: Hints) -> tuple[int, bool]:
    """The table's first row, and whether it holds names."""
    numbers, filled = (grid.kinds == NUMBER).sum(axis=1), (grid.kinds != EMPTY).sum(axis=1)
    width, last = int(filled[numbers > 0].max()), int(np.flatnonzero(numbers)[-1])

    def is_data(row: int) -> bool:
        """Even with words where its results should be, if its labels are those of other rows."""
        if numbers[row] or not row or filled[row - 1] != filled[row]:
            return bool(numbers[row])
        return bool(((grid.text[numbers > 0] == grid.text[row]) & (grid.kinds[row] == TEXT)).any())

    def may_hold_names(row: int) -> bool:
        words = grid.text[row][grid.kinds[row] == TEXT]
        if not len(words) or is_data(row):
            return False
        below = row + 1 + bool(width > 2 and filled[row] >= width and filled[row + 1] == 1 and not numbers[row + 1])
        over_data = is_data(below) or (grid.kinds[below] == MISSING).any()  # perhaps with a heading between
        heads_a_summary = row and numbers[row - 1] and all(map(vocabulary.is_summary, words))
        # One word over two columns is a title, unless it leaves the corner empty.
        wide = filled[row] >= max(width // 2, min(width, 2)) or (width == 2 and grid.kinds[row, 0] == EMPTY)
        return bool(over_data and wide and not heads_a_summary)

    worded = list(filter(may_hold_names, range(min(_TITLES, last))))
    if worded and hints.header != "no":
        return max(worded, key=lambda row: (min(filled[row], width), -row)), True  # the first of the widest
    first = int(np.flatnonzero((numbers > 0) & (2 * filled > width))[0])
    return first, hints.header == "yes" if hints.header else _numbers_are_names(grid, first)


def _numbers_are_names(grid: Grid, row: int) -> bool:
    """Whether a first row with numbers in it names the columns, as in "run, 10, 20"."""
    top, below = grid.kinds[row], grid.kinds[row + 1 :]
    if not len(below):
        return False
    numeric = (below == NUMBER).sum(axis=0) > (below == TEXT).sum(axis=0)
    word_over_numbers = ((top == TEXT) & numeric).any()
    empty_corner = top[0] == EMPTY and (below[:, 0] != EMPTY).all()
    known_corner = (
        top[0] == TEXT and vocabulary.role(grid.text[row, 0]) and grid.text[row, 0] not in grid.text[row + 1 :, 0]
    )
    return bool(word_over_numbers or empty_corner or known_corner)


def _with_corner(table: Table, given: list[str]) -> list[str]:
    """R and pandas give no name to the column that labels the rows, so that the others' stand one too far left."""
    grid, index = table.grid, table.grid.values[:, 0]
    counted = np.array_equal(index, np.arange(len(index)) + index[0]) and index[0] in (0, 1)
    one_short = all(given[:-1]) and not given[-1] and (grid.kinds[:, -1] == NUMBER).mean() > 0.5
    return ["", *given[:-1]] if one_short and (counted or (grid.kinds[:, 0] == TEXT).all()) else given


def _take_upper_names(table: Table, lower: list[str], upper: list[str]) -> bool:
    """Where names repeat, the row above them tells the columns apart. False if it is only a title."""
    given = [fold(name) for name in lower if name]
    if len(set(given)) == len(given) or sum(map(bool, upper)) < 2:
        return False
    covered = all(above for name, above in zip(lower, upper, strict=True) if name)
    if covered and len(set(map(fold, upper))) == len(upper):  # the lower row held units
        table.names = upper
    else:
        table.names = [name or above for name, above in zip(lower, upper, strict=True)]
        for above in upper:  # an empty cell repeats the one to its left, as in merged cells
            table.groups.append(above or (table.groups[-1] if table.groups else ""))
    return True


def _split_names(table: Table, given: list[str]) -> None:
    """Names such as PSO Mean, PSO Std, DE Mean and DE Std are two rows of names in one."""

    def split(name: str) -> tuple[str, str]:
        found = re.fullmatch(r"(.+?)[ _.(-]+([^\W\d_]+)\)?", name)
        known = found and (vocabulary.is_summary(found[2]) or vocabulary.role(found[2]) in ("value", "other"))
        return (found[1], found[2]) if found and known else ("", name)

    pairs = list(map(split, given))
    owners = {fold(owner) for owner, _ in pairs if owner}
    kinds = Counter(fold(kind) for owner, kind in pairs if owner)
    if len(kinds) > 1 and min(kinds.values()) == len(owners) > 1:
        table.groups, table.names = [owner for owner, _ in pairs], [kind for _, kind in pairs]


def _check_titles(table: Table, grid: Grid, titles: int, first: int) -> None:
    """The rows above the table are left out, unless they are a table too."""
    widest = max((table.grid.kinds == NUMBER).sum(axis=1).max(initial=0), 2)
    if np.sum((grid.kinds[:titles] == NUMBER).sum(axis=1) >= widest) > 1:
        raise InputError(
            f"{grid.where} holds a second table from row {grid.lines[first]}: give each a file or sheet of its own."
        )
    if titles:
        table.notes.append(f"{pluralise(titles, 'row')} above the table, from {quote_value(grid.first_words(0))}")
