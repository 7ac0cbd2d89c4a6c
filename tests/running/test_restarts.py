"""Restarts split a budget into several short runs."""

from scipy import stats

import swarmlens


def test_restarts_are_the_best_of_so_many_short_runs():
    settings = {"optimiser": "de", "swarm_size": 10, "stop": "budget"}
    restarted = swarmlens.run("rastrigin", budget=2_000, restarts=4, runs=300, **settings).error
    short = swarmlens.run("rastrigin", budget=500, runs=1_200, seed=2, **settings).error.to_numpy()
    assert stats.ks_2samp(restarted, short.reshape(-1, 4).min(axis=1)).pvalue > 0.01
    assert stats.ks_2samp(restarted, short).pvalue < 1e-9


def test_restarts_end_with_the_first_success():
    runs = swarmlens.run("sphere", optimiser="cmaes", dimension=2, budget=40_000, restarts=4, runs=5)
    assert (runs.status == "solved").all() and runs.evaluations.max() < 1_000
