"""Files, folders, zip files and pasted text, each sent to its reader."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from swarmlens.analysis.sample import Sample
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.files import SQLITE, decode, head_of, read_bytes
from swarmlens.base.wording import count, listing
from swarmlens.readers import cells, grid, numbers
from swarmlens.readers.finding import NoTable, find_table
from swarmlens.readers.hints import Ambiguous, Hints, is_listed
from swarmlens.readers.ioh import read_ioh
from swarmlens.readers.layouts import read_table
from swarmlens.readers.own_runs import only_recipe, own_runs, read_recipe
from swarmlens.readers.series import Reading, Series
from swarmlens.recipes.envelope import FORMAT
from swarmlens.recipes.stored import Stored
from swarmlens.results.runs import Runs
from swarmlens.studies.study import Study

MAX_FILES, MAX_BYTES = 20_000, 400 * 2**20  # in all, also after unzipping
_STREAMED = 20 * 2**20  # bytes
_DATA = {".csv", ".tsv", ".txt", ".out", ".dat", ".tab", ".xlsx", ".json", ".sqlite", ".db", ""}
Part = tuple[str, list[Series], str]  # a file's or sheet's name, its results, and how it was read


class InputFile(NamedTuple):
    name: str  # its path, with forward slashes
    content: bytes
    packed: bool = False  # found in a folder or zip file, beside things that are no results
    path: Path | None = None  # in place of the content, for what is read where it lies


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


def load(paths: Sequence[Path]) -> list[InputFile]:
    files: list[tuple[Path, bool]] = []
    for path in paths:
        inside = [
            each.relative_to(path).as_posix()
            for each, _ in zip(path.rglob("*"), range(5 * MAX_FILES), strict=False)
            if each.is_file()
        ]
        files += [(path / name, True) for name in _wanted(inside)] if path.is_dir() else [(path, False)]
    ours = {path for path, _ in files if _is_as_written(path)}
    _check_size([0 if path in ours else path.stat().st_size for path, _ in files if path.is_file()], "The files hold")
    return [
        InputFile(path.as_posix(), b"", packed, path)
        if path in ours
        else InputFile(path.as_posix(), read_bytes(path, "file", MAX_BYTES), packed)
        for path, packed in files
    ]


def _is_as_written(path: Path) -> bool:
    """A study, whose journal must count; or a large table of runs as we write it. Neither has a limit on its size."""
    head = head_of(path, 2**20)
    table = b",status,x1," in head.partition(b"\n")[0] and FORMAT.encode() in head and b"\r" not in head
    return head.startswith(SQLITE) or (table and path.stat().st_size > _STREAMED)


def _stored_runs(path: Path, where: str) -> list[Runs]:
    if head_of(path, len(SQLITE)) == SQLITE:
        (study := Study(path, where.strip("'"))).verify()
        return [study.runs(index) for index in range(len(study.cells))]
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            return own_runs(csv.reader(file), f"file {where}")
        except csv.Error as error:
            raise InputError(f"{where} is not a valid table: {error}.") from None


def load_recipe(path: Path) -> Stored:
    if _is_as_written(path) and (found := _stored_runs(path, quoted(path.name, 120))):
        return only_recipe(found)
    return read_recipe(read_bytes(path, "recipe", MAX_BYTES))


def _unpack(source: InputFile, sizes: list[int]) -> Iterator[InputFile]:
    if not source.content.startswith(b"PK\3\4"):
        yield source
        return
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            members = {each.filename.replace("\\", "/"): each for each in archive.infolist() if not each.is_dir()}
            workbook = "xl/workbook.xml" in members
            chosen = list(members) if workbook else _wanted(list(members))
            _count_in(sizes, [members[name].file_size for name in chosen], source)
            if "mimetype" in members:
                raise InputError(f"{quoted(source.name, 200)} is an OpenDocument file: save it as .xlsx or .csv.")
            for name in () if workbook else chosen:
                if f"{name}-journal" in members:
                    raise InputError(
                        f"The study {quoted(name, 200)} was zipped in the middle of a write: unzip it first."
                    )
                with archive.open(members[name]) as file:
                    content = file.read(members[name].file_size)
                yield from _unpack_inner(InputFile(f"{source.name}/{name}", content, True), sizes)
            yield from [source] * workbook
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):
        raise InputError(f"{quoted(source.name, 200)} is a zip file that is damaged or locked.") from None


def _count_in(sizes: list[int], more: list[int], source: InputFile) -> None:
    _check_size(sizes + more, f"Unzipped, {quoted(source.name, 200)} holds")
    sizes += more


def _unpack_inner(source: InputFile, sizes: list[int]) -> Iterator[InputFile]:
    """A workbook in a zip file is a zip file too, and counts towards the same limit."""
    if source.content.startswith(b"PK\3\4"):
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            _count_in(sizes, [sum(each.file_size for each in archive.infolist())], source)
    yield source


def read(sources: Sequence[InputFile], hints: Hints, refused: dict[str, str] | None = None) -> Reading:
    """With `refused`, a source that cannot be read is noted there with the reason, and left out whole."""

    @contextmanager
    def guarded(source: InputFile) -> Iterator[None]:
        try:
            yield
        except InputError as refusal:
            if refused is None or isinstance(refusal, Ambiguous):
                raise
            refused[source.name] = str(refusal)

    _check_size(sizes := [len(source.content) for source in sources], "The files hold")
    unpacked, reading, empty = list[tuple[InputFile, list[InputFile]]](), Reading(), list[str]()
    for source in sources:
        with guarded(source):
            unpacked.append((source, list(_unpack(source, sizes))))
    repeats = Counter(PurePosixPath(file.name).stem for _, files in unpacked for file in files)
    for source, files in unpacked:
        with guarded(source):
            for name, series, told in [part for file in files for part in _named_parts(file, repeats, hints, empty)]:
                reading.series += [each._replace(part=name) for each in series]
                reading.told.append(told)
    if empty:
        reading.told.append(f"Left out, as holding no results: {listing(empty[:8])}{' and more' * (len(empty) > 8)}.")
    if not reading.series and not refused:
        raise InputError("No results were found in the files.")
    return reading


def _named_parts(file: InputFile, repeats: Counter[str], hints: Hints, empty: list[str]) -> Iterator[Part]:
    """Files that share a name are told apart by their folders."""
    path = PurePosixPath(file.name)
    folder = f"{path.parent.name}/" if repeats[path.stem] > 1 and path.parent.name else ""
    where = quoted(folder + path.name, 120)
    try:
        yield from _parts(file, folder + path.stem, where, hints)
    except NoTable:
        if not file.packed:
            raise
        empty.append(where)


def _parts(source: InputFile, part: str, where: str, hints: Hints) -> Iterator[Part]:
    content = source.content
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{where} is an old Excel file, or a locked one: save it as .xlsx or .csv.")
    if source.path:
        yield _own(part, where, _stored_runs(source.path, where))
    elif content.startswith(SQLITE):
        with TemporaryDirectory() as folder:
            Path(folder, "study").write_bytes(content)
            yield _own(part, where, _stored_runs(Path(folder, "study"), where))
    elif content.startswith(b"PK\3\4"):
        yield from _sheets(content, part, where, hints)
    elif (text := decode(content, f"file {where}")).lstrip().startswith("{"):
        yield part, read_ioh(text, where), f"{where}: IOHprofiler's best value of each run."
    elif text.startswith(("evaluations raw_y", '"function evaluation"')):
        raise InputError(f"{where} is one of IOHprofiler's data files: give its whole folder, or its JSON files.")
    else:
        yield _table(cells.from_text(text, where, hints), part, where, hints)


def _sheets(content: bytes, part: str, where: str, hints: Hints) -> Iterator[Part]:
    book = cells.from_workbook(content, where)
    sheets = {
        name: rows
        for name, rows in book.items()
        if not is_listed(name, hints.ignore) and any(c != "" for r in rows for c in r)
    }
    usable = [
        name for name, rows in sheets.items() if any(numbers.is_number(str(c).strip()) for row in rows for c in row)
    ]
    if not usable:
        raise NoTable(f"{where} holds no numbers.")
    for name in usable:
        place = f"{where}, sheet {name}" if len(book) > 1 else where
        yield _table(sheets[name], name if len(usable) > 1 else part, place, hints)
    if unused := [quoted(name) for name in sheets if name not in usable]:
        yield part, [], f"{where}: left out, as holding no numbers: {listing(unused)}."


def read_frame(frame: object, name: str, hints: Hints) -> Reading:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Results must be a frame, a dictionary of lists or a path, not {quoted(frame)}.")
    _, series, told = _table(cells.from_frame(frame), name, quoted(name), hints)
    return Reading([each._replace(part=name) for each in series], [told])


def _table(rows: cells.Cells, part: str, where: str, hints: Hints) -> Part:
    if ours := own_runs(rows, f"file {where}"):
        return _own(part, where, ours)
    return part, *read_table(find_table(grid.to_grid(rows, where, hints), hints), part, hints)


def own_series(runs: Runs, name: str = "") -> Series:
    return Series(Sample(name, runs.errors, runs=runs), tolerance=runs.tolerance)


def _own(part: str, where: str, all_runs: list[Runs]) -> Part:
    series = [own_series(runs, part if len(all_runs) == 1 else "") for runs in all_runs if len(runs)]
    return part, series, f"{where}: swarmlens's own runs of {count(len(all_runs), 'recipe')}."
