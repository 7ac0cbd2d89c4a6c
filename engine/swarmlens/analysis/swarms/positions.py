"""Where an optimiser looks when nothing guides it.

The problem Flat has the same value all over its *box*, which runs from −1 to 1 in two dimensions. So an optimiser
without a bias spreads its positions evenly over that box. A position's *reach* is its largest coordinate, without sign.
"""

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

CENTRE_REACH = 0.5  # a position with no more reach than this is near the centre, which is a quarter of the box
FILMED_RUNS = 25  # a survey records, or *films*, every position of this many runs
SAMPLED_RUNS = 1_000  # its test takes one position from each of this many runs
_SAMPLED_RUNS_IF_SLOW = 200  # or from this many, if the optimiser is written in Python
_BOX_AREA = 4
_CELLS_ACROSS_BOX = 20


class PositionShares(NamedTuple):
    """Which share of an optimiser's positions lies where."""

    centre: Estimate  # near the centre, among the positions in the box. An even spread always gives a quarter
    boundary: Estimate  # exactly on a wall, among the positions in the box
    outside: Estimate  # outside the box, among all positions


def position_shares(runs: list[Floats]) -> PositionShares:
    """Estimate the shares from the positions of each of several independent runs. One that is not finite is outside."""
    reaches = [np.abs(positions).max(axis=-1) for positions in runs]
    in_box = [reach <= 1 for reach in reaches]
    anywhere = [np.ones(len(reach), bool) for reach in reaches]
    return PositionShares(
        centre=_estimate_share([reach <= CENTRE_REACH for reach in reaches], among=in_box),
        boundary=_estimate_share([reach == 1 for reach in reaches], among=in_box),
        outside=_estimate_share([~is_inside for is_inside in in_box], among=anywhere),
    )


def _estimate_share(marked: list[Bools], among: list[Bools]) -> Estimate:
    """Estimate which share of the positions in `among` are `marked`. Both hold one mask for each run.

    Positions within a run depend on each other, so the interval comes from how the runs differ. It is Student's
    interval for a ratio of two sums.
    """
    marked_counts = np.array([mask.sum() for mask in marked])
    totals = np.array([mask.sum() for mask in among])
    if not totals.any():
        return Estimate(np.nan)
    share = float(marked_counts.sum() / totals.sum())
    run_count = len(totals)
    if run_count < 2:
        return Estimate(share)
    spread = np.std(marked_counts - share * totals, ddof=1)
    if spread == 0:
        return Estimate(share)
    t = special.stdtrit(run_count - 1, 1 - ALPHA / 2)
    margin = float(t * spread / totals.mean() / run_count**0.5)
    return Estimate(share, max(share - margin, 0.0), min(share + margin, 1.0))


@dataclass(frozen=True, eq=False)
class PositionSurvey:
    """The positions that a recipe's optimiser visits on Flat. Pages and reports take all their shares from here."""

    recipe: Recipe
    attachments: Attachments = NO_ATTACHMENTS  # the user's code or bit file, if the recipe needs them

    @cached_property
    def recorder(self) -> tracing.Recorder:
        """Makes the runs and records their positions. Each run has its own stream, so that the runs are independent."""
        return tracing.Recorder(self.recipe.replace(streams="independent"), self.attachments)

    @cached_property
    def positions_by_run(self) -> list[Floats]:
        """For each filmed run, all its positions after the starting ones, with a row for each."""
        return [self.recorder.positions_after_start(run_number) for run_number in range(1, FILMED_RUNS + 1)]

    @cached_property
    def all_positions(self) -> Floats:
        """The positions of all filmed runs together."""
        return np.concatenate(self.positions_by_run)

    @cached_property
    def shares(self) -> PositionShares:
        """The shares of the filmed positions that lie near the centre, on a wall, and outside the box."""
        return position_shares(self.positions_by_run)

    @cached_property
    def spot_count(self) -> int | None:
        """How many different positions there are, if random numbers with few bits keep the search to a few spots.

        It is None for any other search. The test of an even spread cannot see such spots, since it allows for them.
        """
        possible_coordinates = tracing.start_grid(self.recipe)
        if possible_coordinates is None:
            return None
        count = len(np.unique(self.all_positions, axis=0))
        fits_the_grid = count <= len(np.unique(possible_coordinates)) ** 2
        spots_repeat = 2 * count <= len(self.all_positions)  # on a fine grid, nearly every position is a new one
        return count if fits_the_grid and spots_repeat else None

    @property
    def sampled_run_count(self) -> int:
        """From how many runs the test of an even spread takes a position."""
        is_slow = self.recipe.chosen_optimiser.holds_gil  # it runs in Python, and not as compiled code
        return _SAMPLED_RUNS_IF_SLOW if is_slow else SAMPLED_RUNS

    @cached_property
    def uniformity_test(self) -> Uniformity:
        """The test of an even spread. It takes one position from each run, since it needs independent positions."""
        positions = self.recorder.sampled_positions(self.sampled_run_count)
        # Random numbers with few bits can give only certain coordinates. With enough bits, this is None.
        possible_coordinates = tracing.start_grid(self.recipe)
        return chi_square_uniformity(positions, possible_coordinates)


def density(positions: Floats, reach: float) -> tuple[Floats, Floats]:
    """Count the positions in square cells that cover −`reach` to `reach` along both axes.

    Return the cells' middles along one axis, and their densities, indexed by y and then x. The density is 1 in every
    cell of the box if the positions in the box are spread evenly.
    """
    edges = np.linspace(-reach, reach, round(_CELLS_ACROSS_BOX * reach) + 1)
    counts = np.histogram2d(positions[:, 1], positions[:, 0], [edges, edges])[0]
    count_in_box = np.sum(np.abs(positions).max(axis=1) <= 1)
    cell_area = (edges[1] - edges[0]) ** 2
    return _middles(edges), counts / max(count_in_box, 1) * _BOX_AREA / cell_area


def marginal_density(coordinates: Floats) -> tuple[Floats, Floats]:
    """Count coordinates in bins from −1 to 1. Return the bins' middles, and densities that are 1 for an even spread."""
    counts, edges = np.histogram(coordinates, np.linspace(-1, 1, _CELLS_ACROSS_BOX + 1))
    return _middles(edges), counts / max(counts.sum(), 1) * _CELLS_ACROSS_BOX


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2
