"""A run's status agrees with its success."""

import pytest

import swarmlens


def guess(problem, rng):
    while True:
        problem(rng.uniform(-100, 100, 2))


@pytest.mark.parametrize("optimiser", ["random", guess])
@pytest.mark.parametrize("restarts", [1, 2])
def test_a_success_in_the_last_partial_iteration_is_solved(optimiser, restarts):
    settings = {"optimiser": optimiser, "dimension": 2, "budget": 70 * restarts, "tolerance": 100, "runs": 40}
    runs = swarmlens.run("sphere", restarts=restarts, **settings)
    assert set(zip(runs.success, runs.status, strict=True)) == {(0, "spent"), (1, "solved")}
    if optimiser == "random":  # no iteration of 40 points ends after its first, so each run spends its whole budget
        assert set(runs.evaluations) == {70 * restarts}


def test_a_run_that_is_told_to_spend_its_budget_says_so():
    runs = swarmlens.run("sphere", optimiser=guess, dimension=2, budget=9, tolerance=1e9, stop="budget", runs=2)
    assert runs.success.all() and set(runs.status) == {"spent"}
