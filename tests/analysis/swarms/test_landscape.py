"""The map of a problem's landscape."""

import numpy as np
import pytest

from swarmlens import InputError, Recipe
from swarmlens.analysis.swarms.landscape import in_two_dimensions, landscape
from swarmlens.display.charts.swarms import swarms_on_landscape
from swarmlens.running import tracing


@pytest.mark.parametrize(
    "settings",
    [{"problem": "rastrigin", "dimension": 30}, {"formula": "(x1-1)^2 + (x2+30)^2", "low": [-2, -50], "high": [3, 0]}],
)
def test_the_map_is_lowest_at_the_marked_optimum_and_the_trail_ends_near_it(settings):
    recipe = in_two_dimensions(Recipe(**{"problem": "formula"} | settings))
    land = landscape(recipe)
    up, across = np.unravel_index(land.heights.argmin(), land.heights.shape)
    assert [land.x[across], land.y[up]] == pytest.approx(land.lowest_point, abs=0.06)
    assert tracing.Recorder(recipe).film()[1][-1] == pytest.approx(land.lowest_point, abs=0.06)


@pytest.mark.parametrize("settings", [{"problem": "spring"}, {"formula": "x1 + x3", "low": -1, "high": 1}])
def test_a_problem_without_a_map_says_why(settings):
    with pytest.raises(InputError, match="has 3 variables"):
        in_two_dimensions(Recipe(**{"problem": "formula"} | settings))


@pytest.mark.parametrize(
    ("dimension", "opening"),
    [(10, "This is an easier 2D version, not the 10D runs"), (2, "These are short runs"), (1, "This is a 2D version")],
)
def test_the_map_says_that_it_does_not_show_the_runs_of_the_verdict(dimension, opening):
    recipe = in_two_dimensions(Recipe("sphere", dimension=dimension))
    film, trail = tracing.Recorder(recipe).film()
    assert swarms_on_landscape(landscape(recipe), [film], [trail], ["A"], ["A"], dimension).sentence.startswith(opening)
