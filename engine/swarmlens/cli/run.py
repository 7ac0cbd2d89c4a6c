"""`swarmlens run`."""

import argparse
from pathlib import Path

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.api.run import BAND_WIDTH, DEFAULT_CAP, RecipeWork
from swarmlens.base.errors import RunError
from swarmlens.base.files import write_text
from swarmlens.base.progress import progress_bar
from swarmlens.base.wording import format_percentage_points, pluralise
from swarmlens.cli import common, exit_status
from swarmlens.display.reports.document import Block, Paragraph
from swarmlens.display.reports.formats import to_text
from swarmlens.display.reports.single_problem import comparison_report, comparison_summary
from swarmlens.recipes.labels import describe_recipe, precision_label, special_optimum_warning
from swarmlens.results import frames


def declare(parser: argparse.ArgumentParser) -> None:
    common.declare_settings(parser)
    cap = f" --runs is then a cap, {DEFAULT_CAP:,} unless set."
    parser.add_argument("--until-width", metavar="W", help=BAND_WIDTH.help.replace("%", "%%") + cap)
    parser.add_argument("--out", metavar="FILE", type=Path, help="Write a CSV file with a row a run.")
    common.declare_report(parser)
    parser.set_defaults(act=act)


def act(arguments: argparse.Namespace) -> int:
    settings = common.given_settings(arguments)
    work = RecipeWork(
        settings, arguments.recipe, arguments.bits_file, common.placement(arguments), arguments.until_width
    )
    common.check_outputs(
        arguments.out, arguments.report, common.input_files(arguments) if arguments.out or arguments.report else []
    )
    said, status = (
        [f"{describe_recipe(work.recipe)}; {precision_label(work.recipe)}.", special_optimum_warning(work.recipe)],
        0,
    )
    if bits := work.attachments.bits:
        said += [bits.summary, bits.warning]
    try:
        with progress_bar(work.recipe.runs) as show:
            work.complete(show)
    except KeyboardInterrupt as interrupt:
        status = exit_status(interrupt)
    except RunError:
        if arguments.out and len(work.runs()):  # a costly function's finished runs are worth keeping
            write_text(arguments.out, frames.to_csv(work.runs()))
        raise
    runs = work.runs()
    if not len(runs):
        return status
    if status:
        said.append(f"Interrupted: the first {pluralise(len(runs), 'run')} are kept.")
    elif work.width:
        outcome = (
            "Converged: the band is at most" if work.converged_at else "Not converged at the cap: the band is over"
        )
        said.append(
            f"{outcome} {format_percentage_points(work.width)} points wide after {pluralise(len(runs), 'run')}."
        )
    if arguments.out:
        write_text(arguments.out, frames.to_csv(runs))
    comparison = Comparison.from_runs([runs], ["Result"])
    common.write_report(arguments.report, lambda: comparison_report(comparison))
    blocks: list[Block] = [Paragraph(text) for text in said if text]
    print(to_text(blocks + comparison_summary(comparison)))
    return status
