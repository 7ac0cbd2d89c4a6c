"""Writing a command's files at the end of its work, which must not be lost if a file cannot be written.

A file may be open in Excel, or its folder may be gone. It is then saved under a spare name, and the command goes on.
"""

import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from swarmlens.base.errors import OutputError, warn_user
from swarmlens.base.files import write_text

Write = Callable[[Path], object]  # writes one file at the path that it is given; it may be called more than once

_FAILED = 2  # the exit status
_MAX_STEM = 50  # characters of a file's name that its spare name keeps, so that it cannot become too long


class Outputs:
    """The files of one command. Print its findings inside the `with` block, whose end tells of any file that failed."""

    def __init__(self) -> None:
        self._failures: list[str] = []  # a message for each file that is not where it was asked for

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for message in self._failures:
            warn_user(message)

    @property
    def status(self) -> int:
        """The command's exit status, which is 0 only if every file is where it was asked for."""
        return _FAILED if self._failures else 0

    def save(self, path: Path | None, write: Write) -> Path | None:
        """Have `write` make the file at `path`, or else under a spare name. Without a path, do nothing.

        Return where the file is, or None if there is none.
        """
        if path is None:
            return None
        try:
            write(path)
        except OutputError as error:
            spare = _save_under_spare_name(path, write)
            if spare:
                self._failures.append(f"{error} It is saved as {spare} instead.")
            else:
                self._failures.append(f"{error} It could not be saved anywhere else either.")
            return spare
        return path

    def save_text(self, path: Path | None, make_text: Callable[[], str | Iterable[str]]) -> Path | None:
        """Save the text that `make_text` returns, whole or in pieces, as `save` does."""
        return self.save(path, lambda target: write_text(target, make_text()))


def _save_under_spare_name(path: Path, write: Write) -> Path | None:
    """Write a new file in the first folder that takes it, and return its whole path. Return None if none does."""
    for folder in _spare_folders(path):
        with suppress(OSError, OutputError):
            spare = _claim_spare_name(folder.resolve(), path)
            try:
                write(spare)
            except BaseException:
                spare.unlink()
                raise
            return spare
    return None


def _spare_folders(path: Path) -> list[Path]:
    """Return the folders to try in turn: the file's own, the working folder, and the one for temporary files."""
    is_device = path.is_relative_to("/dev")  # such as /dev/stdout, beside which no file belongs
    folders = [Path()] if is_device else [path.parent, Path()]
    with suppress(OSError):  # there is none if every disk is full
        folders.append(Path(tempfile.gettempdir()))
    return folders


def _claim_spare_name(folder: Path, path: Path) -> Path:
    """Create an empty file with a name that nothing in the folder has, such as runs-saved-1.csv for runs.csv.

    Only its owner can read it, because the file that it stands for may be private.
    """
    number = 1
    while True:
        spare = folder / f"{path.stem[:_MAX_STEM]}-saved-{number}{path.suffix}"
        try:
            spare.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            number += 1
        else:
            return spare
