"""Runs on processes of this computer. One that hangs or dies costs its run and no other, so each has its own pool."""

import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import loky
import numpy as np

from swarmlens.base.errors import RunError, warn_user
from swarmlens.base.wording import format_number
from swarmlens.optimisers.optimiser import RunInProgress
from swarmlens.recipes.labels import phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.origin import this_version
from swarmlens.results.runs import lost_outcome
from swarmlens.running.batch import Batch
from swarmlens.running.job import T
from swarmlens.running.remote import Chunk, ChunkResult, RemoteJob, run_chunk, unpack
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run

TIMEOUT, FUNCTION_TIMEOUT = 30, 600  # seconds without an evaluation; one of a user's function may itself take long
START = 120  # seconds that a worker may take to start and to compile
MOST_LOST = 3  # runs of a recipe, or of some code, before any has finished


class Unsendable(Exception):
    """Code cannot be packed, or a worker cannot unpack it. The message says why."""


class _Worker:
    """It keeps the number of its run, and that run's evaluations, in a file that both processes map."""

    def __init__(self, path: Path) -> None:
        self._progress = np.memmap(path, np.int64, "w+", shape=2)
        self._pool = loky.ProcessPoolExecutor(1, initializer=_enlist, initargs=(path,))
        self.piece: Chunk | None = None

    def submit(self, work: Callable[..., Any], *arguments: Any) -> None:
        self._progress[:], self._seen, self._since = 0, (0, 0), time.monotonic()
        try:
            self.future: Future[Any] = self._pool.submit(work, *arguments)
        except BrokenExecutor as error:  # it died while it had nothing to do
            self.future = Future()
            self.future.set_exception(error)

    @property
    def number(self) -> int:
        """0 until a run has begun."""
        return int(self._progress[0])

    def trouble(self, timeout: float) -> str | None:
        if self.future.done():
            return "its process died" if isinstance(self.future.exception(), BrokenExecutor) else None
        if (now := tuple(self._progress.tolist())) != self._seen:
            self._seen, self._since = now, time.monotonic()
        timeout = timeout if self.number else max(timeout, START)
        return (
            f"it made no evaluation for {format_number(timeout)} seconds"
            if time.monotonic() > self._since + timeout
            else None
        )

    def end(self) -> None:
        self._pool.shutdown(kill_workers=True)


class ProcessJob(RemoteJob):
    """Its workers are new, so that none has an older copy of the user's modules."""

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], processes: int, timeout: float | None) -> None:
        try:
            super().__init__(batches, goals)
        except Exception as error:  # pickling fails in many ways
            raise Unsendable(f"{type(error).__name__}: {error}") from None
        self.workers, self._timeout, self._lost = processes, timeout, Counter[Batch]()
        self._ended = {batch for batch in batches if batch.count}  # those that have finished a run
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        self._workers = [self._hire(slot) for slot in range(processes)]
        try:
            for worker in self._workers:
                worker.submit(_receive, list(dict.fromkeys(self.packed)))
            if failure := self._wait_for(self._workers[0], START) or self._workers[0].future.result():
                raise Unsendable(failure)
        except BaseException:
            self.close()
            raise

    def _hire(self, slot: int) -> _Worker:
        return _Worker(Path(self._folder.name, f"{slot}-{time.monotonic_ns()}"))

    def _replace(self, worker: _Worker) -> None:
        worker.end()
        slot = self._workers.index(worker)
        self._workers[slot] = self._hire(slot)

    def _patience(self, index: int) -> float:
        return self._timeout or (FUNCTION_TIMEOUT if self.batches[index].setup.function else TIMEOUT)

    def _wait_for(self, worker: _Worker, timeout: float) -> str | None:
        """Its trouble, if it has any."""
        while not wait([worker.future], 0.1).done and not worker.trouble(timeout):
            pass
        return worker.trouble(timeout)

    def try_out(self, trial: Callable[[Setup], T], index: int, seconds: float) -> T | None:
        worker = self._workers[0]
        worker.submit(_try_out, trial, self.batches[index].setup.recipe.to_json(), self.packed[index])
        if self._wait_for(worker, seconds):
            self._replace(worker)
        elif not worker.future.exception():
            return worker.future.result()
        return None

    def close(self) -> None:
        for worker in self._workers:
            worker.end()
        self._folder.cleanup()

    def _has_room(self, sent: int) -> bool:
        return sent < len(self._workers)

    def _send(self, piece: Chunk) -> None:
        worker, recipe = next(each for each in self._workers if not each.piece), self.batches[piece.batch].setup.recipe
        worker.piece = piece
        worker.submit(run_chunk, this_version(), recipe.to_json(), self.packed[piece.batch], piece, _show)

    def _collect(self) -> Iterator[tuple[Chunk, ChunkResult | None]]:
        busy = [(worker, worker.piece) for worker in self._workers if worker.piece]
        done = wait([worker.future for worker, _ in busy], 0.1, FIRST_COMPLETED).done
        for worker, piece in busy:
            if trouble := worker.trouble(self._patience(piece.batch)):
                self._replace(worker)
                self._lose(piece, worker.number or piece.first, trouble)
                yield piece, None
            elif worker.future in done:
                worker.piece = None
                self._ended.add(self.batches[piece.batch])
                yield piece, worker.future.result()

    def _lose(self, piece: Chunk, number: int, trouble: str) -> None:
        """The piece's other runs are made again."""
        batch = self.batches[piece.batch]
        self._lost[batch] += 1
        name = phrases(batch.setup.recipe)["optimiser"]
        longer = " Does it catch RunOver? If it is only slow, raise the timeout." * ("seconds" in trouble)
        kin = [
            each for each, packed in zip(self.batches, self.packed, strict=True) if packed is self.packed[piece.batch]
        ]
        for group, least in ((kin, MOST_LOST), ([batch], min(MOST_LOST, self.goals[piece.batch]))):
            if sum(self._lost[each] for each in group) >= least and not self._ended.intersection(group):
                for each in group:
                    each.error = each.error or RunError(
                        f"No run of {name} has ended: in run {number}, {trouble}.{longer}"
                    )
                return
        warn_user(f"Run {number} of {name} is lost: {trouble}. It counts as a run without a value.{longer}")
        batch.finish(number, lost_outcome(batch.setup.recipe))
        self._put_back(piece._replace(last=number - 1))
        self._put_back(piece._replace(first=number + 1))


# What follows happens in a worker.
_shown: dict[str, Any] = {}


def _enlist(path: Path) -> None:
    parent = os.getppid()
    os.dup2(2, 1)  # what the user's code prints must not spoil the command's own output
    _shown.update(progress=np.memmap(path, np.int64, "r+"), run=None)

    def report() -> None:
        while os.getppid() == parent:
            if run := _shown["run"]:
                _shown["progress"][1] = run.evaluations
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=report, daemon=True).start()


def _show(number: int, run: RunInProgress | None) -> None:
    _shown["run"], _shown["progress"][0] = run, number


def _receive(packed: list[bytes]) -> str | None:
    """Why it cannot, if it cannot."""
    try:
        for attachments in packed:
            unpack(attachments)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


def _try_out(trial: Callable[[Setup], T], recipe: str, attachments: bytes) -> T:
    setup = Setup(Recipe.from_json(recipe), unpack(attachments))
    start_run(setup, 1)  # compiles
    _show(1, None)
    return trial(setup)
