"""What each column of a table holds, as far as its name, its cells and the user's hints say.

A role is one of those in `names.py`. None is a column of which nothing is known: results, or labels of some kind.
"""

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers import numbers, vocabulary
from swarmlens.readers.hints import Hints, fold, is_listed
from swarmlens.readers.table.grid import EMPTY
from swarmlens.readers.table.table import Table

PROBLEM = ("problem", "instance", "dimension")
_COUNTS = ("run", "step", "evaluations", "seed", "algorithm", "problem")  # as numbers, these are whole
# So many stand behind a mean. Before the mean, n is a dimension.
_RUNS_BEHIND = ("n", "runs", "nruns", "numruns", "trials", "repetitions", "count")
# These are also names of algorithms.
_LETTERS = {"d": "dimension", "n": "dimension", "f": "problem", "i": "run"}


class Roles(dict[int, str | None]):
    """By column, from left to right, without the empty ones."""

    def __init__(self, table: Table, hints: Hints) -> None:
        self._table = table
        self._filled = [column for column in range(table.width) if (table.grid.kinds[:, column] != EMPTY).any()]
        self.numeric = list(filter(table.is_numeric, self._filled))
        for column in self._filled:
            name = table.names[column] if table.names else ""
            if is_listed(table.name(column), hints.ignore):
                self[column] = "other"
            else:
                self[column] = (self._of_numbers if column in self.numeric else self._of_words)(column, name)
        self.update(dict.fromkeys(self._references(), "other"))
        if hints.algorithm_column:
            self._appoint(hints.algorithm_column, ("algorithm",))
        if hints.problem_columns:
            self._appoint(hints.problem_columns, PROBLEM)
        self.stated = {column: role for column in self if (role := hints.stated.get(fold(table.name(column))))}
        for column, role in self.items():
            if role in ("algorithm", "step") and role in self.stated.values():
                self[column] = None if column in self.numeric else "other"
        self.update({column: role.replace("ignore", "other") for column, role in self.stated.items()})
        self.down = down = hints.stated.get("rows") or ("problem" if self._sums_up_problems else None)
        if down == "problem" and not self.having("problem", "instance") and not self.unknown_words:
            if (run := self.one("run", "step")) is not None:
                self[run] = "problem"
        elif down in (None, "step") and not self.having("step") and (step := self._counts_steps()) is not None:
            self[step] = "step"

    def _references(self) -> list[int]:
        """The optimum or the best of a row, beside a column for each of several algorithms."""
        table, results = self._table, self.possible_results
        found = [column for column in results if vocabulary.is_reference(table.name(column))]
        others = [column for column in results if column not in found and not vocabulary.is_summary(table.name(column))]
        if not found or len(others) < 2 or self.having("algorithm", "step") or any(self[each] for each in others):
            return []
        values = table.grid.values
        extreme = any(np.array_equal(values[:, found[0]], best(values[:, others], axis=1)) for best in (np.min, np.max))
        a_row_a_problem = any(table.distinct(each) == len(table) for each in self.having(*PROBLEM) + self.unknown_words)
        return found * (extreme or a_row_a_problem or any(vocabulary.is_algorithm(table.name(each)) for each in others))

    @property
    def _sums_up_problems(self) -> bool:
        """A paper's table, whose rows have at most a number."""
        table = self._table
        if self.unknown_words or self.having("algorithm", "problem", "instance", "seed", "step") or len(table) < 2:
            return False
        spreads = (numbers.printed(table.grid.text[0, column], table.grid.mark) for column in self.possible_results)
        return any(spreads) and not self.counts_runs

    @property
    def counts_runs(self) -> bool:
        """Whether a column does so by its name, as Run or Trial does, and No. does not."""
        return any(vocabulary.is_run(f"{self._table.name(column)} 1") for column in self.having("run"))

    def _counts_steps(self) -> int | None:
        """A column of no known name that counts upwards, perhaps again and again, while all results fall."""
        table = self._table
        unnamed = [column for column in self.having("run") if table.names and not table.names[column]]
        columns = [*unnamed[:1], *self.possible_results]
        labels = table.grid.text[:, [column for column in self._filled if column not in self.numeric]]
        same_labels = ((labels[1:] == labels[:-1]) | (labels[1:] == "")).all(axis=1)
        for step in [*columns[:1], *(last for last in columns[-1:] if not _has_fractions(table.grid.values[:, last]))]:
            with np.errstate(invalid="ignore"):  # two infinite values in a row have no difference
                rising = np.diff(table.grid.values[:, step]) > 0
                changes = np.diff(table.grid.values[:, [each for each in columns if each != step]], axis=0)[rising]
            counts = len(table) > 2 and same_labels[rising].all() and rising.sum() > 0.6 * len(rising)
            if counts and not (changes > 0).any() and np.count_nonzero(changes < 0) >= 10 and step not in self.stated:
                return step
        return None

    def having(self, *roles: str | None) -> list[int]:
        return [column for column, role in self.items() if role in roles]

    def one(self, *roles: str) -> int | None:
        """Of the first role that a column has. Of several, the last: a frame's index comes before its run column."""
        return next((found[-1] for role in roles if (found := self.having(role))), None)

    @property
    def unknown_words(self) -> list[int]:
        return [column for column in self.having(None) if column not in self.numeric]

    @property
    def possible_results(self) -> list[int]:
        return [column for column in self.having(None, "value") if column in self.numeric]

    def _of_words(self, column: int, name: str) -> str | None:
        role = vocabulary.role(name) if name else None
        if role in (None, "run") and self._table.all_labels(column, vocabulary.is_run):
            return "run"
        if vocabulary.plain(name) == "f":
            return "problem"
        return None if name.lower() in ("id", "no", "result") else role

    def _of_numbers(self, column: int, name: str) -> str | None:
        table, role = self._table, vocabulary.role(name) if name else None
        values = table.grid.values[:, column]
        counts_runs = vocabulary.plain(name) in _RUNS_BEHIND and any(
            map(vocabulary.is_mean, (table.names or ())[: column if len(name) == 1 else None])
        )
        if (counts_runs and any(map(vocabulary.is_spread, table.names or ()))) or (
            vocabulary.plain(name) in _RUNS_BEHIND[1:] and len(set(values)) == 1 < len(values)
        ):
            return "runs"
        whole = bool(np.isfinite(values).any()) and not _has_fractions(values)
        if role in _COUNTS and not whole:
            return "value" if vocabulary.plain(name) == "fun" else None  # SciPy's name for it
        if role == "algorithm" and 2 * len(set(values)) > len(values):  # an algorithm called Heuristic, say
            return None
        if role or table.groups:
            return role
        if not whole or any(self[other] is None for other in self.numeric if other < column):
            return None  # what follows is only for whole numbers to the left of all results
        all_numeric = len(self.numeric) == len(self._filled)
        if vocabulary.plain(name) == "m" and not all_numeric:  # the number of objectives, beside a problem's name
            return "dimension"
        if vocabulary.plain(name) in _LETTERS and len(self.numeric) > 1 + all_numeric:
            return _LETTERS[vocabulary.plain(name)]
        return "run" if (table.names and not name) or self._numbers_the_runs(column, all_numeric) else None

    def _numbers_the_runs(self, column: int, all_numeric: bool) -> bool:
        """Results may be 1, 2, 3 as well, so the rest of the table must look different."""
        table, values = self._table, self._table.grid.values[:, column]
        counts_up = set(np.diff(values)) <= {1, *(values[0] - values)}  # and may start again
        others = sum(other > column for other in self.numeric)
        if not (others and len(values) > 2 and values[0] in (0, 1) and values.max() > 1 and counts_up):
            return False
        fractions = _has_fractions(table.grid.values[:, column + 1 :])
        return fractions and others > 1 if table.names else fractions or not all_numeric

    def _appoint(self, listed: str, roles: tuple[str, ...]) -> None:
        """The listed columns get one of these roles, the first unless they have another. The rest lose theirs."""
        name = self._table.name
        chosen = [column for column in self if is_listed(name(column), listed)]
        found = sum(1 + name(column).count(",") for column in chosen)
        if fold(listed) != "none" and found < len(listed.split(",")):
            known = join_words([quote_value(name(column)) for column in self._filled[:12]])
            raise InputError(f"{self._table.grid.where} has no column {quote_value(listed)}: it has {known}.")
        for column, role in self.items():
            if column in chosen and role not in roles:
                self[column] = roles[0]
            elif column not in chosen and role in roles:
                self[column] = None if column in self.numeric else "other"


def _has_fractions(values: Floats) -> bool:
    return bool((values[np.isfinite(values)] % 1).any())
