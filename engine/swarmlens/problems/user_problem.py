"""Users' own problems: their search space, and a formula as compiled code."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numba
import numpy as np

from swarmlens.base.errors import InputError
from swarmlens.base.wording import shorten_name
from swarmlens.problems.formula import parse_formula
from swarmlens.problems.identity import name_of_identity
from swarmlens.problems.problem import OBJECTIVE, Objective, Problem, pointer_form

BUDGET, TOLERANCE = 20_000, 1e-6
MAX_FORMULAS = 200  # compiled code is never freed
_formulas: dict[str, Objective] = {}
_compiling = threading.Lock()
Bounds = Sequence[float] | None


def own_problem(
    formula: str | None,
    constraints: str | None,
    function: str | None,
    dimension: int | None,
    low: Bounds,
    high: Bounds,
    steps: Bounds,
    target: float | None,
) -> Problem:
    """From a formula, or else from the name of a function, which is supplied when it is run."""
    parsed = parse_formula(formula, constraints) if formula else None
    if low is None or high is None:
        raise InputError("A problem of your own needs bounds: give low and high.")
    implied = max(len(low), len(high), len(steps or ()), parsed.highest if parsed else 0)
    if dimension is None and implied == 1 and (parsed is None or parsed.loops):
        raise InputError("The dimension is not known: give it, or give a bound for each coordinate.")
    dimension = dimension or implied
    if parsed and parsed.highest > min(dimension, 1_000):
        raise InputError(f"The formula uses x{parsed.highest}, but the dimension is at most {min(dimension, 1_000):,}.")
    for name, values in (("low", low), ("high", high), ("steps", steps or (0,))):
        if len(values) not in (1, dimension):
            raise InputError(
                f"There are {len(values)} values for {name}: give one, or one for each of {dimension} coordinates."
            )
    lows, highs, step = (
        np.broadcast_to(np.array(values, float), dimension).copy() for values in (low, high, steps or (0,))
    )
    if (lows >= highs).any():
        raise InputError(f"The lower bound of x{(lows >= highs).argmax() + 1} is not below its upper bound.")
    for d in np.flatnonzero(step):  # draw the bounds in to the grid, so that no point is snapped outside them
        if step[d] < 1e-15 * max(abs(lows[d]), abs(highs[d])):
            raise InputError(f"The grid step of x{d + 1} is too fine for its bounds: use 0 for no grid.")
        lows[d], highs[d] = step[d] * np.ceil(lows[d] / step[d] - 1e-9), step[d] * np.floor(highs[d] / step[d] + 1e-9)
        if lows[d] > highs[d]:
            raise InputError(f"No multiple of the grid step of x{d + 1} lies within its bounds.")
    label = f"{shorten_name(formula or name_of_identity(str(function)))} in {dimension}D"
    source = parsed.source if parsed else None
    return Problem(
        label, "", source, lows, highs, target, TOLERANCE, BUDGET, step if step.any() else None, target_is_optimum=False
    )


def check_room(sources: Iterable[str]) -> None:
    if len(wanted := set(sources)) > MAX_FORMULAS:
        raise InputError(f"That makes {len(wanted):,} different formulas, past the limit of {MAX_FORMULAS}.")
    if len(wanted | _formulas.keys()) > MAX_FORMULAS:
        raise InputError(f"This process would pass its limit of {MAX_FORMULAS} formulas: restart it for more.")


def formula_objective(source: str) -> Objective:
    """Compiled once for each formula, whatever its dimension and bounds."""
    if source not in _formulas:
        with _compiling:
            if source not in _formulas:
                check_room([source])
                scope: dict[str, Any] = {"np": np}
                exec(source, scope)  # written by `parse_formula`, from its own vocabulary
                jitted = numba.njit(error_model="numpy", forceinline=True)(scope["formula"])
                _formulas[source] = numba.cfunc(OBJECTIVE, error_model="numpy")(pointer_form(jitted))
    return _formulas[source]
