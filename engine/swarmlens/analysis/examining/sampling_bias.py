"""Where an optimiser looks, from the points that it evaluates. Almost none is uniform, so this flags nothing."""

from typing import NamedTuple

import numpy as np

from swarmlens.analysis.swarms.positions import PositionShares, PositionSurvey
from swarmlens.base.arrays import Floats
from swarmlens.results.runs import repeated_rows
from swarmlens.running import tracing
from swarmlens.running.setup import Setup

_RUNS, _MOST_POINTS = 3, 20_000  # in which repeated points are counted


class Look(NamedTuple):
    cloud: Floats  # its positions on Flat
    shares: PositionShares
    on_noise: bool
    repeated: float  # the share of its evaluations, on the problem, that were at a point that the run had already seen


def look(setup: Setup) -> Look:
    survey = PositionSurvey(tracing.on_flat(setup.recipe), setup.attachments)
    traces = [tracing.trace(setup, run + 1, min(setup.budget, _MOST_POINTS)) for run in range(_RUNS)]
    again = np.concatenate([repeated_rows(trace.points[~np.isnan(trace.values)]) for trace in traces])
    return Look(survey.all_positions, survey.shares, survey.camera.on_noise, float(again.sum() / max(len(again), 1)))
