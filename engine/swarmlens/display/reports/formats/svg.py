"""The small charts of tiles as SVG, which a notebook or a report shows without any script.

This draws only what those charts use: dots, lines and annotations, on axes whose ranges and ticks are set.
"""

import math
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from swarmlens.base.arrays import Floats
from swarmlens.display.charts.elements import GREY, Chart, Layout, Trace

_WIDTH = 300
_SIDE_MARGIN = 18  # room for half of the outermost tick's label
_AXIS_WIDTH = 60  # room for the labels and the title of a vertical axis
_AXIS_HEIGHT = 34  # room for the ticks' labels and the title
_FONT_SIZE = 12


class _Frame:
    """Turns the coordinates of a chart into those of its picture."""

    def __init__(self, chart: Chart) -> None:
        self._x_axis = chart.layout["xaxis"]
        self._y_axis = chart.layout["yaxis"]
        self.has_axis = self._x_axis.get("visible", True)
        self.bottom = chart.height - _AXIS_HEIGHT if self.has_axis else chart.height
        is_square = "scaleanchor" in self._y_axis
        self.has_vertical_axis = bool(self._y_axis.get("title", {}).get("text"))
        self.left = _AXIS_WIDTH if self.has_vertical_axis else _SIDE_MARGIN
        self._width = self.bottom if is_square else _WIDTH - self.left - _SIDE_MARGIN

    def x(self, values: ArrayLike) -> Floats:
        return self.left + self._width * _share_of_axis(values, self._x_axis)

    def y(self, values: ArrayLike) -> Floats:
        return self.bottom * (1 - _share_of_axis(values, self._y_axis))


def _share_of_axis(values: ArrayLike, axis: Layout) -> Floats:
    """Return where some values lie along an axis, from 0 at its start to 1 at its end."""
    start, end = axis["range"]  # on a logarithmic axis, these are logarithms
    positions = np.log10(values) if axis.get("type") == "log" else np.asarray(values, float)
    return (positions - start) / (end - start)


def to_svg(chart: Chart) -> str:
    """Draw a tile's chart. Its text takes the colour of the text around it."""
    frame = _Frame(chart)
    parts = [_axis(chart.layout["xaxis"], frame)] if frame.has_axis else []
    if frame.has_vertical_axis:
        parts.append(_vertical_axis(chart.layout["yaxis"], frame))
    parts += [_dots(trace, frame) if trace["mode"] == "markers" else _line(trace, frame) for trace in chart.traces]
    for note in chart.layout.get("annotations", ()):  # each stands at the left edge, and its text is already escaped
        parts.append(f'<text x="0" y="{frame.y(note["y"]) + _FONT_SIZE / 3:.1f}">{note["text"]}</text>')
    attributes = f'viewBox="0 0 {_WIDTH} {chart.height}" font-size="{_FONT_SIZE}" fill="currentColor"'
    return f'<svg role="img" aria-label="{escape(chart.title)}" {attributes}>{"".join(parts)}</svg>'


def _axis(axis: Layout, frame: _Frame) -> str:
    """Draw the horizontal axis: a grid line and a label for each tick, and the title."""
    parts = []
    for x, label in zip(frame.x(axis["tickvals"]), axis["ticktext"], strict=True):
        parts.append(f'<path d="M{x:.1f} 0V{frame.bottom}" stroke="{GREY}" opacity=".25"/>')
        parts.append(f'<text x="{x:.1f}" y="{frame.bottom + 13}" text-anchor="middle">{escape(label)}</text>')
    parts.append(f'<text x="{_WIDTH / 2}" y="{frame.bottom + 29}" text-anchor="middle">{axis["title"]["text"]}</text>')
    return "".join(parts)


def _vertical_axis(axis: Layout, frame: _Frame) -> str:
    """Draw the vertical axis in the same way."""
    parts = []
    for y, label in zip(frame.y(axis["tickvals"]), axis["ticktext"], strict=True):
        parts.append(f'<path d="M{frame.left} {y:.1f}H{_WIDTH - _SIDE_MARGIN}" stroke="{GREY}" opacity=".25"/>')
        parts.append(f'<text x="{frame.left - 3}" y="{y + 4:.1f}" text-anchor="end">{escape(label)}</text>')
    place = f'transform="translate({_FONT_SIZE - 2} {frame.bottom / 2}) rotate(-90)"'
    parts.append(f'<text {place} text-anchor="middle">{axis["title"]["text"]}</text>')
    return "".join(parts)


def _dots(trace: Trace, frame: _Frame) -> str:
    """Draw each dot as a line of no length with round ends, which keeps the file small."""
    points = zip(frame.x(trace["x"]), frame.y(trace["y"]), strict=True)
    path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points if math.isfinite(x + y))
    marker = trace["marker"]
    return f'<path d="{path}" stroke="{marker["color"]}" stroke-width="{marker["size"]}" stroke-linecap="round"/>'


def _line(trace: Trace, frame: _Frame) -> str:
    """Draw one unbroken line."""
    points = zip(frame.x(trace["x"]), frame.y(trace["y"]), strict=True)
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points if math.isfinite(x + y))
    style = trace["line"]
    dashes = ' stroke-dasharray="5 4"' if style["dash"] == "dash" else ""
    return f'<polyline points="{path}" fill="none" stroke="{style["color"]}" stroke-width="{style["width"]}"{dashes}/>'
