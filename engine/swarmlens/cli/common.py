"""Flags and output that several commands share."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from swarmlens.api import WORKERS
from swarmlens.errors import InputError, quoted
from swarmlens.files import check_writable, write_text
from swarmlens.recipe import DEFAULTS, SETTINGS
from swarmlens.reports.document import Document
from swarmlens.reports.formats import format_of
from swarmlens.settings import flag

FLAGGED = [name for name, setting in SETTINGS.items() if setting.kind != "digest"]  # a digest comes from a file


def declare_settings(parser: argparse.ArgumentParser) -> None:
    for name in FLAGGED:
        setting, default = SETTINGS[name], DEFAULTS[name]
        told = f"{setting.help} It is {setting.expected}" + ("." if default is None else f"; by default {default}.")
        parser.add_argument(f"--{flag(name)}", metavar="X", help=told.replace("%", "%%"))
    parser.add_argument("--bits-file", metavar="FILE", type=Path, help="The bits that the generator q reads.")
    parser.add_argument("--recipe", metavar="FILE", type=Path, help="A recipe, or a CSV of runs. Flags override it.")
    parser.add_argument("--workers", metavar="N", help=WORKERS.help)


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in FLAGGED if (value := getattr(arguments, name)) is not None}


def declare_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", type=Path, help="Write a report: .html, .md or .tex.")


def check_outputs(out: Path | None, report: Path | None, inputs: Sequence[Path | None] = ()) -> None:
    """Before any work is done."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, (out, report)):
        check_writable(path)
        if path.resolve() in taken:
            raise InputError(f"{quoted(str(path), 200)} is given twice, and would be overwritten.")
        taken.add(path.resolve())
    if report:
        format_of(report)


def write_report(path: Path | None, document: Callable[[], Document]) -> None:
    if path:
        write_text(path, format_of(path)(document()))


@contextmanager
def progress(total: int) -> Iterator[Callable[[int], object]]:
    """Yields a function to call with the number of runs done. A short job, or one that fails at once, shows none."""
    with tqdm(total=total, unit="run", delay=0.5, mininterval=0.5, miniters=0, leave=False) as bar:
        yield lambda done: bar.update(done - bar.n)
