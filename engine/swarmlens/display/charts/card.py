"""The small charts on an optimiser's card. They keep to what `reports/formats/svg.py` can draw."""

import math
from collections.abc import Iterable

import numpy as np

from swarmlens.analysis.examining.checks.check import StripChart
from swarmlens.analysis.examining.probes.sampling_bias import SamplingBias
from swarmlens.analysis.swarms.positions import CENTRE_REACH
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, Layout, Trace, series_colour, translucent

_MAX_DOTS = 1_500  # in one strip or cloud
_STRIP_HEIGHT = 0.36  # as a share of the distance between two strips. A strip's label takes the rest.
_LABEL_RISE = 0.48  # from the middle of a strip to that of its label, in the same unit
_STRIP_PIXELS = 34
_AXIS_PIXELS = 40
_CLOUD_PIXELS = 140
_MAX_TICKS = 4
_GOLDEN_FRACTION = 0.618  # The fractional parts of its multiples spread evenly from 0 to 1.
_SMALL_LAYOUT = {"showlegend": False, "margin": {"l": 14, "r": 18, "t": 2, "b": 4}}


def strip_chart(title: str, data: StripChart, colour: str) -> Chart:
    """Draw the evidence of one check, with a dot for each run. The labels stand above the strips, to leave room."""
    traces = []
    labels = []
    for row, (label, values) in enumerate(data.strips.items()):
        traces.append(_strip(row, label, values, colour))
        labels.append({"text": draw.plotly_text(label), "y": row - _LABEL_RISE, "x": 0, "xref": "paper"})
    layout = {
        "xaxis": _wide_log_axis(f"each run's {data.axis_title}", data.strips.values()),
        "yaxis": draw.axis(range=[len(data.strips) - 0.7, -0.75], visible=False),
        "annotations": [label | {"xanchor": "left"} for label in labels],
        "meta": {"height": _AXIS_PIXELS + _STRIP_PIXELS * len(data.strips)},
    }
    return Chart(title, "", traces, _SMALL_LAYOUT | layout)


def _wide_log_axis(title: str, strips: Iterable[Floats]) -> Layout:
    """Return a logarithmic axis that spans at least a factor of ten, so that no small difference looks large."""
    logs = np.log10(np.concatenate([[np.nan], *strips]))  # the NaN lets this work without any strips
    logs = logs[np.isfinite(logs)]
    low = logs.min() if len(logs) else 0
    high = logs.max() if len(logs) else 0
    padding = max((1 - (high - low)) / 2, 0.06 * (high - low))
    start = low - padding
    end = high + padding

    # A short axis has ticks at 1 and 3. A long one has a few, at powers of ten.
    multiples = (1, 3) if end - start < 2 else (1,)
    decades = range(math.floor(start), math.ceil(end))
    candidates = [multiple * 10.0**decade for decade in decades for multiple in multiples]
    ticks = [tick for tick in candidates if start <= math.log10(tick) <= end]
    ticks = ticks[:: math.ceil(len(ticks) / _MAX_TICKS)]
    labels = [format_number(tick) for tick in ticks]
    axis = draw.log_axis(title, range=[start, end], tickvals=ticks, ticktext=labels, tickangle=0)
    axis["title"]["font"] = {"size": 12}
    return axis


def _strip(row: int, label: str, values: Floats, colour: str) -> Trace:
    """Draw one strip of dots. A run's height within it follows from its number, so that equal strips look equal."""
    values = _thinned(values)
    offsets = np.arange(len(values)) * _GOLDEN_FRACTION % 1 - 0.5
    return draw.dot_cloud(values, row + _STRIP_HEIGHT * offsets, label, translucent(colour, 0.75), 5)


def _thinned(values: Floats) -> Floats:
    """Keep evenly spaced rows, few enough to draw."""
    stride = max(math.ceil(len(values) / _MAX_DOTS), 1)
    return values[::stride]


def sampling_bias_chart(bias: SamplingBias) -> Chart:
    """Draw the points that an optimiser evaluates on the flat problem, whose box runs from −1 to 1."""
    shares = bias.shares
    even_share = CENTRE_REACH**2
    if shares.centre.value > 1.2 * even_share:
        answer = "More in the middle, as most optimisers do."
    elif shares.centre.value < 0.8 * even_share:
        answer = "More towards the edges."
    else:
        answer = "About as much in the middle as elsewhere."
    sentence = (
        f"{answer} It puts {format_percent(shares.centre.value)} of its points in the middle square, where an even "
        f"spread puts {format_percent(even_share)}. This picture is only for information, and counts as no bias."
    )

    x, y = _thinned(bias.positions).T
    points = draw.dot_cloud(x, y, "points", translucent(series_colour(0), 0.5), 2.5)
    # Both squares lie around the origin. Their sides come before the colour, and the widths of their lines after it.
    box = draw.squares([0], [0], 2, GREY, 1)
    middle = draw.squares([0], [0], 2 * CENTRE_REACH, GREY, 1.5)
    middle["line"]["dash"] = "dash"
    hidden_axis = {"range": [-1.08, 1.08], "visible": False}
    layout = {
        "xaxis": draw.axis(**hidden_axis, constrain="domain"),
        "yaxis": draw.axis(**hidden_axis, scaleanchor="x"),
        "meta": {"height": _CLOUD_PIXELS},
    }
    title = "Where does it look when all points are equally good?"
    return Chart(title, sentence, [points, box, middle], _SMALL_LAYOUT | layout)
