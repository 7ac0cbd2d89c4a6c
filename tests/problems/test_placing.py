"""Moving the optimum or the box, and rotating a problem."""

import numpy as np
import pytest

import swarmlens
from swarmlens import Recipe
from swarmlens.recipes.labels import special_optimum_warning


@pytest.mark.parametrize("problem", ["sphere", "rosenbrock", "rastrigin", "ackley", "griewank"])
@pytest.mark.parametrize("place", ["own", "centre", "axis", "diagonal", "boundary", "generic"])
def test_a_moved_and_rotated_optimum_is_still_the_optimum(problem, place):
    settings = {"optimum": place, "rotate": "yes", "dimension": 33}
    recipe, f = Recipe(problem, **settings), swarmlens.problem(problem, **settings)
    assert f(recipe.definition.optimum) == pytest.approx(f.target, abs=1e-12)
    assert f(recipe.definition.optimum * 0.9 + 0.01) > f.target
    assert (
        place in special_optimum_warning(recipe)
        if place not in ("own", "generic")
        else special_optimum_warning(recipe) is None
    )


def test_rotation_keeps_distances_and_changes_valleys():
    point = np.linspace(-3, 3, 10)
    values = {
        name: [swarmlens.problem(name, dimension=10, rotate=turn)(point) for turn in ("no", "yes")]
        for name in ("sphere", "rastrigin")
    }
    assert values["sphere"][0] == pytest.approx(values["sphere"][1]) and np.ptp(values["rastrigin"]) > 1


@pytest.mark.parametrize("name", ["sphere", "rosenbrock", "ellipsoid"])
def test_a_moved_box_holds_the_same_problem(name):
    here, there = (swarmlens.problem(name, optimum="generic", rotate="yes", box=box) for box in ("origin", "moved"))
    low, high = np.transpose(here.bounds)
    by, points = np.transpose(there.bounds)[0] - low, np.random.default_rng(0).uniform(low, high, (5, len(low)))
    assert (abs(by) / (high - low) >= 0.75).all() and (abs(by) / (high - low) <= 2).all() and by.min() < 0 < by.max()
    assert there(points + by) == pytest.approx(here(points))
    assert Recipe(name, optimum="centre", box="moved").definition.special_place == "at the centre"
