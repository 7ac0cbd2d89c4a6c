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

# Two of the options of glibc's `mallopt`, by their numbers in malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_THRESHOLD_BYTES = 4 * 2**20


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Tune the process for serving a class, and start compiling. Streamlit enters this once, when it starts."""
    sys.setswitchinterval(0.001)  # after each run, a worker waits up to this long for Python's global lock

    # Left alone, glibc raises these thresholds until every thread keeps 64 MB for good.
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, _THRESHOLD_BYTES)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _THRESHOLD_BYTES)

    threading.Thread(target=_compile_for_first_page, daemon=True).start()
    yield


def _compile_for_first_page() -> None:
    """Make and compare a few tiny runs, so that what the Lab opens with is compiled while the browser starts."""
    flat = Batch(Recipe("flat", budget=40))
    rosenbrock = Batch(Recipe("rosenbrock", budget=40))
    ON_THREADS.job([flat, rosenbrock], goals=[2, 2]).complete()
    runs = rosenbrock.runs(planned=True)
    Comparison.from_runs([runs, runs]).holm_p_values  # noqa: B018 (asking for them compiles the tests)


def return_memory() -> None:
    """Give freed memory back to the system. Without being asked, glibc would keep it."""
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    """Call a function of Linux's C library. On any other system, do nothing."""
    with suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
