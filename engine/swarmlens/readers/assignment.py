"""Which role each part of a table has: its columns of labels, the names of its columns of results, and its rows.

The user's word comes first. The rest is guessed, and where two readings remain, the user is asked.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import scipy

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers import vocabulary
from swarmlens.readers.hints import Hints, fold, tidy
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.roles import PROBLEM, Roles
from swarmlens.readers.table.grid import EMPTY
from swarmlens.readers.table.table import Table

_NUMBERING = ("run", "step", "seed")
_FACTS = ("budget", "evaluations", "target", "tolerance", "generator", "word_size", "metric", "runs", "instances")


class Assignment:
    def __init__(self, table: Table, hints: Hints) -> None:
        self._table, self._hints, self._where = table, hints, table.grid.where
        self.roles, self._across = Roles(table, hints), hints.stated.get("columns")
        self.down = self.roles.down
        self.algorithm = self._algorithm()
        self.values, self.across = self._values()  # the columns of results, and the role of their names
        if not self.values:
            raise InputError(f"{self._where} has no column of results.")
        self.problem = self._problem()
        self.spreads = {column: found for column in self.values if (found := self._spread_of(column)) is not None}
        self._check_headings()
        for column in self.unused():
            if self.roles[column] is None:
                self.check_pooled(column)

    def unused(self) -> list[int]:
        taken = (*self.algorithm, *self.values, *self.problem, *self.spreads.values())
        return [
            column for column, role in self.roles.items() if column not in taken and role not in _NUMBERING + _FACTS
        ]

    def left_out(self) -> list[str]:
        told = {"as numbering the runs": self.roles.having("run", "seed"), "as no result to compare": self.unused()}
        return [
            f"{join_words([quote_value(self._table.name(column)) for column in found[:8]])}, {why}"
            for why, found in told.items()
            if found
        ]

    def role_of(self, column: int) -> str:
        groups = {"algorithm": self.algorithm, "problem": self.problem, "value": [*self.values, *self.spreads.values()]}
        groups |= {"run": self.roles.having("run", "seed", "instances"), "step": self.roles.having("step")}
        groups |= {"metric": self.roles.having("metric"), "ignore": self.unused()}
        return next((role for role, columns in groups.items() if column in columns), "fact")

    def heading(self, column: int) -> dict[str, str]:
        """What the name of a column of results says, by role."""
        name, group = self._table.name(column), self._table.groups[column] if self._table.groups else ""
        if not group or self.across != "algorithm":
            return {self.across: f"{group} {name}".strip()}
        if vocabulary.is_mean(name) or self.roles[column] == "value":
            return {"problem" if self.algorithm else "algorithm": group}
        if vocabulary.is_run(name):
            return {"algorithm": group, "run": name}
        if vocabulary.is_problem(name) or vocabulary.is_problem(group):
            return dict(
                zip(
                    ("problem", "algorithm"),
                    (name, group) if vocabulary.is_problem(name) else (group, name),
                    strict=True,
                )
            )
        raise InputError(
            f"{self._where} has two rows of names, and neither is known to name problems: use a row a run."
        )

    def _spread_of(self, column: int) -> int | None:
        """The column of standard deviations that goes with one of means."""
        groups = self._table.groups or [""] * self._table.width
        found = [
            each for each in self._named(self.roles.numeric, vocabulary.is_spread) if groups[each] == groups[column]
        ]
        return found[0] if len(found) == 1 and vocabulary.is_mean(self._table.name(column)) else None

    def check_pooled(self, column: int) -> None:
        """A column that would be left out may not split the values: their ranks within each group must ignore it."""
        table, values = self._table, self._table.grid.values[:, self.values[0]]
        if len(self.values) > 1 or not 1 < table.distinct(column) <= len(table) / 4 or self._hints.problem_columns:
            return
        keys = [table.labels(each) for each in (*self.algorithm, *self.problem, *self.roles.having("metric"))]
        groups = defaultdict[object, defaultdict[str, list[float]]](lambda: defaultdict(list))
        for *key, label, value in zip(*keys, table.labels(column), np.nan_to_num(values, nan=np.inf), strict=True):
            groups[tuple(key)][label].append(value)
        if _differ([list(group.values()) for group in groups.values()]):
            name = table.name(column)
            answers = [self._hints.with_roles(f"{name}={role}") for role in ("problem", "algorithm", "ignore")]
            answers[1] += "".join(f",{table.name(each)}=algorithm" for each in self.algorithm)
            cause = f"In {self._where}, the results differ with {quote_value(name)}, so its rows may not be pooled"
            raise Ambiguous(cause, answers_for("roles", answers))

    def _check_headings(self) -> None:
        headings = [tidy(" ".join(self.heading(column).values())) for column in self.values]
        if self.across != "run" and len(set(headings)) < len(headings):
            twice = self._table.name(next(each for at, each in enumerate(self.values) if headings[at] in headings[:at]))
            raise InputError(f"{self._where} has two columns called {quote_value(twice)}: give each its own name.")

    def _named(self, columns: list[int], test: Callable[[str], bool]) -> list[int]:
        return [column for column in columns if test(self._table.name(column))]

    # The algorithm

    def _algorithm(self) -> list[int]:
        table, found = self._table, self.roles.having("algorithm")
        if "algorithm" in self.roles.stated.values():
            return found
        if self._across == "algorithm":
            return []
        if len(found) > 1:
            found = [column for column in found if table.distinct(column) > 1] or found[:1]
        found = found or self._unnamed_algorithms()
        if len(found) > 1:
            cause = f"In {self._where}, several columns may name the algorithm"
            raise Ambiguous(cause, answers_for("algorithm_column", list(map(table.name, found))))
        if self.down == "algorithm" and not found:
            raise InputError(f"{self._where} has no column that names the algorithms.")
        return found

    def _unnamed_algorithms(self) -> list[int]:
        """Columns of words may name them, if neither the columns of results nor the path do."""
        table, words, results = self._table, self.roles.unknown_words, self.roles.possible_results
        headings, hints = list(map(table.name, results)), self._hints
        if (
            self.down == "problem"
            or ("algorithm" in hints.stated.values() and self.down != "algorithm")
            or "{algorithm}" in (hints.pattern or "")
        ):
            return []
        repeated = [column for column in words if table.distinct(column) < len(table)]
        a_row_a_run = repeated and (len(results) == 1 or self.roles.having("value"))
        numbered = all(vocabulary.is_run(name) or vocabulary.is_step(name) or name.isdigit() for name in headings)
        summed_up = (
            any(map(vocabulary.is_mean, headings)) and any(map(vocabulary.is_spread, headings)) and not table.groups
        )
        a_row_an_algorithm = len(results) > 1 and (
            table.names is None or numbered or summed_up or vocabulary.are_problems(headings)
        )
        if not (self._across or self.down == "algorithm" or a_row_a_run or a_row_an_algorithm):
            return []
        found = [column for column in repeated or words if not vocabulary.are_problems(list(set(table.labels(column))))]
        found = (
            found
            or [column for column in words if not vocabulary.are_problems(list(set(table.labels(column))))] * summed_up
        )
        return found or words * (self.down == "algorithm" or self._across == "metric")

    # The results

    def _values(self) -> tuple[list[int], str]:
        table, hints, results = self._table, self._hints, self.roles.possible_results
        if stated := [column for column, role in self.roles.stated.items() if role == "value"]:
            return stated, self._across or ("metric" if self.algorithm or len(stated) == 1 else "algorithm")
        if table.groups:
            return self._named(results, vocabulary.is_mean) or self.roles.having("value") or results, "algorithm"
        if not results and len(counts := self.roles.having("evaluations")) == 1:  # then it is no budget
            self.roles[counts[0]] = "value"
            return counts, "metric"
        metrics = self._metrics(results)
        if not self.algorithm and len(results) > 2:  # without a last column that sums up the others
            results = self._named(results, lambda name: " " in name or not vocabulary.is_summary(name)) or results
        chosen = self._named(self.roles.numeric, lambda name: fold(name) == fold(hints.metric or ""))
        if chosen and not self.roles.having("metric"):
            return chosen, "metric"
        if self._across:
            return metrics or results if self._across == "metric" else results, self._across
        if len(steps := self._named(results, vocabulary.is_step)) > 1:
            return steps, "step"
        if metrics or (len(results) == 1 and (self.algorithm or table.names is None or self._path_names_it)):
            return metrics or results, "metric"
        return self._several(results)

    @property
    def _path_names_it(self) -> bool:
        return "algorithm" in self._hints.stated.values() or "{algorithm}" in (self._hints.pattern or "")

    def _metrics(self, results: list[int]) -> list[int]:
        """Those whose names say what they measure. Of a paper's summaries, a typical one, and never the best run."""
        lettered = self._named(results, lambda name: bool(self.algorithm) and vocabulary.plain(name) in ("f", "y"))
        metrics = [column for column in results if self.roles[column] == "value" or column in lettered]
        medians = self._named(results, lambda name: vocabulary.plain(name) == "median")
        typical = self._named(results, vocabulary.is_mean) or medians
        extremes = self._named(results, lambda name: vocabulary.plain(name) in ("best", "min", "max"))
        if typical and (metrics or extremes) and any(self._table.distinct(at) >= 5 for at in self.roles.having("step")):
            return sorted({*metrics, *extremes, *typical})  # in a log of generations, the mean may be the population's
        summaries_only = results == self._named(results, vocabulary.is_summary)
        return typical if typical and (metrics or self.algorithm or summaries_only) else metrics

    def _several(self, results: list[int]) -> tuple[list[int], str]:
        """Columns of results whose names do not say what they measure."""
        table = self._table
        plain = self._named(results, lambda name: not vocabulary.is_summary(name))
        headings = list(map(table.name, plain))
        if len(plain) > 1 and vocabulary.are_problems(headings) and not self._rows_are_problems:
            return plain, "problem"
        if len(plain) > 1 and all(map(vocabulary.is_run, headings)):
            return plain, "run"
        if not (self.algorithm or self._path_names_it):
            if not self._hints.problem_columns:
                self._check_blocks(results)
            return results, "algorithm"
        if not plain:
            return results, "metric"
        changes = np.diff(table.grid.values[:, plain], axis=1)
        if all(map(str.isdigit, headings)) and not (changes > 0).any() and np.count_nonzero(changes < 0) >= 10:
            return plain, "step"
        if table.names is None or headings == [str(n + (headings[0] == "1")) for n in range(len(headings))]:
            return plain, "run"
        if not self.algorithm or table.distinct(*self.algorithm) == len(table):
            cause = f"In {self._where}, the columns may be problems, runs or different metrics"
            if self.algorithm:
                raise Ambiguous(cause, answers_for("layout", ["algorithms", "rows", "long"]))
            answers = [self._hints.with_roles(f"columns={role}") for role in ("problem", "run", "metric")]
            raise Ambiguous(cause, answers_for("roles", answers))
        return plain, "metric"

    @property
    def _rows_are_problems(self) -> bool:
        return not self.algorithm and bool(self.roles.having("problem") or self.down == "problem")

    def _check_blocks(self, results: list[int]) -> None:
        """Leading columns that stay the same over equal blocks of rows may well be a problem's parameters."""
        for size in range(min(len(results) - 2, 3), 0, -1):
            keys = self._table.grid.values[:, results[:size]]
            counts = np.unique(keys, axis=0, return_counts=True)[1]
            blocks = 1 + np.count_nonzero((keys[1:] != keys[:-1]).any(axis=1))
            varied = (keys != keys[0]).any(axis=0).all() and not (keys == 0).any()
            if varied and blocks == len(counts) > 1 and counts.min() == counts.max() > 2:
                listed = self._table.spell([*self.roles.having(*PROBLEM), *results[:size]])
                cause = f"In {self._where}, {quote_value(listed)} may name the problem, or hold results"
                raise Ambiguous(cause, answers_for("problem_columns", [listed, "none"]))

    # The problem

    def _problem(self) -> list[int]:
        roles = self.roles
        found = [column for column in roles.having(*PROBLEM) if column not in self.values]
        if self._hints.problem_columns:
            return found
        for column in [column for column in found if column in roles.numeric and column not in roles.stated]:
            if roles[column] == "instance" and (roles.having("problem") or self.across == "problem"):
                found.remove(column)  # a problem's instances are its runs
                roles[column] = "instances"
            elif self.across == "problem" and self._table.distinct(column) == 1:
                found.remove(column)
        for column in roles.unknown_words:
            if column not in self.algorithm and self._names_the_problem(column, found):
                found.append(column)
        return sorted(found, key=lambda column: roles[column] == "dimension")

    def _names_the_problem(self, column: int, found: list[int]) -> bool:
        """Whether a column of words does, or is only a remark."""
        table, empty = self._table, self._table.grid.kinds[:, column] == EMPTY
        if table.distinct(column) < 2 or (empty[0] and empty.mean() > 0.5):
            return False
        if not found and (not self.algorithm or self.down == "problem") and column < self.values[0]:
            return True
        keys = [*found, *self.algorithm]
        if table.distinct(*keys, column) == table.distinct(*keys):
            return False
        if table.all_labels(column, vocabulary.is_problem):
            return True
        if 2 * table.distinct(column) <= len(table):
            cause = f"In {self._where}, {quote_value(table.name(column))} may be part of the problem, or only a remark"
            raise Ambiguous(
                cause, answers_for("problem_columns", [table.spell([*found, column]), table.spell(found) or "none"])
            )
        return False


def _differ(groups: list[list[list[float]]]) -> bool:
    """Whether the parts of each group differ beyond doubt: Kruskal and Wallis's statistics, summed over the groups."""
    usable = [parts for parts in groups if len(parts) > 1 and min(map(len, parts)) > 1 and len(set().union(*parts)) > 1]
    statistic = sum(scipy.stats.kruskal(*parts).statistic for parts in usable)
    return bool(
        2 * len(usable) > len(groups) and scipy.stats.chi2.sf(statistic, sum(map(len, usable)) - len(usable)) < 1e-3
    )
