"""The 24 noiseless BBOB functions, which COCO's own code evaluates."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.problems.problem import Problem
from swarmlens.problems.python_function import Plain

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
    if maker == "ioh":
        if function.meta_data.optimization_type.name != "MIN" or function.bounds.lb.dtype.kind != "f":
            raise InputError("An ioh problem must be one of real variables, to be minimised.")
        low, high, target = function.bounds.lb, function.bounds.ub, function.optimum.y
    elif maker == "cocoex" and hasattr(function, "best_value"):
        low, high, target = [-REACH] * function.dimension, [REACH] * function.dimension, function.best_value()
    elif maker == "cocoex":
        low, high, ours = function.lower_bounds, function.upper_bounds, function.id.startswith("bbob_f")
        target = (
            optimal_value(function.id_function, function.id_instance)
            if ours and function.id_function in FUNCTIONS
            else np.nan
        )
    else:
        return {}
    return {"low": tuple(low), "high": tuple(high)} | (
        {"target": target, "tolerance": 1e-8} if np.isfinite(target) else {}
    )
