"""`swarmlens benchmark`."""

import argparse
from pathlib import Path

from swarmlens.api.benchmarking import benchmark
from swarmlens.api.checking import compare
from swarmlens.base.errors import InputError
from swarmlens.base.files import write_text
from swarmlens.cli import common
from swarmlens.cli.loading import load_code, named_optimisers
from swarmlens.running.placement import OPTIONS
from swarmlens.studies.suites import DIMENSIONS, FUNCTIONS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "optimisers", metavar="OPTIMISER", nargs="+", help="One of ours, FILE.py:NAME, or LABEL=either."
    )
    parser.add_argument("--suite", choices=("bbob", "clerc"), default="bbob", help="BBOB, or the six of Clerc's paper.")
    parser.add_argument("--functions", metavar="1:24", help=FUNCTIONS.help)
    parser.add_argument("--dimensions", metavar="2,10", help=f"On BBOB, {', '.join(map(str, DIMENSIONS))} unless set.")
    parser.add_argument("--study", metavar="FILE", type=Path, help="Store the runs there, to be resumed.")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    parser.add_argument("--out", metavar="FILE", type=Path, help="Write a CSV file with a row a run.")
    common.declare_report(parser)
    common.declare_settings(parser)
    parser.set_defaults(act=act)


def act(arguments: argparse.Namespace) -> int:
    if arguments.optimiser or arguments.problem or arguments.function or arguments.recipe:
        raise InputError(
            "A benchmark takes its optimisers by name and its problems from the suite: swarmlens benchmark de."
        )
    named = named_optimisers(arguments.optimisers)
    optimisers = {name: load_code(spelt) if ":" in spelt else spelt for name, spelt in named.items()}
    files = [Path(spelt.rpartition(":")[0]) for spelt in named.values() if ".py:" in spelt]
    common.check_outputs(arguments.out, arguments.report, [*common.input_files(arguments), *files, arguments.study])
    options = {
        name: getattr(arguments, name)
        for name in (*OPTIONS, "scheduler", "study", "bits_file", "functions", "dimensions")
    }
    runs = benchmark(optimisers, arguments.suite, **options, **common.given_settings(arguments))
    if arguments.out:
        write_text(arguments.out, runs.to_csv(index=False, lineterminator="\n"))
    found = compare(runs)
    if arguments.report:
        found.report(arguments.report)
    print(found)
    return 0
