"""The parts of each move of SPSO 2011 (Clerc, section 4.1)."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Bools, Floats
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.setup import Setup, kernel_run


class Steps(NamedTuple):
    """The moves of one SPSO 2011 run, each array being iterations × particles × coordinates where that applies."""

    x: Floats  # before the move
    v: Floats
    p: Floats  # the particle's previous best
    l: Floats  # its informants' best
    G: Floats
    drawn: Floats  # x' in the paper
    after: Floats
    alone: Bools  # the particle is its own best informant, so l = p
    informs: Bools  # iterations × particles × particles
    memories: Floats  # iterations × particles × particles × coordinates: all previous bests at each move

    @property
    def radius(self) -> Floats:
        return np.linalg.norm(self.G - self.x, axis=-1)

    @property
    def lands_in(self) -> Bools:
        """Iterations × particles × particles: whether the first's new position lies in the second's hypersphere."""
        return np.linalg.norm(self.after[:, :, None] - self.G[:, None], axis=-1) <= self.radius[:, None]

    @property
    def exploits(self) -> Bools:
        """Section 4.1: the new position lies in at least one of that iteration's hyperspheres."""
        return np.asarray(self.lands_in.any(axis=2))


def record_steps(recipe: Recipe, iterations: int) -> Steps:
    """Run 1, a move at a time. It is not confined, so that every position is exactly the sum of its parts."""
    setup = Setup(recipe.replace(optimiser="spso2011", confinement="none", stop="budget", budget=10**9))
    run, size, moves = kernel_run(setup, setup.stream()), recipe.population, []
    swarm = run.state
    velocities, memories, pull = map(run.unpadded, (swarm.v, swarm.P, swarm.pull))
    run.advance(size)
    for move in range(iterations * size):
        s = move % size
        x, v, P, fP = run.x[s].copy(), velocities[s].copy(), memories.copy(), swarm.fP.copy()
        run.advance(1)
        informants, after = swarm.informants[s, : swarm.informed[s]], run.x[s].copy()
        g = informants[fP[informants].argmin()]
        G, drawn, informs = x + pull, after - swarm.constants["w"] * v, np.isin(np.arange(size), informants)
        moves.append((x, v, P[s], P[g], G, drawn, after, g == s, informs, P))
    columns = map(np.array, zip(*moves, strict=True))
    return Steps(*(column.reshape(iterations, size, *column.shape[1:]) for column in columns))
