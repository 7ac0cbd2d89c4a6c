"""The map of a problem's landscape."""

import numpy as np
import pytest

from swarmlens import InputError, Recipe
from swarmlens.analysis.swarms.landscape import in_two_dimensions, landscape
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
