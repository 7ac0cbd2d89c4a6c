"""Swarms on the Flat problem (Clerc's Figures 2.1 and 2.2)."""

from collections.abc import Sequence
from typing import Any

from swarmlens.analysis.positions import CENTRE, shares
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import listing, percent
from swarmlens.display.charts.figure import GREY, Chart, axis, colour, dots, text


def panels(names: Sequence[str], reach: float) -> dict[str, Any]:
    """Squares side by side, each with the search space outlined and its name above."""
    layout: dict[str, Any] = {
        "showlegend": False,
        "shapes": [],
        "annotations": [],
        "margin": {"l": 4, "r": 4, "t": 24, "b": 4},
    }
    square = {"range": [-reach, reach], "tickvals": [-1, 0, 1], "showgrid": False, "constrain": "domain"}
    for index, name in enumerate(names):
        n, width = suffix(index), 1 / len(names)
        domain = [index * width + 0.01, (index + 1) * width - 0.01]
        layout[f"xaxis{n}"] = axis(domain=domain, anchor=f"y{n}", **square)
        layout[f"yaxis{n}"] = axis(anchor=f"x{n}", scaleanchor=f"x{n}", showticklabels=index == 0, **square)
        box = {"xref": f"x{n}", "yref": f"y{n}", "x0": -1, "x1": 1, "y0": -1, "y1": 1}
        layout["shapes"].append({"type": "rect", **box, "line": {"color": GREY, "width": 1}})
        place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        layout["annotations"].append({"text": f"<b>{text(name)}</b>", "font": {"color": colour(index)}, **place})
    return layout


def suffix(index: int) -> str:
    return str(index + 1) if index else ""


def swarms(films: Sequence[Floats], names: Sequence[str], title: str = "Particles on Flat") -> Chart:
    """The browser plays a trace whose `meta` gives the size of its swarm."""
    traces, found = [], [shares(frames[1:]) for frames in films]
    for index, (frames, name) in enumerate(zip(films, names, strict=True)):
        x, y = frames.reshape(-1, 2).clip(-1e6, 1e6).round(4).T
        on = {"xaxis": f"x{suffix(index)}", "yaxis": f"y{suffix(index)}"}
        traces.append(dots(x, y, name, colour(index), 3, meta={"swarm": frames.shape[1]}, **on))
    short = [name.partition(":")[0] for name in names]
    centre = listing([f"{percent(each.centre)} ({name})" for each, name in zip(found, short, strict=True)])
    sentence = (
        f"Flat has no better place, yet the middle {percent(CENTRE**2)} of its area holds {centre} of the positions."
    )
    layout = panels(names, 1.7 if any(each.outside for each in found) else 1.06)
    return Chart(title, sentence, traces, layout)
