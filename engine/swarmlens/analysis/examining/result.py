"""What an examination gives for one optimiser: a card, a claim, or the reason why there is neither."""

from typing import NamedTuple

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.card_summary import summarise
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.claim_summary import claim_headline
from swarmlens.analysis.examining.headline import Headline


class NotExamined(NamedTuple):
    """An optimiser that was never run, because it could not be loaded or its settings were refused."""

    name: str
    failure: str  # a sentence that says why


ExaminationResult = Card | Claim | NotExamined


def headline_of(result: ExaminationResult) -> Headline:
    """Return the verdict of any result in words."""
    if isinstance(result, Card):
        return summarise(result).headline
    if isinstance(result, Claim):
        return claim_headline(result)
    return Headline(f"{result.name} could not be examined.", result.failure)


def failure_of(result: ExaminationResult) -> str | None:
    """Return how the optimiser, or its rival, could not be loaded, crashed or lost runs. None if nothing failed."""
    return result.failures.summary if isinstance(result, Card) else result.failure
