"""A new suite is one `Suite` in the registry. Nothing else has to know its name."""

from dataclasses import replace

import numpy as np
import pytest

import swarmlens
from swarmlens.problems import PROBLEMS, SUITES, collect_problems
from swarmlens.problems.suite import Suite
from swarmlens.recipes.fields import SETTINGS


def at_each_quarter(budget, dimension):
    return np.array([1, 2, 3, 4]) * budget // 4


@pytest.fixture
def toy_suite(monkeypatch):
    """List a suite whose second function was withdrawn, as the registries would list it on import."""
    problems = {
        "toy-f1": replace(PROBLEMS["sphere"], title="Toy f1", checkpoint_rule=at_each_quarter),
        "toy-f3": replace(PROBLEMS["ackley"], title="Toy f3", checkpoint_rule=at_each_quarter),
    }
    suite = Suite(
        name="toy",
        title="Toy",
        menu_label="Two toy functions",
        problems=problems,
        numbers={1: "toy-f1", 3: "toy-f3"},
        dimensions=(2, 4),
        runs=3,
        budget_per_dimension=100,
    )
    monkeypatch.setitem(SUITES, suite.name, suite)
    for name, problem in problems.items():
        monkeypatch.setitem(PROBLEMS, name, problem)
        monkeypatch.setitem(SETTINGS["problem"].choices, name, problem.label)


def test_a_listed_suite_brings_its_problems_dimensions_runs_and_budget(toy_suite):
    runs = swarmlens.benchmark("random", "toy", stop="budget")

    evaluations = runs.groupby(["problem", "dimension"]).evaluations.agg(list).to_dict()
    assert evaluations == {
        ("toy-f1", 2): [200] * 3,
        ("toy-f1", 4): [400] * 3,
        ("toy-f3", 2): [200] * 3,
        ("toy-f3", 4): [400] * 3,
    }


def test_its_checkpoints_reach_the_runs_and_survive_a_study(toy_suite, tmp_path):
    runs = swarmlens.benchmark("random", "toy", functions=[3], dimensions=[2], study=tmp_path / "toy.sqlite")

    curve_columns = [name for name in runs if name.startswith("best_at_")]
    assert curve_columns == ["best_at_50", "best_at_100", "best_at_150", "best_at_200"]
    assert runs.best_at_200.tolist() == runs.best.tolist()


def test_a_withdrawn_function_is_refused(toy_suite):
    with pytest.raises(swarmlens.InputError, match="The suite toy has no function 2"):
        swarmlens.benchmark("random", "toy", functions="1:3")


def test_the_command_offers_a_listed_suite(toy_suite, command):
    status, output, _ = command("benchmark random de --suite toy --dimensions 2")

    assert status == 0
    assert "2 problems" in output


def suite_of(name, problems):
    return Suite(name=name, title=name, menu_label=name, problems=problems)


def test_a_suite_may_list_a_problem_that_is_there_already():
    catalogue = {"sphere": PROBLEMS["sphere"]}
    problems = {"sphere": PROBLEMS["sphere"], "toy-f1": PROBLEMS["ackley"]}
    assert collect_problems(catalogue, [suite_of("toy", problems)]) == problems


def test_two_problems_cannot_share_a_name():
    first = suite_of("first", {"f1": PROBLEMS["sphere"]})
    second = suite_of("second", {"f1": PROBLEMS["ackley"]})
    with pytest.raises(ValueError, match="The suite second lists f1, but another problem has that name"):
        collect_problems({}, [first, second])
    with pytest.raises(ValueError, match="The suite second lists f1, but another problem has that name"):
        collect_problems(first.problems, [second])
