"""How many runs an estimate needs (Rule 2)."""

from collections.abc import Callable

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent, format_percentage_points, join_words, pluralise
from swarmlens.display.charts import elements as draw
from swarmlens.display.charts.elements import (
    GREY,
    SERIES_COLOURS,
    Chart,
    ResultScale,
    axis,
    dots,
    line,
    series_colour,
    translucent,
)
from swarmlens.display.charts.running_estimates import success_curve
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.results.runs import Runs
from swarmlens.stats import planning
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.sequential import (
    confidence_sequence,
    deal_into_replays,
    running_mean,
    running_median,
    thinned_indices,
    try_variance_rule,
)
from swarmlens.teaching import levy


def replayed(runs: Runs, times: int, study: int, goal: int, hue: str) -> list[Chart]:
    """The running success rate and mean of many honest repeats of one experiment."""
    measures: list[tuple[str, Floats, Callable[[float], str]]] = [("mean error", runs.censored_errors, format_number)]
    if runs.tolerance is not None:
        measures.insert(0, ("success rate", runs.successes.astype(float), format_percent))
    charts = []
    for title, values, show in measures:
        curves = running_mean(deal_into_replays(values, times))
        at, mark, pooled = thinned_indices(curves.shape[1], 150), min(study, curves.shape[1]), float(values.mean())
        there = curves[:, mark - 1]
        traces = [
            draw.line_bundle(at + 1, curves[:, at], "replays", translucent(hue, 0.45), 1.3),
            dots(np.full(times, mark), there, f"after {pluralise(mark, 'run')}", hue, 8),
            line([0, goal], [pooled, pooled], "all runs together", GREY, 2, "dash"),
        ]
        sentence = (
            f"After {pluralise(mark, 'run')}, {times} honest studies report from {show(there.min())} to "
            f"{show(there.max())}; all {len(values):,} runs together give {show(pooled)}."
        )
        y = draw.share_axis() if show is format_percent else ResultScale(curves[:, mark - 1 :]).axis(title)
        charts.append(Chart(f"Running {title}", sentence, traces, {"xaxis": axis("runs", range=[0, goal]), "yaxis": y}))
    return charts


def until_converged(runs: Runs, width: float, cap: int, hue: str) -> Chart:
    low, high = map(float, confidence_sequence(runs.successes.sum(), len(runs)))
    outcome = (
        "Converged" if high - low <= width else "Not converged at the cap" if len(runs) == cap else "Not converged yet"
    )
    sentence = (
        f"{outcome}: after {pluralise(len(runs), 'run')} the band is {format_percentage_points(high - low)} points wide, from {format_percent(low)} "
        f"to {format_percent(high)}. It holds although the runs decided when to stop."
    )
    if runs.dependence_reason:
        sentence = f"No band applies: {runs.dependence_reason}."
    traces = success_curve(runs.successes, "success rate", hue, None if runs.dependence_reason else ALPHA)
    layout = {"xaxis": axis("runs", rangemode="tozero"), "yaxis": draw.share_axis()}
    return Chart("Stop when the band is narrow", sentence, traces, layout)


def variance_rule(runs: Runs, share: float, hue: str) -> Chart:
    """The rule is asked for a standard error of `share` times the mean."""
    title, pool = "The paper's rule: stop when the mean's variance is low", runs.censored_errors
    if not np.isfinite(pool).all():
        return Chart(title, "Some errors are infinite, so the mean has no variance.", [])
    truth = float(pool.mean())
    trial = try_variance_rule(pool, share * abs(truth))
    traces = [
        draw.dot_cloud(trial.stops[chosen], trial.means[chosen], name, tint, 4)
        for chosen, name, tint in (
            (~trial.misled, "interval holds the truth", translucent(hue, 0.6)),
            (trial.misled, "misled", SERIES_COLOURS[3]),
        )
    ]
    sentence = (
        f"Of {trial.experiments:,} experiments resampled from these {len(pool):,} runs, {len(trial.stops):,} stop. "
    )
    if len(trial.stops):
        sentence += (
            f"In {format_percent(trial.misled.mean())} of those, the 95 % interval misses the mean of {format_number(truth, 3)}; "
            f"{format_percent((np.abs(trial.means) < abs(truth) / 2).mean())} report under half of it."
        )
    layout = {
        "xaxis": draw.count_axis("runs at the stop"),
        "yaxis": axis("mean reported"),
        "shapes": [draw.reference_line("y", truth, "true mean")],
    }
    return Chart(title, sentence, traces, layout)


def power(rate_a: float, rate_b: float, alpha: float) -> Chart:
    needed = planning.runs_needed(rate_a, rate_b, MAX_RUNS, alpha)
    counts = np.unique(np.geomspace(5, min(3 * max(needed or 3_000, 10), MAX_RUNS), 24).astype(int))
    chances = [planning.fisher_power(rate_a, rate_b, int(runs), alpha) for runs in counts]
    rates = f"{format_percent(rate_a)} from {format_percent(rate_b)}"
    sentence = (
        f"Telling {rates} four times in five takes {f'{needed:,}' if needed else f'more than {MAX_RUNS:,}'} "
        "runs a side."
    )
    if rate_a == rate_b:
        sentence = f"Equal rates cannot be told apart: the curve shows the false alarms, at most {format_percent(max(chances))}."
    traces = [line(counts, chances, "chance of a significant result", series_colour(2))]
    layout = {
        "xaxis": draw.count_axis("runs a side"),
        "yaxis": draw.share_axis("power"),
        "shapes": [draw.reference_line("y", planning.TARGET_POWER)],
    }
    return Chart("Runs needed", sentence, traces, layout)


def detectable(rate: float, runs: int, alpha: float) -> Chart:
    lower, higher = (planning.nearest_detectable_rate(rate, runs, towards, alpha) for towards in (0, 1))
    ends = [(lower, "at most"), (higher, "at least")]
    first, last = np.fmax(2 * lower - rate, 0), np.fmin(2 * higher - rate, 1)  # twice as far as can be told
    others = np.union1d(np.linspace(first, last, 41), [rate])
    chances = [planning.fisher_power(rate, float(other), runs, alpha) for other in others]
    found = " or ".join(f"{word} {format_percent(end)}" for end, word in ends if not np.isnan(end))
    sentence = f"{pluralise(runs, 'run')} a side reliably tell {format_percent(rate)} " + (
        f"only from {found}." if found else "from no other rate."
    )
    traces = [line(others, chances, "chance of a significant result", series_colour(2))]
    layout = {
        "xaxis": axis("the other success rate", tickformat=".1~%"),
        "yaxis": draw.share_axis("power"),
        "shapes": [draw.reference_line("y", planning.TARGET_POWER)],
    }
    return Chart(f"What {pluralise(runs, 'run')} can detect", sentence, traces, layout)


def levy_estimates(errors: Floats, times: int) -> list[Chart]:
    rows = deal_into_replays(errors, times)
    at = np.unique(np.geomspace(10, rows.shape[1], 120).astype(int)) - 1
    estimates = (
        ("mean error", running_mean(rows)[:, at], lambda value: format_number(value, 3)),
        ("median error", running_median(rows, at), lambda value: format_number(value, 3)),
        ("success rate", running_mean(rows <= levy.TOLERANCE)[:, at], format_percent),
    )
    charts = []
    for title, curves, show in estimates:
        ends = join_words([show(curves[:, -1].min()), show(curves[:, -1].max())])
        sentence = f"After {pluralise(rows.shape[1], 'run')}, {times} replays lie between {ends}."
        layout = {
            "xaxis": draw.count_axis("runs"),
            "yaxis": draw.share_axis() if show is format_percent else draw.log_axis(title),
            "showlegend": False,
        }
        charts.append(
            Chart(
                f"Running {title}",
                sentence,
                [draw.line_bundle(at + 1, curves, title, translucent(series_colour(2), 0.7), 1.5)],
                layout,
            )
        )
    return charts
