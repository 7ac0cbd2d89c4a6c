"""The trials of a tuner, as Optuna's `trials_dataframe` has them. One search is one run, and its best trial counts."""

import re
from collections import Counter, defaultdict

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.base import options
from swarmlens.base.arrays import Floats, Ints
from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers import vocabulary
from swarmlens.readers.hints import Hints, fold, is_listed
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Found, Series, from_course
from swarmlens.readers.table.table import Table

_ASSUMED = "A tuner's trials do not say which way is better, so the lowest is taken as a search's result."
_HOW_IT_IS_READ = "a tuner's trials, where one search is one run, and its best completed trial counts"
_OPTUNAS_COLUMN = re.compile(r"(trial)?number|values?.*|params.*|datetime.*|duration|state|systemattrs.*")
# What tells the studies of one sampler apart: Optuna's default name, or an ending such as _3 or -seed=3.
_NUMBER_OF_STUDY = re.compile(r"(?i)^no-name-.*|[-_ ]*(seed|run|rep)?[-_ =]*\d+$")
_NAMING_ROLES = ("algorithm", "problem")

_Roles = dict[int, str | None]  # the role of each column that the user has added, by its position


def read(table: Table, hints: Hints) -> Found | None:
    """Return the searches in a table of trials, or None if it is another kind of table.

    A table may hold several searches, each numbered from its start, with columns that say whose they are.
    """
    columns = {
        vocabulary.plain(name): column
        for column, name in enumerate(table.names or ())
        if not is_listed(name, hints.ignore)
    }
    number_column = columns.get("number", columns.get("trialnumber"))
    has_parameters = any(heading.startswith("params") for heading in columns)
    is_table_of_runs = "state" not in columns and "algorithm" in map(vocabulary.role, columns)
    if number_column is None or not has_parameters or is_table_of_runs:
        return None

    value_column = columns.get(vocabulary.plain(hints.metric or "value"))
    if value_column is None:
        raise InputError(
            f"{table.grid.where} holds a tuner's trials with several objectives: name one with {options.METRIC}."
        )
    values = table.numbers(value_column).copy()
    if "state" in columns:  # a pruned trial holds an intermediate value
        values[[not state.upper().endswith("COMPLETE") for state in table.labels(columns["state"])]] = np.nan

    roles = _roles_of_added_columns(table, columns, value_column, hints)
    searches = _searches(table, table.numbers(number_column), roles)
    runs_by_owner = defaultdict(list)
    for rows, owner in zip(searches, _owners(table, searches, roles, hints), strict=True):
        runs_by_owner[owner].append(values[rows])

    maximise = _is_maximised(table, columns.get("direction"))
    series = [_to_series(algorithm, problem, runs, maximise) for (algorithm, problem), runs in runs_by_owner.items()]
    return series, _HOW_IT_IS_READ, ("metric", "step")


def _is_maximised(table: Table, direction_column: int | None) -> bool | None:
    """Say whether higher values are better. Return None unless a column says the same of all trials."""
    if direction_column is None:
        return None
    labels = [label.lower() for label in table.labels(direction_column)]  # such as StudyDirection.MAXIMIZE
    if all(label.endswith("maximize") for label in labels):
        return True
    if all(label.endswith("minimize") for label in labels):
        return False
    return None


def _to_series(algorithm: str, problem: str, runs: list[Floats], maximise: bool | None) -> Series:
    """Return one algorithm's searches, each given as its trials' values, with a sample for either direction."""
    caveats = (_ASSUMED,) if maximise is None else ()
    lowest = from_course(algorithm, _best_so_far(runs, np.fmin), caveats=caveats)
    highest = from_course(algorithm, _best_so_far(runs, np.fmax))
    return Series(lowest, problem, maximise=maximise, highest=highest)


def _best_so_far(runs: list[Floats], better_of: np.ufunc) -> ConvergenceCurves:
    """Return the curves of some searches, in which each trial counts as one evaluation."""
    return ConvergenceCurves(
        steps=[np.arange(1.0, len(run) + 1) for run in runs],
        values=[better_of.accumulate(run) for run in runs],
        steps_are_evaluations=True,
        evaluations_spent=np.array([len(run) for run in runs], float),
    )


def _roles_of_added_columns(table: Table, columns: dict[str, int], value_column: int, hints: Hints) -> _Roles:
    """Return the role of each column that is not Optuna's own, and of each to which the user has given one."""
    roles: _Roles = {}
    for heading, column in columns.items():
        if not heading or column == value_column:
            continue
        stated = hints.stated.get(fold(table.name(column)))
        if stated or not _OPTUNAS_COLUMN.fullmatch(heading):
            roles[column] = stated or _role(heading)
    return roles


def _role(heading: str) -> str | None:
    """Return the role that a heading suggests. A study's name may mean several things, so it has its own."""
    heading = heading.removeprefix("userattrs")
    if heading in ("sampler", "samplername"):
        return "algorithm"
    if heading in ("study", "studyname"):
        return "study"
    role = vocabulary.role(heading)
    if role == "dimension":
        return "problem"
    return "run" if role in ("seed", "instance") else role


def _searches(table: Table, trial_numbers: Floats, roles: _Roles) -> list[Ints]:
    """Return the rows of each search, in the order of its trials.

    Searches are told apart by the columns that name them, and then by where the trials' numbers start again.
    """
    naming_columns = [
        table.labels(column) for column, role in roles.items() if role in (*_NAMING_ROLES, "run", "study")
    ]
    # A column with another label in most rows belongs to the trials, and not to their searches.
    naming_columns = [labels for labels in naming_columns if 2 * len(set(labels)) <= len(table)]
    rows_by_name = defaultdict(list)
    for row in range(len(table)):
        rows_by_name[tuple(labels[row] for labels in naming_columns)].append(row)

    searches = []
    for named_rows in rows_by_name.values():
        rows = np.array(named_rows)
        search_count = max(Counter(trial_numbers[rows]).values())
        pieces = [rows]
        if search_count > 1:
            restarts = np.flatnonzero(np.diff(trial_numbers[rows]) <= 0) + 1
            pieces = np.split(rows, restarts)
        if len(pieces) > 1.5 * search_count:  # the numbers fall far more often than a search can have begun
            raise InputError(f"{table.grid.where} mixes several searches: add a column called run, or keep them apart.")
        searches += [piece[trial_numbers[piece].argsort()] for piece in pieces]
    return searches


def _owners(table: Table, searches: list[Ints], roles: _Roles, hints: Hints) -> list[tuple[str, str]]:
    """Return the algorithm and the problem of each search. Studies such as tpe_0 and tpe_1 are runs of tpe."""
    owners = [{"algorithm": "", "problem": ""} for _ in searches]
    # The columns that are known to name them come first. Another column counts only if it tells more.
    for column in sorted(roles, key=lambda column: roles[column] not in _NAMING_ROLES):
        role = roles[column]
        heading = table.name(column)
        labels = np.array(table.labels(column))
        search_labels = [str(labels[rows[0]]) for rows in searches]
        if _role(vocabulary.plain(heading)) == "study":
            search_labels = [_NUMBER_OF_STUDY.sub("", label) for label in search_labels]

        known = [tuple(owner.values()) for owner in owners]
        tells_more = len(set(known)) < len(set(zip(known, search_labels, strict=True)))
        is_steady = all((labels[rows] == labels[rows[0]]).all() for rows in searches)
        if role in (None, "value", "study") and tells_more and is_steady:
            may_name_algorithms = role == "study" and "algorithm" not in roles.values()
            role = _role_from_labels(search_labels, may_name_algorithms, heading, table.grid.where, hints)

        if role in _NAMING_ROLES:
            prefix = f"{heading} " if table.is_numeric(column) else ""
            for owner, label in zip(owners, search_labels, strict=True):
                owner[role] += f" {prefix}{label}"
    return [(owner["algorithm"].strip(), owner["problem"].strip()) for owner in owners]


def _role_from_labels(labels: list[str], may_name_algorithms: bool, heading: str, where: str, hints: Hints) -> str:
    """Return the role of a column from its label for each search. Ask if some share a label of no known kind."""
    if vocabulary.are_problems(labels):
        return "problem"
    if may_name_algorithms:
        return "algorithm"
    if len(set(labels)) == len(labels):
        return "run"
    answers = [hints.with_roles(f"{heading}={role}") for role in ("algorithm", "problem", "run")]
    raise Ambiguous(f"In {where}, {quote_value(heading)} differs between the searches", answers_for("roles", answers))
