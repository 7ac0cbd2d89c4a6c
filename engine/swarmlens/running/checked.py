"""Beginning a run. One of a compiled Python function is checked at its best point, and made again if that fails."""

from collections.abc import Callable

from swarmlens.base.errors import RunError
from swarmlens.randomness.stream import Stream
from swarmlens.results.runs import Outcome
from swarmlens.running.python_optimiser import PythonRun
from swarmlens.running.run import Run, Setup

_PLAIN_MOVES = 20  # at a time: the caller's number suits the compiled function, which is far quicker


class CheckedRun:
    def __init__(self, setup: Setup, make: Callable[[Setup], Run | PythonRun]) -> None:
        self._setup, self._make, self._run, self._again = setup, make, make(setup), False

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
        self._run, self._again = self._make(self._setup.plainly()), True
        return True

    def outcome(self) -> Outcome:
        return self._run.outcome()


AnyRun = Run | PythonRun | CheckedRun


def begin(setup: Setup, number: int, chain: Stream | None = None) -> AnyRun:
    """An independent run, or the next one of a `chain`."""
    start = chain and (chain.state.copy(), chain.block.copy(), chain.at.item())

    def make(setup: Setup) -> Run | PythonRun:
        if chain and start:
            chain.state[:], chain.block[:], (chain.at["cursor"], chain.at["before"]) = start
        return (
            PythonRun(setup, number)
            if setup.recipe.optimiser == "python"
            else Run(setup, chain or setup.stream(number))
        )

    return CheckedRun(setup, make) if setup.compiled else make(setup)


def whole_run(setup: Setup, number: int) -> Outcome:
    run = begin(setup, number)
    while run.advance(10**6):
        pass
    return run.outcome()
