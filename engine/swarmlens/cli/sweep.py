"""`swarmlens sweep`."""

import argparse
from pathlib import Path

from swarmlens.analysis.one_problem.race import Race
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.api.sweep import begin_sweep
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.loading import by_name, load_code
from swarmlens.base.parameters import split_values
from swarmlens.base.progress import progress_bar
from swarmlens.base.wording import format_duration, pluralise
from swarmlens.cli import common
from swarmlens.display.reports.document import Block, Paragraph, Table
from swarmlens.display.reports.formats import to_text
from swarmlens.display.reports.tables import format_estimate
from swarmlens.studies.axes import AXIS_SYNTAX
from swarmlens.studies.study import Study

SHOWN = 30  # cells


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vary", metavar="SETTING=VALUES", action="append", default=[], help=f"An axis. {AXIS_SYNTAX}")
    parser.add_argument("--study", metavar="FILE", type=Path, required=True, help="Where the runs are stored.")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, and not on threads.")
    common.declare_settings(parser)
    parser.set_defaults(act=act)


def act(arguments: argparse.Namespace) -> int:
    vary: dict[str, object] = {}
    for axis in arguments.vary:
        name, equals, values = axis.partition("=")
        if not equals or name in vary:
            raise InputError(f"Give each axis once, as in word-size=3,5,7, not {quote_value(axis)}.")
        vary[name] = _with_code(split_values(values)) if name in ("problem", "optimiser") else values
    settings, placement = common.given_settings(arguments), common.placement(arguments)
    with begin_sweep(settings, vary, arguments.study, arguments.recipe, arguments.bits_file, placement) as sweep:
        plan, done = sweep.study.plan, sweep.job.finished_runs
        try:
            size = (
                f"{pluralise(len(plan.cells), 'cell')} × {pluralise(plan.runs, 'run')} = {pluralise(plan.total, 'run')}"
            )
            print(
                f"{size}, of which {done:,} are stored. The rest should take up to {format_duration(sweep.seconds_left)}.",
                flush=True,
            )
            with progress_bar(plan.total, done=done) as show:
                sweep.complete(show)
        except KeyboardInterrupt:
            print(
                f"Interrupted with {pluralise(sum(sweep.study.counts()), 'run')} stored. The same command goes on from there."
            )
            raise
    print(to_text(summary(sweep.study)))
    return 0


def _with_code(values: list[str]) -> object:
    def loaded(value: str) -> object:
        return load_code(value) if ":" in value else value

    named = by_name(values)
    if any("=" in value for value in values) or named.keys() - {value.rpartition(":")[2] for value in values}:
        return {name: loaded(value) for name, value in named.items()}
    return list(map(loaded, values))


def summary(study: Study) -> list[Block]:
    race = Race.from_study(study)
    first, shown = race.criteria[0], race.criteria[:3]
    order = [index for heat in race.heats for index in race.ranked(first, heat)]
    rows = [
        [
            race.sides[i].name,
            *(format_estimate(race.estimates(name)[i], CRITERIA[name].format_value) for name in shown),
            "in" if race.still_in_race(first)[i] else "out",
        ]
        for i in order[:SHOWN]
    ]
    more = f"{pluralise(len(order) - SHOWN, 'more cell')} are in the study." if len(order) > SHOWN else ""
    table = Table(["Cell", *(CRITERIA[name].title for name in shown), "Race"], rows, more)
    return [table, Paragraph(race.sentence(first)), *map(Paragraph, race.notes)]
