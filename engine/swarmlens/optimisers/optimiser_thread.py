"""Call a Python optimiser in such a way that it can be ended, even if it catches every exception.

Python cannot kill a thread. So an optimiser that goes on calling its problem is ended in steps, each firmer than the
last. It first gets an exception that `except Exception` does not catch. Then that exception is also raised inside its
`except` block. If it survives that too, its thread is put to sleep for good, and the work goes on without it.
"""

import contextvars
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

_TRIES_PER_STEP = 10


class _Ended(BaseException):
    """Raised inside an optimiser that must end. An `except Exception` does not catch it."""


class OptimiserThread:
    """Makes one call of an optimiser, on a thread that can be left behind."""

    def __init__(self, optimise: Callable[[], object]) -> None:
        self.error: BaseException | None = None  # what the optimiser raised
        self.returned: object = None  # what it returned
        self._tries_to_end = 0
        self._optimise = optimise
        self._is_over = threading.Event()
        context = contextvars.copy_context()  # it holds settings such as those of `numpy.errstate`
        self._thread = threading.Thread(target=context.run, args=(self._call,), name="swarmlens optimiser", daemon=True)

    def run(self) -> None:
        """Call the optimiser, and wait until it has returned, has raised an exception or has been left behind."""
        self._thread.start()
        while not self._is_over.wait(0.1):  # on some systems, Ctrl-C cannot interrupt a wait without a timeout
            pass

    def end(self) -> NoReturn:
        """Try to end the optimiser, from within one of its calls to the problem."""
        self._tries_to_end += 1
        is_our_thread = threading.current_thread() is self._thread  # the optimiser may have threads of its own
        if self._tries_to_end > 2 * _TRIES_PER_STEP:
            self._is_over.set()
            if is_our_thread:
                threading.Event().wait()  # nobody ever sets this event
        elif self._tries_to_end > _TRIES_PER_STEP and is_our_thread:
            _raise_at_next_line(sys._getframe(1))
        raise _Ended

    def _call(self) -> None:
        """Call the optimiser, and keep what it returns or raises. This is all that the thread does."""
        try:
            self.returned = self._optimise()
        except BaseException as error:
            self.error = error
        self._is_over.set()


def _raise_at_next_line(innermost: FrameType) -> None:
    """Raise `_Ended` at the next line that one of the optimiser's unfinished functions reaches.

    That is the `except` line which is about to catch the first `_Ended`, and its own `try` does not protect that line.
    This uses the hook that Python offers to debuggers, which holds only for the calling thread.
    """

    def on_event(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise _Ended
        return on_event

    for frame, _ in traceback.walk_stack(innermost):
        if frame.f_code is OptimiserThread._call.__code__:
            break
        frame.f_trace = on_event
    sys.settrace(lambda frame, event, argument: None)  # this switches the hook on, but not for further calls
