"""How a comparison looks across tolerances, budgets and numbers of runs. These are the numbers that its charts draw.

They only describe, and name no winner.
"""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples.preconditions import binding_budget
from swarmlens.analysis.samples.side import Side
from swarmlens.base.arrays import Bools, Floats
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import column_quantiles
from swarmlens.stats.sequential import deal_into_replays, running_mean, thinned_indices

# A chart gains nothing from more points than these.
_MAX_LEVELS = 600
_MAX_STEPS = 80

_MIN_BINS = 8
_MAX_BINS = 40


class SuccessProfile(NamedTuple):
    """The success rate that each side would have at every possible tolerance."""

    levels: Floats  # the values that could count as success, with the strictest first
    rates: Floats  # a row for each side: the share of its runs that reach each level


def success_profile(comparison: Comparison) -> SuccessProfile:
    """Return each side's success rate at the values on which runs ended, or at a selection if there are many."""
    sorted_costs = [np.sort(comparison.sign * side.values) for side in comparison.sides]
    distinct_costs = np.unique(np.concatenate([costs[np.isfinite(costs)] for costs in sorted_costs]))
    levels = distinct_costs[thinned_indices(len(distinct_costs), _MAX_LEVELS)]
    rates = np.array([np.searchsorted(costs, levels, "right") / len(costs) for costs in sorted_costs])
    return SuccessProfile(comparison.sign * levels, rates)


class ErrorProfile(NamedTuple):
    """The quartiles of one side's errors as its runs go on."""

    evaluations: Floats  # or whatever other steps the curves of outside runs count
    low: Floats  # the lower quartile after that many
    median: Floats
    high: Floats  # the upper quartile


def curves_are_in_evaluations(comparison: Comparison) -> bool:
    """Say whether every sample has convergence curves that count evaluations, as our own runs always do."""
    outside_samples = [sample for sample in comparison.samples if sample.runs is None]
    return all(sample.curves and sample.curves.steps_are_evaluations for sample in outside_samples)


def has_curves(comparison: Comparison) -> bool:
    """Say whether every side has convergence curves, and either all of them count evaluations or none does."""
    are_in_other_steps = all(sample.curves and not sample.curves.steps_are_evaluations for sample in comparison.samples)
    share_a_unit = are_in_other_steps or curves_are_in_evaluations(comparison)
    return share_a_unit and all(len(side) for side in comparison.sides)


def error_profiles(comparison: Comparison) -> list[ErrorProfile]:
    """Return the error profile of each side. The list is empty unless all sides have curves in one unit."""
    if not has_curves(comparison):
        return []
    grid = _common_steps(comparison)
    # No curve is drawn below the error at which runs stopped, or below the smallest one that a benchmark records.
    floor = comparison.floor
    if comparison.resolution:
        floor = max(floor, comparison.resolution.limit)
    profiles = []
    for side in comparison.sides:
        steps, curves = _steps_and_curves(side, grid)
        # A run counts as infinitely bad for as long as it has no value.
        curves = np.where(np.isnan(curves), comparison.sign * np.inf, np.maximum(curves, floor))
        low, median, high = column_quantiles(curves[~side.sample.is_repeat], [0.25, 0.5, 0.75])
        profiles.append(ErrorProfile(steps, low, median, high))
    return profiles


def _common_steps(comparison: Comparison) -> Floats:
    """Return the steps at which any outside run has a value. If they are many, more of the early ones are kept.

    Evaluations go on to the largest budget, since a run keeps its last value once it has stopped.
    """
    all_steps: list[Floats] = [np.zeros(0)]  # so that there is something to join if all runs are our own
    for sample in comparison.samples:
        if sample.curves:
            all_steps += sample.curves.steps
    if curves_are_in_evaluations(comparison):
        budgets = [sample.known_budget for sample in comparison.samples if sample.known_budget]
        all_steps.append(np.array(budgets, float))
    grid = np.unique(np.concatenate(all_steps))
    if len(grid) <= _MAX_STEPS:
        return grid
    places = np.geomspace(1, len(grid), _MAX_STEPS).round().astype(int)  # counted from 1
    return grid[np.unique(places) - 1]


def _steps_and_curves(side: Side, grid: Floats) -> tuple[Floats, Floats]:
    """Return the steps at which to draw a side, and the value of each of its runs there, with a row for each run.

    Our own runs have their checkpoints. Outside runs are read off at `grid`, as far as their budget goes.
    """
    sample = side.sample
    if sample.runs is not None:
        return sample.runs.recipe.checkpoints.astype(float), sample.runs.error_curves
    curves = sample.curves
    assert curves is not None
    if curves.steps_are_evaluations and curves.evaluations_spent is not None and binding_budget(side) is not None:
        last_step = max(sample.budget or 0, curves.evaluations_spent.max())
        grid = grid[grid <= last_step]
    return grid, curves.values_at(grid)


def lead_changes(costs: Floats) -> list[tuple[int, int]]:
    """Return a (column, row) for each column of `costs` at which another row takes the lead. The first leader counts.

    `costs` has a row for each side, and the lowest cost leads. A column in which the lead is shared changes nothing.
    """
    leaders_per_column = (costs == costs.min(axis=0)).sum(axis=0)
    columns = np.flatnonzero(leaders_per_column == 1)
    leaders = costs.argmin(axis=0)[columns]
    is_new_leader = np.diff(leaders, prepend=-1) != 0  # −1 is no row, so the first leader is always new
    return list(zip(columns[is_new_leader].tolist(), leaders[is_new_leader].tolist(), strict=True))


class Histogram(NamedTuple):
    """The histograms of several samples, over the same bins."""

    edges: Floats
    shares: Floats  # a row for each sample: the share of its values in each bin. Infinite values are in no bin


def histogram(samples: list[Floats], log: bool) -> Histogram:
    """Sort the samples' values into common bins. With `log`, the bins are equally wide on a logarithmic axis."""
    finite_samples = [values[np.isfinite(values)] for values in samples]
    edges = _bin_edges(finite_samples, log)
    bin_count = len(edges) - 1
    shares = []
    for values, finite_values in zip(samples, finite_samples, strict=True):
        bins = np.searchsorted(edges, finite_values, "right") - 1
        counts = np.bincount(bins.clip(0, bin_count - 1), minlength=bin_count)  # the highest value joins the last bin
        shares.append(counts / len(values))
    return Histogram(edges, np.array(shares))


def _bin_edges(samples: list[Floats], log: bool) -> Floats:
    """Return the edges of bins that span all these finite values. Larger samples get more bins."""
    low = min(np.min(values) for values in samples)
    high = max(np.max(values) for values in samples)
    if low == high:  # widen the range around the only value
        value = low
        low = value / 2 if value > 0 else value * 2 - 1
        high = value * 2 if value > 0 else value / 2 + 1
    largest_size = max(len(values) for values in samples)
    bin_count = int(np.clip(2 * largest_size**0.5, _MIN_BINS, _MAX_BINS))
    if log:
        return np.geomspace(low, high, bin_count + 1)
    # A weighted mean cannot overflow, as high − low can. The running maximum keeps rounded edges in order.
    weights = np.linspace(0, 1, bin_count + 1)
    return np.maximum.accumulate(low * (1 - weights) + high * weights)


class RunningLeads(NamedTuple):
    """By how much a pair's first side is ahead after each number of runs. Below zero, it is behind."""

    success: Floats  # in the success rate. NaN if there is no tolerance
    mean: Floats

    @property
    def criteria_disagree(self) -> Bools:
        """For each number of runs, whether the success rate and the mean favour different sides."""
        return np.sign(self.mean) * np.sign(self.success) < 0


def running_leads(pair: Pair) -> RunningLeads:
    """Return the leads of a over b after 1, 2, 3 and more runs, for as many runs as both sides have."""
    a = pair.a
    b = pair.b
    run_count = min(len(a), len(b))
    with np.errstate(invalid="ignore", over="ignore"):
        mean_leads = pair.sign * running_mean(b.values[:run_count] - a.values[:run_count])
    if pair.has_infeasible_runs:  # means that leave runs out are not compared
        mean_leads = np.full(run_count, np.nan)
    if a.successes is None or b.successes is None:
        return RunningLeads(np.full(run_count, np.nan), mean_leads)
    success_leads = running_mean(a.successes[:run_count].astype(float) - b.successes[:run_count])
    return RunningLeads(success_leads, mean_leads)


def replayed_success_rates(runs: Runs, replay_count: int, runs_in_each: int) -> Floats | None:
    """Deal the runs out to `replay_count` imagined studies, and return the success rate of each.

    A study counts only its first `runs_in_each` runs. Return None if the runs have no tolerance.
    """
    if runs.tolerance is None:
        return None
    successes_by_replay = deal_into_replays(runs.successes.astype(float), replay_count)
    return successes_by_replay[:, :runs_in_each].mean(axis=1)
