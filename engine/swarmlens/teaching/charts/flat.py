"""Charts of where optimisers look on Flat, the problem on which all places are equally good.

Each function takes a survey for each optimiser, their full `names`, or `short_names` such as "A" and "B".
"""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.swarms import positions
from swarmlens.analysis.swarms.positions import CENTRE_REACH, FILMED_RUNS, PositionSurvey
from swarmlens.base.wording import format_number, format_p_value, format_percent, join_words
from swarmlens.display.charts.elements import Chart, axis, dots, heat_map_cells, line, reference_line, series_colour
from swarmlens.display.charts.swarms import panel_axes, swarm_layout, swarms_on_flat
from swarmlens.display.reports.document import Table
from swarmlens.display.reports.tables import format_estimate

_FULL_COLOUR = 3  # a cell of the density map has its full colour at so many times its fair share
_SMALLEST_P = 1e-300  # a p-value below this is printed as a bound


def particles(surveys: Sequence[PositionSurvey], names: Sequence[str], short_names: Sequence[str]) -> Chart:
    """Draw a film of each optimiser's first run, side by side."""
    recorders = [survey.recorder for survey in surveys]
    return swarms_on_flat(recorders, names, [survey.shares for survey in surveys], short_names)


def density(surveys: Sequence[PositionSurvey], names: Sequence[str], short_names: Sequence[str]) -> Chart:
    """Draw a heat map for each optimiser of how often it visits each part of the square."""
    any_leave_the_box = any(survey.shares.outside.value for survey in surveys)
    reach = 1.6 if any_leave_the_box else 1.0  # the map runs from −reach to reach

    traces = []
    peaks = []
    for index, survey in enumerate(surveys):
        centres, times_fair_share = positions.density(survey.all_positions, reach)
        x, y = (grid.ravel() for grid in np.meshgrid(centres, centres))
        cell_width = centres[1] - centres[0]
        opacities = np.minimum(times_fair_share.ravel() / _FULL_COLOUR, 1)
        colour = series_colour(index)
        traces += heat_map_cells(x, y, cell_width, opacities, colour, **panel_axes(index))

        # A hidden trace carries the exact values, for the chart's download.
        exact = {"customdata": times_fair_share.reshape(-1, 1), "meta": {"exact": "z"}, "visible": False}
        traces.append(dots(x, y, names[index], colour, **exact))
        peaks.append(f"{format_number(times_fair_share.max(), 2)} for {short_names[index]}")

    sentence = (
        f"More colour means more visits in {FILMED_RUNS} runs. An even search would give every cell a density of 1. "
        f"The highest is {join_words(peaks)}."
    )
    return Chart("Density", sentence, traces, swarm_layout(names, reach + 0.03))


def marginals(surveys: Sequence[PositionSurvey], short_names: Sequence[str]) -> Chart:
    """Draw how often each optimiser visits each value of one coordinate, with a curve for x1 and one for x2."""
    traces = []
    for index, (survey, name) in enumerate(zip(surveys, short_names, strict=True)):
        for coordinate, dash in enumerate(("solid", "dot")):
            values, times_fair_share = positions.marginal_density(survey.all_positions[:, coordinate])
            traces.append(line(values, times_fair_share, f"{name}, x{coordinate + 1}", series_colour(index), 2, dash))
    layout = {
        "xaxis": axis("coordinate"),
        "yaxis": axis("times the fair share", rangemode="tozero"),
        "shapes": [reference_line("y", 1)],
    }
    return Chart("One coordinate at a time", "An even search would stay close to the dashed line.", traces, layout)


def shares_table(surveys: Sequence[PositionSurvey], names: Sequence[str]) -> Table:
    """Return a table of each optimiser's shares in the middle, on the walls and outside, with the test of evenness."""
    middle = f"In the middle ({format_percent(CENTRE_REACH**2)} of the area)"
    headings = ["", middle, "On the walls", "Outside", "Test of evenness", "Runs tested"]
    rows = []
    for survey, name in zip(surveys, names, strict=True):
        shares = [format_estimate(share, format_percent) for share in survey.shares]
        rows.append([name, *shares, _format_uniformity_test(survey), f"{survey.sampled_run_count:,}"])
    caption = (
        f"The shares count the positions of {FILMED_RUNS} runs, and the first two count only those inside the box. "
        "The test takes one position from each of its runs, and counts them in 20 cells. If the random numbers have "
        "few bits, it asks only whether the spots that they can reach are visited equally often."
    )
    return Table(headings, rows, caption)


def _format_uniformity_test(survey: PositionSurvey) -> str:
    """Give the χ² statistic, its degrees of freedom and its p-value, or "n/a" if the test could not be made."""
    test = survey.uniformity_test
    if np.isnan(test.p):
        return "n/a"
    is_bound = test.p < _SMALLEST_P
    p_value = format_p_value(max(test.p, _SMALLEST_P), is_bound)
    return f"χ² = {format_number(test.chi_square, 3)} on {test.freedom}, {p_value}"
