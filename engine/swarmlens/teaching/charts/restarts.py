"""The best of N runs against their mean (Birattari and Dorigo)."""

import numpy as np

from swarmlens.analysis.best_of_n import Drift, best_runs, by_mean, cheating_chances
from swarmlens.analysis.comparison import Comparison
from swarmlens.base.wording import count, figure, percent
from swarmlens.display.charts import figure as draw
from swarmlens.display.charts.figure import GREY, Chart, Scale, axis, colour, dots, line
from swarmlens.display.reports.document import Table
from swarmlens.stats.estimates import Estimate


def drift(found: Drift, hue: str) -> Chart:
    sizes, traces = found.sizes, []
    scale = Scale([each.value for each in found.means + found.bests])
    for name, spans, tint in (("mean", found.means, hue), ("best", found.bests, GREY)):
        placed, exact = [Estimate(*scale(each)) for each in spans], scale.exact("y", [each.value for each in spans])
        traces.append(draw.whiskers(sizes, placed, f"{name} of N", tint, mode="lines+markers", **exact))
    sentence = (
        f"From N = 1 to {sizes[-1]:,}, the mean goes from {figure(found.means[0].value, 3)} to "
        f"{figure(found.means[-1].value, 3)}, and the expected best to {figure(found.bests[-1].value, 3)}. "
        "Bars hold the middle 80 % of studies."
    )
    layout = {"xaxis": draw.count_axis("N"), "yaxis": scale.axis("error")}
    return Chart("What a study of N runs reports", sentence, traces, layout)


def variance(found: Drift, hue: str) -> Chart:
    sizes, measured, law = found.sizes, found.variances, found.law
    sentence = (
        f"Over studies of {count(sizes[-1], 'run')}, the mean's variance is {figure(measured[-1], 2)}; σ²/N gives "
        f"{figure(law[-1], 2)}."
    )
    traces = [dots(sizes, measured, "measured", hue, 9), line(sizes, law, "σ²/N", GREY, 2, "dash")]
    layout = {"xaxis": draw.count_axis("N"), "yaxis": (draw.log_axis if law[0] > 0 else axis)("variance")}
    return Chart("Variance of the mean", sentence, traces, layout)


def best_result_table(comparison: Comparison, n: int, study: int) -> tuple[Table, str]:
    """The table of one study of N runs a side, and what it would have its readers believe."""
    better, worse = by_mean(comparison)
    bests = best_runs(comparison, n)
    studies = len(bests[better])
    best = {side: float(each[(study - 1) % studies]) for side, each in bests.items()}
    winner = None if best[better] == best[worse] else min(best, key=best.__getitem__)
    rows = [
        [side.sample.title, figure(best[side]) + " ★" * (side is winner), figure(side.average)]
        for side in comparison.sides
    ]
    crowned = (
        f"This table crowns {winner.name}, whose mean is the {'worse' if winner is worse else 'better'}."
        if winner
        else "This table is a tie."
    )
    often = (
        f"{worse.name}, with the worse mean, wins {np.sum(bests[worse] < bests[better]):,} of {studies:,} such tables."
    )
    return Table(["", f"Best of {n}", f"Mean of all {len(better):,} runs"], rows), f"{crowned} {often}"


def cheating(comparison: Comparison, n: int) -> Chart:
    (_, worse), chances = by_mean(comparison), cheating_chances(comparison, n)
    sentence = (
        f"{worse.name} has the lower best in {percent(chances[1])} of tables at N = 1, and in {percent(chances[n])} "
        f"at N = {n}."
    )
    hue = colour(comparison.sides.index(worse))
    traces = [line(list(chances), list(chances.values()), f"{worse.name}, with the worse mean", hue)]
    layout = {
        "xaxis": draw.count_axis("N"),
        "yaxis": draw.share_axis("chance to win the table"),
        "shapes": [draw.rule("y", 0.5), draw.rule("x", n)],
    }
    return Chart("The larger N, the easier to cheat?", sentence, traces, layout)
