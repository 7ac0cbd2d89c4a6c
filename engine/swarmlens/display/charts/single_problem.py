"""The charts of one comparison."""

from collections.abc import Callable
from functools import partial

import numpy as np

from swarmlens.analysis.one_problem import profiles
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import runs_dragging_the_mean
from swarmlens.analysis.samples.side import Side
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import (
    Chart,
    ResultScale,
    Trace,
    axis,
    dots,
    line,
    plotly_text,
    series_colour,
    translucent,
)


def chart_makers(comparison: Comparison) -> dict[str, Callable[[], Chart]]:
    """Those that it has, by their names."""
    if not all(np.isfinite(side.values).any() for side in comparison.sides):
        return {}
    found = {"runs": every_run, "histogram": histogram, "success": success_against_tolerance}
    found |= {"convergence": error_against_budget} if profiles.has_curves(comparison) else {}
    return {name: partial(make, comparison) for name, make in found.items()}


def all_charts(comparison: Comparison) -> list[Chart]:
    return [make() for make in chart_makers(comparison).values()]


def every_run(comparison: Comparison) -> Chart:
    """Box plots under all the runs. With two sides, the runs that drag a mean are ringed."""
    sides, traces = comparison.sides, []
    scale = _scale(comparison)
    for index, side in enumerate(sides):
        hue, title, exact = series_colour(index), side.sample.title, scale.true_values("x", side.values)
        height = index + np.random.default_rng(0).uniform(-0.27, 0.27, len(side)).round(3)
        size = 8 if len(side) <= 50 else 5 if len(side) <= 1_000 else 3
        traces += [
            _box(side, index, scale),
            draw.dot_cloud(scale(side.values), height, title, translucent(hue, 0.65), size, showlegend=False, **exact),
            dots(
                scale([side.mean_value]), [index], f"mean of {side.name}", hue, 17, "diamond-open", showlegend=not index
            ),
        ]
        if (
            len(sides) == 2
            and (pair := comparison.pairs[0]).criteria_disagree
            and pair.leaders.get("mean") is pair.other(side)
        ):
            worst = runs_dragging_the_mean(side, pair.other(side), comparison.sign)[:500]
            traces.append(
                dots(scale(side.values[worst]), height[worst], "drags the mean", hue, size + 6, "circle-open")
            )
    sentence = " ".join(
        f"{side.name} spans {format_number(side.values.min(), 3)} to {format_number(side.values.max(), 3)}, median "
        f"{format_number(side.median.value, 3)}."
        for side in sides[:4]
    )
    if hidden := sum(int(np.isinf(side.values).sum()) for side in sides):
        sentence += f" Not drawn: {pluralise(hidden, 'infinite value')}."
    names = draw.category_axis([side.name for side in sides], range=[len(sides) - 0.5, -0.5])
    layout = {"xaxis": scale.axis(_noun(comparison)), "yaxis": names, "meta": {"y": "algorithm"}} | _goal(
        comparison, scale
    )
    return Chart("Every run", sentence, traces, layout)


def histogram(comparison: Comparison) -> Chart:
    scale = _scale(comparison)
    edges, shares = profiles.histogram([scale(side.values) for side in comparison.sides], scale.log)
    traces, fullest = [], []
    for index, (side, heights) in enumerate(zip(comparison.sides, shares, strict=True)):
        outline = {"shape": "hv", "fill": "tozeroy", "fillcolor": translucent(series_colour(index), 0.25)}
        traces.append(line([edges[0], *edges], [0, *heights, 0], side.sample.title, series_colour(index), 2, **outline))
        at = int(heights.argmax())
        start = 0.0 if edges[at] == scale.zero else edges[at]
        fullest.append(
            f"{format_percent(heights[at])} of {side.name}'s runs lie from {format_number(start, 2)} to {format_number(edges[at + 1], 2)}"
        )
    layout = {
        "xaxis": scale.axis(_noun(comparison)),
        "yaxis": axis("share of runs", tickformat=".0%", rangemode="tozero"),
    }
    return Chart(
        "Histogram", f"In the fullest bins, {'; '.join(fullest[:4])}.", traces, layout | _goal(comparison, scale)
    )


def success_against_tolerance(comparison: Comparison) -> Chart:
    (levels, rates), scale = profiles.success_profile(comparison), _scale(comparison)
    traces = [
        line(scale(levels), rate, side.sample.title, series_colour(index), shape="hv", **scale.true_values("x", levels))
        for index, (side, rate) in enumerate(zip(comparison.sides, rates, strict=True))
    ]
    sentence = _who_leads(comparison.sides, -rates, levels, "tolerance")
    if comparison.floor > -np.inf:
        sentence += f" Nothing is known below {format_number(comparison.floor)}, where the runs stopped."
    layout = {"xaxis": scale.axis(f"{_noun(comparison)} that counts as success"), "yaxis": draw.share_axis()}
    return Chart("Success against tolerance", sentence, traces, layout | _goal(comparison, scale, low=True))


def error_against_budget(comparison: Comparison) -> Chart:
    found = profiles.error_profiles(comparison)
    scale, traces = ResultScale(*(each[1:] for each in found)), []
    for index, (side, (spent, low, median, high)) in enumerate(zip(comparison.sides, found, strict=True)):
        traces += draw.band(spent, scale(low), scale(high), side.sample.title, series_colour(index))
        traces.append(
            line(spent, scale(median), side.sample.title, series_colour(index), **scale.true_values("y", median))
        )
    sentence = "Medians, with the middle half of the runs shaded."
    if len({each.evaluations.tobytes() for each in found}) == 1:
        medians = np.array([each.median for each in found])
        sentence += " " + _who_leads(
            comparison.sides, comparison.sign * medians, found[0].evaluations.astype(float), "budget"
        )
    layout = {
        "xaxis": axis("evaluations" if profiles.curves_are_in_evaluations(comparison) else "step"),
        "yaxis": scale.axis(_noun(comparison)),
    }
    settled = np.array([each.high[len(each.high) // 8] for each in found])  # before that, penalties can dwarf all else
    if scale.log and not comparison.maximise and 0 < settled.max() < 1e300:
        layout["yaxis"]["autorangeoptions"] = {"clipmax": 3 * settled.max()}
    return Chart("Error against budget", sentence, traces, layout)


def _who_leads(sides: list[Side], costs: Floats, at: Floats, what: str) -> str:
    if not (leads := profiles.lead_changes(costs)):
        return f"No side is ahead at any {what}."
    (_, first), (turn, last) = leads[0], leads[-1]
    if len(leads) == 1:
        return f"In these runs, {sides[first].name} is ahead or level at every {what}."
    often = "once" if len(leads) == 2 else pluralise(len(leads) - 1, "time")
    return (
        f"The lead changes {often} with the {what}: {sides[first].name} is ahead first, and "
        f"{sides[last].name} from {format_number(at[turn], 3)} on."
    )


def _box(side: Side, index: int, scale: ResultScale) -> Trace:
    finite = side.values[np.isfinite(side.values)]
    five = np.clip(
        [finite.min(), *(side.quantile(q).value for q in (0.25, 0.5, 0.75)), finite.max()], finite.min(), finite.max()
    )
    parts = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), scale(five)[:, None], strict=True))
    style = {
        "line": {"color": series_colour(index), "width": 1.5},
        "fillcolor": translucent(series_colour(index), 0.1),
        "width": 0.66,
    }
    place = {"type": "box", "orientation": "h", "y": [index], "name": plotly_text(side.name), "showlegend": False}
    return place | parts | style


def _scale(comparison: Comparison) -> ResultScale:
    return ResultScale(*(side.values for side in comparison.sides))


def _noun(comparison: Comparison) -> str:
    return "value" if comparison.maximise or comparison.target is not None else "error"


def _goal(comparison: Comparison, scale: ResultScale, low: bool = False) -> dict[str, object]:
    """The line that a run must reach to succeed."""
    tolerance, target = comparison.tolerance, comparison.target
    if tolerance is None or tolerance == comparison.floor:  # no run lies beyond the floor
        return {}
    at = tolerance if target is None else target + comparison.sign * tolerance
    return (
        {}
        if scale.log and scale(at) <= 0
        else {"shapes": [draw.reference_line("x", float(scale(at)), "tolerance", low=low)]}
    )
