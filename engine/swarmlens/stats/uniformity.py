"""Are positions uniform on the square from −1 to 1?"""

from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.base.arrays import Floats

RINGS = np.array([0.25, 0.5, 0.75, 0.95, 1.0])  # the cells are these nested squares, each cut into its quadrants


class Uniformity(NamedTuple):
    chi_square: float
    freedom: int
    p: float  # NaN if too few positions are inside
    inside: int
    outside: int


def chi_square_uniformity(positions: Floats, grid: Floats | None = None) -> Uniformity:
    """Pearson's χ² on independent positions. With a `grid`, uniform means uniform on those values."""
    reach = np.abs(positions).max(axis=1)
    kept = reach <= 1
    cells = 4 * np.searchsorted(RINGS, reach[kept]) + (positions[kept] > 0) @ [1, 2]
    observed = np.bincount(cells, minlength=4 * len(RINGS))
    within = RINGS if grid is None else np.mean(np.abs(grid)[:, None] <= RINGS, axis=0)
    expected = np.repeat(np.diff(within**2, prepend=0) / 4, 4) * len(cells)
    possible = expected > 0
    freedom, counts = int(possible.sum()) - 1, (len(cells), len(positions) - len(cells))
    if not possible.any() or expected[possible].min() < 3:
        return Uniformity(np.nan, freedom, np.nan, *counts)
    statistic = (
        np.inf if observed[~possible].any() else np.sum((observed - expected)[possible] ** 2 / expected[possible])
    )
    return Uniformity(float(statistic), freedom, float(special.chdtrc(freedom, statistic)), *counts)
