"""The question that is asked where some results can be read in more than one way."""

import shlex
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarmlens.base.errors import InputError, strip_control_characters
from swarmlens.base.settings import flag_name

MAX_ANSWERS = 20


class Answer(NamedTuple):
    """One way to settle a question, which is to give a hint a value."""

    hint: str  # the name of a field of `Hints`
    value: str
    reading: str = ""  # what the results then are, as in "3 algorithms on 4 problems, 6 runs each"
    earlier: tuple[tuple[str, str], ...] = ()  # the hints and values of the answers that lead to this one

    @property
    def hints(self) -> dict[str, str]:
        """All the hints that it sets."""
        return dict([*self.earlier, (self.hint, self.value)])

    @property
    def flag(self) -> str:
        """The answer as it is typed on the command line."""
        return " ".join(f"--{flag_name(hint)} {shlex.quote(value)}" for hint, value in self.hints.items())


def answers_for(hint: str, values: Iterable[str]) -> list[Answer]:
    """Return an answer for each of these values of one hint."""
    return [Answer(hint, value) for value in values]


class Ambiguous(InputError):
    """The results can be read in more than one way. The message has a line for each, with the flag that picks it.

    `cause` is a sentence without its full stop.
    """

    def __init__(self, cause: str, answers: Sequence[Answer]) -> None:
        self.cause = cause
        self.answers = list(answers)[:MAX_ANSWERS]
        lines = [f"{cause}. Say which reading is meant, by adding its flag:"]
        for answer in self.answers:
            lines.append(f"  {answer.reading}: {answer.flag}" if answer.reading else f"  {answer.flag}")
        super().__init__("\n".join(map(strip_control_characters, lines)))
