"""The small pictures of a card, and a claim's one chart."""

import numpy as np

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.conditions import AGAIN, FIRST
from swarmlens.analysis.examining.sampling_bias import Look
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.swarms.positions import CENTRE_REACH
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_percent
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, Trace, dots, series_colour, translucent

HUES = {"passed": series_colour(2), "flagged": series_colour(3), "not checked": GREY}
_MOST_DOTS = 1_500
_SMALL = {"showlegend": False, "margin": {"l": 4, "r": 14, "t": 2, "b": 4}}


def check(card: Card, key: str) -> Chart | None:
    """Every run under the conditions of one check. None if there are none."""
    finding, sentence, _ = card.findings[key]
    strips: dict[str, Floats] = {}
    if key == "budget" and key in card.design.couples and card.own_runs:
        spent = [runs.table["evaluations"] / runs.recipe.budget for runs in card.own_runs.values()]
        strips, along = {"all runs": np.concatenate(spent)}, draw.share_axis("budget spent", range=[-0.02, 1.04])
    elif key == "repeats" and key in card.design.couples:
        strips = {
            name: np.maximum(card.runs[name].errors, SOLVED_ERROR) for name in (FIRST, AGAIN) if len(card.runs[name])
        }
        along = _log("error", strips)
    elif effects := card.effects.get(key):
        by_cost = all(each.measure == "evaluations" for each in effects.values())
        for couple, each in effects.items():
            errors = [np.maximum(card.runs[name].errors, SOLVED_ERROR) for name in couple]
            strips |= zip(couple, (each.before, each.after) if by_cost else errors, strict=True)
        along = _log("evaluations to reach 1e-8" if by_cost else "error", strips)
    if not strips:
        return None
    traces = [_strip(row, name, values, HUES[finding]) for row, (name, values) in enumerate(strips.items())]
    rows = draw.category_axis(list(strips), range=[len(strips) - 0.5, -0.5])
    return Chart(CHECKS[key].question, sentence, traces, _SMALL | {"xaxis": along, "yaxis": rows})


def _log(title: str, strips: dict[str, Floats]) -> dict[str, object]:
    """At least a factor of ten wide, so that no small difference looks large."""
    values = np.log10(np.concatenate([[np.nan], *strips.values()]))
    low, high = (finite.min(), finite.max()) if len(finite := values[np.isfinite(values)]) else (0, 0)
    room = max((1 - (high - low)) / 2, 0.06 * (high - low))
    steps = {"dtick": "D2"} if high - low < 1.2 else {"dtick": max(round((high - low) / 3), 1)}
    return draw.log_axis(title, range=[low - room, high + room], **steps)


def _strip(row: int, name: str, values: Floats, hue: str) -> Trace:
    """A run's place across the strip follows from its number, so that equal strips look equal."""
    values = values[:: -(-len(values) // _MOST_DOTS)]
    return draw.dot_cloud(
        values, row + 0.6 * (np.arange(len(values)) * 0.618 % 1 - 0.5), name, translucent(hue, 0.7), 5
    )


def where_it_looks(found: Look) -> Chart:
    (x, y), (centre, walls, outside) = found.cloud[:: -(-len(found.cloud) // _MOST_DOTS) or 1].T, found.shares
    where = "It gives up on Flat. On pure noise" if found.on_noise else "On Flat"
    sentence = (
        f"{where}, {format_percent(centre.value)} of its points lie in the dashed middle, where blind search puts "
        f"{format_percent(CENTRE_REACH**2)}, and {format_percent(walls.value)} on the walls."
    ) + f" {format_percent(outside.value)} leave the box." * bool(outside.value)
    traces = [
        draw.dot_cloud(x, y, "points", translucent(series_colour(0), 0.5), 2.5),
        draw.squares([0], [0], 2, GREY, 1),
        draw.squares([0], [0], 2 * CENTRE_REACH, GREY, 1.5) | {"line": {"dash": "dash", "color": GREY}},
    ]
    side = {"range": [-1.08, 1.08], "visible": False}
    layout = {"xaxis": draw.axis(**side, constrain="domain"), "yaxis": draw.axis(**side, scaleanchor="x")}
    return Chart("Where does it look?", sentence, traces, _SMALL | layout)


def conditions(claim: Claim) -> Chart:
    a, b = claim.names
    traces = []
    for winner, name, hue, symbol in (
        (0, f"{a} wins", series_colour(0), "circle"),
        (1, f"{b} wins", series_colour(1), "diamond"),
        (None, "no winner", GREY, "circle-open"),
    ):
        if rows := [(at, row) for at, row in enumerate(claim.rows) if row.winner == winner]:
            trace = draw.error_bars([at for at, _ in rows], [row.effect for _, row in rows], name, hue, "x")
            traces.append(trace | {"marker": trace["marker"] | {"symbol": symbol, "size": 11}})
    if claim.by_ratio:
        along, even = draw.log_axis(f"error of {b} ÷ error of {a}"), 1.0
        what = "the ratio of geometric mean errors"
    else:
        along, even, what = draw.share_axis(f"chance that {a} ends better"), 0.5, "the chance of ending better"
    names = [row.name for row in claim.rows]
    traces.append(dots([even], [0], "", "rgba(0,0,0,0)", showlegend=False, hoverinfo="skip", meta={"decoration": True}))
    layout = {"xaxis": along, "yaxis": draw.category_axis(names, range=[len(names) - 0.4, -0.6], showgrid=True)}
    sentence = f"Right of the line, {a} is ahead. Each row changes one thing, and shows {what} with its 95 % interval."
    return Chart(
        "The claim under each condition", sentence, traces, layout | {"shapes": [draw.reference_line("x", even)]}
    )
