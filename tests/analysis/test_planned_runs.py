"""A number of runs is planned only if it was fixed before the results were seen."""

from swarmlens import Recipe
from swarmlens.analysis.looks import Looks


def test_a_count_is_planned_only_if_it_was_fixed_before_the_first_look():
    looks, thirty = Looks(), Recipe("gear", runs=30)
    more, other = thirty.replace(runs=60), thirty.replace(seed=2)
    assert looks.planned([more])
    looks.saw([thirty])
    looks.saw([more])
    assert (
        looks.planned([thirty, other])
        and not looks.planned([more])
        and not looks.planned([more, other.replace(runs=60)])
    )
    looks.picked([thirty])
    assert not looks.planned([thirty]) and looks.planned([other])
