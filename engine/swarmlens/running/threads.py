"""The threads that runs are made on.

A user's function may hang. So these are daemon threads, which never keep the program from ending. The standard
library's thread pool would wait for them.
"""

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")
Turn = Callable[[], None]  # a short piece of work

# How many cores this process may use.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else (os.cpu_count() or 1)
_THREAD_NAME = "swarmlens worker"
_SECONDS_TO_FINISH = 1  # how long the threads get to finish their turns when the program ends
_program_is_ending = threading.Event()


class Pool:
    """Runs turns on up to so many `threads`, in the order in which they were queued, but urgent ones first.

    A thread is started when it is needed, and ends when no turn is left.
    """

    def __init__(self, threads: int) -> None:
        self._spare_threads = threads  # how many more may be started
        self._turns: deque[Turn] = deque()
        self._lock = threading.Lock()

    def queue(self, turn: Turn, urgent: bool) -> None:
        """Have `turn` called on one of the threads. An urgent turn goes to the front of the queue."""
        with self._lock:
            if urgent:
                self._turns.appendleft(turn)
            else:
                self._turns.append(turn)
            if self._spare_threads and not _program_is_ending.is_set():
                self._spare_threads -= 1
                threading.Thread(target=self._run_turns, name=_THREAD_NAME, daemon=True).start()

    def _run_turns(self) -> None:
        """Run one turn after another. This is all that a thread does."""
        while turn := self._next_turn():
            turn()

    def _next_turn(self) -> Turn | None:
        """Take the next turn from the queue. None tells the calling thread to end."""
        with self._lock:
            if self._turns and not _program_is_ending.is_set():
                return self._turns.popleft()
            self._spare_threads += 1
            return None


def interruptibly(work: Callable[[], T]) -> T:
    """Call `work` on another thread, wait for it, and return its result or raise its exception.

    Use this for a user's code outside a job. Compiled code on the main thread would not notice Ctrl-C.
    """
    result: Future[T] = Future()

    def turn() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    Pool(1).queue(turn, urgent=False)
    while not result.done():
        wait([result], timeout=0.1)  # on some systems, Ctrl-C cannot interrupt a wait without a timeout
    return result.result()


@atexit.register
def _finish_turns() -> None:
    """Let the threads finish their turns when the program ends. One that hangs is left behind."""
    _program_is_ending.set()
    deadline = time.monotonic() + _SECONDS_TO_FINISH
    for thread in threading.enumerate():
        if thread.name == _THREAD_NAME:
            thread.join(max(deadline - time.monotonic(), 0))
