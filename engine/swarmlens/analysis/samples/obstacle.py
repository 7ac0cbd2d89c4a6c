"""What stands in the way of a test."""

from typing import NamedTuple


class Obstacle(NamedTuple):
    """Why no test may be made."""

    reason: str  # one sentence. It usually follows a colon, so it does not begin with a capital
    advice: str = ""  # further sentences, which say what to do about it

    def __str__(self) -> str:
        return f"{self.reason} {self.advice}" if self.advice else self.reason
