"""Where positions on Flat lie."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats

CENTRE = 0.5  # "near the centre": within this in each coordinate, which is a quarter of Flat's area


class Shares(NamedTuple):
    centre: float
    boundary: float
    outside: float


def shares(positions: Floats) -> Shares:
    """Where positions on Flat lie. One that is not finite is outside."""
    reach = np.abs(positions).max(axis=-1)
    return Shares(float(np.mean(reach <= CENTRE)), float(np.mean(reach == 1)), float(np.mean(~(reach <= 1))))


def density(cloud: Floats, reach: float) -> tuple[Floats, Floats]:
    """The middles of square cells, and by y and x how many times its fair share of the positions each holds."""
    edges = np.linspace(-reach, reach, round(20 * reach) + 1)
    counts = np.histogram2d(cloud[:, 1], cloud[:, 0], [edges, edges])[0]
    return (edges[1:] + edges[:-1]) / 2, counts / len(cloud) * 4 / (edges[1] - edges[0]) ** 2


def marginal(coordinates: Floats) -> tuple[Floats, Floats]:
    """Like `density`, along one axis."""
    counts, edges = np.histogram(coordinates, np.linspace(-1, 1, 21))
    return (edges[1:] + edges[:-1]) / 2, counts / len(coordinates) * 20
