import numpy as np
import pytest
from scipy import stats

import swarmlens
from helpers import make
from swarmlens import Recipe
from swarmlens.recipes.labels import special_warning
from swarmlens.running import tracing
from swarmlens.running.run import Run, Setup
from swarmlens.stats.uniformity import uniformity
from swarmlens.teaching.steps import record_steps


def p_of(runs, **settings):
    recipe = tracing.on_flat(Recipe("flat", **settings))
    return uniformity(tracing.Camera(recipe).sampled_positions(runs), tracing.start_grid(recipe)).p


@pytest.mark.parametrize("optimiser", ["spso2011", "spso2007"])
@pytest.mark.parametrize("confinement", ["clamp", "none"])
def test_the_uniformity_test_catches_spso(optimiser, confinement):
    assert p_of(1_000, optimiser=optimiser, confinement=confinement) < 1e-4


@pytest.mark.parametrize("settings", [{}, {"word_size": 3}, {"rng": "q", "q_bits": 2}])
def test_it_passes_random_search_at_the_nominal_rate(settings):
    found = [p_of(300, optimiser="random", seed=seed, **settings) for seed in range(40)]
    assert stats.kstest(found, "uniform").pvalue > 0.003


def test_spso2007_solves_sphere_in_about_23000_evaluations():
    assert make("sphere", optimiser="spso2007", budget=99_000, runs=20).costs.mean() == pytest.approx(23_000, rel=0.05)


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
    run = Run(setup, setup.stream())
    run.advance(45)
    np.testing.assert_allclose(run.x, x, rtol=1e-9)


@pytest.mark.parametrize("problem", ["sphere", "rosenbrock", "rastrigin", "ackley", "griewank"])
@pytest.mark.parametrize("place", ["own", "centre", "axis", "diagonal", "boundary", "generic"])
def test_a_moved_and_rotated_optimum_is_still_the_optimum(problem, place):
    settings = {"optimum": place, "rotate": "yes", "dimension": 33}
    recipe, f = Recipe(problem, **settings), swarmlens.problem(problem, **settings)
    assert f(recipe.definition.optimum) == pytest.approx(f.target, abs=1e-12)
    assert f(recipe.definition.optimum * 0.9 + 0.01) > f.target
    assert place in special_warning(recipe) if place not in ("own", "generic") else special_warning(recipe) is None


def test_several_special_optima_get_one_warning():
    recipes = [Recipe(name, optimum="centre", seed=seed) for name in ("sphere", "ackley") for seed in (1, 2)]
    said = special_warning(*recipes, Recipe("rastrigin", optimum="generic"))
    assert said.count("Sphere") == said.count("Ackley") == 1 and "Rastrigin" not in said and "these problems" in said


def test_rotation_keeps_distances_and_changes_valleys():
    point = np.linspace(-3, 3, 10)
    values = {
        name: [swarmlens.problem(name, dimension=10, rotate=turn)(point) for turn in ("no", "yes")]
        for name in ("sphere", "rastrigin")
    }
    assert values["sphere"][0] == pytest.approx(values["sphere"][1]) and np.ptp(values["rastrigin"]) > 1


@pytest.mark.parametrize(("law", "inner"), [("radial", 0.5), ("volume", 0.25)])
def test_steps_follow_the_papers_equations(law, inner):
    recipe = Recipe("sphere", dimension=2, swarm_size=20, radius=law)
    s = record_steps(recipe, 50)
    pull = np.where(s.alone[..., None], (s.p - s.x) / 2, (s.p + s.l - 2 * s.x) / 3)
    np.testing.assert_allclose(s.G, s.x + recipe.c * pull, atol=1e-9)
    reach = np.linalg.norm(s.drawn - s.G, axis=-1)[s.radius > 1e-6] / s.radius[s.radius > 1e-6]
    assert reach.max() <= 1 + 1e-6 and np.mean(reach < 0.5) == pytest.approx(inner, abs=0.05)
    assert s.alone.any() and 0 < s.exploits.mean() < 1
