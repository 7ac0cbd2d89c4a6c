"""A table's layout: which column names the algorithm, which hold results, and which name the problem."""

from collections.abc import Callable

import numpy as np

from swarmlens.base.errors import InputError, quoted
from swarmlens.base.wording import listing
from swarmlens.readers import names
from swarmlens.readers.grid import EMPTY
from swarmlens.readers.hints import Ambiguous, Hints, fold, tidy
from swarmlens.readers.records import Records
from swarmlens.readers.roles import PROBLEM, Roles

_NUMBERING = ("run", "step", "seed")
_USED = (*_NUMBERING, "budget", "evaluations", "target", "tolerance", "generator", "word_size", "metric")


class Columns:
    """The three are decided in that order. Where a table allows two answers, the user is asked."""

    def __init__(self, table: Records, hints: Hints) -> None:
        self._table, self._hints, self._where = table, hints, table.grid.where
        self.roles = Roles(table, hints)
        self.followed = False  # whether runs had a row for each step
        self.algorithm = self._algorithm()
        self.values, self.layout = self._values()
        self.problem = self._problem()
        if not self.values:
            raise InputError(f"{self._where} has no column of results.")
        self._check_headings()

    def unused(self) -> list[int]:
        taken = (self.algorithm, *self.values, *self.problem)
        return [column for column, role in self.roles.items() if column not in taken and role not in _USED]

    def left_out(self) -> list[str]:
        told = {"as numbering the runs": self.roles.having(*_NUMBERING), "as no result to compare": self.unused()}
        said = [
            f"{listing([quoted(self._table.name(column)) for column in found[:8]])}, {why}"
            for why, found in told.items()
            if found
        ]
        return said + ["all but the last row of each run"] * self.followed

    def heading(self, column: int, algorithm: str, problem: str) -> tuple[str, str]:
        """The algorithm and the problem of a column of results."""
        name, group = self._table.name(column), self._table.groups[column] if self._table.groups else ""
        if self.layout == "algorithms":
            return algorithm, f"{problem} {name}".strip()
        if group and (names.is_mean(name) or self.roles[column] == "value"):
            return group, problem
        if group and names.is_problem(name):
            name, group = group, name
        elif group and not names.is_problem(group):
            raise InputError(
                f"{self._where} has two rows of names, and neither is known to name problems: use a row a run."
            )
        return name, f"{problem} {group}".strip()

    def _check_headings(self) -> None:
        headings = [tidy(" ".join(self.heading(column, "", ""))) for column in self.values]
        if self.layout != "rows" and len(set(headings)) < len(headings):
            twice = self._table.name(next(each for at, each in enumerate(self.values) if headings[at] in headings[:at]))
            raise InputError(f"{self._where} has two columns called {quoted(twice)}: give each its own name.")

    def _named(self, columns: list[int], test: Callable[[str], bool]) -> list[int]:
        return [column for column in columns if test(self._table.name(column))]

    # The algorithm

    def _algorithm(self) -> int | None:
        table, layout = self._table, self._hints.layout
        if layout in ("columns", "problems"):
            return None
        found = self.roles.having("algorithm")
        if len(found) > 1:
            found = [column for column in found if table.distinct(column) > 1] or found[:1]
        found = found or self._unnamed_algorithms()
        if len(found) > 1:
            cause = f"In {self._where}, several columns may name the algorithm"
            raise Ambiguous(cause, "algorithm_column", list(map(table.name, found)))
        if layout in ("algorithms", "rows") and not found:
            raise InputError(f"{self._where} has no column that names the algorithms.")
        return found[0] if found else None

    def _unnamed_algorithms(self) -> list[int]:
        """Columns of words may name them, if the columns of results do not."""
        table, words, results = self._table, self.roles.unknown_words, self.roles.possible_results
        repeated = [column for column in words if table.distinct(column) < len(table)]
        a_row_a_run = repeated and (len(results) == 1 or self.roles.having("value"))
        numbered = self._named(results, lambda name: names.is_run(name) or names.is_problem(name) or name.isdigit())
        a_row_an_algorithm = len(results) > 1 and (table.names is None or numbered == results)
        if not (self._hints.layout or a_row_a_run or a_row_an_algorithm):
            return []
        found = [column for column in repeated or words if not table.all_labels(column, names.is_problem)]
        return found or (words if self._hints.layout else [])

    # The results

    def _values(self) -> tuple[list[int], str]:
        """The columns of results, and the layout that they make."""
        table, hints, results = self._table, self._hints, self.roles.possible_results
        if table.groups:
            return self._named(results, names.is_mean) or self.roles.having("value") or results, "columns"
        if self.algorithm is None and len(results) > 2:  # without a last column that sums up the others
            results = self._named(results, lambda name: " " in name or not names.is_summary(name)) or results
        metrics = self._metrics(results)
        chosen = self._named(self.roles.numeric, lambda name: fold(name) == fold(hints.metric or ""))
        if chosen and not self.roles.having("metric"):
            return chosen, "long"
        if hints.layout == "long":
            return metrics or results, "long"
        if table.names is None and len(results) == 1:
            return results, "long"
        if self.algorithm is None and (hints.layout or not metrics):
            return results, self._layout_of_algorithm_columns(results)
        if hints.layout:
            return results, hints.layout
        if metrics or len(results) < 2 or self.algorithm is None:
            return metrics or results, "long"
        return self._values_beside_algorithm(results, self.algorithm)

    def _metrics(self, results: list[int]) -> list[int]:
        """Those whose names say what they measure. Of a paper's summaries, a typical one, and never the best run."""
        letters = () if self.algorithm is None else ("f", "y")
        lettered = self._named(results, lambda name: names.plain(name) in letters)
        metrics = [column for column in results if self.roles[column] == "value" or column in lettered]
        medians = self._named(results, lambda name: names.plain(name) == "median")
        typical = self._named(results, names.is_mean) or medians
        return typical if typical and (metrics or self.algorithm is not None) else metrics

    def _layout_of_algorithm_columns(self, results: list[int]) -> str:
        if not self._hints.problem_columns:
            self._check_blocks(results)
        labels = self.roles.having(*PROBLEM) or self.roles.unknown_words
        return "problems" if labels and self._table.distinct(*labels) == len(self._table) else "columns"

    def _check_blocks(self, results: list[int]) -> None:
        """Leading columns that stay the same over equal blocks of rows may well be a problem's parameters."""
        for size in range(min(len(results) - 2, 3), 0, -1):
            keys = self._table.grid.values[:, results[:size]]
            counts = np.unique(keys, axis=0, return_counts=True)[1]
            blocks = 1 + np.count_nonzero((keys[1:] != keys[:-1]).any(axis=1))
            varied = (keys != keys[0]).any(axis=0).all() and not (keys == 0).any()
            if varied and blocks == len(counts) > 1 and counts.min() == counts.max() > 2:
                listed = self._table.spell([*self.roles.having(*PROBLEM), *results[:size]])
                cause = f"In {self._where}, {quoted(listed)} may name the problem, or hold results"
                raise Ambiguous(cause, "problem_columns", [listed, "none"])

    def _values_beside_algorithm(self, results: list[int], algorithm: int) -> tuple[list[int], str]:
        """Several columns beside the algorithm's are problems, runs or metrics."""
        table = self._table
        if not (plain := self._named(results, lambda name: not names.is_summary(name))):
            return results, "long"
        headings = list(map(table.name, plain))
        if all(map(names.is_problem, headings)):
            return plain, "algorithms"
        counted = headings == [str(n + (headings[0] == "1")) for n in range(len(headings))]
        if table.names is None or counted or all(map(names.is_run, headings)):
            return plain, "rows"
        if table.distinct(algorithm) == len(table):
            cause = f"In {self._where}, the columns may be problems, runs or different metrics"
            raise Ambiguous(cause, "layout", ["algorithms", "rows", "long"])
        return plain, "long"

    # The problem

    def _problem(self) -> list[int]:
        roles = self.roles
        found = [column for column in roles.having(*PROBLEM) if column not in self.values]
        if self._hints.problem_columns:
            return found
        instance = roles.one("instance")
        if instance is not None and instance in roles.numeric and roles.having("problem") and not roles.having("run"):
            found.remove(instance)  # as in COCO, where a problem's instances are its runs
            roles[instance] = "run"
        for column in roles.unknown_words:
            if column != self.algorithm and self._names_the_problem(column, found):
                found.append(column)
        return sorted(found, key=lambda column: roles[column] == "dimension")

    def _names_the_problem(self, column: int, found: list[int]) -> bool:
        """Whether a column of words does, or is only a remark."""
        table, empty = self._table, self._table.grid.kinds[:, column] == EMPTY
        if table.distinct(column) < 2 or (empty[0] and empty.mean() > 0.5):
            return False
        if not found and self.algorithm is None and self.values and column < self.values[0]:
            return True
        keys = found if self.algorithm is None else [*found, self.algorithm]
        if table.distinct(*keys, column) == table.distinct(*keys):
            return False
        if table.all_labels(column, names.is_problem):
            return True
        if 2 * table.distinct(column) <= len(table):
            cause = f"In {self._where}, {quoted(table.name(column))} may be part of the problem, or only a remark"
            raise Ambiguous(cause, "problem_columns", [table.spell([*found, column]), table.spell(found) or "none"])
        return False
