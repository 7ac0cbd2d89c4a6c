"""What a user can say about a file, and the question that is asked where a file is ambiguous."""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.settings import Setting, setting_field

ROLES = ("algorithm", "problem", "run", "step", "metric", "value", "ignore")
PLACES = ("folder", "file", "sheet", "rows", "columns")  # any other name is a column's
LAYOUTS = {  # in words, and the roles of the columns' names and of the rows
    "columns": ("a column an algorithm", "algorithm", None),
    "long": ("a row a run, with an algorithm column", "metric", None),
    "problems": ("a row a problem, a column an algorithm", "algorithm", "problem"),
    "algorithms": ("a row an algorithm, a column a problem", "problem", "algorithm"),
    "rows": ("a row an algorithm, a column a run", "run", "algorithm"),
    "runs-across": ("checkpoints down, runs across (CEC)", "run", "step"),
    "runs-down": ("runs down, checkpoints across (CEC)", "step", "run"),
}


@dataclass(frozen=True)
class Hints:
    """Each is worked out from the file unless set."""

    # fmt: off
    layout: str | None = setting_field(
        None, "Layout", "How the table is arranged.",
        "choice", choices={name: each[0] for name, each in LAYOUTS.items()}, unset="auto")
    decimal: str | None = setting_field(
        None, "Decimal mark", "What stands before the decimals.",
        "choice", choices={"point": "point", "comma": "comma"}, unset="auto")
    header: str | None = setting_field(
        None, "Names in the first row", "Whether the table's first row holds names.",
        "choice", choices={"yes": "yes", "no": "no"}, unset="auto", noun="header")
    metric: str | None = setting_field(
        None, "Metric", "The metric or column to compare. Different ones are never pooled.",
        "text", 0, 300, unset="auto")
    algorithm_column: str | None = setting_field(
        None, "Algorithm column", "The column that names the algorithm.", "text", 0, 300, unset="auto")
    problem_columns: str | None = setting_field(
        None, "Problem columns", "The columns that name the problem, with commas between them, or none.",
        "text", 0, 1_000, unset="auto")
    ignore: str | None = setting_field(
        None, "Leave out", "Columns, algorithms, problems or sheets to leave out, with commas between them.",
        "text", 0, 5_000, unset="auto", noun="list to leave out")
    last_rows: int | None = setting_field(
        None, "Summary rows", "How many unlabelled rows at the end are summaries, and not runs.",
        "integer", 0, 100, unset="auto")
    parts: str | None = setting_field(
        None, "Files and sheets", "What it means when several hold the same algorithm.",
        "choice", choices={"problems": "each is a problem", "runs": "more runs of the same"}, unset="auto")
    roles: str | None = setting_field(
        None, "Roles", "What each part stands for, as in file=algorithm,columns=problem,rows=run. The parts are "
        "folder, file, sheet, rows, columns, and any column by its name. The roles are algorithm, problem, run and "
        "step; or metric, value and ignore.", "text", 0, 5_000, unset="auto")
    pattern: str | None = setting_field(
        None, "Pattern of paths", "What the files' paths say, as in {algorithm}/{problem}_convergence.csv. It may "
        "also hold {run}, {step} and *.", "text", 0, 300, unset="auto", noun="pattern")
    runs: int | None = setting_field(
        None, "Runs behind each mean", "How many runs a printed mean and standard deviation come from.",
        "integer", 2, 10**9, unset="auto", noun="number of runs")
    # fmt: on

    @cached_property
    def stated(self) -> dict[str, str]:
        """The roles that the user has given, by part. A column's name is folded."""
        _, across, down = LAYOUTS.get(self.layout or "", ("", None, None))
        found = {place: role for place, role in (("columns", across), ("rows", down)) if role}
        for spelt in re.finditer(r"(.*?)=\s*(\w*)\s*(?:,|$)|.+", self.roles or ""):
            part, role = fold(spelt[1] or ""), (spelt[2] or "").lower().removesuffix("s")
            part = next((place for place in PLACES if part.removesuffix("s") == place.removesuffix("s")), part)
            allowed = (
                ROLES[:4]
                if part == "rows"
                else (*ROLES[:5], *["ignore"] * (part != "columns"))
                if part in PLACES
                else ROLES
            )
            if not part or role not in allowed:
                raise InputError(
                    f"Give a role as PART=ROLE, with one of {', '.join(allowed)}, not {quote_value(spelt[0])}."
                )
            found[part] = role
        return found

    def with_roles(self, more: str) -> str:
        return f"{self.roles},{more}" if self.roles else more

    def __post_init__(self) -> None:
        if isinstance(given := cast(object, self.roles), Mapping):
            object.__setattr__(self, "roles", ",".join(f"{part}={role}" for part, role in given.items()))
        for name, setting in HINTS.items():
            object.__setattr__(self, name, setting.validate(getattr(self, name)))
        self.stated  # noqa: B018 (checks them)


HINTS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in dataclasses.fields(Hints)}


def tidy(name: str) -> str:
    """Names that differ only in spacing or Unicode form are the same name."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def fold(name: str) -> str:
    """And so are those that differ in case, except for algorithms that meet: jDE is not JDE."""
    return tidy(name).casefold()


def is_listed(name: str, listed: str | None) -> bool:
    """A name may itself hold commas."""
    return bool(name and listed and f",{_tight(name)}," in f",{_tight(listed)},")


def _tight(text: str) -> str:
    return ",".join(map(fold, text.split(",")))
