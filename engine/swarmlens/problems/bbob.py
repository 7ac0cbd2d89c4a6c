"""The 24 noiseless BBOB functions, which COCO's own code evaluates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.problems.problem import Problem
from swarmlens.problems.python_function import PlainObjective
from swarmlens.problems.suite import Suite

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


def _bare(number: int, dimension: int, instance: int) -> Any:
    """Return COCO's own callable for one function in one dimension and instance."""
    from cocoex import BareProblem  # only here, since few runs need it

    return BareProblem("bbob", number, dimension, instance)


@lru_cache(50_000)
def optimal_value(number: int, instance: int) -> float:
    """Return the lowest value of a function's instance, which is the same in every dimension."""
    return float(_bare(number, 2, instance).best_value())


@dataclass(frozen=True)
class BbobInstances:
    """The instances of the BBOB function with this number."""

    number: int

    def make(self, problem: Problem, dimension: int, instance: int) -> Problem:
        """Return the listed `problem` in this dimension and instance."""
        if not 2 <= dimension <= MOST_DIMENSIONS:
            raise InputError(f"A BBOB function needs a dimension from 2 to {MOST_DIMENSIONS}, not {dimension:,}.")
        function = _bare(self.number, dimension, instance)
        title = f"{problem.title} {dimension}D"
        return replace(
            problem,
            title=title,
            low=np.full(dimension, -REACH),
            high=np.full(dimension, REACH),
            target=float(function.best_value()),
            optimum=np.array(function.best_parameter()),
            plain=PlainObjective(function, title),
        )

    def optimal_value(self, instance: int) -> float:
        """Return the lowest value of this instance."""
        return optimal_value(self.number, instance)


def _listed_problem(number: int) -> Problem:
    """Return a function's entry in the list of problems. Its target is known only once an instance is chosen."""
    name, group = FUNCTIONS[number]
    return Problem(
        f"BBOB f{number}",
        f"{name}, one of COCO's {group} functions.",
        function=None,
        low=np.full(10, -REACH),
        high=np.full(10, REACH),
        target=0.0,
        tolerance=1e-8,
        budget=10_000,
        instances=BbobInstances(number),
        group=group,
        bbob_number=number,
    )


_NAMES = {number: f"bbob-f{number}" for number in FUNCTIONS}
BBOB = Suite(
    name="bbob",
    title="BBOB",
    menu_label="BBOB: COCO's 24 functions",
    problems={name: _listed_problem(number) for number, name in _NAMES.items()},
    numbers=_NAMES,
    dimensions=(2, 3, 5, 10, 20),
    instances="1:15",
    budget_per_dimension=1_000,
    classroom_settings={"dimension": 2, "instances": "1:5", "budget_per_dimension": 500},
)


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
