"""The film of the real runs shows run 1 of the verdict, and its chart says only what it draws."""

import json

import numpy as np
import pytest

from swarmlens import InputError
from swarmlens.analysis.swarms import real_runs
from swarmlens.display.charts.real_runs import real_runs_chart
from swarmlens.recipes.request import Request
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import whole_run
from swarmlens.teaching.presets import LAB_PRESETS


def guess(problem, rng):
    while True:
        problem(rng.uniform(*np.transpose(problem.bounds)))


def setup_of(**settings):
    request = Request({"problem": "sphere", "budget": 1_000} | settings)
    return Setup(request.recipe(), request.attachments)


def chart_of(*setups):
    names = ["A", "B"][: len(setups)]
    return real_runs_chart(real_runs.film_first_runs(setups), names, names)


@pytest.mark.parametrize(
    "settings",
    [
        {"budget": 30_001},
        {"dimension": 1},
        {"dimension": 2, "tolerance": 1.0},
        {"problem": "spring"},
        {"problem": "gear"},
        {"restarts": 3},
        {"streams": "chained"},
        {"confinement": "none"},
        {"problem": "spring", "confinement": "none"},
        {"problem": "vessel", "confinement": "free"},
        {"optimum": "generic", "instances": 3},
        {"optimiser": "cmaes", "dimension": 3},
        {"optimiser": guess, "restarts": 2},
    ],
    ids=lambda settings: " ".join(settings),
)
def test_the_film_ends_with_the_result_of_run_1(settings):
    setup = setup_of(**settings)
    outcome = whole_run(setup, 1)
    runs = real_runs.film_first_runs([setup])
    (film,) = runs.films
    assert film.is_whole
    assert film.evaluations == runs.evaluations[-1] == outcome.evaluations
    assert film.errors[-1] == setup.of_run(1).problem.errors(np.array([outcome.best]))[0]
    np.testing.assert_allclose(film.best_points[-1], real_runs.in_plane(outcome.position))
    assert len(chart_of(setup).json) < 100_000


def test_sides_with_different_swarms_are_shown_at_the_same_cost():
    runs = real_runs.film_first_runs([setup_of(swarm_size=size, budget=9_000, stop="budget") for size in (10, 30)])
    assert runs.evaluations[[0, -1]].tolist() == [10, 9_000]
    assert [film.positions.shape for film in runs.films] == [(100, 10, 2), (100, 30, 2)]


def test_a_run_that_is_too_long_is_cut_and_the_sentence_says_so(monkeypatch):
    monkeypatch.setattr(real_runs, "_MAX_RECORDED_NUMBERS", 400 * 12)
    sentence = chart_of(setup_of(dimension=10)).sentence
    assert sentence.startswith("Run 1 is too long to show whole. After 400 evaluations, the error is")


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({"dimension": 10}, "the other 8 coordinates are hidden", "x3"),
        ({"dimension": 2}, "✚ is the origin", "hidden"),
        ({"dimension": 2, "optimum": "centre"}, "the optimum, at the origin", "✚"),
        ({"dimension": 1}, "The only coordinate", "hidden"),
        ({"problem": "spring"}, "x3 is hidden", "origin"),
        ({"problem": "formula", "formula": "x1 * x2", "low": -1, "high": 1}, "the best value is", "★"),
        ({"problem": "formula", "formula": "sqrt(x1) + x2", "low": -2, "high": -1}, "is none for A", "★"),
    ],
)
def test_the_sentence_names_only_what_is_drawn(settings, said, unsaid):
    sentence = chart_of(setup_of(**settings)).sentence
    assert said in sentence
    assert unsaid not in sentence


def test_a_crash_is_reported():
    def crash(problem, rng):
        problem(np.zeros(problem.dimension))
        raise ZeroDivisionError

    with pytest.raises(InputError, match="failed in run 1"):
        chart_of(setup_of(optimiser=crash))


def test_the_close_up_keeps_both_best_points_in_view_and_the_readouts_match_the_sentence():
    chart = chart_of(*map(Setup, LAB_PRESETS["wolves-generic"].recipes))
    figure = json.loads(chart.json)
    close_up = figure["layout"]["meta"]["closeUp"]
    assert close_up["zooms"] == sorted(close_up["zooms"])
    assert close_up["zooms"][-1] >= 10
    trails = [trace for trace in figure["data"] if trace["meta"].get("trail")]
    for name, trail in zip("AB", trails, strict=True):
        offsets = np.abs(np.transpose([trail["x"], trail["y"]]) - close_up["centre"]).max(axis=1)
        assert np.all(offsets * close_up["zooms"] < 0.2 * 200)  # the close-up reaches 22 % of the box each way
        assert f"{trail['meta']['readouts'][-1].removeprefix('error: ')} for {name}" in chart.sentence


def test_the_wolves_moved_optimum_is_the_first_that_is_plainly_generic():
    recipe = LAB_PRESETS["wolves-generic"].recipes[0]

    def is_plainly_generic(instance):
        distances = np.abs(recipe.replace(instance=instance).definition.optimum)
        x1, x2 = distances[:2]
        return distances.min() >= 10 and min(x1, x2, abs(x1 - x2)) >= 25

    assert next(filter(is_plainly_generic, range(1, 100))) == recipe.instance
