"""The same runs on a Dask cluster. Workers are sent a recipe and run numbers, and compile for themselves."""

import heapq
import pickle
import re
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError, caution, quoted
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Outcome, this_platform, this_version
from swarmlens.running.checked import whole_run
from swarmlens.running.run import Setup
from swarmlens.running.scheduler import Batch, Job

TASK_SECONDS = 0.5


class _Flown(NamedTuple):
    outcomes: list[Outcome]
    seconds: float
    remarks: set[str]
    probe: tuple[float, ...]
    platform: str


class ClusterJob(Job):
    """Dask runs again whatever a lost worker had in hand."""

    @staticmethod
    def connect(address: str) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A scheduler needs Dask: install swarmlens with its extra, [cluster].") from None
        try:
            return Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {quoted(address, 100)}.") from None

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], client: Any) -> None:
        super().__init__(batches, goals)
        self._client, self._waiting = client, False
        self.platforms: set[str] = set()  # of the workers that made runs
        self._count_workers()

    def complete(self, watch: Callable[[], object] = lambda: None) -> None:
        from cloudpickle import dumps

        try:
            self._drive(self._client.submit(bytes, dumps(self.batches[0].setup.attachments)), watch)
        except Exception as error:  # Dask has many ways to say that the cluster is gone
            if missing := re.search(r"No module named '([\w.]+)'", "".join(traceback.format_exception(error))):
                raise InputError(
                    f"A worker lacks the module {missing[1]}: install it on every worker, or send them its file with "
                    "Dask's upload_file. The runs stored so far are kept."
                ) from error
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"The cluster failed ({type(error).__name__}: {error}); the runs stored so far are kept."
            ) from error

    def _count_workers(self) -> None:
        """A cluster may grow, and shrink to nothing."""
        threads = sum(self._client.nthreads().values())
        if not threads and not self._waiting:
            caution("The Dask scheduler has no workers. Waiting for one: start it with `dask worker ADDRESS`.")
        self.workers, self._waiting = max(threads, 1), not threads

    def _drive(self, attachments: Any, watch: Callable[[], object]) -> None:
        from distributed import wait

        queue = sorted(
            (batch.count, index) for index, batch in enumerate(self.batches) if batch.count < self.goals[index]
        )
        sizes, pending, counted = [1] * len(self.batches), dict[Any, tuple[int, int]](), time.monotonic()
        while queue or pending:
            if time.monotonic() > counted + 2:
                counted = time.monotonic()
                self._count_workers()
            while queue and len(pending) < 3 * self.workers:
                sent, index = heapq.heappop(queue)
                numbers = range(sent + 1, min(sent + sizes[index], self.goals[index]) + 1)
                recipe = self.batches[index].setup.recipe.to_json()
                pending[self._client.submit(_fly, this_version(), recipe, attachments, numbers, pure=False)] = (
                    index,
                    numbers[0],
                )
                if numbers[-1] < self.goals[index]:
                    heapq.heappush(queue, (numbers[-1], index))
            with suppress(TimeoutError), self._client.as_current():
                wait(list(pending), 0.1, "FIRST_COMPLETED")
            for future in [future for future in pending if future.done()]:
                (index, first), flown = pending.pop(future), future.result()
                sizes[index] = max(1, int(len(flown.outcomes) * min(8, TASK_SECONDS / flown.seconds)))
                self.platforms.add(flown.platform)
                self.batches[index].setup.remarks |= flown.remarks
                self.batches[index].setup.probe = flown.probe
                for number, outcome in enumerate(flown.outcomes, first):
                    self.batches[index].finish(number, outcome)
            watch()


@lru_cache(2)
def _unpack(attachments: bytes) -> Attachments:
    return pickle.loads(attachments)  # from the user's own client


def _fly(version: str, recipe: str, attachments: bytes, numbers: range) -> _Flown:
    if version != this_version():
        raise InputError(f"A worker has swarmlens {this_version()}, but this sweep runs on {version}.")
    setup, began = Setup(Recipe.from_json(recipe), _unpack(attachments)), time.perf_counter()
    outcomes = [whole_run(setup, number) for number in numbers]
    return _Flown(outcomes, time.perf_counter() - began + 1e-9, setup.remarks, setup.probe, this_platform())
