"""Flags and output that several commands share."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from swarmlens.base.errors import InputError
from swarmlens.base.files import read_bytes, require_safe_output, write_text
from swarmlens.base.loading import load_code
from swarmlens.base.parameters import parse_parameter
from swarmlens.base.settings import flag_name
from swarmlens.display.reports.document import Document
from swarmlens.display.reports.formats import writer_for
from swarmlens.readers.lists import parse_list
from swarmlens.recipes.attachments import ATTACHMENT_SETTINGS
from swarmlens.recipes.fields import DEFAULTS, NAME_SETTINGS, SETTINGS
from swarmlens.running.placement import PLACEMENT_SETTINGS, Placement

FLAGGED = [name for name in SETTINGS if name not in (*ATTACHMENT_SETTINGS, *NAME_SETTINGS, "parameters")]


def declare_settings(parser: argparse.ArgumentParser) -> None:
    for name in FLAGGED:
        setting, default = SETTINGS[name], DEFAULTS[name]
        told = f"{setting.help} It is {setting.allowed_values}" + (
            "." if default is None else f"; by default {default}."
        )
        parser.add_argument(f"--{flag_name(name)}", metavar="X", help=told.replace("%", "%%"))
    parser.add_argument("--bits-file", metavar="FILE", type=Path, help="The bits that the generator q reads.")
    parser.add_argument("--numbers-file", metavar="FILE", type=Path, help="A file that holds the list.")
    parser.add_argument(
        "--function", metavar="FILE.py:NAME", help="Minimise this Python function; MODULE:NAME also does."
    )
    parser.add_argument("--recipe", metavar="FILE", type=Path, help="A recipe, or a CSV of runs. Flags override it.")
    parser.add_argument(
        "--set", metavar="NAME=VALUE", action="append", default=[], help="A keyword parameter of the optimiser."
    )
    for name, setting in PLACEMENT_SETTINGS.items():
        parser.add_argument(f"--{name}", metavar="N", help=setting.help)


def placement(arguments: argparse.Namespace) -> Placement:
    return Placement(arguments.workers, arguments.processes, arguments.timeout, vars(arguments).get("scheduler"))


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    settings = {name: value for name in FLAGGED if (value := getattr(arguments, name)) is not None}
    if arguments.set:
        settings["parameters"] = dict(map(parse_parameter, arguments.set))
    if arguments.numbers_file:
        settings["numbers"] = parse_list(read_bytes(arguments.numbers_file, "list", 2**20))
    if arguments.function:
        if settings.setdefault("problem", "python") != "python":
            raise InputError("Give either --problem or --function.")
        settings["problem"] = arguments.function if ":" in arguments.function else f"{arguments.function}:"
    return settings | {
        name: load_code(settings[name]) for name in ("problem", "optimiser") if ":" in settings.get(name, "")
    }


def declare_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE", type=Path, help="Write a report: .html, .md or .tex.")


def check_outputs(out: Path | None, report: Path | None, inputs: Sequence[Path | None] = ()) -> None:
    """Before any work is done."""
    taken = [path for path in inputs if path]
    for path in filter(None, (out, report)):
        require_safe_output(path, taken)
        taken.append(path)
    if report:
        writer_for(report)


def input_files(arguments: argparse.Namespace) -> list[Path | None]:
    """All that a run reads: the files that flags name, and those of the modules that are loaded."""
    named = [
        spelt.rpartition(":")[0] for spelt in (arguments.function, arguments.problem, arguments.optimiser) if spelt
    ]
    modules = [vars(module).get("__file__") for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    code = [Path(name) for name in (*named, *modules) if isinstance(name, str) and name.endswith(".py")]
    return [arguments.bits_file, arguments.numbers_file, arguments.recipe, *code]


def write_report(path: Path | None, document: Callable[[], Document]) -> None:
    if path:
        write_text(path, writer_for(path)(document()))
