"""A grid of optimisers by problems, which fills while a suite is being run.

Its one colour shows only how many runs are finished. Nothing is ranked or marked, since there is no verdict yet.
"""

import html
import math
from collections import defaultdict
from collections.abc import Sequence

from swarmlens.analysis.one_problem.race import Race
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_number
from swarmlens.display.charts.elements import GREY
from swarmlens.server import offered
from swarmlens.studies.plan import Plan
from ui.controls.recipes import PROBLEM_MENU

_FINISHED = "✓"


def progress_grid_html(plan: Plan, race: Race | None) -> str:
    """Return a table with a row for each optimiser and a column for each problem. Both must be axes of the plan.

    Before the suite is started there is no `race`, and every square is empty.
    """
    sides_by_square = defaultdict(list)  # a square has several cells if the plan has further axes
    if race is not None:
        for cell, side in zip(plan.cells, race.sides, strict=True):
            sides_by_square[cell.values["optimiser"], cell.values["problem"]].append(side)

    problems = plan.axes["problem"]
    runs_in_square = plan.total // (len(problems) * len(plan.axes["optimiser"]))
    labels = [PROBLEM_MENU.get(problem) or plan.value_label("problem", problem) for problem in problems]
    headings = [f'<th scope="col">{html.escape(label)}</th>' for label in labels]
    rows = [f"<tr><td></td>{''.join(headings)}</tr>"]
    for optimiser in plan.axes["optimiser"]:
        name = offered.MENU.get(optimiser) or plan.value_label("optimiser", optimiser)
        squares = [_square_html(sides_by_square[optimiser, problem], runs_in_square) for problem in problems]
        rows.append(f'<tr><th scope="row">{html.escape(name)}</th>{"".join(squares)}</tr>')
    return f'<div class="suite-progress" style="--hue: {GREY}" tabindex="0"><table>{"".join(rows)}</table></div>'


def progress_grid_key(plan: Plan) -> str:
    """Return the sentences that say how to read the grid."""
    key = "Each square fills as its runs finish, and says how many have."
    if len(plan.axes) == 2:
        key += " A full square gives the median error of its runs, if that is finite. Lower is better."
    return key


def _square_html(sides: Sequence[Side], planned: int) -> str:
    """Return the square of one optimiser on one problem, filled by the share of its runs that are finished."""
    finished = sum(len(side) for side in sides)
    if finished < planned:
        text = f"{finished:,}/<wbr>{planned:,}"
    elif len(sides) == 1 and math.isfinite(sides[0].median.value):
        text = f"<b>{format_number(sides[0].median.value, digits=2)}</b>"
    else:
        text = _FINISHED
    return f'<td class="square" style="--filled: {finished / planned:.0%}">{text}</td>'
