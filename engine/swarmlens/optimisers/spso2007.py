"""Standard PSO 2007, the ancestor of SPSO 2011. It moves a particle coordinate by coordinate.

x, v     the position and the velocity of particle s
p        its previous best position
l        that of its best informant, g
w, c     the inertia, and the strength of the pull
u1, u2   random weights between 0 and 1 of the pulls towards p and l, new for each coordinate
D        the dimension
"""

from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import WIDTH, Lanes, evens, fused_factor, in_lanes, lanes, odds, select_if_less
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import iterate, start_box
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
from swarmlens.randomness.stream import Fill, Stream, draw, quantise_lanes, reserve_draws


def advance(search: Search, swarm: Swarm, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    return iterate(search, swarm, stream, fill, objective, moves, _place, _move, _halt, update_previous_best)


@inlined
def _place(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> None:
    """Draw particle s in the start box. Its velocity would take it halfway to another random point there."""
    x = search.x[s]
    v = swarm.v[s]
    bits = search.now.start_bits
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        x[d] = low + draw(stream, fill, bits) * (high - low)
        v[d] = (low + draw(stream, fill, bits) * (high - low) - x[d]) / 2


@inlined
def _move(search: Search, swarm: Swarm, stream: Stream, fill: Fill, s: int) -> bool:
    """Give particle s its new velocity and position. Return True, since this can never get stuck."""
    D = search.now.dimension
    w = swarm.constants.w
    c = fused_factor(swarm.constants.c)
    update_links(search, swarm, stream, fill)
    g = best_informant(swarm, s)
    x = lanes(search.x[s])
    v = lanes(swarm.v[s])
    p = lanes(swarm.P[s])
    l = lanes(swarm.P[g])
    for d in in_lanes(D):
        u1, u2 = _draw_weights(stream, fill, search.now.radius_bits, min(WIDTH, D - d), g == s)
        v[d] = w * v[d] + c * (u1 * (p[d] - x[d]) + u2 * (l[d] - x[d]))
        x[d] = x[d] + v[d]
    return True


@inlined
def _draw_weights(stream: Stream, fill: Fill, bits: int, coordinates: int, is_alone: bool) -> tuple[Lanes, Lanes]:
    """Draw u1 and u2 for up to four `coordinates` at once.

    Each coordinate draws u1 and then u2. A particle that `is_alone`, as its own best informant, draws only u1, and its
    u2 is 0.
    """
    start = reserve_draws(stream, fill, 2 * WIDTH)
    block = lanes(stream.block)
    draws_per_coordinate = 1 if is_alone else 2
    first_four = quantise_lanes(block[start], bits)
    next_four = quantise_lanes(block[start + WIDTH], bits)
    stream.position.cursor += coordinates * draws_per_coordinate  # only these count as drawn

    # Without a branch, each line takes its third argument if the particle is alone, and otherwise its fourth.
    u1 = select_if_less(float(draws_per_coordinate), 2.0, first_four, evens(first_four, next_four))
    u2 = select_if_less(float(draws_per_coordinate), 2.0, 0.0, odds(first_four, next_four))
    return u1, u2


@inlined
def _halt(swarm: Swarm, s: int, d: int) -> None:
    """Stop particle s in coordinate d, in which it has hit a wall."""
    swarm.v[s, d] = 0.0


OPTIMISER = KernelOptimiser(
    name="spso2007",
    label="SPSO 2007",
    advance=advance,
    parameters=SWARM_PARAMETERS,
    new_state=new_swarm,
)
