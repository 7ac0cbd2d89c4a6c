"""A suite at any time: the share of targets that are hit, who leads, and a convergence plot for each problem."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from swarmlens.analysis.many_problems.anytime import AnytimeResults
from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem import profiles
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.base.wording import format_number, join_words, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import SERIES_COLOURS, Chart, Trace, line, plotly_text, series_colour
from swarmlens.display.charts.swarms import panel_axes

MOST_PANELS = 30
_DASHES = ("solid", "dash", "dot", "dashdot")


def chart_makers(suite: SuiteComparison) -> dict[str, Callable[[], Chart]]:
    """Those that it has, by their names."""
    found, anytime = dict[str, Callable[[], Chart]](), suite.anytime
    if anytime.timed_problems:
        found["ecdf"] = partial(ecdf, anytime, len(suite.problems))
        found |= {
            f"ecdf_by_{what}": partial(ecdfs, anytime, what)
            for what in ("dimension", "group")
            if anytime.split_by(what)
        }
        found |= {"lead": partial(lead, anytime)} if len(suite.names) > 1 else {}
    drawn = {
        name: each for name, each in suite.problems.items() if profiles.has_curves(each) and not suite.only_comparison
    }
    pages: dict[str, dict[str, Comparison]] = {}
    for name, each in drawn.items():
        sized = re.search(r"\b\d+D\b", name) if len(drawn) > MOST_PANELS else None
        pages.setdefault(sized[0] if sized else "", {})[name] = each
    for number, (size, problems) in enumerate(pages.items()):
        found[f"convergence_{size}" if number else "convergence"] = partial(convergence, problems, suite.names, size)
    return found


def _curve(x: Any, y: Any, name: str, index: int, width: float = 2.5, **more: Any) -> Trace:
    """Past eight algorithms, the colours come again with dashes."""
    return line(
        x,
        y,
        name,
        series_colour(index),
        width,
        _DASHES[index // len(SERIES_COLOURS) % len(_DASHES)],
        legendgroup=str(index),
        **more,
    )


def _shares(anytime: AnytimeResults, **more: Any) -> list[Trace]:
    traces = []
    for index, (name, (share, low, high)) in enumerate(zip(anytime.names, anytime.curves, strict=True)):
        at, place = ~np.isnan(share), {key: more[key] for key in ("xaxis", "yaxis") if key in more}
        traces += draw.band(
            anytime.grid[at], low[at], high[at], name, series_colour(index), legendgroup=str(index), **place
        )
        traces.append(_curve(anytime.grid[at], share[at], name, index, **more))
    return traces


def _decades(title: str) -> dict[str, Any]:
    return draw.log_axis(title, dtick=1, exponentformat="power", minexponent=4)


def _hit(*parts: AnytimeResults) -> dict[str, Any]:
    """An axis that ends a little above the highest curve."""
    top = max(np.nanmax([*curve.share, *curve.high, 0.1]) for part in parts for curve in part.curves)
    return draw.share_axis("targets hit", range=[0, 0.102 * math.ceil(10 * top)])


def ecdf(anytime: AnytimeResults, problems: int) -> Chart:
    order = np.argsort(-anytime.areas, kind="stable")[:6]
    areas = join_words([f"{anytime.names[index]} {format_number(anytime.areas[index], 2)}" for index in order])
    left_out = problems - len(anytime.timed_problems)
    least = format_number(min(entry.targets[-1] for entry in anytime.timed_problems), 2)
    bands = "with 95 % bands" if anytime.has_bands else "without bands, as one run shows no spread"
    sentence = (
        f"Higher is better: the share of targets, from 100 down to {least}, that runs have hit on "
        f"{pluralise(len(anytime.timed_problems), 'problem')}, {bands}. The areas under the curves are {areas}."
    ) + f" {pluralise(left_out, 'problem')} cannot be timed for every algorithm." * bool(left_out)
    layout = {"xaxis": _decades(anytime.unit), "yaxis": _hit(anytime)}
    return Chart("Targets hit against the budget", sentence, _shares(anytime), layout)


def ecdfs(anytime: AnytimeResults, what: str) -> Chart:
    parts = anytime.split_by(what)
    traces = [
        trace for at, part in enumerate(parts.values()) for trace in _shares(part, showlegend=not at, **panel_axes(at))
    ]
    y = _hit(*parts.values())
    layout = _panels(list(parts), 3, _decades(anytime.unit), lambda at: y)
    firsts = [f"{part.names[int(part.areas.argmax())]} for {name}" for name, part in parts.items()]
    return Chart(f"Targets hit, by {what}", f"The largest area is that of {join_words(firsts)}.", traces, layout)


def lead(anytime: AnytimeResults) -> Chart:
    shares = np.array([curve.share for curve in anytime.curves])
    gaps = shares - shares.mean(axis=0)
    traces = [
        _curve(anytime.grid, gap, name, index)
        for index, (name, gap) in enumerate(zip(anytime.names, gaps, strict=True))
    ]
    spans = [
        {
            "type": "rect",
            "x0": first,
            "x1": last,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"width": 0},
            "layer": "below",
        }
        | {"fillcolor": draw.translucent(series_colour(leaders[0]) if len(leaders) == 1 else draw.GREY, 0.13)}
        for leaders, first, last in anytime.lead.spans
    ]
    y = draw.axis("targets hit, less the average", tickformat="+.0%", zeroline=True)
    return Chart(
        "Who leads at which budget",
        anytime.lead.sentence,
        traces,
        {"xaxis": _decades(anytime.unit), "yaxis": y, "shapes": spans},
    )


def convergence(problems: Mapping[str, Comparison], names: list[str], size: str) -> Chart:
    shown, traces, logs = dict(list(problems.items())[:MOST_PANELS]), [], []
    for at, comparison in enumerate(shown.values()):
        found = profiles.error_profiles(comparison)
        logs.append(not comparison.maximise and all((each.median >= 0).all() for each in found))
        for sample, each in zip(comparison.samples, found, strict=True):
            median = np.where(each.median == 0, SOLVED_ERROR, each.median) if logs[-1] else each.median
            traces.append(
                _curve(
                    each.evaluations,
                    median,
                    sample.name,
                    names.index(sample.name),
                    1.6,
                    showlegend=not at,
                    **panel_axes(at),
                )
            )
    unit = "evaluations" if all(map(profiles.curves_are_in_evaluations, shown.values())) else "step"

    def y(at: int) -> dict[str, Any]:
        return draw.axis(
            "median", type="log" if logs[at] else "linear", nticks=4, exponentformat="power", minexponent=3
        )

    sentence = "The median of the best value so far, on each problem. It ends at the budget."
    sentence += f" The first {MOST_PANELS} of {len(problems):,} are drawn." * (len(problems) > MOST_PANELS)
    layout = _panels(list(shown), 6 if len(shown) > 12 else 4 if len(shown) > 9 else 3, _decades(unit), y)
    return Chart("Convergence" + f" in {size}" * bool(size), sentence, traces, layout)


def _panels(names: list[str], across: int, x: dict[str, Any], y: Callable[[int], dict[str, Any]]) -> dict[str, Any]:
    """Small plots in rows. Only the outer ones name their axes."""
    across = min(across, len(names))
    rows = math.ceil(len(names) / across)
    layout: dict[str, Any] = {"annotations": [], "meta": {"height": 110 + (230 if rows < 3 else 165) * rows}}
    layout |= {"grid": {"rows": rows, "columns": across, "pattern": "independent", "xgap": 0.27, "ygap": 0.34}}
    layout |= {
        "legend": {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top"},
        "margin": {"l": 10, "r": 14, "t": 54, "b": 10},
    }
    for at, name in enumerate(names):
        xref, yref = panel_axes(at).values()
        layout[f"xaxis{xref[1:]}"] = x if at + across >= len(names) else x | {"title": {"text": ""}}
        layout[f"yaxis{yref[1:]}"] = y(at) if at % across == 0 else y(at) | {"title": {"text": ""}}
        place = {"xref": f"{xref} domain", "yref": f"{yref} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        layout["annotations"].append({"text": plotly_text(name[:30]), **place})
    return layout
