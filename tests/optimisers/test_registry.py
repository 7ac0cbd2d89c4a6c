"""A new optimiser of either kind is one object in one registry, and changes nothing for the others."""

import dataclasses

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError, Recipe
from swarmlens.api.sweep import begin_sweep
from swarmlens.optimisers import OPTIMISERS, collect_parameters, random_search
from swarmlens.optimisers.optimiser import SWARM_SIZE
from swarmlens.optimisers.python_optimiser import PythonOptimiser
from swarmlens.recipes.recipe import changed_settings
from swarmlens.running.placement import ON_THREADS
from tests.support.optimisers import list_optimiser

SMALL = {"dimension": 2, "budget": 120, "runs": 4, "stop": "budget"}


def climb(problem, rng, step=0.1):
    low, high = np.transpose(problem.bounds)
    problem(rng.uniform(low, high))
    while True:
        problem(problem.best_position + step * (high - low) * rng.standard_normal(problem.dimension))


@pytest.fixture
def climber(monkeypatch):
    list_optimiser(monkeypatch, PythonOptimiser("climber", "Hill climber", climb))


def random_search_with(name, swarm_size):
    return dataclasses.replace(random_search.OPTIMISER, name=name, label=name, parameters={"swarm_size": swarm_size})


@pytest.fixture
def ten(monkeypatch):
    """Lists random search under the name "ten", with a swarm size of 10 by default."""
    list_optimiser(monkeypatch, random_search_with("ten", SWARM_SIZE._replace(default=10)))


def best_values(optimiser, **settings):
    return swarmlens.run("sphere", optimiser=optimiser, **SMALL, **settings).best.tolist()


def test_a_listed_python_optimiser_runs_by_its_name(climber):
    assert best_values("climber") == best_values(climb)
    assert best_values("climber", parameters={"step": 0.5}) == best_values(climb, parameters={"step": 0.5})
    with pytest.raises(InputError, match="Hill climber has no parameter 'stride', only step"):
        best_values("climber", parameters={"stride": 1})


@pytest.mark.parametrize("axis", ["step", "optimiser.step"])
def test_a_sweep_varies_the_parameters_of_a_listed_python_optimiser(climber, axis):
    vary = {axis: [0.01, 0.5]}
    swept = swarmlens.sweep("sphere", optimiser="climber", vary=vary, **SMALL)
    assert swept.best.tolist() == swarmlens.sweep("sphere", optimiser=climb, vary=vary, **SMALL).best.tolist()
    assert swept.best[:4].tolist() != swept.best[4:].tolist()


def test_a_listed_python_optimiser_is_swept_beside_a_compiled_one(climber):
    by_name, by_function = (
        swarmlens.sweep("sphere", vary={"optimiser": {"A": optimiser, "B": "random"}, "step": [0.01, 0.5]}, **SMALL)
        for optimiser in ("climber", climb)
    )
    assert by_name.groupby(["optimiser", "step"]).size().tolist() == [4, 4, 4, 4]
    assert by_name.best[by_name.optimiser == "A"].tolist() == by_function.best[by_name.optimiser == "A"].tolist()


def test_the_stored_recipe_of_a_listed_python_optimiser_needs_no_code(climber):
    recipe = Recipe("sphere", "climber", parameters={"step": 0.5}, **SMALL)
    stored = Recipe.from_json(recipe.to_json())
    assert stored == recipe
    assert (stored.optimiser, stored.optimiser_code, stored.rng) == ("climber", None, "pcg64")
    assert swarmlens.run(recipe=stored).best.tolist() == best_values(climb, parameters={"step": 0.5})


def test_a_listed_python_optimiser_is_examined_by_its_name(climber):
    # It runs on a thread, because the patched registry would not reach another process.
    settings = {"only": "origin", "dimension": 2, "budget": 120, "runs": 10, "workers": 1}
    by_name = swarmlens.examine("climber", **settings).to_dict()
    by_function = swarmlens.examine(climb, **settings).to_dict()
    assert by_name["headline"].startswith("No fault or bias found in Hill climber.")
    assert by_name["checks"]["origin"]["effects"]
    assert by_name["checks"] == by_function["checks"]


def test_each_optimiser_keeps_its_own_default(ten):
    assert Recipe("sphere", "ten").swarm_size == 10
    assert Recipe("sphere").swarm_size == 40
    assert Recipe("sphere").replace(optimiser="ten").swarm_size == 10
    assert Recipe("sphere", "ten").replace(optimiser="spso2011").swarm_size == 40
    assert changed_settings(Recipe("sphere", "ten")) == {"problem": "sphere", "optimiser": "ten"}
    assert changed_settings(Recipe("sphere")) == {"problem": "sphere"}


def test_a_value_that_is_another_optimisers_default_is_kept(ten):
    recipe = Recipe("sphere", "ten", swarm_size=40)
    assert changed_settings(recipe)["swarm_size"] == 40
    assert recipe.replace(seed=2).swarm_size == 40
    assert recipe.replace(problem="gear").swarm_size == 40
    assert Recipe.from_json(recipe.to_json()).swarm_size == 40
    assert Recipe("sphere").replace(optimiser="ten", swarm_size=40).swarm_size == 40


@pytest.mark.parametrize(
    ("given", "sizes"), [({}, {"ten": 10, "spso2011": 40}), ({"swarm_size": 40}, {"ten": 40, "spso2011": 40})]
)
def test_a_sweep_over_optimisers_gives_each_its_own_default(ten, given, sizes):
    settings = {"problem": "sphere", **SMALL, **given}
    with begin_sweep(settings, {"optimiser": ["ten", "spso2011"]}, None, None, None, ON_THREADS) as sweep:
        recipes = [cell.recipe for cell in sweep.study.plan.cells]
    assert {recipe.optimiser: recipe.swarm_size for recipe in recipes} == sizes


def test_optimisers_that_share_a_parameter_must_agree_on_its_setting():
    other_default = random_search_with("ten", SWARM_SIZE._replace(default=10))
    assert collect_parameters([*OPTIMISERS.values(), other_default])["swarm_size"].default == 40

    other_setting = dataclasses.replace(SWARM_SIZE.setting, high=5)
    clashing = random_search_with("tiny", SWARM_SIZE._replace(setting=other_setting))
    with pytest.raises(ValueError, match="tiny declares swarm_size with another setting"):
        collect_parameters([*OPTIMISERS.values(), clashing])
