"""Our CMA-ES beside pycma on BBOB: the expected running time to an error of 1e-8. docs/optimisers.md has the results.

    python -m benchmarks.cmaes_against_pycma [FOLDER]

pycma takes a few minutes. If you give a folder, its runs are kept there, and are not made again.
"""

import math
import sys
from pathlib import Path
from typing import Any

import cma
import numpy as np
import pandas as pd

import swarmlens

BUDGET = 10_000
INSTANCES = 5
OUR_RUNS = 100
PYCMA_RUNS = 5  # it is slow
PYCMA_RUNS_ON_SLOPE = 15  # those on f5 are short, and vary widely
HANDLERS = ("BoundTransform", "BoundPenalty")  # pycma's two ways to handle bounds, of which the first is its default
PROBLEMS = [(5, 20), *((function, 5) for function in range(1, 25))]  # (function, dimension)


def pycma(problem: Any, rng: np.random.Generator, handler: str = "BoundTransform") -> None:
    """Run pycma as ours runs: from a uniform mean, with σ = 0.3 of the range, and with λ doubled at each restart."""
    low, high = problem.bounds[0]
    offspring = 4 + int(3 * math.log(problem.dimension))
    while True:
        options = {
            "bounds": [low, high],
            "BoundaryHandler": getattr(cma, handler),
            "popsize": offspring,
            "randn": lambda *shape: rng.standard_normal(shape),
            "seed": np.nan,
            "verbose": -9,
        }
        strategy = cma.CMAEvolutionStrategy(rng.uniform(low, high, problem.dimension), 0.3 * (high - low), options)
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, problem(np.array(points)).tolist())
        offspring *= 2


def make_runs(optimiser: Any, function: int, dimension: int, runs: int, **parameters: str) -> pd.DataFrame:
    """Return the success, the first hit and the evaluations of each run. The runs take the instances in turn."""
    frame = swarmlens.run(
        f"bbob-f{function}",
        optimiser=optimiser,
        parameters=parameters,
        dimension=dimension,
        instances=f"1:{INSTANCES}",
        runs=runs,
        budget=BUDGET,
        tolerance=1e-8,
        workers=1,
    )
    return pd.DataFrame(frame[["success", "first_hit", "evaluations"]])


def pycma_runs(handler: str, function: int, dimension: int, folder: Path | None) -> pd.DataFrame:
    """Return pycma's runs, from the folder if they are there."""
    runs = PYCMA_RUNS_ON_SLOPE if function == 5 else PYCMA_RUNS
    if folder is None:
        return make_runs(pycma, function, dimension, runs, handler=handler)
    path = folder / f"{handler}-f{function}-{dimension}D-{runs}x{BUDGET}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        make_runs(pycma, function, dimension, runs, handler=handler).to_csv(path, index=False)
    return pd.read_csv(path)


def expected_running_time(runs: pd.DataFrame) -> float:
    """Return the evaluations that all runs made until they succeeded or ended, divided by the number of successes."""
    solved = runs.success.astype(bool)
    if not solved.any():
        return math.inf
    return float((runs.first_hit[solved].sum() + runs.evaluations[~solved].sum()) / solved.sum())


def describe(runs: pd.DataFrame) -> str:
    """Word the expected running time and the successes for a cell of the table."""
    time = expected_running_time(runs)
    figure = f"{time:,.0f}" if time < math.inf else "∞"
    return f"{figure} ({int(runs.success.sum())}/{len(runs)})"


def main(folder: Path | None = None) -> None:
    """Print a table in Markdown, with a row for each problem. The ratio is ours to the faster of pycma's two."""
    print("| Function | Ours | pycma, BoundTransform | pycma, BoundPenalty | Ratio |\n|---|---|---|---|---|")
    for function, dimension in PROBLEMS:
        theirs = [pycma_runs(handler, function, dimension, folder) for handler in HANDLERS]
        ours = make_runs("cmaes", function, dimension, OUR_RUNS)
        fastest = min(map(expected_running_time, theirs))
        ratio = f"{expected_running_time(ours) / fastest:.2f}" if fastest < math.inf else ""
        cells = [f"f{function}, {dimension}D", describe(ours), *map(describe, theirs), ratio]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
