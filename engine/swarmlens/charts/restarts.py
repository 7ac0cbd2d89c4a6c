"""The best of N runs against their mean (Birattari and Dorigo)."""

import numpy as np

from swarmlens.arrays import Floats, Ints
from swarmlens.charts.figure import (
    GREY,
    Chart,
    Scale,
    axis,
    colour,
    count_axis,
    dots,
    line,
    log_axis,
    rule,
    share_axis,
    whiskers,
)
from swarmlens.judging.comparison import Comparison
from swarmlens.judging.sample import Sample, Side
from swarmlens.reports.document import Table
from swarmlens.results import Runs
from swarmlens.stats.best_of_n import chance_of_lower_best, expected_best, groups
from swarmlens.stats.estimates import Estimate, mean, sd
from swarmlens.wording import count, figure, percent

GROUPS = 20  # the fewest that a variance is estimated from


def _sizes(most: int) -> Ints:
    return np.unique(np.geomspace(1, max(most, 1), 14).round().astype(int))


def drift(values: Floats, hue: str) -> Chart:
    sizes = _sizes(len(values) // GROUPS)
    found = {
        "mean": [groups(values, n).mean(axis=1) for n in sizes],
        "best": [groups(values, n).min(axis=1) for n in sizes],
    }
    expected = {"mean": [mean(means) for means in found["mean"]], "best": [expected_best(values, n) for n in sizes]}
    scale, traces = Scale(*expected.values()), []
    for (name, studies), tint in zip(found.items(), (hue, GREY), strict=True):
        spans = [Estimate(*scale(_middle(each, centre))) for centre, each in zip(expected[name], studies, strict=True)]
        traces.append(
            whiskers(sizes, spans, f"{name} of N", tint, mode="lines+markers", **scale.exact("y", expected[name]))
        )
    sentence = (
        f"From N = 1 to {sizes[-1]:,}, the mean goes from {figure(expected['mean'][0], 3)} to "
        f"{figure(expected['mean'][-1], 3)}, and the expected best to {figure(expected['best'][-1], 3)}. "
        "Bars hold the middle 80 % of studies."
    )
    return Chart(
        "What a study of N runs reports", sentence, traces, {"xaxis": count_axis("N"), "yaxis": scale.axis("error")}
    )


def _middle(studies: Floats, centre: float) -> Estimate:
    """The middle 80 %, widened to hold the centre."""
    low, high = np.quantile(studies, [0.1, 0.9], method="nearest")
    return Estimate(centre, min(low, centre), max(high, centre))


def variance(values: Floats, hue: str) -> Chart:
    sizes = _sizes(len(values) // GROUPS)
    spreads = np.array([sd(groups(values, n).mean(axis=1)) for n in sizes])
    with np.errstate(over="ignore"):
        measured, law = spreads**2, np.square(sd(values)) / sizes
    sentence = (
        f"Over {len(values) // sizes[-1]:,} studies of {count(sizes[-1], 'run')}, the mean's variance is "
        f"{figure(measured[-1], 2)}; σ²/N gives {figure(law[-1], 2)}."
    )
    traces = [dots(sizes, measured, "measured", hue, 9), line(sizes, law, "σ²/N", GREY, 2, "dash")]
    return Chart(
        "Variance of the mean",
        sentence,
        traces,
        {"xaxis": count_axis("N"), "yaxis": (log_axis if law[0] > 0 else axis)("variance")},
    )


def restart_against_long(short: Runs, long: Runs, n: int) -> Comparison:
    """A^N, which keeps the best of N short runs, against one run with the budget of all N."""
    restarts = Sample(
        "Restarting", groups(short.errors, n).min(axis=1), f"best of {n} × {short.recipe.budget:,} evaluations"
    )
    one = Sample("Running long", long.errors, f"once {long.recipe.budget:,} evaluations")
    return Comparison([restarts, one], short.tolerance, short.planned and long.planned)


def by_mean(comparison: Comparison) -> tuple[Side, Side]:
    """The side with the better mean, then the other."""
    better, worse = sorted(comparison.sides, key=lambda side: side.average)
    return better, worse


def best_result_table(comparison: Comparison, n: int, study: int) -> tuple[Table, str]:
    """The table of one study of N runs a side, and what it would have its readers believe."""
    better, worse = by_mean(comparison)
    studies = min(map(len, comparison.sides)) // n
    bests = {side: groups(side.values, n)[:studies].min(axis=1) for side in comparison.sides}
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
    better, worse = by_mean(comparison)
    sizes = np.union1d(_sizes(min(len(better), len(worse)) // 10), [n])
    chances = [chance_of_lower_best(worse.values, better.values, size) for size in sizes]
    sentence = (
        f"{worse.name} has the lower best in {percent(chances[0])} of tables at N = 1, and in "
        f"{percent(chances[int(np.searchsorted(sizes, n))])} at N = {n}."
    )
    traces = [line(sizes, chances, f"{worse.name}, with the worse mean", colour(comparison.sides.index(worse)))]
    layout = {
        "xaxis": count_axis("N"),
        "yaxis": share_axis("chance to win the table"),
        "shapes": [rule("y", 0.5), rule("x", n)],
    }
    return Chart("The larger N, the easier to cheat?", sentence, traces, layout)
