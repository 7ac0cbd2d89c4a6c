"""Random search, the unbiased control: every point is drawn uniformly from the start box."""

from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import SWARM_SIZE
from swarmlens.optimisers.state import Search
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream


def advance(search: Search, state: None, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Draw and evaluate up to `moves` points, and return the run's status."""
    return iterate(search, state, stream, fill, objective, moves, sample_start, sample_start, ignore, ignore)


OPTIMISER = KernelOptimiser(
    name="random",
    label="Random search",
    advance=advance,
    parameters={"swarm_size": SWARM_SIZE},
    new_state=lambda parameters, dimension: None,  # it remembers nothing
    can_leave_bounds=False,
)
