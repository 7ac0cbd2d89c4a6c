"""The visitors of one server: how they share its time, and what happens when they leave.

Streamlit draws each visitor's page in a thread of its own, and all those threads share Python's global lock. A visitor
goes by the id of their Streamlit session.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Protocol

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from swarmlens.server.process import return_memory

GRACE_SECONDS = 60  # how long a dropped connection has to come back; less than the config's `disconnectedSessionTTL`
PATIENCE_SECONDS = 0.25  # how long a page waits for the one that is being drawn before it
_MIN_UPDATE_SECONDS = 0.1
_UPDATE_SECONDS_PER_VISITOR = 0.05
_MEMORY_DELAY_SECONDS = 2  # when a whole class leaves, memory is given back once, this long after the last of them

_present_visitors: set[str] = set()
_timers: dict[str, asyncio.TimerHandle] = {}
_queue_for_drawing = threading.Lock()  # held by the page that is next in line
_latest_page_is_drawn = threading.Event()
_latest_page_is_drawn.set()


def update_interval() -> float:
    """Return the seconds between live updates. That is longer for a class, so that the engine still gets its share."""
    return max(_MIN_UPDATE_SECONDS, _UPDATE_SECONDS_PER_VISITOR * len(_present_visitors))


@contextmanager
def drawing_turn() -> Iterator[None]:
    """Wait until it is this page's turn to run the enclosed code.

    Pages that were all drawn at once would all be slow, and keep every click waiting. So they are drawn one at a time,
    except that a page which takes longer than `PATIENCE_SECONDS` is passed.
    """
    global _latest_page_is_drawn
    this_page_is_drawn = threading.Event()
    with _queue_for_drawing:
        _latest_page_is_drawn.wait(PATIENCE_SECONDS)
        _latest_page_is_drawn = this_page_is_drawn
    try:
        yield
    finally:
        this_page_is_drawn.set()


class Belongings(Protocol):
    """What the server holds for a visitor."""

    def pause(self) -> None:
        """Stop all work, in such a way that it can go on later."""

    def empty(self) -> None:
        """Free all memory."""


class _Visitor(NamedTuple):
    session_id: str
    belongings: Belongings


def attend(belongings: Belongings) -> None:
    """Count the visitor whose page is being drawn as present, and look after their belongings when they leave.

    The belongings are paused when the tab closes or its connection drops, and emptied unless it comes back in time.
    """
    context = get_script_run_ctx()
    if context:
        _register(context.session_id, belongings)


def _on_leaving(visitor: _Visitor) -> None:
    """Pause the work of a visitor whose connection has ended, and close their session later."""
    visitor.belongings.pause()
    _present_visitors.discard(visitor.session_id)
    _call_later(visitor.session_id, GRACE_SECONDS, lambda: _close_unless_back(visitor))


# The release of a cached resource is how Streamlit tells us that a session's connection has ended. The underscore in
# `_belongings` keeps that argument out of the cache's key.
@st.cache_resource(scope="session", on_release=_on_leaving, show_spinner=False)
def _register(session_id: str, _belongings: Belongings) -> _Visitor:
    """Count a visitor as present. Because of the cache, this runs once for each connection."""
    _present_visitors.add(session_id)
    return _Visitor(session_id, _belongings)


def _close_unless_back(visitor: _Visitor) -> None:
    """Close the session of a visitor who has left, unless they have connected again."""
    if runtime.get_instance().is_active_session(visitor.session_id):
        return
    visitor.belongings.empty()  # Streamlit holds on to the last session that it served, even when that is closed
    runtime.get_instance().close_session(visitor.session_id)
    _call_later("memory", _MEMORY_DELAY_SECONDS, return_memory)


def _call_later(timer_name: str, seconds: float, action: Callable[[], None]) -> None:
    """Call `action` after so many seconds, on the server's event loop. An earlier timer of this name is cancelled."""

    def on_time() -> None:
        """Forget the timer, and carry out its action."""
        del _timers[timer_name]
        action()

    if timer_name in _timers:
        _timers.pop(timer_name).cancel()
    with suppress(RuntimeError):  # there is no loop while the server is shutting down
        _timers[timer_name] = asyncio.get_running_loop().call_later(seconds, on_time)
