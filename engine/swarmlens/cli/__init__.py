"""The `swarmlens` command. Bad input gets one sentence and exit status 2."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from swarmlens.cli import compare, dashboard, export, reproduce, run, sweep
from swarmlens.errors import InputError
from swarmlens.reports.formats import printable
from swarmlens.results import this_version


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}.")

    def _parse_optional(self, argument: str) -> object:  # type: ignore[override]
        """Only -h and long flags are flags, so that −1e-5 and −5:5 are values."""
        is_value = argument != "-h" and not argument.startswith("--")
        return None if is_value else super()._parse_optional(argument)


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="swarmlens",
        description="Compare optimisers properly. With no command, open the dashboard.",
        allow_abbrev=False,
    )
    top.add_argument("--version", action="version", version=f"swarmlens {this_version()}")
    dashboard.declare(top)
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for module in (run, sweep, export, compare, reproduce):
        name, about = module.__name__.rpartition(".")[2], str(module.__doc__)
        module.declare(commands.add_parser(name, help=about, description=about, allow_abbrev=False))
    return top


def main(argv: Sequence[str] | None = None) -> int:
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a terminal without ± or ≈ must not end the command
    try:
        arguments = parser().parse_args(argv)
        return arguments.act(arguments)
    except InputError as error:
        print(f"swarmlens: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None
        return 141
