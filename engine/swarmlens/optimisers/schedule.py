"""Fitting an optimiser's number of iterations to a budget of evaluations.

Many optimisers shrink their steps over a given number of iterations, and an iteration can cost one evaluation for each
member or dozens. So two short *pilot runs* on a stand-in problem count the evaluations, outside the budget and with a
fixed seed. A straight line through the two counts gives the number of iterations that just spends the budget.
"""

import math
from collections.abc import Callable, Hashable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

# The numbers of iterations to try in turn, since some optimisers refuse too few.
_FIRST_PILOTS = (1, 2, 5, 10, 20, 50, 100, 200)
_SECOND_PILOT_EVALUATIONS = 5_000  # what the second pilot aims at, unless that is over half of the budget
_MAX_PILOT_EVALUATIONS = 200_000
_MAX_REMEMBERED = 10_000
_FITTED: dict[Hashable, int] = {}


class Searchable(Protocol):
    """What an adapter needs of a problem. A `CountedProblem` and the stand-in both have it."""

    @property
    def dimension(self) -> int:
        """The number of variables."""

    @property
    def bounds(self) -> list[tuple[float, float]]:
        """The lowest and the highest value of each variable."""

    @property
    def budget(self) -> int:
        """How many evaluations may be made."""

    @property
    def evaluations(self) -> int:
        """How many have been made."""

    def __call__(self, x: ArrayLike) -> Any:
        """Return the value of a point, or of each row of a matrix."""


# Runs an optimiser on a problem, with this generator and for so many iterations.
Pilot = Callable[[Searchable, np.random.Generator, int], object]


class _TooLong(Exception):
    """Ends a pilot that does not end by itself."""


class _StandIn:
    """A bowl whose best point is at no special place. It is the same whatever the real problem is."""

    def __init__(self, dimension: int, budget: int) -> None:
        self.dimension = dimension
        self.bounds = [(-100.0, 100.0)] * dimension
        self.budget = budget
        self.evaluations = 0
        self._optimum = np.random.default_rng(0).uniform(-80, 80, dimension)

    def __call__(self, x: ArrayLike) -> Any:
        if self.evaluations >= _MAX_PILOT_EVALUATIONS:
            raise _TooLong
        values = np.sum((np.asarray(x, float) - self._optimum) ** 2, axis=-1)
        self.evaluations += values.size
        return values if values.ndim else float(values)


def fitted_iterations(pilot: Pilot, optimiser_key: Hashable, dimension: int, budget: int) -> int:
    """Return the number of iterations that just spends the budget. Raise the optimiser's error if no pilot ends.

    The answer is remembered under the `optimiser_key`, which must cover the optimiser and all of its parameters.
    """
    key = (optimiser_key, dimension, budget)
    iterations = _FITTED.get(key)
    if iterations is None:
        iterations = _fit(pilot, dimension, budget)
        if len(_FITTED) >= _MAX_REMEMBERED:
            _FITTED.clear()
        _FITTED[key] = iterations
    return iterations


def _fit(pilot: Pilot, dimension: int, budget: int) -> int:
    """Make the two pilots, and return where the line through them reaches the budget."""
    few, cost_of_few = _first_that_ends(pilot, _FIRST_PILOTS, dimension, budget)
    if cost_of_few >= min(budget, _MAX_PILOT_EVALUATIONS):
        return few

    aim = min(budget / 2, _SECOND_PILOT_EVALUATIONS)
    wanted = max(2 * few, round(few * aim / max(cost_of_few, 1)))
    more, cost_of_more = _first_that_ends(pilot, (wanted, wanted + 1, wanted + 2), dimension, budget)
    cost_of_one = (cost_of_more - cost_of_few) / (more - few)
    if cost_of_one <= 0:  # it stops by a rule of its own, so the number only has to be large enough
        return max(budget, few)
    return max(few, math.ceil(more + (budget - cost_of_more) / cost_of_one))


def _first_that_ends(pilot: Pilot, candidates: tuple[int, ...], dimension: int, budget: int) -> tuple[int, int]:
    """Return the first of these numbers of iterations with which a pilot does not fail, and its evaluations."""
    for iterations in candidates[:-1]:
        try:
            return iterations, _evaluations_of(pilot, iterations, dimension, budget)
        except PilotAbandoned:
            raise
        except Exception:  # a library may refuse with any exception
            continue
    return candidates[-1], _evaluations_of(pilot, candidates[-1], dimension, budget)


def _evaluations_of(pilot: Pilot, iterations: int, dimension: int, budget: int) -> int:
    """Make one pilot, and count its evaluations. One that had to be cut short counts too."""
    problem = _StandIn(dimension, budget)
    try:
        pilot(problem, np.random.default_rng(iterations), iterations)
    except Exception:  # a library may raise another exception in place of `_TooLong`
        if problem.evaluations < _MAX_PILOT_EVALUATIONS:
            raise
    return problem.evaluations


class PilotAbandoned(Exception):
    """The base of errors after which another pilot would only waste time, as when a program has hung."""
