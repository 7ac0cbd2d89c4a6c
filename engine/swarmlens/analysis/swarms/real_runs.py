"""Films of the very runs that a verdict counts: run 1 of each side, in its full dimension and with its whole budget.

A film keeps only the first two coordinates, but its errors are those of the whole points. The films of all sides keep
time by evaluations, so a frame sets side by side what they have reached at the same cost.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Ints
from swarmlens.problems.problem import Problem
from swarmlens.running import tracing
from swarmlens.running.setup import Setup

MAX_FRAMES = 100
_MIN_FRAMES = 10  # however large the population is
_MAX_POSITIONS = 4_000  # in one film, which the browser has to fetch

# The visitor waits while a run is recorded, and all of its moves are held in memory. A longer run is cut short.
_MAX_RECORDED_NUMBERS = 8_000_000
_MAX_SECONDS = 5.0


class RunFilm(NamedTuple):
    """The frames of one run. A run that ends sooner than the others has fewer."""

    positions: Floats  # frames × points × 2
    best_points: Floats  # frames × 2: the best point so far
    errors: Floats  # of that point, in all its coordinates. They are plain values if the problem has no target
    evaluations: int  # how many the run has made by the last frame
    is_whole: bool  # False if the run goes on after the last frame


class RealRuns(NamedTuple):
    """A film of run 1 for each side."""

    problem: Problem
    evaluations: Ints  # for each frame, how many a run has made unless it has ended before
    films: list[RunFilm]


class _Recording(NamedTuple):
    """All the moves of a run that could be recorded."""

    setup: Setup
    trace: tracing.Trace
    evaluations: Ints  # how many have been made after each move; a point outside the bounds may cost none
    is_whole: bool


def in_plane(points: Floats) -> Floats:
    """Return the first two coordinates of a point, or of each row. A missing second coordinate is 0."""
    if points.shape[-1] == 1:
        return np.concatenate([points, np.zeros_like(points)], axis=-1)
    return points[..., :2]


def film_first_runs(setups: Sequence[Setup]) -> RealRuns:
    """Make run 1 of each setup again, and film it. The setups must share their problem."""
    recordings = [_record(setup.of_run(1)) for setup in setups]
    evaluations = _frame_times(recordings)
    films = [_film(recording, evaluations) for recording in recordings]
    return RealRuns(recordings[0].setup.problem, evaluations, films)


def _record(setup: Setup) -> _Recording:
    """Record run 1, or as much of it as the limits allow."""
    max_moves = _MAX_RECORDED_NUMBERS // (setup.problem.dimension + 2)
    trace, is_whole = tracing.trace_within(setup, 1, max_moves, _MAX_SECONDS)
    tracing.require_points(trace)

    is_evaluated = np.ones(len(trace.points), bool)
    if not setup.optimiser.is_black_box and setup.recipe.confinement != "clamp":
        if setup.is_free:
            may_be_evaluated = np.isfinite(trace.points)
        else:
            may_be_evaluated = (setup.problem.low <= trace.points) & (trace.points <= setup.problem.high)
        is_evaluated = may_be_evaluated.all(axis=1) | ~np.isnan(trace.values)  # a problem's own value can be NaN too
    return _Recording(setup, trace, np.cumsum(is_evaluated), is_whole)


def _frame_times(recordings: Sequence[_Recording]) -> Ints:
    """Choose the count of evaluations at each frame.

    The frames start an iteration apart, because swarms change fastest at first. In a long run the gaps then grow. If a
    recording was cut short, all films end there, so that no side is shown with more evaluations than another may have.
    """
    ends_of_cut_runs = [int(recording.evaluations[-1]) for recording in recordings if not recording.is_whole]
    longest = max(int(recording.evaluations[-1]) for recording in recordings)
    end = min(ends_of_cut_runs, default=longest)

    populations = [recording.setup.recipe.population for recording in recordings]
    max_frames = min(max(_MAX_POSITIONS // max(populations), _MIN_FRAMES), MAX_FRAMES)
    first_gap = min(populations)
    frame_count = math.ceil(end / first_gap)
    if frame_count <= max_frames:
        return np.minimum(first_gap * np.arange(1, frame_count + 1), end)
    skipped = (end - first_gap * max_frames) * np.linspace(0, 1, max_frames) ** 2
    return first_gap * np.arange(1, max_frames + 1) + skipped.round().astype(np.int64)


def _film(recording: _Recording, frame_times: Ints) -> RunFilm:
    """Take a frame at each of these counts of evaluations, until the run ends. It holds the run's latest moves."""
    setup, trace, evaluations, is_whole = recording
    frame_count = int(np.searchsorted(frame_times, evaluations[-1])) + 1
    frame_size = min(setup.recipe.population, len(trace.points))
    ends = np.searchsorted(evaluations, frame_times[:frame_count], side="right").tolist()
    frames = [slice(max(end - frame_size, 0), end) for end in ends]

    best_points, best_values = tracing.best_so_far(setup, trace, frames)
    return RunFilm(
        positions=tracing.film_of(in_plane(trace.points), frames, frame_size),
        best_points=in_plane(best_points),
        errors=setup.problem.errors(best_values),
        evaluations=int(evaluations[ends[-1] - 1]),
        is_whole=is_whole and ends[-1] == len(trace.points),
    )
