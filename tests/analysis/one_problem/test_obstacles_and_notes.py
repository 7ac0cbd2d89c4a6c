"""Obstacles and notes carry their structure in fields, so that no name or figure in their text can disturb it."""

from dataclasses import replace

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import find_notes
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.obstacle import Obstacle
from swarmlens.analysis.samples.sample import Sample
from swarmlens.problems.identity import code_identity
from swarmlens.recipes.recipe import Recipe
from tests.support.comparisons import compare_values
from tests.support.runs import make_runs


def test_a_full_stop_in_a_name_does_not_end_the_headline():
    result = verdict(Comparison([Sample("Alg. 1", np.ones(1)), Sample("Alg. 2", np.arange(5.0))]))
    assert result.headline == "No verdict: Alg. 1 has only one run, and a test needs at least two."
    assert result.detail == ""


def test_the_advice_of_a_doubt_follows_the_headline():
    doubted = Sample("A", np.arange(5.0), doubt=Obstacle("higher may be better.", "Say which."))
    result = verdict(Comparison([doubted, Sample("B", np.arange(5.0))]))
    assert (result.headline, result.detail) == ("No verdict: higher may be better.", "Say which.")


def wander(problem, rng):
    """Stand for a Python optimiser in a recipe. It is never run."""


def test_notes_on_clamped_points_share_a_topic_whatever_their_percentage():
    runs = make_runs("sphere", budget=100, runs=2, stop="budget")
    python_recipe = Recipe(
        "sphere", optimiser="python", optimiser_code=code_identity(wander), budget=100, runs=2, stop="budget"
    )

    def note_with(clamped_count):
        table = runs.table.copy()
        table["clamped"] = clamped_count
        return find_notes(Comparison.from_runs([replace(runs, recipe=python_recipe, table=table)]))[0]

    few = note_with(10)
    many = note_with(50)
    assert few.text.startswith("A: 10 % of its points") and many.text.startswith("A: 50 % of its points")
    assert few.topic == many.topic


def test_notes_that_count_different_numbers_of_runs_have_different_topics():
    (one_missing,) = find_notes(compare_values([1, 2, 3, np.nan]))
    (two_missing,) = find_notes(compare_values([1, 2, 3, np.nan, np.nan]))
    assert one_missing.topic != two_missing.topic
