"""The report of an examination: one optimiser's card, one claim, or a table of several with a section for each.

Functions that take `results` get the result of each examined optimiser, under the name that the user gave it.
"""

from collections import Counter
from collections.abc import Mapping

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.card_summary import MEANINGS, Standing, summarise
from swarmlens.analysis.examining.changes import AS_GIVEN
from swarmlens.analysis.examining.checks.check import Kind
from swarmlens.analysis.examining.claim import Claim, ClaimOutcome
from swarmlens.analysis.examining.result import ExaminationResult, NotExamined, failure_of, headline_of
from swarmlens.base.wording import join_words, pluralise
from swarmlens.display.charts.claim import claim_chart
from swarmlens.display.reports.card import KIND_TITLES, card_blocks, card_method, check_tile, failure_tile
from swarmlens.display.reports.claim import claim_notes, claim_table
from swarmlens.display.reports.document import Block, Document, Handout, Paragraph, Table, Tiles


def document(results: Mapping[str, ExaminationResult]) -> Document:
    """Build the report: the card or the claim of a single optimiser, or an overview if there are several."""
    if len(results) > 1:
        return Document(f"{pluralise(len(results), 'optimiser')}, examined", _overview(results))
    (result,) = results.values()
    if isinstance(result, Claim):
        return Document("Does it hold?", [_headline(result), *_claim_blocks(result)])
    blocks = card_blocks(result) if _has_answers(result) and isinstance(result, Card) else []
    return Document(f"{result.name}, examined", [_headline(result), *blocks])


def _headline(result: ExaminationResult) -> Paragraph:
    headline = headline_of(result)
    return Paragraph(headline.details, lead=headline.conclusion)


def _has_answers(result: ExaminationResult) -> bool:
    """Say whether there is more to tell than the headline does."""
    if isinstance(result, Card):
        return bool(result.failures.lost_runs) or not result.failures.are_everywhere
    return isinstance(result, Claim) and AS_GIVEN not in result.failures


def _claim_blocks(claim: Claim) -> list[Block]:
    if not _has_answers(claim):
        return []
    return [claim_chart(claim), claim_table(claim), *map(Paragraph, claim_notes(claim))]


def summary(results: Mapping[str, ExaminationResult]) -> str:
    """Return the headline of a single optimiser, or for several a sentence that counts how they came out."""
    if len(results) == 1:
        return str(headline_of(next(iter(results.values()))))
    counts = Counter(_group_of(result) for result in results.values())
    phrases = []
    for (_place, singular, plural), count in sorted(counts.items()):
        phrases.append(f"{count} {singular if count == 1 else plural}")
    return f"Of {pluralise(len(results), 'optimiser')}, {join_words(phrases)}."


def _group_of(result: ExaminationResult) -> tuple[int, str, str]:
    """Return the group in which the summary counts a result: its place, and its words for one and for several."""
    if failure_of(result):
        return 0, "crashes or loses runs", "crash or lose runs"
    if isinstance(result, Claim):
        return {
            ClaimOutcome.HOLDS: (1, "beats the rival under every change", "beat the rival under every change"),
            ClaimOutcome.DEPENDS: (2, "wins only under some conditions", "win only under some conditions"),
            ClaimOutcome.SPLIT: (3, "wins or loses by the criterion", "win or lose by the criterion"),
            ClaimOutcome.NOT_ESTABLISHED: (4, "is not shown to beat the rival", "are not shown to beat the rival"),
            None: (5, "has no verdict", "have no verdict"),
        }[result.outcome]
    assert isinstance(result, Card)  # one that was not examined has a failure
    return {
        Standing.FAULTY: (1, "has a fault", "have a fault"),
        Standing.BIASED: (2, "has a bias", "have a bias"),
        Standing.UNKNOWN: (3, "has no verdict", "have no verdict"),
        Standing.SOUND: (4, "shows no fault or bias", "show no fault or bias"),
    }[summarise(result).standing]


def _overview(results: Mapping[str, ExaminationResult]) -> list[Block]:
    """Show several optimisers: a summary, a table, and then a section for each that can be handed to its author."""
    if any(isinstance(result, Claim) for result in results.values()):
        table = Table(["Optimiser", "Verdict"], [[name, _headline(result).lead] for name, result in results.items()])
    else:
        rows = [[name, *_card_cells(result)] for name, result in results.items()]
        caption = " ".join(MEANINGS.values()) + " The sections below explain each entry."
        table = Table(["Optimiser", *KIND_TITLES.values()], rows, caption)

    blocks: list[Block] = [Paragraph("", lead=summary(results)), table]
    for name, result in results.items():
        blocks += [Handout(name), _headline(result)]
        if isinstance(result, Claim):
            blocks += _claim_blocks(result)
        elif isinstance(result, Card) and _has_answers(result):
            blocks += _findings_blocks(result)
    return blocks


def _card_cells(result: ExaminationResult) -> list[str]:
    """Return an optimiser's cells in the table of cards, one for each kind of check."""
    if not isinstance(result, Card) or not _has_answers(result):
        return ["cannot be loaded" if isinstance(result, NotExamined) else "crashes", "unknown", "unknown"]
    cells = []
    for kind in KIND_TITLES:
        entries = [result.finding(check) for check in result.flagged(kind)]
        failures = result.failures
        if kind is Kind.FAULT and failures.lost_runs:
            loss = f"lost {failures.lost_runs:,} of {pluralise(failures.total_runs, 'run')}"
            entries.insert(0, f"{loss}, so the rest were not made" if failures.skipped_runs else loss)
        elif kind is Kind.FAULT and failures.summary:
            entries.insert(0, "fails on some problems")
        if open_count := sum(check.kind is kind for check in result.open_checks):
            entries.append(f"{open_count} not checked")
        was_asked = any(check.kind is kind for check in result.applicable_checks)
        entries = entries or ["none" if was_asked else "not checked"]
        entries += [f"note: {note}" for check, note in result.notes.items() if check.kind is kind]
        cells.append("; ".join(entries))
    return cells


def _findings_blocks(card: Card) -> list[Block]:
    """Show only what was found or noted, and the faults and biases that could not be checked."""
    checks = [check for kind in KIND_TITLES for check in card.flagged(kind)]
    checks += [check for check in card.notes if check not in checks]
    tiles = [check_tile(card, check) for check in checks]
    if card.failures.summary:  # that is why the open checks are open
        tiles.insert(0, failure_tile(card))
    else:
        open_checks = [check for check in card.open_checks if check.kind is not Kind.TRAIT and check not in checks]
        tiles += [check_tile(card, check) for check in open_checks]
    return [Tiles(tiles), Paragraph(card_method(card, with_recipe=False))] if tiles else []
