"""Random search, the unbiased control: every point is drawn uniformly from the start box."""

from swarmlens.jit.compiling import inlined
from swarmlens.optimisers.loop import iterate, start_box
from swarmlens.optimisers.optimiser import SWARM_SIZE, Optimiser
from swarmlens.optimisers.state import Search
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw


def advance(search: Search, state: None, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    return iterate(search, state, stream, fill, objective, moves, _sample, _sample, _ignore, _ignore)


@inlined
def _sample(search: Search, state: None, stream: Stream, fill: Fill, s: int) -> bool:
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        search.x[s, d] = low + draw(stream, fill, search.now.start_bits) * (high - low)
    return True


@inlined
def _ignore(*what: object) -> None:
    """It has no velocity to stop at a wall, and learns nothing."""


OPTIMISER = Optimiser(
    "Random search", advance, {"swarm_size": SWARM_SIZE}, lambda values, dimension: None, strays=False
)
