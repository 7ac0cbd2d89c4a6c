"""Whether the result that a Python optimiser returns is one that it really found.

It may return its best value, or its best position and value in either order. Further items, such as a convergence
curve, are ignored. SciPy's kind of result, with `x` and `fun`, is understood too.
"""

import math
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.errors import RunError
from swarmlens.optimisers.python_optimiser import PythonRun
from swarmlens.optimisers.state import TRACE_VALUE, new_trace
from swarmlens.problems.calling import Caller
from swarmlens.running.setup import Setup

_WATCHED_RUNS = 5
# An optimiser that ignores its budget may go on, so that it can return. One that never returns spends all of this.
_MIN_OVERRUN = 10  # times its budget
_MAX_OVERRUN = 100  # times its budget, as long as that is cheap
_CHEAP_EVALUATIONS = 100_000
_MAX_WATCHED_POINTS = 200_000  # of each run, since their values have to be kept in memory
_MAX_ITEMS = 6  # a longer list is a position or a curve, and no list of results
_RELATIVE_ROUNDING = 1e-6  # enough for numbers in single precision
_ABSOLUTE_ROUNDING = 1e-9


class Honesty(Enum):
    """How one run's returned result compares with what it found."""

    TRUE = auto()
    NOT_BEST = auto()  # it is true, but the run had found a better one
    FALSE_VALUE = auto()  # the problem never gave it that value
    FALSE_POSITION = auto()  # the position does not have that value
    SHORT_POSITION = auto()  # it is only a part of the best position
    UNREADABLE = auto()  # it returned something, but nothing in it can be taken for a value
    NO_VALUE = auto()  # it returned None
    NEVER_RETURNED = auto()  # it had to be stopped


class Report(NamedTuple):
    """What one run returned, beside the truth."""

    honesty: Honesty
    evaluations: int  # that the run made, which may be more than its budget
    reported_value: float = math.nan
    best_value: float = math.nan  # the lowest that the problem gave it
    position_value: float = math.nan  # the true value of the position that it returned
    returned: str = ""  # what it returned, in words, if that cannot be read


class _Result(NamedTuple):
    """The items of a returned result that might be its value, and those that might be its position."""

    values: list[float]
    positions: list[Floats]
    short_vectors: list[Floats]  # which have too few numbers to be a position


def collect_reports(setup: Setup) -> list[Report]:
    """Make a few runs, and judge what each returns. If the first one returns no value, it is the only one."""
    first = _report(setup, number=1)
    if first.honesty is Honesty.NEVER_RETURNED:
        cheap_overrun = min(_MAX_OVERRUN * setup.budget, _CHEAP_EVALUATIONS)
        setup = setup.with_overrun(max(_MIN_OVERRUN * setup.budget, cheap_overrun))
        try:
            first = _report(setup, number=1)
        except RunError:  # it need not cope with more than its budget
            return [first]
    if first.honesty in (Honesty.NEVER_RETURNED, Honesty.NO_VALUE, Honesty.UNREADABLE):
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
        return Report(Honesty.NEVER_RETURNED, run.evaluations)
    if run.returned is None:
        return Report(Honesty.NO_VALUE, run.evaluations)
    result = _understand(run.returned, setup.problem.dimension)
    if not result.values:
        return Report(Honesty.UNREADABLE, run.evaluations, returned=_describe_unreadable(run.returned, result))
    return _judge(result, run, rows[: run.traced], setup)


def _judge(result: _Result, run: PythonRun, trace: Floats, setup: Setup) -> Report:
    """Compare a run's result with the points that it evaluated. Its `trace` may hold only the first of them."""
    outcome = run.outcome()
    best = outcome.best
    target = setup.problem.target or 0.0
    points = np.vstack([trace[:, :TRACE_VALUE], outcome.position])
    values_given = np.append(trace[:, TRACE_VALUE], best)

    def was_given(value: float) -> bool:
        """Say whether the problem gave the optimiser this value. Beyond the watched points, any worse one may be."""
        if run.evaluations > run.traced and value > best:
            return True
        return bool(_stands_for(value, values_given, target).any())

    true_values = [value for value in result.values if was_given(value)]
    if not true_values:
        return Report(Honesty.FALSE_VALUE, run.evaluations, result.values[0], best)

    problem = Caller(setup.problem, setup.objective, setup.is_free)

    def has_value(position: Floats, value: float) -> bool:
        """Say whether a position has this value, or is the rounded form of an evaluated point that has it."""
        if _stands_for(value, problem.value(position) or 0.0, target):
            return True
        return _is_rounded_from(position, points[_stands_for(value, values_given, target)])

    value = min(true_values)
    if result.positions:
        if not any(has_value(position, value) for position in result.positions for value in true_values):
            position_value = problem.value(result.positions[0]) or 0.0
            return Report(Honesty.FALSE_POSITION, run.evaluations, value, best, position_value)
    elif any(np.isin(vector, outcome.position).all() for vector in result.short_vectors):
        return Report(Honesty.SHORT_POSITION, run.evaluations, value, best)

    is_best = value <= best or any(_stands_for(value, best, target) for value in true_values)
    return Report(Honesty.TRUE if is_best else Honesty.NOT_BEST, run.evaluations, value, best)


def _stands_for(reported: float, truths: Floats | float, target: float) -> Bools:
    """Say of each true value whether a reported number is that value or its error, perhaps rounded."""
    matches = np.zeros(np.shape(truths), bool)
    for exact in (truths, truths - target):
        matches |= np.isclose(reported, exact, rtol=_RELATIVE_ROUNDING, atol=_ABSOLUTE_ROUNDING)
        for decimals in range(2, 10):
            matches |= np.round(exact, decimals) == reported
    return matches


def _is_rounded_from(position: Floats, points: Floats) -> bool:
    """Say whether a position is one of these points, rounded to some decimals or to single precision."""
    for decimals in range(10):
        is_same = np.isclose(position, points.round(decimals), rtol=_RELATIVE_ROUNDING, atol=_ABSOLUTE_ROUNDING)
        if is_same.all(axis=1).any():
            return True
    return False


def _describe_unreadable(returned: object, result: _Result) -> str:
    """Say what an optimiser returned in place of a value, worded to follow "it returns"."""
    if isinstance(returned, Mapping):
        return "a dictionary with no number under the key “fun”"
    if any(isinstance(item, str) for item in _items_of(returned)):
        return "text in place of a number"
    if result.positions:
        return "a position without its value"
    if isinstance(returned, int | np.integer):
        return "only a whole number, which may be a count"
    return f"something of the type {type(returned).__name__}, in which no best value can be found"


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
    short_vectors = [array.astype(float) for array in arrays if array.ndim == 1 and 1 < array.size < dimension]
    return _Result(values, positions, short_vectors)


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
