"""Swarms on the Flat problem (Clerc's Figures 2.1 and 2.2)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from swarmlens.arrays import Floats
from swarmlens.charts.figure import GREY, Chart, axis, colour, dots, line, rule, shading, text
from swarmlens.recipe import Recipe
from swarmlens.reports.document import Table
from swarmlens.reports.tables import interval
from swarmlens.stats.estimates import ALPHA, wilson
from swarmlens.stats.uniformity import uniformity
from swarmlens.swarms import CENTRE, shares, start_grid
from swarmlens.wording import figure, listing, p_value, percent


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


def density(clouds: Sequence[Floats], names: Sequence[str]) -> Chart:
    """Each cloud holds the positions of several runs."""
    reach = 1.6 if any(shares(cloud).outside for cloud in clouds) else 1.0
    edges = np.linspace(-reach, reach, round(20 * reach) + 1)
    middles, traces, peaks = (edges[1:] + edges[:-1]) / 2, [], []
    for index, (cloud, name) in enumerate(zip(clouds, names, strict=True)):
        counts = np.histogram2d(cloud[:, 1], cloud[:, 0], [edges, edges])[0]
        times = counts / len(cloud) * 4 / (edges[1] - edges[0]) ** 2  # as many as a uniform cloud would put there
        x, y = (grid.ravel() for grid in np.meshgrid(middles, middles))
        on = {"xaxis": f"x{suffix(index)}", "yaxis": f"y{suffix(index)}"}
        traces += shading(x, y, edges[1] - edges[0], np.minimum(times.ravel() / 3, 1), colour(index), **on)
        traces.append(
            dots(x, y, name, colour(index), customdata=times.reshape(-1, 1), meta={"exact": "z"}, visible=False)
        )
        peaks.append(f"{figure(times.max(), 2)} ({name.partition(':')[0]})")
    sentence = f"The fullest cell holds {listing(peaks)} times its fair share of {len(clouds[0]):,} positions."
    return Chart("Density", sentence, traces, panels(names, reach + 0.06))


def marginals(clouds: Sequence[Floats], names: Sequence[str]) -> Chart:
    edges, traces, means = np.linspace(-1, 1, 21), [], []
    for index, (cloud, name) in enumerate(zip(clouds, names, strict=True)):
        short = name.partition(":")[0]
        for d, dash in enumerate(("solid", "dot")):
            heights = np.histogram(cloud[:, d], edges)[0] / len(cloud) * 20
            traces.append(line((edges[1:] + edges[:-1]) / 2, heights, f"{short}, x{d + 1}", colour(index), 2, dash))
        means.append(f"{np.nanmedian(cloud):.2f} ({short})".replace("-", "−"))
    layout = {
        "xaxis": axis("coordinate"),
        "yaxis": axis("times the fair share", rangemode="tozero"),
        "shapes": [rule("y", 1)],
    }
    return Chart(
        "Marginals", f"Uniform would follow the dashed line. The median coordinate is {listing(means)}.", traces, layout
    )


def uniformity_table(recipes: Sequence[Recipe], samples: Sequence[Floats], names: Sequence[str]) -> tuple[Table, str]:
    """The shares and the test of each side's sampled positions, and a sentence on them."""
    rows, said = [], []
    for recipe, positions, name in zip(recipes, samples, names, strict=True):
        test, runs = uniformity(positions, start_grid(recipe)), len(positions)
        spans = [interval(wilson(round(share * runs), runs), percent) for share in shares(positions)]
        rows.append([name, *spans, f"{figure(test.chi_square, 3)} on {test.freedom}"])
        outcome = "is not uniform" if test.p <= ALPHA else "shows no bias that this test can find"
        p = p_value(max(test.p, 1e-300), test.p < 1e-300) if test.p >= 0 else ""
        said.append(f"{name} {outcome} ({p})." if p else f"{name} has too few positions inside to test.")
    header = [
        "",
        f"Near the centre ({percent(CENTRE**2)} of the area)",
        "On the boundary",
        "Outside",
        "χ² and its freedom",
    ]
    caption = (
        f"One position from each of {len(samples[0]):,} independent runs, with Wilson intervals. The test counts those "
        "inside in 20 cells fixed beforehand; with few bits, uniform means uniform on the generator's own grid."
    )
    return Table(header, rows, caption), " ".join(said)
