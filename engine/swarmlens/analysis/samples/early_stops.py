"""Runs that stopped early: they ended unsolved, although they could have made many more evaluations.

A local search does that once it has converged. A run that stops because it has reached its target is no early stop.
Logs say what each run spent, but not what it was allowed. So unless the user states the budget, an algorithm that spent
less than its rival may have been given less, and is not called the loser.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.samples.preconditions import SOLVED_ERROR, binding_budget
from swarmlens.analysis.samples.side import Side
from swarmlens.base import options
from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import join_words, pluralise
from swarmlens.optimisers.state import RETURNED
from swarmlens.results.runs import Runs

_NEARLY_WHOLE_BUDGET = 0.9  # a run that spends this share of its budget has not given up
_FAR_FEWER = 0.5  # to spend less than this share of a rival's evaluations is to spend far fewer
_MAX_NAMES = 3  # in a verdict's first sentence

UNFAIR_LEADS_DO_NOT_COUNT = "A lead over an algorithm that may have had a smaller budget does not count."


class EarlyStop(NamedTuple):
    """The runs of one algorithm on one problem that stopped early."""

    name: str  # of the algorithm
    description: str  # a sentence that gives the number of those runs, and what they spent
    spent_far_fewer: bool  # on average, all its runs made far fewer evaluations than those of some rival


def ask_for_the_budget() -> str:
    """Say why a lead does not count while the budget is unknown, and how to state it."""
    return f"{UNFAIR_LEADS_DO_NOT_COUNT} If all had the same budget, state it with {options.BUDGET}."


def find_early_stops(sides: Sequence[Side]) -> list[EarlyStop]:
    """Return a record for each of these sides on one problem that has runs which stopped early."""
    stops = []
    for side in sides:
        rivals = [rival for rival in sides if rival is not side]
        description = _describe_unused_budget(side) or _describe_smaller_spending(side, rivals)
        if description:
            most_spent = max(map(_mean_spent, rivals), default=0.0)
            stops.append(EarlyStop(side.name, description, _mean_spent(side) < _FAR_FEWER * most_spent))
    return stops


def headline_with_early_stops(headline: str, stops: Sequence[EarlyStop], leader: str | None) -> str:
    """Add to a verdict's first sentence who stopped early. `stops` may come from several problems.

    `leader` is the algorithm that the sentence puts ahead of all others, if there is one.
    """
    if not stops:
        return headline
    if leader is None:
        link = "; note that"
    elif all(stop.name == leader for stop in stops):  # stopping early takes nothing away from a lead
        link = ", even though"
    else:
        link = ", but"
    far_fewer = list(dict.fromkeys(stop.name for stop in stops if stop.spent_far_fewer))
    others = list(dict.fromkeys(stop.name for stop in stops if stop.name not in far_fewer))
    clauses = []
    if far_fewer:
        clauses.append(f"{_name_a_few(far_fewer)} spent far fewer evaluations")
    if others:
        clauses.append(f"{_name_a_few(others)} ended some runs early")
    return f"{headline.removesuffix('.')}{link} {', and '.join(clauses)}."


def summarise_early_stops(stops_by_problem: Mapping[str, Sequence[EarlyStop]]) -> list[str]:
    """Return one caveat for each algorithm that stopped early, however many problems it did so on."""
    descriptions_by_name: dict[str, dict[str, str]] = defaultdict(dict)
    for problem, stops in stops_by_problem.items():
        for stop in stops:
            descriptions_by_name[stop.name][problem] = stop.description
    caveats = []
    for name, descriptions in descriptions_by_name.items():
        problem, description = next(iter(descriptions.items()))
        if len(descriptions) == 1:
            caveats.append(f"On {problem}: {description}")
        elif len(set(descriptions.values())) == 1:
            caveats.append(f"On each of {len(descriptions):,} problems: {description}")
        else:
            others = pluralise(len(descriptions) - 1, "other problem")
            caveats.append(f"On {problem}: {description} {name} also stopped early on {others}.")
    return caveats


def may_have_had_smaller_budget(side: Side, rival: Side) -> bool:
    """Say whether a side's budget is unknown, and even its longest run fell short of what the rival usually spent."""
    spent = _evaluations_spent(side)
    if spent is None or _has_stated_budget(side) or not _is_unsolved(side).any():
        return False
    return bool(spent.max() < _NEARLY_WHOLE_BUDGET * _mean_spent(rival))


def stops_by_itself(spent: Floats, is_unsolved: Bools) -> bool:
    """Say whether most unsolved runs ended well before the longest run did, so that no budget can have ended them."""
    return bool(is_unsolved.any() and np.median(spent[is_unsolved]) < _NEARLY_WHOLE_BUDGET * spent.max())


def runs_that_gave_up(runs: Runs) -> Bools:
    """Mark each run in which a Python optimiser returned unsolved, with over a tenth of its budget left."""
    has_returned = runs.table["status"] == RETURNED
    has_budget_left = runs.table["evaluations"] < _NEARLY_WHOLE_BUDGET * runs.recipe.budget
    return has_returned & ~runs.successes & has_budget_left


def _describe_unused_budget(side: Side) -> str | None:
    """Say how many runs gave up with much of their budget left. Return None if none did, or the budget is unknown."""
    spent = _evaluations_spent(side)
    budget = binding_budget(side)
    if spent is None or not budget:
        return None
    if side.sample.runs is not None:
        gave_up = runs_that_gave_up(side.sample.runs)
    else:
        gave_up = _is_unsolved(side) & (spent < _NEARLY_WHOLE_BUDGET * budget)
    if not gave_up.any():
        return None
    returned = "returned early and unsolved" if side.goal else "returned early"
    return (
        f"{side.name} {returned} in {pluralise(int(gave_up.sum()), 'run')}, typically after "
        f"{np.median(spent[gave_up]):,.0f} of {budget:,.0f} evaluations."
    )


def _describe_smaller_spending(side: Side, rivals: Sequence[Side]) -> str | None:
    """Set what a side without a stated budget spent against the rival that spent most. None if it is no less."""
    spent = _evaluations_spent(side)
    rival = max(rivals, key=_mean_spent, default=None)
    if spent is None or rival is None or _has_stated_budget(side):
        return None
    is_unsolved = _is_unsolved(side)
    if not is_unsolved.any() or spent[is_unsolved].mean() >= _NEARLY_WHOLE_BUDGET * _mean_spent(rival):
        return None
    ended = "ended unsolved" if side.goal else "stopped"  # without a goal, nobody knows what would solve the problem
    return (
        f"{side.name} {ended} in {pluralise(int(is_unsolved.sum()), 'run')}, after "
        f"{spent[is_unsolved].mean():,.0f} evaluations on average, where {rival.name} spent {_mean_spent(rival):,.0f}."
    )


def _has_stated_budget(side: Side) -> bool:
    """Say whether a recipe, a file or the user gives the budget, so that it need not be inferred from the runs."""
    return bool(side.sample.known_budget) and not side.sample.budget_is_inferred


def _evaluations_spent(side: Side) -> Floats | None:
    """Return how many evaluations each of the sample's runs made, or None if that is not known."""
    sample = side.sample
    if not len(sample.values):
        return None
    return sample.evaluations_spent if sample.runs is None else sample.runs.table["evaluations"].astype(float)


def _mean_spent(side: Side) -> float:
    """Return the evaluations of an average run. If they are not recorded, return the budget, or else 0."""
    spent = _evaluations_spent(side)
    return float(side.sample.known_budget or 0) if spent is None else float(spent.mean())


def _is_unsolved(side: Side) -> Bools:
    """Mark each of the sample's runs that counts, and that has reached neither the tolerance nor the optimum."""
    sample = side.sample
    is_unsolved = sample.is_counted.copy()
    if side.successes is not None:
        is_unsolved[sample.is_counted] = ~side.successes
    elif side.goal:  # without a tolerance, only a benchmark's own limit on errors sets a goal
        is_unsolved &= sample.values > SOLVED_ERROR
    elif side.sign > 0:  # a run with so tiny an error has most likely stopped at a target of its own
        is_unsolved &= (sample.values < 0) | (sample.values > SOLVED_ERROR)
    if sample.reached_optimum is not None:
        is_unsolved &= ~sample.reached_optimum
    return is_unsolved


def _name_a_few(names: list[str]) -> str:
    """Join the first few names, and count the rest."""
    if len(names) <= _MAX_NAMES:
        return join_words(names)
    return join_words([*names[:_MAX_NAMES], f"{len(names) - _MAX_NAMES:,} more"])
