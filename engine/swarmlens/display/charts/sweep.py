"""A sweep as a curve, a heat map, or a heat map for each value of its further axes."""

import itertools
import math

import numpy as np

from swarmlens.analysis.one_problem.race import Race
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, ResultScale, dots, plotly_text, series_colour
from swarmlens.problems.identity import name_of_identity
from swarmlens.stats.estimates import Estimate
from swarmlens.studies.axes import axis_title, describe, format_axis_value
from swarmlens.studies.plan import Plan

MAX_FACETS = 24
_HUE = series_colour(2)
_LABELLED = 130  # cells; more leave no room for their figures


def sweep_charts(plan: Plan, race: Race, criterion: str) -> list[Chart]:
    names = list(plan.axes)
    if len(names) == 1:
        return [_curve(plan, race, criterion)]
    grid = np.arange(len(plan.cells)).reshape(*map(len, list(plan.axes.values())[:2]), -1)
    facets = itertools.product(*list(plan.axes.values())[2:])
    titles = [describe(dict(zip(names[2:], values, strict=True))) for values in facets]
    return [_map(plan, race, criterion, grid[:, :, index], title) for index, title in enumerate(titles[:MAX_FACETS])]


def _axis(plan: Plan, index: int) -> dict[str, object]:
    name, values = list(plan.axes.items())[index]
    simulated = "q" in plan.axes.get("rng", [plan.base.get("rng")]) and "bits_sha256" not in plan.base
    title = axis_title(name) + " (q is simulated)" * (simulated and name in ("rng", "q_bits"))
    code = plan.base.get({"problem": "function", "optimiser": "optimiser_code"}.get(name, ""))
    ticks = [
        name_of_identity(code) if code and value == "python" else format_axis_value(name, value) for value in values
    ]
    return draw.category_axis(ticks, title={"text": plotly_text(title), "standoff": 6})


def _curve(plan: Plan, race: Race, criterion: str) -> Chart:
    found, out = race.estimates(criterion), ~np.array(race.still_in_race(criterion))
    scale, at = ResultScale([each.value for each in found]), np.arange(len(found))
    placed = [Estimate(*scale(each)) for each in found]
    traces = [
        draw.error_bars(at, placed, "with its interval", _HUE, mode="lines+markers"),
        dots(at[out], np.array(placed)[out, 0], "out of the race", GREY, 13, "x"),
    ]
    y = draw.share_axis() if criterion == "success" else scale.axis(CRITERIA[criterion].title.lower())
    return Chart(
        CRITERIA[criterion].title, _spread(race, criterion, at.tolist()), traces, {"xaxis": _axis(plan, 0), "yaxis": y}
    )


def _map(plan: Plan, race: Race, criterion: str, grid: np.typing.NDArray[np.int_], facet: str) -> Chart:
    title, _, show, sign = CRITERIA[criterion]
    found, standing, cells = race.estimates(criterion), race.still_in_race(criterion), grid.ravel().tolist()
    values = np.array([each.value for each in found])
    scale = ResultScale(values)
    merit = -sign * (np.log(scale(values)) if scale.log and criterion != "success" else values)
    finite = merit[np.isfinite(merit)]
    low, span = (finite.min(), np.ptp(finite) or 1.0) if len(finite) and criterion != "success" else (0.0, 1.0)
    x, y = np.indices(grid.shape).reshape(2, -1)
    labels, hovers = [], []
    for index in cells:
        each = found[index]
        ends = "" if math.isnan(each.low) else f"{show(each.low).removesuffix(' %')} to {show(each.high)}"
        value = f"<b>{show(each.value)}</b>" if standing[index] else show(each.value)
        labels.append(value + (f'<br><span style="font-size:11px">{ends}</span>' if max(grid.shape) <= 7 else ""))
        hovers.append(
            f"{plotly_text(race.sides[index].name)}<br>{value} ({ends or 'no interval'}), {len(race.sides[index]):,} runs"
        )
    rivals = not all(standing)
    framed = np.array(standing)[cells] & rivals
    words = {
        "mode": "text" if len(cells) <= _LABELLED else "none",
        "text": labels,
        "hovertext": hovers,
        "hoverinfo": "text",
    }
    traces = [
        *draw.heat_map_cells(x, y, 1.0, 0.6 * np.clip((merit[cells] - low) / span, 0, 1), _HUE),
        draw.squares(x[framed], y[framed], 0.93, GREY, 3),
        dots(x, y, title, _HUE, customdata=np.array(found)[cells], meta={"exact": "z"}, **words),
    ]
    sentence = (
        "More colour is better"
        + ("; framed cells are still in the race. " if rivals else ". ")
        + _spread(race, criterion, cells)
    )
    layout = {"xaxis": _axis(plan, 0), "yaxis": _axis(plan, 1), "showlegend": False}
    return Chart(f"{title}: {facet}" if facet else title, sentence, traces, layout)


def _spread(race: Race, criterion: str, cells: list[int]) -> str:
    show, runs = CRITERIA[criterion].format_value, sorted(len(race.sides[index]) for index in cells)
    values = [value for index in cells if not math.isnan(value := race.estimates(criterion)[index].value)]
    if not values:
        return "No runs yet."
    each = f"{runs[0]:,}" if runs[0] == runs[-1] else f"{runs[0]:,} to {runs[-1]:,}"
    return f"From {show(min(values))} to {show(max(values))}, on {each} runs a cell."
