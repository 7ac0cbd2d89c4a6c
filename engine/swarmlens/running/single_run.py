"""Beginning a run. One of a compiled Python function is checked at its best point, and made again if that fails."""

from collections.abc import Callable

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import RunError
from swarmlens.optimisers.optimiser import Outcome, RunInProgress
from swarmlens.optimisers.state import UNTRACED
from swarmlens.randomness.stream import Stream, bookmark
from swarmlens.running.restarts import RestartedRun
from swarmlens.running.setup import Setup

_PLAIN_MOVES = 20  # at a time: the caller's number suits the compiled function, which is far quicker


class CheckedRun:
    def __init__(self, setup: Setup, make: Callable[[Setup], RunInProgress]) -> None:
        self._setup, self._make, self._run, self._again = setup, make, make(setup), False

    @property
    def evaluations(self) -> int:
        return self._run.evaluations

    @property
    def traced(self) -> int:
        return self._run.traced

    def advance(self, moves: int, wanted: Callable[[], bool] = lambda: True) -> bool:
        if self._again:
            return self._run.advance(min(moves, _PLAIN_MOVES), wanted)
        try:
            if self._run.advance(moves, wanted):
                return True
            found = self._run.outcome()
            if not found.evaluations or self._setup.confirms(found.best, found.position):
                return False
            noisy = "noisy" in self._setup.remarks or self._setup.is_noisy_at(found.position)
        except RunError:  # Python may have a value there, or else says why not
            noisy = False
        self._setup.remarks.add("noisy" if noisy else "remade")
        self._run, self._again = self._make(self._setup.without_compiling()), True
        return True

    def outcome(self) -> Outcome:
        return self._run.outcome()


def start_run(setup: Setup, number: int, chain: Stream | None = None, trace: Floats = UNTRACED) -> RunInProgress:
    """An independent run, or the next one of a `chain`. It records its first points in the `trace`."""
    setup, recipe, go_back = setup.of_run(number), setup.recipe, chain and bookmark(chain)

    def make(setup: Setup) -> RunInProgress:
        if go_back:
            go_back()
        stream = None if recipe.numpy_generator else chain or setup.stream(number)

        def search(share: Setup, restart: int, trace: Floats) -> RunInProgress:
            return share.start((number, restart) if restart else (number,), stream, trace)

        return search(setup, 0, trace) if recipe.restarts == 1 else RestartedRun(setup, search, trace)

    return CheckedRun(setup, make) if setup.uses_compiled_function else make(setup)


def whole_run(setup: Setup, number: int, begun: Callable[[int, RunInProgress], object] | None = None) -> Outcome:
    run = start_run(setup, number)
    if begun:
        begun(number, run)
    while run.advance(10**6):
        pass
    return run.outcome()
