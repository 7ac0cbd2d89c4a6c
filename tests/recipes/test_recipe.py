"""Recipes store and check their settings."""

import json
from dataclasses import replace

import pytest

from swarmlens import InputError, Recipe
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.recipe import changed_settings
from swarmlens.recipes.stored import format_recipes, parse_recipes


def test_a_recipe_stores_every_setting_and_its_version():
    recipe = Recipe("spring", rng="q", q_bits=3, seed=2**53 - 1, w=0.1 + 0.2)
    stored = json.loads(recipe.to_json())
    assert (stored["version"], list(stored["settings"])) == (3, list(SETTINGS))
    assert Recipe.from_json(recipe.to_json()) == recipe == Recipe(**changed_settings(recipe))
    assert parse_recipes(format_recipes([recipe, recipe]), 2) == [recipe, recipe]


def test_every_value_can_be_spelt_in_a_link():
    for name, value in Recipe("spring").settings().items():
        assert SETTINGS[name].validate(SETTINGS[name].format_value(value)) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a swarmlens recipe"),
        ('{"format": "swarmlens-recipe", "version": 99}', "newer swarmlens"),
        ('{"format": "swarmlens-recipe", "version": 1, "settings": {"problem": "gear", "colour": 1}}', "'colour'"),
        ('{"format": "swarmlens-recipe", "version": 1, "settings": {"problem": "gear", "runs": true}}', "runs"),
    ],
    ids=range(6),
)
def test_bad_recipes_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        Recipe.from_json(text)


def test_a_dimension_below_the_problems_minimum_is_refused(monkeypatch):
    with pytest.raises(InputError, match=r"^Rosenbrock needs a dimension of at least 2\.$"):
        Recipe("rosenbrock", dimension=1)
    assert Recipe("rosenbrock", dimension=2).dimension == 2
    assert Recipe("sphere", dimension=1).dimension == 1

    monkeypatch.setitem(PROBLEMS, "ackley", replace(PROBLEMS["ackley"], min_dimension=4))
    with pytest.raises(InputError, match=r"^Ackley needs a dimension of at least 4\.$"):
        Recipe("ackley", dimension=3)
