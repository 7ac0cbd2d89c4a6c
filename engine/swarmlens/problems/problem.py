"""What a problem is, and how a kernel calls it."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np
from numba import carray, types

from swarmlens.base.arrays import Floats, Ints
from swarmlens.jit.compiling import compile_callback

Function = Callable[[Floats, Floats], float]  # f(x, data)
Objective = Callable[[Any, int, Any, int, Any], int]
LOW, HIGH, STEP, ORIGIN, SPAN = range(5)  # the rows of `Problem.space`
_VECTOR = (types.CPointer(types.float64), types.intp)
OBJECTIVE = types.int32(*_VECTOR, *_VECTOR, types.CPointer(types.float64))
"""objective(x, len(x), data, len(data), value) stores f(x) and returns 1. A callback that raises returns 0."""


CHECKPOINTS = 64  # the most that a run has, unless its problem sets others


def usual_checkpoints(budget: int, dimension: int) -> Ints:
    """Return the counts of evaluations at which a run notes its best value. They are closer together early on."""
    steps = np.arange(1, CHECKPOINTS + 1)
    counts = (budget * steps**2 + CHECKPOINTS**2 - 1) // CHECKPOINTS**2  # the budget times (step / 64)², rounded up
    return np.unique(counts)


class Instances(Protocol):
    """The instances that a suite defines for one of its functions. Each has its own optimum and optimal value."""

    def make(self, problem: "Problem", dimension: int, instance: int) -> "Problem":
        """Return the listed `problem` in this dimension and instance. Refuse a dimension that the suite lacks."""

    def optimal_value(self, instance: int) -> float:
        """Return the lowest value of this instance."""


@dataclass(frozen=True, eq=False)
class Problem:
    title: str  # its name, with its dimension once that is chosen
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
    is_movable: bool = False  # a function of `shifted`, in any dimension
    details: tuple[str, ...] = ()  # what its label adds to the title, such as "rotated"
    target_is_optimum: bool = True  # a user's target is only an aim, which may be beaten
    instances: Instances | None = None  # where its suite defines them
    plain: Any = None  # the `Plain` that evaluates a suite's function through Python
    group: str | None = None  # the kind of landscape, where its suite sorts its functions into kinds
    bbob_number: int | None = None  # the number by which COCO's and IOHprofiler's logs call it
    checkpoint_rule: Callable[[int, int], Ints] = usual_checkpoints  # takes the budget and the dimension

    @property
    def label(self) -> str:
        """Its title and its details, as in "Sphere 10D, rotated"."""
        return ", ".join([self.title, *self.details])

    @property
    def holds_gil(self) -> bool:
        """Whether it is known to hold Python's global lock while it is evaluated."""
        return self.plain is not None

    def checkpoints(self, budget: int) -> Ints:
        """Return the counts of evaluations at which a run notes its best value. The last is the budget."""
        return self.checkpoint_rule(budget, self.dimension)

    @property
    def is_scalable(self) -> bool:
        """Whether its dimension can be chosen."""
        return self.is_movable or self.instances is not None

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
    def special_place(self) -> str | None:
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
        return np.abs(errors) if self.target_is_optimum else errors


@cache
def catalogue_objective(function: Function) -> Objective:
    return compile_callback(pointer_form(function), OBJECTIVE)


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
