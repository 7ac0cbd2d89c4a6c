"""A problem as Python calls it, a point at a time: the point is clamped, snapped to the grid and evaluated."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numba import types

from swarmlens.base.arrays import Floats
from swarmlens.jit.addresses import make_c_caller
from swarmlens.jit.compiling import compile_kernel, inlined
from swarmlens.problems.problem import HIGH, LOW, OBJECTIVE, ORIGIN, SPAN, STEP, Problem

_LOWEST, _HIGHEST, _POINT, _CLAMPED, _VALUE = range(5, 10)  # rows after those of `Problem.space`
_call = make_c_caller(OBJECTIVE)
_ANY_VECTOR = types.Array(types.float64, 1, "A", readonly=True)
_SIGNATURE = types.optional(types.float64)(types.float64[:, ::1], types.float64[::1], types.intp, _ANY_VECTOR)


class Caller:
    """`value(x)` takes a vector of floats, and leaves the point that it made of them in `point`.

    It returns None where the objective failed, and where there is none to call.
    """

    def __init__(self, problem: Problem, objective: Any) -> None:
        self._rows = np.zeros((10, problem.dimension))
        self._rows[:_POINT] = [*problem.space, problem.low, problem.high]
        self.point, address = self._rows[_POINT], objective.address if objective else 0
        compiled = compile_kernel(_value, _SIGNATURE, nogil=False)
        self.value: Callable[[Floats], float | None] = partial(compiled, self._rows, problem.data, address)

    @property
    def clamped(self) -> int:
        return int(self._rows[_CLAMPED, 0])


def _value(rows: Floats, data: Floats, objective: int, x: Floats) -> float | None:
    point, value, outside = rows[_POINT], rows[_VALUE], False
    for d in range(len(x)):
        at, step = x[d], rows[STEP, d]
        outside |= at < rows[_LOWEST, d] or at > rows[_HIGHEST, d]
        if step > 0:
            inside = _clamp((at - rows[ORIGIN, d]) / rows[SPAN, d], rows[LOW, d], rows[HIGH, d])
            at = rows[ORIGIN, d] + rows[SPAN, d] * (step * np.floor(inside / step + 0.5))
        point[d] = _clamp(at, rows[_LOWEST, d], rows[_HIGHEST, d])
    rows[_CLAMPED, 0] += outside
    if objective and _call(objective, (point.ctypes, len(x), data.ctypes, len(data), value.ctypes)):
        return value[0]
    return None


@inlined
def _clamp(x: float, low: float, high: float) -> float:
    """NaN stays NaN."""
    return low if x < low else high if x > high else x
