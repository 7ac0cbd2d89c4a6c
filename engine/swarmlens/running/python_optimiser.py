"""Problems as plain callables, for optimisers written in Python."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, RunError
from swarmlens.optimisers.state import PAUSED, RETURNED, SOLVED, SPENT
from swarmlens.problems.problem import HIGH, LOW, ORIGIN, SPAN, STEP, value_at
from swarmlens.results.runs import Outcome
from swarmlens.running.run import Setup, Task


class RunOver(Exception):
    """A problem was called after its budget was spent, or after it was solved and the run stops there."""


class CountedProblem:
    """Call it with a point to get the value there. The point is first clamped to the bounds and snapped to the grid."""

    def __init__(self, task: Task) -> None:
        problem = task.problem
        self.dimension: int = problem.dimension
        self.bounds: list[tuple[float, float]] = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
        self.steps: Floats = np.zeros(self.dimension) if problem.step is None else problem.step.copy()
        self.target: float | None = problem.target
        self.budget: int = task.recipe.budget
        self.evaluations: int = 0
        self.best: float = np.inf
        self.best_position: Floats = np.full(self.dimension, np.nan)
        self._task, self._first_hit, self._status = task, 0, PAUSED
        self._curve: list[float] = []
        self._failure: RunError | None = None
        self._wanted: Callable[[], bool] = lambda: True

    def __call__(self, x: ArrayLike) -> float:
        if not self._wanted():
            raise _PutDown
        if self._status != PAUSED:
            raise RunOver("The problem is solved." if self._status == SOLVED else "The budget is spent.")
        task, point = self._task, self._admit(np.array(x, float))
        value = self._value(point)
        self.evaluations += 1
        if value < self.best:
            self.best, self.best_position = value, point
            if not self._first_hit and task.problem.errors(np.array(value)) <= task.tolerance:
                self._first_hit = self.evaluations
        if self.evaluations == task.checkpoints[len(self._curve)]:
            self._curve.append(self.best)
        if self._first_hit and task.recipe.stop == "tolerance":
            self._status = SOLVED
        elif self.evaluations == task.recipe.budget:
            self._status = SPENT
        return value

    def _admit(self, x: Floats) -> Floats:
        problem = self._task.problem
        if x.shape != (problem.dimension,):
            raise InputError(
                f"A point must have {problem.dimension} coordinates, but this one has the shape {x.shape}."
            )
        if problem.step is not None:
            space = problem.space
            inside, step = ((x - space[ORIGIN]) / space[SPAN]).clip(space[LOW], space[HIGH]), space[STEP]
            snapped = step * np.floor(inside / np.where(step > 0, step, 1) + 0.5)
            x = np.where(step > 0, problem.from_space(snapped), x)
        return np.minimum(np.maximum(x, problem.low), problem.high)

    def _value(self, point: Floats) -> float:
        task = self._task
        if (value := value_at(task.objective, point, task.problem.data)) is None and task.compiled:
            value = value_at(task.plainly().objective, point, task.problem.data)
        if value is None:
            self._failure = task.failure(point)
            raise self._failure
        return value


class _PutDown(BaseException):
    """Ends an optimiser whose job was paused. Its run starts afresh later, from the same seed."""


class PythonRun:
    """One run of a user's `optimiser(problem, rng)`."""

    def __init__(self, setup: Setup, number: int) -> None:
        self._setup, self._number, self._problem = setup, number, CountedProblem(setup)

    def advance(self, moves: int, wanted: Callable[[], bool] = lambda: True) -> bool:
        """The whole run, for as long as it is wanted. True if it has to be made again."""
        setup, own = self._setup, self._setup.attachments.optimiser
        assert own is not None
        self._problem = problem = CountedProblem(setup)
        problem._wanted = wanted
        try:
            own.optimise(
                problem, np.random.default_rng(np.random.SeedSequence(setup.recipe.seed, spawn_key=(self._number,)))
            )
        except _PutDown:
            return True
        except (Exception, SystemExit) as error:
            if not problem._failure and not _is_run_over(error):
                raise RunError(
                    f"The optimiser {own.name.partition('@')[0]} failed in run {self._number}", error
                ) from error
        if problem._failure:
            raise problem._failure
        return False

    def outcome(self) -> Outcome:
        problem = self._problem
        curve = np.array(problem._curve + [problem.best] * (len(self._setup.checkpoints) - len(problem._curve)))
        status = RETURNED if problem._status == PAUSED else problem._status
        return Outcome(problem.best, problem.evaluations, problem._first_hit, 0, status, problem.best_position, curve)


def _is_run_over(error: BaseException | None) -> bool:
    """Also where a library has wrapped it in an exception of its own."""
    return error is not None and (isinstance(error, RunOver) or _is_run_over(error.__cause__))
