"""Animated swarms side by side, on the Flat problem (Clerc's Figures 2.1 and 2.2) or over a problem's contours.

Flat has the same value everywhere, so it shows where an optimiser looks when nothing guides it. A *film* holds the
positions of one run, as an array of frames × particles × coordinates. A *box* is a rectangle, given as an array whose
rows are its lower left and its upper right corner.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from swarmlens.analysis.swarms.landscape import Landscape
from swarmlens.analysis.swarms.positions import CENTRE_REACH, FILMED_RUNS, PositionShares
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent, join_words
from swarmlens.display.charts.elements import (
    GREY,
    Chart,
    Layout,
    Trace,
    axis,
    dots,
    line,
    plotly_text,
    series_colour,
    translucent,
)
from swarmlens.display.charts.panels import Panel
from swarmlens.running.tracing import Recorder

_FLAT_BOX = np.array([[-1.0, -1.0], [1.0, 1.0]])  # the search space of Flat
_STAR_COLOUR = "#d6336c"
_STAR_SIZE = 15  # pixels
_PARTICLE_SIZE = 3  # pixels
_PANEL_MARGIN = 0.015  # the share of the chart's width that a panel leaves free towards a neighbour

# How far the axes reach from the middle, where 1 is the wall of the search space.
_REACH_INSIDE = 1.03
_REACH_OUTSIDE_FLAT = 1.7
_REACH_OUTSIDE_LANDSCAPE = 1.4

# Positions are rounded. The two limits keep that rounding from overflowing.
_POSITION_DIGITS = 5
_MAX_DECIMALS = 100
_MAX_COORDINATE = 1e150


def panel_axes(index: int) -> dict[str, str]:
    """Return the options that put a trace on the panel with this index in a `swarm_layout`."""
    return Panel.at(index).trace_options


def swarm_layout(names: Sequence[str], reach: float, box: Floats = _FLAT_BOX) -> Layout:
    """Lay out a square panel for each name, side by side, each with the search space `box` outlined.

    With a `reach` of 1 the axes show exactly the box, and with 2 they reach twice as far from its middle.
    """
    layout: Layout = {
        "showlegend": False,
        "shapes": [],
        "annotations": [],
        "meta": {"x": "x1", "y": "x2"},
        "margin": {"l": 4, "r": 4, "t": 22, "b": 4},
    }
    x_bounds, y_bounds = box.T
    x_half_width, y_half_width = (box[1] - box[0]) / 2
    has_equal_bounds = np.array_equal(x_bounds, y_bounds)  # then the numbers on the y axis serve for both
    for index, name in enumerate(names):
        panel = Panel.at(index)
        layout[panel.x_key] = _coordinate_axis(
            x_bounds,
            reach,
            domain=_panel_domain(index, len(names)),
            anchor=panel.y_reference,
            showticklabels=not has_equal_bounds,
        )
        layout[panel.y_key] = _coordinate_axis(
            y_bounds,
            reach,
            anchor=panel.x_reference,
            scaleanchor=panel.x_reference,
            scaleratio=x_half_width / y_half_width,
            showticklabels=index == 0,
        )
        layout["shapes"].append(_outline(index, box))
        swatch = f'<span style="color:{series_colour(index)}">●</span>'
        layout["annotations"].append({"name": "panel", **panel.heading(f"{swatch} {plotly_text(name)}")})
    return layout


def _coordinate_axis(bounds: Floats, reach: float, **options: Any) -> Layout:
    """Build the axis of one coordinate, with ticks at its lower bound, its middle and its upper bound."""
    low, high = bounds
    middle = bounds.mean()
    half_width = (high - low) / 2
    ticks = [low, middle, high]
    return axis(
        range=[middle - reach * half_width, middle + reach * half_width],
        showgrid=False,
        ticks="",
        constrain="domain",
        tickvals=ticks,
        ticktext=[format_number(tick) for tick in ticks],
        ticklabeloverflow="allow",
        **options,
    )


def _panel_domain(index: int, panel_count: int) -> list[float]:
    """Return where a panel begins and ends, as shares of the chart's width."""
    width = 1 / panel_count
    start = index * width
    end = (index + 1) * width
    if index > 0:
        start += _PANEL_MARGIN
    if index < panel_count - 1:
        end -= _PANEL_MARGIN
    return [start, end]


def _outline(panel_index: int, box: Floats, dash: str = "solid") -> Layout:
    """Build a rectangle on one panel, as an item for the layout's "shapes"."""
    panel = Panel.at(panel_index)
    (left, bottom), (right, top) = box.tolist()
    return {
        "type": "rect",
        "xref": panel.x_reference,
        "yref": panel.y_reference,
        "x0": left,
        "x1": right,
        "y0": bottom,
        "y1": top,
        "line": {"color": GREY, "width": 1, "dash": dash},
    }


def rounded_positions(positions: Floats, box: Floats, digits: int = _POSITION_DIGITS) -> Floats:
    """Round positions to so many digits of the box's shorter side, which keeps the JSON small."""
    shorter_side = float(np.ptp(box, axis=0).min())
    decimals = min(digits - math.floor(math.log10(shorter_side)), _MAX_DECIMALS)
    return positions.clip(-_MAX_COORDINATE, _MAX_COORDINATE).round(decimals)


def swarm_dots(panel_index: int, film: Floats, name: str, box: Floats, digits: int = _POSITION_DIGITS) -> Trace:
    """Draw all the positions of a film as one trace. The browser plays it a frame at a time, by the size in `meta`."""
    x, y = rounded_positions(film.reshape(-1, 2), box, digits).T
    swarm_size = film.shape[1]
    colour = series_colour(panel_index)
    return dots(x, y, name, colour, _PARTICLE_SIZE, meta={"swarm": swarm_size}, **panel_axes(panel_index))


def star(panel_index: int, point: Floats, name: str) -> Trace:
    """Mark the point that the swarm should find."""
    x, y = point
    return dots([x], [y], name, _STAR_COLOUR, _STAR_SIZE, "star", meta={"mark": "★"}, **panel_axes(panel_index))


def reach_for(films: Sequence[Floats], box: Floats) -> float:
    """Return the `reach` for a problem's `swarm_layout`. It leaves room round the box if some position lies outside."""
    leaves_box = any(((film < box[0]) | (film > box[1])).any() for film in films)
    return _REACH_OUTSIDE_LANDSCAPE if leaves_box else _REACH_INSIDE


def swarms_on_flat(
    recorders: Sequence[Recorder], names: Sequence[str], shares: Sequence[PositionShares], short_names: Sequence[str]
) -> Chart:
    """Draw one run of each optimiser on Flat, and say how much of its search goes to the middle.

    Each argument has an item for each optimiser. `shares` says where its positions lie over many runs. The `names`
    head the panels, and the `short_names` are used in the sentence.
    """
    traces = []
    for index, recorder in enumerate(recorders):
        film, _ = recorder.film()
        traces.append(swarm_dots(index, film, names[index], _FLAT_BOX))

    leaves_box = any(share.outside.value for share in shares)
    sentence = _describe_shares_in_middle(shares, short_names, leaves_box)
    layout = swarm_layout(names, _REACH_OUTSIDE_FLAT if leaves_box else _REACH_INSIDE)
    for index, recorder in enumerate(recorders):
        layout["shapes"].append(_outline(index, CENTRE_REACH * _FLAT_BOX, "dash"))
        if recorder.on_noise:
            sentence += f" {short_names[index]} gives up on Flat, so it is shown on pure noise."
        start_range = (recorder.recipe.start_low, recorder.recipe.start_high)  # as shares of each coordinate's range
        if start_range != (0, 1):
            start_box = 2 * np.outer(start_range, [1, 1]) - 1  # its two corners, in Flat's coordinates from −1 to 1
            layout["shapes"].append(_outline(index, start_box, "dot"))
            sentence += f" {short_names[index]} starts in the dotted box."
    return Chart("Particles on Flat", sentence, traces, layout)


def _describe_shares_in_middle(shares: Sequence[PositionShares], names: Sequence[str], leaves_box: bool) -> str:
    """Set each optimiser's share of positions in the middle of Flat against that of a search with no preference."""
    fair_share = format_percent(CENTRE_REACH**2)
    measured = [f"{format_percent(share.centre.value)} for {name}" for share, name in zip(shares, names, strict=True)]
    positions = "its positions inside the box" if leaves_box else "its positions"
    return (
        f"No point of Flat is better than another, so a fair search puts {fair_share} of {positions} in the "
        f"dashed middle. Over {FILMED_RUNS} runs, that share is {join_words(measured)}."
    )


def swarms_on_landscape(
    landscape: Landscape,
    films: Sequence[Floats],
    trails: Sequence[Floats],
    names: Sequence[str],
    short_names: Sequence[str],
    real_dimension: int,
) -> Chart:
    """Draw one run of each optimiser over the contours of a problem, with a star at the lowest point.

    Each sequence has an item for each optimiser. A trail holds the run's best point so far, for each frame of its
    film. The `names` head the panels, and the `short_names` are used in the sentence and in the names of traces.
    The runs that the verdict counts have the `real_dimension`.
    """
    box = np.array([[landscape.x[0], landscape.y[0]], [landscape.x[-1], landscape.y[-1]]])
    contours = _contours(landscape)
    star_noun = "the optimum" if landscape.lowest_is_optimum else "the lowest point of the map"
    traces = []
    for index, (film, trail) in enumerate(zip(films, trails, strict=True)):
        on_panel = panel_axes(index)
        trail_name = f"{short_names[index]}, best so far"
        trail_x, trail_y = trail.T
        traces.append(contours | on_panel | {"name": "contours", "meta": {"decoration": True}})
        traces.append(swarm_dots(index, film, names[index], box))
        traces.append(line(trail_x, trail_y, trail_name, series_colour(index), 2, meta={"trail": True}, **on_panel))
        if landscape.lowest_point is not None:
            traces.append(star(index, landscape.lowest_point, f"{star_noun} ({short_names[index]})"))

    layout = swarm_layout(names, reach_for(films, box), box)
    sentence = f"{_describe_stand_in(real_dimension)} {_describe_trails(landscape, trails, short_names)}"
    return Chart(f"Particles on {landscape.label}", sentence, traces, layout)


def _contours(landscape: Landscape) -> Trace:
    """Draw grey contour lines. The heights run from 0 to 1, and their cube root puts more lines in the low ground."""
    ground_colour = translucent(GREY, 0.07)
    return {
        "type": "contour",
        "x": landscape.x,
        "y": landscape.y,
        "z": np.cbrt(landscape.heights).round(4),
        "hoverinfo": "skip",
        "colorscale": [[0, ground_colour], [1, ground_colour]],
        "showscale": False,
        "contours": {"start": 0.15, "end": 0.96, "size": 0.1},
        "line": {"color": translucent(GREY, 0.7)},
    }


def _describe_stand_in(real_dimension: int) -> str:
    """Say how the runs on the map differ from those that the verdict counts."""
    if real_dimension > 2:
        return f"This is an easier 2D version, not the {real_dimension}D runs of the verdict."
    if real_dimension == 1:
        return "This is a 2D version, not the 1D runs of the verdict."
    return "These are short runs made for this picture, not the runs of the verdict."


def _describe_trails(landscape: Landscape, trails: Sequence[Floats], names: Sequence[str]) -> str:
    """Explain the trails and the star. If the optimum is known, say how far from it each run ends."""
    opening = "Each line follows the best point so far."
    if landscape.lowest_point is None:
        if np.isnan(landscape.heights).all():
            return f"{opening} The problem has no value at any point of the map."
        return f"{opening} The map is level."
    if not landscape.lowest_is_optimum:
        points = landscape.heights.size
        return f"{opening} ★ is the lowest of the map's {points:,} points; the optimum may lie between them."
    distances = []
    for trail, name in zip(trails, names, strict=True):
        distance = math.dist(trail[-1], landscape.lowest_point)
        distances.append(f"{format_number(distance, 2)} for {name}")
    return f"{opening} Its last distance from the optimum ★ is {join_words(distances)}."
