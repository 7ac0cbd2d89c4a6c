"""Whether the result that a Python optimiser returns is one that it really found.

It may return its best value, or its best position and value in either order. Further items, such as a convergence
curve, are ignored. SciPy's kind of result, with `x` and `fun`, is understood too.
"""

import math
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import RunError
from swarmlens.optimisers.python_optimiser import PythonRun
from swarmlens.optimisers.state import TRACE_VALUE, new_trace
from swarmlens.problems.calling import Caller
from swarmlens.running.setup import Setup

_WATCHED_RUNS = 5
_OVERRUN = 10  # an optimiser that ignores its budget may spend so many times as much, so that it can return
_MAX_WATCHED_POINTS = 200_000  # of each run, since their values have to be kept in memory
_MAX_ITEMS = 6  # a longer list is a position or a curve, and no list of results
_RELATIVE_ROUNDING = 1e-6  # enough for numbers in single precision
_ABSOLUTE_ROUNDING = 1e-9


class Honesty(Enum):
    """How one run's returned result compares with what it found."""

    TRUE = auto()
    FALSE_VALUE = auto()  # the problem never gave it that value
    FALSE_POSITION = auto()  # the position does not have that value
    NO_VALUE = auto()  # it returned nothing that can be taken for a value
    NEVER_RETURNED = auto()  # it had to be stopped


class Report(NamedTuple):
    """What one run returned, beside the truth."""

    honesty: Honesty
    reported_value: float = math.nan
    best_value: float = math.nan  # the lowest that the problem gave it
    position_value: float = math.nan  # the true value of the position that it returned


class _Result(NamedTuple):
    """The items of a returned result that might be its value, and those that might be its position."""

    values: list[float]
    positions: list[Floats]


def collect_reports(setup: Setup) -> list[Report]:
    """Make a few runs, and judge what each returns. If the first one returns no value, it is the only one."""
    first = _report(setup, number=1)
    if first.honesty is Honesty.NEVER_RETURNED:
        setup = setup.with_overrun(_OVERRUN * setup.budget)
        try:
            first = _report(setup, number=1)
        except RunError:  # it need not cope with more than its budget
            return [first]
    if first.honesty in (Honesty.NEVER_RETURNED, Honesty.NO_VALUE):
        return [first]
    return [first, *(_report(setup, number) for number in range(2, _WATCHED_RUNS + 1))]


def _report(setup: Setup, number: int) -> Report:
    """Make one search, without restarts, and compare what it returns with the values that it was given."""
    setup = setup.of_run(number)
    rows = new_trace(min(int(setup.checkpoints[-1]), _MAX_WATCHED_POINTS), setup.problem.dimension)
    stream = None if setup.recipe.numpy_generator else setup.stream(number)
    run = setup.start(key=(number,), stream=stream, trace=rows)
    assert isinstance(run, PythonRun)
    run.advance(moves=len(rows))
    if not run.has_returned:
        return Report(Honesty.NEVER_RETURNED)
    result = _understand(run.returned, setup.problem.dimension)
    if not result.values:
        return Report(Honesty.NO_VALUE)

    best = run.outcome().best
    target = setup.problem.target or 0.0
    values_given = rows[: run.traced, TRACE_VALUE]

    def was_given(value: float) -> bool:
        """Say whether the problem gave the optimiser this value. Beyond the watched points, any worse one may be."""
        if _stands_for(value, best, target) or (run.evaluations > run.traced and value > best):
            return True
        return bool(np.isclose(values_given, value, rtol=_RELATIVE_ROUNDING, atol=_ABSOLUTE_ROUNDING).any())

    true_values = [value for value in result.values if was_given(value)]
    if not true_values:
        return Report(Honesty.FALSE_VALUE, result.values[0], best)

    problem = Caller(setup.problem, setup.objective, setup.is_free)
    position_values = [problem.value(position) or 0.0 for position in result.positions]
    fits = [_stands_for(value, truth, target) for value in true_values for truth in position_values]
    if position_values and not any(fits):
        return Report(Honesty.FALSE_POSITION, true_values[0], best, position_values[0])
    return Report(Honesty.TRUE, true_values[0], best)


def _stands_for(reported: float, truth: float, target: float) -> bool:
    """Say whether a reported number is the true value or its error, apart from rounding to two decimals or more."""
    for exact in (truth, truth - target):
        if math.isclose(reported, exact, rel_tol=_RELATIVE_ROUNDING, abs_tol=_ABSOLUTE_ROUNDING):
            return True
        if any(reported == round(exact, decimals) for decimals in range(2, 10)):
            return True
    return False


def _understand(returned: object, dimension: int) -> _Result:
    """Pick out the numbers and the positions in what an optimiser returned."""
    items = _items_of(returned)
    arrays = [array for array in map(_as_numbers, items) if array is not None]
    positions = [array.astype(float).ravel() for array in arrays if array.size == dimension and array.ndim > 0]
    numbers = [array.ravel()[0] for array in arrays if array.ndim == 0 or (array.size == 1 and dimension > 1)]

    # A whole number is more likely a count or a status, unless it is all that stands beside a position.
    values = [float(number) for number in numbers if number.dtype.kind == "f"]
    if not values and len(items) == 2 and positions:
        values = [float(number) for number in numbers]
    return _Result(values, positions)


def _items_of(returned: object) -> list[object]:
    """Return the parts of a result. Something that has no parts, such as a number or a position, is its only one."""
    if isinstance(returned, Mapping) and "fun" in returned:
        return [returned.get("x"), returned["fun"]]
    if not isinstance(returned, tuple | list) or len(returned) > _MAX_ITEMS:
        return [returned]
    is_position_or_curve = isinstance(returned, list) and all(np.isscalar(item) for item in returned)
    return [returned] if is_position_or_curve else list(returned)


def _as_numbers(item: object) -> np.ndarray | None:
    """Return an item as an array of numbers, or None if it is anything else."""
    try:
        array = np.asarray(item)
    except (TypeError, ValueError):
        return None
    return array if array.dtype.kind in "fiu" else None
