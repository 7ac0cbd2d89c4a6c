"""When a cell of a sweep drops out of the race. The data lie just on either side of each threshold."""

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.one_problem.race import Race
from swarmlens.results.runs import SUMMARY, Runs


def race_with_one_good_cell(cells, runs, planned):
    """Return a race in which the first cell always succeeds and the other cells never do."""
    recipe = Recipe("formula", formula="x1^2", low=-9, high=9, target=0, tolerance=1, stop="budget")
    all_runs = []
    for cell in range(cells):
        table = np.zeros(runs, SUMMARY)
        table["best"] = np.linspace(0.1, 0.9, runs) + 10 * cell
        all_runs.append(Runs(recipe, table, planned))
    return Race([f"cell {cell}" for cell in range(cells)], all_runs)


@pytest.mark.parametrize("criterion", ["success", "median"])
@pytest.mark.parametrize(
    ("cells", "runs", "others_stay"),
    [
        (2, 4, True),  # p = 2/70 is above 0.05/3
        (2, 5, False),  # p = 2/252 is below 0.05/3
        (3, 5, True),  # p = 2/252 is above 0.05/9
        (3, 6, False),  # p = 2/924 is below 0.05/9
    ],
)
def test_a_planned_race_corrects_for_all_pairs_and_three_criteria(cells, runs, others_stay, criterion):
    race = race_with_one_good_cell(cells, runs, planned=True)

    assert race.still_in_race(criterion) == [True] + [others_stay] * (cells - 1)


@pytest.mark.parametrize(
    ("cells", "runs", "others_stay"),
    [(2, 8, True), (2, 9, False), (4, 9, True), (4, 10, False)],
)
def test_a_watched_race_divides_the_error_rate_among_its_cells(cells, runs, others_stay):
    """The bands mirror each other, so they are apart once that of the good cell starts above one half."""
    alpha = 0.05 / cells
    band_start = (alpha / (runs + 1)) ** (1 / runs)  # where the density of Beta(runs + 1, 1) is alpha
    assert (band_start < 0.5) == others_stay

    race = race_with_one_good_cell(cells, runs, planned=False)

    assert race.still_in_race("success") == [True] + [others_stay] * (cells - 1)


@pytest.mark.parametrize("criterion", ["mean", "median"])
def test_only_success_rules_a_cell_out_of_a_watched_race(criterion):
    assert race_with_one_good_cell(2, 20, planned=True).still_in_race(criterion) == [True, False]
    assert race_with_one_good_cell(2, 20, planned=False).still_in_race(criterion) == [True, True]
