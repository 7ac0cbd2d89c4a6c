"""The `swarmlens` command. Bad input gets one sentence and exit status 2."""

import argparse
import sys
from collections.abc import Container, Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from swarmlens.base.errors import InputError, printable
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


def main(argv: Sequence[str] | None = None) -> int:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a terminal without ± or ≈ must not end the command
    try:
        arguments = parser(sys.argv[1:] if argv is None else argv).parse_args(argv)
        return arguments.act(arguments)
    except InputError as error:
        print(f"swarmlens: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None
        return 141
