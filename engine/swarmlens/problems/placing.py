"""Moving a problem's optimum and turning its landscape about it (Rule 1)."""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from swarmlens.base.arrays import Floats
from swarmlens.problems.problem import Problem

PLACES = {
    "own": "its own place",
    "centre": "at the centre",
    "axis": "on an axis",
    "diagonal": "on a diagonal",
    "boundary": "on the boundary",
    "generic": "at a generic place",
}


def uniform(count: int, *seed: int) -> Floats:
    """In (0, 1), from raw bits, which NumPy keeps the same in every version."""
    return ((np.random.PCG64(seed).random_raw(count) >> 12) + 0.5) / 2**52


def _rotation(dimension: int, instance: int) -> Floats:
    q, r = np.linalg.qr(scipy.special.ndtri(uniform(dimension**2, instance, 1)).reshape(dimension, dimension))
    return q * np.sign(np.diag(r))


def _away(dimension: int, instance: int) -> Floats:
    """0.75 to 2 ranges in each coordinate, either way, so that zero lies well outside the box."""
    signed = 2 * uniform(dimension, instance, 2) - 1
    return np.sign(signed) * (0.75 + 1.25 * np.abs(signed))


def placed(problem: Problem, dimension: int, place: str, instance: int, rotated: bool, moved: bool) -> Problem:
    """A movable problem in any dimension. Its bounds are the same either side of zero, unless its box is `moved`."""
    reach, first = problem.high[0], np.arange(dimension) == 0
    generic = reach * (1.6 * uniform(dimension, instance) - 0.8)
    optimum = {
        "own": np.concatenate([problem.shift, reach * (1.6 * uniform(dimension, 0) - 0.8)])[:dimension],
        "centre": np.zeros(dimension),
        "axis": 0.6 * reach * first,
        "diagonal": np.full(dimension, 0.6 * reach),
        "boundary": np.where(np.arange(dimension) % 2, generic, reach * np.sign(generic)),
        "generic": generic,
    }[place]
    details = []
    if place != "own":
        details.append(f"optimum {PLACES[place]}")
    if rotated:
        details.append("rotated")
    if moved:
        details.append("box moved")
    bound, rotation = np.full(dimension, reach), partial(_rotation, dimension, instance) if rotated else None
    middle = 2 * reach * _away(dimension, instance) if moved else 0.0
    low, high, optimum = middle - bound, middle + bound, middle + optimum
    return replace(
        problem,
        title=f"{problem.title} {dimension}D",
        details=tuple(details),
        low=low,
        high=high,
        shift=optimum,
        rotation=rotation,
        optimum=optimum,
    )
