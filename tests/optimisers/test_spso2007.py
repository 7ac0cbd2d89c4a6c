"""SPSO 2007 against its specification."""

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.running import tracing
from swarmlens.running.setup import Setup, kernel_run
from tests.support.runs import make_runs


def test_spso2007_solves_sphere_in_about_23000_evaluations():
    assert make_runs("sphere", optimiser="spso2007", budget=99_000, runs=20).costs.mean() == pytest.approx(
        23_000, rel=0.05
    )


def test_spso2007_against_its_plain_statement():
    recipe = Recipe("sphere", optimiser="spso2007", dimension=3, swarm_size=5, link_probability=1)
    u, f = iter(tracing.first_draws(recipe, 2_000)), lambda x: np.sum((x - recipe.definition.optimum) ** 2)
    start = np.array([-100 + 200 * next(u) for _ in range(30)]).reshape(5, 3, 2)
    x, v = start[..., 0].copy(), (start[..., 1] - start[..., 0]) / 2
    P, relink = x.copy(), True
    for _ in range(8):
        before = min(map(f, P))
        [next(u) for _ in range(20 * relink)]
        for s in range(5):
            g = int(np.argmin([f(p) for p in P]))
            for d in range(3):
                v[s, d] = recipe.w * v[s, d] + sum(
                    recipe.c * next(u) * (P[m, d] - x[s, d]) for m in dict.fromkeys([s, g])
                )
            x[s] += v[s]
            v[s, np.abs(x[s]) > 100], x[s] = 0, x[s].clip(-100, 100)
            P[s] = min(P[s], x[s], key=f)
        relink = not min(map(f, P)) < before
    setup = Setup(recipe)
    run = kernel_run(setup, setup.stream())
    run.advance(45)
    np.testing.assert_allclose(run.x, x, rtol=1e-9)
