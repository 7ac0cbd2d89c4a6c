"""What a reviewer wants to know first of a paper's table: which cells are impossible, and which marks lack support."""

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.display.reports.document import Block, Paragraph, Table

_WHAT_IS_CHECKED = (
    "Each cell was checked for a negative sd, for a mean or median outside any printed best and worst, and for a mean "
    "or sd that does not fit the lowest possible value."
)
_WITHOUT_NUMBER_OF_RUNS = "Without the number of runs, only an sd that is far too large can be found."


def review_blocks(table: PrintedTable) -> list[Block]:
    """Build the blocks with which the report of a paper's table begins. Other results get none."""
    if not table.has_cells:
        return []
    blocks = _impossible_cells(table)
    if marks := table.finding_on_marks:
        blocks.append(Paragraph(marks.detail, lead=marks.headline))
    return blocks


def _impossible_cells(table: PrintedTable) -> list[Block]:
    """List every impossible cell with its reason, or say what was checked if there is none."""
    finding = table.finding_on_impossible_cells
    if finding is None:
        text = f"{_WHAT_IS_CHECKED} {_WITHOUT_NUMBER_OF_RUNS}" if table.needs_number_of_runs else _WHAT_IS_CHECKED
        return [Paragraph(text, lead="No impossible figure was found.")]
    rows = [[cell.place, "yes" if cell.certain else "perhaps", cell.reason] for cell in table.impossible_cells]
    return [
        Paragraph(finding.detail, lead=finding.headline),
        Table(["Cell", "Impossible", "Why"], rows, "These checks allow for the rounding of each printed figure."),
    ]
