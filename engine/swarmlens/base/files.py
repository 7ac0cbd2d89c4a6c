"""Reading and writing users' files, with failures put into words."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from charset_normalizer import from_bytes

from swarmlens.base.errors import InputError, quote_value

SQLITE_HEADER = b"SQLite format 3\0"  # how a study begins


def read_bytes(path: str | Path, what: str, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = b"" if (large := os.fstat(file.fileno()).st_size > limit) else file.read(limit + 1)
    except OSError as error:
        raise InputError(f"The {what} {_name(path)} cannot be read: {_reason(error)}.") from None
    if large or len(content) > limit:
        raise InputError(f"The {what} {_name(path)} is larger than the limit of {limit >> 20} MB.")
    return content


def read_first_bytes(path: Path, size: int) -> bytes:
    """Nothing, unless it is a plain file that can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size)
    return b""


def decode_text(content: bytes, what: str) -> str:
    """Text as editors save it. The library ranks what fits by its likeness to prose, which garbles a table's −∞."""
    fits = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"], threshold=1e9)
    if not fits:
        raise InputError(f"The {what} is not text.")
    likeliest = min(fits, key=lambda fit: ("\0" in str(fit), fit.encoding != "utf_8", fit.encoding != "cp1252"))
    return str(likeliest).removesuffix("\x1a")


def require_safe_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse to write over what the work needs, under any of its names, or over a study."""
    require_writable(path)
    if any(
        path.resolve() == each.resolve() or (path.exists() and each.exists() and path.samefile(each)) for each in inputs
    ):
        raise InputError(f"{_name(path)} is given twice, and would be overwritten.")
    if read_first_bytes(path, len(SQLITE_HEADER)) == SQLITE_HEADER:
        raise InputError(f"{_name(path)} is a study or another database, and would be overwritten.")


def require_writable(path: Path) -> None:
    """Refuse now what could only fail after the work is done."""
    if path.is_dir():
        raise InputError(f"{_name(path)} is a folder, not a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"The folder of {_name(path)} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{_name(path)} cannot be written: permission denied.")


def write_text(path: Path, text: str | Iterable[str]) -> None:
    """All or nothing: a failure leaves an earlier file of this name as it was."""

    def write(to: Path) -> None:
        with to.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)

    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            write(path)
            return
        target = path.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            if target.exists():  # before anything is written, in case it is private
                draft.touch()
                shutil.copymode(target, draft)
            write(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{_name(path)} cannot be written: {_reason(error)}.") from None


def _name(path: str | Path) -> str:
    return quote_value(str(path), 200)


def _reason(error: OSError) -> str:
    return (error.strerror or "unknown error").lower()
