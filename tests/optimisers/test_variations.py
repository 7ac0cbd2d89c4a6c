"""The paper's variations of the swarm: kept lists, adaptive bits and coarse links."""

import numpy as np
import pytest

import swarmlens
from swarmlens import InputError, Recipe
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.optimisers.state import STUCK
from swarmlens.optimisers.swarm import link_probability
from swarmlens.running import tracing
from swarmlens.running.setup import Setup, kernel_run
from swarmlens.teaching import variations
from tests.support.runs import make_runs


def test_a_kept_list_repeats_its_run_whatever_the_seed_and_is_one_run():
    drawn = make_runs(rng="list", list_length=23, budget=600, runs=3)
    kept = make_runs(rng="list", numbers=tracing.drawn_list(drawn.recipe, 2), budget=600, runs=4, seed=99)
    assert set(kept.errors) == {drawn.errors[1]}
    assert "one run" in verdict(Comparison.from_runs([kept, drawn])).headline


def test_a_stuck_list_is_a_failed_run_among_many_and_an_error_alone():
    assert 0.1 < np.mean(make_runs(rng="list", list_length=2, budget=200, runs=300).table["status"] == STUCK) < 0.35
    with pytest.raises(InputError, match="fixed list of 2, got stuck"):
        swarmlens.run("spring", numbers=[0, 1])


@pytest.mark.parametrize(("rule", "step"), [("fewer", -1), ("more", 1)])
def test_adaptive_bits_follow_improvement_within_their_bounds(rule, step):
    setup = Setup(Recipe("rosenbrock", adaptive=rule, word_size=6, adaptive_low=4, adaptive_high=9))
    run, seen = kernel_run(setup, setup.stream()), set()
    run.advance(40)
    for _ in range(300):
        best, bits = run.search.now["best"], run.search.now["word_size"]
        run.advance(40)
        assert run.search.now["direction_bits"] == np.clip(
            bits + (step if run.search.now["best"] < best else -step), 4, 9
        )
        seen.add(bits)
    assert len(seen) > 3


def test_coarse_links_are_full_links_at_the_equivalent_probability():
    p = link_probability(Recipe("sphere").parameter_values)
    assert [variations.equivalent_link_probability(p, bits) for bits in (2, 3, 4, 5, 7)] == [
        0.25,
        0.125,
        0.125,
        3 / 32,
        10 / 128,
    ]
    costs = {
        name: make_runs(**recipe.replace(runs=20).settings()).costs.mean()
        for name, recipe in variations.uses(Recipe("sphere", budget=50_000), 3).items()
    }
    assert costs["3-bit links"] == pytest.approx(costs["full KISS at p = 0.125"], rel=0.04)
    assert (
        costs["3-bit start"] == pytest.approx(costs["full KISS"], rel=0.04)
        and costs["3-bit links"] < 0.85 * costs["full KISS"]
    )
