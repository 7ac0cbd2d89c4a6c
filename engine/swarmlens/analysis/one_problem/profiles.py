"""How a comparison looks across tolerances, budgets and counts of runs. These describe, and name no winner."""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples import preconditions
from swarmlens.base.arrays import Bools, Floats
from swarmlens.results.runs import Runs
from swarmlens.stats.estimates import column_quantiles
from swarmlens.stats.sequential import deal_into_replays, running_mean, thinned_indices


class SuccessProfile(NamedTuple):
    levels: Floats  # the values that could count as success, the strictest first
    rates: Floats  # a row a side: the share of its runs that reach each level


def success_profile(comparison: Comparison) -> SuccessProfile:
    costs = [np.sort(comparison.sign * side.values) for side in comparison.sides]
    pooled = np.unique(np.concatenate([each[np.isfinite(each)] for each in costs]))
    levels = pooled[thinned_indices(len(pooled), 600)]
    rates = np.array([np.searchsorted(each, levels, "right") / len(each) for each in costs])
    return SuccessProfile(comparison.sign * levels, rates)


class ErrorProfile(NamedTuple):
    evaluations: Floats  # or whatever steps outside runs count
    low: Floats  # the quartiles of one side's errors after so many
    median: Floats
    high: Floats


def curves_are_in_evaluations(comparison: Comparison) -> bool:
    return all(
        sample.runs is not None or (sample.curves and sample.curves.steps_are_evaluations)
        for sample in comparison.samples
    )


def has_curves(comparison: Comparison) -> bool:
    """Whether all sides have, and in one unit."""
    in_steps = all(sample.curves and not sample.curves.steps_are_evaluations for sample in comparison.samples)
    return (in_steps or curves_are_in_evaluations(comparison)) and all(map(len, comparison.sides))


def error_profiles(comparison: Comparison) -> list[ErrorProfile]:
    if not has_curves(comparison):
        return []
    courses = [sample.curves for sample in comparison.samples if sample.curves]
    grid = np.unique(np.concatenate([np.zeros(0), *(steps for each in courses for steps in each.steps)]))
    grid = grid[np.unique(np.geomspace(1, len(grid), 80).round().astype(int)) - 1] if len(grid) > 80 else grid
    floor, found = max(comparison.floor, comparison.resolution.limit if comparison.resolution else -np.inf), []
    for side, sample in zip(comparison.sides, comparison.samples, strict=True):
        if sample.runs is not None:
            steps, curves = sample.runs.recipe.checkpoints.astype(float), sample.runs.error_curves
        elif sample.curves:
            ends = (
                np.inf
                if sample.curves.evaluations_spent is None or not sample.curves.steps_are_evaluations
                else max(sample.budget or 0, sample.curves.evaluations_spent.max())
            )
            steps = grid if preconditions.binding_budget(side) is None else grid[grid <= ends]
            curves = sample.curves.values_at(steps)
        curves = np.where(np.isnan(curves), comparison.sign * np.inf, np.maximum(curves, floor))[~sample.is_repeat]
        found.append(ErrorProfile(steps, *column_quantiles(curves, [0.25, 0.5, 0.75])))
    return found


def lead_changes(costs: Floats) -> list[tuple[int, int]]:
    """Each column at which a side takes the lead alone, and that side. `costs` has a row a side; the lowest leads."""
    alone = np.flatnonzero((costs == costs.min(axis=0)).sum(axis=0) == 1)
    leaders = costs.argmin(axis=0)[alone]
    new = np.diff(leaders, prepend=-1) != 0
    return list(zip(alone[new].tolist(), leaders[new].tolist(), strict=True))


class Histogram(NamedTuple):
    edges: Floats
    shares: Floats  # a row a side. Infinite values are in no bin


def histogram(samples: list[Floats], log: bool) -> Histogram:
    finite = [values[np.isfinite(values)] for values in samples]
    low, high = min(map(np.min, finite)), max(map(np.max, finite))
    if low == high:
        low, high = (low / 2, low * 2) if low > 0 else (low * 2 - 1, low / 2 + 1)
    bins = int(np.clip(2 * max(map(len, finite)) ** 0.5, 8, 40))
    steps = np.linspace(0, 1, bins + 1)
    edges = np.geomspace(low, high, bins + 1) if log else np.maximum.accumulate(low * (1 - steps) + high * steps)
    places = [(np.searchsorted(edges, values, "right") - 1).clip(0, bins - 1) for values in finite]
    counts = np.array([np.bincount(each, minlength=bins) for each in places])
    return Histogram(edges, counts / [[len(values)] for values in samples])


class RunningLeads(NamedTuple):
    """After each number of runs. Above zero, the first side is ahead."""

    success: Floats  # NaN where success is left out
    mean: Floats

    @property
    def criteria_disagree(self) -> Bools:
        return np.sign(self.mean) * np.sign(self.success) < 0


def running_leads(pair: Pair) -> RunningLeads:
    a, b, runs = pair.a, pair.b, min(len(pair.a), len(pair.b))
    with np.errstate(invalid="ignore", over="ignore"):
        mean = pair.sign * running_mean(b.values[:runs] - a.values[:runs])
    if a.successes is None or b.successes is None:
        return RunningLeads(np.full(runs, np.nan), mean)
    return RunningLeads(running_mean(a.successes[:runs].astype(float) - b.successes[:runs]), mean)


def replayed_success_rates(runs: Runs, times: int, study: int) -> Floats | None:
    """What each of so many replays reports after `study` runs. None where success is left out."""
    return (
        None
        if runs.tolerance is None
        else deal_into_replays(runs.successes.astype(float), times)[:, :study].mean(axis=1)
    )
