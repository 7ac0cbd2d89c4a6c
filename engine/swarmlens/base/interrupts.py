"""Ctrl-C, and SIGTERM, which a job scheduler sends. Both are called interrupts here.

Python handles an interrupt by raising an exception on the main thread, between any two steps of whatever runs there.
Only the main thread may choose the handlers, so on any other thread the context managers here do nothing.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

Handler = Callable[[int, FrameType | None], object]


class _Terminated(KeyboardInterrupt):
    """Raised on SIGTERM. The finished runs are then kept, as they are after Ctrl-C."""


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """Return the status that a shell expects after Ctrl-C or SIGTERM: 128 plus the number of the signal."""
    signal_number = signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT
    return 128 + signal_number


@contextmanager
def command_interrupts(is_whole_program: bool) -> Iterator[None]:
    """Within the block, an interrupt raises `KeyboardInterrupt`, and a Ctrl-C after that ends the program at once.

    If the block `is_whole_program`, that also holds afterwards, while Python waits for threads and processes to end.
    """
    was_interrupted = False

    def interrupt(signal_number: int, frame: FrameType | None) -> NoReturn:
        nonlocal was_interrupted
        if was_interrupted and signal_number == signal.SIGINT:
            _end_at_once()
        was_interrupted = True
        raise _Terminated if signal_number == signal.SIGTERM else KeyboardInterrupt

    signal_numbers = [signal.SIGTERM]
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # a shell makes its background jobs ignore Ctrl-C
        signal_numbers.append(signal.SIGINT)
    if not _is_main_thread():
        signal_numbers = []

    previous_handlers = {number: signal.signal(number, interrupt) for number in signal_numbers}
    try:
        yield
    finally:
        if not (is_whole_program and was_interrupted):
            for number, handler in previous_handlers.items():
                signal.signal(number, handler)


def _end_at_once() -> NoReturn:
    """End the worker processes and this one, without waiting for anything.

    A study stays whole, because SQLite undoes a transaction that was left unfinished.
    """
    try:
        for worker in multiprocessing.active_children():
            worker.terminate()
    finally:
        os._exit(exit_status(KeyboardInterrupt()))


@contextmanager
def interrupt_postponed() -> Iterator[None]:
    """Raise the exception of an interrupt only when the block has ended. A second interrupt is not postponed.

    Use this around short calls that share locks with other threads, as futures and process pools do. An exception
    just after such a call has taken a lock leaves the lock taken, and the other threads then wait for ever.
    """
    handlers = _handlers_in_python()
    postponed: BaseException | None = None
    is_in_block = True

    def postpone(signal_number: int, frame: FrameType | None) -> None:
        nonlocal postponed
        try:
            handlers[signal_number](signal_number, frame)
        except BaseException as interrupt:
            if postponed or not is_in_block:
                raise
            postponed = interrupt

    try:
        for number in handlers:
            signal.signal(number, postpone)
        yield
    finally:
        is_in_block = False
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if postponed:
            raise postponed


def _handlers_in_python() -> dict[int, Handler]:
    """Return the handlers that could raise an exception on this thread, by the numbers of their signals."""
    if not _is_main_thread():
        return {}
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    return {number: handler for number, handler in handlers.items() if callable(handler)}


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
