"""An optimiser can neither spoil its record nor stall the work, and its failures say where they happened."""

import threading
from contextlib import suppress

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError
from swarmlens.recipes.request import Request
from swarmlens.running.setup import Setup
from swarmlens.running.single_run import start_run

SMALL = {"dimension": 2, "budget": 30, "runs": 2, "stop": "budget"}


def plain(problem, rng):
    while True:
        problem(rng.random(2))


def rethrows(problem, rng):
    try:
        plain(problem, rng)
    except BaseException:
        raise RuntimeError("as a C++ library would") from None


def gives_up(problem, rng):
    with suppress(BaseException):
        plain(problem, rng)


def catches_exceptions(problem, rng):
    while True:
        with suppress(Exception):
            problem(rng.random(2))


def catches_everything(problem, rng):
    while True:
        try:
            problem(rng.random(2))
        except BaseException:
            continue


def catches_everything_twice(problem, rng):
    while True:
        with suppress(BaseException):
            catches_everything(problem, rng)


UNRULY = [rethrows, gives_up, catches_exceptions, catches_everything, catches_everything_twice]


def test_what_a_problem_hands_out_cannot_change_it():
    problem = swarmlens.problem("gear", budget=5)
    problem([20, 20, 20, 20])
    for array in (problem.best_position, problem.steps):
        array += 1
    problem.bounds.clear()
    assert problem.best_position.tolist() == [20] * 4 and problem.steps.tolist() == [1] * 4 and len(problem.bounds) == 4
    for name in ("evaluations", "budget", "target", "bounds", "steps", "best", "best_position", "dimension", "clamped"):
        with pytest.raises(AttributeError):
            setattr(problem, name, 0)


@pytest.mark.parametrize("optimiser", UNRULY)
def test_it_ends_with_the_runs_of_a_plain_one(optimiser):
    columns = ["best", "evaluations", "status", "x1"]
    expected = swarmlens.run("sphere", optimiser=plain, **SMALL)
    assert swarmlens.run("sphere", optimiser=optimiser, **SMALL)[columns].equals(expected[columns])


def test_one_that_catches_everything_is_unwound_and_not_left_behind():
    threads = []

    def optimiser(problem, rng):
        threads.append(threading.current_thread())
        catches_everything(problem, rng)

    swarmlens.run("sphere", optimiser=optimiser, **SMALL)
    threads[0].join(30)
    assert not threads[0].is_alive()


@pytest.mark.parametrize("optimiser", UNRULY)
def test_a_pause_is_never_taken_for_the_end_of_the_run(optimiser):
    request = Request({"problem": "sphere", "optimiser": optimiser, **SMALL})
    run = start_run(Setup(request.recipe(), request.attachments), 1)
    assert run.advance(1, wanted=lambda: run.evaluations < 7) and run.evaluations == 7
    assert not run.advance(1) and run.evaluations == 30


def test_errors_that_it_keeps_catching_are_reported():
    with pytest.raises(InputError, match="must have 3 coordinates"):
        swarmlens.run("sphere", optimiser=catches_everything, **SMALL | {"dimension": 3})
    with pytest.raises(InputError, match=r"KeyError.*\(catches_everything on "):
        swarmlens.run(lambda x: {}[x[0]], low=0, high=1, optimiser=catches_everything, **SMALL)


def test_a_failure_in_a_benchmark_names_the_optimiser_the_problem_and_the_instance():
    fatal_target = swarmlens.problem("bbob-f2", dimension=2, instance=4).target

    def fragile(problem, rng):
        if problem.target == fatal_target:
            raise np.linalg.LinAlgError("singular")
        plain(problem, rng)

    with pytest.raises(InputError, match=r"singular \(at .*\) \(Mine on BBOB f2 2D, instance 4\)") as caught:
        swarmlens.benchmark({"Mine": fragile}, functions=[1, 2], dimensions=[2], instances="3:4", budget=20)
    assert isinstance(caught.value.__cause__, np.linalg.LinAlgError)
