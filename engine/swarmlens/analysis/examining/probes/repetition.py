"""Whether the same seed makes an optimiser evaluate the same points again, and if not, why not."""

import random
from collections.abc import Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.optimisers.state import TRACE_VALUE, new_trace
from swarmlens.running import tracing
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run

REPEATED_RUNS = 3
ROUNDING = 1e-9  # the relative difference up to which two numbers count as the same
_MAX_COMPARED_POINTS = 20_000  # of each run, since they have to be kept in memory
_START_POINTS = 100  # a remembered answer is looked for among so many of a run's first points


class Cause(Enum):
    """Why the same seeds gave other points."""

    GLOBAL_GENERATOR = auto()  # it draws from `numpy.random` or `random`, which leaves its runs independent
    MEMORY = auto()  # a run began with the answer of the run before it
    UNKNOWN = auto()  # an unseeded generator of its own, or some other memory of earlier runs


CAUSES = {
    Cause.GLOBAL_GENERATOR: "It takes random numbers from np.random or random, and not from rng.",
    Cause.MEMORY: "Each run starts from the answer of the run before it.",
    Cause.UNKNOWN: "It has an unseeded generator of its own, or it remembers something from earlier runs.",
}


class Repetition(NamedTuple):
    """What making a few runs twice has shown."""

    differing: int  # how many of the `REPEATED_RUNS` evaluated other points the second time
    cause: Cause | None  # None if none did
    seeds_differ: bool  # whether each seed gave points of its own


class _RecordedRun(NamedTuple):
    points: Floats
    answer: Floats  # its best point


def measure_repetition(setup: Setup) -> Repetition:
    """Make a few runs twice with the same seeds, and compare their points.

    A noisy problem would itself send the runs different ways, so Sphere then takes its place.
    """
    if setup.trial and setup.trial.remark == "noisy":
        recipe = setup.recipe.replace(problem="sphere", dimension=setup.problem.dimension, optimum="generic")
        setup = Setup(recipe, setup.attachments)

    numpy_state = np.random.get_state()
    python_state = random.getstate()
    first = _record_runs(setup)
    again = _record_runs(setup)
    differing = _count_differing(first, again)
    seeds_differ = not any(_have_same_points(one, other) for one, other in combinations(first, 2))
    if not differing:
        return Repetition(differing, None, seeds_differ)

    # If the global generators alone are to blame, the runs repeat once those are set back.
    np.random.set_state(numpy_state)
    random.setstate(python_state)
    if not _count_differing(first, _record_runs(setup)):
        cause = Cause.GLOBAL_GENERATOR
    elif _begins_with_last_answer(first[-1], again[0]) and not _begins_with_last_answer(first[-1], first[0]):
        # The second condition spares an optimiser whose answer is a fixed first point, such as the centre.
        cause = Cause.MEMORY
    else:
        cause = Cause.UNKNOWN
    return Repetition(differing, cause, seeds_differ)


def measure_repetition_on_flat(setup: Setup) -> Repetition:
    """Do the same on Flat. All of its values tie, so that a tie which is broken by unseeded chance shows."""
    return measure_repetition(Setup(tracing.flat_film_recipe(setup.recipe), setup.attachments))


def _record_runs(setup: Setup) -> list[_RecordedRun]:
    return [_record_run(setup, number) for number in range(1, REPEATED_RUNS + 1)]


def _record_run(setup: Setup, number: int) -> _RecordedRun:
    """Record a run's first points. A Python optimiser goes on to its end, where it may note something down."""
    rows = new_trace(min(setup.budget, _MAX_COMPARED_POINTS), setup.problem.dimension)
    run = start_run(setup, number, trace=rows)
    while run.advance(len(rows)) and setup.optimiser.is_black_box:
        pass
    return _RecordedRun(rows[: run.traced, :TRACE_VALUE], run.outcome().position)


def _count_differing(first: Sequence[_RecordedRun], again: Sequence[_RecordedRun]) -> int:
    return sum(not _have_same_points(one, other) for one, other in zip(first, again, strict=True))


def _have_same_points(one: _RecordedRun, other: _RecordedRun) -> bool:
    if one.points.shape != other.points.shape:
        return False
    return np.allclose(one.points, other.points, rtol=ROUNDING, atol=0, equal_nan=True)


def _begins_with_last_answer(earlier: _RecordedRun, later: _RecordedRun) -> bool:
    """Say whether the best point of a run is among the first points of the next."""
    return bool((later.points[:_START_POINTS] == earlier.answer).all(axis=1).any())
