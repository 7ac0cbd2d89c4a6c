"""How many runs an estimate needs (Rule 2)."""

from collections.abc import Callable

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import count, figure, listing, percent, points
from swarmlens.display.charts import figure as draw
from swarmlens.display.charts.figure import GREY, SERIES, Chart, Scale, axis, colour, dots, faint, line
from swarmlens.display.charts.watching import success_curve
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.results.runs import Runs
from swarmlens.stats import planning
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.sequential import (
    confidence_sequence,
    replays,
    running_mean,
    running_median,
    thinned,
    try_variance_rule,
)
from swarmlens.teaching import levy


def replayed(runs: Runs, times: int, study: int, goal: int, hue: str) -> list[Chart]:
    """The running success rate and mean of many honest repeats of one experiment."""
    measures: list[tuple[str, Floats, Callable[[float], str]]] = [("mean error", runs.censored, figure)]
    if runs.tolerance is not None:
        measures.insert(0, ("success rate", runs.successes.astype(float), percent))
    charts = []
    for title, values, show in measures:
        curves = running_mean(replays(values, times))
        at, mark, pooled = thinned(curves.shape[1], 150), min(study, curves.shape[1]), float(values.mean())
        there = curves[:, mark - 1]
        traces = [
            draw.lines(at + 1, curves[:, at], "replays", faint(hue, 0.45), 1.3),
            dots(np.full(times, mark), there, f"after {count(mark, 'run')}", hue, 8),
            line([0, goal], [pooled, pooled], "all runs together", GREY, 2, "dash"),
        ]
        sentence = (
            f"After {count(mark, 'run')}, {times} honest studies report from {show(there.min())} to "
            f"{show(there.max())}; all {len(values):,} runs together give {show(pooled)}."
        )
        y = draw.share_axis() if show is percent else Scale(curves[:, mark - 1 :]).axis(title)
        charts.append(Chart(f"Running {title}", sentence, traces, {"xaxis": axis("runs", range=[0, goal]), "yaxis": y}))
    return charts


def until_converged(runs: Runs, width: float, cap: int, hue: str) -> Chart:
    low, high = map(float, confidence_sequence(runs.successes.sum(), len(runs)))
    outcome = (
        "Converged" if high - low <= width else "Not converged at the cap" if len(runs) == cap else "Not converged yet"
    )
    sentence = (
        f"{outcome}: after {count(len(runs), 'run')} the band is {points(high - low)} points wide, from {percent(low)} "
        f"to {percent(high)}. It holds although the runs decided when to stop."
    )
    if runs.dependence:
        sentence = f"No band applies: {runs.dependence}."
    traces = success_curve(runs.successes, "success rate", hue, None if runs.dependence else ALPHA)
    layout = {"xaxis": axis("runs", rangemode="tozero"), "yaxis": draw.share_axis()}
    return Chart("Stop when the band is narrow", sentence, traces, layout)


def variance_rule(runs: Runs, share: float, hue: str) -> Chart:
    """The rule is asked for a standard error of `share` times the mean."""
    title, pool = "The paper's rule: stop when the mean's variance is low", runs.censored
    if not np.isfinite(pool).all():
        return Chart(title, "Some errors are infinite, so the mean has no variance.", [])
    truth = float(pool.mean())
    trial = try_variance_rule(pool, share * abs(truth))
    traces = [
        draw.cloud(trial.stops[chosen], trial.means[chosen], name, tint, 4)
        for chosen, name, tint in (
            (~trial.misled, "interval holds the truth", faint(hue, 0.6)),
            (trial.misled, "misled", SERIES[3]),
        )
    ]
    sentence = (
        f"Of {trial.experiments:,} experiments resampled from these {len(pool):,} runs, {len(trial.stops):,} stop. "
    )
    if len(trial.stops):
        sentence += (
            f"In {percent(trial.misled.mean())} of those, the 95 % interval misses the mean of {figure(truth, 3)}; "
            f"{percent((np.abs(trial.means) < abs(truth) / 2).mean())} report under half of it."
        )
    layout = {
        "xaxis": draw.count_axis("runs at the stop"),
        "yaxis": axis("mean reported"),
        "shapes": [draw.rule("y", truth, "true mean")],
    }
    return Chart(title, sentence, traces, layout)


def power(rate_a: float, rate_b: float, alpha: float) -> Chart:
    needed = planning.runs_needed(rate_a, rate_b, MAX_RUNS, alpha)
    counts = np.unique(np.geomspace(5, min(3 * max(needed or 3_000, 10), MAX_RUNS), 24).astype(int))
    chances = [planning.power(rate_a, rate_b, int(runs), alpha) for runs in counts]
    rates = f"{percent(rate_a)} from {percent(rate_b)}"
    sentence = (
        f"Telling {rates} four times in five takes {f'{needed:,}' if needed else f'more than {MAX_RUNS:,}'} "
        "runs a side."
    )
    if rate_a == rate_b:
        sentence = (
            f"Equal rates cannot be told apart: the curve shows the false alarms, at most {percent(max(chances))}."
        )
    traces = [line(counts, chances, "chance of a significant result", colour(2))]
    layout = {
        "xaxis": draw.count_axis("runs a side"),
        "yaxis": draw.share_axis("power"),
        "shapes": [draw.rule("y", planning.POWER)],
    }
    return Chart("Runs needed", sentence, traces, layout)


def detectable(rate: float, runs: int, alpha: float) -> Chart:
    lower, higher = (planning.detectable(rate, runs, towards, alpha) for towards in (0, 1))
    ends = [(lower, "at most"), (higher, "at least")]
    first, last = np.fmax(2 * lower - rate, 0), np.fmin(2 * higher - rate, 1)  # twice as far as can be told
    others = np.union1d(np.linspace(first, last, 41), [rate])
    chances = [planning.power(rate, float(other), runs, alpha) for other in others]
    found = " or ".join(f"{word} {percent(end)}" for end, word in ends if not np.isnan(end))
    sentence = f"{count(runs, 'run')} a side reliably tell {percent(rate)} " + (
        f"only from {found}." if found else "from no other rate."
    )
    traces = [line(others, chances, "chance of a significant result", colour(2))]
    layout = {
        "xaxis": axis("the other success rate", tickformat=".1~%"),
        "yaxis": draw.share_axis("power"),
        "shapes": [draw.rule("y", planning.POWER)],
    }
    return Chart(f"What {count(runs, 'run')} can detect", sentence, traces, layout)


def levy_estimates(errors: Floats, times: int) -> list[Chart]:
    rows = replays(errors, times)
    at = np.unique(np.geomspace(10, rows.shape[1], 120).astype(int)) - 1
    estimates = (
        ("mean error", running_mean(rows)[:, at], lambda value: figure(value, 3)),
        ("median error", running_median(rows, at), lambda value: figure(value, 3)),
        ("success rate", running_mean(rows <= levy.TOLERANCE)[:, at], percent),
    )
    charts = []
    for title, curves, show in estimates:
        ends = listing([show(curves[:, -1].min()), show(curves[:, -1].max())])
        sentence = f"After {count(rows.shape[1], 'run')}, {times} replays lie between {ends}."
        layout = {
            "xaxis": draw.count_axis("runs"),
            "yaxis": draw.share_axis() if show is percent else draw.log_axis(title),
            "showlegend": False,
        }
        charts.append(
            Chart(f"Running {title}", sentence, [draw.lines(at + 1, curves, title, faint(colour(2), 0.7), 1.5)], layout)
        )
    return charts
