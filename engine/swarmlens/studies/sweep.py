"""Running a plan into its study, storing the runs as they come."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from swarmlens.base.errors import InputError, quote_value, warn_user
from swarmlens.base.files import require_writable
from swarmlens.problems.user_problem import check_room
from swarmlens.recipes.attachments import Attachments
from swarmlens.results.origin import changed_since, origin_of
from swarmlens.results.runs import checks_of
from swarmlens.running.batch import Batch
from swarmlens.running.placement import ON_THREADS, Placement
from swarmlens.running.time_estimate import estimate_seconds
from swarmlens.studies.plan import Plan
from swarmlens.studies.replay import replay
from swarmlens.studies.study import Study

STORE_EVERY = 0.3  # seconds


class Sweep:
    """The one writer of a study, from its making until `complete` returns."""

    def __init__(self, path: Path, plan: Plan, attachments: Attachments, placement: Placement = ON_THREADS) -> None:
        require_writable(path)
        path = path.resolve()
        stored = Study(path) if path.exists() else None
        whole = stored.plan.extended(plan) if stored else plan
        attachments = attachments._replace(bits=attachments.bits or (stored.bits if stored else None))
        for cell in whole.cells:
            attachments.for_recipe(cell.recipe)
        check_room(source for cell in whole.cells if isinstance(source := cell.recipe.definition.function, str))
        if stored:
            stored.verify()
            if (changed := changed_since(origin_of(*stored.origin))) and 0 < sum(stored.counts()) < whole.total:
                warn_user(f"The study's runs so far were made with {changed}. It records both.")
            replay(stored, attachments)
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False))
            except Timeout:
                raise InputError(f"Another sweep is writing to the study {quote_value(str(path), 200)}.") from None
            except OSError as error:
                raise InputError(
                    f"The study {quote_value(str(path), 200)} cannot be written: {error.strerror}."
                ) from None
            stored = Study(path) if path.exists() else None  # as it is, now that nobody else can write to it
            whole = stored.plan.extended(plan, tell=True) if stored else plan
            counts = dict(zip((cell.key for cell in stored.cells), stored.counts(), strict=True)) if stored else {}
            batches = [Batch(cell.recipe, attachments, counts.get(cell.key, 0)) for cell in whole.cells]
            self.job = held.enter_context(closing(placement.job(batches, [whole.runs] * len(batches))))
            self.study = stored.extend(plan, attachments.bits) if stored else Study.create(path, plan, attachments.bits)
            self._held = held.pop_all()

    @cached_property
    def seconds_left(self) -> float:
        return estimate_seconds(self.job)

    def complete(
        self, progress: Callable[[int], object] = lambda done: None, then: Callable[[], object] = lambda: None
    ) -> None:
        """However this ends, the runs that have finished are stored. `then` is called while the workers are there."""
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
            then()

    def close(self) -> None:
        self._held.close()

    def _store(self) -> None:
        new = [batch.unstored() for batch in self.job.batches]
        if any(len(rows) for _, rows in new):
            setups = enumerate(batch.setup for batch in self.job.batches)
            checks = {index: found for index, setup in setups if (found := checks_of(setup.remarks, setup.probe))}
            if checks or self.job.platforms:
                self.study.record(checks, self.job.platforms)
            counts = self.study.counts()  # an interrupt may have come between a store and the forgetting below
            self.study.append(
                (count + 1, rows[count + 1 - first :]) for count, (first, rows) in zip(counts, new, strict=True)
            )
            for batch, (_, rows) in zip(self.job.batches, new, strict=True):
                batch.forget(len(rows))
