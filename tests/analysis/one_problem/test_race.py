"""The race between the cells of a sweep."""

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.one_problem.race import Race
from swarmlens.results.runs import SUMMARY, Runs


def race(rates, rng, planned, runs=100):
    tables = [np.zeros(runs, SUMMARY) for _ in rates]
    for table, rate in zip(tables, rates, strict=True):
        table["best"] = rng.random(runs) >= rate
    return Race(list(map(str, range(len(rates)))), [Runs(Recipe("gear"), table, planned) for table in tables])


@pytest.mark.parametrize("planned", [False, True])
def test_equal_cells_stay_in_the_race_and_poor_ones_drop_out(planned):
    rng = np.random.default_rng(0)
    assert np.mean([not all(race([0.4] * 25, rng, planned).still_in_race("success")) for _ in range(40)]) <= 0.1
    assert race([0.9, 0.1, 0.9], rng, planned).still_in_race("success") == [True, False, True]


@pytest.mark.parametrize(
    ("rates", "criterion", "expected"),
    [
        ([1], "success", "only one cell"),
        ([1, 0], "success", "1 of 2 cells is still in the race; the other is shown to be worse."),
        ([1, 1, 0, 0], "success", "2 of 4 cells are still in the race; the others are shown to be worse."),
        ([1, 1], "success", "All 2 cells are still in the race: none is shown to be worse"),
        ([0, 0], "success", "No run has succeeded, so no cell leads"),
        ([0, 0], "evaluations", "No run has succeeded, so no cell leads"),
    ],
)
def test_the_sentence_is_true_whatever_the_counts(rates, criterion, expected):
    assert expected in race(rates, np.random.default_rng(0), planned=True).sentence(criterion)
