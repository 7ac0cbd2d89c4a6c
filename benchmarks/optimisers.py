"""DE, CMA-ES and the wolves beside pygmo's, and what an optimiser written in Python pays. Ratios as in speed.py."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import ioh
import numpy as np
import pygmo

import swarmlens
from benchmarks import speed
from benchmarks.speed import BUDGET, RUNS

CALLS = 50_000
RIVALS: dict[str, tuple[Callable[[int], Any], int]] = {
    "de": (lambda seed: pygmo.de(BUDGET // 40 - 1, 0.5, 0.9, variant=7, ftol=0, xtol=0, seed=seed), 40),
    "cmaes": (lambda seed: pygmo.cmaes(499, sigma0=0.3, ftol=0, xtol=0, force_bounds=True, seed=seed), 10),
    "gwo": (lambda seed: pygmo.gwo(BUDGET // 40 - 1, seed=seed), 40),
}


def pygmos(name: str) -> float:
    algorithm, size = RIVALS[name]
    populations = (
        pygmo.algorithm(algorithm(seed)).evolve(pygmo.population(pygmo.rosenbrock(10), size, seed=seed))
        for seed in range(RUNS)
    )
    return float(sum(population.problem.get_fevals() for population in populations))


def calls(make: Callable[[], Any]) -> float:
    problem, points = make(), list(np.random.default_rng(0).uniform(-5, 5, (CALLS // 50, 10)))
    for point in points * 50:
        problem(point)
    return CALLS


def evolution(problem: Any, rng: np.random.Generator) -> None:
    low, high = np.transpose(problem.bounds)
    members = rng.uniform(low, high, (20, problem.dimension))
    values = problem(members)
    while True:
        for target in range(20):
            a, b, c = members[rng.choice(20, 3, replace=False)]
            trial = np.where(rng.random(problem.dimension) < 0.9, a + 0.5 * (b - c), members[target])
            if (value := problem(trial)) <= values[target]:
                members[target], values[target] = trial, value


def python_runs(runs: int, **placement: Any) -> float:
    frame = swarmlens.run("rosenbrock", optimiser=evolution, budget=20_000, stop="budget", runs=runs, **placement)
    return float(frame.evaluations.sum())


def main(trials: int = 15) -> None:
    for name in RIVALS:
        short = {"budget": 5_000} if name == "cmaes" else {}  # pygmo's does not start afresh once it has converged
        ours, theirs, ratio = speed.alternate(
            partial(speed.swarmlens, optimiser=name, **short), partial(pygmos, name), trials
        )
        print(f"{name} against pygmo: {ratio:.2f}× ({ours / 1e6:.2f} against {theirs / 1e6:.2f} million a second)")
    ours, theirs, ratio = speed.alternate(
        partial(calls, lambda: swarmlens.problem("rosenbrock", budget=CALLS)),
        partial(calls, lambda: ioh.get_problem("Rosenbrock", 1, 10)),
        trials,
    )
    print(
        f"a call from Python costs {1 / ratio:.2f}× an ioh problem's ({1e6 / ours:.2f} against {1e6 / theirs:.2f} µs)"
    )
    for what, runs, placement in (("two threads", 4, {"workers": 2}), ("two processes", 120, {"processes": 2})):
        gains = [
            speed.speed(partial(python_runs, runs, **placement)) / speed.speed(partial(python_runs, runs, workers=1))
            for _ in range(3)
        ]
        print(f"a Python optimiser on {what}, against one thread: {np.median(gains):.2f}×", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
