"""A study's tables. A new file is made in format 1 and migrated, as an old one is before it is written to."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from swarmlens.randomness.bit_files import BitFile
from swarmlens.recipes.fields import SETTINGS
from swarmlens.results.runs import UNKNOWN
from swarmlens.studies.axes import NamedValue
from swarmlens.studies.plan import Plan

APPLICATION, VERSION = int.from_bytes(b"swlz"), 2
FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = 1;
CREATE TABLE plan (base TEXT, axes TEXT, runs INTEGER, planned INTEGER, version TEXT, platform TEXT);
CREATE TABLE cells (id INTEGER PRIMARY KEY, key TEXT UNIQUE, recipe TEXT);
CREATE TABLE bits (sha256 TEXT PRIMARY KEY, count INTEGER, packed BLOB);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, cell INTEGER REFERENCES cells, run INTEGER,
    best REAL, evaluations INTEGER, first_hit INTEGER, draws INTEGER, status INTEGER, UNIQUE (cell, run));
CREATE TABLE details (id INTEGER PRIMARY KEY REFERENCES runs, position BLOB, curve BLOB);
"""
_TO_FORMAT_2 = (
    "ALTER TABLE plan ADD numpy_draws INTEGER",
    "ALTER TABLE cells ADD checkpoints TEXT",
    f"ALTER TABLE runs ADD clamped INTEGER DEFAULT {UNKNOWN}",
    "ALTER TABLE details ADD hits BLOB",
    "CREATE TABLE IF NOT EXISTS checks (cell INTEGER PRIMARY KEY REFERENCES cells, found TEXT)",
    "PRAGMA user_version = 2",
)
ARRAYS = {"position": "<f8", "curve": "<f8", "hits": "<i4"}


def is_current(db: sqlite3.Connection) -> bool:
    return bool(db.execute("PRAGMA user_version").fetchone()[0] == VERSION)


def columns(db: sqlite3.Connection, names: Iterable[str]) -> str:
    """To select. Format 1 is read as it is, without what it lacks."""
    lacking = {} if is_current(db) else {"clamped": str(UNKNOWN), "hits": "NULL"}
    return ", ".join(lacking.get(name, name) for name in names)


def read_plan(db: sqlite3.Connection) -> tuple[Plan, bool, tuple[str, str]]:
    """Also whether its count was planned, and the versions and platforms that made its runs."""
    base, axes, runs, planned, version, platform, *numpy_draws = db.execute("SELECT * FROM plan").fetchone()
    numpy = bool(numpy_draws[0]) if numpy_draws else "optimiser_code" in json.loads(base)
    return deserialise_plan(base, axes, runs, numpy), bool(planned), (str(version), str(platform))


def serialise_plan(plan: Plan) -> tuple[str, str, int, bool]:
    return json.dumps(plan.base), json.dumps(plan.axes, default=asdict), plan.runs, plan.numpy_draws


def deserialise_plan(base: str, axes: str, runs: int, numpy_draws: bool) -> Plan:
    vary = {name: [_value(each) for each in values] for name, values in json.loads(axes).items()}
    return Plan.from_settings(json.loads(base) | {"runs": runs}, vary, numpy_draws=numpy_draws)


def _value(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    settings = {name: SETTINGS[name].validate(value) for name, value in stored["settings"].items()}
    return NamedValue(str(stored["name"]), settings, stored["takes"])


def write_plan(db: sqlite3.Connection, plan: Plan, bits: BitFile | None, planned: bool, origin: Iterable[str]) -> None:
    db.execute("DELETE FROM plan")  # the first write, which begins the transaction
    for step in () if is_current(db) else _TO_FORMAT_2:
        db.execute(step)
    db.execute(
        "INSERT INTO plan VALUES (?, ?, ?, ?, ?, ?, ?)",
        [*serialise_plan(plan)[:3], planned, *origin, plan.numpy_draws],
    )
    db.executemany(
        "INSERT INTO cells (key, recipe, checkpoints) VALUES (?, ?, ?) "
        "ON CONFLICT (key) DO UPDATE SET recipe = excluded.recipe, checkpoints = excluded.checkpoints",
        [(cell.key, json.dumps(cell.recipe.to_dict()), str(cell.recipe.checkpoints.tolist())) for cell in plan.cells],
    )
    if bits:
        db.execute("INSERT OR IGNORE INTO bits VALUES (?, ?, ?)", [bits.sha256, bits.count, bits.words.tobytes()])


def read_bits(db: sqlite3.Connection) -> BitFile | None:
    for count, packed in db.execute("SELECT count, packed FROM bits"):
        return BitFile.from_digits(np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")[:count])
    return None
