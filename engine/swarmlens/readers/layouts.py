"""From a table to series of runs: which column is what."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from swarmlens.analysis.sample import Sample
from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.wording import listing
from swarmlens.readers import matrices, names, numbers
from swarmlens.readers.columns import Columns
from swarmlens.readers.grid import EMPTY, NUMBER
from swarmlens.readers.hints import LAYOUTS, Ambiguous, Hints, fold, is_listed, tidy
from swarmlens.readers.records import Records
from swarmlens.readers.series import Series, budget_from


def read_table(table: Records, part: str, hints: Hints) -> tuple[list[Series], str]:
    """The series, and a sentence on how they were understood. `part` names the file or sheet."""
    _refuse_trials(table, hints)
    where, matrix, more = table.grid.where, _matrix(table, hints), ""
    if matrix is not None and (layout := matrices.orientation(matrix, part, where, hints)):
        series, left_out = matrices.read_matrix(matrix, layout, part)
    elif matrix is not None and min(matrix.shape) == 1:
        algorithm, problem = matrices.named(part)
        layout, series, left_out = "columns", [Series(Sample(algorithm, matrix.ravel()), problem)], []
    else:
        columns = Columns(table, hints)
        layout, series = columns.layout, _series(table, columns, part)
        left_out = columns.left_out()
        if any(map(numbers.has_spread, table.grid.text[:20, columns.values].ravel())):
            left_out.append("the spread or mark beside each value")
        if named := list(map(table.name, columns.problem)):
            more = f"; {listing(named)} {'names' if len(named) == 1 else 'name'} the problem"
    told = f"{where}: {LAYOUTS[layout]}{more}."
    if left_out := table.notes + left_out:
        told += f" Left out: {'; '.join(left_out)}."
    if series and all(_only_falls(each.sample.values) for each in series):
        told += " The values only fall from row to row: if they follow one run step by step, they cannot be compared."
    return series, told


def _refuse_trials(table: Records, hints: Hints) -> None:
    """A tuner such as Optuna writes a row for each point that one search has tried."""
    heads = {names.plain(name) for name in table.names or () if not is_listed(name, hints.ignore)}
    numbered, tuned = heads & {"number", "trialnumber"}, any(head.startswith("params") for head in heads)
    if numbered and tuned and ("state" in heads or "algorithm" not in map(names.role, heads)):
        raise InputError(
            f"{table.grid.where} holds the trials of one search, which together are one run: a comparison needs the "
            "best value of each of many searches."
        )


def _only_falls(values: Floats) -> bool:
    """Ten different results of independent runs would do so by chance once in millions of times."""
    return bool((values[1:] <= values[:-1]).all()) and len(np.unique(values)) >= 10


def _matrix(table: Records, hints: Hints) -> Floats | None:
    """The numbers of a table that names no algorithm: it has no names at all, or only those of runs."""
    numeric = list(filter(table.is_numeric, range(table.width)))
    runs = [column for column in numeric if names.is_run(table.name(column))]
    stepped = len(runs) > 1 and (len(runs) == table.width or names.role(table.name(0)) in ("step", "evaluations"))
    bare = table.names is None and len(numeric) == table.width
    if bare or stepped or (hints.layout or "").startswith("runs-"):
        return np.column_stack(list(map(table.numbers, runs if stepped else numeric)))
    return None


def _groups(table: Records, columns: Columns, part: str) -> dict[tuple[str, ...], list[int]]:
    """The rows of each algorithm, problem and metric, as these are first spelt."""
    algorithm, problem = matrices.named(part)
    metric = columns.roles.one("metric")
    labels = [
        [algorithm] * len(table) if columns.algorithm is None else table.labels(columns.algorithm),
        _problems(table, columns, problem),
        [""] * len(table) if metric is None else table.labels(metric),
    ]
    groups, spelt = defaultdict(list), dict[tuple[str, ...], tuple[str, ...]]()
    for row, key in enumerate(zip(*labels, strict=True)):
        groups[key if key in groups else spelt.setdefault((tidy(key[0]), *map(fold, key[1:])), key)].append(row)
    return groups


def _series(table: Records, columns: Columns, part: str) -> list[Series]:
    for column in columns.values:
        table.numbers(column)  # refuses what is not a number
    found = []
    for (algorithm, problem, metric), listed in _groups(table, columns, part).items():
        rows = _one_row_a_run(table, columns, listed, algorithm)
        block = np.ix_(rows, columns.values)
        values, kinds = table.grid.values[block], table.grid.kinds[block]
        if columns.layout == "rows":
            cells = [(algorithm, problem, metric, _until_last(values.ravel(), kinds.ravel()))]
        elif columns.layout == "long":
            metrics = [metric or table.name(column) for column in columns.values]
            cells = [(algorithm, problem, name, each) for name, each in zip(metrics, values.T, strict=True)]
        else:
            cells = [
                (*columns.heading(column, algorithm, problem), metric, _until_last(values[:, at], kinds[:, at]))
                for at, column in enumerate(columns.values)
            ]
        longest = max((len(cell[-1]) for cell in cells), default=0)
        found += [_ending(_with_facts(table, columns, rows, *cell), longest) for cell in cells if len(cell[-1])]
    return found


def _ending(series: Series, longest: int) -> Series:
    """A column that ends early may have lost its last runs."""
    told = f"The column of {series.sample.name} ends early, which is taken as fewer runs and not as failed ones."
    return series._replace(sample=replace(series.sample, caveats=(told,) * (len(series.sample.values) < longest)))


def _until_last(values: Floats, kinds: np.typing.NDArray[np.int8]) -> Floats:
    """Empty cells after the last value mean fewer runs; those before it are runs without a value."""
    return values[: np.flatnonzero(kinds != EMPTY).max(initial=-1) + 1]


def _problems(table: Records, columns: Columns, default: str) -> list[str]:
    def labels(column: int) -> list[str]:
        name = table.name(column)
        if not table.is_numeric(column):
            return table.labels(column)
        dimension = columns.roles[column] == "dimension" and names.plain(name).startswith(("d", "nd", "nv"))
        return [f"{label}D" if dimension else f"{name} {label}" for label in table.labels(column)]

    parts = list(map(labels, columns.problem))
    return [" ".join(each) for each in zip(*parts, strict=True)] if parts else [default] * len(table)


def _one_row_a_run(table: Records, columns: Columns, rows: list[int], algorithm: str) -> list[int]:
    """Where a run has a row for each step, its last."""
    grid, step, run = table.grid, columns.roles.one("step", "evaluations"), columns.roles.one("run", "seed")
    if run is None:
        if step is not None and _follows_one_run(grid.values[rows, step], grid.values[np.ix_(rows, columns.values)]):
            raise InputError(
                f"{grid.where} follows one run step by step: a comparison needs the final value of many runs."
            )
        return rows
    ids = grid.text[rows, run].tolist()
    if len(set(ids)) == len(ids) or not any(ids):
        return rows

    def tells_apart(column: int) -> bool:
        return len(set(zip(ids, grid.text[rows, column], strict=True))) == len(rows)

    if step is not None and tells_apart(step) and len(rows) >= 2 * len(set(ids)):
        columns.followed = True
        ordered = sorted(rows, key=lambda row: grid.values[row, step])
        return sorted({grid.text[row, run]: row for row in ordered}.values())
    unused = columns.unused()
    parting = [
        column for column in unused if tells_apart(column) and 2 * len(set(grid.text[rows, column])) <= len(rows)
    ]
    unnamed = not (table.names and table.names[run])
    if not parting and (unnamed or columns.roles[run] == "seed"):  # the audit reports a reused seed
        return rows
    twice = next(each for at, each in enumerate(ids) if each in ids[:at])
    cause = f"In {grid.where}, {table.name(run)} {twice} occurs twice for {quoted(algorithm)}"
    if answers := [table.spell([*columns.problem, column]) for column in parting or unused]:
        raise Ambiguous(f"{cause}, so another column may name the problem", "problem_columns", answers)
    cause += ", so the rows may be of different problems; they are all runs of one if that column is left out"
    raise Ambiguous(cause, "ignore", [table.name(run)])


def _follows_one_run(steps: Floats, values: Floats) -> bool:
    if len(steps) <= 5 or not (steps[1:] > steps[:-1]).all():
        return False
    changes = np.diff(values, axis=0)
    return bool(changes.any() and ((changes <= 0).all() or (changes >= 0).all()))


def _with_facts(
    table: Records, columns: Columns, rows: list[int], algorithm: str, problem: str, metric: str, values: Floats
) -> Series:
    """With what the other columns say about these runs."""
    grid, one = table.grid, columns.roles.one

    def cells(role: str) -> tuple[str, ...]:
        return () if (column := one(role)) is None else tuple(filter(None, grid.text[rows, column]))

    def figure(role: str) -> float | None:
        if (column := one(role)) is None:
            return None
        found = set(grid.values[rows, column][grid.kinds[rows, column] == NUMBER].tolist())
        if len(found) > 1:
            cause = f"In {grid.where}, {quoted(table.name(column))} differs between runs of one problem"
            answer = table.spell([*columns.problem, column])
            raise Ambiguous(f"{cause}, so it may be part of the problem", "problem_columns", [answer])
        return next(iter(found), None)

    budget, target, tolerance = map(figure, ("budget", "target", "tolerance"))
    if inferred := not budget:
        budget = None if (spent := one("evaluations")) is None else budget_from(grid.values[rows, spent])
    generator, word_size = ("; ".join(dict.fromkeys(cells(role))) for role in ("generator", "word_size"))
    sample = Sample(
        algorithm, values, budget=budget, spent=inferred, seeds=cells("seed"), generator=generator, word_size=word_size
    )
    return Series(sample, problem, metric, target, tolerance)
