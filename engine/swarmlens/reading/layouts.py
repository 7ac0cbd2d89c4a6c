"""From a table to series of runs: which column is what."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from swarmlens.arrays import Floats
from swarmlens.errors import InputError, quoted
from swarmlens.judging.sample import Sample
from swarmlens.reading import matrices, names, numbers
from swarmlens.reading.columns import Columns
from swarmlens.reading.grid import EMPTY, NUMBER
from swarmlens.reading.hints import LAYOUTS, Ambiguous, Hints, fold
from swarmlens.reading.series import Series, budget_from
from swarmlens.reading.table import Table
from swarmlens.wording import listing


def read_table(table: Table, part: str, hints: Hints) -> tuple[list[Series], str]:
    """The series, and a sentence on how they were understood. `part` names the file or sheet."""
    grid, left_out = table.grid, list(table.notes)
    numeric = [column for column in range(grid.kinds.shape[1]) if table.is_numeric(column)]
    bare = table.names is None and len(numeric) == grid.kinds.shape[1]
    runs = [column for column in numeric if names.is_run(table.name(column))]
    stepped = len(runs) > 1 and (
        len(runs) == grid.kinds.shape[1] or names.role(table.name(0)) in ("step", "evaluations")
    )
    matrix = (
        np.column_stack([table.numbers(column) for column in (runs if stepped else numeric)])
        if bare or stepped or (hints.layout or "").startswith("runs-")
        else None
    )
    if matrix is not None and (layout := matrices.orientation(matrix, part, grid.where, hints)):
        series, dropped = matrices.read_matrix(matrix, layout, part)
        left_out += dropped
    elif matrix is not None and min(matrix.shape) == 1:
        layout, (algorithm, problem) = "columns", matrices.named(part)
        series = [Series(Sample(algorithm, matrix.ravel()), problem)]
    else:
        columns = Columns(table, hints)
        layout, series = columns.layout, _series(table, columns, part)
        left_out += columns.left_out()
        if any(numbers.has_spread(cell) for cell in grid.text[:20, columns.values].ravel()):
            left_out.append("the spread or mark beside each value")
    told = f"{grid.where}: {LAYOUTS[layout]}"
    if matrix is None and columns.problem:
        told += (
            f"; {listing([table.name(column) for column in columns.problem])} "
            f"{'names' if len(columns.problem) == 1 else 'name'} the problem"
        )
    return series, f"{told}." + (f" Left out: {'; '.join(left_out)}." if left_out else "")


def _series(table: Table, columns: Columns, part: str) -> list[Series]:
    algorithm, problem = matrices.named(part)
    labels = [
        [algorithm] * len(table.grid.lines) if columns.algorithm is None else table.labels(columns.algorithm),
        _problems(table, columns, problem),
        table.labels(columns.one("metric")) if columns.has("metric") else [""] * len(table.grid.lines),
    ]
    groups, spelt = defaultdict(list), dict[tuple[str, ...], tuple[str, ...]]()
    for row, key in enumerate(zip(*labels, strict=True)):
        groups[key if key in groups else spelt.setdefault(tuple(map(fold, key)), key)].append(row)
    values, found = {column: table.numbers(column) for column in columns.values}, []
    for (algorithm, problem, metric), listed in groups.items():
        rows = _one_row_a_run(table, columns, listed, algorithm)
        if columns.layout == "rows":
            block = np.ix_(rows, columns.values)
            cells = [
                (
                    algorithm,
                    problem,
                    metric,
                    _until_last(table.grid.values[block].ravel(), table.grid.kinds[block].ravel()),
                )
            ]
        elif columns.layout == "long":
            cells = [
                (algorithm, problem, metric or table.name(column), values[column][rows]) for column in columns.values
            ]
        else:
            cells = [
                (
                    *columns.heading(column, algorithm, problem),
                    metric,
                    _until_last(values[column][rows], table.grid.kinds[rows, column]),
                )
                for column in columns.values
            ]
        found += [_with_facts(table, columns, rows, *cell) for cell in cells if len(cell[-1])]
    return found


def _until_last(values: Floats, kinds: np.typing.NDArray[np.int8]) -> Floats:
    """Empty cells after the last value mean fewer runs; those before it are runs without a value."""
    return values[: np.flatnonzero(kinds != EMPTY).max(initial=-1) + 1]


def _problems(table: Table, columns: Columns, default: str) -> list[str]:
    parts = []
    for column in columns.problem:
        name, numeric = table.name(column), table.is_numeric(column)
        dimension = numeric and columns.roles[column] == "dimension" and names.plain(name).startswith(("d", "nd", "nv"))
        parts.append(
            [f"{label}D" if dimension else f"{name} {label}" if numeric else label for label in table.labels(column)]
        )
    return [" ".join(each) for each in zip(*parts, strict=True)] if parts else [default] * len(table.grid.lines)


def _one_row_a_run(table: Table, columns: Columns, rows: list[int], algorithm: str) -> list[int]:
    """Where a run has a row for each step, its last."""
    step = next((columns.one(role) for role in ("step", "evaluations") if columns.has(role)), None)
    run = next((columns.one(role) for role in ("run", "seed") if columns.has(role)), None)
    if run is None:
        if step is not None and len(rows) > 5 and (np.diff(table.grid.values[rows, step]) > 0).all():
            changes = np.diff(table.grid.values[np.ix_(rows, columns.values)], axis=0)
            if ((changes <= 0).all() or (changes >= 0).all()) and changes.any():
                raise InputError(
                    f"{table.grid.where} follows one run step by step: a comparison needs the final value of many runs."
                )
        return rows
    ids = table.grid.text[rows, run].tolist()
    if len(set(ids)) == len(ids) or not any(ids):
        return rows
    if (
        step is not None
        and len(set(zip(ids, table.grid.text[rows, step], strict=True))) == len(rows)
        and len(rows) >= 2 * len(set(ids))
    ):
        ordered = sorted(rows, key=lambda row: table.grid.values[row, step])
        columns.followed = True
        return sorted({table.grid.text[row, run]: row for row in ordered}.values())
    parting = [
        other
        for other in columns.unused()
        if len(set(zip(ids, table.grid.text[rows, other], strict=True)))
        == len(rows)
        > 2 * len(set(table.grid.text[rows, other])) - 1
    ]
    if not parting and (
        columns.roles[run] == "seed" or not table.names or not table.names[run]
    ):  # the audit reports a reused seed
        return rows
    twice = next(each for at, each in enumerate(ids) if each in ids[:at])
    cause = f"In {table.grid.where}, {table.name(run)} {twice} occurs twice for {quoted(algorithm)}"
    if others := [table.name(column) for column in parting or columns.unused()]:
        raise Ambiguous(
            f"{cause}, so another column may name the problem",
            "problem_columns",
            [",".join([*map(table.name, columns.problem), name]) for name in others],
        )
    raise Ambiguous(
        f"{cause}, so the rows may be of different problems; they are all runs of one if that column is left out",
        "ignore",
        [table.name(run)],
    )


def _with_facts(
    table: Table, columns: Columns, rows: Sequence[int], algorithm: str, problem: str, metric: str, values: Floats
) -> Series:
    def cells(role: str) -> list[str]:
        return [cell for cell in table.grid.text[rows, columns.one(role)] if cell] if columns.has(role) else []

    def figures(role: str) -> list[float]:
        column = columns.one(role) if columns.has(role) else None
        return (
            []
            if column is None
            else sorted({table.grid.values[row, column] for row in rows if table.grid.kinds[row, column] == NUMBER})
        )

    for role in ("budget", "target", "tolerance"):
        if len(figures(role)) > 1:
            name = table.name(columns.one(role))
            raise Ambiguous(
                f"In {table.grid.where}, {quoted(name)} differs between runs of one problem, so it may be part "
                "of the problem",
                "problem_columns",
                [",".join([*map(table.name, columns.problem), name])],
            )
    spent = table.grid.values[rows, columns.one("evaluations")] if columns.has("evaluations") else np.zeros(0)
    budget = next(iter(figures("budget")), None) or budget_from(spent)
    facts = {role: "; ".join(dict.fromkeys(cells(role))) for role in ("generator", "word_size")}
    sample = Sample(
        algorithm,
        values,
        budget=budget,
        seeds=tuple(cells("seed")),
        generator=facts["generator"],
        word_size=facts["word_size"],
    )
    return Series(sample, problem, metric, next(iter(figures("target")), None), next(iter(figures("tolerance")), None))
