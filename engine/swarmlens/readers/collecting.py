"""From a table and its assignment to series of runs."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.arrays import Floats, Ints
from swarmlens.base.errors import quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers import numbers, vocabulary
from swarmlens.readers.assignment import Assignment
from swarmlens.readers.hints import Hints, fold, tidy
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Series, budget_from, from_course
from swarmlens.readers.table.grid import EMPTY, NUMBER
from swarmlens.readers.table.table import Table

Key = tuple[str, ...]  # the algorithm, the problem and the metric


class Collector:
    def __init__(self, table: Table, assignment: Assignment, hints: Hints) -> None:
        self._table, self._grid, self._as, self._hints = table, table.grid, assignment, hints
        self._step = assignment.roles.one("step", "evaluations")
        self.down = "run"  # until rows turn out to be steps
        for column in assignment.values:
            table.numbers(column)  # refuses what is not a number
        by_heading = defaultdict(list)
        for column in assignment.values:
            heading = assignment.heading(column)
            by_heading[tuple(heading.get(role, "") for role in ("algorithm", "problem", "metric"))].append(column)
        self.series: list[Series] = []
        for labels, rows in self._groups().items():
            runs = self._runs(rows, labels[0])
            found = [self._series(runs, columns, labels, heading) for heading, columns in by_heading.items()]
            longest = max(len(each.sample.values) for each in found)
            self.series += [_ending(each, longest) for each in found if len(each.sample.values)]
        if self._step is not None and self.down == "run" and len({*Counter(table.labels(self._step)).values()}) == 1:
            assignment.check_pooled(self._step)  # equally many runs at each count were planned, as with two budgets

    @property
    def told(self) -> str:
        """How the table was understood."""
        across, said = self._as.across, []
        if across != "metric":
            said.append(f"a column {'an' if across == 'algorithm' else 'a'} {across}")
        if self.down == "step":
            said.append("a row a step, of which the last counts")
        elif any(each.sample.printed for each in self.series):
            said.append("printed means")
        elif across not in ("run", "step"):
            said.append("a row a run")
        told = ", ".join(said)
        for role, columns in (("algorithm", self._as.algorithm), ("problem", self._as.problem)):
            if named := list(map(self._table.name, columns)):
                told += f"; {join_words(named)} {'names' if len(named) == 1 else 'name'} the {role}"
        return told.removeprefix("; ")

    def _groups(self) -> dict[Key, list[int]]:
        """The rows of each algorithm, problem and metric, as these are first spelt."""
        parts = (self._as.algorithm, self._as.problem, self._as.roles.having("metric")[-1:])
        labels = [self._labels(columns, len(columns) > 1 or columns is self._as.problem) for columns in parts]
        if self._as.down == "problem" and not self._as.problem:
            labels[1] = [f"row {line}" for line in self._grid.lines]
        groups, spelt = defaultdict(list), dict[Key, Key]()
        for row, key in enumerate(zip(*labels, strict=True)):
            groups[key if key in groups else spelt.setdefault((tidy(key[0]), *map(fold, key[1:])), key)].append(row)
        return groups

    def _labels(self, columns: list[int], worded: bool) -> list[str]:
        """If `worded`, a number comes with its column's name."""

        def of(column: int) -> list[str]:
            name, labels = self._table.name(column), self._table.labels(column)
            if not (worded and self._table.is_numeric(column)):
                return labels
            dimension = vocabulary.role(name) in ("dimension", None) and re.fullmatch(
                r"d|dim.*|ndim|nvars?", vocabulary.plain(name)
            )
            return [f"{label}D" if dimension else f"{name} {label}" for label in labels]

        return [" ".join(each) for each in zip(*map(of, columns), strict=True)] if columns else [""] * len(self._table)

    def _runs(self, rows: list[int], algorithm: str) -> Ints | list[Ints]:
        """The row of each run; or where rows are steps, the rows of each run in their order."""
        grid, step, roles = self._grid, self._step, self._as.roles
        stated = self._as.down == "step" or "step" in roles.stated.values()
        run = [column for column, role in roles.stated.items() if role == "run"] or [
            each for each in [roles.one("run", "seed")] if each is not None
        ]
        ids = list(map(tuple, grid.text[rows][:, [*run, *roles.having("instances")]]))
        if stated and step is None and len(set(ids)) == len(ids):  # such a column only numbers the rows
            ids = [()] * len(rows)
        steps = np.arange(len(rows)) if step is None else grid.values[rows, step]
        by_id = defaultdict(list)
        for at, id_ in enumerate(ids):
            by_id[id_].append(at)
        if run and len(by_id) < len(rows) and any(map(any, ids)):
            apart = step is not None and len(set(zip(ids, steps, strict=True))) == len(rows) >= 2 * len(by_id)
            if not (stated or apart) or self._as.down == "run":
                self._check_repeats(rows, ids, run[-1], algorithm)
                return np.array(rows)
            found = [np.array(rows)[each][np.argsort(steps[each], kind="stable")] for each in by_id.values()]
        else:  # a run ends where the count starts again
            found = np.split(np.array(rows), np.flatnonzero(~(np.diff(steps) > 0)) + 1)
            if not (stated or (step is not None and self._as.down != "run" and self._only_improve(found))):
                return np.array(rows)
        self.down = "step"
        return found

    def _only_improve(self, runs: list[Ints]) -> bool:
        changes = np.concatenate([np.diff(self._grid.values[rows][:, self._as.values], axis=0) for rows in runs])
        enough = changes.size >= 5 and min(map(len, runs)) > 2 and np.nansum(np.abs(changes))
        return bool(enough and not ((changes > 0).any() and (changes < 0).any()))

    def _check_repeats(self, rows: list[int], ids: list[Key], run: int, algorithm: str) -> None:
        """A run's number occurs twice, which is a question unless it is a seed: the audit reports that."""
        table, grid, unused = self._table, self._grid, self._as.unused()
        parting = [
            column
            for column in unused
            if len(set(zip(ids, grid.text[rows, column], strict=True)))
            == len(rows)
            >= 2 * len(set(grid.text[rows, column]))
            and column not in self._as.roles.stated
        ]
        if not parting and (not (table.names and table.names[run]) or self._as.roles[run] == "seed"):
            return
        twice = next(each[0] for at, each in enumerate(ids) if each in ids[:at])
        cause = (
            f"In {grid.where}, {table.name(run)} {twice} occurs twice for {quote_value(algorithm or 'one algorithm')}"
        )
        if answers := [table.spell([*self._as.problem, column]) for column in parting or unused]:
            raise Ambiguous(f"{cause}, so another column may name the problem", answers_for("problem_columns", answers))
        cause += ", so the rows may be of different problems; they are all runs of one if that column is left out"
        raise Ambiguous(cause, answers_for("ignore", [table.name(run)]))

    def _series(self, runs: Ints | list[Ints], columns: list[int], labels: Key, heading: Key) -> Series:
        algorithm, problem = (f"{label} {name}".strip() for label, name in zip(labels[:2], heading[:2], strict=True))
        rows = np.array([each[-1] for each in runs]) if isinstance(runs, list) else runs
        if course := self._course(runs, columns):
            sample = from_course(algorithm, course)
        else:
            cells = np.ix_(rows, np.array(columns))
            values, filled = self._grid.values[cells].ravel(), np.flatnonzero(self._grid.kinds[cells].ravel() != EMPTY)
            keeps_all = self._as.across == "metric"  # elsewhere, empty cells after the last value mean fewer runs
            sample = Sample(algorithm, values if keeps_all else values[: filled.max(initial=-1) + 1])
            if len(rows) == len(columns) == 1:
                sample = self._with_spread(sample, int(rows[0]), columns[0])
        return self._with_facts(Series(sample, problem, labels[2] or heading[2]), rows)

    def _course(self, runs: Ints | list[Ints], columns: list[int]) -> ConvergenceCurves | None:
        grid = self._grid
        if isinstance(runs, list):
            cells = [(rows, np.array([column])) for rows in runs for column in columns]
            steps = [
                np.arange(1.0, len(rows) + 1) if self._step is None else grid.values[rows, self._step]
                for rows, _ in cells
            ]
            unit = "" if self._step is None else self._table.name(self._step)
        elif self._as.across == "step":
            counts = [re.search(r"\d+(\.\d+)?$", self._table.name(column)) for column in columns]
            across = np.array(
                [float(each[0]) for each in counts if each] if all(counts) else range(len(columns)), float
            )
            cells = [(runs[at : at + 1], np.array(columns)[across.argsort()]) for at in range(len(runs))]
            steps, unit = [np.sort(across)] * len(runs), re.sub(r"[\d_ ]+$", "", self._table.name(columns[0]))
        else:
            return None
        filled = [grid.kinds[np.ix_(*each)].ravel() != EMPTY for each in cells]
        values = [grid.values[np.ix_(*each)].ravel()[kept] for each, kept in zip(cells, filled, strict=True)]
        steps, counted = (
            [each[kept] for each, kept in zip(steps, filled, strict=True)],
            vocabulary.role(unit) == "evaluations",
        )
        return ConvergenceCurves(
            steps, values, counted, np.array([each.max(initial=0) for each in steps]) if counted else None
        )

    def _with_spread(self, sample: Sample, row: int, column: int) -> Sample:
        grid, spread, behind = self._grid, self._as.spreads.get(column), self._as.roles.one("runs")
        text = grid.text[row, column] + (
            "" if spread is None or grid.kinds[row, spread] != NUMBER else f" ± {grid.text[row, spread]}"
        )
        if not (printed := numbers.printed(text, grid.mark)):
            return sample
        counted = behind is not None and grid.kinds[row, behind] == NUMBER and 0 < grid.values[row, behind] < 1e9
        return replace(
            sample,
            printed=printed._replace(runs=self._hints.runs or (int(grid.values[row, behind]) if counted else None)),
        )

    def _evaluations_spent(self, sample: Sample, rows: Ints) -> Floats | None:
        """Return how many evaluations each run made, or None if no column tells that for every run."""
        column = self._as.roles.one("evaluations")
        if column is None or len(rows) != len(sample.values) or _may_list_only_improvements(sample):
            return None
        spent = self._grid.values[rows, column]
        return spent if (np.isfinite(spent) & (spent > 0)).all() else None

    def _with_facts(self, series: Series, rows: Ints) -> Series:
        """With what the other columns say about these runs."""
        table, grid, one = self._table, self._grid, self._as.roles.one

        def cells(role: str) -> tuple[str, ...]:
            return () if (column := one(role)) is None else tuple(filter(None, grid.text[rows, column]))

        def figure(role: str) -> float | None:
            if (column := one(role)) is None:
                return None
            found = set(grid.values[rows, column][grid.kinds[rows, column] == NUMBER].tolist())
            if len(found) > 1:
                cause = f"In {grid.where}, {quote_value(table.name(column))} differs between runs of one problem"
                answer = table.spell([*self._as.problem, column])
                raise Ambiguous(f"{cause}, so it may be part of the problem", answers_for("problem_columns", [answer]))
            return next(iter(found), None)

        budget, target, tolerance = map(figure, ("budget", "target", "tolerance"))
        if inferred := not budget:
            budget = None if (spent := one("evaluations")) is None else budget_from(grid.values[rows, spent])
        generator, word_size = ("; ".join(dict.fromkeys(cells(role))) for role in ("generator", "word_size"))
        known = {
            "seeds": cells("seed"),
            "instances": cells("instances"),
            "generator": generator,
            "word_size": word_size,
        }
        sample = replace(series.sample, evaluations_spent=self._evaluations_spent(series.sample, rows))
        sample = replace(sample, budget=budget, budget_is_inferred=inferred, **known)  # type: ignore[arg-type]
        return series._replace(sample=sample, counted=self._as.roles.counts_runs, target=target, tolerance=tolerance)


def _may_list_only_improvements(sample: Sample) -> bool:
    """Say whether every step of its curves changes the value. A run may then have gone on after its last step."""
    return sample.curves is not None and all((run[1:] != run[:-1]).all() for run in sample.curves.values)


def _ending(series: Series, longest: int) -> Series:
    """A column that ends early may have lost its last runs."""
    told = f"The column of {series.sample.name} ends early, which is taken as fewer runs and not as failed ones."
    return series._replace(sample=replace(series.sample, caveats=(told,) * (len(series.sample.values) < longest)))


def only_falls(values: Floats) -> bool:
    """Ten different results of independent runs would do so by chance once in millions of times."""
    return bool((values[1:] <= values[:-1]).all()) and len(np.unique(values)) >= 10
