"""One run of a program. The two sides exchange lines of text, with spaces between the numbers.

to the program, first      DIMENSION BUDGET SEED, then a line of lower bounds, then a line of upper bounds
from it                    evaluate X1 ... XD
to it, in answer           the value
from it, if it likes       result VALUE X1 ... XD
"""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing

from swarmlens.base.errors import InputError, RunLost, quote_value
from swarmlens.base.wording import format_number
from swarmlens.optimisers.programs.process import Process
from swarmlens.optimisers.programs.program import Parameters, Program
from swarmlens.optimisers.schedule import PilotAbandoned, Searchable

_WATCH_SECONDS = 0.05


class _Silent(RunLost, PilotAbandoned):
    """The program had to be ended, because it was silent for too long or was no longer wanted."""


class Conversation:
    """One run of a program on a problem.

    The program is ended if it sends no point for `timeout` seconds, or once `is_wanted()` is false.
    """

    def __init__(self, problem: Searchable, timeout: float, is_wanted: Callable[[], bool]) -> None:
        self._problem = problem
        self._timeout = timeout
        self._is_wanted = is_wanted
        self._silent_since: float | None = None  # None while the problem is evaluated, and the program is waiting
        self._was_ended = False
        self._is_over = threading.Event()

    def hold(self, program: Program, parameters: Parameters, seed: int, is_quiet: bool = False) -> object:
        """Run the program, and return the result that it reports, if any. Raise `RunLost` if it fails."""
        try:
            process = Process(program.command_line(parameters), program.folder, is_quiet)
        except OSError as error:
            raise InputError(f"It cannot be started: {error.strerror}.") from None

        with closing(process):
            threading.Thread(target=self._watch, args=(process,), daemon=True).start()
            try:
                result = self._exchange(process, seed)
                status = process.wait()
            finally:
                self._is_over.set()

        last_output = f", and its last output was {process.last_output!r}" if process.last_output else ""
        if self._was_ended:
            reason = f"its program sent no point for {format_number(self._timeout)} seconds{last_output}"
            advice = "A program must flush its output after each line. If it is only slow, raise the timeout."
            raise _Silent(reason, advice)
        if status:
            ending = f"ended with the status {status}" if status > 0 else f"was killed by the signal {-status}"
            raise RunLost(f"its program {ending}{last_output}", program.advice(process.last_output))
        return result

    def _exchange(self, process: Process, seed: int) -> object:
        """Tell the program the problem, and answer it until it closes its output."""
        problem = self._problem
        low, high = zip(*problem.bounds, strict=True)
        self._silent_since = time.monotonic()
        process.send(f"{problem.dimension} {problem.budget} {seed}\n{_line_of(low)}\n{_line_of(high)}\n")

        result = None
        for line in process.lines():
            keyword, *words = line.split() or [b""]
            if keyword == b"evaluate":
                self._silent_since = None
                value = problem(self._point(words, line))
                self._silent_since = time.monotonic()
                process.send(f"{float(value)!r}\n")
            elif keyword == b"result" and (numbers := _numbers(words)):
                result = (numbers[1:], numbers[0]) if numbers[1:] else numbers[0]
            else:
                process.pass_on(line)
        return result

    def _point(self, words: list[bytes], line: bytes) -> list[float]:
        """Read the coordinates of a point, and lose the run if they are not all there."""
        point = _numbers(words)
        dimension = self._problem.dimension
        if point is None or len(point) != dimension:
            sent = quote_value(line.decode(errors="replace").strip(), 120)
            advice = f"After the word evaluate there must be {dimension} numbers, with spaces between them."
            raise RunLost(f"its program sent {sent}", advice)
        return point

    def _watch(self, process: Process) -> None:
        """End the program when it is silent or unwanted. End its children once it has ended, to close its output."""
        while not self._is_over.wait(_WATCH_SECONDS):
            silent_since = self._silent_since
            is_silent = silent_since is not None and time.monotonic() > silent_since + self._timeout
            has_ended = process.exit_status() is not None
            if has_ended or is_silent or not self._is_wanted():
                self._was_ended = not has_ended
                process.kill()
                return


def _line_of(numbers: Iterable[float]) -> str:
    return " ".join(map(repr, numbers))


def _numbers(words: list[bytes]) -> list[float] | None:
    """Return the words as numbers, or None if one is no number."""
    try:
        return [float(word) for word in words]
    except ValueError:
        return None
