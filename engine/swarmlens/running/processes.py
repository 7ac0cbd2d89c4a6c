"""Jobs on other processes of this computer.

A worker that hangs or dies is replaced. The run that it was making is lost, and counts as a run without a value. No
other run is affected.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from swarmlens.base.interrupts import interrupt_postponed
from swarmlens.problems.task import TIMEOUT
from swarmlens.results.origin import this_version
from swarmlens.running.batch import Batch
from swarmlens.running.job import Trial
from swarmlens.running.remote import Chunk, ChunkResult, RemoteJob, Unsendable, run_chunk
from swarmlens.running.setup import Setup
from swarmlens.running.worker_process import (
    START_SECONDS,
    WorkerProcess,
    load_attachments,
    make_trial,
    report_run,
)

T = TypeVar("T")
FUNCTION_TIMEOUT = 600  # takes the place of TIMEOUT with a user's function, of which one evaluation may take long
_GRACE_SECONDS = 5  # a run that keeps its own time gets so much longer, since it can say more about why it failed


class ProcessJob(RemoteJob):
    """A job on so many `processes`. They are started for it, so that none has an older copy of the user's modules.

    Making one raises `Unsendable` if the user's code cannot be brought into another process.
    """

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], processes: int, timeout: float | None) -> None:
        super().__init__(batches, goals)
        self.workers = processes
        self._timeout = timeout
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)  # for the files that workers report progress in
        self._processes = [self._start_worker(slot) for slot in range(processes)]
        self._chunks_out: dict[WorkerProcess, Chunk] = {}  # what each busy worker is making
        try:
            self._send_attachments()
        except BaseException:
            self.close()
            raise

    def try_out(self, trial: Callable[[Setup], T], index: int, seconds: float) -> T | None:
        """Have a worker call `trial` with the setup of batch `index`, and return the result.

        Return None if the trial failed, or made no evaluation for so many `seconds` or for the job's own timeout,
        whichever is longer.
        """
        return self.try_out_all([(trial, index)], seconds)[0]

    def try_out_all(self, trials: Sequence[Trial], seconds: float) -> list[Any]:
        """Do as `try_out` does for several trials, on all workers."""
        results: list[Any] = [None] * len(trials)
        waiting = deque(enumerate(trials))
        busy: dict[WorkerProcess, int] = {}  # the place of the trial that each is making
        while waiting or busy:
            for worker in self._processes:
                if waiting and worker not in busy:
                    busy[worker], (trial, index) = waiting.popleft()
                    recipe_json = self.batches[index].setup.recipe.to_json()
                    worker.submit(make_trial, trial, recipe_json, self._pickled_attachments[index])

            finished = WorkerProcess.wait_for_any(busy)
            for worker, place in list(busy.items()):
                if worker.check(max(seconds, self._timeout or 0)):
                    del busy[worker]
                    self._replace_worker(worker)
                elif worker in finished:
                    del busy[worker]
                    results[place] = None if worker.has_raised() else worker.result()
        return results

    @interrupt_postponed()
    def close(self) -> None:
        """End the worker processes."""
        for worker in self._processes:
            worker.kill()
        self._folder.cleanup()

    def _start_worker(self, slot: int) -> WorkerProcess:
        """Start a worker for this place in the list. Its file has a new name, even if it replaces another worker."""
        return WorkerProcess(Path(self._folder.name, f"{slot}-{time.monotonic_ns()}"))

    def _replace_worker(self, worker: WorkerProcess) -> None:
        """Kill this worker, and start another in its place."""
        worker.kill()
        slot = self._processes.index(worker)
        self._processes[slot] = self._start_worker(slot)

    def _send_attachments(self) -> None:
        """Have all workers load the user's code, and raise `Unsendable` if the first of them cannot."""
        distinct_pickles = list(dict.fromkeys(self._pickled_attachments))
        for worker in self._processes:
            worker.submit(load_attachments, distinct_pickles)
        first_worker = self._processes[0]
        failure = first_worker.wait(START_SECONDS)
        reason = failure.reason if failure else first_worker.result()  # None if the code was loaded
        if reason:
            raise Unsendable(reason)

    def _has_room(self, chunks_out: int) -> bool:
        return chunks_out < len(self._processes)

    def _send(self, chunk: Chunk) -> None:
        worker = next(worker for worker in self._processes if worker not in self._chunks_out)
        self._chunks_out[worker] = chunk
        batch = self.batches[chunk.batch_index]
        recipe_json = batch.setup.recipe.to_json()
        pickled = self._pickled_attachments[chunk.batch_index]
        worker.submit(run_chunk, this_version(), recipe_json, pickled, chunk, report_run, self._timeout_for(batch))

    def _collect(self) -> Iterator[tuple[Chunk, ChunkResult | None]]:
        busy_workers = [worker for worker in self._processes if worker in self._chunks_out]
        finished = WorkerProcess.wait_for_any(busy_workers)
        for worker in busy_workers:
            chunk = self._chunks_out[worker]
            batch = self.batches[chunk.batch_index]
            grace = _GRACE_SECONDS if batch.setup.optimiser.keeps_own_time else 0
            failure = worker.check(self._timeout_for(batch) + grace)
            if failure:
                del self._chunks_out[worker]
                self._replace_worker(worker)
                lost_number = worker.run_number or chunk.first  # the first, if it had not begun any run
                self._lose_run(chunk.batch_index, lost_number, failure)
                self._add_unsent(chunk._replace(last=lost_number - 1))
                self._add_unsent(chunk._replace(first=lost_number + 1))
                yield chunk, None
            elif worker in finished:
                del self._chunks_out[worker]
                yield chunk, worker.result()

    def _timeout_for(self, batch: Batch) -> float:
        """Return for how many seconds a run of this batch may make no evaluation."""
        if self._timeout:
            return self._timeout
        return FUNCTION_TIMEOUT if batch.setup.function else TIMEOUT
