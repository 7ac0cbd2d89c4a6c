"""Make real COCO logs with a simple search."""

import contextlib

import cocoex
import numpy as np


def climb(problem, rng):
    search(problem, problem.dimension, rng.integers(2**31), 10**9)


def search(problem, dimension, seed, budget=300, until=-np.inf):
    """The values that it sees."""
    rng, seen = np.random.default_rng(seed), []
    x, best, step = rng.uniform(-4, 4, dimension), np.inf, 1.0
    while len(seen) < budget and best > until:
        seen.append(problem(trial := x + step * rng.standard_normal(dimension)))
        x, best, step = (trial, seen[-1], 1.5 * step) if seen[-1] < best else (x, best, 0.9 * step)
    return np.array(seen)


def coco_logs(folder, budgets, functions=(1, 8)):
    """By algorithm and problem, the errors that each run saw."""
    seen = {}
    with contextlib.chdir(folder):
        for seed, (name, budget) in enumerate(budgets.items()):
            observer = cocoex.Observer("bbob", f"result_folder: {name} algorithm_name: {name}")
            for problem in cocoex.Suite(
                "bbob", "instances:1-5", f"dimensions:2,3 function_indices:{','.join(map(str, functions))}"
            ):
                f, d, i = problem.id_triple
                errors = (
                    search(problem.observe_with(observer), d, [seed, f, i], budget)
                    - cocoex.BareProblem("bbob", f, d, i).best_value()
                )
                seen.setdefault((name, f"f{f} {d}D"), []).append(errors)
    return seen


def running_time(runs, target):
    hits = [(run <= target).argmax() + 1 for run in runs if run.min() <= target]
    return (sum(hits) + sum(len(run) for run in runs if run.min() > target)) / len(hits) if hits else np.inf
