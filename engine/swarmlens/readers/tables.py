"""One table of cells, sent to the reader of its producer or to the general one."""

from swarmlens.base import options
from swarmlens.base.errors import InputError
from swarmlens.base.wording import join_words
from swarmlens.readers import vocabulary
from swarmlens.readers.assignment import Assignment
from swarmlens.readers.collecting import Collector, only_falls
from swarmlens.readers.finding import find_table
from swarmlens.readers.formats import cec, optuna
from swarmlens.readers.hints import Hints, is_listed
from swarmlens.readers.series import Place, Preview, Series
from swarmlens.readers.sources.text import Cells
from swarmlens.readers.sources.workbooks import UNSAVED
from swarmlens.readers.table.grid import to_grid
from swarmlens.readers.table.table import Table

_ROWS, _COLUMNS = 5, 12  # of a preview


def read_table(
    cells: Cells, place: Place, where: str, hints: Hints, previews: list[Preview] | None = None
) -> tuple[list[Series], str]:
    """The series, and a sentence on how they were understood. An empty list of `previews` gets this table's."""
    grid = to_grid(cells, where, hints)
    if not (grid.values == grid.values).any():
        _refuse_unsaved(Table(grid, None), hints)
    table = find_table(grid, hints)
    _refuse_unsaved(table, hints)
    columns, first = range(min(table.width, _COLUMNS)), previews == []
    shown = Preview(where, list(map(table.name, columns)), table.grid.text[:_ROWS, :_COLUMNS].tolist(), [])
    if first and previews is not None:
        previews.append(shown)
    if found := optuna.read(table, hints) or cec.read(table, place, hints):
        series, told, (across, down) = found
        shown = shown._replace(roles=["value"] * len(columns), across=across, down=down)
    else:
        collector = Collector(table, assignment := Assignment(table, hints), hints)
        series, told = collector.series, collector.told
        table.notes += assignment.left_out()
        shown = shown._replace(
            roles=list(map(assignment.role_of, columns)), across=assignment.across, down=collector.down
        )
    if first and previews:
        previews[0] = shown
    told = f"{told}." + f" Left out: {'; '.join(table.notes)}." * bool(table.notes)
    if series and all(only_falls(each.sample.values) for each in series):
        told += (
            " The values only fall from row to row. If they follow one run step by step, say so with "
            f"{options.ROWS_ARE_STEPS}."
        )
    return [each._replace(place=place) for each in series], told


def _refuse_unsaved(table: Table, hints: Hints) -> None:
    """They may stay in what is left out anyway."""
    kept = [column for column in range(table.width) if not is_listed(table.name(column), hints.ignore)]
    kept = [column for column in kept if not vocabulary.is_summary(table.name(column)) or len(kept) <= 3]
    if unsaved := [
        cell.removeprefix(UNSAVED) for cell in map(str, table.grid.text[:, kept].T.flat) if cell.startswith(UNSAVED)
    ]:
        cells = join_words([*unsaved[:6], *[f"{len(unsaved) - 6:,} more"] * (len(unsaved) > 6)])
        raise InputError(
            f"{table.grid.where} has formulas with no stored value, in {cells}: open it in a spreadsheet, and save it."
        )
