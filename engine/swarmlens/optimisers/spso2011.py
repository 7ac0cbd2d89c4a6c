"""Standard PSO 2011, draw for draw as Clerc's C program runs it.

The numbers of steps are those of docs/algorithm.md, and the numbers of equations those of Clerc's paper.

x, v   the position and the velocity of particle s
p      its previous best position
l      that of its best informant, g
w, c   the inertia, and the strength of the pull
G      the centre of the hypersphere in which it looks next, whose radius is R = ‖G − x‖
r      how far from G the point lies that it draws there
D      the dimension
"""

import math

from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import fused_factor, in_lanes, lanes, norm
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import iterate, start_box
from swarmlens.optimisers.optimiser import Parameter
from swarmlens.optimisers.state import Search
from swarmlens.optimisers.swarm import (
    SWARM_PARAMETERS,
    Swarm,
    best_informant,
    new_swarm,
    update_links,
    update_previous_best,
)
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import MAX_REJECTIONS, Fill, Stream, draw, draw_gaussians, draw_index


def advance(search: Search, swarm: Swarm, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    return iterate(search, swarm, stream, fill, objective, moves, _place, _move, _bounce_back, update_previous_best)


@inlined
def _place(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> None:
    """Draw particle s in the start box. Its velocity would take it to another random point there."""
    x = search.x[s]
    v = swarm.v[s]
    bits = search.now.start_bits
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        x[d] = low + draw(stream, fill, bits) * (high - low)
        v[d] = (low - x[d]) + draw(stream, fill, bits) * ((high - x[d]) - (low - x[d]))


@inlined
def _move(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> bool:
    """Give particle s its new velocity and position. Return False if the generator is stuck."""
    now = search.now
    D = now.dimension
    w = swarm.constants.w
    c = swarm.constants.c
    update_links(search, swarm, stream, fill)  # step 1
    g = best_informant(swarm, s)  # step 2.1
    x = lanes(search.x[s])
    v = lanes(swarm.v[s])
    p = lanes(swarm.P[s])
    l = lanes(swarm.P[g])
    pull = lanes(swarm.pull)  # G − x
    direction = lanes(swarm.direction)

    if g == s:
        if not _draw_another_particle(search, stream, fill, s):  # step 2.2
            return False
        for d in in_lanes(D):  # step 2.3, equation 4.5
            pull[d] = c / 2 * (p[d] - x[d])
    else:
        for d in in_lanes(D):  # step 2.3, equation 4.1
            pull[d] = c / 3 * ((p[d] - x[d]) + (l[d] - x[d]))
    R = norm(swarm.pull)

    squared_length = draw_gaussians(stream, fill, now.direction_bits, D, swarm.direction)  # step 2.4
    if squared_length < 0:  # this is how it reports a stuck generator
        return False

    u = draw(stream, fill, now.radius_bits)  # step 2.5
    r = R * (u ** (1 / D) if swarm.constants.is_uniform_in_volume else u)
    scale = fused_factor(r / math.sqrt(squared_length) if squared_length > 0 else 0.0)

    for d in in_lanes(D):  # step 2.6, equations 4.3 and 4.4
        v[d] = w * v[d] + pull[d] + scale * direction[d]
        x[d] = x[d] + v[d]
    return True


@inlined
def _draw_another_particle(search: Search, stream: Stream, fill: Fill, s: int) -> bool:
    """Draw particles until one is not s. Return False if the generator never gives one.

    Clerc's program does this, and never uses the particle. The draws are made only to stay in step with it.
    """
    size = len(search.x)
    for _ in range(MAX_REJECTIONS):  # noqa: SIM110 (Numba compiles no generator expressions)
        if draw_index(stream, fill, search.now.link_bits, size) != s:
            return True
    return False


@inlined
def _bounce_back(swarm: Swarm, s: int, d: int) -> None:
    """Turn particle s round at half its speed in coordinate d, in which it has hit a wall."""
    swarm.v[s, d] = -swarm.v[s, d] / 2


# fmt: off
_RADIUS = Parameter(
    Setting("Radius law", "How a point is drawn in the hypersphere: with a uniform radius, as Clerc's program does "
            "(radial), or uniformly in volume, as his paper says (volume).",
            "choice", choices={"radial": "radial", "volume": "volume"}),
    "radial", "{radius} law".format_map)
# fmt: on
OPTIMISER = KernelOptimiser(
    name="spso2011",
    label="SPSO 2011",
    advance=advance,
    parameters={"radius": _RADIUS, **SWARM_PARAMETERS},
    new_state=new_swarm,
)
