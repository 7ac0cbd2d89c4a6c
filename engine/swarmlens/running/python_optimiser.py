"""One run of a user's `optimiser(problem, rng, **parameters)`."""

from collections.abc import Callable

from numpy.random import SeedSequence

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import RunError
from swarmlens.optimisers.state import PAUSED, RETURNED, STUCK, UNTRACED
from swarmlens.problems.naming import called
from swarmlens.randomness.for_numpy import NumpyDraws, StreamDraws
from swarmlens.randomness.stream import Stream, bookmark
from swarmlens.results.runs import Outcome
from swarmlens.running.counting import CountedProblem, RunOver
from swarmlens.running.run import Setup


class _PutDown(BaseException):
    """Ends an optimiser whose job was paused. Its run starts afresh later, from the same seed."""


class PythonRun:
    def __init__(self, setup: Setup, key: tuple[int, ...], stream: Stream | None, trace: Floats = UNTRACED) -> None:
        """The `key` is the run's number, and then that of its restart, if it is not the first.

        Without a stream, it gets NumPy's own generator.
        """
        self._setup, self._key, self._trace = setup, key, trace
        self._stream, self._go_back = stream, stream and bookmark(stream)
        self._problem, self._draws = CountedProblem(setup), 0
        self._new_draws(), self._problem._caller

    @property
    def evaluations(self) -> int:
        return self._problem.evaluations

    @property
    def traced(self) -> int:
        return min(self.evaluations, len(self._trace))

    def advance(self, moves: int, wanted: Callable[[], bool] = lambda: True) -> bool:
        """The whole run, for as long as it is wanted. True if it has to be made again."""
        setup, draws = self._setup, self._new_draws()

        def watch() -> None:
            if not wanted():
                raise _PutDown
            if draws.stuck and problem._status == PAUSED:
                problem._status = STUCK
            draws.renew()

        given = setup.recipe.parameters or {}
        parameters = {name: list(value) if isinstance(value, tuple) else value for name, value in given.items()}
        self._problem = problem = CountedProblem(setup, self._trace, watch)
        try:
            setup.attachments.optimisers[0].function(problem, draws.generator, **parameters)
        except _PutDown:
            return True
        except (Exception, SystemExit) as error:
            if not problem._failure and not _is_run_over(error):
                where = f"The optimiser {called(str(setup.recipe.optimiser_code))} failed in run {self._key[0]}"
                raise RunError(where, error) from error
        if problem._failure:
            raise problem._failure
        if problem._status == PAUSED:
            problem._status = STUCK if draws.stuck else RETURNED
        self._draws = draws.count
        return False

    def _new_draws(self) -> NumpyDraws | StreamDraws:
        setup, recipe = self._setup, self._setup.recipe
        if not (self._stream and self._go_back):
            return NumpyDraws(SeedSequence(recipe.seed, spawn_key=self._key))
        self._go_back()
        bits = min(recipe.word_size or setup.source.bits, setup.source.bits)
        patience = 50_000 + 3 * setup.budget * setup.problem.dimension  # it may draw for its whole run at once
        return StreamDraws(
            setup.source, self._stream, bits, patience if bits <= 16 or recipe.rng in ("list", "q") else 2**62
        )

    def outcome(self) -> Outcome:
        return self._problem._outcome(self._draws, self._problem._status)


def _is_run_over(error: BaseException | None) -> bool:
    """Also where a library has wrapped it in an exception of its own."""
    return error is not None and (isinstance(error, RunOver) or _is_run_over(error.__cause__))
