"""Swarms to look at. They come from the same kernels as every run, paused between moves."""

from typing import NamedTuple

import numpy as np

from swarmlens.arrays import Floats
from swarmlens.flight import Flight, Setup
from swarmlens.recipe import Recipe
from swarmlens.supplies import NONE, Supplies

POSITIONS = 2_000  # as in Clerc's Figure 2.1
CENTRE = 0.5  # "near the centre": within this in each coordinate, which is a quarter of Flat's area


def on_flat(recipe: Recipe) -> Recipe:
    """The same optimiser and randomness on the Flat problem, with a budget that does not get in the way."""
    return recipe.replace(problem="flat", budget=10**9, tolerance=None, runs=1)


def film(recipe: Recipe, supplies: Supplies = NONE, positions: int = POSITIONS) -> Floats:
    """Run 1 as iterations × particles × coordinates, from its start. It is cut short if the run ends."""
    setup = Setup(recipe, supplies)
    flight, size, frames = Flight(setup, setup.stream()), recipe.swarm_size, []
    for _ in range(max(-(-positions // size), 5) + 1):
        going = flight.advance(size)
        frames.append(flight.run.x.copy())
        if not going:
            break
    return np.array(frames)


class Shares(NamedTuple):
    centre: float
    boundary: float
    outside: float


def shares(positions: Floats) -> Shares:
    """Where positions on Flat lie. One that is not finite is outside."""
    reach = np.abs(positions).max(axis=-1)
    return Shares(float(np.mean(reach <= CENTRE)), float(np.mean(reach == 1)), float(np.mean(~(reach <= 1))))
