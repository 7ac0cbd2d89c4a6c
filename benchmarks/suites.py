"""What a benchmark costs beside a bare loop over cocoex, and what analysing all of BBOB takes."""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cocoex
import numpy as np

import swarmlens
from benchmarks import speed
from benchmarks.optimisers import evolution

DIMENSION, BUDGET = 5, 5_000


class Bare:
    """The least that the same optimiser needs of a problem."""

    def __init__(self, function: int, instance: int) -> None:
        self.f, self.left = cocoex.BareProblem("bbob", function, DIMENSION, instance), BUDGET
        self.bounds, self.dimension = [(-5, 5)] * DIMENSION, DIMENSION

    def __call__(self, x: Any) -> Any:
        if x.ndim == 2:
            return np.array([self(row) for row in x])
        if not self.left:
            raise StopIteration
        self.left -= 1
        return self.f(x)


def bare_loop(instances: int) -> float:
    for function in range(1, 25):
        for instance in range(1, instances + 1):
            with suppress(StopIteration):
                evolution(Bare(function, instance), np.random.default_rng(instance))
    return 24 * instances * BUDGET


def ours(instances: int, **placement: Any) -> float:
    runs = swarmlens.benchmark(
        evolution, dimensions=[DIMENSION], instances=range(1, instances + 1), budget=BUDGET, stop="budget", **placement
    )
    return float(runs.evaluations.sum())


def analyse(study: str) -> None:
    began, found = time.perf_counter(), swarmlens.compare(study)
    assert found.to_dict() and found.figures["ecdf"] and len(found.tables["ert"])
    found.report(f"{study}.tex")
    print(f"{time.perf_counter() - began:.0f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


def main() -> None:
    ratio = speed.alternate(partial(ours, 1, workers=1), partial(bare_loop, 1), 3)[2]
    print(f"a benchmark on one core takes {1 / ratio:.2f}× a bare loop", flush=True)
    gain = speed.speed(partial(ours, 15, processes=2)) / speed.speed(partial(ours, 15, workers=1))
    print(f"a second core gains {gain:.2f}×", flush=True)
    rivals = {f"DE {f}": {"optimiser": "de", "f": f / 10, "swarm_size": 5} for f in range(1, 11)}
    with TemporaryDirectory() as folder:
        for instances in (2, 15, 20):
            study = str(Path(folder, str(instances)))
            swarmlens.benchmark(
                rivals,
                dimensions=[2, 3, 5, 10, 20, 40],
                instances=range(1, instances + 1),
                budget_per_dimension=5,
                study=study,
            )
            print(f"analysing 10 optimisers on all of BBOB, {instances} instances: ", end="", flush=True)
            subprocess.run([sys.executable, "-m", "benchmarks.suites", study], check=True)


if __name__ == "__main__":
    analyse(sys.argv[1]) if sys.argv[1:] else main()
