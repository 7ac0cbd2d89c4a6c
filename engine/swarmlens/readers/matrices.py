"""Tables of bare numbers, above all those of the CEC competitions: each run's best error at some checkpoints."""

import re

import numpy as np

from swarmlens.analysis.checks import SOLVED
from swarmlens.analysis.sample import Resolution, Sample
from swarmlens.base.arrays import Floats
from swarmlens.readers.hints import Ambiguous, Hints
from swarmlens.readers.series import Series
from swarmlens.results.runs import repeats

_NAME = re.compile(r"(?i)(.+?)[_ ](?:F?(\d{1,3})[_ ]D?([1-9]\d*)D?|F(\d+))")
_CHECKPOINTS = {11, 14, 16, 1_000}  # as the competitions' rules ask


def named(part: str) -> tuple[str, str]:
    """The algorithm and problem in a name such as ALGORITHM_FUNCTION_DIMENSION."""
    found = _NAME.fullmatch(part)
    if not found:
        return part, ""
    return found[1], f"F{int(found[2])} {found[3]}D" if found[2] else f"F{int(found[4])}"


def _falls(curves: Floats) -> bool:
    """A row a checkpoint. Organisers write 0 or 1e-8 for what is solved, and some files have a stray rise."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(curves, axis=0)
    return bool(len(curves) >= 2 and np.mean(steps > 1.01e-8) <= 0.005 and (steps < 0).any())


def _trimmed(matrix: Floats) -> tuple[Floats, bool]:
    """Without a first column or a last row that counts evaluations, or a first row that numbers the runs."""
    if matrix.shape[1] > 2 and len(matrix) > 2 and (np.diff(matrix[:, 0]) > 0).all() and _falls(matrix[:-1, 1:]):
        matrix = matrix[:, 1:]
    if matrix.shape[1] > 2 and np.array_equal(matrix[0], np.arange(matrix.shape[1]) + 1):
        matrix = matrix[1:]
    last = matrix[-1]
    counts = len(matrix) > 2 and bool(np.isfinite(last).all() and (last >= 1).all() and (last % 1 == 0).all())
    counts = counts and (
        bool((last > matrix[-2]).any())
        or (len(matrix) in (17, 1_001) and np.ptp(last) == 0 and bool((matrix[-2] % 1).any()))
    )
    return (matrix[:-1], True) if counts else (matrix, False)


def orientation(matrix: Floats, part: str, where: str, hints: Hints) -> str | None:
    """The CEC layout of these numbers, or None if they have none."""
    if hints.layout:
        return hints.layout if hints.layout.startswith("runs-") else None
    if min(matrix.shape) < 2:
        return None
    ways = {"runs-across": _trimmed(matrix)[0], "runs-down": _trimmed(matrix.T)[0]}
    falling, competition = [way for way, curves in ways.items() if _falls(curves)], named(part)[1].endswith("D")
    usual = [way for way in falling or (ways if competition else ()) if len(ways[way]) in _CHECKPOINTS]
    if len(falling) == 1 and (competition or usual):
        return falling[0]
    if len(usual) == 1 and competition and (falling or not np.diff(ways[usual[0]], axis=0).any()):
        return usual[0]
    if competition or any(min(ways[way].shape) >= 4 for way in falling):
        cause = f"The numbers in {where} may be runs at checkpoints, in either direction, or a column an algorithm"
        raise Ambiguous(cause, "layout", [*ways, "columns"])
    return None


def read_matrix(matrix: Floats, layout: str, part: str) -> tuple[list[Series], list[str]]:
    """The series, and what was left out."""
    curves, counted = _trimmed(matrix if layout == "runs-across" else matrix.T)
    reached = np.maximum.accumulate(np.where(np.isnan(curves), 0, np.arange(len(curves))[:, None]))[-1]
    algorithm, problem = named(part)
    twins = repeats(np.nan_to_num(curves.T)) & (curves[0] != curves[-1])
    competition = Resolution("CEC", SOLVED, 0.0) if problem.endswith("D") or len(curves) in _CHECKPOINTS else None
    sample = Sample(algorithm, curves[reached, np.arange(curves.shape[1])], twins=twins, resolution=competition)
    line = "row" if layout == "runs-across" else "column"
    return [Series(sample, problem, maximise=False)], [
        f"{len(curves) - 1:,} earlier checkpoints",
        *[f"the last {line}, which counts evaluations"] * counted,
    ]
