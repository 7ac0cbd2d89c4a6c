"""A user's Python function as an objective.

Numba does not compute as Python does: 2**-k is 0, integers wrap, and its random numbers are its own. So the compiled
form stands in for the function only where the two are seen to agree.
"""

import ctypes
import math
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import carray, types

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import RunError
from swarmlens.problems.identity import code_identity, name_of_identity
from swarmlens.problems.placing import uniform
from swarmlens.problems.problem import OBJECTIVE, STEP, Objective, Problem, value_at

PROBED = 3  # points at which any function is called twice
COMPARED, MOST_COMPARED, SECONDS = 12, 1_000, 0.2  # its compiled form is checked at so many, or more if time allows
_DOUBLES = ctypes.POINTER(ctypes.c_double)
_C_OBJECTIVE = ctypes.CFUNCTYPE(ctypes.c_int32, _DOUBLES, ctypes.c_ssize_t, _DOUBLES, ctypes.c_ssize_t, _DOUBLES)


class FunctionTrial(NamedTuple):
    compiled: Objective | None  # None if the function is to be called plainly
    remark: str | None  # a key of `REMARKS`
    probe: tuple[float, ...]  # its values at some fixed points; none if it is noisy
    slack: float  # what rounding may do to a value near zero


class PlainObjective:
    """A function that kernels call through Python."""

    def __init__(self, function: Callable[[Floats], float], name: str) -> None:
        self.function, self.name, self._raised = function, name, threading.local()

    @cached_property
    def plain(self) -> "_Callback":
        return _Callback(_C_OBJECTIVE(self._call))

    def _call(self, x: Any, dimension: int, data: Any, size: int, value: Any) -> int:
        if (found := self.call(np.array(x[:dimension]))) is not None:
            value[0] = found
        return found is not None

    def call(self, point: Floats) -> float | None:
        """On a point that it may keep or change. None if it failed."""
        try:
            return float(self.function(point))
        except BaseException as error:
            self._raised.error = error
            return None

    def failure(self, point: Floats) -> RunError:
        """For the thread on which the objective has just reported one."""
        where = f"The function {name_of_identity(self.name)} failed at x = {point.tolist()}"
        return RunError(where, vars(self._raised).pop("error", None))


class PythonFunction(PlainObjective):
    """It is always given a copy of the point."""

    def __init__(self, function: Callable[[Floats], float], name: str = "") -> None:
        super().__init__(function, code_identity(function, name))
        self._examined: dict[bytes, FunctionTrial] = {}
        self._lock = threading.Lock()

    @property
    def identity(self) -> str:
        """Its name and a hash of its source, by which recipes and studies know it again."""
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return PythonFunction, (self.function,), {"name": self.name}

    def examined(self, problem: Problem) -> FunctionTrial:
        """Once for each search space."""
        with self._lock:
            if (space := problem.space.tobytes()) not in self._examined:
                self._examined[space] = self._examine(problem)
            return self._examined[space]

    def _examine(self, problem: Problem) -> FunctionTrial:
        shares, step = uniform(MOST_COMPARED * problem.dimension, 2).reshape(MOST_COMPARED, -1), problem.space[STEP]
        points = problem.low + shares * (problem.high - problem.low)
        points = np.where(step > 0, step * np.rint(points / np.where(step > 0, step, 1)), points)
        probe, again = ([self.value(point) for point in points[:PROBED]] for _ in range(2))
        if not np.allclose(probe, again, 1e-12, 0, equal_nan=True):
            return FunctionTrial(None, "noisy", (), 0.0)
        slack = 1e-12 * min((abs(value) for value in probe if math.isfinite(value)), default=0.0)
        if (compiled := self._compiled) is None:
            return FunctionTrial(None, None, tuple(probe), slack)
        same = all(self.gives(value_at(compiled, point, problem.data), point, slack) for point in _in_time(points))
        return FunctionTrial(compiled if same else None, None if same else "plain", tuple(probe), slack)

    def value(self, point: Floats) -> float:
        """As Python computes it; NaN if it raises."""
        try:
            with np.errstate(all="ignore"):
                return float(self.function(point.copy()))
        except (Exception, SystemExit):
            return math.nan

    def is_noisy_at(self, point: Floats) -> bool:
        first, points = self.value(point), _in_time(np.tile(point, (MOST_COMPARED, 1)))
        return not all(np.isclose(self.value(each), first, 1e-12, 0, equal_nan=True) for each in points)

    def gives(self, value: float | None, point: Floats, slack: float) -> bool:
        """Whether Python has this value there, but for rounding. None, NaN and infinity all mean that there is none."""
        plain = self.value(point)
        if value is None or not value < math.inf:
            return not plain < math.inf
        return math.isclose(value, plain, rel_tol=1e-9, abs_tol=slack)

    @cached_property
    def _compiled(self) -> Objective | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                source = getattr(self.function, "py_func", self.function)
                jitted = numba.njit(types.float64(types.float64[::1]), boundscheck=True)(source)
                return numba.cfunc(OBJECTIVE)(_guarded(jitted))
        except Exception:  # Numba says no in many ways
            return None


def _in_time(points: Floats) -> Iterator[Floats]:
    yield from points[:COMPARED]
    deadline = time.monotonic() + SECONDS
    yield from takewhile(lambda _: time.monotonic() < deadline, points[COMPARED:])


def _guarded(jitted: Callable[[Floats], float]) -> Objective:
    def objective(x: Any, dimension: int, data: Any, size: int, value: Any) -> int:
        try:
            value[0] = jitted(carray(x, dimension).copy())
        except Exception:
            return 0
        return 1

    return objective


class _Callback(types.WrapperAddressProtocol):  # type: ignore[misc]
    """A Python callback that a kernel takes for compiled code."""

    def __init__(self, callback: Any) -> None:
        self.ctypes = callback

    def __wrapper_address__(self) -> int | None:
        return ctypes.cast(self.ctypes, ctypes.c_void_p).value

    def signature(self) -> Any:
        return OBJECTIVE
