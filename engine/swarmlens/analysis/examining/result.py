"""What an examination gives for one optimiser: a card, a claim, or the reason why there is neither."""

from typing import NamedTuple

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.claim import Claim


class NotExamined(NamedTuple):
    """An optimiser that was never run, because it could not be loaded or its settings were refused."""

    name: str
    failure: str  # a sentence that says why

    @property
    def headline(self) -> str:
        return f"{self.name} could not be examined. {self.failure}"


# Each of the three has a `headline`, and a `failure` that is None unless the whole examination failed.
ExaminationResult = Card | Claim | NotExamined
