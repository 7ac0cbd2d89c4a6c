"""Standard PSO 2007: SPSO 2011's ancestor, which moves dimension by dimension. The symbols are SPSO 2011's."""

from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import WIDTH, Lanes, evens, fused_factor, in_lanes, lanes, odds, select_if_less
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import iterate, start_box
from swarmlens.optimisers.state import Search
from swarmlens.optimisers.swarm import SWARM_PARAMETERS, Swarm, best_informant, new_swarm, relink, remember
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw, quantise_lanes, reserve_draws


def advance(search: Search, swarm: Swarm, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    return iterate(search, swarm, stream, fill, objective, moves, _place, _fly, _halt, remember)


@inlined
def _place(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> None:
    x, v, bits = search.x[s], swarm.v[s], search.now.start_bits
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        x[d] = low + draw(stream, fill, bits) * (high - low)
        v[d] = (low + draw(stream, fill, bits) * (high - low) - x[d]) / 2


@inlined
def _fly(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> bool:
    D, w, c = search.now.dimension, swarm.constants.w, fused_factor(swarm.constants.c)
    relink(search, swarm, stream, fill)
    g = best_informant(swarm, s)
    x, v, p, l = lanes(search.x[s]), lanes(swarm.v[s]), lanes(swarm.P[s]), lanes(swarm.P[g])
    for d in in_lanes(D):
        u1, u2 = _weights(stream, fill, search.now.radius_bits, min(WIDTH, D - d), g == s)
        v[d] = w * v[d] + c * (u1 * (p[d] - x[d]) + u2 * (l[d] - x[d]))
        x[d] = x[d] + v[d]
    return True


@inlined
def _weights(stream: Stream, fill: Fill, bits: int, coordinates: int, alone: bool) -> tuple[Lanes, Lanes]:
    """Each coordinate draws u1 and then u2. A particle that is its own best informant draws only u1, and u2 is 0."""
    at, block, each = reserve_draws(stream, fill, 2 * WIDTH), lanes(stream.block), 2 - alone
    these, those = quantise_lanes(block[at], bits), quantise_lanes(block[at + WIDTH], bits)
    stream.position.cursor += coordinates * each
    return select_if_less(float(each), 2.0, these, evens(these, those)), select_if_less(
        float(each), 2.0, 0.0, odds(these, those)
    )


@inlined
def _halt(swarm: Swarm, s: int, d: int) -> None:
    swarm.v[s, d] = 0.0


OPTIMISER = KernelOptimiser("spso2007", "SPSO 2007", advance, SWARM_PARAMETERS, new_swarm)
