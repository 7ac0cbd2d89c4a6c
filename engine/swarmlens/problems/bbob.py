"""The 24 noiseless BBOB functions, which COCO's own code evaluates."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.problems.problem import Problem
from swarmlens.problems.python_function import Plain

Known = tuple[Sequence[float], Sequence[float], float, str, int]  # the bounds, the target, the name and the instance
MOST_DIMENSIONS, REACH = 40, 5.0
GROUPS = {
    "separable": ("Sphere", "Separable ellipsoid", "Separable Rastrigin", "Büche-Rastrigin", "Linear slope"),
    "moderately conditioned": ("Attractive sector", "Step ellipsoid", "Rosenbrock", "Rotated Rosenbrock"),
    "ill-conditioned": ("Ellipsoid", "Discus", "Bent cigar", "Sharp ridge", "Different powers"),
    "multimodal": ("Rastrigin", "Weierstrass", "Schaffer's F7", "Ill-conditioned Schaffer's F7", "Griewank-Rosenbrock"),
    "weakly structured": (
        "Schwefel",
        "Gallagher's 101 peaks",
        "Gallagher's 21 peaks",
        "Katsuura",
        "Lunacek bi-Rastrigin",
    ),
}
FUNCTIONS = dict(enumerate(((name, group) for group, names in GROUPS.items() for name in names), 1))
BBOB = {
    f"bbob-f{number}": Problem(
        f"BBOB f{number}", f"{name}, one of COCO's {group} functions.", None, np.full(10, -REACH), np.full(10, REACH),
        target=0.0, tolerance=1e-8, budget=10_000, bbob=number,
    )
    for number, (name, group) in FUNCTIONS.items()
}  # fmt: skip


def _bare(number: int, dimension: int, instance: int) -> Any:
    from cocoex import BareProblem  # only here, since few runs need it

    return BareProblem("bbob", number, dimension, instance)


@lru_cache(50_000)
def optimal_value(number: int, instance: int) -> float:
    """It is the same in every dimension."""
    return float(_bare(number, 2, instance).best_value())


def instance_of(problem: Problem, dimension: int, instance: int) -> Problem:
    if not 2 <= dimension <= MOST_DIMENSIONS:
        raise InputError(f"A BBOB function needs a dimension from 2 to {MOST_DIMENSIONS}, not {dimension:,}.")
    bare, bound, label = (
        _bare(problem.bbob, dimension, instance),
        np.full(dimension, REACH),
        f"{problem.label} {dimension}D",
    )
    known = {"target": float(bare.best_value()), "optimum": np.array(bare.best_parameter())}
    return replace(problem, label=label, low=-bound, high=bound, plain=Plain(bare, label), **known)  # type: ignore[arg-type]


def settings_of(function: Any) -> dict[str, Any]:
    """What a problem of ioh or cocoex knows of itself; nothing for any other function."""
    maker = type(function).__module__.partition(".")[0]
    if maker not in ("ioh", "cocoex"):
        return {}
    low, high, target, name, instance = (_of_ioh if maker == "ioh" else _of_cocoex)(function)
    aim = {"target": target, "tolerance": 1e-8} if np.isfinite(target) else {}
    kin = {"problem_name": name, "instances": str(instance)} if instance > 0 else {}
    return {"low": tuple(low), "high": tuple(high), **aim, **kin}


def _of_ioh(problem: Any) -> Known:
    about, bounds = problem.meta_data, problem.bounds
    if about.optimization_type.name != "MIN" or bounds.lb.dtype.kind != "f":
        raise InputError("An ioh problem must be one of real variables, to be minimised.")
    name = "SBOX " * type(problem).__module__.endswith("sbox") + about.name
    return bounds.lb, bounds.ub, problem.optimum.y, name, about.instance


def _of_cocoex(problem: Any) -> Known:
    spelt = re.match(r"(.+?)_f(\d+)_i(\d+)", problem.id)
    bare = hasattr(problem, "best_value")
    if not spelt or not (bare or (problem.number_of_objectives, problem.number_of_constraints) == (1, 0)):
        raise InputError("A cocoex problem must have one objective and no constraints.")
    suite, number, instance = spelt[1], int(spelt[2]), int(spelt[3])
    name = f"{suite.upper()} f{number}"
    if bare:
        return [-REACH] * problem.dimension, [REACH] * problem.dimension, problem.best_value(), name, instance
    target = optimal_value(number, instance) if suite == "bbob" and number in FUNCTIONS else np.nan
    return problem.lower_bounds, problem.upper_bounds, target, name, instance
