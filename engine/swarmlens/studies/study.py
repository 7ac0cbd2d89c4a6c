"""A study: one SQLite file that holds a sweep's plan, recipes, bit files and runs."""

import functools
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.errors import InputError, quote_value
from swarmlens.randomness.bit_files import BitFile
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.origin import this_platform, this_version
from swarmlens.results.runs import SUMMARY, UNKNOWN, Runs, row_type
from swarmlens.running.setup import source_of
from swarmlens.studies import schema
from swarmlens.studies.plan import Cell, Plan

_FIELDS = list(SUMMARY.names or ())
Rows = NDArray[np.void]


class Study:
    """Every change is one transaction, and each cell always holds its runs 1..n. No connection is kept open."""

    def __init__(self, path: str | Path, name: str = "") -> None:
        self.path, self.name = Path(path), quote_value(name or str(path), 200)
        self._check_format()
        with self._connect() as db:
            self._check_whole(db)
            self.plan, self.planned, self.origin = schema.read_plan(db)
            self._current = schema.is_current(db)
            stored = {key: (id_, recipe) for id_, key, recipe in db.execute("SELECT id, key, recipe FROM cells")}
            self.ids = [stored[cell.key][0] for cell in self.plan.cells]
            self.cells = [Cell(cell.values, Recipe.from_json(stored[cell.key][1])) for cell in self.plan.cells]
            self.bits = schema.read_bits(db)
        self._summaries = {id_: np.zeros(0, SUMMARY) for id_ in self.ids}
        self._read = 0

    @classmethod
    def create(cls, path: Path, plan: Plan, bits: BitFile | None) -> "Study":
        """The file appears whole, or not at all."""
        draft = path.with_name(f".{path.name}.part")
        try:
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as db:
                db.executescript("PRAGMA journal_mode = MEMORY;" + schema.FORMAT_1)
                with db:
                    schema.write_plan(db, plan, bits, True, (this_version(), this_platform()))
            for stale in ("-journal", "-wal"):  # of an earlier file of this name, which SQLite would apply to this one
                Path(f"{path}{stale}").unlink(missing_ok=True)
            draft.replace(path)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"The study {quote_value(str(path), 200)} cannot be written: {error}.") from None
        finally:
            with suppress(OSError):
                draft.unlink()
        return cls(path)

    def extend(self, plan: Plan, bits: BitFile | None) -> "Study":
        """Runs that are asked for after some have been seen make the count one that was chosen after a look."""
        whole = self.plan.extended(plan)
        now = (this_version(), this_platform())
        origin = list(map(_joined, self.origin, now))
        if (whole.axes, whole.runs) == (self.plan.axes, self.plan.runs) and (
            (tuple(origin) == self.origin and self._current) or self.finished
        ):
            return self
        planned = self.planned and (whole.runs == self.plan.runs or not any(self.counts()))
        with self._connect() as db:
            schema.write_plan(db, whole, bits, planned, origin)
        return Study(self.path)

    @staticmethod
    def revision(path: Path) -> object:
        """Changes when the plan does, and not when runs are added."""
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", 60, uri=True)) as db,
        ):
            return db.execute("SELECT * FROM plan").fetchone()
        return None

    def record(self, checks: Mapping[int, dict[str, Any]], platforms: Iterable[str]) -> None:
        """What was found of a Python function, by cell; and on what a cluster's workers made their runs."""
        stored, platform = self._checks(), functools.reduce(_joined, platforms, self.origin[1])
        merged = {
            self.ids[index]: new
            | {"remarks": sorted({*new["remarks"], *stored.get(self.ids[index], {}).get("remarks", ())})}
            for index, new in checks.items()
        }
        if merged.items() <= stored.items() and platform == self.origin[1]:
            return
        with self._connect() as db:
            db.executemany(
                "REPLACE INTO checks VALUES (?, ?)", [(id_, json.dumps(each)) for id_, each in merged.items()]
            )
            db.execute("UPDATE plan SET platform = ?", [platform])
        self.origin = self.origin[0], platform

    def _checks(self) -> dict[int, Any]:
        """Format 1 may lack that table."""
        with self._connect() as db:
            there = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'checks'").fetchone()
            return {id_: json.loads(found) for id_, found in db.execute("SELECT * FROM checks")} if there else {}

    def verify(self) -> None:
        """Read all of it. That takes a moment, so it is done before its runs are handed on or added to."""
        with self._connect() as db:
            if (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise ValueError(" ".join(str(found).split()[-12:]))
            query = "SELECT count(*), max(run), count(details.id) FROM runs LEFT JOIN details USING (id) GROUP BY cell"
            if any(len(set(counts)) > 1 for counts in db.execute(query)):
                raise ValueError("some of its runs are missing")

    def _check_whole(self, db: sqlite3.Connection) -> None:
        """SQLite reads the lost end of a file as zeros, without a word."""
        db.execute("SELECT * FROM plan")
        pages, size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
        if (lost := pages * size - self.path.stat().st_size) > 0:
            raise ValueError(f"it has lost its last {lost:,} bytes")

    def snapshot(self) -> bytes:
        """The whole file, as it is between two changes."""
        with self._connect() as db:
            db.execute("SELECT * FROM plan")
            return db.serialize()

    def counts(self) -> list[int]:
        with self._connect() as db:
            return [
                db.execute("SELECT max(run) FROM runs WHERE cell = ?", [id_]).fetchone()[0] or 0 for id_ in self.ids
            ]

    @property
    def finished(self) -> bool:
        return min(self.counts()) >= self.plan.runs

    def append(self, new: Iterable[tuple[int, Rows]]) -> None:
        """For each cell in turn, the number of its first new run, and the new runs."""
        with self._connect() as db:
            (last,) = db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()
            for id_, (first, rows) in zip(self.ids, new, strict=True):
                if not len(rows):
                    continue
                numbers, last = range(last + 1, last + 1 + len(rows)), last + len(rows)
                columns = (
                    numbers,
                    [id_] * len(rows),
                    range(first, first + len(rows)),
                    *(rows[name].tolist() for name in _FIELDS),
                )
                db.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", zip(*columns, strict=True))
                arrays = (map(bytes, np.ascontiguousarray(rows[name], kind)) for name, kind in schema.ARRAYS.items())
                db.executemany("INSERT INTO details VALUES (?, ?, ?, ?)", zip(numbers, *arrays, strict=True))

    def summaries(self) -> list[Runs]:
        """Each cell's runs, without positions and curves. Only what is new since the last call is read."""
        with self._connect() as db:
            query = f"SELECT id, cell, {schema.columns(db, _FIELDS)} FROM runs WHERE id > ? ORDER BY id"
            new = np.fromiter(db.execute(query, [self._read]), np.dtype([("id", "i8"), ("cell", "i8"), *SUMMARY.descr]))
        self._read = int(new["id"].max(initial=self._read))
        new = new[np.argsort(new["cell"], kind="stable")]
        for id_, old in self._summaries.items():
            first, end = np.searchsorted(new["cell"], [id_, id_ + 1])
            if end > first:
                self._summaries[id_] = np.concatenate([old, new[_FIELDS][first:end].astype(SUMMARY)])
        checks, cells = self._checks(), zip(self.cells, self.ids, strict=True)
        return [self._runs(cell.recipe, self._summaries[id_]).with_checks(checks.get(id_)) for cell, id_ in cells]

    def runs(self, index: int) -> Runs:
        """One cell's runs in full."""
        recipe = self.cells[index].recipe
        with self._connect() as db:
            wanted = schema.columns(db, [*_FIELDS, *schema.ARRAYS])
            rows = db.execute(
                f"SELECT {wanted} FROM runs JOIN details USING (id) WHERE cell = ? ORDER BY run", [self.ids[index]]
            )
            table = np.fromiter(map(_row, rows), row_type(recipe))
        checks = self._checks().get(self.ids[index]) if recipe.function else None
        return self._runs(recipe.replace(runs=max(len(table), 1)), table).with_checks(checks)

    def _runs(self, recipe: Recipe, table: Rows) -> Runs:
        planned = self.planned and len(table) == self.plan.runs
        version, platform = self.origin
        return Runs(recipe, table, planned, source_of(recipe, Attachments(self.bits)).cycle, version, platform)

    def _check_format(self) -> None:
        """Without taking a lock or mending anything, so that somebody else's file stays untouched."""
        if not self.path.is_file():
            raise InputError(f"The study {self.name} {'is not a file' if self.path.exists() else 'does not exist'}.")
        application = version = 0
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?immutable=1", uri=True)) as db,
        ):
            db.execute("PRAGMA writable_schema = ON")  # lets the header be read while a write is half done
            application, version = (
                db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
            )
        if application != schema.APPLICATION:
            raise InputError(
                f"{self.name} is not a swarmlens study{'' if os.access(self.path, os.R_OK) else ' that can be read'}."
            )
        if version > schema.VERSION:
            raise InputError(f"The study {self.name} has format {version}, and needs a newer swarmlens.")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=rw", 60, uri=True)) as db, db:
                db.executescript("PRAGMA trusted_schema = OFF; BEGIN")
                yield db
        except InputError:
            raise
        except sqlite3.OperationalError as error:
            raise InputError(
                f"The study {self.name} cannot be used now ({error}); the runs stored so far are kept."
            ) from None
        except (sqlite3.Error, ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"The study {self.name} is damaged: {error}.") from None


def _joined(old: str, new: str) -> str:
    return old if new in old.split(" and ") else f"{old} and {new}"


def _row(stored: tuple[Any, ...]) -> tuple[Any, ...]:
    blobs = zip(stored[len(_FIELDS) :], schema.ARRAYS.values(), strict=True)
    return *stored[: len(_FIELDS)], *(UNKNOWN if blob is None else np.frombuffer(blob, kind) for blob, kind in blobs)
