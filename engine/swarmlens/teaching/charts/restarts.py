"""The best of N runs against their mean (Birattari and Dorigo)."""

import numpy as np

from swarmlens.analysis.one_problem.best_of_n import (
    ReportsByStudySize,
    best_runs,
    chances_of_better_best,
    established_order_by_mean,
)
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.base.wording import format_number, format_percent, join_words, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, ResultScale, axis, dots, line, series_colour
from swarmlens.display.reports.document import Table


def drift(found: ReportsByStudySize, hue: str) -> Chart:
    sizes, traces = found.sizes, []
    scale = ResultScale(found.means, found.bests)
    for name, spans, tint in (("mean of N", found.means, hue), ("best of N", found.bests, GREY)):
        average, low, high = np.array(spans).T
        traces += draw.band(sizes, scale(low), scale(high), name, tint)
        traces.append(line(sizes, scale(average), name, tint, mode="lines+markers", **scale.true_values("y", average)))
    sentence = (
        f"From N = 1 to {sizes[-1]:,}, the mean goes from {format_number(found.means[0].value, 3)} to "
        f"{format_number(found.means[-1].value, 3)}, and the expected best to {format_number(found.bests[-1].value, 3)}. "
        "Lines are averages over studies, which a few bad ones can pull out of the shaded middle 80 %."
    )
    layout = {"xaxis": draw.count_axis("N"), "yaxis": scale.axis("error")}
    return Chart("What a study of N runs reports", sentence, traces, layout)


def variance(found: ReportsByStudySize, hue: str) -> Chart:
    sizes, measured, law = found.sizes, found.variances, found.predicted_variances
    sentence = (
        f"Over studies of {pluralise(sizes[-1], 'run')}, the mean's variance is {format_number(measured[-1], 2)}; σ²/N gives "
        f"{format_number(law[-1], 2)}."
    )
    traces = [dots(sizes, measured, "measured", hue, 9), line(sizes, law, "σ²/N", GREY, 2, "dash")]
    layout = {"xaxis": draw.count_axis("N"), "yaxis": (draw.log_axis if law[0] > 0 else axis)("variance")}
    return Chart("Variance of the mean", sentence, traces, layout)


def best_result_table(comparison: Comparison, n: int, study: int) -> Table:
    """As one study of N runs a side would print it. Studies are counted from 1."""
    best = {side: float(each[study - 1]) for side, each in best_runs(comparison, n).items()}
    winner = min(best, key=best.__getitem__) if len(set(best.values())) > 1 else None
    solved = {side: comparison.tolerance is not None and value <= comparison.tolerance for side, value in best.items()}
    rows = [
        [
            side.sample.title,
            ("solved" if solved[side] else format_number(value)) + " ★" * (side is winner),
            format_number(side.mean_value),
        ]
        for side, value in best.items()
    ]
    caption = "This table is a tie" + ": both have solved the problem" * all(solved.values())
    if winner:
        order = established_order_by_mean(comparison)
        mean = f"the {'better' if winner is order[0] else 'worse'}" if order else "not shown to differ from its rival's"
        caption = f"This table crowns {winner.name}, whose mean is {mean}"
    return Table(["", f"Best of {n}", f"Mean of all {len(comparison.sides[0]):,} runs"], rows, f"{caption}.")


def cheating(comparison: Comparison, n: int) -> Chart:
    order, traces, said, won = established_order_by_mean(comparison), [], [], 0.0
    for index, side in enumerate(comparison.sides):
        chances = chances_of_better_best(comparison, side, n)
        name = side.name + (f", with the {'better' if side is order[0] else 'worse'} mean" if order else "")
        traces.append(line(list(chances), list(chances.values()), name, series_colour(index), mode="lines+markers"))
        won += chances[n]
        said.append(f"{side.name} wins {format_percent(chances[n])}")
    sentence = f"Of all tables of the best of {n}, {join_words(said)}." + " The rest are ties." * (won < 0.9995)
    layout = {"xaxis": draw.count_axis("N"), "yaxis": draw.share_axis("chance to win the table")}
    return Chart(
        "The larger N, the easier to cheat?", sentence, traces, layout | {"shapes": [draw.reference_line("x", n)]}
    )
