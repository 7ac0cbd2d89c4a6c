"""The server's process: getting it ready, and giving its memory back."""

import ctypes
import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

# Two of the options of glibc's `mallopt`, by their numbers in malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_THRESHOLD_BYTES = 4 * 2**20


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Tune the process for serving a class, and start loading the engine. Streamlit enters this once, at its start."""
    sys.setswitchinterval(0.001)  # after each run, a worker waits up to this long for Python's global lock

    # Left alone, glibc raises these thresholds until every thread keeps 64 MB for good.
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, _THRESHOLD_BYTES)
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, _THRESHOLD_BYTES)

    threading.Thread(target=_load_engine, daemon=True).start()
    yield


def _load_engine() -> None:
    """Import the engine and compile it, while the server already answers and the browser loads Streamlit's script."""
    gc.disable()  # what is imported stays for good, so it would be searched for garbage in vain
    try:
        import swarmlens.server.warm_up
    finally:
        gc.freeze()  # later searches skip it too
        gc.enable()
    swarmlens.server.warm_up.compile_for_first_page()


def return_memory() -> None:
    """Give freed memory back to the system. Without being asked, glibc would keep it."""
    gc.collect()
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    """Call a function of Linux's C library. On any other system, do nothing."""
    with suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)
