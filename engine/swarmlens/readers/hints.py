"""What a user can say about how files are to be read, and how names are compared."""

import dataclasses
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.settings import Setting, setting_field
from swarmlens.base.wording import join_words

ROLES = ("algorithm", "problem", "run", "step", "metric", "value", "ignore")  # those that a single column can have

# The parts that any file can have, with the roles that each can take. Any other name of a part is a column's.
_ROLES_OF_NAMES = ("algorithm", "problem", "run", "step", "metric", "ignore")
ROLES_BY_PLACE = {
    "folder": _ROLES_OF_NAMES,
    "file": _ROLES_OF_NAMES,
    "sheet": _ROLES_OF_NAMES,
    "rows": ("algorithm", "problem", "run", "step", "trial"),
    "columns": _ROLES_OF_NAMES,
    "subcolumns": _ROLES_OF_NAMES,  # a second row of names, or the endings of names such as PSO_hill and DE_hill
}
PLACES = tuple(ROLES_BY_PLACE)
_ROLE_OR_REST = re.compile(r"(.*?)=\s*(\w*)\s*(?:,|$)|.+")  # a column's name may hold commas
_MAX_NAMED_CHOICES = 12


class NamedLayout(NamedTuple):
    """A value of the hint `layout`, which is a short way to state the roles of the columns and the rows."""

    words: str
    columns: str
    rows: str | None = None


LAYOUTS = {
    "columns": NamedLayout("a column an algorithm", "algorithm"),
    "long": NamedLayout("a row a run, with an algorithm column", "metric"),
    "problems": NamedLayout("a row a problem, a column an algorithm", "algorithm", "problem"),
    "algorithms": NamedLayout("a row an algorithm, a column a problem", "problem", "algorithm"),
    "rows": NamedLayout("a row an algorithm, a column a run", "run", "algorithm"),
    "runs-across": NamedLayout("checkpoints down, runs across (CEC)", "run", "step"),
    "runs-down": NamedLayout("runs down, checkpoints across (CEC)", "step", "run"),
}


@dataclass(frozen=True)
class Hints:
    """What the user says about some files. Whatever is not set is worked out from the files."""

    # fmt: off
    layout: str | None = setting_field(
        None, "Layout", "How the table is arranged.",
        "choice", choices={name: layout.words for name, layout in LAYOUTS.items()}, unset="auto")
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
        "folder, file, sheet, rows, columns, subcolumns, and any column by its name. The roles are algorithm, problem, "
        "run and step; or trial, metric, value and ignore.", "text", 0, 5_000, unset="auto")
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
        roles = {}
        if self.layout:
            layout = LAYOUTS[self.layout]
            roles = {place: role for place, role in (("columns", layout.columns), ("rows", layout.rows)) if role}
        for item in _ROLE_OR_REST.finditer(self.roles or ""):
            name = fold(item[1] or "")
            part = next((place for place in PLACES if name.removesuffix("s") == place.removesuffix("s")), name)
            role = (item[2] or "").lower().removesuffix("s")
            allowed = ROLES_BY_PLACE.get(part, ROLES)
            if not part or role not in allowed:
                raise InputError(
                    f"Give a role as PART=ROLE, with one of {', '.join(allowed)}, not {quote_value(item[0])}."
                )
            roles[part] = role
        return roles

    @property
    def for_opening(self) -> tuple[object, ...]:
        """All that bears on which tables are found in the files, as opposed to what their parts stand for."""
        about_tables = (self.decimal, self.header, self.last_rows, self.ignore, self.pattern, self.runs)
        about_own_runs = (self.algorithm_column, self.problem_columns)
        return (*about_tables, *about_own_runs, self.stated.get("rows"), "sheet" in self.stated)

    def with_roles(self, more: str) -> str:
        """Return the hint `roles` with more items added. An item that would come twice keeps its last place."""
        items = [
            item[0].removesuffix(",") for text in (self.roles, more) for item in _ROLE_OR_REST.finditer(text or "")
        ]
        return ",".join(item for index, item in enumerate(items) if item not in items[index + 1 :])

    def __post_init__(self) -> None:
        if isinstance(given := cast(object, self.roles), Mapping):
            object.__setattr__(self, "roles", ",".join(f"{part}={role}" for part, role in given.items()))
        for name, setting in HINTS.items():
            object.__setattr__(self, name, setting.validate(getattr(self, name)))
        self.stated  # noqa: B018 (checks them)


HINTS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in dataclasses.fields(Hints)}


def tidy(name: str) -> str:
    """Return a name in the form in which it is compared. Spacing and the Unicode form make no difference."""
    return " ".join(unicodedata.normalize("NFKC", name).split())


def fold(name: str) -> str:
    """Return a name in the form in which it is compared if case makes no difference either."""
    return tidy(name).casefold()


def is_listed(name: str, listed: str | None) -> bool:
    """Say whether a name is in a list with commas between its items. A name may itself hold commas."""
    return bool(name and listed and f",{_fold_items(name)}," in f",{_fold_items(listed)},")


def _fold_items(text: str) -> str:
    return ",".join(map(fold, text.split(",")))


def match_name(name: str, known: Sequence[str], what: str) -> str:
    """Return the known name that the user means, or refuse. `what` says what kind of thing it names."""
    found = [other for other in known if other == name] or [other for other in known if fold(other) == fold(name)]
    if not found:
        choices = join_words([quote_value(other) for other in known[:_MAX_NAMED_CHOICES]])
        raise InputError(f"There is no {what} called {quote_value(name)}: there are {choices}.")
    return found[0]
