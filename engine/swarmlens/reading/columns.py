"""The part that each column of a table plays, and so the table's layout."""

import numpy as np

from swarmlens.errors import InputError, quoted
from swarmlens.reading import names
from swarmlens.reading.grid import EMPTY
from swarmlens.reading.hints import Ambiguous, Hints, fold, is_listed
from swarmlens.reading.table import Table
from swarmlens.wording import listing

_LETTERS = {"d": "dimension", "n": "dimension", "f": "problem", "i": "run"}  # which are also names of algorithms
_PROBLEM = ("problem", "instance", "dimension")
_USED = ("run", "step", "seed", "budget", "evaluations", "target", "tolerance", "generator", "word_size", "metric")


class Columns:
    def __init__(self, table: Table, hints: Hints) -> None:
        self._table, self._hints, self._where = table, hints, table.grid.where
        self._all = [
            column for column in range(table.grid.kinds.shape[1]) if (table.grid.kinds[:, column] != EMPTY).any()
        ]
        self._numeric = [column for column in self._all if table.is_numeric(column)]
        self.roles: dict[int, str | None] = {}
        for column in self._all:
            self.roles[column] = self._role(column)
        self.followed = False  # whether runs had a row for each step
        self._apply_hints()
        self.algorithm = self._algorithm()
        self.values, self.layout = self._values()
        self.problem = self._problem()
        if not self.values:
            raise InputError(f"{self._where} has no column of results.")
        headings = [fold(" ".join(self.heading(column, "", ""))) for column in self.values]
        if self.layout != "rows" and len(set(headings)) < len(headings):
            twice = next(column for at, column in enumerate(self.values) if headings[at] in headings[:at])
            raise InputError(
                f"{self._where} has two columns called {quoted(table.name(twice))}: give each its own name."
            )

    def has(self, role: str) -> bool:
        return role in self.roles.values()

    def one(self, role: str) -> int:
        """Of several, the last: a frame's own index comes before its run column."""
        return self._with(role)[-1]

    def unused(self) -> list[int]:
        taken = (self.algorithm, *self.values, *self.problem)
        return [column for column in self._all if column not in taken and self.roles[column] not in _USED]

    def left_out(self) -> list[str]:
        numbering = [column for column in self._all if self.roles[column] in ("run", "step", "seed")]
        told = [(numbering, "as numbering the runs"), (self.unused(), "as no result to compare")]
        said = [
            f"{listing([quoted(self._table.name(column)) for column in found[:8]])}, {why}"
            for found, why in told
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

    def _with(self, *roles: str | None) -> list[int]:
        return [column for column in self._all if self.roles[column] in roles]

    def _role(self, column: int) -> str | None:
        table, numeric = self._table, column in self._numeric
        name = table.names[column] if table.names else ""
        values = table.grid.values[:, column]
        whole = numeric and np.isfinite(values).any() and not (values[np.isfinite(values)] % 1).any()
        leading = all(self.roles[other] or other not in self._numeric for other in self._all if other < column)
        role = names.role(name) if name else None
        if is_listed(table.name(column), self._hints.ignore):
            return "other"
        if not numeric:
            if role in (None, "run") and all(map(names.is_run, set(table.labels(column)))):
                return "run"
            return (
                "problem"
                if names.plain(name) == "f"
                else None
                if role in ("value", "run") and name.lower() in ("id", "no", "result")
                else role
            )
        if not whole and role in ("run", "step", "evaluations", "seed", "algorithm", "problem"):
            return "value" if names.plain(name) == "fun" else None  # SciPy's name for it
        if role == "algorithm" and len(set(values)) * 2 > len(values):  # such as a column called Heuristic
            return None
        if role or table.groups:
            return role if name else None
        if (
            leading
            and whole
            and names.plain(name) in _LETTERS
            and len(self._numeric) > 1 + (len(self._numeric) == len(self._all))
        ):
            return _LETTERS[names.plain(name)]
        counting = (
            whole
            and values[0] in (0, 1)
            and len(values) > 2
            and set(np.diff(values)) <= {1, *(values[0] - values)}
            and values.max() > 1
        )
        fractions = (np.nan_to_num(table.grid.values[:, column + 1 :], posinf=0, neginf=0) % 1).any()
        others = len([other for other in self._numeric if other > column])
        worded = len(self._numeric) < len(self._all)
        if leading and (
            (table.names and not name and whole)
            or (
                counting
                and others
                and ((worded and not table.names) or (fractions and (others > 1 or not table.names)))
            )
        ):
            return "run"
        return None

    def _apply_hints(self) -> None:
        hints, name = self._hints, self._table.name
        for hint, role in ((hints.algorithm_column, "algorithm"), (hints.problem_columns, "problem")):
            if not hint:
                continue
            chosen = [column for column in self._all if is_listed(name(column), hint)]
            if fold(hint) != "none" and len(chosen) < len(hint.split(",")) - sum(
                name(column).count(",") for column in chosen
            ):
                raise InputError(
                    f"{self._where} has no column {quoted(hint)}: it has "
                    f"{listing([quoted(name(each)) for each in self._all[:12]])}."
                )
            for column in self._with(*(_PROBLEM if role == "problem" else [role])):
                self.roles[column] = (
                    self.roles[column] if column in chosen else None if column in self._numeric else "other"
                )
            self.roles |= {
                column: role for column in chosen if role == "algorithm" or self.roles[column] not in _PROBLEM
            }
        if hints.layout == "problems" and not self._with(*_PROBLEM) and not set(self._with(None)) - set(self._numeric):
            if not self.has("run"):
                raise InputError(f"{self._where} has no column that names the problems.")
            self.roles[self.one("run")] = "problem"

    def _free(self) -> list[int]:
        return [column for column in self._with(None, "value") if column in self._numeric]

    def _algorithm(self) -> int | None:
        table, layout = self._table, self._hints.layout
        if layout in ("columns", "problems"):
            return None
        words = [column for column in self._with(None) if column not in self._numeric]
        found = self._with("algorithm")
        if len(found) > 1:
            found = [column for column in found if len(set(table.labels(column))) > 1] or found[:1]
        if not found and words:
            free = [table.name(column) for column in self._free()]
            across = table.names is None or all(
                names.is_run(name) or names.is_problem(name) or name.isdigit() for name in free
            )
            repeated = [column for column in words if len(set(table.labels(column))) < len(table.grid.lines)]
            if layout or ((len(free) == 1 or self.has("value")) and repeated) or (across and len(free) > 1):
                found = [
                    column for column in repeated or words if not all(map(names.is_problem, set(table.labels(column))))
                ]
                found = found or (words if layout else [])
        if len(found) > 1:
            raise Ambiguous(
                f"In {self._where}, several columns may name the algorithm",
                "algorithm_column",
                list(map(table.name, found)),
            )
        if layout in ("algorithms", "rows") and not found:
            raise InputError(f"{self._where} has no column that names the algorithms.")
        return found[0] if found else None

    def _values(self) -> tuple[list[int], str]:
        table, hints, free = self._table, self._hints, self._free()
        if table.groups:
            means = [column for column in free if names.is_mean(table.name(column))]
            return means or self._with("value") or free, "columns"
        if self.algorithm is None and len(free) > 2:  # a last column that sums up the others
            free = [
                column for column in free if not names.is_summary(table.name(column)) or " " in table.name(column)
            ] or free
        valued = [
            column
            for column in free
            if self.roles[column] == "value"
            or (names.plain(table.name(column)) in ("f", "y") and self.algorithm is not None)
        ]
        chosen = [
            column
            for column in self._numeric
            if not self.has("metric") and fold(table.name(column)) == fold(hints.metric or "")
        ]
        if typical := [column for column in free if names.is_mean(table.name(column))] or [
            column for column in free if names.plain(table.name(column)) == "median"
        ]:
            valued = typical if self.algorithm is not None or valued else valued  # never the best run
        if hints.layout == "long" or chosen:
            return chosen or valued or free, "long"
        if table.names is None and len(free) == 1:
            return free, "long"
        if self.algorithm is None and not (valued and hints.layout is None):
            free = self._without_blocks(free)
            rows_differ = self._with(*_PROBLEM) or [
                column for column in self._with(None) if column not in self._numeric
            ]
            once = rows_differ and len(set(zip(*map(table.labels, rows_differ), strict=True))) == len(table.grid.lines)
            return free, "problems" if once else "columns"
        if hints.layout:
            return free, hints.layout
        if valued or len(free) < 2 or self.algorithm is None:
            return valued or free, "long"
        headings = [table.name(column) for column in free if not names.is_summary(table.name(column))]
        free = [column for column in free if table.name(column) in headings] or free
        if headings and all(map(names.is_problem, headings)):
            return free, "algorithms"
        if headings and (
            table.names is None
            or all(map(names.is_run, headings))
            or headings == [str(int(headings[0] == "1") + n) for n in range(len(headings))]
        ):
            return free, "rows"
        if headings and len(set(table.labels(self.algorithm))) == len(table.grid.lines):
            raise Ambiguous(
                f"In {self._where}, the columns may be problems, runs or different metrics",
                "layout",
                ["algorithms", "rows", "long"],
            )
        return free, "long"

    def _without_blocks(self, free: list[int]) -> list[int]:
        """Leading columns that stay the same over equal blocks of rows may well be a problem's parameters."""
        for size in range(min(len(free) - 2, 3), 0, -1) if not self._hints.problem_columns else ():
            keys = self._table.grid.values[:, free[:size]]
            counts = np.unique(keys, axis=0, return_counts=True)[1]
            blocks = 1 + np.count_nonzero((keys[1:] != keys[:-1]).any(axis=1))
            varied = (keys != keys[0]).any(axis=0).all() and not (keys == 0).any()
            if varied and blocks == len(counts) > 1 and counts.min() == counts.max() > 2:
                listed = ",".join(map(self._table.name, [*self._with(*_PROBLEM), *free[:size]]))
                raise Ambiguous(
                    f"In {self._where}, {quoted(listed)} may name the problem, or hold results",
                    "problem_columns",
                    [listed, "none"],
                )
        return free

    def _problem(self) -> list[int]:
        table = self._table
        found = [column for column in self._with(*_PROBLEM) if column not in self.values]
        if self._hints.problem_columns:
            return found
        if (
            self.has("instance")
            and self.has("problem")
            and not self.has("run")
            and self.one("instance") in self._numeric
        ):
            found.remove(self.one("instance"))  # as in COCO, where a problem's instances are its runs
            self.roles[self.one("instance")] = "run"
        words = [column for column in self._with(None) if column not in (*self._numeric, self.algorithm)]
        for column in words:
            kinds = set(table.labels(column))
            sparse = (table.grid.kinds[:, column] == EMPTY).mean() > 0.5 and table.grid.kinds[0, column] == EMPTY
            if len(kinds) < 2 or sparse:
                continue
            keys = [table.labels(each) for each in (*found, *([] if self.algorithm is None else [self.algorithm]))]
            splits = len(set(zip(*keys, table.labels(column), strict=True))) > max(len(set(zip(*keys, strict=True))), 1)
            if (not found and column < self.values[0] and self.algorithm is None) or (
                splits and all(map(names.is_problem, kinds))
            ):
                found.append(column)
            elif splits and 2 * len(kinds) <= len(table.grid.lines):
                answers = [",".join(map(table.name, [*found, column])), ",".join(map(table.name, found)) or "none"]
                raise Ambiguous(
                    f"In {self._where}, {quoted(table.name(column))} may be part of the problem, or only a remark",
                    "problem_columns",
                    answers,
                )
        return sorted(found, key=lambda column: self.roles[column] == "dimension")
