"""Schedule runs on the threads of this process.

All jobs share one pool of threads. A worker keeps a thread for one short turn, and then queues again behind the other
jobs. It advances a run by a few moves at a time, so a long run can be put aside at the end of a turn. That is how a
pause takes effect at once, and why no job can starve another.
"""

import heapq
import threading
import time
from collections.abc import Callable, Sequence

from swarmlens.base.errors import RunLost
from swarmlens.optimisers.optimiser import RunInProgress
from swarmlens.running.batch import Batch, ClaimedRun
from swarmlens.running.failures import with_place
from swarmlens.running.job import Job
from swarmlens.running.threads import CORES, Pool

TURN_SECONDS = 0.05  # how long a worker keeps a thread before it queues again
HEAD_START_SECONDS = 0.5  # for so much work, a job that has nothing to show yet goes before the others
_MAX_GROWTH = 4.0  # the most by which the number of moves at a time is multiplied after one measurement
_MAX_MOVES = 10**8

_SHARED_POOL = Pool(CORES)


class ThreadJob(Job):
    """A job on threads. Unlike other jobs, it can also work in the background, between `start` and `pause`.

    With a number of `workers` it has threads of its own. Otherwise it uses the shared pool.
    """

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], workers: int | None = None) -> None:
        super().__init__(batches, goals)
        self._pool = _SHARED_POOL if workers is None else Pool(workers)
        self.workers = workers or CORES
        if all(batch.holds_gil for batch in batches):
            self.workers = 1  # more threads would only compete for Python's global lock, the GIL
        self._seconds_worked = 0.0

        self._changed = threading.Condition()  # guards all that follows
        self._busy_workers = 0
        self._queue: list[tuple[int, int]] = []  # a heap of (next run's number, batch's index) that may need work
        self._queued: set[tuple[int, int]] = set()  # the same entries, to look them up quickly
        self._gil_is_taken = False  # by a run of this job
        self._waiting_for_gil: set[int] = set()  # the indices of batches that are kept out of the queue meanwhile

    def start(self) -> None:
        """Work in the background. Call it to begin, to go on after a pause, or after raising the goals."""
        with self._changed:
            self._is_wanted = True
            for index in range(len(self.batches)):
                self._enqueue(index)
            while self._busy_workers < self.workers:
                self._busy_workers += 1
                self._ask_for_turn()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait until no worker is at work. Return False if that takes longer than so many seconds."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._busy_workers, seconds)

    def _make_runs(self, watch: Callable[[], object]) -> None:
        self.start()
        try:
            while not self.wait(seconds=0.1):
                watch()
        finally:
            self.pause()

    def _ask_for_turn(self) -> None:
        """Queue one worker for a thread of the pool."""
        is_urgent = self._seconds_worked < HEAD_START_SECONDS and any(batch.count == 0 for batch in self.batches)
        self._pool.queue(self._take_turn, is_urgent)

    def _enqueue(self, index: int) -> None:
        """Note that this batch may have a run to work on. The caller holds the lock."""
        entry = (self.batches[index].next_number, index)
        if entry not in self._queued:
            self._queued.add(entry)
            heapq.heappush(self._queue, entry)

    def _claim(self) -> tuple[int, ClaimedRun] | None:
        """Take up the next run for the calling worker, and return it after the index of its batch.

        If there is nothing to work on, stop counting the worker as busy, and return None.
        """
        with self._changed:
            while self._is_wanted and self._queue:
                entry = heapq.heappop(self._queue)
                self._queued.remove(entry)
                number, index = entry
                batch = self.batches[index]
                if number != batch.next_number:  # that run has been taken up since the entry was made
                    self._enqueue(index)
                elif batch.holds_gil and self._gil_is_taken:
                    self._waiting_for_gil.add(index)
                elif claimed := batch.claim(self.goals[index]):
                    if batch.holds_gil:
                        self._gil_is_taken = True
                    self._enqueue(index)
                    return index, claimed
            self._busy_workers -= 1
            self._changed.notify_all()
            return None

    def _release(self, index: int) -> None:
        """After work on a run of this batch, queue the batch again, and any that waited for it to free the GIL."""
        with self._changed:
            self._enqueue(index)
            if self.batches[index].holds_gil:
                self._gil_is_taken = False
                while self._waiting_for_gil:
                    self._enqueue(self._waiting_for_gil.pop())

    def _take_turn(self) -> None:
        """Work on one run after another until the turn is over, and then ask for another turn."""
        deadline = time.perf_counter() + TURN_SECONDS
        while claim := self._claim():
            index, claimed = claim
            batch = self.batches[index]
            try:
                run = claimed.suspended or batch.begin(claimed.number)
                self._advance(batch, claimed.number, run, deadline)
            except RunLost as loss:
                self._lose_run(index, claimed.number, loss)
            except Exception as error:  # whoever waits for the job reports it
                batch.error = with_place(error, batch.setup.recipe, claimed.number)
            self._release(index)
            if batch.error and self.error:  # not every error of a batch ends the whole job
                self.pause()
            if time.perf_counter() > deadline:
                self._seconds_worked += TURN_SECONDS
                self._ask_for_turn()
                return

    def _advance(self, batch: Batch, number: int, run: RunInProgress, deadline: float) -> None:
        """Advance a run until it finishes. Put it aside if the deadline passes first, or the job is paused."""
        while True:
            began = time.perf_counter()
            moves = batch.moves
            if not run.advance(moves, wanted=lambda: self._is_wanted):
                batch.finish(number, run.outcome())
                return
            now = time.perf_counter()
            batch.moves = _moves_for_one_turn(moves, now - began)
            if now > deadline or not self._is_wanted:
                batch.suspend(number, run)
                return


def _moves_for_one_turn(moves: int, seconds: float) -> int:
    """Estimate how many moves fill one turn, given that so many `moves` took so many `seconds`."""
    growth = min(_MAX_GROWTH, TURN_SECONDS / max(seconds, 1e-6))
    return min(max(1, int(moves * growth)), _MAX_MOVES)
