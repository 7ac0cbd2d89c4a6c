"""The report of an examination: one optimiser's card, one claim, or a table of several optimisers.

A card is shown as *tiles*, one for each check. Functions that take `results` get the result of each examined
optimiser, under the name that the user gave it.
"""

from collections.abc import Mapping

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.changes import AS_GIVEN
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Check, Status
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.effect import format_factor
from swarmlens.analysis.examining.result import ExaminationResult, NotExamined
from swarmlens.base.wording import format_p_value, format_percent, pluralise
from swarmlens.display.charts.elements import GREY
from swarmlens.display.charts.examining import STATUS_COLOURS, check_chart, claim_chart, sampling_bias_chart
from swarmlens.display.reports.document import Block, Document, Paragraph, Table, Tile, Tiles
from swarmlens.display.reports.tables import format_estimate
from swarmlens.recipes.labels import describe_recipe

_MAX_CAVEATS = 6  # in the notes on a claim


def document(results: Mapping[str, ExaminationResult]) -> Document:
    """Build the report: the card or the claim of a single optimiser, or a table if there are several."""
    if len(results) > 1:
        return Document(f"{pluralise(len(results), 'optimiser')}, examined", _overview(results))
    name, result = next(iter(results.items()))
    headline = Paragraph("", lead=result.headline)
    if isinstance(result, NotExamined) or result.failure:
        return Document(f"{name}, examined", [headline])
    if isinstance(result, Card):
        return Document(f"{result.name}, examined", [headline, Tiles(card_tiles(result)), card_method(result)])
    notes = [Paragraph(note) for note in claim_notes(result)]
    return Document("Does it hold?", [headline, claim_chart(result), claim_table(result), *notes])


def summary(results: Mapping[str, ExaminationResult]) -> str:
    """Return the headline of a single optimiser, or for several a sentence that counts how they came out."""
    if len(results) == 1:
        return next(iter(results.values())).headline
    cards = [result for result in results.values() if isinstance(result, Card) and not result.failure]
    claims = [result for result in results.values() if isinstance(result, Claim)]
    sentence = f"Of {pluralise(len(results), 'optimiser')}, "
    if cards:
        flagged = sum(1 for card in cards if card.checks_with(Status.FLAGGED))
        sentence += f"{flagged} had a check flagged"
    else:
        sentence += f"the claim holds for {sum(claim.holds for claim in claims)}"

    failed = sum(_failed_in_whole_or_part(result) for result in results.values())
    if failed:
        sentence += f", and {failed} failed, in whole or in part"
    return sentence + "."


def _failed_in_whole_or_part(result: ExaminationResult) -> bool:
    """Return whether an optimiser could not be examined at all, or failed under some condition of its card."""
    if isinstance(result, NotExamined) or result.failure:
        return True
    return isinstance(result, Card) and bool(result.failures)  # `failures` are those of single conditions


def card_tiles(card: Card) -> list[Tile]:
    """Return a tile for each check that is made or impossible, and a last one that shows where the optimiser looks."""
    tiles = []
    for key, check in CHECKS.items():
        if key in card.design.plans or key in card.design.impossible:
            tiles.append(_check_tile(card, check))
    if card.sampling_bias is not None and len(card.sampling_bias.positions):
        chart = sampling_bias_chart(card.sampling_bias)
        note = "Clerc's Figure 2.1. Few optimisers are even here."
        tiles.append(Tile(chart.title, "", GREY, chart.sentence, note, chart))
    return tiles


def _check_tile(card: Card, check: Check) -> Tile:
    """Show a check's question, its result and its chart, with a note that gives its rule and says what to do."""
    result = card.results[check.key]
    note = f"{check.rule}."
    if result.status is Status.FLAGGED:
        note += f" {check.advice}"
    elif result.status is Status.PASSED:
        note += " Nothing to do."
    colour = STATUS_COLOURS[result.status]
    return Tile(check.question, result.status.value, colour, result.sentence, note, check_chart(card, check))


def card_method(card: Card) -> Paragraph:
    """Explain how a card's figures were made, and what the condition "as set" stands for if it was run."""
    text = (
        "A factor is a ratio of geometric means, with its 95 % interval. Errors are floored at 1e-8. Each p is from a "
        "rank test, after Holm's correction over the card. Zero, the middle and the axes are flagged from a factor of "
        "10, and evaluations from a factor of 2. Zero and the middle are tried on Sphere, the axes on an ellipsoid."
    )
    if card.design.as_set is not None:
        recipe = card.design.recipes[card.design.as_set]
        text += f" “As set” is {describe_recipe(recipe, with_seed=False)}."
    return Paragraph(text)


def claim_table(claim: Claim) -> Table:
    """Return a table with a row for each condition of a claim: its winner, its effect and its test."""
    rows = []
    for row in claim.rows:
        winner = "" if row.winner is None else claim.names[row.winner]
        effect = format_factor(row.effect) if claim.effect_is_ratio else format_estimate(row.effect, format_percent)
        p_value = "" if row.p is None else format_p_value(row.p)
        rows.append([row.name, winner, effect, p_value, row.explanation])
    name_of_a, name_of_b = claim.names
    effect_heading = f"Error of {name_of_b} ÷ {name_of_a}" if claim.effect_is_ratio else f"{name_of_a} ends better"
    caption = "Success, the mean and ranks are tested under every condition, and Holm's correction covers them all."
    return Table(["Condition", "Winner", effect_heading, "Least p", "Established"], rows, caption)


def claim_notes(claim: Claim) -> list[str]:
    """Return the notes under a claim: what was compared, which conditions were left out and why, and any caveats."""
    recipe_of_a, recipe_of_b = claim.design.recipes[AS_GIVEN]
    contest = f"{describe_recipe(recipe_of_a, with_seed=False)} against {describe_recipe(recipe_of_b, with_seed=False)}"
    notes = [f"As given: {contest}, {pluralise(recipe_of_a.runs, 'run')} a side."]

    conditions_by_reason: dict[str, list[str]] = {}  # so that no reason is printed twice
    for condition, omission in claim.design.left_out.items():
        conditions_by_reason.setdefault(omission.reason, []).append(condition)
    for reason, conditions in conditions_by_reason.items():
        notes.append(f"Left out: {'; '.join(conditions)}. {reason}")
    return notes + claim.caveats[:_MAX_CAVEATS]


def _overview(results: Mapping[str, ExaminationResult]) -> list[Block]:
    """Show several optimisers: a summary, a table with a column for each check, and advice on the flagged checks."""
    cards = [result for result in results.values() if isinstance(result, Card)]
    keys = [key for key in CHECKS if any(key in card.design.plans for card in cards)]
    rows = [[name, *_overview_cells(result, keys)] for name, result in results.items()]
    blocks: list[Block] = [Paragraph("", lead=summary(results)), Table(["Optimiser", *keys, ""], rows)]
    for key in keys:
        if any(card.results[key].status is Status.FLAGGED for card in cards):
            check = CHECKS[key]
            blocks.append(Paragraph(f"{check.question} {check.rule}. {check.advice}", lead=f"{key}."))
    return blocks


def _overview_cells(result: ExaminationResult, keys: list[str]) -> list[str]:
    """Return one optimiser's cells in the table: one for each check in `keys`, and a last one for remarks."""
    if isinstance(result, NotExamined) or result.failure:
        return ["–" for _key in keys] + [f"failed: {result.failure}"]
    if isinstance(result, Claim):
        return [result.headline]
    statuses = [result.results[key].status for key in keys]
    cells = ["FLAGGED" if status is Status.FLAGGED else status.value for status in statuses]
    first_failure = next(iter(result.failures.values()), "")
    return [*cells, first_failure]
