"""What a library's optimiser pays for running under swarmlens, and what it gains from a second core.

Both sides get the same Python function and the same budget. Ratios are as in speed.py.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import mealpy
import minionpy
import numpy as np
from niapy.algorithms.basic import DifferentialEvolution
from niapy.problems import Problem
from niapy.task import Task

import swarmlens
from benchmarks import speed

DIMENSION = 10
BUDGET = 10_000
BOUND = 30.0


def rosenbrock(x: Any) -> float:
    """Return the value of a point. Both sides call this very function."""
    x = np.asarray(x)
    return float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2))


class Rosenbrock(Problem):  # type: ignore[misc]
    """The same function as niapy wants it."""

    def _evaluate(self, x: Any) -> float:
        return rosenbrock(x)


def bare_mealpy(seed: int) -> None:
    """Make one run of mealpy's whale optimiser by itself."""
    bounds = mealpy.FloatVar(lb=[-BOUND] * DIMENSION, ub=[BOUND] * DIMENSION)
    problem = {"obj_func": rosenbrock, "bounds": bounds, "log_to": None}
    mealpy.WOA.OriginalWOA(epoch=BUDGET // 100 - 1).solve(problem, seed=seed)


def bare_niapy(seed: int) -> None:
    """Make one run of niapy's differential evolution by itself."""
    DifferentialEvolution(seed=seed).run(Task(Rosenbrock(DIMENSION, -BOUND, BOUND), max_evals=BUDGET))


def bare_minionpy(seed: int) -> None:
    """Make one run of minionpy's L-SHADE by itself."""
    bounds = [(-BOUND, BOUND)] * DIMENSION
    minionpy.LSHADE(lambda points: list(map(rosenbrock, points)), bounds, maxevals=BUDGET, seed=seed).optimize()


BARE_RUNS = {
    "mealpy:OriginalWOA": bare_mealpy,
    "niapy:DifferentialEvolution": bare_niapy,
    "minionpy:LSHADE": bare_minionpy,
}


def bare(name: str, runs: int) -> float:
    """Make runs with the library alone, and return their number."""
    for seed in range(runs):
        BARE_RUNS[name](seed)
    return runs


def bare_on_two_cores(name: str, runs: int) -> float:
    """Share the runs between two bare loops."""
    with ProcessPoolExecutor(2) as pool:
        return sum(pool.map(bare, [name, name], [runs // 2, runs // 2]))


def ours(name: str, runs: int, **placement: Any) -> float:
    """Make runs under swarmlens, and return their number."""
    task: dict[str, Any] = {"low": -BOUND, "high": BOUND, "dimension": DIMENSION, "budget": BUDGET}
    return len(swarmlens.run(rosenbrock, optimiser=name, runs=runs, **task, **placement))


def main(trials: int = 5, long_runs: int = 120) -> None:
    """Print the cost of each library's optimiser, and then the gain of one of them from a second core."""
    for name in BARE_RUNS:
        runs = 20 if name.startswith("minionpy") else 4  # its runs are short
        *_, ratio = speed.alternate(partial(ours, name, runs, workers=1), partial(bare, name, runs), trials)
        print(f"{name} takes {1 / ratio:.2f}× as long as under its library alone", flush=True)

    name = "mealpy:OriginalWOA"
    few_runs = long_runs // 10  # on one core nothing has to start, so fewer runs show the speed
    our_gain = speed.speed(partial(ours, name, long_runs, processes=2)) / speed.speed(partial(ours, name, few_runs))
    bare_gain = speed.speed(partial(bare_on_two_cores, name, long_runs // 3)) / speed.speed(
        partial(bare, name, few_runs)
    )
    print(f"a second core gives {name} {our_gain:.2f}×, and two bare loops {bare_gain:.2f}×")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
