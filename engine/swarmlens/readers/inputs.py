"""Files, sheets, frames and pasted text, each sent to its reader."""

import csv
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import pandas as pd

from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import SQLITE_HEADER, decode_text, read_bytes, read_first_bytes
from swarmlens.base.wording import join_words, pluralise
from swarmlens.readers import numbers
from swarmlens.readers.finding import NoTable
from swarmlens.readers.formats import coco, iohprofiler
from swarmlens.readers.formats.logs import HEADS
from swarmlens.readers.formats.own_runs import Labelled, only_recipe, own_runs, read_recipe, runs_in_frame
from swarmlens.readers.hints import PLACES, Hints, fold, is_listed
from swarmlens.readers.paths import by_pattern
from swarmlens.readers.questions import Ambiguous
from swarmlens.readers.series import Place, Preview, Reading, ReadingNote, Series
from swarmlens.readers.sources import frames, latex, workbooks
from swarmlens.readers.sources import text as cells
from swarmlens.readers.sources.files import MAX_BYTES, InputFile, check_size, is_as_written, is_log, unpack
from swarmlens.readers.tables import read_table
from swarmlens.recipes.stored import StoredRecipe
from swarmlens.results.runs import Runs
from swarmlens.studies.study import Study

Part = tuple[str, list[Series], ReadingNote]  # a file's or sheet's name, its results, and how it was read


def _stored_runs(path: Path, where: str, hints: Hints) -> list[Labelled]:
    if read_first_bytes(path, len(SQLITE_HEADER)) == SQLITE_HEADER:
        (study := Study(path, where.strip("'"))).verify()
        return [Labelled(study.runs(index)) for index in range(len(study.cells))]
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        try:
            return own_runs(csv.reader(file), f"file {where}", hints)
        except csv.Error as error:
            raise InputError(f"{where} is not a valid table: {error}.") from None


def load_recipe(path: Path) -> StoredRecipe:
    if is_as_written(path) and (found := _stored_runs(path, quote_value(path.name, 120), Hints())):
        return only_recipe(found)
    return read_recipe(read_bytes(path, "recipe", MAX_BYTES))


def read(
    sources: Sequence[InputFile],
    hints: Hints,
    refused: dict[str, str] | None = None,
    previews: list[Preview] | None = None,
) -> Reading:
    """With `refused`, a source that cannot be read is noted there with the reason, and left out whole."""

    @contextmanager
    def guarded(source: InputFile) -> Iterator[None]:
        try:
            yield
        except InputError as refusal:
            if refused is None or isinstance(refusal, Ambiguous):
                raise
            refused[source.name] = str(refusal)

    check_size(sizes := [len(source.content) for source in sources], "The files hold")
    unpacked, reading = list[tuple[InputFile, list[InputFile]]](), Reading()
    for source in sources:
        with guarded(source):
            unpacked.append((source, list(unpack(source, sizes))))
    reader = _Reader([file for _, files in unpacked for file in files], hints, previews)
    for source, files in unpacked:
        with guarded(source):
            for name, series, told in [part for file in files for part in reader.named_parts(file)]:
                reading.series += [each._replace(part=name) for each in series]
                reading.told.append(told)
    for why, left in (("holding no results", reader.empty), ("not fitting the pattern", reader.unfit)):
        reading.told += [
            ReadingNote(f"Left out, as {why}: {join_words(left[:8])}{' and more' * (len(left) > 8)}.")
        ] * bool(left)
    if not reading.series and not refused:
        raise InputError(
            f"No file fits the pattern, such as {reader.unfit[0]}."
            if reader.unfit
            else "No results were found in the files."
        )
    if reading.series and not refused:
        reader.check_stated()
    return reading


class _Reader:
    def __init__(self, files: Sequence[InputFile], hints: Hints, previews: list[Preview] | None) -> None:
        self._hints, self._previews, self._logs = (
            hints,
            previews,
            {file.name: file for file in files if is_log(file.name) or file.name.endswith(".dat")},
        )
        self._repeats = Counter(PurePosixPath(file.name).stem for file in files)
        self._summarised = any(file.name.endswith((".info", ".json")) for file in files)
        self._words: set[str] = set()  # in the tables' first rows, where the names of their columns are
        self.empty, self.unfit = list[str](), list[str]()

    def named_parts(self, file: InputFile) -> Iterator[Part]:
        """Files that share a name are told apart by their folders."""
        path = PurePosixPath(file.name)
        folder = f"{path.parent.name}/" if self._repeats[path.stem] > 1 and path.parent.name else ""
        where = quote_value(folder + path.name, 120)
        if self._summarised and (is_log(file.name) or file.content[:30].decode("latin-1").startswith(HEADS)):
            return
        if self._hints.pattern and by_pattern(file.name, self._hints.pattern) is None:
            return self.unfit.append(quote_value(file.name[-100:], 120))
        try:
            yield from self._parts(file, folder + path.stem, where)
        except NoTable:
            if not file.packed:
                raise
            self.empty.append(where)

    def _beside(self, summary: InputFile, name: str) -> str | None:
        """Only among the files that were brought. Loose uploads have lost their folders."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(summary.name), name))
        if not (file := self._logs.get(path) or self._logs.get(posixpath.basename(name))):
            return None
        too_large = file.path and file.path.stat().st_size > MAX_BYTES
        return (
            None
            if too_large
            else decode_text(read_bytes(file.path, "file", MAX_BYTES) if file.path else file.content, "file")
        )

    def _parts(self, source: InputFile, part: str, where: str) -> Iterator[Part]:
        content, hints = source.content, self._hints
        if source.path and not is_log(source.name):
            yield _own(part, where, _stored_runs(source.path, where, hints))
        elif content.startswith(SQLITE_HEADER):
            with TemporaryDirectory() as folder:
                Path(folder, "study").write_bytes(content)
                yield _own(part, where, _stored_runs(Path(folder, "study"), where, hints))
        elif content.startswith((b"PK\3\4", workbooks.OLD_EXCEL, workbooks.MATLAB)):
            read = workbooks.read_matlab if content.startswith(workbooks.MATLAB) else workbooks.read_workbook
            yield from self._sheets(read(content, where), source, part, where)
        elif (text := decode_text(content, f"file {where}")).startswith(HEADS) or source.path:
            raise InputError(
                f"{where} is a data file of IOHprofiler or COCO: give its whole folder, with the summaries."
            )
        elif latex.is_latex(text):
            tables = {f"table {number}": rows for number, rows in enumerate(latex.tables(text), 1)}
            yield from self._sheets(workbooks.Book(tables, []), source, part, where)
        elif text.lstrip().startswith("{") or coco.is_info(text):
            beside = partial(self._beside, source)
            series = (
                coco.read(text, where, beside) if coco.is_info(text) else iohprofiler.read(text, where, beside, hints)
            )
            curves = ", with its curve" if all(each.sample.curves for each in series) else ""
            series = [each._replace(log=source.name) for each in series]
            yield part, series, ReadingNote(f"the best value of each run that it lists{curves}.", where)
        else:
            yield self.table(cells.from_text(text, where, hints), Place(source.name), part, where)

    def _sheets(self, book: workbooks.Book, source: InputFile, part: str, where: str) -> Iterator[Part]:
        def holds_numbers(rows: cells.Cells) -> bool:
            words = (str(cell).strip() for row in rows for cell in row)
            return any(numbers.is_number(word) or word.startswith(workbooks.UNSAVED) for word in words)

        sheets = {
            name: rows
            for name, rows in book.sheets.items()
            if not is_listed(name, self._hints.ignore) and any(cell != "" for row in rows for cell in row)
        }
        if not (usable := [name for name in sheets if holds_numbers(sheets[name])]):
            raise NoTable(f"{where} holds no numbers.")
        for name in usable:
            place, apart = (
                f"{where}, sheet {name}" if len(book.sheets) > 1 else where,
                len(usable) > 1 or "sheet" in self._hints.stated,
            )
            sheet, series, note = self.table(
                sheets[name], Place(source.name, name * apart), name if apart else part, place
            )
            yield sheet, series, ReadingNote(str(note)) if len(book.sheets) > 1 else note  # each sheet is mentioned
        if unused := [quote_value(name) for name in sheets if name not in usable]:
            yield part, [], ReadingNote(f"left out, as holding no numbers: {join_words(unused)}.", where)
        yield from ((part, [], ReadingNote(told, where)) for told in book.told)

    def table(self, rows: cells.Cells, place: Place, part: str, where: str, what: str = "") -> Part:
        """Read one table. In messages about our own runs, `what` follows "the", and by default it names a file."""
        if self._hints.roles:
            self._words |= {fold(str(cell)) for row in rows[:61] for cell in row}
        if ours := own_runs(rows, what or f"file {where}", self._hints):
            return _own(part, where, ours)
        series, told = read_table(rows, place, where, self._hints, self._previews)
        return part, series, ReadingNote(told, where)

    def check_stated(self) -> None:
        for name in self._hints.stated.keys() - {*PLACES, *self._words}:
            if self._words and not name.startswith("column "):
                raise InputError(
                    f"A role is given to {quote_value(name)}, which is no column, nor one of {', '.join(PLACES)}."
                )


def read_frame(frame: object, name: str, where: str, hints: Hints, named: bool = False) -> Reading:
    """Read a frame, which messages call `where`. If it is `named` by the user, our own runs in it keep that name."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Results must be a frame, a dictionary of lists or a path, not {quote_value(frame)}.")
    reader = _Reader([], hints, None)
    if ours := runs_in_frame(frame, "frame", hints):
        _, series, told = _own(name, where, ours)
        if hints.roles:
            reader._words = {fold(str(heading)) for heading in (*frame.index.names, *frame.columns)}
    else:
        _, series, told = reader.table(frames.from_frame(frame), Place(f"{name}.frame"), name, where, "frame")
    reader.check_stated()
    if named:
        series = [
            each if each.place or each.named else each._replace(sample=replace(each.sample, name=name), named=True)
            for each in series
        ]
    return Reading([each._replace(part=name) for each in series], [told])


def own_series(runs: Runs, name: str = "") -> Series:
    return Series(Sample(name, runs.errors, runs=runs), tolerance=runs.tolerance)


def _own(part: str, where: str, found: list[Labelled]) -> Part:
    series = [
        own_series(runs, algorithm or (part if len(found) == 1 else ""))._replace(
            problem=problem, named=bool(algorithm)
        )
        for runs, algorithm, problem in found
        if len(runs)
    ]
    return part, series, ReadingNote(f"swarmlens's own runs of {pluralise(len(found), 'recipe')}.", where)
