"""The report of one comparison."""

import json

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import comparison_notes, explain_disagreement
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.base.wording import format_number, format_percent, join_words, pluralise
from swarmlens.display.charts.single_problem import all_charts
from swarmlens.display.reports.audit_tables import audit_table, rules_table
from swarmlens.display.reports.document import Appendix, Block, Code, Document, Heading, Paragraph
from swarmlens.display.reports.tables import estimates_table, pairs_table, tests_table
from swarmlens.recipes.labels import phrases, precision_label
from swarmlens.results.origin import this_version
from swarmlens.stats.estimates import ALPHA

MOST_RECIPES = 26


def comparison_summary(comparison: Comparison) -> list[Block]:
    """The verdict, the estimates and the tests."""
    blocks: list[Block] = []
    if comparison.pairs:
        result = verdict(comparison)
        blocks.append(Paragraph(result.detail, result.headline))
    if len(comparison.sides) == 2 and (why := explain_disagreement(comparison)):
        blocks.append(Paragraph(why))
    blocks.append(estimates_table(comparison))
    if len(comparison.pairs) > 1:
        blocks.append(pairs_table(comparison))
    elif comparison.pairs and (tests := tests_table(comparison, comparison.pairs[0])):
        blocks.append(tests)
    alone = [] if comparison.pairs else comparison.caveats  # which otherwise are in the verdict
    return blocks + [Paragraph(note) for note in (*alone, *comparison_notes(comparison))]


def comparison_report(comparison: Comparison) -> Document:
    names = [side.name for side in comparison.sides]
    title = " against ".join(names) if len(names) == 2 else f"Results of {pluralise(len(names), 'algorithm')}"
    blocks = [*comparison_summary(comparison), *all_charts(comparison)]
    blocks += [
        Heading("Methods"),
        Paragraph(methods(comparison)),
        Appendix("Audit"),
        audit_table({"": comparison}),
        Heading("The five rules"),
        rules_table({"": comparison}),
    ]
    return Document(title, blocks + recipes(comparison))


def recipes(*comparisons: Comparison) -> list[Block]:
    blocks: list[Block] = []
    for sample in (sample for comparison in comparisons for sample in comparison.samples):
        for runs in () if sample.runs is None else sample.runs.parts or [sample.runs]:
            origin = (
                f"Made by swarmlens {runs.version} on {runs.platform}. Saved as a file, this recipe repeats the runs."
            )
            blocks += [Paragraph(origin, f"{sample.title}."), Code(json.dumps(runs.stored.to_dict()))]
    if len(blocks) > 2 * MOST_RECIPES:
        blocks = [
            *blocks[:2],
            Paragraph(f"The other {len(blocks) // 2 - 1:,} recipes are in the study, and in the table of runs."),
        ]
    return [Heading("Recipes"), *blocks] if blocks else []


def methods(comparison: Comparison) -> str:
    """A paragraph fit for a paper."""
    said = []
    for side in comparison.sides:
        if (runs := side.sample.runs) is not None:
            words = phrases(runs.recipe)
            rest = ", ".join(phrase for key, phrase in words.items() if key not in ("optimiser", "problem"))
            said.append(
                f"{side.name} is {words['optimiser']} on {words['problem']}, run {pluralise(len(runs), 'time')} from seed "
                f"{runs.recipe.seed} ({rest}; {precision_label(runs.recipe)})."
            )
    if given := [
        f"{side.name} ({pluralise(len(side), 'run')})" for side in comparison.sides if side.sample.runs is None
    ]:
        better = "higher" if comparison.maximise else "lower"
        said.append(
            f"The values of {join_words(given)} were taken as given and as independent runs; {better} is better."
        )
    if comparison.tolerance is not None:
        side_of = "at or above" if comparison.maximise else "at or below"
        goal = (
            side_of
            if comparison.target is None
            else f"at {format_number(comparison.target, 12)} or short of it by at most"
        )
        said.append(f"A run counts as a success if it ends {goal} {format_number(comparison.tolerance, 12)}.")
    if comparison.floor > -np.inf:
        said.append(
            f"Runs stopped at the tolerance, so errors below {format_number(comparison.floor)} were raised to it."
        )
    said.append("Intervals are from the bootstrap-t for means, and from order statistics for quantiles.")
    return " ".join([*said, inference(comparison), f"The analysis was made with swarmlens {this_version()}."])


def inference(comparison: Comparison) -> str:
    success = comparison.tolerance is not None
    if not comparison.is_planned:
        level = format_percent(1 - comparison.band_alpha)
        bands = f" Success rates have {level} beta-binomial confidence sequences, and differ where these are disjoint."
        return "The number of runs was not fixed beforehand, so no p-value is given." + bands * success
    wilson = "Success rates have Wilson intervals. " * success
    if not comparison.holm_p_values:
        return wilson + "No test was run."
    fisher = "success rates with Fisher's exact test, " * success
    return (
        f"{wilson}At a number of runs fixed beforehand, we compared {fisher}means by the larger of two p-values (a "
        "studentised permutation test's, and the level at which the interval of their difference leaves zero), and "
        f"ranks with the Brunner-Munzel test. All {len(comparison.holm_p_values)} tests were two-sided, and corrected "
        f"together by Holm's method at the {format_percent(ALPHA)} level."
    )
