"""Where many runs on Flat have looked."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis import positions
from swarmlens.analysis.positions import CENTRE, RUNS, SAMPLED, Survey
from swarmlens.base.wording import figure, listing, p_value, percent
from swarmlens.display.charts.figure import Chart, axis, colour, dots, line, rule, shading
from swarmlens.display.charts.swarms import on_flat, on_panel, panels
from swarmlens.display.reports.document import Table
from swarmlens.display.reports.tables import interval


def particles(surveys: Sequence[Survey], names: Sequence[str]) -> Chart:
    return on_flat([survey.camera for survey in surveys], names, [survey.shares for survey in surveys])


def density(surveys: Sequence[Survey], names: Sequence[str]) -> Chart:
    reach, traces, peaks = 1.6 if any(survey.shares.outside.value for survey in surveys) else 1.0, [], []
    for index, (survey, name) in enumerate(zip(surveys, names, strict=True)):
        (middles, times), on = positions.density(survey.cloud, reach), on_panel(index)
        x, y = (grid.ravel() for grid in np.meshgrid(middles, middles))
        traces += shading(x, y, middles[1] - middles[0], np.minimum(times.ravel() / 3, 1), colour(index), **on)
        exact = {"customdata": times.reshape(-1, 1), "meta": {"exact": "z"}, "visible": False}
        traces.append(dots(x, y, name, colour(index), **exact))
        peaks.append(f"{figure(times.max(), 2)} for {name.partition(':')[0]}")
    sentence = f"More colour, more visits in {RUNS} runs. The fullest cell has its fair share times {listing(peaks)}."
    return Chart("Density", sentence, traces, panels(names, reach + 0.03))


def marginals(surveys: Sequence[Survey], names: Sequence[str]) -> Chart:
    traces = [
        line(*positions.marginal(survey.cloud[:, d]), f"{name.partition(':')[0]}, x{d + 1}", colour(index), 2, dash)
        for index, (survey, name) in enumerate(zip(surveys, names, strict=True))
        for d, dash in enumerate(("solid", "dot"))
    ]
    layout = {"xaxis": axis("coordinate"), "yaxis": axis("times the fair share", rangemode="tozero")}
    sentence = "A fair search would follow the dashed line."
    return Chart("One coordinate at a time", sentence, traces, layout | {"shapes": [rule("y", 1)]})


def shares_table(surveys: Sequence[Survey], names: Sequence[str]) -> Table:
    rows = []
    for survey, name in zip(surveys, names, strict=True):
        chi_square, freedom, p, *_ = survey.test
        test = f"χ² = {figure(chi_square, 3)} on {freedom}, {p_value(max(p, 1e-300), p < 1e-300)}" if p >= 0 else "n/a"
        rows.append([name, *(interval(share, percent) for share in survey.shares), test])
    header = ["", f"In the middle ({percent(CENTRE**2)} of the area)", "On the walls", "Outside", "Test of evenness"]
    caption = (
        f"Shares are of all positions in {RUNS} runs, the first two of those inside the box; their intervals come from "
        f"how the runs differ. The test counts one position from each of {SAMPLED:,} runs in 20 cells fixed "
        "beforehand. With few bits, even means even on the generator's own grid."
    )
    return Table(header, rows, caption)
