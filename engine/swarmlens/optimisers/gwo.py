"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014).

It is here as a warning. C·L depends on where zero is, so the wolves look superb when the optimum is at the origin.

x   a wolf's position
L   a leader: α, β or δ, the three best points so far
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
    L: Floats  # 3 × D, the best first
    f: Floats  # their values


def new_leaders(values: Values, dimension: int) -> Leaders:
    return Leaders(padded_rows(LEADERS, dimension), np.full(LEADERS, np.inf))


def advance(search: Search, leaders: Leaders, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    return iterate(search, leaders, stream, fill, objective, moves, sample_start, _hunt, ignore, _promote)


@inlined
def _hunt(search: Search, leaders: Leaders, stream: Stream, fill: Fill, s: int) -> bool:
    now, D, x = search.now, search.now.dimension, lanes(search.x[s])
    a = 2 * (1 - now.evaluations_before / search.rules.budget)
    for d in in_lanes(D):
        X = broadcast(0.0)
        for leader in range(LEADERS):
            L = lanes(leaders.L[leader])
            A = a * (2.0 * draw_lanes(stream, fill, now.radius_bits, D - d) - 1.0)  # equation 3.3
            C = 2.0 * draw_lanes(stream, fill, now.direction_bits, D - d)  # 3.4
            X = X + (L[d] - A * absolute(C * L[d] - x[d]))  # 3.5 and 3.6
        x[d] = X / 3.0  # 3.7
    return True


@inlined
def _promote(search: Search, leaders: Leaders, s: int) -> None:
    """On a tie the earlier point stays ahead. NaN counts as the worst."""
    f = search.value[0] if search.value[0] < np.inf else np.inf
    rank = min(search.now.evaluations - 1, LEADERS)
    while rank > 0 and f < leaders.f[rank - 1]:
        rank -= 1
    if rank < LEADERS:
        for lower in range(LEADERS - 1, rank, -1):
            copy(leaders.L[lower - 1], leaders.L[lower])
            leaders.f[lower] = leaders.f[lower - 1]
        copy(search.x[s], leaders.L[rank])
        leaders.f[rank] = f


OPTIMISER = KernelOptimiser(
    "gwo",
    "Grey wolves",
    advance,
    {"swarm_size": SWARM_SIZE._replace(phrase="{swarm_size} wolves".format_map)},
    new_leaders,
    min_size=LEADERS,
    word_uses=("all", "start", "direction", "radius"),
)
