"""A problem as a plain callable, which counts its evaluations and keeps what a run must leave."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, RunError
from swarmlens.optimisers.optimiser import Outcome
from swarmlens.optimisers.state import PAUSED, RETURNED, SOLVED, SPENT, STUCK, TARGETS, UNTRACED
from swarmlens.problems.calling import Caller
from swarmlens.problems.task import Task

_TARGETS = [*TARGETS.tolist(), np.nan]
_ENDS = {
    SOLVED: "The problem is solved.",
    SPENT: "The budget is spent.",
    STUCK: "The generator is stuck.",
    RETURNED: "The run has ended.",
}


class RunOver(Exception):
    """A problem was called after its budget was spent, or after it was solved and the run stops there."""


class CountedProblem:
    """Call it with a point to get the value there, or with a matrix to get the value of each row.

    A point is first clamped to the bounds and snapped to the grid.
    """

    def __init__(self, task: Task, trace: Floats = UNTRACED, watch: Callable[[], object] | None = None) -> None:
        """`watch` is called before each evaluation."""
        problem = task.problem
        self.dimension: int = problem.dimension
        self.bounds: list[tuple[float, float]] = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
        self.steps: Floats = np.zeros(self.dimension) if problem.step is None else problem.step.copy()
        self.target: float | None = problem.target
        self.budget: int = task.budget
        self.evaluations: int = 0
        self.best: float = np.inf
        self.best_position: Floats = np.full(self.dimension, np.nan)
        self._task, self._trace, self._watch, self._shape = task, trace, watch, (self.dimension,)
        self._first_hit, self._status, self._due = 0, PAUSED, 1  # the next evaluation at which there is more to do
        self._curve: list[float] = []
        self._hits: list[int] = []
        self._failure: RunError | None = None

    @property
    def clamped(self) -> int:
        """How many points lay outside the bounds."""
        return self._caller.clamped if self.evaluations else 0

    def __call__(self, x: ArrayLike) -> Any:
        point = np.asarray(x, float)
        if point.shape != self._shape:
            return self._rows(point)
        if self._watch:
            self._watch()
        if self._status != PAUSED:
            raise RunOver(_ENDS[self._status])
        if (value := self._caller.value(point)) is None:
            value = self._plainly()
        self.evaluations += 1
        if value < self.best:
            self._improve(value)
        if self.evaluations == self._due:
            self._note(value)
        return value

    @cached_property
    def _caller(self) -> Caller:
        task = self._task
        return Caller(task.problem, None if task.plain and not task.uses_compiled_function else task.objective)

    def _compile(self) -> Caller:
        """Compile what evaluates the problem now, and not at the first call."""
        return self._caller

    def _rows(self, points: Floats) -> Floats:
        if points.shape[1:] != self._shape:
            raise InputError(
                f"A point must have {self.dimension} coordinates, and a matrix a point in each row, but this one has "
                f"the shape {points.shape}."
            )
        return np.fromiter(map(self, points), float, len(points))

    def _plainly(self) -> float:
        function, point = self._task.plain, self._caller.point
        assert function
        if (value := function.call(point.copy())) is None:
            self._failure = function.failure(point)
            raise self._failure
        return value

    def _improve(self, value: float) -> None:
        task, error = self._task, value - (self.target or 0.0)
        error = abs(error) if task.problem.target_is_optimum else error
        self.best, self.best_position = value, self._caller.point.copy()
        while error <= _TARGETS[len(self._hits)]:
            self._hits.append(self.evaluations)
        if not self._first_hit and error <= task.tolerance:
            self._first_hit = self.evaluations
            self._status = SOLVED if task.stops_at_tolerance else PAUSED

    def _note(self, value: float) -> None:
        count, checkpoints = self.evaluations, self._task.checkpoints
        if count <= len(self._trace):
            self._trace[count - 1, :-1], self._trace[count - 1, -1] = self._caller.point, value
        if count == checkpoints[len(self._curve)]:
            self._curve.append(self.best)
        if count < checkpoints[-1]:
            self._due = count + 1 if count < len(self._trace) else int(checkpoints[len(self._curve)])
        elif self._status == PAUSED:
            self._status = SPENT

    def _outcome(self, draws: int) -> Outcome:
        curve = np.array(self._curve + [self.best] * (len(self._task.checkpoints) - len(self._curve)))
        hits = np.array(self._hits + [0] * (len(TARGETS) - len(self._hits)))
        return Outcome(
            self.best,
            self.evaluations,
            self._first_hit,
            draws,
            self._status,
            self.clamped,
            self.best_position,
            curve,
            hits,
        )
