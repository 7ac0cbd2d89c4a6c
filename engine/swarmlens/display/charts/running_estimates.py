"""Charts that grow while the engine works."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.profiles import running_leads
from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import format_percent, join_words, pluralise, round_slider_values
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import (
    GREY,
    REVERSAL_COLOUR,
    Chart,
    Trace,
    axis,
    line,
    plotly_text,
    series_colour,
    translucent,
)
from swarmlens.stats.sequential import confidence_sequence, thinned_indices, true_stretches


def success_curve(successes: Bools, name: str, hue: str, alpha: float | None) -> list[Trace]:
    """The running rate, over its confidence sequence unless alpha is None."""
    at = thinned_indices(len(successes))
    wins, runs = np.cumsum(successes)[at], at + 1
    bands = draw.band(runs, *confidence_sequence(wins, runs, alpha), name, hue) if alpha else []
    return [*bands, line(runs, wins / runs, name, hue)]


def success_against_runs(comparison: Comparison, goal: int, earlier: Sequence[Sequence[Bools]] = ()) -> Chart:
    """`earlier` holds each side's successes under earlier seeds, which are drawn faint."""
    sides, traces = comparison.sides, []
    alpha = comparison.band_alpha
    for number, old in enumerate(earlier, 1):
        for index, successes in enumerate(old):
            (curve,) = success_curve(
                successes, f"{sides[index].name}, earlier seed {number}", translucent(series_colour(index), 0.3), None
            )
            traces.append(curve | {"showlegend": False})
    for index, side in enumerate(sides):
        if side.successes is not None:
            traces += success_curve(
                side.successes, side.sample.title, series_colour(index), None if side.dependence_reason else alpha
            )
    if comparison.tolerance is None:
        sentence = "No threshold is set, so success is left out."
    elif runs := min(map(len, sides)):
        rates = join_words([f"{format_percent(side.success_rate.value)} for {side.name}" for side in sides])
        sentence = f"After {pluralise(runs, 'run')}: {rates}."
        if not all(side.dependence_reason for side in sides):
            sentence += f" The {format_percent(1 - alpha)} bands hold however often you look."
    else:
        sentence = "No runs yet."
    layout = {"xaxis": axis("runs", range=[0, goal]), "yaxis": draw.share_axis()}
    return Chart("Success rate against runs", sentence, traces, layout)


def mean_against_success(comparison: Comparison, goal: int) -> Chart:
    """Both differences, signed so that up favours the first side."""
    pair = comparison.pairs[0]
    a, b, leads = pair.a, pair.b, running_leads(pair)
    success, mean, split, runs = leads.success, leads.mean, leads.criteria_disagree, len(leads.mean)
    found, shown = true_stretches(split), comparison.established_leaders(pair)
    real = "success" in shown and shown.get("mean") is pair.other(shown["success"])
    grey, supported = (found[:-1], found[-1:]) if real else (found, [])
    at = thinned_indices(runs)
    counts = (at + 1).astype(float)
    traces = [
        _marks(grey, "point different ways, within noise", GREY),
        _marks(supported, "a real reversal", REVERSAL_COLOUR),
        *_lead(counts, 100 * success[at], f"success, {a.name} − {b.name} (points)", "y"),
        *_lead(counts, mean[at], f"mean, {b.name} − {a.name}", "y2"),
    ]
    sentence = "No runs yet." if not runs else "Mean and success never disagree in these runs."
    if runs and comparison.tolerance is None:
        sentence = "Only the mean can be shown."
    elif split.any():
        why = "The last such stretch is real" if real else "Grey could be luck"
        sentence = f"Mean and success disagree at {int(split.sum()):,} of {runs:,} counts. {why}."
    zero = {"zeroline": True, "zerolinewidth": 1.5, "nticks": 5}
    layout = {
        "showlegend": False,
        "margin": {"l": 10, "r": 14, "t": 10, "b": 10},
        "xaxis": axis("runs", range=[0, goal], anchor="y2"),
        "yaxis": axis("gap in success", ticksuffix=" pt", domain=[0.56, 1], range=_reach(100 * success), **zero),
        "yaxis2": axis("gap in mean", domain=[0, 0.44], range=_reach(mean), **zero),
        "yaxis3": {"overlaying": "free", "range": [0, 1], "visible": False, "fixedrange": True, "anchor": "x"},
        "annotations": [_ahead(on, index, side.name) for on in ("y", "y2") for index, side in enumerate((a, b))],
    }
    return Chart("Mean against success", sentence, traces, layout)


def _ahead(on: str, index: int, name: str) -> dict[str, object]:
    """Says in the plot whose half this is."""
    place = {"xref": "paper", "x": 1, "xanchor": "right", "yref": f"{on} domain", "y": 1 - index}
    return place | {
        "text": f'<span style="color:{series_colour(index)}">{"▲▼"[index]}</span> {plotly_text(name)} ahead'
    }


def _lead(runs: Floats, lead: Floats, name: str, on: str) -> list[Trace]:
    """A difference, filled in the colour of whoever it favours."""
    quiet = {"yaxis": on, "fill": "tozeroy", "hoverinfo": "skip", "meta": {"decoration": True}}
    turns = np.flatnonzero(np.sign(lead[:-1]) * np.sign(lead[1:]) < 0)  # a fill ends where the line crosses zero
    with np.errstate(all="ignore"):
        shares = np.nan_to_num(1 / (1 - lead[turns + 1] / lead[turns]))
    at, gap = np.insert(runs, turns + 1, runs[turns] + shares * np.diff(runs)[turns]), np.insert(lead, turns + 1, 0)
    halves = [np.maximum(gap, 0), np.minimum(gap, 0)]
    fills = [
        line(at, half, "", GREY, 0, fillcolor=translucent(series_colour(i), 0.55), **quiet)
        for i, half in enumerate(halves)
    ]
    return [*fills, line(runs, lead, name, "#6b7280", 1.5, yaxis=on)]


def _marks(found: list[tuple[int, int]], name: str, hue: str) -> Trace:
    corners = [(first + 0.5, first + 0.5, last + 1.5, last + 1.5, np.nan) for first, last in found]
    heights = [0, 1, 1, 0, np.nan] * len(found)
    shade = {"yaxis": "y3", "fill": "toself", "fillcolor": translucent(hue, 0.22), "hoverinfo": "name"}
    return line(np.ravel(corners), heights, name, hue, 0, meta={"decoration": True}, **shade)


def _reach(lead: Floats) -> list[float]:
    """A range about zero that the wild first few runs do not decide."""
    settled = np.abs(lead[min(len(lead) // 5, 10) :])
    most = 1.3 * settled[settled < 1e299].max(initial=0.0) or 1.0
    reach = round_slider_values(most, most)[-1]
    return [-reach, reach]
