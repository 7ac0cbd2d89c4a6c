"""What a user can say about a file, and the question that is asked where a file is ambiguous."""

import dataclasses
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting, declare

LAYOUTS = {
    "columns": "a column an algorithm",
    "long": "a row a run, with an algorithm column",
    "problems": "a row a problem, a column an algorithm",
    "algorithms": "a row an algorithm, a column a problem",
    "rows": "a row an algorithm, a column a run",
    "runs-across": "checkpoints down, runs across (CEC)",
    "runs-down": "runs down, checkpoints across (CEC)",
}


@dataclass(frozen=True)
class Hints:
    """Each is worked out from the file unless set."""

    # fmt: off
    layout: str | None = declare(
        None, "Layout", "How the table is arranged.", "choice", choices=LAYOUTS, unset="auto")
    decimal: str | None = declare(
        None, "Decimal mark", "What stands before the decimals.",
        "choice", choices={"point": "point", "comma": "comma"}, unset="auto")
    header: str | None = declare(
        None, "Names in the first row", "Whether the table's first row holds names.",
        "choice", choices={"yes": "yes", "no": "no"}, unset="auto", noun="header")
    metric: str | None = declare(
        None, "Metric", "The metric or column to compare. Different ones are never pooled.",
        "text", 0, 300, unset="auto")
    algorithm_column: str | None = declare(
        None, "Algorithm column", "The column that names the algorithm.", "text", 0, 300, unset="auto")
    problem_columns: str | None = declare(
        None, "Problem columns", "The columns that name the problem, with commas between them, or none.",
        "text", 0, 1_000, unset="auto")
    ignore: str | None = declare(
        None, "Leave out", "Columns, algorithms, problems or sheets to leave out, with commas between them.",
        "text", 0, 5_000, unset="auto", noun="list to leave out")
    last_rows: int | None = declare(
        None, "Summary rows", "How many unlabelled rows at the end are summaries, and not runs.",
        "integer", 0, 100, unset="auto")
    parts: str | None = declare(
        None, "Files and sheets", "What it means when several hold the same algorithm.",
        "choice", choices={"problems": "each is a problem", "runs": "more runs of the same"}, unset="auto")
    # fmt: on

    def __post_init__(self) -> None:
        for name, setting in HINTS.items():
            object.__setattr__(self, name, setting.check(getattr(self, name)))


HINTS: dict[str, Setting] = {field.name: field.metadata["setting"] for field in dataclasses.fields(Hints)}


class Ambiguous(InputError):
    """Any of the answers, as the value of this hint, settles it."""

    def __init__(self, cause: str, hint: str, answers: Sequence[str]) -> None:
        self.cause, self.hint, self.answers = cause, hint, list(answers)[:20]
        super().__init__(f"{cause}: say which with --{hint.replace('_', '-')} {' or '.join(map(repr, self.answers))}.")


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
