"""Charts that set the best of N runs against their mean (Birattari and Dorigo)."""

import numpy as np

from swarmlens.analysis.one_problem.best_of_n import (
    ReportsByStudySize,
    best_runs,
    chances_of_better_best,
    established_order_by_mean,
)
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_number, format_percent, join_words, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, ResultScale, dots, line, series_colour
from swarmlens.display.reports.document import Table
from swarmlens.teaching.wording import format_chance


def drift(reports: ReportsByStudySize, colour: str) -> Chart:
    """Draw what a study reports as its number of runs N grows: its mean stays put, while its best run drifts down."""
    sizes = reports.sizes
    scale = ResultScale(reports.means, reports.bests)
    traces = []
    for name, estimates, curve_colour in (("mean of N", reports.means, colour), ("best of N", reports.bests, GREY)):
        average, low, high = np.array(estimates).T
        traces += draw.band(sizes, scale(low), scale(high), name, curve_colour)
        true_values = scale.true_values("y", average)
        traces.append(line(sizes, scale(average), name, curve_colour, mode="lines+markers", **true_values))

    mean = format_number(reports.means[0].value, 3)  # studies of one run leave no run over
    last_best = format_number(reports.bests[-1].value, 3)
    sentence = (
        f"The mean of all runs is {mean}, and the best of {sizes[-1]:,} is {last_best} on average. The shading holds "
        "the middle 80 % of studies. A few bad studies can pull a line, which is their average, out of it."
    )
    layout = {"xaxis": draw.count_axis("N"), "yaxis": scale.axis("error")}
    return Chart("What a study of N runs reports", sentence, traces, layout)


def variance(reports: ReportsByStudySize, colour: str) -> Chart:
    """Draw how much the means of studies of N runs vary, beside the σ²/N that theory predicts."""
    sizes = reports.sizes
    measured = reports.variances
    predicted = reports.predicted_variances
    sentence = (
        f"The means of studies of {pluralise(sizes[-1], 'run')} have a variance of {format_number(measured[-1], 2)}. "
        f"Theory's σ²/N gives {format_number(predicted[-1], 2)}, where σ² is the variance of single runs."
    )
    scale = ResultScale(measured, predicted, log_above_ratio=8)
    traces = [
        dots(sizes, scale(measured), "measured", colour, 9, **scale.true_values("y", measured)),
        line(sizes, scale(predicted), "σ²/N", GREY, 2, "dash", **scale.true_values("y", predicted)),
    ]
    y_axis = scale.axis("variance")
    return Chart("Variance of the mean", sentence, traces, {"xaxis": draw.count_axis("N"), "yaxis": y_axis})


def best_result_table(comparison: Comparison, n: int, study: int) -> Table:
    """Return the table of best results that one study of `n` runs a side would print, beside the means of all runs.

    The runs are cut into many such studies, and `study` picks one, counted from 1.
    """
    best = {side: float(by_study[study - 1]) for side, by_study in best_runs(comparison, n).items()}
    is_tie = len(set(best.values())) == 1
    winner = None if is_tie else min(best, key=lambda side: best[side])
    tolerance = comparison.tolerance
    solved = [side for side, value in best.items() if tolerance is not None and value <= tolerance]

    rows = []
    for side, value in best.items():
        result = "solved" if side in solved else format_number(value)
        if value == np.inf and side.infeasible_count:
            result = "infeasible"
        if side is winner:
            result += " ★"
        mean = format_number(side.mean_value, 3)
        if side.infeasible_count:
            mean = f"{format_percent(side.feasible_share)} feasible: {mean}"
        rows.append([side.sample.title, result, mean])

    if winner:
        caption = f"The winner of this table is {winner.name}, whose mean is {_describe_mean(comparison, winner)}."
    elif len(solved) == len(best):
        caption = "This table is a tie: both have solved the problem."
    else:
        caption = "This table is a tie."
    return Table(["", f"Best of {n}", f"Mean of all {len(comparison.sides[0]):,} runs"], rows, caption)


def _describe_mean(comparison: Comparison, side: Side) -> str:
    """Say how one side's mean compares with the other's, in words that follow "its mean is"."""
    order = established_order_by_mean(comparison)
    if not order:
        return "not shown to be better or worse by an amount that matters"
    return "the better" if side is order[0] else "the worse"


def cheating(comparison: Comparison, n: int) -> Chart:
    """Draw each side's chance of having the better best run, against the number of runs N. A line marks N = `n`."""
    means_differ = bool(established_order_by_mean(comparison))
    traces = []
    wins = []
    total_chance = 0.0
    for index, side in enumerate(comparison.sides):
        chances = chances_of_better_best(comparison, side, n)  # by N
        name = f"{side.name}, with {_describe_mean(comparison, side)} mean" if means_differ else side.name
        traces.append(line(list(chances), list(chances.values()), name, series_colour(index), mode="lines+markers"))
        wins.append(f"{side.name} wins {format_chance(chances[n])}")
        total_chance += chances[n]

    sentence = f"Of all tables of the best of {n} that these runs can fill, {join_words(wins)}."
    if total_chance < 0.9995:  # the percentages, as they are rounded, fall short of 100
        sentence += " The rest are ties."
    layout = {
        "xaxis": draw.count_axis("N"),
        "yaxis": draw.share_axis("chance to win the table"),
        "shapes": [draw.reference_line("x", n)],
    }
    return Chart("Who wins the table as N grows", sentence, traces, layout)
