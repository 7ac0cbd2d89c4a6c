"""Runs in which an optimiser is *blindfolded*: it is told a random number in place of each value.

Its points are still scored on the true problem. An optimiser that searches does worse that way. One that only spreads
its points cleverly does just as well.
"""

import math
from dataclasses import replace

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.optimisers.optimiser import Outcome
from swarmlens.problems.calling import Caller
from swarmlens.problems.python_function import PlainObjective
from swarmlens.results.runs import Runs, row_type
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import whole_run

_MAX_RUNS = 30  # they are made one after another, and so many are enough for a test


def run_blindfolded(setup: Setup) -> Runs:
    """Make the runs of `setup` again, with the same seeds and instances, but blindfolded."""
    count = min(setup.recipe.runs, _MAX_RUNS)
    table = np.zeros(count, row_type(setup.recipe))
    for index in range(count):
        table[index] = _blindfolded_run(setup.of_run(index + 1), index + 1)
    return Runs(setup.recipe.replace(runs=count), table, planned=True)


def _blindfolded_run(setup: Setup, number: int) -> Outcome:
    """Return the outcome of one blindfolded run, with the best true value among its points as its result."""
    problem = setup.problem
    true_problem = Caller(problem, setup.objective, setup.is_free)
    noise = np.random.default_rng([setup.recipe.seed, number, 3])  # the 3 avoids other uses of the seed
    unsolved_value = (problem.target or 0.0) + 1  # so that the optimiser never believes that it is done
    best_true_value = math.inf

    def score_in_secret(point: Floats) -> float:
        """Note the true value of a point, and return a random one."""
        nonlocal best_true_value
        true_value = true_problem.value(point)
        if true_value is not None and true_value < best_true_value:
            best_true_value = true_value
        return unsolved_value + noise.random()

    noise_problem = replace(problem, function=None, plain=PlainObjective(score_in_secret, "noise"))
    outcome = whole_run(setup.with_problem(noise_problem), number)
    return outcome._replace(best=best_true_value, hits=np.zeros_like(outcome.hits))
