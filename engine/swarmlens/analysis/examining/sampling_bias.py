"""Where an optimiser puts its points when nothing guides it, and how often it evaluates a point twice.

*Flat* is a problem in two dimensions with the same value everywhere. Almost no optimiser samples it evenly, so a card
shows these figures and flags nothing because of them.
"""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.swarms.positions import PositionShares, PositionSurvey
from swarmlens.base.arrays import Floats
from swarmlens.results.runs import repeated_rows
from swarmlens.running import tracing
from swarmlens.running.setup import Setup

# Repeated points are counted in the first evaluations of a few runs, since every point has to be kept in memory.
_TRACED_RUNS = 3
_MAX_TRACED_POINTS = 20_000


class SamplingBias(NamedTuple):
    """What the points that an optimiser evaluates show about it."""

    positions: Floats  # on Flat, one row for each point
    shares: PositionShares  # of those positions: in the middle, on the walls, and outside the box
    used_noise: bool  # whether pure noise took the place of Flat, because the optimiser gives up there
    repeated_share: float  # of its evaluations on the user's problem: those at a point that the run had already seen


def measure_sampling_bias(setup: Setup) -> SamplingBias:
    """Run the optimiser of `setup` on Flat and on its own problem, and record the points that it evaluates."""
    survey = PositionSurvey(tracing.flat_film_recipe(setup.recipe), setup.attachments)
    evaluations = min(setup.budget, _MAX_TRACED_POINTS)
    traces = [tracing.trace(setup, run_number, evaluations) for run_number in range(1, _TRACED_RUNS + 1)]
    is_repeat = np.concatenate([repeated_rows(trace.points[~np.isnan(trace.values)]) for trace in traces])
    repeated_share = float(is_repeat.sum() / max(len(is_repeat), 1))
    return SamplingBias(
        survey.all_positions, survey.shares, used_noise=survey.recorder.on_noise, repeated_share=repeated_share
    )
