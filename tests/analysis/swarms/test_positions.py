"""The test of uniformity, and the share of positions near the centre."""

import pytest
from scipy import stats

from swarmlens import Recipe
from swarmlens.analysis.swarms.positions import PositionSurvey
from swarmlens.running import tracing
from swarmlens.stats.uniformity import chi_square_uniformity


def p_of(runs, **settings):
    recipe = tracing.flat_film_recipe(Recipe("flat", **settings))
    return chi_square_uniformity(tracing.Recorder(recipe).sampled_positions(runs), tracing.start_grid(recipe)).p


@pytest.mark.parametrize("optimiser", ["spso2011", "spso2007"])
@pytest.mark.parametrize("confinement", ["clamp", "none"])
def test_the_uniformity_test_catches_spso(optimiser, confinement):
    assert p_of(1_000, optimiser=optimiser, confinement=confinement) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"word_size": 3}, {"rng": "q", "q_bits": 2}])
def test_it_passes_random_search_at_the_nominal_rate(settings):
    found = [p_of(300, optimiser="random", seed=seed, **settings) for seed in range(40)]
    assert stats.kstest(found, "uniform").pvalue > 0.003


def test_a_shares_interval_covers_the_truth_for_random_search():
    recipes = (
        tracing.flat_film_recipe(Recipe("flat", optimiser="random", swarm_size=500, seed=seed)) for seed in range(100)
    )
    found = [PositionSurvey(recipe).shares.centre for recipe in recipes]
    assert 88 <= sum(each.low <= 0.25 <= each.high for each in found) < 100
