"""Running a plan into its study, storing the runs as they come."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from swarmlens.base.errors import InputError, caution, quoted
from swarmlens.base.files import check_writable
from swarmlens.problems.own import check_room
from swarmlens.recipes.attachments import Attachments
from swarmlens.results.runs import changed_since, checks_of, origin_of
from swarmlens.running.checked import begin
from swarmlens.running.run import Setup
from swarmlens.running.scheduler import Batch, Job
from swarmlens.running.threads import interruptibly
from swarmlens.studies.cluster import ClusterJob
from swarmlens.studies.plan import Plan
from swarmlens.studies.replay import replay
from swarmlens.studies.study import Study

STORE_EVERY = 0.3  # seconds
_PILOT_CELLS, _PILOT_SECONDS = 8, 0.015


class Sweep:
    """The one writer of a study, from its making until `complete` returns."""

    def __init__(
        self, path: Path, plan: Plan, attachments: Attachments, workers: int | None = None, scheduler: str | None = None
    ) -> None:
        check_writable(path)
        path = path.resolve()
        stored = Study(path) if path.exists() else None
        whole = stored.plan.extended(plan) if stored else plan
        attachments = attachments._replace(bits=attachments.bits or (stored.bits if stored else None))
        for cell in whole.cells:
            attachments.check(cell.recipe)
        check_room(source for cell in whole.cells if isinstance(source := cell.recipe.definition.function, str))
        if stored:
            stored.verify()
            if (changed := changed_since(origin_of(*stored.origin))) and 0 < sum(stored.counts()) < whole.total:
                caution(f"The study's runs so far were made with {changed}. It records both.")
            replay(stored, attachments)
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False))
            except Timeout:
                raise InputError(f"Another sweep is writing to the study {quoted(str(path), 200)}.") from None
            except OSError as error:
                raise InputError(f"The study {quoted(str(path), 200)} cannot be written: {error.strerror}.") from None
            cluster = held.enter_context(ClusterJob.connect(scheduler)) if scheduler else None
            self.study = (
                Study(path).extend(plan, attachments.bits)
                if path.exists()
                else Study.create(path, plan, attachments.bits)
            )
            counts = self.study.counts()
            batches = [
                Batch(cell.recipe, attachments, count) for cell, count in zip(self.study.cells, counts, strict=True)
            ]
            goals = [self.study.plan.runs] * len(batches)
            self.job = ClusterJob(batches, goals, cluster) if cluster else Job(batches, goals, workers)
            self._held = held.pop_all()

    def seconds_left(self) -> float:
        left = [(batch.setup, goal - batch.count) for batch, goal in zip(self.job.batches, self.job.goals, strict=True)]
        return interruptibly(lambda: estimate(left)) / self.job.workers

    def complete(self, progress: Callable[[int], object] = lambda done: None) -> None:
        """However this ends, the runs that have finished are stored."""
        stored = time.monotonic()

        def watch() -> None:
            nonlocal stored
            if time.monotonic() > stored + STORE_EVERY:
                self._store()
                stored = time.monotonic()
            progress(self.job.finished_runs)

        with self._held:
            try:
                self.job.complete(watch)
            finally:
                self._store()

    def close(self) -> None:
        self._held.close()

    def _store(self) -> None:
        new = [batch.unstored() for batch in self.job.batches]
        if any(len(rows) for _, rows in new):
            setups = enumerate(batch.setup for batch in self.job.batches)
            checks = {index: found for index, setup in setups if (found := checks_of(setup.remarks, setup.probe))}
            if checks or isinstance(self.job, ClusterJob):
                self.study.record(checks, self.job.platforms if isinstance(self.job, ClusterJob) else ())
            counts = self.study.counts()  # an interrupt may have come between a store and the forgetting below
            self.study.append(
                (count + 1, rows[count + 1 - first :]) for count, (first, rows) in zip(counts, new, strict=True)
            )
            for batch, (_, rows) in zip(self.job.batches, new, strict=True):
                batch.forget(len(rows))


def estimate(work: list[tuple[Setup, int]]) -> float:
    """Seconds on one core for so many runs of each setup, from short trials. Runs that succeed early take less."""
    work = [(setup, runs) for setup, runs in work if runs > 0]
    tried = work[:: -(-len(work) // _PILOT_CELLS)] if work else []
    speeds = [_seconds_an_evaluation(setup) for setup, _ in tried]
    return sum(speeds) / max(len(speeds), 1) * sum(setup.recipe.budget * runs for setup, runs in work)


def _seconds_an_evaluation(setup: Setup) -> float:
    setup.objective  # noqa: B018 (compiling is not part of the speed)
    began, moves = time.perf_counter(), 1
    run = begin(setup, 1)
    if not setup.recipe.optimiser_code:
        began = time.perf_counter()

    def wanted() -> bool:
        return time.perf_counter() < began + _PILOT_SECONDS or (
            bool(setup.recipe.optimiser_code) and not run.outcome().evaluations
        )

    while going := run.advance(moves, wanted):
        if not wanted():
            break
        moves *= 2
    return (time.perf_counter() - began) / (max(run.outcome().evaluations, 1) if going else setup.recipe.budget)
