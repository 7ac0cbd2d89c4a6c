"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014), whose equations the numbers refer to.

It is here as a warning. C·L depends on where zero is, so the wolves look superb when the optimum is at the origin.

x   the position of wolf s
L   a leader: α, β or δ, the three best points so far
a   how far a wolf may land from a leader, which falls from 2 to 0 over the budget
A   a random number between −a and a
C   a random weight of the leader, between 0 and 2
X   the sum of the three places that the leaders suggest
D   the dimension
"""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import absolute, broadcast, copy, in_lanes, lanes
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import SWARM_SIZE, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw_lanes

LEADERS = 3


class Leaders(NamedTuple):
    """The state of the pack. The wolves' own positions are `search.x`."""

    L: Floats  # 3 × D, the best first
    f: Floats  # their values


def new_leaders(parameters: Values, dimension: int) -> Leaders:
    """Return the state for a new run."""
    return Leaders(L=padded_rows(LEADERS, dimension), f=np.full(LEADERS, np.inf))


def advance(search: Search, leaders: Leaders, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    return iterate(search, leaders, stream, fill, objective, moves, sample_start, _move, ignore, _update_leaders)


@inlined
def _move(search: Search, leaders: Leaders, stream: Stream, fill: Fill, s: int) -> bool:
    """Move wolf s to the mean of three random places, one near each leader. Return True, as it never gets stuck."""
    now = search.now
    D = now.dimension
    x = lanes(search.x[s])
    a = 2 * (1 - now.evaluations_before / search.rules.budget)
    for d in in_lanes(D):
        X = broadcast(0.0)
        for leader in range(LEADERS):
            L = lanes(leaders.L[leader])
            A = a * (2.0 * draw_lanes(stream, fill, now.radius_bits, D - d) - 1.0)  # equation 3.3
            C = 2.0 * draw_lanes(stream, fill, now.direction_bits, D - d)  # equation 3.4
            X = X + (L[d] - A * absolute(C * L[d] - x[d]))  # equations 3.5 and 3.6
        x[d] = X / 3.0  # equation 3.7
    return True


@inlined
def _update_leaders(search: Search, leaders: Leaders, s: int) -> None:
    """Make the new position of wolf s a leader, if it is among the three best. On a tie, the earlier stays ahead."""
    f = search.value[0] if search.value[0] < np.inf else np.inf  # NaN counts as the worst
    rank = min(search.now.evaluations - 1, LEADERS)  # just behind the leaders, who are fewer than three at first
    while rank > 0 and f < leaders.f[rank - 1]:
        rank -= 1
    if rank < LEADERS:
        for lower in range(LEADERS - 1, rank, -1):  # those behind it move down by one place
            copy(leaders.L[lower - 1], leaders.L[lower])
            leaders.f[lower] = leaders.f[lower - 1]
        copy(search.x[s], leaders.L[rank])
        leaders.f[rank] = f


OPTIMISER = KernelOptimiser(
    name="gwo",
    label="Grey wolves",
    advance=advance,
    parameters={"swarm_size": SWARM_SIZE._replace(phrase="{swarm_size} wolves".format_map)},
    new_state=new_leaders,
    min_size=LEADERS,
    word_uses=("all", "start", "direction", "radius"),
)
