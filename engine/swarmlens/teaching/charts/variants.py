"""Several variants of an optimiser, one criterion at a time, and a look at their randomness."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.base.arrays import Floats, Ints
from swarmlens.base.wording import format_percent, join_words, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import GREY, Chart, ResultScale, axis, line, series_colour, translucent
from swarmlens.optimisers.state import STUCK
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import Estimate


def by_criterion(comparison: Comparison, criterion: str) -> Chart:
    """Each side's estimate with its interval, a row a side."""
    sides, (title, estimate_of, show, _) = comparison.sides, CRITERIA[criterion]
    found = [estimate_of(side) for side in sides]
    scale = ResultScale([each.value for each in found])
    placed = [Estimate(*scale(each)) if np.isfinite(each.value) else Estimate(np.nan) for each in found]
    traces = [draw.error_bars([i], [placed[i]], side.name, series_colour(i), "x") for i, side in enumerate(sides)]
    known = sorted((each.value, side.name) for side, each in zip(sides, found, strict=True) if np.isfinite(each.value))
    sentence = f"From {show(known[0][0])} ({known[0][1]}) to {show(known[-1][0])} ({known[-1][1]})." if known else ""
    if never := [side.name for side, each in zip(sides, found, strict=True) if each.value == np.inf]:
        sentence += f" Infinite for {join_words(never)}."
    x = draw.share_axis() if criterion == "success" else scale.axis(title.lower())
    y = draw.category_axis([side.name for side in sides], range=[len(sides) - 0.5, -0.5])
    return Chart(
        title, sentence.strip(), traces, {"xaxis": x, "yaxis": y, "showlegend": False, "meta": {"y": "variant"}}
    )


def by_place(groups: Sequence[Comparison], places: Sequence[str], criterion: str) -> Chart:
    """The same optimisers in each group, which is another problem. So this describes, and names no winner."""
    title, estimate_of, show, _ = CRITERIA[criterion]
    columns = [[estimate_of(group.sides[index]) for group in groups] for index in range(len(groups[0].sides))]
    scale, traces, said = ResultScale(np.array(columns)[..., 0], log_above_ratio=8), [], []
    for index, (side, found) in enumerate(zip(groups[0].sides, columns, strict=True)):
        at = np.arange(len(places)) + 0.16 * (index - (len(columns) - 1) / 2)
        traces.append(draw.error_bars(at, [Estimate(*scale(each)) for each in found], side.name, series_colour(index)))
        low, high = (pick(range(len(found)), key=[each.value for each in found].__getitem__) for pick in (min, max))
        apart = "" if found[low].high < found[high].low else ", within noise"
        span = f"from {show(found[low].value)} ({places[low]}) to {show(found[high].value)} ({places[high]}){apart}"
        said.append(f"{side.name}: {span if low != high else show(found[low].value) + ' everywhere'}.")
    y = draw.share_axis() if criterion == "success" else scale.axis(title.lower())
    return Chart(
        f"{title} by the place of the optimum",
        " ".join(said),
        traces,
        {"xaxis": draw.category_axis(places, title={"text": "place of the optimum"}), "yaxis": y},
    )


def output(draws: Floats, name: str, hue: str) -> Chart:
    sentence = (
        f"{name} gives {pluralise(len(np.unique(draws)), 'different number')} in its first {len(draws):,}, with a mean of "
        f"{draws.mean():.3f}."
    )
    square = {"range": [-0.03, 1.03], "constrain": "domain", "showgrid": False}
    layout = {
        "xaxis": axis("a number", **square),
        "yaxis": axis("the next", scaleanchor="x", **square),
        "showlegend": False,
    }
    return Chart(
        "Its own output", sentence, [draw.dot_cloud(draws[:-1], draws[1:], name, translucent(hue, 0.6), 4)], layout
    )


def lists(all_runs: Sequence[Runs]) -> Chart:
    """The last runs are those of an ordinary generator, and the others of drawn lists, shortest first."""
    *sides, ordinary = (Comparison.from_runs([runs]).sides[0] for runs in all_runs)
    lengths = [runs.recipe.list_length or 0 for runs in all_runs[:-1]]
    stuck = [float(np.mean(runs.table["status"] == STUCK)) for runs in all_runs[:-1]]
    traces = [
        draw.error_bars(
            lengths, [side.success_rate for side in sides], "lists that succeed", series_colour(0), mode="lines+markers"
        ),
        line(lengths, stuck, "lists that get stuck", series_colour(3), 2, "dot"),
        line([lengths[0], lengths[-1]], [ordinary.success_rate.value] * 2, "KISS", GREY, 2, "dash"),
    ]
    good = next((length for length, side in zip(lengths, sides, strict=True) if side.success_count), None)
    shortest = f"The shortest list that succeeds has {good} numbers" if good else "No list succeeds"
    sentence = (
        f"{shortest}. At length {lengths[-1]:,}, {format_percent(sides[-1].success_rate.value)} do, against "
        f"{format_percent(ordinary.success_rate.value)} of runs with KISS. At length {lengths[0]}, {format_percent(stuck[0])} get stuck."
    )
    layout = {"xaxis": draw.count_axis("length"), "yaxis": draw.share_axis("share of lists")}
    return Chart("Drawn lists against their length", sentence, traces, layout)


def adaptation(sizes: Sequence[Ints], names: Sequence[str]) -> Chart:
    traces = [
        line(np.arange(1, len(each) + 1), each, name, series_colour(i), 1.5)
        for i, (each, name) in enumerate(zip(sizes, names, strict=True))
    ]
    means = join_words([f"{each.mean():.1f} bits ({name})" for each, name in zip(sizes, names, strict=True)])
    layout = {"xaxis": axis("iteration"), "yaxis": axis("bits", rangemode="tozero")}
    return Chart("Word size along one run", f"On average it is {means}.", traces, layout)
