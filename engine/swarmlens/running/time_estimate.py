"""Estimate how long a job will take: from short trials before it starts, and from its own `Pace` once it runs.

A *trial* times the first evaluations of one batch. The compiled optimisers are about equally quick, so their batches
are timed as one group. Python optimisers differ widely, so each has a group of its own.
"""

import math
import time
from collections import deque
from typing import NamedTuple

from swarmlens.base.wording import format_duration
from swarmlens.running.job import Job
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run

_MAX_TRIALS = 8  # how many batches of the compiled optimisers are timed; the Python optimisers share half as many
_TRIAL_SECONDS = 0.015  # how long one trial runs
_PYTHON_TRIAL_SECONDS = 0.075
_TRIAL_TIMEOUT = 5  # the seconds after which a trial in another process is given up
_LONG_JOB_SECONDS = 600  # beside a job that takes longer, the time for compiling does not matter
_SHORTEST_LAP = 0.5  # seconds
_MIN_LAPS = 3  # a pace is not known from fewer
_MAX_LAPS = 40  # a pace forgets older ones, because the machine may have become more or less busy


class _Lap(NamedTuple):
    """A stretch of time in which some runs finished."""

    seconds: float
    evaluations: int  # the sum of those runs' budgets


class Pace:
    """How quickly a running job has lately been finishing its runs. A run counts for as much as its budget."""

    def __init__(self, evaluations_left: int, now: float) -> None:
        """`evaluations_left` is as `evaluations_left(job)` returns it, and `now` is a time in seconds."""
        self._evaluations_left = evaluations_left
        self._lap_began = now
        self._laps: deque[_Lap] = deque(maxlen=_MAX_LAPS)

    def record(self, evaluations_left: int, now: float) -> None:
        """Note how much work is left at this time."""
        lap = _Lap(now - self._lap_began, self._evaluations_left - evaluations_left)
        if lap.evaluations > 0 and lap.seconds >= _SHORTEST_LAP:
            self._laps.append(lap)
            self._evaluations_left = evaluations_left
            self._lap_began = now

    @property
    def seconds_left(self) -> float | None:
        """About how long the remaining runs take at this pace. It is None until enough runs have finished."""
        laps = sorted(self._laps.copy(), key=lambda lap: lap.seconds)  # a copy, since another thread may add one
        if len(laps) < _MIN_LAPS:
            return None
        laps.pop()  # the longest lap may have been a wait for the compiler
        seconds_per_evaluation = sum(lap.seconds for lap in laps) / sum(lap.evaluations for lap in laps)
        return seconds_per_evaluation * self._evaluations_left


def evaluations_left(job: Job) -> int:
    """Return the sum of the budgets of the job's unfinished runs."""
    batches_and_goals = zip(job.batches, job.goals, strict=True)
    return sum(max(goal - batch.count, 0) * batch.setup.budget for batch, goal in batches_and_goals)


def estimate_seconds(job: Job) -> float:
    """Return about how many seconds the job's remaining runs take, if each of them spends its whole budget."""
    groups = _remaining_evaluations(job)
    seconds = 0.0
    for python_optimiser, evaluations in groups.items():
        max_trials = max(_MAX_TRIALS // (2 * len(groups)), 1) if python_optimiser else _MAX_TRIALS
        stride = math.ceil(len(evaluations) / max_trials)
        sampled_batches = list(evaluations)[::stride]
        seconds += _mean_seconds_per_evaluation(job, sampled_batches) * sum(evaluations.values())
    return seconds / job.workers


def describe_estimate(seconds: float) -> str:
    """Return the end of a sentence, such as "should take up to about 3 hours".

    The trials reach only some of the code, so they cannot tell how much of it still has to be compiled.
    """
    clause = f"should take up to {format_duration(seconds)}"
    if seconds < _LONG_JOB_SECONDS:
        clause += " (the first time, compiling can add a minute or more)"
    return clause


def _remaining_evaluations(job: Job) -> dict[str | None, dict[int, int]]:
    """Return how many evaluations each unfinished batch has left, by its group and then by its index.

    A group's key is the identity or the name of its Python optimiser, or None for the compiled optimisers.
    """
    groups: dict[str | None, dict[int, int]] = {}
    for index, (batch, goal) in enumerate(zip(job.batches, job.goals, strict=True)):
        if batch.count < goal:
            optimiser = batch.setup.optimiser
            is_python = optimiser.holds_gil
            key = (optimiser.identity or optimiser.name) if is_python else None
            groups.setdefault(key, {})[index] = (goal - batch.count) * batch.setup.budget
    return groups


def _mean_seconds_per_evaluation(job: Job, indices: list[int]) -> float:
    """Time the batches with these indices, up to the first whose trial fails. Return 0 if that is the very first."""
    timings = []
    for index in indices:
        seconds = job.try_out(_seconds_per_evaluation, index, _TRIAL_TIMEOUT)
        if not seconds:
            break
        timings.append(seconds)
    return sum(timings) / len(timings) if timings else 0.0


def _seconds_per_evaluation(setup: Setup) -> float:
    """Return how long one evaluation of a run's budget takes.

    A compiled optimiser is compiled or loaded during its first moves, which can take a minute. So it gets two trials,
    and the quicker one counts.
    """
    trial_count = 1 if setup.optimiser.is_black_box else 2
    return min(_time_one_trial(setup) for _ in range(trial_count))


def _time_one_trial(setup: Setup) -> float:
    """Advance run 1 for a moment, and return how long one evaluation of its budget takes."""
    run = start_run(setup, number=1)
    is_python = setup.optimiser.is_black_box
    trial_seconds = _PYTHON_TRIAL_SECONDS if is_python else _TRIAL_SECONDS
    began = time.perf_counter()

    def has_time_left() -> bool:
        """Say whether the trial may go on. Until a Python optimiser's first evaluation, this restarts the clock."""
        nonlocal began
        if is_python and not run.evaluations:  # it may import a library before its first evaluation
            began = time.perf_counter()
        return time.perf_counter() < began + trial_seconds

    moves = 1
    while run.advance(moves, wanted=has_time_left):
        if not has_time_left():
            return (time.perf_counter() - began) / max(run.evaluations, 1)
        moves *= 2
    return (time.perf_counter() - began) / setup.budget  # the whole run took no longer than this
