"""With the confinement "free", a point is evaluated where it lies."""

import numpy as np
import pytest
from cocoex import BareProblem
from scipy.optimize import minimize

import swarmlens
from swarmlens import Recipe
from swarmlens.analysis.examining import changes
from swarmlens.recipes.labels import distinguishing_labels
from swarmlens.recipes.request import Request
from swarmlens.running.setup import Setup
from swarmlens.running.tracing import trace

SMALL = {"dimension": 2, "budget": 200, "runs": 2, "stop": "budget"}


def roam(problem, rng):
    while True:
        problem(rng.uniform(-300, 300, 2))


def recipe_of(**settings):
    return Request({"problem": "sphere", "optimiser": roam, **SMALL, **settings}).recipe()


def test_a_problem_gives_the_value_outside_its_bounds():
    sphere = swarmlens.problem("sphere", dimension=2, optimum="centre", confinement="free")
    assert sphere([300, 400]) == 500**2 - 450 and sphere.best_position.tolist() == [300, 400] and sphere.clamped == 0


def test_where_the_bounds_are_part_of_the_problem_a_point_outside_is_never_the_best():
    slope = swarmlens.problem(lambda x: x[0], low=0, high=1, steps=0.25, dimension=1, confinement="free")
    assert slope([[0.5], [-3.1]]).tolist() == [0.5, -3] and (slope.best, slope.evaluations) == (0.5, 2)


def test_a_kernel_evaluates_outside_but_reports_only_solutions():
    recipe = Recipe("formula", formula="x1 + x2", low=0, high=1, confinement="free", budget=400, runs=3)
    points, values, _ = trace(Setup(recipe), 1, 400)
    np.testing.assert_allclose(values, points.sum(axis=1))
    is_inside = ((points >= 0) & (points <= 1)).all(axis=1)
    runs = swarmlens.run(recipe=recipe)
    assert values.min() < 0 and runs.best[0] == values[is_inside].min() and not runs.clamped.any()


@pytest.mark.filterwarnings("error::swarmlens.base.errors.Caution")
def test_a_python_optimisers_recipe_keeps_it():
    runs = swarmlens.run("sphere", optimiser=roam, confinement="free", **SMALL)
    again = swarmlens.run(recipe=runs.attrs["recipe"], optimiser=roam)
    assert not again.clamped.any() and again.best.equals(runs.best)
    swept = swarmlens.sweep("sphere", vary={"optimiser": [roam, "random"], "confinement": ["clamp", "free"]}, **SMALL)
    assert swept[swept.clamped > 0].confinement.tolist() == ["clamp", "clamp"]


def test_none_clamps_a_python_optimiser():
    with pytest.warns(UserWarning, match="confinement has no effect"):
        runs = swarmlens.run("sphere", optimiser=roam, confinement="none", **SMALL)
    assert runs.equals(swarmlens.run("sphere", optimiser=roam, **SMALL)) and runs.clamped.all()
    assert "confinement" not in runs.attrs["recipe"]["settings"]


def test_labels_tell_the_confinements_apart():
    assert distinguishing_labels([recipe_of(), recipe_of(confinement="free")]) == ["clamp", "evaluated outside"]
    kernels = [Recipe("sphere", confinement=confinement) for confinement in ("clamp", "none", "free")]
    assert distinguishing_labels(kernels) == ["clamp", "no confinement", "evaluated outside"]


def test_a_claim_about_free_optimisers_is_tried_with_both_clamped():
    a, b = recipe_of(confinement="free"), recipe_of(confinement="free", optimiser="de")
    (variant,) = changes._other_confinement(a, b)
    assert [recipe.confinement for recipe in changes._try_variant(variant, a, b)] == ["clamp", "clamp"]


def test_bfgs_sees_what_it_sees_under_coco():
    def bfgs(function):
        return minimize(function, np.full(5, 5.0), method="BFGS", options={"maxiter": 20})

    under_coco = bfgs(BareProblem("bbob", 10, 5, 1))
    free, clamped = (swarmlens.problem("bbob-f10", dimension=5, confinement=name) for name in ("free", "clamp"))
    assert bfgs(free).fun == under_coco.fun and free.evaluations == under_coco.nfev
    assert bfgs(clamped).fun != under_coco.fun and clamped.clamped
