"""Where an optimiser looks on Flat."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from swarmlens.base.arrays import Bools, Floats
from swarmlens.recipes.attachments import NO_ATTACHMENTS, Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running import tracing
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.stats.uniformity import Uniformity, chi_square_uniformity

CENTRE_REACH = 0.5  # "near the centre": within this in each coordinate, which is a quarter of Flat's area
FILMED_RUNS, SAMPLED_RUNS = 25, 1_000  # runs of which a survey takes every position; runs of which its test takes one


class PositionShares(NamedTuple):
    centre: Estimate  # of the positions inside the box, so that even is always a quarter
    boundary: Estimate  # likewise
    outside: Estimate  # of all


def position_shares(runs: list[Floats]) -> PositionShares:
    """From each independent run's positions. One that is not finite is outside."""
    reaches = [np.abs(positions).max(axis=-1) for positions in runs]
    inside, everywhere = [reach <= 1 for reach in reaches], [np.ones(len(reach), bool) for reach in reaches]
    return PositionShares(
        _share([reach <= CENTRE_REACH for reach in reaches], inside),
        _share([reach == 1 for reach in reaches], inside),
        _share([~each for each in inside], everywhere),
    )


def _share(marked: list[Bools], among: list[Bools]) -> Estimate:
    """Positions within a run depend on each other, so the interval comes from how the runs differ."""
    hits, sizes = (np.array([each.sum() for each in masks]) for masks in (marked, among))
    if not sizes.any():
        return Estimate(np.nan)
    value, runs = float(hits.sum() / sizes.sum()), len(sizes)
    if runs < 2 or not (spread := np.std(hits - value * sizes, ddof=1)):
        return Estimate(value)
    half = float(special.stdtrit(runs - 1, 1 - ALPHA / 2) * spread / sizes.mean() / runs**0.5)
    return Estimate(value, max(value - half, 0.0), min(value + half, 1.0))


@dataclass(frozen=True, eq=False)
class PositionSurvey:
    """Every share that a page or report gives of a recipe on Flat comes from here."""

    recipe: Recipe
    attachments: Attachments = NO_ATTACHMENTS

    @cached_property
    def camera(self) -> tracing.Recorder:
        return tracing.Recorder(self.recipe.replace(streams="independent"), self.attachments)

    @cached_property
    def positions_by_run(self) -> list[Floats]:
        """Each one's positions after its start."""
        return [self.camera.film(n + 1)[0][1:].reshape(-1, 2) for n in range(FILMED_RUNS)]

    @cached_property
    def all_positions(self) -> Floats:
        return np.concatenate(self.positions_by_run)

    @cached_property
    def shares(self) -> PositionShares:
        return position_shares(self.positions_by_run)

    @cached_property
    def uniformity_test(self) -> Uniformity:
        positions = self.camera.sampled_positions(
            SAMPLED_RUNS // 5 if self.recipe.chosen_optimiser.holds_gil else SAMPLED_RUNS
        )  # Python is slow
        return chi_square_uniformity(positions, tracing.start_grid(self.recipe))


def density(cloud: Floats, reach: float) -> tuple[Floats, Floats]:
    """The middles of square cells, and by y and x how many times its fair share of the positions inside each holds."""
    edges, inside = np.linspace(-reach, reach, round(20 * reach) + 1), np.sum(np.abs(cloud).max(axis=1) <= 1)
    counts = np.histogram2d(cloud[:, 1], cloud[:, 0], [edges, edges])[0]
    return (edges[1:] + edges[:-1]) / 2, counts / max(inside, 1) * 4 / (edges[1] - edges[0]) ** 2


def marginal_density(coordinates: Floats) -> tuple[Floats, Floats]:
    """Like `density`, along one axis."""
    counts, edges = np.histogram(coordinates, np.linspace(-1, 1, 21))
    return (edges[1:] + edges[:-1]) / 2, counts / max(counts.sum(), 1) * 20
