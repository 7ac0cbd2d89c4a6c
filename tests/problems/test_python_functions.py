"""The function that ran is the user's, and so is the one that a study is resumed with."""

import functools
import random
import warnings

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError
from swarmlens.base.errors import Caution
from tests.support.paths import STORED

BOX = {"dimension": 2, "low": -5, "high": 5, "budget": 300, "runs": 4}


def katsuura(x):
    product = 1.0
    for i in range(len(x)):
        total = 0.0
        for k in range(1, 33):
            total += 2**-k * abs(2**k * x[i] - round(2**k * x[i]))
        product *= 1 + (i + 1) * total
    return product - 1


def wrapping(x):
    return (int(abs(x[0]) * 1000) + 7) ** 9 / 1e30 + x[1] ** 2


def wrong_near_its_optimum(x):
    distance = np.sum((x - 1) ** 2)
    return distance + 2 ** -int(1 + distance) if distance < 0.05 else distance + 1


def hidden_basin(x):
    return np.sum((x - 1) ** 2) - (100 * 2 ** -len(x) if np.sum((x + 3) ** 2) < 1 else 0)


def plain_values(function, runs):
    return [function(point) for point in runs[["x1", "x2"]].to_numpy()]


@pytest.mark.parametrize("function", [katsuura, wrapping, hidden_basin])
def test_a_function_that_compiles_to_another_is_called_plainly(function):
    with pytest.warns(Caution, match="called plainly"):
        runs = swarmlens.run(
            function, target=-99 * (function is hidden_basin), tolerance=1e-12, **BOX | {"low": -4.9, "high": 4.7}
        )  # Katsuura is 0 at halves
    assert list(runs.best) == plain_values(function, runs) and not runs.success.any()
    assert "called plainly" in str(swarmlens.compare(runs))


@pytest.mark.parametrize("streams", ["independent", "chained"])
def test_a_run_whose_best_point_differs_is_made_again(streams):
    options, opaque = BOX | {"budget": 1_500, "streams": streams}, functools.partial(wrong_near_its_optimum)
    with pytest.warns(Caution, match="made again"):
        runs = swarmlens.run(wrong_near_its_optimum, **options)
    assert list(runs.best) == list(swarmlens.run(lambda x: opaque(x), **options).best) and runs.best.min() >= 0.5


def noisy(x):
    return np.sum(x**2) + np.random.random()


def noisy_near_its_optimum(x):
    return np.sum(x**2) + np.random.random() if np.sum(x**2) < 0.01 else 1 + np.sum(x**2)


@pytest.mark.parametrize("noisy", [noisy, noisy_near_its_optimum])
def test_a_noisy_function_is_told_and_resumes_with_a_warning(noisy, tmp_path):
    with pytest.warns(Caution, match="recipe does not repeat"):
        swarmlens.sweep(noisy, vary={"k": "1"}, study=tmp_path / "s", **BOX | {"budget": 2_000})
    with pytest.warns(Caution) as told:
        assert len(swarmlens.sweep(noisy, vary={"k": "1,2"}, study=tmp_path / "s", **BOX | {"budget": 2_000})) == 8
    assert any("cannot be checked" in str(each.message) for each in told)


class Shifted:
    def __init__(self, shift):
        self.shift = shift

    def __call__(self, x):
        return float(np.sum((x - self.shift) ** 2))

    def method(self, x):
        return self(x)

    def search(self, problem, rng):
        while True:
            problem(rng.normal(self.shift, 1, problem.dimension))


def keyword_only(shift):
    def function(x, *, by=shift):
        return float(np.sum((x - by) ** 2))

    return function


def numpy_scalar(shift):
    by = np.int64(shift)
    return lambda x: np.sum((x - by) ** 2)


def pit(shift):
    depth = [100 * (shift - 1)]
    return lambda x: np.sum((x - 1) ** 2) - depth[0] * (np.sum((x + 3) ** 2) < 2)


def listed(shift):
    by = [shift]
    return lambda x: min(np.sum((x - by[0]) ** 2), 1.0)


@pytest.mark.parametrize(
    "make", [Shifted, lambda shift: Shifted(shift).method, keyword_only, numpy_scalar, listed, pit]
)
def test_a_study_is_resumed_only_with_the_function_that_made_it(make, tmp_path):
    sweep = functools.partial(swarmlens.sweep, vary={"k": "1,2"}, study=tmp_path / "s", **BOX)
    first, stored = sweep(make(1)), (tmp_path / "s").read_bytes()
    with pytest.raises(InputError, match="does not give its stored runs"):
        sweep(make(2), runs=5)
    assert (tmp_path / "s").read_bytes() == stored and list(sweep(make(1)).best) == list(first.best)


def test_a_study_is_resumed_only_with_the_optimiser_that_made_it(tmp_path):
    def sweep(optimiser, name):
        return swarmlens.sweep("ackley", vary={"optimiser": [optimiser]}, study=tmp_path / name, budget=50, runs=3)

    first = sweep(Shifted(1).search, "s")
    with pytest.raises(InputError, match="The optimiser search has the name"):
        sweep(Shifted(2).search, "s")
    assert list(sweep(Shifted(1).search, "s").best) == list(first.best)

    def unseeded(problem, rng):
        while True:
            problem([random.random() for _ in problem.bounds])

    sweep(unseeded, "noisy")
    with pytest.warns(Caution, match="cannot be checked"):
        sweep(unseeded, "noisy")


def test_a_comparison_tells_functions_apart_or_says_that_it_cannot():
    a, b, c = (swarmlens.run(Shifted(shift), seed=seed, **BOX) for seed, shift in enumerate((1, 2, 1)))
    assert "different problems" in swarmlens.compare([a, b]).to_dict()["verdict"]
    assert "different problems" not in swarmlens.compare([a, c]).to_dict()["verdict"]
    a, b = (swarmlens.run("ackley", optimiser=Shifted(n).search, seed=n, budget=50, runs=5) for n in (1, 2))
    assert "cannot be told apart" in swarmlens.compare([a, b]).to_dict()["verdict"]


@pytest.mark.parametrize("name", ["study-1-checks.sqlite", "runs-1-checks.csv"])
def test_what_was_found_of_a_function_is_stored_with_its_runs(name):
    with warnings.catch_warnings(action="error"):
        assert "called plainly" in str(swarmlens.compare(STORED / name))


def test_the_longest_runs_of_an_optimiser_are_the_ones_replayed(tmp_path):
    def late(step):
        steps = [step]

        def search(problem, rng):
            while True:
                problem(rng.normal(0, steps[0] if problem.evaluations > 20 else 9, problem.dimension))

        return search

    sweep = functools.partial(swarmlens.sweep, "ackley", vary={"budget": [10, 200]}, study=tmp_path / "s", runs=2)
    sweep(optimiser=late(9))
    with pytest.raises(InputError, match="The optimiser search has the name"):
        sweep(optimiser=late(1))
