"""A whole card in a few sentences. They count faults and biases, and leave traits to their own tiles."""

from enum import Enum, auto
from typing import NamedTuple

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Kind
from swarmlens.analysis.examining.conditions import DEFAULT_CARD_RUNS
from swarmlens.analysis.examining.headline import Headline
from swarmlens.base.wording import join_words, pluralise

MEANINGS = {
    Kind.FAULT: "A fault makes its results invalid.",
    Kind.BIAS: "A bias makes it look better than it is on some test problems.",
    Kind.TRAIT: "A trait is worth knowing, but is not a mistake.",
}


class Standing(Enum):
    """How a whole card came out."""

    FAULTY = auto()  # a crash and a lost run are faults too
    BIASED = auto()
    UNKNOWN = auto()  # nothing was found, but some check for a fault or a bias could not be made
    SOUND = auto()


class CardSummary(NamedTuple):
    """What a card comes to."""

    standing: Standing
    headline: Headline


def summarise(card: Card) -> CardSummary:
    """Sum up a card. Lost runs and crashes come first, and then the faults, the biases, and what is still open."""
    standing, headline = _summarise_findings(card)
    notes = [f"Note that it {note}." for note in card.notes.values()]
    return CardSummary(standing, Headline(headline.conclusion, " ".join([headline.details, *notes]).strip()))


def _summarise_findings(card: Card) -> CardSummary:
    """Sum up a card, apart from its notes."""
    if card.failures.summary:
        return CardSummary(Standing.FAULTY, _headline_of_failures(card))
    if not card.is_planned:
        reason = "The checks are made once, when the number of runs that was fixed beforehand is reached."
        return CardSummary(Standing.UNKNOWN, Headline(f"No verdict on {card.name} yet.", reason))

    found_kinds = [kind for kind in (Kind.FAULT, Kind.BIAS) if card.flagged(kind)]
    if found_kinds:
        conclusion = f"{_count_findings(card).capitalize()} found in {card.name}: {_list_findings(card)}."
        remarks = [*(MEANINGS[kind] for kind in found_kinds), _describe_open_checks(card)]
        standing = Standing.FAULTY if Kind.FAULT in found_kinds else Standing.BIASED
        return CardSummary(standing, Headline(conclusion, " ".join(filter(None, remarks))))

    if any(check.kind is not Kind.TRAIT for check in card.open_checks):
        conclusion = f"No verdict on {card.name}: {_count_open_checks(card)}."
        return CardSummary(Standing.UNKNOWN, Headline(conclusion, _advise_on_open_checks(card)))
    passed = [check for check in card.applicable_checks if check.kind is not Kind.TRAIT]
    if not passed:
        return CardSummary(Standing.UNKNOWN, Headline(f"No check for a fault or a bias was made on {card.name}."))

    details = [f"It passed {pluralise(len(passed), 'check')} for faults and biases, {_describe_size(card)}."]
    skipped = [check for check in CHECKS.values() if check.kind is not Kind.TRAIT and check not in card.asked_checks]
    if skipped:
        details.append(f"You left out {pluralise(len(skipped), 'other such check')}.")
    return CardSummary(Standing.SOUND, Headline(f"No fault or bias found in {card.name}.", " ".join(details)))


def _headline_of_failures(card: Card) -> Headline:
    """Word the headline of an optimiser that crashed or lost runs."""
    if card.failures.are_everywhere and not card.failures.lost_runs:
        return Headline(f"{card.name} could not be examined.", card.failures.summary or "")
    what_happens = "it loses runs" if card.failures.lost_runs else "it fails on some problems"
    details = [card.failures.summary]
    if findings := _list_findings(card):
        details.append(f"Also, {findings}.")
    details.append(_describe_open_checks(card))
    return Headline(f"A fault found in {card.name}: {what_happens}.", " ".join(filter(None, details)))


def _count_findings(card: Card) -> str:
    """Return a phrase such as "2 faults and a bias"."""
    phrases = []
    for kind, plural in ((Kind.FAULT, "faults"), (Kind.BIAS, "biases")):
        count = len(card.flagged(kind))
        if count:
            phrases.append(f"a {kind}" if count == 1 else f"{count} {plural}")
    return join_words(phrases)


def _list_findings(card: Card) -> str:
    """Return a phrase such as "it depends on where zero is". It is empty if no fault or bias was found."""
    checks = card.flagged(Kind.FAULT) + card.flagged(Kind.BIAS)
    return join_words([f"it {card.finding(check)}" for check in checks])


def _count_open_checks(card: Card) -> str:
    return f"{len(card.open_checks)} of {pluralise(len(card.applicable_checks), 'check')} could not be made"


def _describe_open_checks(card: Card) -> str | None:
    """Say how many checks could not be made, if a check for a fault or a bias is among them."""
    if any(check.kind is not Kind.TRAIT for check in card.open_checks):
        return f"{_count_open_checks(card)}."
    return None


def _advise_on_open_checks(card: Card) -> str:
    """Say that an open question is no pass, and what would settle it."""
    advice = "That is not a pass: it may still have a fault or a bias."
    run_counts = [recipe.runs for recipe in card.design.recipes.values()]
    if run_counts and run_counts[0] < DEFAULT_CARD_RUNS:
        return f"{advice} Examine it again with {DEFAULT_CARD_RUNS} runs, and not {run_counts[0]}."
    return f"{advice} Each of those checks says what is missing."


def _describe_size(card: Card) -> str:
    recipe = next(iter(card.design.recipes.values()))  # all conditions have the same size
    dimensions = pluralise(recipe.definition.dimension, "dimension")
    return f"in runs of {recipe.budget:,} evaluations in {dimensions}"
