"""The files to read, from paths, folders and zip files."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import SQLITE_HEADER, read_bytes, read_first_bytes
from swarmlens.recipes.envelope import FORMAT

MAX_FILES, MAX_BYTES = 20_000, 400 * 2**20  # in all, also after unzipping
_STREAMED = 20 * 2**20  # bytes
_DATA = {
    ".csv",
    ".tsv",
    ".txt",
    ".out",
    ".dat",
    ".tab",
    ".xlsx",
    ".xls",
    ".ods",
    ".mat",
    ".info",
    ".json",
    ".sqlite",
    ".db",
    "",
}


def is_log(name: str) -> bool:
    """A data file of COCO or IOHprofiler, which is read only through its summary."""
    return bool(re.search(r"(^|/)(data_f\d[^/]*/[^/]*|IOHprofiler[^/]*)\.dat$", name))


class InputFile(NamedTuple):
    name: str  # its path, with forward slashes
    content: bytes
    packed: bool = False  # found in a folder or zip file, beside things that are no results
    path: Path | None = None  # in place of the content, for what is read where it lies


def check_size(sizes: Sequence[int], what: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise InputError(f"{what} more than the limit of {MAX_FILES:,} files and {MAX_BYTES >> 20} MB.")


def _wanted(names: Sequence[str]) -> list[str]:
    """Of the files in a folder or zip file, in the order in which people count."""

    def holds_results(path: PurePosixPath) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
        about = path.stem.lower().startswith(("readme", "licen"))
        return path.suffix.lower() in _DATA and not (hidden or about)

    kept = (name for name in names if holds_results(PurePosixPath(name)))
    return sorted(kept, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))


def load(paths: Sequence[Path]) -> list[InputFile]:
    files: list[tuple[Path, bool]] = []
    for path in paths:
        inside = [
            each.relative_to(path).as_posix()
            for each, _ in zip(path.rglob("*"), range(5 * MAX_FILES), strict=False)
            if each.is_file()
        ]
        files += [(path / name, True) for name in _wanted(inside)] if path.is_dir() else [(path, False)]
        if path.suffix in (".info", ".json"):
            files += [(each, True) for each in path.parent.glob("data_f*/*.dat") if (each, True) not in files]
    ours = {path for path, packed in files if (packed and is_log(path.as_posix())) or is_as_written(path)}
    check_size([0 if path in ours else path.stat().st_size for path, _ in files if path.is_file()], "The files hold")
    return [
        InputFile(path.as_posix(), b"", packed, path)
        if path in ours
        else InputFile(path.as_posix(), read_bytes(path, "file", MAX_BYTES), packed)
        for path, packed in files
    ]


def is_as_written(path: Path) -> bool:
    """A study, whose journal must count; or a large table of runs as we write it. Neither has a limit on its size."""
    head = read_first_bytes(path, 2**20)
    table = b",status,x1," in head.partition(b"\n")[0] and FORMAT.encode() in head and b"\r" not in head
    return head.startswith(SQLITE_HEADER) or (table and path.stat().st_size > _STREAMED)


def unpack(source: InputFile, sizes: list[int]) -> Iterator[InputFile]:
    if not source.content.startswith(b"PK\3\4"):
        yield source
        return
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            members = {each.filename.replace("\\", "/"): each for each in archive.infolist() if not each.is_dir()}
            workbook = "xl/workbook.xml" in members or "mimetype" in members
            chosen = list(members) if workbook else _wanted(list(members))
            if sum(members[name].file_size for name in chosen) > MAX_BYTES:  # then without their curves
                chosen = [name for name in chosen if not is_log(name)]
            _count_in(sizes, [members[name].file_size for name in chosen], source)
            for name in () if workbook else chosen:
                if f"{name}-journal" in members:
                    raise InputError(
                        f"The study {quote_value(name, 200)} was zipped in the middle of a write: unzip it first."
                    )
                with archive.open(members[name]) as file:
                    content = file.read(members[name].file_size)
                yield from _unpack_inner(InputFile(f"{source.name}/{name}", content, True), sizes)
            yield from [source] * workbook
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):
        raise InputError(f"{quote_value(source.name, 200)} is a zip file that is damaged or locked.") from None


def _count_in(sizes: list[int], more: list[int], source: InputFile) -> None:
    check_size(sizes + more, f"Unzipped, {quote_value(source.name, 200)} holds")
    sizes += more


def _unpack_inner(source: InputFile, sizes: list[int]) -> Iterator[InputFile]:
    """A workbook in a zip file is a zip file too, and counts towards the same limit."""
    if source.content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            _count_in(sizes, [sum(each.file_size for each in archive.infolist())], source)
    yield source
