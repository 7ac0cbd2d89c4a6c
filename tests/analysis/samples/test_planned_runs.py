"""A number of runs is planned only if it was fixed before the results were seen."""

from swarmlens import Recipe
from swarmlens.analysis.samples.planned_runs import PlannedRuns


def test_a_count_is_planned_only_if_it_was_fixed_before_the_first_look():
    looks, thirty = PlannedRuns(), Recipe("gear", runs=30)
    more, other = thirty.replace(runs=60), thirty.replace(seed=2)
    assert looks.are_planned([more])
    looks.record_seen([thirty])
    looks.record_seen([more])
    assert (
        looks.are_planned([thirty, other])
        and not looks.are_planned([more])
        and not looks.are_planned([more, other.replace(runs=60)])
    )
    looks.record_picked([thirty])
    assert not looks.are_planned([thirty]) and looks.are_planned([other])
