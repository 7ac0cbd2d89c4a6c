"""The charts of an examination: the small ones on an optimiser's card, and the one that shows a claim."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks.check import Check, Status
from swarmlens.analysis.examining.claim import Claim, Contender
from swarmlens.analysis.examining.sampling_bias import SamplingBias
from swarmlens.analysis.swarms.positions import CENTRE_REACH
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_percent
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, Trace, series_colour, translucent

STATUS_COLOURS = {Status.PASSED: series_colour(2), Status.FLAGGED: series_colour(3), Status.NOT_CHECKED: GREY}
_MAX_DOTS = 1_500  # in one strip or cloud
_STRIP_HEIGHT = 0.6  # as a share of the distance between two strips
_GOLDEN_FRACTION = 0.618  # The fractional parts of its multiples spread evenly from 0 to 1.
_SMALL_LAYOUT = {"showlegend": False, "margin": {"l": 4, "r": 14, "t": 2, "b": 4}}


def check_chart(card: Card, check: Check) -> Chart | None:
    """Draw the evidence of one check, with a dot for each run. Return None if the check has nothing to show."""
    strip_chart = card.chart(check)
    if strip_chart is None:
        return None
    result = card.results[check.key]
    strips = strip_chart.strips
    colour = STATUS_COLOURS[result.status]
    traces = [_strip(row, label, values, colour) for row, (label, values) in enumerate(strips.items())]
    if strip_chart.is_share:
        x_axis = draw.share_axis(strip_chart.axis_title, range=[-0.02, 1.04])
    else:
        x_axis = _wide_log_axis(strip_chart.axis_title, strips.values())
    y_axis = draw.category_axis(list(strips), range=[len(strips) - 0.5, -0.5])
    return Chart(check.question, result.sentence, traces, _SMALL_LAYOUT | {"xaxis": x_axis, "yaxis": y_axis})


def _wide_log_axis(title: str, strips: Iterable[Floats]) -> dict[str, Any]:
    """Return a logarithmic axis that spans at least a factor of ten, so that no small difference looks large."""
    logs = np.log10(np.concatenate([[np.nan], *strips]))  # the NaN lets this work without any strips
    logs = logs[np.isfinite(logs)]
    low = logs.min() if len(logs) else 0
    high = logs.max() if len(logs) else 0
    decades = high - low
    padding = max((1 - decades) / 2, 0.06 * decades)
    # A short axis has ticks at 1, 2 and 5, which Plotly calls "D2". A long one has about three, at powers of ten.
    tick_step = "D2" if decades < 1.2 else max(round(decades / 3), 1)
    return draw.log_axis(title, range=[low - padding, high + padding], dtick=tick_step)


def _strip(row: int, label: str, values: Floats, colour: str) -> Trace:
    """Draw one strip of dots. A run's height within it follows from its number, so that equal strips look equal."""
    values = _thinned(values)
    offsets = np.arange(len(values)) * _GOLDEN_FRACTION % 1 - 0.5
    return draw.dot_cloud(values, row + _STRIP_HEIGHT * offsets, label, translucent(colour, 0.7), 5)


def _thinned(values: Floats) -> Floats:
    """Keep evenly spaced rows, few enough to draw."""
    stride = max(math.ceil(len(values) / _MAX_DOTS), 1)
    return values[::stride]


def sampling_bias_chart(bias: SamplingBias) -> Chart:
    """Draw the points that an optimiser evaluates on the flat problem, whose box runs from −1 to 1."""
    problem = "It gives up on Flat. On pure noise" if bias.used_noise else "On Flat"
    sentence = (
        f"{problem}, {format_percent(bias.shares.centre.value)} of its points lie in the dashed middle, where blind "
        f"search puts {format_percent(CENTRE_REACH**2)}, and {format_percent(bias.shares.boundary.value)} on the walls."
    )
    if bias.shares.outside.value:
        sentence += f" {format_percent(bias.shares.outside.value)} leave the box."

    x, y = _thinned(bias.positions).T
    points = draw.dot_cloud(x, y, "points", translucent(series_colour(0), 0.5), 2.5)
    # Both squares lie around the origin. Their sides come before the colour, and the widths of their lines after it.
    box = draw.squares([0], [0], 2, GREY, 1)
    middle = draw.squares([0], [0], 2 * CENTRE_REACH, GREY, 1.5) | {"line": {"dash": "dash", "color": GREY}}
    hidden_axis = {"range": [-1.08, 1.08], "visible": False}
    layout = {"xaxis": draw.axis(**hidden_axis, constrain="domain"), "yaxis": draw.axis(**hidden_axis, scaleanchor="x")}
    return Chart("Where does it look?", sentence, [points, box, middle], _SMALL_LAYOUT | layout)


class _RowStyle(NamedTuple):
    """How a claim's chart marks the conditions that have one winner."""

    legend: str
    colour: str
    symbol: str


def claim_chart(claim: Claim) -> Chart:
    """Draw a row for each condition of a claim, with its effect and interval, marked by who wins there."""
    name_of_a, name_of_b = claim.names
    if claim.effect_is_ratio:
        x_axis = draw.log_axis(f"error of {name_of_b} ÷ error of {name_of_a}")
        tie = 1.0
        quantity = "the ratio of geometric mean errors"
    else:
        x_axis = draw.share_axis(f"chance that {name_of_a} ends better")
        tie = 0.5
        quantity = "the chance of ending better"

    # An invisible dot keeps the line of a tie within the range of the axis.
    anchor = draw.dots([tie], [0], "", "rgba(0,0,0,0)", showlegend=False, hoverinfo="skip", meta={"decoration": True})
    conditions = [row.name for row in claim.rows]
    y_axis = draw.category_axis(conditions, range=[len(conditions) - 0.4, -0.6], showgrid=True)
    layout = {"xaxis": x_axis, "yaxis": y_axis, "shapes": [draw.reference_line("x", tie)]}
    sentence = (
        f"Right of the line, {name_of_a} is ahead. Each row changes one thing, and shows {quantity} with its 95 % "
        "interval."
    )
    return Chart("The claim under each condition", sentence, [*_effect_traces(claim), anchor], layout)


def _effect_traces(claim: Claim) -> list[Trace]:
    """Draw the effects of a claim: one trace for A's wins, one for B's, and one for the rest, where there are any."""
    name_of_a, name_of_b = claim.names
    styles = {
        Contender.A: _RowStyle(f"{name_of_a} wins", series_colour(0), "circle"),
        Contender.B: _RowStyle(f"{name_of_b} wins", series_colour(1), "diamond"),
        None: _RowStyle("no winner", GREY, "circle-open"),
    }
    traces = []
    for winner, style in styles.items():
        places = [place for place, row in enumerate(claim.rows) if row.winner is winner]
        if places:
            effects = [claim.rows[place].effect for place in places]
            trace = draw.error_bars(places, effects, style.legend, style.colour, "x")
            trace["marker"] |= {"symbol": style.symbol, "size": 11}
            traces.append(trace)
    return traces
