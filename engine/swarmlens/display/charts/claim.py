"""The chart of a claim. It has a row for each condition, and a column for each criterion."""

import math
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.examining.claim import Claim, Contender
from swarmlens.analysis.examining.effect import format_size
from swarmlens.base.wording import format_number, format_percent, format_percentage_points, shorten_name
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, Layout, Trace, series_colour

CRITERION_TITLES = {"feasible": "Feasible", "success": "Success", "mean": "Mean", "rank": "Ranks"}
_COLUMN_GAP = 0.05  # as a share of the chart's width
_ROW_PIXELS = 24
_FRAME_PIXELS = 130  # for the legend, the columns' titles and the axes
_OVERHANG = 1.15  # an axis reaches so much further than its last value, to leave room for that mark


class _MarkStyle(NamedTuple):
    """How the chart marks the results that have one winner."""

    legend: str
    colour: str
    symbol: str


def format_lead(claim: Claim, criterion: str, lead: float) -> str:
    """Write A's lead on a criterion in the unit that `describe_leads` explains."""
    if criterion == "rank":
        return format_percent(lead)
    if criterion == "mean" and claim.effect_is_ratio:
        return f"÷ {format_size(1 / lead)}" if 0 < lead < 1 else f"× {format_size(lead)}"
    if criterion == "mean":
        return format_number(lead, 3)
    return f"{'+' if lead > 0 else ''}{format_percentage_points(lead)}"


def describe_leads(claim: Claim) -> str:
    """Say what each column measures."""
    name_of_a, name_of_b = claim.names
    mean = f"Mean is the mean of {name_of_b} minus that of {name_of_a}."
    if claim.effect_is_ratio:
        mean = f"Mean says how many times larger (×) or smaller (÷) the mean error of {name_of_b} is."
    meanings = {
        "feasible": "Feasible is the gap between the shares of runs that meet the constraints, in percentage points.",
        "success": "Success is the gap between the success rates, in percentage points.",
        "mean": mean,
        "rank": f"Ranks is the chance that a run of {name_of_a} ends better.",
    }
    return " ".join(meanings[criterion] for criterion in claim.criteria)


def claim_chart(claim: Claim) -> Chart:
    """Draw each lead as a mark. It lies on the side of whoever is ahead, and has their colour if a test agrees."""
    conditions = [row.name for row in claim.rows]
    layout: Layout = {
        "yaxis": draw.category_axis(conditions, range=[len(conditions) - 0.4, -0.6], showgrid=True),
        "shapes": [],
        "meta": {"height": _FRAME_PIXELS + _ROW_PIXELS * len(conditions)},
    }
    traces: list[Trace] = []
    width = (1 + _COLUMN_GAP) / max(len(claim.criteria), 1)
    for column, criterion in enumerate(claim.criteria):
        suffix = str(column + 1) if column else ""  # Plotly calls its axes x, x2, x3 and so on
        domain = [column * width, min((column + 1) * width - _COLUMN_GAP, 1)]
        layout[f"xaxis{suffix}"] = _criterion_axis(claim, criterion) | {"domain": domain, "anchor": "y", "tickangle": 0}
        layout["shapes"].append(draw.reference_line(f"x{suffix}", claim.tie_of(criterion)))
        traces += [trace | {"xaxis": f"x{suffix}"} for trace in _marks(claim, criterion)]

    legends = set()
    for trace in traces:
        trace["showlegend"] = trace["name"] not in legends
        legends.add(trace["name"])
    sentence = f"Each row changes one thing. Right of a dashed line, {claim.names[Contender.A]} is ahead."
    return Chart("The claim under each change", f"{sentence} {describe_leads(claim)}", traces, layout)


def _leads(claim: Claim, criterion: str) -> list[float]:
    """Return A's lead on a criterion in each row, or NaN where it has none."""
    return [row.criteria[criterion].lead if criterion in row.criteria else math.nan for row in claim.rows]


def _criterion_axis(claim: Claim, criterion: str) -> Layout:
    """Build a column's axis, which has a tie in its middle and a tick at each end."""
    title = CRITERION_TITLES[criterion]
    tie = claim.tie_of(criterion)
    leads = np.array(_leads(claim, criterion))
    leads = leads[np.isfinite(leads)]
    if criterion == "mean" and claim.effect_is_ratio:
        decades = max(math.ceil(np.abs(np.log10(leads)).max(initial=0)), 1)
        ticks = [10.0**-decades, tie, 10.0**decades]
        labels = [f"÷ {format_number(ticks[-1])}", "tie", f"× {format_number(ticks[-1])}"]
        return draw.log_axis(title, range=[-_OVERHANG * decades, _OVERHANG * decades], tickvals=ticks, ticktext=labels)

    reach = {"rank": 0.5, "mean": np.abs(leads).max(initial=0) or 1.0}.get(criterion, 1.0)
    ticks = [tie - reach, tie, tie + reach]
    labels = [format_lead(claim, criterion, ticks[0]), "tie", format_lead(claim, criterion, ticks[-1])]
    return draw.axis(title, range=[tie - _OVERHANG * reach, tie + _OVERHANG * reach], tickvals=ticks, ticktext=labels)


def _marks(claim: Claim, criterion: str) -> list[Trace]:
    """Draw one column: a trace for A's wins, one for B's, and one for the rest, where there are any."""
    name_of_a, name_of_b = map(shorten_name, claim.names)
    styles = {
        Contender.A: _MarkStyle(f"{name_of_a} wins", series_colour(Contender.A), "circle"),
        Contender.B: _MarkStyle(f"{name_of_b} wins", series_colour(Contender.B), "diamond"),
        None: _MarkStyle("could be luck" if claim.outcome else "not tested", GREY, "circle-open"),
    }
    results = {place: row.criteria[criterion] for place, row in enumerate(claim.rows) if criterion in row.criteria}
    traces = []
    for winner, style in styles.items():
        places = [place for place, result in results.items() if result.winner is winner]
        if places:
            leads = [results[place].lead for place in places]
            hover = {"text": [format_lead(claim, criterion, lead) for lead in leads], "hoverinfo": "text+name"}
            trace = draw.dots(leads, places, style.legend, style.colour, 11, style.symbol, **hover)
            traces.append(trace | {"legendgroup": trace["name"]})
    return traces
