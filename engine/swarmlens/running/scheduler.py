"""From recipes to runs, in short pieces that can be stopped, on one pool of threads that all callers share."""

import heapq
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.errors import InputError
from swarmlens.optimisers.optimiser import Outcome, RunInProgress
from swarmlens.optimisers.state import STUCK
from swarmlens.randomness.stream import MAX_REJECTIONS, Stream
from swarmlens.recipes.attachments import NO_ATTACHMENTS, Attachments
from swarmlens.recipes.labels import generator_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs, row_type
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run
from swarmlens.running.threads import CORES, Pool, interruptibly

T = TypeVar("T")
TURN = 0.05  # seconds that a worker keeps a thread before it queues again, behind other jobs
HEAD_START = 0.5  # seconds of work for which a job with nothing to show yet goes before the others


_SHARED = Pool(CORES)


class Batch:
    """The runs of one recipe. They may finish in any order, but only runs 1..n with no gap are ever given out."""

    def __init__(self, recipe: Recipe, attachments: Attachments = NO_ATTACHMENTS, stored: int | None = None) -> None:
        """A sweep says how many of its runs are `stored` elsewhere, and forgets new ones once they are."""
        self.setup = Setup(recipe, attachments)
        self.count = self._started = self._first = stored or 0  # the n above; runs before the table's first
        self.error: Exception | None = None  # why run n + 1 will never come
        self.moves = 1 if recipe.function else 500  # in one piece; follows the measured speed
        self._strict = (
            stored is None and recipe.rng != "list" and not self.setup.optimiser.is_black_box
        )  # or a stuck run fails
        self.holds_gil = (
            self.setup.optimiser.holds_gil or recipe.definition.holds_gil
        ) and not recipe.function  # which may free it
        self._lock = threading.Lock()
        self._table = np.zeros(2, row_type(recipe))
        self._early: dict[int, Outcome] = {}  # finished before a run with a lower number
        self._suspended: dict[int, RunInProgress] = {}
        self._chain: Stream | None = None

    @property
    def size(self) -> int:
        """Roughly the bytes that it holds."""
        return self._table.nbytes + self.setup.source.table.nbytes + 100_000 * len(self._suspended)

    def runs(self, count: int | None = None, *, planned: bool) -> Runs:
        """The first `count` runs, or as many as there are."""
        with self._lock:
            table = self._table[: self.count if count is None else min(count, self.count)]
        recipe = self.setup.recipe.replace(runs=max(len(table), 1))
        return Runs(
            recipe,
            table,
            planned,
            self.setup.source.cycle,
            remarks=frozenset(self.setup.remarks),
            probe=self.setup.probe,
        )

    def unstored(self) -> tuple[int, NDArray[np.void]]:
        """The number of the first run that is not forgotten, and the runs from there."""
        with self._lock:
            return self._first + 1, self._table[: self.count - self._first]

    def forget(self, runs: int) -> None:
        with self._lock:
            if runs:
                self._table, self._first = np.roll(self._table, -runs), self._first + runs

    @property
    def next(self) -> int:
        """The number of the run that a worker would take up."""
        with self._lock:
            return min(self._suspended, default=self._started + 1)

    def claim(self, goal: int) -> tuple[int, RunInProgress | None] | None:
        """The lowest run that a worker can take up now, and the run itself if that has begun."""
        with self._lock:
            if self.error:
                return None
            if self._suspended and (number := min(self._suspended)) <= goal:
                return number, self._suspended.pop(number)
            if self._started >= goal or (self.setup.recipe.streams == "chained" and self._started > self.count):
                return None
            self._started += 1
            return self._started, None

    def begin(self, number: int) -> RunInProgress:
        if self.setup.recipe.streams == "chained":
            self._chain = self._chain or self.setup.stream()
        return start_run(self.setup, number, self._chain)

    def suspend(self, number: int, run: RunInProgress) -> None:
        with self._lock:
            self._suspended[number] = run

    def finish(self, number: int, outcome: Outcome) -> None:
        with self._lock:
            self._early[number] = outcome
            while next_ := self._early.pop(self.count + 1, None):
                if next_.status == STUCK and self._strict:
                    self.error = stuck_generator_error(self.setup.recipe, self.count + 1)
                    return
                if self.count - self._first == len(self._table):
                    longer = np.zeros(2 * len(self._table), self._table.dtype)  # takes memory only as it is filled
                    longer[: len(self._table)], self._table = self._table, longer
                self._table[self.count - self._first] = next_
                self.count += 1


class Job:
    """Brings some batches to their goals, the lowest run numbers first, so that they advance together."""

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], workers: int | None = None) -> None:
        self.batches, self.goals = list(batches), list(goals)
        self.continue_on_error = False  # a batch's error then ends only that batch
        self.wanted = False  # between `start` and `pause`
        self._pool = _SHARED if workers is None else Pool(workers)
        self.workers = workers or CORES
        self._busy = 0
        self._spent = 0.0
        self.platforms: set[str] = set()  # of the other processes that made runs
        self._changed = threading.Condition()
        self._queue: list[tuple[int, int]] = []  # a heap of (next run, batch) for those that may have work
        self._queued: set[tuple[int, int]] = set()
        self._behind: set[int] | None = None  # while a run holds the GIL: the batches whose runs would only slow it
        if all(batch.holds_gil for batch in batches):
            self.workers = 1

    @property
    def done(self) -> bool:
        return all(batch.count >= goal for batch, goal in zip(self.batches, self.goals, strict=True))

    @property
    def error(self) -> Exception | None:
        """The one that has ended the job."""
        errors = (batch.error for batch, goal in zip(self.batches, self.goals, strict=True) if batch.count < goal)
        return next(
            (error for error in errors if error and not (self.continue_on_error and isinstance(error, InputError))),
            None,
        )

    @property
    def running(self) -> bool:
        return self.wanted and not self.done and not self.error

    @property
    def finished_runs(self) -> int:
        return sum(min(batch.count, goal) for batch, goal in zip(self.batches, self.goals, strict=True))

    def start(self) -> None:
        """Begin, go on after a pause, or take up goals that were raised."""
        with self._changed:
            self.wanted = True
            for index in range(len(self.batches)):
                self._enqueue(index)
            while self._busy < self.workers:
                self._busy += 1
                self._queue_turn()

    def pause(self) -> None:
        """Workers put their runs down within one piece. Nothing is lost."""
        self.wanted = False

    def wait(self, seconds: float | None = None) -> bool:
        """True once no worker is at work."""
        with self._changed:
            return self._changed.wait_for(lambda: not self._busy, seconds)

    def complete(self, watch: Callable[[], object] = lambda: None) -> None:
        """Start, and return when the work ends. `watch` is called ten times a second and at the end, and may pause."""
        self.start()
        try:
            while not self.wait(0.1):
                watch()
        finally:
            self.pause()
        watch()
        if self.error:
            raise self.error

    def try_out(self, trial: Callable[[Setup], T], index: int, seconds: float) -> T | None:
        """Run a trial of a batch, where its runs would be made. None if it failed, or was given up after so long."""
        with suppress(InputError):
            return interruptibly(lambda: trial(self.batches[index].setup))
        return None

    def close(self) -> None:
        """Let go of the workers."""

    def _queue_turn(self) -> None:
        self._pool.queue(self._work, self._spent < HEAD_START and not all(batch.count for batch in self.batches))

    def _enqueue(self, index: int) -> None:
        if (entry := (self.batches[index].next, index)) not in self._queued:
            self._queued.add(entry)
            heapq.heappush(self._queue, entry)

    def _claim(self) -> tuple[int, int, RunInProgress | None] | None:
        """The next run for a worker, or None, which retires it."""
        with self._changed:
            while self.wanted and self._queue:
                number, index = entry = heapq.heappop(self._queue)
                self._queued.remove(entry)
                if number != self.batches[index].next:  # it has been taken up since
                    self._enqueue(index)
                elif self._behind is not None and self.batches[index].holds_gil:
                    self._behind.add(index)
                elif claimed := self.batches[index].claim(self.goals[index]):
                    self._behind = set() if self.batches[index].holds_gil else self._behind
                    self._enqueue(index)
                    return index, *claimed
            self._busy -= 1
            self._changed.notify_all()
            return None

    def _work(self) -> None:
        deadline = time.perf_counter() + TURN
        while claimed := self._claim():
            index, number, run = claimed
            batch = self.batches[index]
            try:
                self._fly(batch, number, run or batch.begin(number), deadline)
            except Exception as error:  # whoever waits for the job reports it
                batch.error = error
            with self._changed:
                waiting, self._behind = (self._behind, None) if batch.holds_gil else (None, self._behind)
                for each in {index, *(waiting or ())}:
                    self._enqueue(each)
            if batch.error and self.error:
                self.pause()
            if time.perf_counter() > deadline:
                self._spent += TURN
                return self._queue_turn()

    def _fly(self, batch: Batch, number: int, run: RunInProgress, deadline: float) -> None:
        while True:
            began, moves = time.perf_counter(), batch.moves
            if not run.advance(moves, lambda: self.wanted):
                return batch.finish(number, run.outcome())
            now = time.perf_counter()
            batch.moves = min(max(1, int(moves * min(4.0, TURN / max(now - began, 1e-6)))), 10**8)
            if now > deadline or not self.wanted:
                return batch.suspend(number, run)


def stuck_generator_error(recipe: Recipe, number: int) -> InputError:
    return InputError(
        f"The generator, {generator_label(recipe)}, got stuck in run {number}: "
        f"{MAX_REJECTIONS:,} of its draws in a row were unusable."
    )
