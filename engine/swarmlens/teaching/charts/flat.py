"""Where many runs on Flat have looked."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.swarms import positions
from swarmlens.analysis.swarms.positions import CENTRE_REACH, FILMED_RUNS, SAMPLED_RUNS, PositionSurvey
from swarmlens.base.wording import format_number, format_p_value, format_percent, join_words
from swarmlens.display.charts.elements import Chart, axis, dots, heat_map_cells, line, reference_line, series_colour
from swarmlens.display.charts.swarms import panel_axes, swarm_layout, swarms_on_flat
from swarmlens.display.reports.document import Table
from swarmlens.display.reports.tables import format_estimate


def particles(surveys: Sequence[PositionSurvey], names: Sequence[str], short_names: Sequence[str]) -> Chart:
    return swarms_on_flat(
        [survey.camera for survey in surveys], names, [survey.shares for survey in surveys], short_names
    )


def density(surveys: Sequence[PositionSurvey], names: Sequence[str], short_names: Sequence[str]) -> Chart:
    reach, traces, peaks = 1.6 if any(survey.shares.outside.value for survey in surveys) else 1.0, [], []
    for index, (survey, name) in enumerate(zip(surveys, names, strict=True)):
        (middles, times), on = positions.density(survey.all_positions, reach), panel_axes(index)
        x, y = (grid.ravel() for grid in np.meshgrid(middles, middles))
        traces += heat_map_cells(
            x, y, middles[1] - middles[0], np.minimum(times.ravel() / 3, 1), series_colour(index), **on
        )
        exact = {"customdata": times.reshape(-1, 1), "meta": {"exact": "z"}, "visible": False}
        traces.append(dots(x, y, name, series_colour(index), **exact))
        peaks.append(f"{format_number(times.max(), 2)} for {short_names[index]}")
    sentence = f"More colour, more visits in {FILMED_RUNS} runs. The fullest cell has its fair share times {join_words(peaks)}."
    return Chart("Density", sentence, traces, swarm_layout(names, reach + 0.03))


def marginals(surveys: Sequence[PositionSurvey], short_names: Sequence[str]) -> Chart:
    traces = [
        line(
            *positions.marginal_density(survey.all_positions[:, d]),
            f"{name}, x{d + 1}",
            series_colour(index),
            2,
            dash,
        )
        for index, (survey, name) in enumerate(zip(surveys, short_names, strict=True))
        for d, dash in enumerate(("solid", "dot"))
    ]
    layout = {"xaxis": axis("coordinate"), "yaxis": axis("times the fair share", rangemode="tozero")}
    sentence = "A fair search would follow the dashed line."
    return Chart("One coordinate at a time", sentence, traces, layout | {"shapes": [reference_line("y", 1)]})


def shares_table(surveys: Sequence[PositionSurvey], names: Sequence[str]) -> Table:
    rows = []
    for survey, name in zip(surveys, names, strict=True):
        chi_square, freedom, p, *_ = survey.uniformity_test
        test = (
            f"χ² = {format_number(chi_square, 3)} on {freedom}, {format_p_value(max(p, 1e-300), p < 1e-300)}"
            if p >= 0
            else "n/a"
        )
        rows.append([name, *(format_estimate(share, format_percent) for share in survey.shares), test])
    header = [
        "",
        f"In the middle ({format_percent(CENTRE_REACH**2)} of the area)",
        "On the walls",
        "Outside",
        "Test of evenness",
    ]
    caption = (
        f"Shares are of all positions in {FILMED_RUNS} runs, the first two of those inside the box; their intervals come from "
        f"how the runs differ. The test counts one position from each of {SAMPLED_RUNS:,} runs in 20 cells fixed "
        "beforehand. With few bits, even means even on the generator's own grid."
    )
    return Table(header, rows, caption)
