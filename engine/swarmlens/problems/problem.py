"""What a problem is, and how a kernel calls it."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
from numba import carray, types

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import callback

Function = Callable[[Floats, Floats], float]  # f(x, data)
Objective = Callable[[Any, int, Any, int, Any], int]
LOW, HIGH, STEP, ORIGIN, SPAN = range(5)  # the rows of `Problem.space`
_VECTOR = (types.CPointer(types.float64), types.intp)
OBJECTIVE = types.int32(*_VECTOR, *_VECTOR, types.CPointer(types.float64))
"""objective(x, len(x), data, len(data), value) stores f(x) and returns 1. A callback that raises returns 0."""


@dataclass(frozen=True, eq=False)
class Problem:
    label: str
    about: str
    function: Function | str | None  # marked `inlined`; or a formula's source; or None for one that Python calls
    low: Floats
    high: Floats
    target: float | None  # the optimal value, if it is known
    tolerance: float
    budget: int
    step: Floats | None = None  # each coordinate's grid step; 0 for none
    normalised: bool = False  # searched in [0, 1]^D, and mapped to the bounds only to be evaluated
    shift: Floats = field(default_factory=lambda: np.zeros(0))
    rotation: Callable[[], Floats] | None = None  # made only for a run, since it can take long and be large
    optimum: Floats | None = None  # where it is, if one place is known
    movable: bool = False  # a function of `shifted`, in any dimension
    bbob: int = 0  # its number, if it is one of COCO's
    plain: Any = None  # the `Plain` that evaluates it then

    @property
    def exact(self) -> bool:
        """Whether its target is the optimum, as in the catalogue, and not a user's aim that may be beaten."""
        return callable(self.function) or bool(self.bbob)

    @property
    def scalable(self) -> bool:
        """Whether its dimension can be chosen."""
        return self.movable or bool(self.bbob)

    @property
    def dimension(self) -> int:
        return len(self.low)

    @cached_property
    def data(self) -> Floats:
        """What its function is given besides the point."""
        return np.concatenate([self.shift, self.rotation().ravel()]) if self.rotation else self.shift

    @cached_property
    def space(self) -> Floats:
        """The space that the swarm searches. Rows: low, high, grid step, and the origin and span that map it."""
        zeros, span = np.zeros(self.dimension), self.high - self.low
        step = zeros if self.step is None else self.step
        if self.normalised:
            return np.array([zeros, zeros + 1, step / span, self.low, span])
        return np.array([self.low, self.high, step, zeros, zeros + 1])

    @property
    def special(self) -> str | None:
        """Where the optimum lies, if optimisers tend to favour that place (Rule 1)."""
        if self.optimum is None:
            return None
        offset = np.abs(2 * (self.optimum - self.low) / (self.high - self.low) - 1)  # 0 at the centre, 1 at a wall
        if offset.max() < 1e-9:
            return "at the centre"
        if offset.max() > 1 - 1e-9:
            return "on the boundary"
        if self.dimension > 1 and np.count_nonzero(offset > 1e-9) == 1:
            return "on an axis"
        return "on a diagonal" if self.dimension > 1 and np.ptp(offset) < 1e-9 else None

    def errors(self, values: Floats, targets: Floats | None = None) -> Floats:
        """Without a target, the values themselves. Beyond a user's target, they are negative.

        Runs on other instances have `targets` of their own, one for each row.
        """
        errors = values - (self.target or 0.0) if targets is None else (values.T - targets).T
        return np.abs(errors) if self.exact else errors


@cache
def catalogue_objective(function: Function) -> Objective:
    return callback(pointer_form(function), OBJECTIVE)


def pointer_form(function: Function) -> Objective:
    def objective(x: Any, dimension: int, data: Any, size: int, value: Any) -> int:
        value[0] = function(carray(x, dimension), carray(data, size))
        return 1

    objective.__qualname__ = function.__name__
    return objective


def value_at(objective: Any, point: Floats, data: Floats) -> float | None:
    """Call an objective from Python. None if it failed."""
    value, call = ctypes.c_double(), objective.ctypes
    x, more = (each.ctypes.data_as(call.argtypes[0]) for each in (point, data))
    return value.value if call(x, len(point), more, len(data), ctypes.byref(value)) else None
