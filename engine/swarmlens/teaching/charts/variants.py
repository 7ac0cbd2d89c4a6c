"""Charts that set several variants of an optimiser side by side, and charts of their random numbers."""

from collections.abc import Callable, Sequence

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

_SHIFT_BETWEEN_OPTIMISERS = 0.16  # at one place, their marks stand so far apart, in steps of the axis


def by_criterion(comparison: Comparison, criterion: str) -> Chart:
    """Draw each side's estimate on one of the CRITERIA, with its interval, in a row of its own."""
    measure = CRITERIA[criterion]
    names = [side.name for side in comparison.sides]
    estimates = [measure.estimate(side) for side in comparison.sides]
    scale = ResultScale([estimate.value for estimate in estimates])

    traces = []
    for row, (name, estimate) in enumerate(zip(names, estimates, strict=True)):
        on_scale = Estimate(*scale(estimate)) if np.isfinite(estimate.value) else Estimate(np.nan)
        traces.append(draw.error_bars([row], [on_scale], name, series_colour(row), "x"))

    values = [estimate.value for estimate in estimates]
    layout = {
        "xaxis": draw.share_axis() if criterion == "success" else scale.axis(measure.title.lower()),
        "yaxis": draw.category_axis(names, range=[len(names) - 0.5, -0.5]),  # the first row is at the top
        "showlegend": False,
        "meta": {"y": "variant"},
    }
    return Chart(measure.title, _describe_extremes(names, values, measure.format_value), traces, layout)


def _describe_extremes(names: Sequence[str], values: Sequence[float], format_value: Callable[[float], str]) -> str:
    """Say which variants have the lowest and the highest finite value, and which need infinitely many evaluations."""
    finite = {name: value for name, value in zip(names, values, strict=True) if np.isfinite(value)}
    unsuccessful = [name for name, value in zip(names, values, strict=True) if value == np.inf]

    def holders(text: str) -> str:
        """Name all variants whose value reads like this."""
        return join_words([name for name, value in finite.items() if format_value(value) == text])

    sentences = []
    if finite:
        lowest = format_value(min(finite.values()))
        highest = format_value(max(finite.values()))
        if lowest == highest:
            sentences.append(f"It is {lowest} for {holders(lowest)}.")
        else:
            sentences.append(f"It ranges from {lowest} ({holders(lowest)}) to {highest} ({holders(highest)}).")
    if unsuccessful:
        sentences.append(f"No run reached the target with {join_words(unsuccessful)}.")
    return " ".join(sentences)


def by_place(groups: Sequence[Comparison], places: Sequence[str], criterion: str) -> Chart:
    """Draw each optimiser's estimate at each place of the optimum. `groups` compares the same optimisers at each.

    Each place makes another problem, so the chart only describes, and names no winner.
    """
    measure = CRITERIA[criterion]
    names = [side.name for side in groups[0].sides]
    by_optimiser = [[measure.estimate(group.sides[index]) for group in groups] for index in range(len(names))]
    values = [estimate.value for estimates in by_optimiser for estimate in estimates]
    scale = ResultScale(values, log_above_ratio=8)

    traces = []
    sentences = []
    for index, (name, estimates) in enumerate(zip(names, by_optimiser, strict=True)):
        positions = np.arange(len(places)) + _SHIFT_BETWEEN_OPTIMISERS * (index - (len(names) - 1) / 2)
        on_scale = [Estimate(*scale(estimate)) for estimate in estimates]
        traces.append(draw.error_bars(positions, on_scale, name, series_colour(index)))
        sentences.append(f"{name}: {_describe_range(places, estimates, measure.format_value)}.")

    layout = {
        "xaxis": draw.category_axis(places, title={"text": "place of the optimum"}),
        "yaxis": draw.share_axis() if criterion == "success" else scale.axis(measure.title.lower()),
    }
    return Chart(f"{measure.title} by the place of the optimum", " ".join(sentences), traces, layout)


def _describe_range(places: Sequence[str], estimates: Sequence[Estimate], format_value: Callable[[float], str]) -> str:
    """Say at which places one optimiser's estimate is lowest and highest, and whether their intervals overlap."""
    indices = range(len(estimates))
    lowest_at = min(indices, key=lambda index: estimates[index].value)
    highest_at = max(indices, key=lambda index: estimates[index].value)
    lowest = estimates[lowest_at]
    highest = estimates[highest_at]
    if format_value(lowest.value) == format_value(highest.value):
        return f"{format_value(lowest.value)} everywhere"

    text = f"from {format_value(lowest.value)} ({places[lowest_at]}) "
    text += f"to {format_value(highest.value)} ({places[highest_at]})"
    intervals_are_apart = lowest.high < highest.low
    return text if intervals_are_apart else f"{text}, which may be luck"


def output(draws: Floats, name: str, colour: str) -> Chart:
    """Draw each of a generator's numbers against the next. A good one fills the square; a crude one makes a grid."""
    different_numbers = pluralise(len(np.unique(draws)), "different number")
    sentence = f"{name} gives {different_numbers} in its first {len(draws):,}, with a mean of {draws.mean():.3f}."
    traces = [draw.dot_cloud(draws[:-1], draws[1:], name, translucent(colour, 0.6), 4)]
    unit_range = {"range": [-0.03, 1.03], "constrain": "domain", "showgrid": False}
    layout = {
        "xaxis": axis("a number", **unit_range),
        "yaxis": axis("the next", scaleanchor="x", **unit_range),
        "showlegend": False,
    }
    return Chart("The generator's numbers", sentence, traces, layout)


def lists(all_runs: Sequence[Runs]) -> Chart:
    """Draw how often a fixed list of numbers succeeds, and how often it gets stuck, against its length.

    `all_runs` holds the runs for each length, shortest first, followed by those of the ordinary generator.
    """
    *list_runs, _ = all_runs
    *list_sides, ordinary = [Comparison.from_runs([runs]).sides[0] for runs in all_runs]
    lengths = [runs.recipe.list_length or 0 for runs in list_runs]
    rates = [side.success_rate for side in list_sides]
    stuck_shares = [float(np.mean(runs.table["status"] == STUCK)) for runs in list_runs]
    ordinary_rate = ordinary.success_rate.value

    traces = [
        draw.error_bars(lengths, rates, "lists that succeed", series_colour(0), mode="lines+markers"),
        line(lengths, stuck_shares, "lists that get stuck", series_colour(3), 2, "dot"),
        line([lengths[0], lengths[-1]], [ordinary_rate, ordinary_rate], "KISS", GREY, 2, "dash"),
    ]
    successful_lengths = [length for length, side in zip(lengths, list_sides, strict=True) if side.success_count]
    if successful_lengths:
        sentence = f"The shortest list that succeeded has {successful_lengths[0]} numbers."
    else:
        sentence = "No list succeeded."
    sentence += (
        f" Of the lists of {lengths[-1]:,} numbers, {format_percent(rates[-1].value)} succeeded, against "
        f"{format_percent(ordinary_rate)} of runs with KISS. Of the lists of {lengths[0]}, "
        f"{format_percent(stuck_shares[0])} got stuck."
    )
    layout = {"xaxis": draw.count_axis("length"), "yaxis": draw.share_axis("share of lists")}
    return Chart("Random lists by their length", sentence, traces, layout)


def adaptation(sizes: Sequence[Ints], names: Sequence[str]) -> Chart:
    """Draw how each adaptive rule changes the word size. `sizes` has, for each rule, the size in each iteration."""
    traces = []
    averages = []
    for index, (bits, name) in enumerate(zip(sizes, names, strict=True)):
        iterations = np.arange(1, len(bits) + 1)
        traces.append(line(iterations, bits, name, series_colour(index), 1.5))
        averages.append(f"{bits.mean():.1f} bits ({name})")
    layout = {"xaxis": axis("iteration"), "yaxis": axis("bits", rangemode="tozero")}
    return Chart("Word size along one run", f"On average it is {join_words(averages)}.", traces, layout)
