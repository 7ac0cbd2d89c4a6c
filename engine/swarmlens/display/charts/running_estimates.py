"""Charts of how estimates change as runs are added. They grow while the engine works.

A *confidence sequence* is a band around a running success rate that keeps its level however often one looks at it.
A *gap* is the difference between two sides' estimates, with the sign that makes it positive when the first is ahead.
"""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.one_problem.profiles import running_leads
from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import format_percent, join_words, pluralise, round_slider_values
from swarmlens.display.charts.elements import (
    GREY,
    REVERSAL_COLOUR,
    Chart,
    Layout,
    Trace,
    axis,
    band,
    line,
    plotly_text,
    series_colour,
    share_axis,
    translucent,
)
from swarmlens.stats.sequential import confidence_sequence, thinned_indices, true_stretches

_EARLIER_SEED_OPACITY = 0.3
_GAP_FILL_OPACITY = 0.55
_GAP_LINE_COLOUR = "#6b7280"
_STRETCH_OPACITY = 0.22
_MAX_UNSETTLED_RUNS = 10  # up to this many first runs are ignored when an axis gets its range
_HEADROOM = 1.3  # an axis reaches this multiple of the largest settled gap
_LARGEST_DRAWN_GAP = 1e299  # above this, the range of the axis could overflow

# The chart of mean against success has two plots, one above the other, and a hidden axis that spans both.
_SUCCESS_AXIS = "y"
_MEAN_AXIS = "y2"
_FULL_HEIGHT_AXIS = "y3"


def success_curve(successes: Bools, name: str, colour: str, alpha: float | None) -> list[Trace]:
    """Draw the success rate after each run, over its confidence sequence with the error rate `alpha`.

    If `alpha` is None, there is no band, and the curve is the only trace.
    """
    shown_indices = thinned_indices(len(successes))
    success_counts = np.cumsum(successes)[shown_indices]
    run_counts = shown_indices + 1
    curve = line(run_counts, success_counts / run_counts, name, colour)
    if not alpha:
        return [curve]
    low, high = confidence_sequence(success_counts, run_counts, alpha)
    return [*band(run_counts, low, high, name, colour), curve]


def success_against_runs(comparison: Comparison, total_runs: int, earlier: Sequence[Sequence[Bools]] = ()) -> Chart:
    """Draw each side's running success rate, on an axis that has room for `total_runs`.

    `earlier` has an item for each seed that was tried before, which holds each side's successes. They are drawn faint.
    """
    sides = comparison.sides
    traces = []
    for seed_number, successes_by_side in enumerate(earlier, 1):
        for index, successes in enumerate(successes_by_side):
            name = f"{sides[index].name}, earlier seed {seed_number}"
            colour = translucent(series_colour(index), _EARLIER_SEED_OPACITY)
            (curve,) = success_curve(successes, name, colour, alpha=None)
            traces.append(curve | {"showlegend": False})
    for index, side in enumerate(sides):
        if side.successes is not None:
            alpha = None if side.dependence_reason else comparison.band_alpha  # a band needs independent runs
            traces += success_curve(side.successes, side.sample.title, series_colour(index), alpha)
    layout = {"xaxis": axis("runs", range=[0, total_runs]), "yaxis": share_axis()}
    return Chart("Success rate against runs", _describe_success_rates(comparison), traces, layout)


def _describe_success_rates(comparison: Comparison) -> str:
    """State each side's success rate so far."""
    if comparison.tolerance is None:
        return "No target or threshold is set, so success is left out."
    sides = comparison.sides
    run_count = min(len(side) for side in sides)
    if run_count == 0:
        return "No runs yet."
    rates = join_words([f"{format_percent(side.success_rate.value)} for {side.name}" for side in sides])
    runs = pluralise(run_count, "run")
    if any(len(side) > run_count for side in sides):
        runs = f"at least {runs}"
    sentence = f"After {runs}: {rates}."
    if not all(side.dependence_reason for side in sides):
        sentence += f" The {format_percent(1 - comparison.band_alpha)} bands hold however often you look."
    return sentence


def mean_against_success(comparison: Comparison, total_runs: int) -> Chart:
    """Draw the running gap in success above that in the mean, and shade where the two favour different sides.

    The comparison has two sides. The x axis has room for `total_runs`.
    """
    pair = comparison.pairs[0]
    gaps = running_leads(pair)
    success_gaps = 100 * gaps.success  # in percentage points
    disagrees = gaps.criteria_disagree
    is_reversal = _is_established_reversal(comparison, pair)
    noisy_stretches = true_stretches(disagrees)  # the stretches of runs over which `disagrees` is true
    real_stretches = []
    if is_reversal and noisy_stretches:  # the verdict is about all runs, so it backs only the last stretch
        real_stretches.append(noisy_stretches.pop())

    shown_indices = thinned_indices(len(gaps.mean))
    run_counts = (shown_indices + 1).astype(float)
    success_name = f"success, {pair.a.name} − {pair.b.name} (points)"
    mean_name = f"mean, {pair.b.name} − {pair.a.name}"
    traces = [
        _shaded_stretches(noisy_stretches, "they disagree, which could be luck", GREY),
        _shaded_stretches(real_stretches, "a real reversal", REVERSAL_COLOUR),
        *_gap_curve(run_counts, success_gaps[shown_indices], success_name, _SUCCESS_AXIS),
        *_gap_curve(run_counts, gaps.mean[shown_indices], mean_name, _MEAN_AXIS),
    ]
    sentence = _describe_disagreement(comparison, disagrees, is_reversal)
    layout = _layout_of_gaps(pair, success_gaps, gaps.mean, total_runs)
    return Chart("Mean against success", sentence, traces, layout)


def _is_established_reversal(comparison: Comparison, pair: Pair) -> bool:
    """Say whether one side is shown to succeed more often, and the other is shown to have the better mean."""
    leaders = comparison.established_leaders(pair)
    return "success" in leaders and leaders.get("mean") is pair.other(leaders["success"])


def _describe_disagreement(comparison: Comparison, disagrees: Bools, is_reversal: bool) -> str:
    """Say how often mean and success favour different sides. `disagrees` has an item for each number of runs."""
    if len(disagrees) == 0:
        return "No runs yet."
    if comparison.pairs[0].has_infeasible_runs:
        return "The means are not compared, because some runs never met the constraints."
    if comparison.tolerance is None:
        return "Only the mean is shown, because no target or threshold is set."
    if not disagrees.any():
        return "Mean and success never favour different sides in these runs."
    if is_reversal:
        return "Mean and success favour different sides where the chart is shaded. At the end, that is more than luck."
    share = format_percent(float(disagrees.mean()))
    return f"Mean and success favour different sides {share} of the time (grey). That could be luck."


def _layout_of_gaps(pair: Pair, success_gaps: Floats, mean_gaps: Floats, total_runs: int) -> Layout:
    """Lay out the plot of the gap in success above that of the gap in the mean."""
    zero_line = {"zeroline": True, "zerolinewidth": 1.5, "nticks": 5}
    success_range = _symmetric_range(success_gaps)
    labels = []
    for y_axis in (_SUCCESS_AXIS, _MEAN_AXIS):
        labels += [_ahead_label(y_axis, 0, pair.a.name), _ahead_label(y_axis, 1, pair.b.name)]
    return {
        "showlegend": False,
        "margin": {"l": 10, "r": 14, "t": 10, "b": 10},
        "xaxis": axis("runs", range=[0, total_runs], anchor=_MEAN_AXIS),
        "yaxis": axis("gap in success", ticksuffix=" pt", domain=[0.56, 1], range=success_range, **zero_line),
        "yaxis2": axis("gap in mean", domain=[0, 0.44], range=_symmetric_range(mean_gaps), **zero_line),
        "yaxis3": {"overlaying": "free", "range": [0, 1], "visible": False, "fixedrange": True, "anchor": "x"},
        "annotations": labels,
    }


def _ahead_label(y_axis: str, side_index: int, name: str) -> Layout:
    """Label the half of a plot in which a side is ahead: the top for side 0, and the bottom for side 1."""
    is_top = side_index == 0
    arrow = "▲" if is_top else "▼"
    return {
        "xref": "paper",
        "x": 1,
        "xanchor": "right",
        "yref": f"{y_axis} domain",
        "y": 1 if is_top else 0,
        "text": f'<span style="color:{series_colour(side_index)}">{arrow}</span> {plotly_text(name)} ahead',
    }


def _gap_curve(run_counts: Floats, gaps: Floats, name: str, y_axis: str) -> list[Trace]:
    """Draw a gap as a line, and fill the area between it and zero in the colour of the side that is ahead."""
    x, y = _with_zero_crossings(run_counts, gaps)
    decoration = {"yaxis": y_axis, "fill": "tozeroy", "hoverinfo": "skip", "meta": {"decoration": True}}
    traces = []
    for side_index, half in enumerate([np.maximum(y, 0), np.minimum(y, 0)]):
        fill_colour = translucent(series_colour(side_index), _GAP_FILL_OPACITY)
        traces.append(line(x, half, "", GREY, 0, fillcolor=fill_colour, **decoration))
    traces.append(line(run_counts, gaps, name, _GAP_LINE_COLOUR, 1.5, yaxis=y_axis))
    return traces


def _with_zero_crossings(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Add a point to a curve wherever it crosses zero, so that a fill on either side can end exactly there."""
    before = np.flatnonzero(np.sign(y[:-1]) * np.sign(y[1:]) < 0)
    after = before + 1
    with np.errstate(all="ignore"):
        share_of_step = np.nan_to_num(1 / (1 - y[after] / y[before]))
    crossings = x[before] + share_of_step * (x[after] - x[before])
    return np.insert(x, after, crossings), np.insert(y, after, 0)


def _shaded_stretches(stretches: list[tuple[int, int]], name: str, colour: str) -> Trace:
    """Shade stretches of runs over the chart's full height. Each is the index of its first and of its last run."""
    x = []
    y = []
    for first, last in stretches:
        # The run with index i is drawn at i + 1, and its shade reaches half a run to each side.
        left = first + 0.5
        right = last + 1.5
        x += [left, left, right, right, np.nan]
        y += [0, 1, 1, 0, np.nan]
    fill_colour = translucent(colour, _STRETCH_OPACITY)
    shade = {"yaxis": _FULL_HEIGHT_AXIS, "fill": "toself", "fillcolor": fill_colour, "hoverinfo": "name"}
    return line(x, y, name, colour, 0, meta={"decoration": True}, **shade)


def _symmetric_range(gaps: Floats) -> list[float]:
    """Choose a range around zero that ends at round numbers. It ignores the wild gaps after the first few runs."""
    unsettled_runs = min(len(gaps) // 5, _MAX_UNSETTLED_RUNS)
    sizes = np.abs(gaps[unsettled_runs:])
    largest = sizes[sizes < _LARGEST_DRAWN_GAP].max(initial=0.0)
    least_reach = _HEADROOM * largest if largest else 1.0
    reach = round_slider_values(least_reach, least_reach)[-1]  # rounds it up to a round number
    return [-reach, reach]
