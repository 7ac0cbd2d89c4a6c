"""The `swarmlens` command. Bad input gets one sentence and exit status 2."""

import argparse
import errno
import signal
import sys
import threading
import warnings
from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.metadata import version
from typing import Any, NoReturn

from swarmlens.base.errors import Caution, InputError, strip_control_characters
from swarmlens.cli import dashboard


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.")

    def _parse_optional(self, argument: str) -> object:  # type: ignore[override]
        """Only -h and long flags are flags, so that −1e-5 and −5:5 are values."""
        is_value = argument != "-h" and not argument.startswith("--")
        return None if is_value else super()._parse_optional(argument)


COMMANDS = {
    "run": "Run an optimiser many times, and summarise the runs.",
    "sweep": "Run every combination of some settings into a study, or resume or extend one.",
    "export": "Write a study's runs as a CSV file with a row a run.",
    "compare": "Compare and audit results from any optimisers.",
    "examine": "Put an optimiser, or the claim that it beats another, through the rules of both papers.",
    "benchmark": "Run optimisers on a suite of problems, such as BBOB, and compare them.",
    "reproduce": "Rerun every figure of Clerc's paper, and judge each of its claims.",
}


def parser(wanted: Container[str] = COMMANDS) -> argparse.ArgumentParser:
    """Only the commands that are wanted are loaded."""
    about = "Compare optimisers properly. With no command, open the dashboard."
    top = _Parser(prog="swarmlens", description=about, allow_abbrev=False)
    top.add_argument("--version", action="version", version=f"swarmlens {version('swarmlens')}")
    dashboard.declare(top)
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for name, about in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        if name in wanted:
            import_module(f"swarmlens.cli.{name}").declare(command)
    return top


class _Terminated(KeyboardInterrupt):
    """A scheduler's SIGTERM keeps the finished runs, as Ctrl-C does."""


def _terminate(*signalled: object) -> NoReturn:
    raise _Terminated


def exit_status(interrupt: KeyboardInterrupt) -> int:
    return 128 + (signal.SIGTERM if isinstance(interrupt, _Terminated) else signal.SIGINT)


def _say(message: object) -> None:
    print(f"swarmlens: {strip_control_characters(str(message))}", file=sys.stderr)


@contextmanager
def _as_a_command() -> Iterator[None]:
    """With our cautions as plain sentences, and SIGTERM as an interrupt."""
    with warnings.catch_warnings(action="always", category=Caution), ExitStack() as undo:
        usual: Any = warnings.showwarning
        warnings.showwarning = lambda message, kind, *more: (
            _say(message) if kind is Caution else usual(message, kind, *more)
        )
        if threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _terminate))
        yield


def main(argv: Sequence[str] | None = None) -> int:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a terminal without ± or ≈ must not end the command
    try:
        arguments = parser(sys.argv[1:] if argv is None else argv).parse_args(argv)
        if arguments.offered and arguments.act is not dashboard.act:
            raise InputError("Put --optimiser after the command's name.")
        with _as_a_command():
            status = arguments.act(arguments)
        print(end="", flush=True)
        return status
    except InputError as error:
        _say(error)
        return 2
    except KeyboardInterrupt as interrupt:
        return exit_status(interrupt)
    except OSError as error:  # files say their own failures, so these are standard output's
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise
        sys.stdout = None  # or Python would try to write the rest as it ends
        if error.errno != errno.EPIPE:
            _say(f"The output cannot be written: {str(error.strerror).lower()}.")
        return 141 if error.errno == errno.EPIPE else 2
