"""Jobs on other processes of this computer.

A worker that hangs or dies is replaced. The run that it was making is lost, and counts as a run without a value. No
other run is affected.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from swarmlens.base.errors import RunError, warn_user
from swarmlens.base.interrupts import interrupt_postponed
from swarmlens.recipes.labels import phrases
from swarmlens.results.origin import this_version
from swarmlens.results.runs import lost_outcome
from swarmlens.running.batch import Batch
from swarmlens.running.failures import place_of_run
from swarmlens.running.remote import Chunk, ChunkResult, RemoteJob, Unsendable, run_chunk
from swarmlens.running.setup import Setup
from swarmlens.running.worker_process import (
    START_SECONDS,
    WorkerFailure,
    WorkerProcess,
    load_attachments,
    make_trial,
    report_run,
)

T = TypeVar("T")
TIMEOUT = 30  # a run is given up after so many seconds without an evaluation, unless the user sets another timeout
FUNCTION_TIMEOUT = 600  # the same with a user's function, of which one evaluation may take long
MAX_LOST_RUNS = 3  # if so many runs of a recipe or of some code are lost before any has ended, it is an error


class ProcessJob(RemoteJob):
    """A job on so many `processes`. They are started for it, so that none has an older copy of the user's modules.

    Making one raises `Unsendable` if the user's code cannot be brought into another process.
    """

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], processes: int, timeout: float | None) -> None:
        super().__init__(batches, goals)
        self.workers = processes
        self._timeout = timeout
        self._lost_runs: Counter[Batch] = Counter()
        self._batches_with_results = {batch for batch in batches if batch.count}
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
        worker = self._processes[0]
        recipe_json = self.batches[index].setup.recipe.to_json()
        worker.submit(make_trial, trial, recipe_json, self._pickled_attachments[index])
        failure = worker.wait(max(seconds, self._timeout or 0))
        if failure:
            self._replace_worker(worker)
            return None
        return None if worker.has_raised() else worker.result()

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
        recipe_json = self.batches[chunk.batch_index].setup.recipe.to_json()
        pickled = self._pickled_attachments[chunk.batch_index]
        worker.submit(run_chunk, this_version(), recipe_json, pickled, chunk, report_run)

    def _collect(self) -> Iterator[tuple[Chunk, ChunkResult | None]]:
        busy_workers = [worker for worker in self._processes if worker in self._chunks_out]
        finished = WorkerProcess.wait_for_any(busy_workers)
        for worker in busy_workers:
            chunk = self._chunks_out[worker]
            batch = self.batches[chunk.batch_index]
            failure = worker.check(self._timeout_for(batch))
            if failure:
                del self._chunks_out[worker]
                self._replace_worker(worker)
                lost_number = worker.run_number or chunk.first  # the first, if it had not begun any run
                self._lose_run(chunk, lost_number, failure)
                yield chunk, None
            elif worker in finished:
                del self._chunks_out[worker]
                self._batches_with_results.add(batch)
                yield chunk, worker.result()

    def _timeout_for(self, batch: Batch) -> float:
        """Return for how many seconds a run of this batch may make no evaluation."""
        if self._timeout:
            return self._timeout
        return FUNCTION_TIMEOUT if batch.setup.function else TIMEOUT

    def _lose_run(self, chunk: Chunk, number: int, failure: WorkerFailure) -> None:
        """Count run `number` as lost with its worker, and have the chunk's other runs made again.

        If it looks as if no run will ever end, the batches in question get an error instead.
        """
        batch = self.batches[chunk.batch_index]
        self._lost_runs[batch] += 1
        optimiser = phrases(batch.setup.recipe)["optimiser"]  # its name, as a label gives it
        advice = " If it is only slow, raise the timeout." if failure.timed_out else ""
        reason = f"{failure.reason} ({place_of_run(batch.setup.recipe, number)})"

        hopeless_batches = self._hopeless_batches(chunk.batch_index)
        if hopeless_batches:
            message = f"No run of {optimiser} has ended: in run {number}, {reason}.{advice}"
            for hopeless in hopeless_batches:
                if not hopeless.error:
                    hopeless.error = RunError(message)
            return

        batch.loss_reason = f"{failure.reason}.{advice}"
        if not self.continue_on_error:  # a caller that tolerates failures reports them itself
            warn_user(f"Run {number} of {optimiser} is lost: {reason}. It counts as a run without a value.{advice}")
        batch.finish(number, lost_outcome(batch.setup.recipe))
        self._add_unsent(chunk._replace(last=number - 1))
        self._add_unsent(chunk._replace(first=number + 1))

    def _hopeless_batches(self, index: int) -> list[Batch]:
        """Return the batches to give up, after batch `index` has lost a run.

        If the batches that share its attachments have only lost runs, again and again, all of them are given up.
        If that is true only of this batch, it is given up alone. Otherwise none is.
        """
        pickled = self._pickled_attachments[index]
        with_same_code = [
            batch for batch, other in zip(self.batches, self._pickled_attachments, strict=True) if other is pickled
        ]
        if self._have_only_lost(with_same_code, MAX_LOST_RUNS):
            return with_same_code
        alone = [self.batches[index]]
        if self._have_only_lost(alone, min(MAX_LOST_RUNS, self.goals[index])):
            return alone
        return []

    def _have_only_lost(self, batches: list[Batch], runs: int) -> bool:
        """Say whether these batches together have lost at least so many runs, while none of them has any result."""
        lost_runs = sum(self._lost_runs[batch] for batch in batches)
        return lost_runs >= runs and self._batches_with_results.isdisjoint(batches)
