"""`swarmlens examine`."""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

from swarmlens.api.examine import TIMEOUT, Examiner
from swarmlens.base.errors import InputError
from swarmlens.base.files import write_text
from swarmlens.base.loading import load_code, named_optimisers, trial_load
from swarmlens.cli import common
from swarmlens.recipes.request import GivenOptimiser
from swarmlens.running.placement import PLACEMENT_SETTINGS
from swarmlens.running.threads import CORES
from swarmlens.studies.export import to_csv
from swarmlens.studies.study import Study


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "optimisers", metavar="OPTIMISER", nargs="+", help="One of ours, FILE.py:NAME, or FILE.py for its `optimise`."
    )
    parser.add_argument("--against", metavar="OPTIMISER", help="Try the claim that it beats this one.")
    parser.add_argument("--only", metavar="KEY,KEY", help="Make only these checks.")
    parser.add_argument("--json", action="store_true", help="Print only the findings, as JSON.")
    parser.add_argument("--study", metavar="FILE", type=Path, help="Store the runs there, to be resumed.")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
    parser.add_argument("--out", metavar="FILE", type=Path, help="Write a CSV file with a row a run.")
    common.declare_report(parser)
    common.declare_settings(parser)
    parser.set_defaults(act=act)


def _loaded(named: dict[str, str], timeout: float) -> dict[str, GivenOptimiser | InputError]:
    with ThreadPoolExecutor(CORES) as pool:
        troubles = list(pool.map(lambda spelt: trial_load(spelt, timeout) if ":" in spelt else None, named.values()))
    found: dict[str, GivenOptimiser | InputError] = {}
    for (name, spelt), trouble in zip(named.items(), troubles, strict=True):
        try:
            found[name] = trouble or (load_code(spelt) if ":" in spelt else spelt)
        except InputError as why:
            found[name] = why
    return found


def act(arguments: argparse.Namespace) -> int:
    if arguments.optimiser:
        raise InputError("Name the optimiser without --optimiser, as in: swarmlens examine de.")
    named, against = (
        named_optimisers(arguments.optimisers),
        named_optimisers([arguments.against] if arguments.against else []),
    )
    patience = PLACEMENT_SETTINGS["timeout"].validate(arguments.timeout) or 2 * TIMEOUT
    with redirect_stdout(sys.stderr):  # what the users' code prints
        optimisers, rival = _loaded(named, patience), next(iter(_loaded(against, patience).items()), None)
        if rival and isinstance(rival[1], InputError):
            raise rival[1]
        settings = common.given_settings(arguments)
        files = [Path(spelt.rpartition(":")[0]) for spelt in (*named.values(), *against.values()) if ".py:" in spelt]
        common.check_outputs(arguments.out, arguments.report, [*common.input_files(arguments), *files, arguments.study])
        examiner = Examiner(settings, arguments.recipe, arguments.bits_file, arguments.only, rival)  # type: ignore[arg-type]

        def keep(study: Study) -> None:
            if arguments.out:
                write_text(arguments.out, to_csv(study))

        where = {name: getattr(arguments, name) for name in (*PLACEMENT_SETTINGS, "scheduler")}
        try:
            found = examiner.run(optimisers, arguments.study, keep, **where)
        except KeyboardInterrupt:
            print("Interrupted." + " The same command goes on from the runs stored." * bool(arguments.study))
            raise
    if arguments.report:
        found.report(arguments.report)
    print(json.dumps(found.to_dict(), indent=2, allow_nan=False) if arguments.json else found)
    return 0
