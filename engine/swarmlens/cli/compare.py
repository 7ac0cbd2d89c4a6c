"""`swarmlens compare`."""

import argparse
import json
from pathlib import Path

from swarmlens.api.compare import NUMERIC_OPTIONS, OPTIONS, compare
from swarmlens.base.settings import flag_name
from swarmlens.cli import common
from swarmlens.readers.hints import HINTS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", metavar="FILE", nargs="+", type=Path, help="Tables, workbooks, studies, folders or zip files."
    )
    for name, setting in NUMERIC_OPTIONS.items():
        each = f" Give NAME=X for one {'algorithm' if name == 'budget' else 'problem'}."
        parser.add_argument(f"--{name}", metavar="X", action="append", default=[], help=setting.help + each)
    parser.add_argument("--maximise", "--maximize", action="store_true", help="Higher values are better.")
    parser.add_argument("--minimise", "--minimize", action="store_true", help="Lower ones are, whatever their name.")
    parser.add_argument("--explored", action="store_true", help="The number of runs was chosen after a look at them.")
    parser.add_argument("--json", action="store_true", help="Print only the figures, as JSON.")
    common.declare_report(parser)
    for group, settings in ((parser, OPTIONS), (parser.add_argument_group("how to read the files"), HINTS)):
        for name, setting in settings.items():
            choices = f" It is {setting.allowed_values}." if setting.choices else ""
            group.add_argument(f"--{flag_name(name)}", metavar="X", help=setting.help + choices)
    parser.set_defaults(act=act)


def act(arguments: argparse.Namespace) -> int:
    common.check_outputs(None, arguments.report, arguments.files)
    options = {name: getattr(arguments, name) for name in (*OPTIONS, *HINTS, "minimise")}
    options |= {
        name: dict(given.rpartition("=")[::2] for given in getattr(arguments, name)) for name in NUMERIC_OPTIONS
    }
    findings = compare(arguments.files, maximise=arguments.maximise, explored=arguments.explored, **options)
    if arguments.report:
        findings.report(arguments.report)
    print(json.dumps(findings.to_dict(), indent=2, allow_nan=False) if arguments.json else findings)
    return 0
