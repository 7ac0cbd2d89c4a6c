"""What each tab of the Learn pages teaches, worked out from the same results that the tab shows.

There is a module for each page, and `lab` for the lesson's steps in the Lab. A conclusion first answers its tab's
question. The runs decide the wording, so it stays true when a visitor changes the settings or the seed.
"""

from typing import NamedTuple

from swarmlens.analysis.samples.side import Side
from swarmlens.recipes.recipe import Recipe


class Conclusion(NamedTuple):
    """What some results show.

    A step of the lesson asks the class to pick one of its `guesses` first. `guess` is the index of the one that came
    true. It is None if the results fit none of them, or if no step uses this conclusion.
    """

    lesson: str  # the plain conclusion
    figures: str = ""  # the numbers or the reason behind it
    guess: int | None = None


def recipe_of_side(side: Side) -> Recipe:
    """Return the recipe of one side of a comparison. On the Learn pages, every side has one."""
    assert side.sample.runs is not None
    return side.sample.runs.recipe
