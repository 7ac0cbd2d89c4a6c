"""The verdict of a card or a claim, in words."""

from typing import NamedTuple


class Headline(NamedTuple):
    """A verdict in two parts, so that a page or a report can stress the first."""

    conclusion: str  # one sentence
    details: str = ""  # the sentences that follow it

    def __str__(self) -> str:
        return f"{self.conclusion} {self.details}".strip()
