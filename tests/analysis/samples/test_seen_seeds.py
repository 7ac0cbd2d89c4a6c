"""Runs from seeds that somebody has seen cannot become a planned experiment by a change of how they end."""

import pytest

from swarmlens import Recipe
from swarmlens.analysis.samples.planned_runs import PlannedRuns


@pytest.mark.parametrize("change", [{"budget": 5_000}, {"tolerance": 0.5}, {"stop": "budget"}, {"restarts": 2}])
def test_another_count_of_seen_seeds_is_not_planned_however_the_runs_end(change):
    seen = Recipe("gear", runs=30, budget=1_000)
    looks = PlannedRuns()
    looks.record_seen([seen])

    assert not looks.are_planned([seen.replace(runs=60, **change)])
    assert looks.are_planned([seen.replace(runs=60, seed=2, **change)])
