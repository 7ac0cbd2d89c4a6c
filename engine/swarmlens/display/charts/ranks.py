"""The rank diagram of several problems."""

from dataclasses import dataclass

import numpy as np

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.base.wording import format_number, pluralise
from swarmlens.display.charts.elements import GREY, Chart, axis, category_axis, dots, line, series_colour
from swarmlens.stats.ranking import critical_difference


@dataclass(frozen=True, eq=False, kw_only=True)
class RankChart(Chart):
    """It also keeps what it shows, for a format that draws it in its own way."""

    ranks: dict[str, float]  # the best first
    bars: list[list[int]]  # by their places among those


def rank_diagram(suite: SuiteComparison) -> RankChart:
    """A row an algorithm, the best on top. A bar joins those whose rows it has a knot on."""
    order, bars = (
        np.argsort(suite.mean_ranks, kind="stable").tolist(),
        suite.indistinguishable_groups if suite.is_planned else [],
    )
    label = {"mode": "markers+text", "textposition": "middle right", "cliponaxis": False}
    traces = []
    for row, index in enumerate(order):
        rank = suite.mean_ranks[index]
        traces.append(dots([rank], [row], suite.names[index], series_colour(index), 13, text=[f" {rank:.2f}"], **label))
    for number, bar in enumerate(bars):
        knots = {"mode": "lines+markers", "marker": {"size": 10}, "xaxis": "x2", "hoverinfo": "skip"}
        traces.append(
            line([number] * len(bar), [order.index(index) for index in bar], f"bar {number + 1}", GREY, 4, **knots)
        )
    joined = (
        f"the control and those not shown to differ from {suite.control}"
        if suite.control
        else "algorithms with no significant pair among them"
    )
    sentence = f"Mean ranks over {pluralise(len(suite.costs), 'problem')}; 1 is the best. "
    if bars:
        sentence += f"{pluralise(len(bars), 'bar')} at the right: the knots on one mark {joined}."
    elif suite.is_planned:
        sentence += "No bar: every pair that was tested differs."
    if suite.post_hoc == "nemenyi":
        sentence += f" The critical difference is {format_number(critical_difference(*suite.costs.shape), 3)}."
    layout = {
        "xaxis": axis("mean rank", range=[0.8, len(order) + 0.3], domain=[0, 0.82]),
        "xaxis2": {"domain": [0.85, 1], "range": [-0.7, max(len(bars), 4) - 0.3], "visible": False, "fixedrange": True},
        "yaxis": category_axis([suite.names[index] for index in order], range=[len(order) - 0.5, -0.5], showgrid=True),
        "showlegend": False,
        "meta": {"y": "algorithm", "height": max(110 + 30 * len(order), 240)},
    }
    ranks, rows = (
        {suite.names[at]: float(suite.mean_ranks[at]) for at in order},
        [sorted(map(order.index, bar)) for bar in bars],
    )
    return RankChart("Ranks across the problems", sentence.strip(), traces, layout, ranks=ranks, bars=rows)
