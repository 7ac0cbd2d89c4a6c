"""Swarms side by side: on the Flat problem (Clerc's Figures 2.1 and 2.2), or over a problem's contours."""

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
    Trace,
    axis,
    dots,
    line,
    plotly_text,
    series_colour,
    translucent,
)
from swarmlens.running.tracing import Recorder

_SQUARE = np.array([[-1.0, -1.0], [1.0, 1.0]])
_MARK = "#d6336c"


def panel_axes(index: int) -> dict[str, str]:
    suffix = str(index + 1) if index else ""
    return {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def _outline(index: int, box: Floats, dash: str = "solid") -> dict[str, Any]:
    ((x0, y0), (x1, y1)), (xref, yref) = box.tolist(), panel_axes(index).values()
    corners = {"xref": xref, "yref": yref, "x0": x0, "x1": x1, "y0": y0, "y1": y1}
    return {"type": "rect", **corners, "line": {"color": GREY, "width": 1, "dash": dash}}


def swarm_layout(names: Sequence[str], reach: float, box: Floats = _SQUARE) -> dict[str, Any]:
    """Squares side by side, each with the search space outlined and its name above. A `reach` of 1 shows just that."""
    layout: dict[str, Any] = {"showlegend": False, "shapes": [], "annotations": [], "meta": {"x": "x1", "y": "x2"}}
    layout["margin"] = {"l": 4, "r": 4, "t": 22, "b": 4}
    middle, half, width = box.mean(axis=0), (box[1] - box[0]) / 2, 1 / len(names)

    alike = bool((box[:, 0] == box[:, 1]).all())  # then one axis's numbers serve both

    def along(d: int, **more: Any) -> dict[str, Any]:
        ticks = [box[0, d], middle[d], box[1, d]]
        marks = {"tickvals": ticks, "ticktext": list(map(format_number, ticks)), "ticklabeloverflow": "allow"}
        ends = [middle[d] - reach * half[d], middle[d] + reach * half[d]]
        return axis(range=ends, showgrid=False, ticks="", constrain="domain", **marks, **more)

    for index, name in enumerate(names):
        x, y = panel_axes(index).values()
        domain = [index * width + 0.015 * (index > 0), (index + 1) * width - 0.015 * (index < len(names) - 1)]
        layout[f"xaxis{x[1:]}"] = along(0, domain=domain, anchor=y, showticklabels=not alike)
        layout[f"yaxis{y[1:]}"] = along(
            1, anchor=x, scaleanchor=x, scaleratio=half[0] / half[1], showticklabels=not index
        )
        layout["shapes"].append(_outline(index, box))
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        swatch = f'<span style="color:{series_colour(index)}">●</span>'
        layout["annotations"].append({"name": "panel", "text": f"{swatch} {plotly_text(name)}", **place})
    return layout


def _swarm(index: int, frames: Floats, name: str, span: float = 2) -> Trace:
    """The browser plays a trace whose `meta` gives the size of its swarm, a whole iteration at a time."""
    x, y = frames.reshape(-1, 2).clip(-1e150, 1e150).round(min(5 - math.floor(math.log10(span)), 100)).T
    return dots(x, y, name, series_colour(index), 3, meta={"swarm": frames.shape[1]}, **panel_axes(index))


def swarms_on_flat(
    cameras: Sequence[Recorder], names: Sequence[str], found: Sequence[PositionShares], short_names: Sequence[str]
) -> Chart:
    """One run of each recipe, with what a survey of it has found."""
    traces = [_swarm(index, camera.film()[0], names[index]) for index, camera in enumerate(cameras)]
    centre = join_words(
        [f"{format_percent(each.centre.value)} for {name}" for each, name in zip(found, short_names, strict=True)]
    )
    strays = any(each.outside.value for each in found)
    sentence = (
        f"No point of Flat is better than another, so a fair search puts {format_percent(CENTRE_REACH**2)} of its positions in the "
        f"dashed middle. Over {FILMED_RUNS} runs{', counting those inside the box,' * strays} it is {centre}."
    )
    layout = swarm_layout(names, 1.7 if strays else 1.03)
    for index, camera in enumerate(cameras):
        sentence += f" {short_names[index]} gives up on Flat, so it is shown on pure noise." * camera.on_noise
        layout["shapes"].append(_outline(index, CENTRE_REACH * _SQUARE, "dash"))
        if (start := (camera.recipe.start_low, camera.recipe.start_high)) != (0, 1):
            layout["shapes"].append(_outline(index, 2 * np.outer(start, [1, 1]) - 1, "dot"))
            sentence += f" {short_names[index]} starts in the dotted box."
    return Chart("Particles on Flat", sentence, traces, layout)


def swarms_on_landscape(
    land: Landscape, films: Sequence[Floats], trails: Sequence[Floats], names: Sequence[str], short_names: Sequence[str]
) -> Chart:
    """One run of each side. Its trail is its best point after each iteration."""
    box, traces, said = np.array([[land.x[0], land.y[0]], [land.x[-1], land.y[-1]]]), list[Trace](), []
    contours: Trace = {
        "type": "contour",
        "x": land.x,
        "y": land.y,
        "z": np.cbrt(land.heights).round(4),
        "hoverinfo": "skip",
    }
    contours |= {"colorscale": [[0, translucent(GREY, 0.07)], [1, translucent(GREY, 0.07)]], "showscale": False}
    contours |= {"contours": {"start": 0.15, "end": 0.96, "size": 0.1}, "line": {"color": translucent(GREY, 0.7)}}
    lowest = "the optimum" if land.lowest_is_optimum else "the lowest point of the map"
    for index, (frames, trail, name) in enumerate(zip(films, trails, names, strict=True)):
        on, short = panel_axes(index), short_names[index]
        traces.append(contours | on | {"name": "contours", "meta": {"decoration": True}})
        traces.append(_swarm(index, frames, name, float(np.ptp(box, axis=0).min())))
        traces.append(
            line(trail[:, 0], trail[:, 1], f"{short}, best so far", series_colour(index), 2, meta={"trail": True}, **on)
        )
        if land.lowest_point is not None:
            x, y = land.lowest_point[:, None]
            traces.append(dots(x, y, f"{lowest} ({short})", _MARK, 15, "star", meta={"mark": True}, **on))
            said.append(f"{format_number(float(np.linalg.norm(trail[-1] - land.lowest_point)), 2)} for {short}")
    sentence = "One run each, so this shows how they search and not which is better. The line follows the best point"
    if land.lowest_is_optimum:
        sentence += f"; it ends this far from ★, {lowest}: {join_words(said)}."
    elif said:
        sentence += f". ★ is the lowest of the map's {land.heights.size:,} points; the optimum may lie between them."
    else:
        sentence += ", and the map has no values." if np.isnan(land.heights).all() else ", and the map is level."
    strays = any(((frames < box[0]) | (frames > box[1])).any() for frames in films)
    return Chart(f"Particles on {land.label}", sentence, traces, swarm_layout(names, 1.4 if strays else 1.03, box))
