"""The labels and warnings that describe a recipe."""

import pytest

from swarmlens import Recipe
from swarmlens.optimisers import OPTIMISERS, PARAMETERS
from swarmlens.recipes.labels import (
    distinguishing_labels,
    generator_label,
    phrases,
    precision_label,
    special_optimum_warning,
)
from swarmlens.recipes.relevance import idle_settings
from swarmlens.studies.axes import AXES


def test_several_special_optima_get_one_warning():
    recipes = [Recipe(name, optimum="centre", seed=seed) for name in ("sphere", "ackley") for seed in (1, 2)]
    said = special_optimum_warning(*recipes, Recipe("rastrigin", optimum="generic"))
    assert said.count("Sphere") == said.count("Ackley") == 1 and "Rastrigin" not in said and "these problems" in said


def test_sides_are_labelled_by_what_differs_and_simulated_bits_always():
    a = Recipe("gear")
    assert distinguishing_labels([a, a.replace(word_size=3)]) == ["KISS", "3-bit KISS"]
    assert distinguishing_labels([a, a.replace(seed=2)]) == ["seed 1", "seed 2"]
    q = a.replace(rng="q", q_bits=3)
    assert all("simulated" in label for label in distinguishing_labels([q, q.replace(swarm_size=9)]))
    assert (generator_label(q), precision_label(q)) == ("3-bit Q (simulated)", "3-bit draws, 64-bit floats")


@pytest.mark.parametrize("name", OPTIMISERS)
def test_an_optimiser_is_described_by_its_own_parameters_alone(name):
    own, recipe = (
        OPTIMISERS[name].parameters,
        Recipe("gear", optimiser=name, w=0.5, radius="volume", swarm_size=9, offspring=9),
    )
    assert list(recipe.parameter_values) == list(own) and recipe.population == 9
    assert set(PARAMETERS) - set(idle_settings(recipe.settings())) == set(own) <= set(AXES)
    assert set(PARAMETERS) & set(phrases(recipe)) == set(own) - {"k"}
    assert all(getattr(recipe, other) == PARAMETERS[other].default for other in PARAMETERS if other not in own)
