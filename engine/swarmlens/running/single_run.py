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

    They must give the same value at the run's best point. `start` starts the run from its beginning, with a setup.
    """

    def __init__(self, setup: Setup, start: Callable[[Setup], RunInProgress]) -> None:
        self._setup = setup
        self._start = start
        self._run = start(setup)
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
                return False
            is_noisy = "noisy" in self._setup.remarks or self._setup.is_noisy_at(outcome.position)
        except RunError:  # Python may have a value where the compiled form failed, or else it will say why not
            is_noisy = False

        self._setup.remarks.add("noisy" if is_noisy else "remade")  # keys of `results.runs.REMARKS`
        self._run = self._start(self._setup.without_compiling())
        self._is_remade = True
        return True

    def outcome(self) -> Outcome:
        """Return its result so far."""
        return self._run.outcome()


def start_run(setup: Setup, number: int, chain: Stream | None = None, trace: Floats = UNTRACED) -> RunInProgress:
    """Start the run with this `number`, counted from 1. It records its first moves in the `trace`.

    It gets random numbers of its own, unless it is given the `chain`: the one stream that chained runs read in turn.
    """
    recipe = setup.recipe
    rewind_chain = bookmark(chain) if chain else None

    def start_from_beginning(run_setup: Setup) -> RunInProgress:
        if rewind_chain:  # a run that is made again must read the same numbers
            rewind_chain()
        stream = None  # this stands for NumPy's own generator
        if not recipe.numpy_generator:
            stream = chain or run_setup.stream(number)

        def start_search(search_setup: Setup, restart: int, rows: Floats) -> RunInProgress:
            key = (number, restart) if restart else (number,)
            return search_setup.start(key, stream, rows)

        if recipe.restarts == 1:
            return start_search(run_setup, 0, trace)
        return RestartedRun(run_setup, start_search, trace)

    setup = setup.of_run(number)
    if setup.uses_compiled_function:
        return CheckedRun(setup, start_from_beginning)
    return start_from_beginning(setup)


def whole_run(setup: Setup, number: int, on_start: Callable[[int, RunInProgress], object] | None = None) -> Outcome:
    """Make the run with this `number`, and return its outcome. `on_start` is first given the number and the run."""
    run = start_run(setup, number)
    if on_start:
        on_start(number, run)
    while run.advance(10**6):
        pass
    return run.outcome()
