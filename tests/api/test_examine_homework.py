"""A card tells a beginner what is wrong with a piece of homework, and where to look."""

import os

import numpy as np
import pytest

import swarmlens
from tests.support.homework import fair

QUICK = {"dimension": 3, "budget": 200, "runs": 12, "workers": 1}


def check(optimiser, key, **settings):
    return swarmlens.examine(optimiser, only=key, **QUICK | settings).to_dict()["checks"][key]


def climber(result=lambda x, value, first: (x, value), step=0.05, sign=1, evaluations=None):
    """Return a hill climber that ends with `result(position, value, (first position, first value))`."""

    def optimise(problem, rng):
        low, high = np.transpose(problem.bounds)
        x = rng.uniform(low, high)
        value = problem(x)
        first = (x, value)
        for move in rng.standard_normal(((evaluations or problem.budget) - 1, len(x))):
            trial = (x + step * (high - low) * move).clip(low, high)
            trial_value = problem(trial)
            if sign * trial_value < sign * value:
                x, value = trial, trial_value
        return result(x, value, first)

    return optimise


@pytest.mark.parametrize(
    ("result", "finding", "words"),
    [
        (lambda x, value, first: first, "passed", "not its best"),
        (lambda x, value, first: (x.round(2), round(value, 2)), "passed", "the best result"),
        (lambda x, value, first: (x.round(1), value), "passed", "the best result"),
        (lambda x, value, first: (value, [value, value]), "passed", "the best result"),
        (lambda x, value, first: (first[0].round(2), value), "flagged", "whose true value"),
        (lambda x, value, first: (x[:-1], value), "flagged", "too short"),
        (lambda x, value, first: (x, np.nan), "flagged", "NaN (not a number)"),
        (lambda x, value, first: {"best": value}, "not checked", "a dictionary"),
        (lambda x, value, first: (x, str(value)), "not checked", "text in place of a number"),
        (lambda x, value, first: x, "not checked", "a position without its value"),
    ],
)
def test_the_answer_says_what_was_returned(result, finding, words):
    found = check(climber(result), "reported", runs=2)

    assert found["finding"] == finding
    assert words in found["sentence"]


def test_a_class_report_mentions_results_that_are_unreadable_or_not_the_best():
    optimisers = {"text": climber(lambda x, value, first: "done"), "first": climber(lambda x, value, first: first)}

    report = str(swarmlens.examine(optimisers, only="reported", **QUICK | {"runs": 2}))

    assert "1 has no verdict" in report
    assert "note: returns a result that cannot be read" in report
    assert "note: returns a result that is not its best" in report
    assert "Keep the best point so far" in report


def test_a_false_best_is_found_long_after_the_budget_and_the_overrun_is_told():
    found = check(climber(lambda x, value, first: (x, value - 1), evaluations=600), "reported", runs=2, budget=20)

    assert found["finding"] == "flagged"
    assert "ignores its budget of 20 evaluations" in found["sentence"]


def test_the_headline_says_that_one_which_never_returns_was_not_checked():
    card = swarmlens.examine(fair, only="reported", **QUICK | {"runs": 2, "budget": 20})

    assert "its result is unchecked" in card.headline


def test_small_steps_and_a_wrong_sign_get_different_advice():
    slow = check(climber(step=1e-4), "random_search")
    maximiser = check(climber(sign=-1), "random_search")

    assert slow["finding"] == maximiser["finding"] == "flagged"
    assert "step size" in slow["advice"]
    assert "clearly worse than random guessing" in maximiser["sentence"]
    assert "Does it maximise?" in maximiser["advice"]


@pytest.mark.parametrize("only", ["origin", "repeats,centre,random_search"])
def test_no_test_is_made_on_copied_runs(only):
    def has_its_own_seed(problem, rng):
        return climber()(problem, np.random.default_rng(42))

    checks = swarmlens.examine(has_its_own_seed, only=only, **QUICK).to_dict()["checks"]

    for key in set(only.split(",")) - {"repeats"}:
        assert checks[key]["finding"] == "not checked"
        assert "copies" in checks[key]["sentence"]


def test_a_crash_names_the_users_line_and_not_the_librarys():
    def crashes(problem, rng):
        np.linalg.inv(np.zeros((2, 2)))

    failure = swarmlens.examine(crashes, only="origin", **QUICK).to_dict()["failure"]

    assert f"test_examine_homework.py, line {crashes.__code__.co_firstlineno + 1}" in failure


@pytest.mark.slow
def test_a_card_says_that_it_stopped_early():
    def dies(problem, rng):
        os._exit(1)

    card = swarmlens.examine(dies, only="origin", dimension=2, budget=50, runs=8, processes=1)

    assert "stopped early, after 2 of 16 planned runs" in card.headline
    assert "Each setting was planned with 8 runs" in " ".join(str(card).split())


def test_a_claims_caveat_names_its_condition_and_its_ratios_are_written_alike():
    def leaps(problem, rng):
        while True:
            problem(rng.normal(0, 1e4, (50, problem.dimension)))

    report = " ".join(str(swarmlens.examine(leaps, fair, only="budget", **QUICK)).split())

    assert "Under every condition: Over a tenth of the points of leaps were clamped" in report
    assert "÷ " in report and "× 0." not in report


def test_a_fixed_first_point_is_not_taken_for_a_memory():
    def unseeded_after_the_centre(problem, rng):
        low, high = np.transpose(problem.bounds)
        problem((low + high) / 2)
        problem(np.random.default_rng().uniform(low, high, (5, problem.dimension)))

    card = swarmlens.examine(unseeded_after_the_centre, only="repeats", optimum="centre", runs=2, workers=1)
    assert "unseeded generator" in card.to_dict()["checks"]["repeats"]["sentence"]
