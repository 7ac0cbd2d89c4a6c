"""What the two kinds of program have in common."""

import hashlib
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from swarmlens.base.errors import InputError, quote_value
from swarmlens.problems.identity import SelfIdentifying

Parameters = dict[str, Any]


class Program(SelfIdentifying):
    """An optimiser that runs in a process of its own, once for each run."""

    keywords: Parameters | None = None
    """Its parameters and their defaults. None means that it takes any."""

    schedule_parameter: str | None = None
    """The parameter that gives it its number of iterations, if it needs one."""

    def __init__(self, name: str, words: Sequence[str], files: Sequence[Path]) -> None:
        self.__name__ = name
        self.folder = Path.cwd()  # where it is started, also by workers that have another working folder

        digest = hashlib.sha256(repr(list(words)).encode())
        for file in files:
            try:
                with file.open("rb") as content:
                    digest.update(hashlib.file_digest(content, "sha256").digest())
            except OSError as error:
                raise InputError(f"{quote_value(str(file), 200)} cannot be read: {error.strerror}.") from None
        self.digest = digest.hexdigest()

    def __call__(self, *arguments: object, **parameters: object) -> NoReturn:
        """Refuse to be called. It is callable only so that it can stand wherever a user's function does."""
        raise TypeError("A program is run by a ProgramRun.")

    @abstractmethod
    def command_line(self, parameters: Parameters) -> list[str]:
        """Return the words of the command that starts one run."""

    def advice(self, last_output: str) -> str:
        """Return a sentence on what to do about a crash with this output, or an empty text."""
        return ""
