"""A lesson's conclusion follows its runs."""

from dataclasses import replace

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.teaching.lesson import STEPS
from swarmlens.teaching.presets import LAB_PRESETS
from tests.support.runs import make_runs


def test_a_step_tells_the_truth_when_chance_goes_the_other_way():
    lucky, same = (
        make_runs(budget=8_000, swarm_size=15, runs=60),
        make_runs(budget=8_000, swarm_size=15, runs=60, seed=2),
    )
    unlucky = replace(same, table=make_runs(budget=8_000, swarm_size=100, runs=60).table)
    itself, bits = STEPS[4].conclude, STEPS[5].conclude
    fooled = itself(Comparison.from_runs([lucky, unlucky]))
    tie = itself(Comparison.from_runs([lucky, replace(same, table=lucky.table)]))
    assert "same seed" in itself(Comparison.from_runs([lucky, lucky])).lesson
    assert (fooled.guess, tie.guess) == (2, 0) and "fooled" in fooled.lesson
    coarse = replace(lucky, recipe=lucky.recipe.replace(word_size=3))
    assert "no difference" in bits(Comparison.from_runs([lucky, coarse])).lesson
    assert "plays no part" in bits(Comparison.from_runs([lucky, unlucky])).lesson
    also_larger = replace(unlucky, recipe=same.recipe.replace(word_size=3, swarm_size=100))
    assert "may not be the cause" in bits(Comparison.from_runs([lucky, also_larger])).figures


def test_the_wolves_win_at_the_centre_as_their_step_says_and_lose_once_the_optimum_moves():
    def race(preset):
        recipes = LAB_PRESETS[preset].recipes
        return Comparison.from_runs([make_runs(**recipe.replace(runs=20).settings()) for recipe in recipes])

    step = STEPS[8]
    at_centre = race("wolves")
    assert at_centre.winner(at_centre.pairs[0]).name == "A"
    assert step.guesses[step.conclude(race(step.link["preset"])).guess] == "SPSO 2011"
    assert step.conclude(at_centre).guess is None
