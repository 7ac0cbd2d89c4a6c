"""The visitors of one server: how they share its time, and what happens when they leave."""

import asyncio
import ctypes
import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

GRACE = 60  # seconds for which a dropped connection may come back; less than the config's `disconnectedSessionTTL`
PATIENCE = 0.25  # seconds for which a page waits for the one before it
_present: set[str] = set()
_records: dict[str, Any] = {}  # Streamlit's own, of each session
_timers: dict[str, asyncio.TimerHandle] = {}
_queue, _drawn = threading.Lock(), threading.Event()
_drawn.set()


def tick() -> float:
    """Seconds between live updates: longer for a class, so that drawing leaves the engine its share."""
    return max(0.1, 0.05 * len(_present))


@contextmanager
def turn() -> Iterator[None]:
    """Pages are drawn one at a time, but a slow one is passed. All at once, they would keep every click waiting."""
    global _drawn
    with _queue:
        _drawn.wait(PATIENCE)
        _drawn = drawn = threading.Event()
    try:
        yield
    finally:
        drawn.set()


def attend(pause: Callable[[], None]) -> None:
    """`pause` is called when this visitor's tab closes, or its connection drops."""
    if context := get_script_run_ctx():
        _attend(context.session_id, pause)


def _leave(visitor: tuple[str, Callable[[], None]]) -> None:
    session, pause = visitor
    pause()
    _present.discard(session)
    _later(session, GRACE, lambda: _close(session))


@st.cache_resource(scope="session", on_release=_leave, show_spinner=False)
def _attend(session: str, _pause: Callable[[], None]) -> tuple[str, Callable[[], None]]:
    _present.add(session)
    with suppress(AttributeError, RuntimeError):
        _records[session] = runtime.get_instance()._session_mgr.get_active_session_info(session)
    return session, _pause


def _close(session: str) -> None:
    """Streamlit itself would keep the session, with all its runs and uploads, until a later visitor leaves."""
    if not runtime.get_instance().is_active_session(session):
        runtime.get_instance().close_session(session)
        if record := _records.pop(session, None):  # its message loop holds on to the last one that it served
            record.session = None
        _later("memory", 2, _return_memory)


def _return_memory() -> None:
    gc.collect()
    _glibc("malloc_trim", 0)  # it keeps freed memory unless it is asked


def _glibc(function: str, *arguments: int) -> None:
    with suppress(OSError, AttributeError):
        getattr(ctypes.CDLL("libc.so.6"), function)(*arguments)


# Left to itself, it raises these until each thread may keep 64 MB, which no trimming reaches.
for _threshold in (-1, -3):  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD
    _glibc("mallopt", _threshold, 4 << 20)


def _later(name: str, seconds: float, act: Callable[[], None]) -> None:
    """On the server's event loop, in place of any earlier timer of this name."""

    def ring() -> None:
        del _timers[name]
        act()

    if name in _timers:
        _timers.pop(name).cancel()
    with suppress(RuntimeError):  # no loop: the server is shutting down
        _timers[name] = asyncio.get_running_loop().call_later(seconds, ring)
