"""Start one run of a recipe, or make the whole of it.

If a user's Python function could be compiled, runs use the compiled form, which is far quicker. Compiled code does not
always compute as Python does, so each such run is checked at its end.
"""

from collections.abc import Callable

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import RunError
from swarmlens.optimisers.optimiser import Outcome, RunInProgress
from swarmlens.optimisers.state import UNTRACED
from swarmlens.randomness.stream import Stream, bookmark
from swarmlens.running.restarts import RestartedRun
from swarmlens.running.setup import Setup

_MAX_MOVES_IN_PYTHON = 20  # at a time; the scheduler asks for as many as suit the compiled function


class CheckedRun:
    """A run on the compiled form of a user's function, which is made again through Python if the two disagree.

    They must give the same value at the run's best point. The arguments are those of `start_run`.
    """

    def __init__(self, setup: Setup, number: int, chain: Stream | None, trace: Floats) -> None:
        self._setup = setup
        self._number = number
        self._chain = chain
        self._trace = trace
        self._rewind_chain = bookmark(chain) if chain else None
        self._run = _start_unchecked(setup, number, chain, trace)
        self._is_remade = False

    @property
    def evaluations(self) -> int:
        """How many evaluations it has made so far. Those of a first attempt that was dropped do not count."""
        return self._run.evaluations

    @property
    def traced(self) -> int:
        """How many rows of its trace it has filled."""
        return self._run.traced

    def advance(self, moves: int, wanted: Callable[[], bool] = lambda: True) -> bool:
        """Move up to `moves` points, and return True if the run is not finished yet, or has to be made again."""
        if self._is_remade:
            return self._run.advance(min(moves, _MAX_MOVES_IN_PYTHON), wanted)
        try:
            if self._run.advance(moves, wanted):
                return True
            outcome = self._run.outcome()
            if not outcome.evaluations or self._setup.confirms(outcome.best, outcome.position):
                return False  # it is finished, and Python agrees with it
            is_noisy = "noisy" in self._setup.remarks or self._setup.is_noisy_at(outcome.position)
        except RunError:  # Python may have a value where the compiled form failed, or else it will say why not
            is_noisy = False

        self._setup.remarks.add("noisy" if is_noisy else "remade")  # keys of `results.runs.REMARKS`
        self._start_again_in_python()
        return True

    def _start_again_in_python(self) -> None:
        """Drop the run, and start it again with the same random numbers, but without the compiled function."""
        if self._rewind_chain:
            self._rewind_chain()
        self._run = _start_unchecked(self._setup.without_compiling(), self._number, self._chain, self._trace)
        self._is_remade = True

    def outcome(self) -> Outcome:
        """Return its result so far."""
        return self._run.outcome()


def start_run(setup: Setup, number: int, chain: Stream | None = None, trace: Floats = UNTRACED) -> RunInProgress:
    """Start the run with this `number`, counted from 1. It records its first moves in the `trace`.

    It gets random numbers of its own, unless it is given the `chain`: the one stream that chained runs read in turn.
    """
    setup = setup.of_run(number)  # the runs may take several instances of the problem in turn
    if setup.uses_compiled_function:
        return CheckedRun(setup, number, chain, trace)
    return _start_unchecked(setup, number, chain, trace)


def _start_unchecked(setup: Setup, number: int, chain: Stream | None, trace: Floats) -> RunInProgress:
    """Choose the run's random numbers, and start its one search or the first of its restarts."""
    stream = None  # without a stream, the optimiser gets NumPy's own generator, which is seeded by the `key`
    if not setup.recipe.numpy_generator:
        stream = chain or setup.stream(number)
    if setup.recipe.restarts == 1:
        return setup.start(key=(number,), stream=stream, trace=trace)
    return RestartedRun(setup, number, stream, trace)


def whole_run(setup: Setup, number: int, on_start: Callable[[int, RunInProgress], object] | None = None) -> Outcome:
    """Make the run with this `number`, and return its outcome. `on_start` is first given the number and the run."""
    run = start_run(setup, number)
    if on_start:
        on_start(number, run)
    while run.advance(10**6):
        pass
    return run.outcome()
