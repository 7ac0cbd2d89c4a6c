"""Standard PSO 2011, draw for draw as Clerc's C program runs it. Step numbers follow docs/algorithm.md.

x, v   a particle's position and velocity
p      its previous best position
l      that of its best informant, g
G      the centre of the hypersphere in which it looks next, whose radius is R = ‖G − x‖
"""

import math

from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import fused_factor, in_lanes, lanes, norm
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import iterate, start_box
from swarmlens.optimisers.optimiser import Parameter
from swarmlens.optimisers.state import Search
from swarmlens.optimisers.swarm import SWARM_PARAMETERS, Swarm, best_informant, new_swarm, relink, remember
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import MAX_REJECTIONS, Fill, Stream, draw, draw_gaussians, draw_index


def advance(search: Search, swarm: Swarm, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    return iterate(search, swarm, stream, fill, objective, moves, _place, _fly, _bounce_back, remember)


@inlined
def _place(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> None:
    x, v, bits = search.x[s], swarm.v[s], search.now.start_bits
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        x[d] = low + draw(stream, fill, bits) * (high - low)
        v[d] = (low - x[d]) + draw(stream, fill, bits) * ((high - x[d]) - (low - x[d]))


@inlined
def _fly(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> bool:
    now, D, w, c = search.now, search.now.dimension, swarm.constants.w, swarm.constants.c
    relink(search, swarm, stream, fill)  # 1
    g = best_informant(swarm, s)  # 2.1
    x, v, p, l = lanes(search.x[s]), lanes(swarm.v[s]), lanes(swarm.P[s]), lanes(swarm.P[g])
    pull, direction = lanes(swarm.pull), lanes(swarm.direction)  # pull is G − x

    if g == s:
        if not _draw_another(search, stream, fill, s):  # 2.2
            return False
        for d in in_lanes(D):  # 2.3: equation 4.5 of the paper
            pull[d] = c / 2 * (p[d] - x[d])
    else:
        for d in in_lanes(D):  # 2.3: equation 4.1
            pull[d] = c / 3 * ((p[d] - x[d]) + (l[d] - x[d]))
    R = norm(swarm.pull)

    squares = draw_gaussians(stream, fill, now.direction_bits, D, swarm.direction)  # 2.4
    if squares < 0:
        return False

    u = draw(stream, fill, now.radius_bits)  # 2.5
    r = R * (u ** (1 / D) if swarm.constants.volume else u)
    scale = fused_factor(r / math.sqrt(squares) if squares > 0 else 0.0)

    for d in in_lanes(D):  # 2.6: equations 4.3 and 4.4
        v[d] = w * v[d] + pull[d] + scale * direction[d]
        x[d] = x[d] + v[d]
    return True


@inlined
def _draw_another(search: Search, stream: Stream, fill: Fill, s: int) -> bool:
    """The original picks a particle other than s and never uses it. The draws count all the same."""
    size = len(search.x)
    for _ in range(MAX_REJECTIONS):  # noqa: SIM110 (Numba compiles no generator expressions)
        if draw_index(stream, fill, search.now.link_bits, size) != s:
            return True
    return False


@inlined
def _bounce_back(swarm: Swarm, s: int, d: int) -> None:
    swarm.v[s, d] = -swarm.v[s, d] / 2


# fmt: off
_RADIUS = Parameter(
    Setting("Radius law", "How a point is drawn in the hypersphere: with a uniform radius, as Clerc's program does "
            "(radial), or uniformly in volume, as his paper says (volume).",
            "choice", choices={"radial": "radial", "volume": "volume"}),
    "radial", "{radius} law".format_map)
# fmt: on
OPTIMISER = KernelOptimiser("spso2011", "SPSO 2011", advance, {"radius": _RADIUS, **SWARM_PARAMETERS}, new_swarm)
