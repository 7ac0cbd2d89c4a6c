"""A run with restarts counts its evaluations from the start of the run, and not from the latest restart."""

import itertools

import pytest

import swarmlens


@pytest.mark.parametrize(
    ("successful_searches", "first_hit"),
    [({1}, 4), ({2}, 14), ({3}, 24), ({2, 3}, 14)],
)
def test_the_first_hit_includes_the_evaluations_of_earlier_searches(successful_searches, first_hit):
    search_numbers = itertools.cycle([1, 2, 3])

    def succeed_at_the_fourth_evaluation(problem, rng):
        succeeds = next(search_numbers) in successful_searches
        for evaluation in itertools.count(1):
            problem([0.0 if succeeds and evaluation == 4 else 50.0])

    runs = swarmlens.run(
        "sphere",
        optimiser=succeed_at_the_fourth_evaluation,
        dimension=1,
        optimum="centre",
        budget=30,
        restarts=3,
        stop="budget",
        runs=1,
        workers=1,
    )

    assert runs.first_hit.tolist() == [first_hit]
