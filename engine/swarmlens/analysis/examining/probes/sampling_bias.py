"""Where an optimiser puts its points when nothing guides it.

*Flat* is a problem in two dimensions with the same value everywhere. Almost no optimiser samples it evenly, so a card
shows these figures and flags nothing because of them.
"""

from typing import NamedTuple

from swarmlens.analysis.swarms.positions import PositionShares, PositionSurvey
from swarmlens.base.arrays import Floats
from swarmlens.running import tracing
from swarmlens.running.setup import Setup


class SamplingBias(NamedTuple):
    """The points that an optimiser evaluates on Flat."""

    positions: Floats  # one row for each point
    shares: PositionShares  # of those positions: in the middle, on the walls, and outside the box
    used_noise: bool  # whether pure noise took the place of Flat, because the optimiser gives up there


def measure_sampling_bias(setup: Setup) -> SamplingBias:
    """Run the optimiser of `setup` on Flat, and record the points that it evaluates."""
    survey = PositionSurvey(tracing.flat_film_recipe(setup.recipe), setup.attachments)
    return SamplingBias(survey.all_positions, survey.shares, used_noise=survey.recorder.on_noise)
