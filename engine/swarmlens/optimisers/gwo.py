"""The grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014), whose equations the numbers refer to.

It is here as a warning. C·L depends on where zero is, so the wolves look superb when the optimum is at the origin.

The published edition follows the authors' program. There, all wolves of an iteration follow the same leaders, and a
leader that is beaten is forgotten. In the legacy edition, the leaders are always the three best points so far.

x   the position of wolf s
L   a leader: α, β or δ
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
from swarmlens.optimisers.optimiser import EDITION, LEGACY, SWARM_SIZE, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw_lanes

LEADERS = 3


class Leaders(NamedTuple):
    """The state of the pack. The wolves' own positions are `search.x`."""

    L: Floats  # 3 × D: α, β and δ, as the latest evaluation has left them
    f: Floats  # their values
    followed: Floats  # 3 × D: the leaders that the moving wolves follow
    is_legacy: bool


def new_leaders(parameters: Values, dimension: int) -> Leaders:
    """Return the state for a new run. The leaders start at the origin, with an infinite value."""
    return Leaders(
        L=padded_rows(LEADERS, dimension),
        f=np.full(LEADERS, np.inf),
        followed=padded_rows(LEADERS, dimension),
        is_legacy=parameters["edition"] == LEGACY,
    )


def advance(search: Search, leaders: Leaders, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    return iterate(search, leaders, stream, fill, objective, moves, sample_start, _move, ignore, _update_leaders)


@inlined
def _move(search: Search, leaders: Leaders, stream: Stream, fill: Fill, s: int) -> bool:
    """Move wolf s to the mean of three random places, one near each leader. Return True, as it never gets stuck."""
    now = search.now
    D = now.dimension
    x = lanes(search.x[s])
    if s == 0 or leaders.is_legacy:
        for leader in range(LEADERS):
            copy(leaders.L[leader], leaders.followed[leader])

    # The authors' program makes its first moves with a = 2, so the evaluations of the first points do not count.
    spent = now.evaluations_before if leaders.is_legacy else now.evaluations_before - now.size
    a = 2 * (1 - spent / search.rules.budget)
    for d in in_lanes(D):
        X = broadcast(0.0)
        for leader in range(LEADERS):
            L = lanes(leaders.followed[leader])
            A = a * (2.0 * draw_lanes(stream, fill, now.radius_bits, D - d) - 1.0)  # equation 3.3
            C = 2.0 * draw_lanes(stream, fill, now.direction_bits, D - d)  # equation 3.4
            X = X + (L[d] - A * absolute(C * L[d] - x[d]))  # equations 3.5 and 3.6
        x[d] = X / 3.0  # equation 3.7
    return True


@inlined
def _update_leaders(search: Search, leaders: Leaders, s: int) -> None:
    """Make the new position of wolf s a leader, if its value is good enough."""
    f = search.value[0] if search.value[0] < np.inf else np.inf  # NaN counts as the worst
    if leaders.is_legacy:
        _insert_among_leaders(search, leaders, s, f)
    else:
        _replace_leader(search, leaders, s, f)


@inlined
def _replace_leader(search: Search, leaders: Leaders, s: int, f: float) -> None:
    """Let wolf s, whose value is f, replace the first leader that it beats. A tie with a leader changes nothing."""
    for leader in range(LEADERS):
        if f <= leaders.f[leader]:
            if f < leaders.f[leader]:
                copy(search.x[s], leaders.L[leader])
                leaders.f[leader] = f
            break


@inlined
def _insert_among_leaders(search: Search, leaders: Leaders, s: int, f: float) -> None:
    """Keep the leaders the three best points, given that wolf s has the value f. On a tie, the earlier stays ahead."""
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
    parameters={"swarm_size": SWARM_SIZE._replace(phrase="{swarm_size} wolves".format_map), "edition": EDITION},
    new_state=new_leaders,
    min_size=LEADERS,
    word_uses=("all", "start", "direction", "radius"),
)
