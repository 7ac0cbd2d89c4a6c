"""A test of whether positions are spread uniformly over the square from −1 to 1.

The square is cut into nested square *rings* around its centre, and each ring into its four quadrants. That makes 20
*cells*, which show a pull towards the centre, towards the edge, or towards one corner.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.base.arrays import Floats

RING_EDGES = np.array([0.25, 0.5, 0.75, 0.95, 1.0])  # how far each ring reaches from the centre, along an axis
_QUADRANTS = 4
_MIN_EXPECTED_IN_CELL = 3  # with fewer, the χ² distribution is a poor approximation


class Uniformity(NamedTuple):
    """The result of the test. Its statistic and its p-value are NaN if too few positions are inside the square."""

    chi_square: float
    freedom: int  # the degrees of freedom
    p: float
    inside: int  # positions inside the square, which are the ones tested
    outside: int


def chi_square_uniformity(positions: Floats, grid: Floats | None = None) -> Uniformity:
    """Apply Pearson's χ² test to independent positions, given with shape (count, 2).

    If a coordinate can take only a few values, as with a small word size, pass those as `grid`. Uniform then means
    that all of them are equally likely.
    """
    distances = np.abs(positions).max(axis=1)  # from the centre, along the further axis
    is_inside = distances <= 1
    rings = np.searchsorted(RING_EDGES, distances[is_inside])
    quadrants = (positions[is_inside] > 0) @ [1, 2]  # 0 to 3, from the signs of the two coordinates
    observed = np.bincount(_QUADRANTS * rings + quadrants, minlength=_QUADRANTS * len(RING_EDGES))
    inside = len(rings)
    outside = len(positions) - inside

    expected = _chances_of_cells(grid) * inside
    is_possible = expected > 0  # A coarse grid has no point in some rings.
    freedom = int(is_possible.sum()) - 1
    if not is_possible.any() or expected[is_possible].min() < _MIN_EXPECTED_IN_CELL:
        return Uniformity(np.nan, freedom, np.nan, inside, outside)

    if observed[~is_possible].any():
        statistic = np.inf
    else:
        statistic = np.sum((observed - expected)[is_possible] ** 2 / expected[is_possible])
    return Uniformity(float(statistic), freedom, float(special.chdtrc(freedom, statistic)), inside, outside)


def _chances_of_cells(grid: Floats | None) -> Floats:
    """Return the chance that a uniform position falls in each cell, ring by ring from the centre."""
    # This is the chance that one coordinate is within each edge. For a position, both coordinates must be.
    chance_within = RING_EDGES if grid is None else np.mean(np.abs(grid)[:, None] <= RING_EDGES, axis=0)
    chances_of_rings = np.diff(chance_within**2, prepend=0)
    return np.repeat(chances_of_rings / _QUADRANTS, _QUADRANTS)
