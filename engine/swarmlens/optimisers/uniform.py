"""Random search, the unbiased control: every point is drawn uniformly from the start box."""

from swarmlens.arrays import Floats, Record
from swarmlens.compiling import inlined
from swarmlens.optimisers.state import Run
from swarmlens.optimisers.swarm import iterate, start_box
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw


def advance(
    run: Run, settings: Record, stream: Stream, fill: Fill, objective: Objective, data: Floats, moves: int
) -> int:
    return iterate(run, settings, stream, fill, objective, data, moves, _sample, _sample, False, 0.0)


@inlined
def _sample(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> bool:
    for d in range(run.now.dimension):
        low, high = start_box(run, settings, d)
        run.x[s, d] = low + draw(stream, fill, run.now.start_bits) * (high - low)
    return True
