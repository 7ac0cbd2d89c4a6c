import json

import pytest

from swarmlens import InputError, Recipe
from swarmlens.optimisers import OPTIMISERS, PARAMETERS
from swarmlens.recipes.labels import differences, generator_label, phrases, precision
from swarmlens.recipes.recipe import SETTINGS, changed_settings
from swarmlens.recipes.relevance import idle_settings
from swarmlens.recipes.stored import read_recipes, spell_recipes
from swarmlens.studies.axes import AXES


def test_a_recipe_stores_every_setting_and_its_version():
    recipe = Recipe("spring", rng="q", q_bits=3, seed=2**53 - 1, w=0.1 + 0.2)
    stored = json.loads(recipe.to_json())
    assert (stored["version"], list(stored["settings"])) == (2, list(SETTINGS))
    assert Recipe.from_json(recipe.to_json()) == recipe == Recipe(**changed_settings(recipe))
    assert read_recipes(spell_recipes([recipe, recipe]), 2) == [recipe, recipe]


def test_every_value_can_be_spelt_in_a_link():
    for name, value in Recipe("spring").settings().items():
        assert SETTINGS[name].check(SETTINGS[name].spell(value)) == value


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


def test_sides_are_labelled_by_what_differs_and_simulated_bits_always():
    a = Recipe("gear")
    assert differences([a, a.replace(word_size=3)]) == ["KISS", "3-bit KISS"]
    assert differences([a, a.replace(seed=2)]) == ["seed 1", "seed 2"]
    q = a.replace(rng="q", q_bits=3)
    assert all("simulated" in label for label in differences([q, q.replace(swarm_size=9)]))
    assert (generator_label(q), precision(q)) == ("3-bit Q (simulated)", "3-bit draws, 64-bit floats")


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
