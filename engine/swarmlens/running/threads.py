"""The threads that runs are made on. None of them keeps the program from ending, though a user's function may hang."""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_NAME = "swarmlens worker"
_ending = threading.Event()


class Pool:
    """Gives turns in the order asked for, but urgent ones first. A thread lives for as long as there are any."""

    def __init__(self, threads: int) -> None:
        self._room, self._turns, self._lock = threads, deque[Callable[[], None]](), threading.Lock()

    def queue(self, turn: Callable[[], None], urgent: bool) -> None:
        with self._lock:
            (self._turns.appendleft if urgent else self._turns.append)(turn)
            if self._room and not _ending.is_set():
                self._room -= 1
                threading.Thread(target=self._work, name=_NAME, daemon=True).start()

    def _work(self) -> None:
        while turn := self._next():
            turn()

    def _next(self) -> Callable[[], None] | None:
        with self._lock:
            if self._turns and not _ending.is_set():
                return self._turns.popleft()
            self._room += 1
            return None


def interruptibly(work: Callable[[], T]) -> T:
    """For users' code outside a run. Compiled code would hear no Ctrl-C on the caller's thread."""
    result = Future[T]()

    def turn() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    Pool(1).queue(turn, False)
    while not wait([result], 0.1).done:
        pass
    return result.result()


@atexit.register
def _end() -> None:
    """Turns are short, and should not be cut off in the middle. One that hangs is left behind."""
    _ending.set()
    deadline = time.monotonic() + 1
    for thread in (each for each in threading.enumerate() if each.name == _NAME):
        thread.join(max(deadline - time.monotonic(), 0))
