"""An optimiser that is a program. It is a Python optimiser whose function talks to that program."""

from collections.abc import Callable
from typing import Any

import numpy as np

from swarmlens.optimisers.counted_problem import CountedProblem
from swarmlens.optimisers.optimiser import RunInputs
from swarmlens.optimisers.programs.program import Program
from swarmlens.optimisers.programs.protocol import Conversation
from swarmlens.optimisers.python_optimiser import PythonOptimiser, PythonRun
from swarmlens.optimisers.schedule import Searchable, fitted_iterations

_SEED_LIMIT = 2**31


class ProgramOptimiser(PythonOptimiser):
    """A user's own optimiser, whose `function` is a `Program`."""

    function: Program
    holds_gil = False  # the work is done in its own process, so several can run at once on threads
    keeps_own_time = True

    @property
    def keywords(self) -> dict[str, Any] | None:
        """The program's parameters, or None if it takes any."""
        return self.function.keywords

    def start(self, inputs: RunInputs) -> "ProgramRun":
        """Start one run. The program is not started until the run is advanced."""
        return ProgramRun(self.function, self.label, inputs)


class ProgramRun(PythonRun):
    """One run of a program."""

    _function: Program

    def _search(self, problem: CountedProblem, rng: np.random.Generator, is_wanted: Callable[[], bool]) -> object:
        """Fit the schedule to the budget if the program has one, and then run it."""
        program = self._function
        parameters = self._keyword_arguments()
        timeout = self._inputs.task.timeout
        schedule = program.schedule_parameter

        if schedule and parameters.get(schedule) is None:

            def pilot(stand_in: Searchable, pilot_rng: np.random.Generator, iterations: int) -> None:
                conversation = Conversation(stand_in, timeout, is_wanted)
                conversation.hold(program, parameters | {schedule: iterations}, _draw_seed(pilot_rng), is_quiet=True)

            key = (program.digest, self._inputs.settings["parameters"])
            parameters[schedule] = fitted_iterations(pilot, key, problem.dimension, problem.budget)
            self._inputs.task.iterations.add(parameters[schedule])
        return Conversation(problem, timeout, is_wanted).hold(program, parameters, _draw_seed(rng))


def _draw_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(_SEED_LIMIT))
