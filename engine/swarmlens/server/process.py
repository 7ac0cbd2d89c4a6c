"""The server's process: getting it ready, and giving its memory back."""

import ctypes
import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.batch import Batch
from swarmlens.running.placement import ON_THREADS

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # glibc's numbers for them


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    sys.setswitchinterval(0.001)  # a worker waits this long for the GIL after each run
    for threshold in (_TRIM_THRESHOLD, _MMAP_THRESHOLD):  # unset, they rise until each thread keeps 64 MB for good
        _glibc("mallopt", threshold, 4 << 20)
    threading.Thread(target=_compile, daemon=True).start()
    yield


def _compile() -> None:
    """What the Lab opens with, while the browser is still starting."""
    job = ON_THREADS.job([Batch(Recipe(name, budget=40)) for name in ("flat", "rosenbrock")], [2, 2])
    job.complete()
    Comparison.from_runs([job.batches[1].runs(planned=True)] * 2).holm_p_values  # noqa: B018


def return_memory() -> None:
    gc.collect()
    _glibc("malloc_trim", 0)  # it keeps freed memory unless it is asked


def _glibc(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
