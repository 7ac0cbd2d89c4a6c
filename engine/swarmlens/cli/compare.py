"""Compare the runs in two or more CSV files that swarmlens wrote."""

import argparse
from pathlib import Path

from swarmlens import tables
from swarmlens.cli import common
from swarmlens.errors import InputError
from swarmlens.files import read_bytes
from swarmlens.judging.comparison import Comparison
from swarmlens.reports.formats import to_text
from swarmlens.reports.report import report, summary


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    common.declare_report(parser)
    parser.set_defaults(act=act)


def act(arguments: argparse.Namespace) -> int:
    if len(arguments.files) < 2:
        raise InputError("A comparison needs at least two files.")
    common.check_outputs(None, arguments.report, arguments.files)
    runs = [
        tables.from_csv(read_bytes(path, "file", tables.MAX_BYTES), f"file {path.name}") for path in arguments.files
    ]
    comparison = Comparison.of(runs, None)
    common.write_report(arguments.report, lambda: report(comparison))
    print(to_text(summary(comparison)))
    return 0
