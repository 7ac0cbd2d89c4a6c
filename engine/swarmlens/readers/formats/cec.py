"""Tables of bare numbers, above all those of the CEC competitions: each run's best error at some checkpoints."""

import re
from pathlib import PurePosixPath

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Resolution, Sample
from swarmlens.base.arrays import Floats
from swarmlens.readers import vocabulary
from swarmlens.readers.hints import LAYOUTS, Hints
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Found, Place, Series, from_course
from swarmlens.readers.table.table import Table

_NAMES = (  # of the algorithm, the function and the dimension
    r"(?P<a>.+?)[_ ]F?#?(?P<f>\d{1,3})[_ ]D?#?(?P<d>[1-9]\d*)D?",
    r"(?P<a>.+?)[_ ]D(?P<d>\d+)[_ ][SF](?P<f>\d+)",
    r"(?P<a>.+?)[_ ]F#?(?P<f>\d+)(?P<d>)(_Min_EV)?",
)
_CHECKPOINTS = {11, 14, 16, 1_000}  # as the competitions' rules ask
_WAYS = {"runs-across": ("run", "step"), "runs-down": ("step", "run")}  # the roles of the columns and of the rows


def named(name: str) -> tuple[str, str]:
    """The algorithm and problem in a name such as ALGORITHM_FUNCTION_DIMENSION."""
    for pattern in _NAMES:
        if found := re.fullmatch(pattern, name, re.IGNORECASE):
            return found["a"], f"F{int(found['f'])}" + f" {found['d']}D" * bool(found["d"])
    return name, ""


def _falls(curves: Floats) -> bool:
    """A row a checkpoint. Organisers write 0 or 1e-8 for what is solved, and some files have a stray rise."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(curves, axis=0)
    return bool(len(curves) >= 2 and np.mean(steps > 1.01e-8) <= 0.005 and (steps < 0).any())


def _may_be_curves(curves: Floats) -> bool:
    """Enough, where the name and the number of checkpoints are a competition's too. Nobody makes 1,000 runs there."""
    changes = np.diff(curves, axis=0)
    return len(curves) == 1_000 or bool(np.count_nonzero(changes > 0) <= 0.25 * np.count_nonzero(changes < 0))


def _trimmed(matrix: Floats) -> tuple[Floats, Floats | None, Floats | None]:
    """The curves; a first column that counts the steps; and a last row that counts each run's evaluations.

    A first row that numbers the runs is left out.
    """
    steps = None
    if matrix.shape[1] > 2 and len(matrix) > 2 and (np.diff(matrix[:, 0]) > 0).all() and _falls(matrix[:-1, 1:]):
        steps, matrix = matrix[:, 0], matrix[:, 1:]
    if matrix.shape[1] > 2 and np.array_equal(matrix[0], np.arange(matrix.shape[1]) + 1):
        steps, matrix = None if steps is None else steps[1:], matrix[1:]
    last = matrix[-1]
    counts = len(matrix) not in (1, 2, 1_000) and bool(
        np.isfinite(last).all() and (last >= 1).all() and (last % 1 == 0).all()
    )
    counts = counts and (
        bool((last > matrix[-2]).any())
        or (len(matrix) in (17, 1_001) and np.ptp(last) == 0 and bool((matrix[-2] % 1).any()))
    )
    return (matrix[:-1], steps, last) if counts else (matrix, steps, None)


def _orientation(matrix: Floats, competition: bool, where: str) -> str | None:
    """None if these numbers are no curves."""
    ways = {"runs-across": _trimmed(matrix)[0], "runs-down": _trimmed(matrix.T)[0]}
    falling = [way for way, curves in ways.items() if _falls(curves)]
    usual = [way for way in falling or (ways if competition else ()) if len(ways[way]) in _CHECKPOINTS]
    if len(falling) == 1 and (competition or usual):
        return falling[0]
    if len(usual) == 1 and competition and (falling or _may_be_curves(ways[usual[0]])):
        return usual[0]
    if competition or any(min(ways[way].shape) >= 4 for way in falling):
        cause = f"The numbers in {where} may be runs at checkpoints, in either direction, or a column an algorithm"
        raise Ambiguous(cause, answers_for("layout", [*ways, "columns"]))
    return None


def read(table: Table, place: Place, hints: Hints) -> Found | None:
    """None unless the table is only numbers, under no names or those of runs, and they are curves."""
    numeric, stated = (
        list(filter(table.is_numeric, range(table.width))),
        (hints.stated.get("columns"), hints.stated.get("rows")),
    )
    of_runs = table.names is not None and len(numeric) > 1 and all(map(vocabulary.is_run, table.names))
    way = next((way for way, roles in _WAYS.items() if roles == stated), None)
    if not (hints.layout in _WAYS or ((table.names is None or of_runs) and len(numeric) == table.width)):
        return None
    if table.names and vocabulary.role(table.names[0]) in ("step", "evaluations"):  # the general reader knows its unit
        return None
    matrix, name = np.column_stack(list(map(table.numbers, numeric))), place.sheet or PurePosixPath(place.path).stem
    competition = named(name)[1].endswith("D") or name.endswith("_Min_EV")
    if not any(stated) and min(matrix.shape) == 1:
        return [Series(Sample("", matrix.ravel()))], "a value a run", ("metric", "run")
    if not any(stated):
        way = (
            "runs-across"
            if of_runs and _falls(matrix)
            else None
            if of_runs
            else _orientation(matrix, competition, table.grid.where)
        )
    if not way:
        return None
    curves, steps, spent = _trimmed(matrix if way == "runs-across" else matrix.T)
    counted = steps is not None and steps[-1] > 2 * len(steps) + 100 and not (steps % 1).any()  # no shares or numbers
    steps = np.arange(1.0, len(curves) + 1) if steps is None else steps[: len(curves)]
    runs = [(steps[~np.isnan(run)], run[~np.isnan(run)]) for run in curves.T]
    in_full = np.full(len(runs), steps[-1]) if counted else None
    course = ConvergenceCurves(
        [at for at, _ in runs], [run for _, run in runs], bool(counted), in_full if spent is None else spent
    )
    rule = Resolution("CEC", SOLVED_ERROR, 0.0) if competition or len(curves) in _CHECKPOINTS else None
    told = f"{LAYOUTS[way][0]}, of which the last of {len(curves):,} counts"
    told += f"; the last {'row' if way == 'runs-across' else 'column'} counts evaluations" * (spent is not None)
    return [Series(from_course("", course, resolution=rule), maximise=False if rule else None)], told, _WAYS[way]
