"""The optimisers of other libraries, by their names."""

import html
import json
import random

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError, Recipe
from swarmlens.optimisers import libraries
from swarmlens.optimisers.schedule import fitted_iterations
from swarmlens.server import offered

SMALL = {"dimension": 3, "budget": 600, "runs": 2, "stop": "budget", "optimum": "generic"}
DE = "scipy:differential_evolution"


def needing(*names):
    cases = []
    for name in names:
        library = libraries.parse_name(name).library
        cases.append(pytest.param(name, marks=pytest.mark.skipif(not library.version, reason=f"needs {library.name}")))
    return cases


def iterations_of(runs):
    return json.loads(runs.recipe[0])["checks"]["iterations"]


@pytest.mark.parametrize(
    "name",
    needing(
        "mealpy:L_SHADE", "niapy:GreyWolfOptimizer", "minionpy:LSHADE", "pymoo:PSO", "scipy:dual_annealing", "cma:fmin2"
    ),
)
def test_each_library_spends_the_budget_and_follows_the_seed_alone(name):
    first = swarmlens.run("rastrigin", optimiser=name, **SMALL)
    np.random.seed(99)  # L_SHADE draws from the global generator too
    random.seed(99)
    again = swarmlens.run(recipe=first.attrs["recipe"])
    assert first.evaluations.tolist() == [600, 600]
    assert first.best.tolist() == again.best.tolist() and first.best[0] != first.best[1]
    assert np.random.random() == np.random.RandomState(99).random_sample()  # the user's own draws are not disturbed


@pytest.mark.parametrize("cost", [1, 7, 590])
def test_a_schedule_just_spends_the_budget_even_if_few_iterations_are_refused(cost):
    def pilot(problem, rng, iterations):
        if iterations < 4:
            raise ValueError("too few")
        problem(np.zeros((50 + cost * iterations, problem.dimension)))

    iterations = fitted_iterations(pilot, ("test", cost), dimension=2, budget=10_000)
    assert 50 + cost * (iterations - 1) < 10_000 <= 50 + cost * iterations


@pytest.mark.parametrize("name", needing("mealpy:OriginalHHO"))
def test_dear_iterations_are_fewer_and_the_report_says_how_many(name, tmp_path):
    settings = SMALL | {"budget": 1_000, "parameters": {"pop_size": 20}}
    runs = swarmlens.sweep("sphere", vary={"optimiser": [name, "mealpy:OriginalDE"]}, study=tmp_path / "s", **settings)
    hawks, de = (iterations_of(group.reset_index())[0] for _, group in runs.groupby("optimiser", sort=False))
    assert de == 49 and hawks < 35 and runs.evaluations.min() > 900
    swarmlens.compare(tmp_path / "s").report(tmp_path / "report.html")
    report = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert f"came to {hawks} iterations" in report and "its own or none, started from NumPy's PCG64" in report
    assert f"{name} (version {libraries.LIBRARIES['mealpy'].version})" in report


@pytest.mark.parametrize("name", needing("niapy:ParticleSwarmAlgorithm"))
def test_a_number_of_iterations_that_the_user_sets_is_kept(name):
    runs = swarmlens.run("sphere", optimiser=name, parameters={"max_iters": 4, "population_size": 10}, **SMALL)
    assert runs.evaluations.tolist() == [50, 50] and "checks" not in json.loads(runs.recipe[0])


@pytest.mark.parametrize("name", needing("niapy:DifferentialEvolution", "minionpy:LSHADE"))
def test_a_library_that_hides_exceptions_still_reports_a_failing_function(name):
    def failing(x):
        if x[0] > 0.9:
            raise OSError("the simulator is down")
        return float(x.sum())

    with pytest.raises(InputError, match="the simulator is down"):
        swarmlens.run(failing, optimiser=name, low=0, high=1, dimension=3, budget=600, runs=2)


def test_processes_give_the_same_runs_and_parameters_can_be_swept():
    arguments = {"optimiser": DE, "vary": {"popsize": [5, 10]}, **SMALL}
    here = swarmlens.sweep("rastrigin", **arguments)
    assert here.best.tolist() == swarmlens.sweep("rastrigin", processes=1, **arguments).best.tolist()
    assert here.popsize.tolist() == [5, 5, 10, 10]


def test_a_recipe_holds_the_version_and_is_readable_but_not_runnable_with_another():
    stored = Recipe("sphere", optimiser=DE).to_json()
    version = libraries.LIBRARIES["scipy"].version
    assert f'"{DE}@{version}"' in stored
    older = Recipe.from_json(stored.replace(version, "0.1"))
    with pytest.raises(InputError, match=f"need scipy 0.1, but {version} is installed"):
        swarmlens.run(recipe=older)
    assert not offered.can_run(older)


def test_a_missing_library_gets_the_command_that_installs_it_safely(monkeypatch):
    monkeypatch.setitem(vars(libraries.LIBRARIES["mealpy"]), "version", None)
    with pytest.raises(InputError, match="pip install --no-deps mealpy"):
        swarmlens.run("sphere", optimiser="mealpy:OriginalWOA")
    assert Recipe("sphere", optimiser="mealpy:OriginalWOA@3.0.3").chosen_optimiser.label == "mealpy:OriginalWOA"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"optimiser": "scipy:diferential_evolution"}, f"The nearest is {DE}"),
        ({"optimiser": "scipy:minimize"}, "has no optimiser called 'minimize'"),
        ({"optimiser": DE, "parameters": {"workers": 8}}, "has no parameter 'workers'"),
        ({"optimiser": DE, "parameters": {"strategy": "open('x')"}}, "a number or a plain word"),
        ({"optimiser": "os:system"}, "The optimiser must be one of"),
        ({"optimiser": "program:echo"}, "The optimiser must be one of"),
        ({"optimiser": "GWO.m"}, "The optimiser must be one of"),
    ],
)
def test_a_recipe_can_name_only_what_an_adapter_lists(settings, message):
    stored = {"format": "swarmlens-recipe", "version": 3, "settings": {"problem": "sphere", **settings}}
    with pytest.raises(InputError, match=message):
        swarmlens.run(recipe=stored)


def test_a_page_refuses_a_population_that_would_fill_the_server():
    with pytest.raises(InputError, match="at most 10,000"):
        offered.attachments(Recipe("sphere", optimiser=DE, parameters={"popsize": 10**8}))


def test_a_pattern_stands_for_all_that_match(command):
    status, output, _ = command("examine scipy:d*l* --only budget --budget 200 --runs 2 --workers 1 --json")
    assert status == 0 and list(json.loads(output)["optimisers"]) == [DE, "scipy:dual_annealing"]


def test_the_list_of_optimisers_is_searched_by_name_and_description(command):
    _, output, _ = command("optimisers", "scipy", "annealing")
    assert [line.split()[0] for line in output.splitlines()] == ["scipy:dual_annealing"]
