"""A job: the work of bringing some batches to their goals.

A batch holds the runs of one recipe, and its goal is the number of runs that it should have. There are two kinds of
job. A `ThreadJob` makes the runs on threads of this process, and a `RemoteJob` sends them to other processes. Both give
the same runs. `Placement.job` chooses between them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from swarmlens.base.errors import InputError
from swarmlens.running.batch import Batch
from swarmlens.running.setup import Setup
from swarmlens.running.threads import interruptibly

T = TypeVar("T")


class Job(ABC):
    """Brings each batch to its goal. The lowest run numbers go first, so that all batches advance together."""

    workers: int
    """How many runs it can make at the same time."""

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int]) -> None:
        self.batches = list(batches)
        self.goals = list(goals)  # one for each batch; a caller may lower them while the job runs
        self.continue_on_error = False  # if true, an `InputError` ends only the batch that it occurred in
        self.platforms: set[str] = set()  # the system and processor of each other process that made runs
        self._is_wanted = False  # true from the start until a pause

    @property
    def done(self) -> bool:
        """Whether every batch has reached its goal."""
        return all(batch.count >= goal for batch, goal in zip(self.batches, self.goals, strict=True))

    @property
    def error(self) -> Exception | None:
        """The error that has ended the job, or None. One that lies beyond a batch's goal does not count."""
        for batch, goal in zip(self.batches, self.goals, strict=True):
            if batch.count >= goal or not batch.error:
                continue
            is_tolerated = self.continue_on_error and isinstance(batch.error, InputError)
            if not is_tolerated:
                return batch.error
        return None

    @property
    def running(self) -> bool:
        """Whether it has been started, and has not been paused, finished or failed since."""
        return self._is_wanted and not self.done and not self.error

    @property
    def finished_runs(self) -> int:
        """How many of the runs that the goals ask for are finished."""
        return sum(min(batch.count, goal) for batch, goal in zip(self.batches, self.goals, strict=True))

    def complete(self, watch: Callable[[], object] = lambda: None) -> None:
        """Make the runs, and return when the job is done or paused. Raise the error that ends it, if one does.

        `watch` is called about ten times a second, and once more at the end. It may pause the job or lower its goals.
        """
        self._make_runs(watch)
        watch()
        if self.error:
            raise self.error

    @abstractmethod
    def _make_runs(self, watch: Callable[[], object]) -> None:
        """Work until the job is done, is paused or has failed, and call `watch` about ten times a second meanwhile."""

    def pause(self) -> None:
        """Ask the workers to stop soon. No finished run is lost. Any thread may call this."""
        self._is_wanted = False

    def try_out(self, trial: Callable[[Setup], T], index: int, seconds: float) -> T | None:
        """Call `trial` with the setup of batch `index`, and return its result, or None if it failed.

        The trial is made in this process. A job whose workers can be stopped makes it on one of them instead, and gives
        it up after so many `seconds` without an evaluation.
        """
        with suppress(InputError):
            return interruptibly(lambda: trial(self.batches[index].setup))
        return None

    def close(self) -> None:  # noqa: B027 (threads need no closing)
        """Release the workers."""
