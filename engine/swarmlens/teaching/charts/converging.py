"""Charts on how many runs an estimate needs (Clerc's second rule).

A *replay* is one of several honest repeats of an experiment, each with runs of its own. The *power* of a study is its
chance of finding a difference that is really there. `alpha` is the level of the test.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent, format_percentage_points, pluralise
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
from swarmlens.teaching.wording import format_chance, format_given_rate, format_span

_three_digits = partial(format_number, digits=3)
_POINTS_PER_CURVE = 150
_RATE_STEPS = 1_000  # a rate is printed to a tenth of a percent


def replayed(runs: Runs, times: int, study: int, total_runs: int, colour: str) -> list[Chart]:
    """Deal the runs into so many replays (`times`), and draw how the success rate and the mean of each develop.

    Dots mark where a paper would have stopped: after `study` runs. The axis goes up to `total_runs`.
    """
    charts = []
    if runs.tolerance is not None:
        successes = runs.successes.astype(float)
        charts.append(_replay_chart("success rate", successes, times, study, total_runs, colour, is_share=True))
    errors = runs.censored_errors[~runs.is_infeasible]
    title = "mean error of feasible runs" if runs.is_infeasible.any() else "mean error"
    if len(errors) >= times:  # each replay needs a run
        charts.append(_replay_chart(title, errors, times, study, total_runs, colour, is_share=False))
    return charts


def _replay_chart(
    title: str, values: Floats, times: int, study: int, total_runs: int, colour: str, is_share: bool
) -> Chart:
    """Draw the running mean of `values` in each replay, as `replayed` describes. A share is shown as a percentage."""
    curves = running_mean(deal_into_replays(values, times))  # replays × runs
    length = curves.shape[1]
    stop = min(study, length)
    at_stop = curves[:, stop - 1]
    pooled = float(values.mean())

    shown = thinned_indices(length, _POINTS_PER_CURVE)
    traces = [
        draw.line_bundle(shown + 1, curves[:, shown], "replays", translucent(colour, 0.45), 1.3),
        dots(np.full(times, stop), at_stop, f"after {pluralise(stop, 'run')}", colour, 8),
        line([0, total_runs], [pooled, pooled], "all runs together", GREY, 2, "dash"),
    ]
    format_value: Callable[[float], str] = format_percent if is_share else format_number
    sentence = (
        f"After {pluralise(stop, 'run')}, {times} honest studies report "
        f"{format_span(at_stop.min(), at_stop.max(), format_value)}. "
        f"All {len(values):,} runs together give {format_value(pooled)}."
    )
    y_axis = draw.share_axis() if is_share else ResultScale(curves[:, stop - 1 :]).axis(title)
    return Chart(f"Running {title}", sentence, traces, {"xaxis": axis("runs", range=[0, total_runs]), "yaxis": y_axis})


def until_converged(runs: Runs, width: float, cap: int, colour: str) -> Chart:
    """Draw the success rate with its band, and say whether the band is down to `width` within `cap` runs."""
    if runs.dependence_reason:
        sentence = f"No band applies: {runs.dependence_reason}."
        traces = success_curve(runs.successes, "success rate", colour, alpha=None)
    else:
        sentence = _convergence_sentence(runs, width, cap)
        traces = success_curve(runs.successes, "success rate", colour, ALPHA)
    layout = {"xaxis": axis("runs", rangemode="tozero"), "yaxis": draw.share_axis()}
    return Chart("Stop when the band is narrow", sentence, traces, layout)


def _convergence_sentence(runs: Runs, width: float, cap: int) -> str:
    """Say how wide the band of the success rate is now, and whether that is narrow enough."""
    low, high = (float(end) for end in confidence_sequence(runs.successes.sum(), len(runs)))
    if high - low <= width:
        outcome = "Converged"
    elif len(runs) == cap:
        outcome = "Not converged at the cap"
    else:
        outcome = "Not converged yet"
    points = format_percentage_points(high - low)
    if high - low > width and points == format_percentage_points(width):
        points = f"just over {points}"
    return (
        f"{outcome}: after {pluralise(len(runs), 'run')} the band is {points} points wide, from {format_percent(low)} "
        f"to {format_percent(high)}. You may look at this band after every run, and still trust it."
    )


def variance_rule(runs: Runs, share: float, colour: str) -> Chart:
    """Show how often the paper's stopping rule misleads, in experiments that are resampled from these runs.

    The rule stops as soon as the standard error looks smaller than `share` times the mean.
    """
    title = "The paper's rule: stop when the mean's variance is low"
    errors = runs.censored_errors  # a run that stopped at the tolerance counts as ending exactly there
    if runs.is_infeasible.any():
        return Chart(title, "Some runs never met the constraints, so the rule has no mean of all runs to watch.", [])
    if not np.isfinite(errors).all():
        return Chart(title, "Some errors are infinite, so the mean has no variance.", [])
    true_mean = float(errors.mean())
    trial = try_variance_rule(errors, share * abs(true_mean))

    misled = trial.misled
    traces = [
        draw.dot_cloud(
            trial.stops[~misled], trial.means[~misled], "interval holds that mean", translucent(colour, 0.6), 4
        ),
        draw.dot_cloud(trial.stops[misled], trial.means[misled], "interval misses it", SERIES_COLOURS[3], 4),
    ]
    sentence = (
        f"The rule stops {len(trial.stops):,} of {trial.experiments:,} experiments that were drawn from these "
        f"{len(errors):,} runs."
    )
    if len(trial.stops):
        is_under_half = np.abs(trial.means) < abs(true_mean) / 2
        sentence += (
            f" In {format_percent(misled.mean())} of those, the 95 % interval misses the mean of all these runs "
            f"({_three_digits(true_mean)}), and {format_percent(is_under_half.mean())} report less than half of it."
        )
    layout = {
        "xaxis": draw.count_axis("runs at the stop"),
        "yaxis": axis("mean reported"),
        "shapes": [draw.reference_line("y", true_mean, "mean of all runs")],
    }
    return Chart(title, sentence, traces, layout)


def power(rate_a: float, rate_b: float, alpha: float, needed: int | None) -> Chart:
    """Draw the power to tell two success rates apart, against the number of runs of each side.

    `needed` is the number of runs that reaches the target power, or None if even the most are too few.
    """
    most_shown = min(3 * max(needed or 3_000, 10), MAX_RUNS)
    run_counts = np.unique(np.geomspace(5, most_shown, 24).astype(int))
    powers = [planning.fisher_power(rate_a, rate_b, int(runs), alpha) for runs in run_counts]

    if format_given_rate(rate_a) == format_given_rate(rate_b):
        false_alarms = format_chance(max(powers))
        sentence = (
            f"Equal rates cannot be told apart. The curve shows the chance of a false alarm: {false_alarms} at most."
        )
    else:
        rates = f"{format_given_rate(rate_a)} from {format_given_rate(rate_b)}"
        how_many = f"about {needed:,}" if needed else f"more than {MAX_RUNS:,}"
        sentence = f"Telling {rates} four times in five takes {how_many} runs a side."
    return _power_chart("Runs needed", sentence, draw.count_axis("runs a side"), run_counts, powers)


def detectable(rate: float, runs: int, alpha: float) -> Chart:
    """Draw the power of so many `runs` to tell one success `rate` from each other rate."""
    # Search from the rate down towards 0, and up towards 1. The result is NaN if no rate there can be told from it.
    lower = _printable_detectable_rate(rate, runs, 0, alpha)
    higher = _printable_detectable_rate(rate, runs, 1, alpha)

    # Show twice as far as those two rates. Where one is NaN, fmax and fmin give 0 or 1.
    first = np.fmax(2 * lower - rate, 0)
    last = np.fmin(2 * higher - rate, 1)
    other_rates = np.union1d(np.linspace(first, last, 41), [rate])
    powers = [planning.fisher_power(rate, float(other), runs, alpha) for other in other_rates]

    limits = []
    if not np.isnan(lower):
        limits.append(f"from {format_percent(lower)} or less" if lower > 0 else "from 0 %")
    if not np.isnan(higher):
        limits.append(f"from {format_percent(higher)} or more" if higher < 1 else "from 100 %")
    if limits:
        sentence = f"Four times in five, {runs:,} runs a side tell {format_given_rate(rate)} {', and '.join(limits)}."
    else:
        sentence = (
            f"{runs:,} runs a side are too few to tell {format_given_rate(rate)} from any rate four times in five."
        )
    x_axis = axis("the other success rate", tickformat=".1~%")
    return _power_chart(f"What {pluralise(runs, 'run')} can detect", sentence, x_axis, other_rates, powers)


def _printable_detectable_rate(rate: float, runs: int, towards: int, alpha: float) -> float:
    """Return the nearest rate, in whole tenths of a percent, that so many runs tell from `rate`. NaN if there is none.

    `towards` is 0 to look among lower rates, and 1 among higher ones. Plain rounding could name a rate that is a
    little too near, for which the same page then says that the runs are too few.
    """
    nearest = planning.nearest_detectable_rate(rate, runs, towards, alpha)
    if math.isnan(nearest):
        return nearest
    step = round(nearest * _RATE_STEPS)
    while planning.fisher_power(rate, step / _RATE_STEPS, runs, alpha) < planning.TARGET_POWER:
        step += 1 if towards else -1
    return step / _RATE_STEPS


def _power_chart(title: str, sentence: str, x_axis: dict[str, Any], x: ArrayLike, powers: list[float]) -> Chart:
    """Draw a curve of powers, with a dashed line at the power that a study should have."""
    traces = [line(x, powers, "chance of a significant result", series_colour(2))]
    layout = {
        "xaxis": x_axis,
        "yaxis": draw.share_axis("power: the chance to find a difference"),
        "shapes": [draw.reference_line("y", planning.TARGET_POWER)],
    }
    return Chart(title, sentence, traces, layout)


def levy_estimates(errors: Floats, times: int) -> list[Chart]:
    """Deal the Lévy search's errors into so many replays, and draw their running means, medians and successes."""
    replays = deal_into_replays(errors, times)  # replays × runs
    length = replays.shape[1]
    shown = np.unique(np.geomspace(10, length, 120).astype(int)) - 1  # the indices of the runs that are drawn

    def chart(title: str, curves: Floats, format_value: Callable[[float], str], y_axis: dict[str, Any]) -> Chart:
        """Draw one estimate of every replay against the runs. `curves` has a row for each replay."""
        final = curves[:, -1]
        span = format_span(final.min(), final.max(), format_value)
        sentence = f"After {pluralise(length, 'run')}, {times} replays report {span}."
        traces = [draw.line_bundle(shown + 1, curves, title, translucent(series_colour(2), 0.7), 1.5)]
        layout = {"xaxis": draw.count_axis("runs"), "yaxis": y_axis, "showlegend": False}
        return Chart(f"Running {title}", sentence, traces, layout)

    means = running_mean(replays)[:, shown]
    medians = running_median(replays, shown)
    return [
        chart("mean error", means, _three_digits, ResultScale(means, log_above_ratio=8).axis("mean error")),
        chart("median error", medians, _three_digits, ResultScale(medians, log_above_ratio=8).axis("median error")),
        chart("success rate", running_mean(replays <= levy.TOLERANCE)[:, shown], format_percent, draw.share_axis()),
    ]
