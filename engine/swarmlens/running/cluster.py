"""The same runs on a Dask cluster, which runs again whatever a lost worker had in hand."""

import re
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from swarmlens.base.errors import InputError, quote_value, warn_user
from swarmlens.results.origin import this_version
from swarmlens.running.batch import Batch
from swarmlens.running.remote import Chunk, ChunkResult, RemoteJob, run_chunk


class ClusterJob(RemoteJob):
    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A scheduler needs Dask: install swarmlens with its extra, [cluster].") from None
        try:
            super().__init__(batches, goals)
        except Exception as error:  # pickling fails in many ways
            raise InputError(f"Your code cannot be sent to a cluster ({type(error).__name__}: {error}).") from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"No Dask scheduler answers at {quote_value(address, 100)}.") from None
        self._sent, self._held, self._waiting = dict[Any, Chunk](), dict[bytes, Any](), False
        self._count_workers()

    def close(self) -> None:
        self._client.close()

    def complete(self, watch: Callable[[], object] = lambda: None) -> None:
        try:
            super().complete(watch)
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
            warn_user("The Dask scheduler has no workers. Waiting for one: start it with `dask worker ADDRESS`.")
        self.workers, self._waiting, self._counted = max(threads, 1), not threads, time.monotonic()

    def _has_room(self, sent: int) -> bool:
        return sent < 3 * self.workers

    def _send(self, piece: Chunk) -> None:
        if (packed := self.packed[piece.batch]) not in self._held:
            self._held[packed] = self._client.submit(bytes, packed)
        recipe = self.batches[piece.batch].setup.recipe.to_json()
        self._sent[self._client.submit(run_chunk, this_version(), recipe, self._held[packed], piece, pure=False)] = (
            piece
        )

    def _collect(self) -> Iterator[tuple[Chunk, ChunkResult]]:
        from distributed import wait

        if time.monotonic() > self._counted + 2:
            self._count_workers()
        with suppress(TimeoutError), self._client.as_current():
            wait(list(self._sent), 0.1, "FIRST_COMPLETED")
        for future in [future for future in self._sent if future.done()]:
            yield self._sent.pop(future), future.result()
