"""Traces record the iteration of each move, and films are cut into frames by it."""

import json

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.swarms.positions import PositionSurvey
from swarmlens.display.charts.swarms import swarms_on_flat
from swarmlens.jit.compiling import inlined
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import SWARM_SIZE
from swarmlens.recipes.request import Request
from swarmlens.running import tracing
from swarmlens.running.setup import Setup
from tests.support.optimisers import list_optimiser


@inlined
def shrink_and_sample(search, state, stream, fill, s):
    """Random search whose population halves in each iteration, down to 25."""
    if s == 0:
        search.now.size = max(search.now.size // 2, 25)
    return sample_start(search, state, stream, fill, s)


def advance(search, state, stream, fill, objective, moves):
    return iterate(search, state, stream, fill, objective, moves, sample_start, shrink_and_sample, ignore, ignore)


SHRINKING = KernelOptimiser("shrinking", "Shrinking", advance, {"swarm_size": SWARM_SIZE}, lambda *arguments: None)
SHRINKING_SIZES = [200, 100, 50] + [25] * 74  # the iterations in a film of 2,200 moves


@pytest.fixture
def shrinking(monkeypatch):
    list_optimiser(monkeypatch, SHRINKING)
    return tracing.flat_film_recipe(Recipe("flat", "shrinking", swarm_size=200))


def frame_sizes(film):
    return np.isfinite(film).all(axis=2).sum(axis=1).tolist()


def test_a_shrinking_population_gets_a_frame_for_each_iteration(shrinking):
    recorded = tracing.trace(Setup(shrinking), 1, 2_200)
    assert np.bincount(recorded.iterations).tolist() == SHRINKING_SIZES

    film, best_points = tracing.Recorder(shrinking).film()
    assert film.shape == (77, 200, 2)
    assert frame_sizes(film) == SHRINKING_SIZES
    assert film[~np.isnan(film)].tolist() == recorded.points.ravel().tolist()
    assert best_points.shape == (77, 2)


def test_the_best_point_follows_the_frames_of_a_shrinking_population(shrinking):
    recipe = shrinking.replace(problem="sphere", dimension=2)
    recorded = tracing.trace(Setup(recipe), 1, 2_200)
    expected = [recorded.points[recorded.values[:end].argmin()] for end in np.cumsum(SHRINKING_SIZES)]
    np.testing.assert_array_equal(tracing.Recorder(recipe).film()[1], expected)


def test_the_padding_of_frames_is_neither_counted_nor_drawn(shrinking):
    survey = PositionSurvey(shrinking)
    assert survey.shares.outside.value == 0
    assert survey.shares.centre.value == pytest.approx(0.25, abs=0.01)

    chart = swarms_on_flat([tracing.Recorder(shrinking)], ["Shrinking"], [survey.shares], ["A"])
    (drawn,) = json.loads(chart.json)["data"]
    assert drawn["meta"] == {"swarm": 200}
    assert sum(x is not None for x in drawn["x"]) == 2_200  # the browser skips the nulls


@pytest.mark.parametrize(
    "settings",
    [{}, {"confinement": "none"}, {"restarts": 2}, {"optimiser": "random", "swarm_size": 7}, {"optimiser": "cmaes"}],
    ids=str,
)
def test_frames_are_full_if_each_iteration_is_a_multiple_of_the_first(settings):
    recipe = tracing.flat_film_recipe(Recipe("flat", **settings))
    film = tracing.Recorder(recipe).film()[0]
    points = tracing.trace(Setup(recipe), 1, recipe.budget - recipe.population).points
    np.testing.assert_array_equal(film, points.reshape(-1, recipe.population, 2))


def test_a_restart_in_the_middle_of_an_iteration_begins_a_new_frame():
    recipe = tracing.flat_film_recipe(
        Recipe("flat", restarts=3)
    )  # the first two searches have 17 · 40 + 13 evaluations
    assert frame_sizes(tracing.Recorder(recipe).film()[0]) == ([40] * 17 + [13]) * 2 + [40] * 16


@pytest.mark.parametrize(("restarts", "frames"), [(1, 2), (3, 7)])
def test_a_python_optimiser_is_filmed_in_whole_frames_of_forty_evaluations(restarts, frames):
    def hundred_guesses(problem, rng):
        problem(rng.uniform(-1, 1, (100, 2)))

    request = Request({"problem": "sphere", "dimension": 2, "optimiser": hundred_guesses, "restarts": restarts})
    recorder = tracing.Recorder(tracing.film_recipe(request.recipe()), request.attachments)
    assert frame_sizes(recorder.film()[0]) == [40] * frames
    assert len(recorder.positions_after_start(1)) == 40 * (frames - 1)
