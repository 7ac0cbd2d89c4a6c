"""`swarmlens benchmark`."""

import argparse
from pathlib import Path

from swarmlens.api.benchmark import benchmark
from swarmlens.api.compare import compare
from swarmlens.base.errors import InputError
from swarmlens.base.files import write_text
from swarmlens.base.loading import load_code, named_optimisers
from swarmlens.cli import common
from swarmlens.problems import SUITES
from swarmlens.running.placement import PLACEMENT_SETTINGS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "optimisers", metavar="OPTIMISER", nargs="+", help="One of ours, FILE.py:NAME, or LABEL=either."
    )
    _declare_suite(parser)
    parser.add_argument("--study", metavar="FILE", type=Path, help="Store the runs there, to be resumed.")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    parser.add_argument("--out", metavar="FILE", type=Path, help="Write a CSV file with a row a run.")
    common.declare_report(parser)
    common.declare_settings(parser)
    parser.set_defaults(act=act)


def _declare_suite(parser: argparse.ArgumentParser) -> None:
    """Declare the flags that choose a suite and its problems. Their help follows from the listed suites."""
    suites = SUITES.values()
    titles = ", or ".join(suite.title for suite in suites)
    parser.add_argument("--suite", choices=tuple(SUITES), default="bbob", help=f"{titles}.")
    functions = [suite.functions_setting.help for suite in suites if suite.numbers]
    parser.add_argument("--functions", metavar="1:24", help=" ".join(functions))
    dimensions = [
        f"On {suite.title}, {', '.join(map(str, suite.dimensions))} unless set." for suite in suites if suite.dimensions
    ]
    parser.add_argument("--dimensions", metavar="2,10", help=" ".join(dimensions))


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
        for name in (*PLACEMENT_SETTINGS, "scheduler", "study", "bits_file", "functions", "dimensions")
    }
    runs = benchmark(optimisers, arguments.suite, **options, **common.given_settings(arguments))
    if arguments.out:
        write_text(arguments.out, runs.to_csv(index=False, lineterminator="\n"))
    found = compare(runs)
    if arguments.report:
        found.report(arguments.report)
    print(found)
    return 0
