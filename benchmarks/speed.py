"""Evaluations a second, beside other PSO libraries. Each ratio is the median of alternating trials."""

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numba
import numpy as np
import pygmo

from swarmlens.base.arrays import Floats
from swarmlens.problems.functions import rosenbrock
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.batch import Batch
from swarmlens.running.placement import Placement
from swarmlens.running.setup import Setup, kernel_run

BUDGET, RUNS = 90_000, 6
Trial = Callable[[], float]  # returns how much work it did


def speed(trial: Trial) -> float:
    began = time.perf_counter()
    return trial() / (time.perf_counter() - began)


@contextmanager
def one_core() -> Iterator[None]:
    """Our runs have a thread of their own, and the cores of a shared machine differ in speed from moment to moment."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def alternate(ours: Trial, theirs: Trial, trials: int) -> tuple[float, float, float]:
    """Our speed, theirs, and the median ratio."""
    with one_core():
        ours(), theirs()
        pairs = np.array([(speed(ours), speed(theirs)) for _ in range(trials)])
    return float(np.median(pairs[:, 0])), float(np.median(pairs[:, 1])), float(np.median(pairs[:, 0] / pairs[:, 1]))


def table(workers: int = 1, **settings: Any) -> Any:
    recipe = Recipe(**{"problem": "rosenbrock", "budget": BUDGET, "stop": "budget", "runs": RUNS, **settings})
    job = Placement(workers).job([Batch(recipe)], [recipe.runs])
    job.complete()
    return job.batches[0].runs(planned=True).table


def swarmlens(workers: int = 1, **settings: Any) -> float:
    return float(table(workers, **settings)["evaluations"].sum())


def pygmo_pso() -> float:
    evaluations = 0
    for seed in range(RUNS):
        algorithm = pygmo.algorithm(pygmo.pso(gen=BUDGET // 40 - 1, neighb_type=4, neighb_param=3, seed=seed))
        evaluations += algorithm.evolve(pygmo.population(pygmo.rosenbrock(10), 40, seed=seed)).problem.get_fevals()
    return evaluations


def pyswarms_pso() -> float:
    import pyswarms
    from pyswarms.utils.functions import single_obj

    options = {"c1": 1.193, "c2": 1.193, "w": 0.721}
    swarm = pyswarms.single.GlobalBestPSO(40, 10, options, (np.full(10, -100.0), np.full(10, 100.0)))
    swarm.optimize(single_obj.rosenbrock, BUDGET // 40, verbose=False)
    return BUDGET


def bare_kernel(threads: int) -> float:
    """A control that never takes the GIL: two long runs, each in one call."""
    setup = Setup(Recipe("rosenbrock", budget=10 * BUDGET, stop="budget"))
    with ThreadPoolExecutor(threads) as pool:
        return len(list(pool.map(lambda _: kernel_run(setup, setup.stream()).advance(10**9), range(2))))


def hashing(threads: int) -> float:
    """Another, which asks far less of a core's arithmetic units, so gains more where two threads share them."""
    block = bytes(2**20)
    with ThreadPoolExecutor(threads) as pool:
        return len(list(pool.map(lambda _: [hashlib.sha256(block).digest() for _ in range(10)], range(40))))


@numba.njit  # type: ignore[untyped-decorator]
def _evaluate(points: Floats, data: Floats, times: int) -> float:
    total = 0.0
    for i in range(times):
        total += rosenbrock(points[i & 63], data)
    return total


def floor(draws: int) -> Trial:
    """Only the draws and the evaluations that the runs need."""
    setup, block = Setup(Recipe("rosenbrock")), np.empty(2_048)
    points, stream, fill = np.random.default_rng(0).normal(size=(64, 10)), setup.stream(), setup.source.compiled_fill

    @numba.njit  # type: ignore[untyped-decorator]
    def draw(fill: Any, state: Any, block: Floats, times: int) -> None:
        for _ in range(times):
            fill(state.ctypes, state.ctypes, block.ctypes, len(block))

    def trial() -> float:
        draw(fill, stream.state, block, draws // len(block))
        _evaluate(points, setup.problem.data, BUDGET * RUNS)
        return BUDGET * RUNS

    return trial


def main(trials: int = 15) -> None:
    def say(what: str, ours: Trial, theirs: Trial, trials: int = trials) -> None:
        mine, other, ratio = alternate(ours, theirs, trials)
        print(f"{what}: {ratio:.2f}× ({mine / 1e6:.2f} against {other / 1e6:.2f} million a second)", flush=True)

    say("spso2011 against pygmo", swarmlens, pygmo_pso, 3 * trials)
    say("spso2007 against pygmo", partial(swarmlens, optimiser="spso2007"), pygmo_pso, 3 * trials)
    draws = int(table()["draws"].sum())
    say(f"spso2011 against its floor of {draws / BUDGET / RUNS:.0f} draws and one evaluation", swarmlens, floor(draws))
    works: dict[str, Callable[[int], float]] = {
        "ours": partial(swarmlens, runs=40),
        "the bare kernel": bare_kernel,
        "hashing": hashing,
    }
    gains = {name: list[float]() for name in works}
    for _ in range(trials):
        for name, work in works.items():
            gains[name].append(speed(partial(work, 2)) / speed(partial(work, 1)))
    for name, gain in gains.items():
        print(
            f"second core, {name}: {np.median(gain):.2f}×; ours is "
            f"{np.median(np.divide(gains['ours'], gain)):.0%} of it"
        )
    with TemporaryDirectory() as folder, chdir(folder):  # pyswarms writes a log where it runs
        say("spso2011 against pyswarms", swarmlens, pyswarms_pso, 5)
    variants: dict[str, dict[str, Any]] = {name: {"rng": name} for name in GENERATORS if name != "kiss"}
    variants |= {"3-bit kiss": {"word_size": 3}, "30D Sphere": {"problem": "sphere", "budget": 14_000, "runs": 20}}
    variants |= {f"dimension {size}": {"dimension": size, "runs": 2} for size in (2, 30, 100)}
    variants |= {f"swarm size {size}": {"swarm_size": size, "runs": 2} for size in (10, 160, 640)}
    for name, settings in variants.items():
        say(f"{name} against the default", partial(swarmlens, **settings), swarmlens, 5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
