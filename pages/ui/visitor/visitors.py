"""The visitors of one server: how they share its time, and what happens when they leave."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from swarmlens.server.process import return_memory

GRACE = 60  # seconds for which a dropped connection may come back; less than the config's `disconnectedSessionTTL`
PATIENCE = 0.25  # seconds for which a page waits for the one before it
_present: set[str] = set()
_timers: dict[str, asyncio.TimerHandle] = {}
_queue, _drawn = threading.Lock(), threading.Event()
_drawn.set()


def update_interval() -> float:
    """Seconds between live updates: longer for a class, so that drawing leaves the engine its share."""
    return max(0.1, 0.05 * len(_present))


@contextmanager
def drawing_turn() -> Iterator[None]:
    """Pages are drawn one at a time, but a slow one is passed. All at once, they would keep every click waiting."""
    global _drawn
    with _queue:
        _drawn.wait(PATIENCE)
        _drawn = drawn = threading.Event()
    try:
        yield
    finally:
        drawn.set()


class Belongings(Protocol):
    def pause(self) -> None: ...
    def empty(self) -> None: ...


def attend(belongings: Belongings) -> None:
    """They are paused when this visitor's tab closes or its connection drops, and emptied unless it comes back."""
    if context := get_script_run_ctx():
        _attend(context.session_id, belongings)


def _leave(visitor: tuple[str, Belongings]) -> None:
    name, belongings = visitor
    belongings.pause()
    _present.discard(name)
    _later(name, GRACE, lambda: _close(name, belongings))


@st.cache_resource(scope="session", on_release=_leave, show_spinner=False)
def _attend(name: str, _belongings: Belongings) -> tuple[str, Belongings]:
    _present.add(name)
    return name, _belongings


def _close(name: str, belongings: Belongings) -> None:
    """Streamlit keeps the last session that it served even when that is closed, so ours is emptied first."""
    if not runtime.get_instance().is_active_session(name):
        belongings.empty()
        runtime.get_instance().close_session(name)
        _later("memory", 2, return_memory)


def _later(name: str, seconds: float, act: Callable[[], None]) -> None:
    """On the server's event loop, in place of any earlier timer of this name."""

    def ring() -> None:
        del _timers[name]
        act()

    if name in _timers:
        _timers.pop(name).cancel()
    with suppress(RuntimeError):  # no loop: the server is shutting down
        _timers[name] = asyncio.get_running_loop().call_later(seconds, ring)
