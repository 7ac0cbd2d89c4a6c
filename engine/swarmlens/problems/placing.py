"""Moving a problem's optimum and its box, and rotating its landscape.

Clerc's first rule warns that some optimisers favour special places. A fair optimiser does equally well wherever the
optimum is put. Whatever is random here is decided by the number of the instance alone.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from swarmlens.base.arrays import Floats
from swarmlens.problems.problem import Problem

# The places where an optimum can be put, each with its words in a label.
PLACES = {
    "own": "its own place",
    "centre": "at the centre",
    "axis": "on an axis",
    "diagonal": "on a diagonal",
    "boundary": "on the boundary",
    "generic": "at a generic place",
    "equal": "with equal coordinates",
    "mirrored": "with half of its signs flipped",
}
RANDOM_PLACES = ("generic", "boundary", "equal", "mirrored")  # each instance has another


def uniform(count: int, *seed: int) -> Floats:
    """Return `count` uniform numbers in (0, 1). They are made from raw bits, which every version of NumPy repeats.

    The `seed` may be several numbers. A further one gives each use of an instance, such as its rotation, its own draws.
    """
    top_52_bits = np.random.PCG64(seed).random_raw(count) >> 12
    return (top_52_bits + 0.5) / 2**52


def placed(problem: Problem, dimension: int, place: str, instance: int, rotated: bool, moved: bool) -> Problem:
    """Return a movable problem in this dimension, with its optimum at one of the PLACES.

    If it is `rotated`, its landscape is turned about the optimum. Its box is centred on zero, unless it is `moved`
    far away together with its optimum.
    """
    details = []
    if place != "own":
        details.append(f"optimum {PLACES[place]}")
    if rotated:
        details.append("rotated")
    if moved:
        details.append("box moved")

    reach = problem.high[0]  # from the middle of the box to a wall
    middle = 2 * reach * _box_offset(dimension, instance) if moved else np.zeros(dimension)
    optimum = middle + _optimum_from_middle(problem, dimension, place, instance)
    return replace(
        problem,
        title=f"{problem.title} {dimension}D",
        details=tuple(details),
        low=middle - reach,
        high=middle + reach,
        shift=optimum,
        rotation=partial(_rotation, dimension, instance) if rotated else None,
        optimum=optimum,
    )


def _optimum_from_middle(problem: Problem, dimension: int, place: str, instance: int) -> Floats:
    """Return the position of the optimum at one of the PLACES, as seen from the middle of the box."""
    reach = problem.high[0]
    coordinates = np.arange(dimension)
    match place:
        case "own":  # its published position, continued at random where that has too few coordinates
            return np.concatenate([problem.shift, _generic_point(reach, dimension, instance=0)])[:dimension]
        case "centre":
            return np.zeros(dimension)
        case "axis":
            return np.where(coordinates == 0, 0.6 * reach, 0.0)
        case "diagonal":
            return np.full(dimension, 0.6 * reach)
        case "boundary":  # every other coordinate lies on a wall
            generic = _generic_point(reach, dimension, instance)
            return np.where(coordinates % 2 == 0, reach * np.sign(generic), generic)
        case "equal":
            return _equal_coordinates(reach, dimension, instance)
        case "mirrored":  # as far from the middle as "equal", but with a random half of the coordinates negative
            is_flipped = uniform(dimension, instance, 4).argsort() < dimension // 2
            return np.where(is_flipped, -1, 1) * _equal_coordinates(reach, dimension, instance)
    return _generic_point(reach, dimension, instance)


def _equal_coordinates(reach: float, dimension: int, instance: int) -> Floats:
    """Return the point (c, c, …), where c is drawn from 0.2 to 0.6 of the way from the middle to a wall."""
    (draw,) = uniform(1, instance, 3)
    return np.full(dimension, reach * (0.2 + 0.4 * draw))


def _generic_point(reach: float, dimension: int, instance: int) -> Floats:
    """Return a random point in the inner 80 % of each coordinate's range, which runs from −reach to reach."""
    return reach * (1.6 * uniform(dimension, instance) - 0.8)


def _rotation(dimension: int, instance: int) -> Floats:
    """Return a random orthogonal matrix, from the QR decomposition of a matrix of normal numbers."""
    normal = scipy.special.ndtri(uniform(dimension**2, instance, 1)).reshape(dimension, dimension)
    q, r = np.linalg.qr(normal)
    return q * np.sign(np.diag(r))  # without these signs, some directions would be likelier than others


def _box_offset(dimension: int, instance: int) -> Floats:
    """Return how far a box is moved: 0.75 to 2 of its widths in each coordinate, so that zero lies well outside it."""
    signed = 2 * uniform(dimension, instance, 2) - 1
    return np.sign(signed) * (0.75 + 1.25 * np.abs(signed))
