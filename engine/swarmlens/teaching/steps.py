"""Recording the parts of each move of SPSO 2011, so that a chart can show them (Clerc, section 4.1).

A particle at x finds a centre G, which is x pulled towards its own best point p and its informants' best point l. It
draws a point x′ in the hypersphere about G that reaches to x. Its new position is x′ plus its inertia, w·v.
"""

from typing import Any, NamedTuple

import numpy as np

from swarmlens.base.arrays import Bools, Floats
from swarmlens.optimisers.kernel_optimiser import KernelRun
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.setup import Setup, kernel_run


class Steps(NamedTuple):
    """All moves of one run. Every array begins with iterations × particles, and a point adds its coordinates."""

    x: Floats  # the position before the move
    v: Floats  # the velocity before the move
    p: Floats  # the particle's own best point
    l: Floats  # its informants' best point
    G: Floats  # the centre of its hypersphere
    drawn: Floats  # x′, the point that is drawn at random in the hypersphere
    after: Floats  # the position after the move
    alone: Bools  # whether the particle is its own best informant, so that l = p
    informs: Bools  # for each particle of the swarm, whether that informs this one
    memories: Floats  # for each particle of the swarm, its best point at the time of this move

    @property
    def radius(self) -> Floats:
        """The radius of each move's hypersphere: the distance from G to x."""
        return np.linalg.norm(self.G - self.x, axis=-1)

    @property
    def lands_in(self) -> Bools:
        """At [t, i, j]: whether particle i's new position in iteration t lies in particle j's hypersphere."""
        distances = np.linalg.norm(self.after[:, :, np.newaxis] - self.G[:, np.newaxis], axis=-1)
        return distances <= self.radius[:, np.newaxis]

    @property
    def exploits(self) -> Bools:
        """Whether each move lands in any hypersphere of its iteration. Clerc calls such a move exploiting."""
        return np.asarray(self.lands_in.any(axis=2))


def record_steps(recipe: Recipe, iterations: int) -> Steps:
    """Make the first iterations of run 1 with SPSO 2011, one move at a time, and return the parts of every move.

    The particles are not confined, so that each new position is exactly the sum of its parts.
    """
    setup = Setup(recipe.replace(optimiser="spso2011", confinement="none", stop="budget", budget=10**9))
    run = kernel_run(setup, setup.stream())
    swarm_size = recipe.population
    run.advance(swarm_size)  # places the particles

    moves = [_record_move(run, s, swarm_size) for _ in range(iterations) for s in range(swarm_size)]
    arrays = {}
    for name in Steps._fields:
        by_move = np.array([move[name] for move in moves])
        arrays[name] = by_move.reshape(iterations, swarm_size, *by_move.shape[1:])
    return Steps(**arrays)


def _record_move(run: KernelRun, s: int, swarm_size: int) -> dict[str, Any]:
    """Let particle s, whose turn it is, make its move. Return the move's parts under the names of `Steps`."""
    swarm = run.state  # its arrays of points have spare coordinates at the end, which `unpadded` cuts off

    # The kernel changes its arrays in place, so what is needed from before the move is copied.
    x = run.x[s].copy()
    v = run.unpadded(swarm.v)[s].copy()
    best_points = run.unpadded(swarm.P).copy()
    best_values = swarm.fP.copy()  # the value of the problem at each of the best points

    run.advance(1)
    after = run.x[s].copy()
    informants = swarm.informants[s, : swarm.informant_counts[s]]  # only now, since a move may draw new links
    best_informant = informants[best_values[informants].argmin()]
    return {
        "x": x,
        "v": v,
        "p": best_points[s],
        "l": best_points[best_informant],
        "G": x + run.unpadded(swarm.pull),  # the kernel keeps G − x of its latest move as `pull`
        "drawn": after - swarm.constants["w"] * v,
        "after": after,
        "alone": best_informant == s,
        "informs": np.isin(np.arange(swarm_size), informants),
        "memories": best_points,
    }
