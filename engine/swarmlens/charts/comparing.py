"""The charts of one comparison."""

import numpy as np

from swarmlens.arrays import Floats
from swarmlens.charts.figure import (
    Chart,
    Scale,
    Trace,
    axis,
    band,
    category_axis,
    cloud,
    colour,
    dots,
    faint,
    line,
    rule,
    share_axis,
    text,
    thinned,
)
from swarmlens.flight import checkpoints
from swarmlens.judging.comparison import Comparison
from swarmlens.judging.notes import dragging
from swarmlens.judging.sample import Side
from swarmlens.stats.estimates import column_quantiles
from swarmlens.wording import count, figure, percent


def all_charts(comparison: Comparison) -> list[Chart]:
    if not all(np.isfinite(side.values).any() for side in comparison.sides):
        return []
    charts = [every_run(comparison), histogram(comparison), success_against_tolerance(comparison)]
    return [chart for chart in (*charts, error_against_budget(comparison)) if chart]


def every_run(comparison: Comparison) -> Chart:
    """Box plots under all the runs. With two sides, the runs that drag a mean are ringed."""
    sides, traces = comparison.sides, []
    scale = _scale(comparison)
    for index, side in enumerate(sides):
        hue, title = colour(index), side.sample.title
        height = index + np.random.default_rng(0).uniform(-0.27, 0.27, len(side)).round(3)
        size = 8 if len(side) <= 50 else 5 if len(side) <= 1_000 else 3
        traces += [
            _box(side, index, scale),
            cloud(
                scale(side.values),
                height,
                title,
                faint(hue, 0.65),
                size,
                showlegend=False,
                **scale.exact("x", side.values),
            ),
            dots(scale([side.average]), [index], "mean", hue, 17, "diamond-open", showlegend=index == 0),
        ]
        if (
            len(sides) == 2
            and (pair := comparison.pairs[0]).criteria_disagree
            and pair.leaders.get("mean") is pair.other(side)
        ):
            worst = dragging(side, pair.other(side), comparison.sign)[:500]
            traces.append(
                dots(scale(side.values[worst]), height[worst], "drags the mean", hue, size + 6, "circle-open")
            )
    sentence = " ".join(
        f"{side.name} spans {figure(side.values.min(), 3)} to {figure(side.values.max(), 3)}, median "
        f"{figure(side.median.value, 3)}."
        for side in sides[:4]
    )
    if hidden := sum(int(np.isinf(side.values).sum()) for side in sides):
        sentence += f" Not drawn: {count(hidden, 'infinite value')}."
    names = category_axis([side.name for side in sides], range=[len(sides) - 0.5, -0.5])
    return Chart(
        "Every run",
        sentence,
        traces,
        {"xaxis": scale.axis(_noun(comparison)), "yaxis": names} | _goal(comparison, scale),
    )


def histogram(comparison: Comparison) -> Chart:
    scale = _scale(comparison)
    placed = [scale(side.values[np.isfinite(side.values)]) for side in comparison.sides]
    low, high = min(map(np.min, placed)), max(map(np.max, placed))
    if low == high:
        low, high = (low / 2, low * 2) if low > 0 else (low * 2 - 1, low / 2 + 1)
    bins = int(np.clip(2 * max(map(len, placed)) ** 0.5, 8, 40))
    steps = np.linspace(0, 1, bins + 1)
    edges = np.geomspace(low, high, bins + 1) if scale.log else np.maximum.accumulate(low * (1 - steps) + high * steps)
    traces, fullest = [], []
    for index, (side, values) in enumerate(zip(comparison.sides, placed, strict=True)):
        places = (np.searchsorted(edges, values, "right") - 1).clip(0, bins - 1)
        heights = np.bincount(places, minlength=bins) / len(side)
        outline = {"shape": "hv", "fill": "tozeroy", "fillcolor": faint(colour(index), 0.25)}
        traces.append(line([edges[0], *edges], [0, *heights, 0], side.sample.title, colour(index), 2, **outline))
        at = int(heights.argmax())
        start = 0.0 if edges[at] == scale.zero else edges[at]
        fullest.append(
            f"{percent(heights[at])} of {side.name}'s runs lie from {figure(start, 2)} to {figure(edges[at + 1], 2)}"
        )
    layout = {
        "xaxis": scale.axis(_noun(comparison)),
        "yaxis": axis("share of runs", tickformat=".0%", rangemode="tozero"),
    }
    return Chart(
        "Histogram", f"In the fullest bins, {'; '.join(fullest[:4])}.", traces, layout | _goal(comparison, scale)
    )


def success_against_tolerance(comparison: Comparison) -> Chart:
    sign, scale = comparison.sign, _scale(comparison)
    pooled = np.unique(np.concatenate([sign * side.values[np.isfinite(side.values)] for side in comparison.sides]))
    levels = pooled[thinned(len(pooled), 600)]
    rates = np.array(
        [np.searchsorted(np.sort(sign * side.values), levels, "right") / len(side) for side in comparison.sides]
    )
    traces = [
        line(
            scale(sign * levels), rate, side.sample.title, colour(index), shape="hv", **scale.exact("x", sign * levels)
        )
        for index, (side, rate) in enumerate(zip(comparison.sides, rates, strict=True))
    ]
    sentence = _who_leads(comparison.sides, -rates, sign * levels, "tolerance")
    if comparison.floor > -np.inf:
        sentence += f" Nothing is known below {figure(comparison.floor)}, where the runs stopped."
    layout = {"xaxis": scale.axis(f"{_noun(comparison)} that counts as success"), "yaxis": share_axis()}
    return Chart("Success against tolerance", sentence, traces, layout | _goal(comparison, scale, low=True))


def error_against_budget(comparison: Comparison) -> Chart | None:
    """None unless all sides are our own runs."""
    own = [side.sample.runs for side in comparison.sides if side.sample.runs is not None]
    if len(own) < len(comparison.sides):
        return None
    quartiles = [column_quantiles(np.maximum(runs.error_curves, comparison.floor), [0.25, 0.5, 0.75]) for runs in own]
    scale, traces = Scale(*quartiles), []
    for index, (side, runs, (low, median, high)) in enumerate(zip(comparison.sides, own, quartiles, strict=True)):
        spent, title = checkpoints(runs.recipe.budget), side.sample.title
        traces += band(spent, scale(low), scale(high), title, colour(index))
        traces.append(line(spent, scale(median), title, colour(index), **scale.exact("y", median)))
    sentence = "Medians, with the middle half of the runs shaded."
    if len({runs.recipe.budget for runs in own}) == 1:
        medians = np.array([each[1] for each in quartiles])
        sentence += " " + _who_leads(
            comparison.sides, medians, checkpoints(own[0].recipe.budget).astype(float), "budget"
        )
    layout = {"xaxis": axis("evaluations"), "yaxis": scale.axis("error")}
    settled = np.array([each[2, each.shape[1] // 8] for each in quartiles])  # before that, penalties can dwarf all else
    if scale.log and 0 < settled.max() < 1e300:
        layout["yaxis"]["autorangeoptions"] = {"clipmax": 3 * settled.max()}
    return Chart("Error against budget", sentence, traces, layout)


def _who_leads(sides: list[Side], costs: Floats, at: Floats, what: str) -> str:
    """`costs` has a row a side, and the lowest leads. This describes, and names no winner."""
    alone = np.flatnonzero((costs == costs.min(axis=0)).sum(axis=0) == 1)
    leaders = costs.argmin(axis=0)[alone]
    if not len(leaders):
        return f"No side is ahead at any {what}."
    changes = np.flatnonzero(np.diff(leaders))
    first, last = sides[leaders[0]].name, sides[leaders[-1]].name
    if not len(changes):
        return f"In these runs, {first} is ahead or level at every {what}."
    turn = figure(at[alone[changes[-1] + 1]], 3)
    return (
        f"The lead changes {count(len(changes), 'time')} with the {what}: {first} is ahead first, and {last} "
        f"from {turn} on."
    )


def _box(side: Side, index: int, scale: Scale) -> Trace:
    finite = side.values[np.isfinite(side.values)]
    five = np.clip(
        [finite.min(), *(side.quantile(q).value for q in (0.25, 0.5, 0.75)), finite.max()], finite.min(), finite.max()
    )
    parts = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), scale(five)[:, None], strict=True))
    style = {"line": {"color": colour(index), "width": 1.5}, "fillcolor": faint(colour(index), 0.1), "width": 0.66}
    return {
        "type": "box",
        "orientation": "h",
        "y": [index],
        "name": text(side.name),
        "showlegend": False,
        **parts,
        **style,
    }


def _scale(comparison: Comparison) -> Scale:
    return Scale(*(side.values for side in comparison.sides))


def _noun(comparison: Comparison) -> str:
    return "value" if comparison.maximise or comparison.target is not None else "error"


def _goal(comparison: Comparison, scale: Scale, low: bool = False) -> dict[str, object]:
    """The line that a run must reach to succeed."""
    tolerance, target = comparison.tolerance, comparison.target
    if tolerance is None or tolerance == comparison.floor:  # no run lies beyond the floor
        return {}
    at = tolerance if target is None else target + comparison.sign * tolerance
    return {} if scale.log and scale(at) <= 0 else {"shapes": [rule("x", float(scale(at)), "tolerance", low=low)]}
