"""Files, folders, zip files and pasted text, each sent to its reader."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from swarmlens import tables
from swarmlens.errors import InputError, quoted
from swarmlens.files import decode, read_bytes
from swarmlens.judging.sample import Sample
from swarmlens.reading import grid
from swarmlens.reading.finding import NoTable, find_table
from swarmlens.reading.hints import Hints, is_listed
from swarmlens.reading.ioh import read_ioh
from swarmlens.reading.layouts import read_table
from swarmlens.reading.series import Reading, Series
from swarmlens.results import Runs
from swarmlens.sweeps.study import MAGIC, Study
from swarmlens.wording import count, listing

MAX_BYTES = tables.MAX_BYTES  # in all, also after unzipping
MAX_FILES = 20_000
_DATA = {".csv", ".tsv", ".txt", ".out", ".dat", ".tab", ".xlsx", ".json", ".sqlite", ".db", ""}


class Source(NamedTuple):
    name: str  # its path, with forward slashes
    content: bytes
    packed: bool = False  # found in a folder or zip file, beside things that are no results


def _check_size(sizes: Sequence[int], what: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise InputError(f"{what} more than the limit of {MAX_FILES:,} files and {MAX_BYTES >> 20} MB.")


def _wanted(names: Sequence[str]) -> list[str]:
    """Of the files in a folder or zip file, in the order in which people count."""

    def holds_results(path: PurePosixPath) -> bool:
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
        repeats = path.suffix == ".dat" and path.name.startswith("IOHprofiler")  # its summaries, with fewer digits
        about = path.stem.lower().startswith(("readme", "licen"))
        return path.suffix.lower() in _DATA and not (hidden or repeats or about)

    kept = (name for name in names if holds_results(PurePosixPath(name)))
    return sorted(kept, key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(12), name))


def load(paths: Sequence[Path]) -> list[Source]:
    files: list[tuple[Path, bool]] = []
    for path in paths:
        inside = [
            each.relative_to(path).as_posix()
            for each, _ in zip(path.rglob("*"), range(5 * MAX_FILES), strict=False)
            if each.is_file()
        ]
        files += [(path / name, True) for name in _wanted(inside)] if path.is_dir() else [(path, False)]
    _check_size([path.stat().st_size for path, _ in files if path.is_file()], "The files hold")
    return [Source(path.as_posix(), read_bytes(path, "file", MAX_BYTES), packed) for path, packed in files]


def _unpack(sources: Sequence[Source]) -> Iterator[Source]:
    sizes = [len(source.content) for source in sources]
    for source in sources:
        if not source.content.startswith(b"PK\3\4"):
            yield source
            continue
        try:
            with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
                members = {each.filename.replace("\\", "/"): each for each in archive.infolist() if not each.is_dir()}
                workbook = "xl/workbook.xml" in members
                chosen = list(members) if workbook else _wanted(list(members))
                sizes += [members[name].file_size for name in chosen]
                _check_size(sizes, f"Unzipped, {quoted(source.name, 200)} holds")
                if "mimetype" in members:
                    raise InputError(f"{quoted(source.name, 200)} is an OpenDocument file: save it as .xlsx or .csv.")
                for name in () if workbook else chosen:
                    with archive.open(members[name]) as file:
                        content = file.read(members[name].file_size)
                    yield from _unpack_inner(Source(f"{source.name}/{name}", content, True), sizes)
                yield from [source] * workbook
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):
            raise InputError(f"{quoted(source.name, 200)} is a zip file that is damaged or locked.") from None


def _unpack_inner(source: Source, sizes: list[int]) -> Iterator[Source]:
    """A workbook in a zip file is a zip file too, and counts towards the same limit."""
    if source.content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            sizes.append(sum(each.file_size for each in archive.infolist()))
        _check_size(sizes, f"Unzipped, {quoted(source.name, 200)} holds")
    yield source


def read(sources: Sequence[Source], hints: Hints) -> Reading:
    _check_size([len(source.content) for source in sources], "The files hold")
    found, reading, empty = list(_unpack(sources)), Reading(), list[str]()
    stems = [PurePosixPath(source.name).stem for source in found]
    repeats = Counter(stems)
    for source, stem in zip(found, stems, strict=True):
        path = PurePosixPath(source.name)
        shared = repeats[stem] > 1 and path.parent.name
        part, where = (f"{path.parent.name}/{stem}", f"{path.parent.name}/{path.name}") if shared else (stem, path.name)
        try:
            for name, series, told in _parts(source, part, quoted(where, 120), hints):
                reading.series += [each._replace(part=name) for each in series]
                reading.told.append(told)
        except NoTable:
            if not source.packed:
                raise
            empty.append(quoted(where, 120))
    if empty:
        reading.told.append(f"Left out, as holding no results: {listing(empty[:8])}{' and more' * (len(empty) > 8)}.")
    if not reading.series:
        raise InputError("No results were found in the files.")
    return reading


def _parts(source: Source, part: str, where: str, hints: Hints) -> Iterator[tuple[str, list[Series], str]]:
    content = source.content
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{where} is an old Excel file, or a locked one: save it as .xlsx or .csv.")
    if content.startswith(MAGIC):
        with TemporaryDirectory() as folder:
            Path(folder, "study").write_bytes(content)
            study = Study(Path(folder, "study"), where.strip("'"))
            yield _own(part, where, [study.runs(index) for index in range(len(study.cells))])
    elif content.startswith(b"PK\3\4"):
        yield from _sheets(content, part, where, hints)
    elif (text := decode(content, f"file {where}")).lstrip().startswith("{"):
        yield part, read_ioh(text, where), f"{where}: IOHprofiler's best value of each run."
    elif tables.is_ours(text):
        yield _own(part, where, tables.from_csv(text, f"file {where}"))
    elif text.startswith(("evaluations raw_y", '"function evaluation"')):
        raise InputError(f"{where} is one of IOHprofiler's data files: give its whole folder, or its JSON files.")
    else:
        yield part, *read_table(find_table(grid.from_text(text, where, hints), hints), part, hints)


def _sheets(content: bytes, part: str, where: str, hints: Hints) -> Iterator[tuple[str, list[Series], str]]:
    sheets = {
        name: cells for name, cells in grid.from_workbook(content, where, hints) if not is_listed(name, hints.ignore)
    }
    usable = {name: cells for name, cells in sheets.items() if (cells.kinds == grid.NUMBER).any()}
    if not usable:
        raise NoTable(f"{where} holds no numbers.")
    for name, cells in usable.items():
        own = name if len(usable) > 1 else part
        if tables.is_ours("\n".join(map("\t".join, cells.text[:20]))):
            yield _own(
                own, where, tables.from_csv(pd.DataFrame(cells.text).to_csv(index=False, header=False), f"file {where}")
            )
        else:
            yield own, *read_table(find_table(cells, hints), own, hints)
    if unused := [quoted(name) for name in sheets if name not in usable and sheets[name].kinds.size]:
        yield part, [], f"{where}: left out, as holding no numbers: {listing(unused)}."


def own_series(runs: Runs, name: str = "") -> Series:
    return Series(Sample(name, runs.errors, runs=runs), tolerance=runs.tolerance)


def _own(part: str, where: str, all_runs: list[Runs]) -> tuple[str, list[Series], str]:
    series = [own_series(runs, part if len(all_runs) == 1 else "") for runs in all_runs if len(runs)]
    return part, series, f"{where}: swarmlens's own runs of {count(len(all_runs), 'recipe')}."
