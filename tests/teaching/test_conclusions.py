"""A conclusion answers its question, and stays true at ties, at 0 and 100 %, and on few runs."""

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.one_problem import best_of_n
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.swarms.positions import PositionSurvey
from swarmlens.randomness.bit_files import parse_bit_file
from swarmlens.running import tracing
from swarmlens.stats import planning
from swarmlens.teaching import variations
from swarmlens.teaching.conclusions import best_runs, places, random_numbers, run_counts
from swarmlens.teaching.wording import format_chance
from tests.support.runs import make_runs


@pytest.mark.parametrize(
    ("worse_wins", "better_wins", "said", "guess"),
    [
        (0.95, 0.05, "worse algorithm usually wins", 1),
        (0.6, 0.4, "more often than", None),
        (0.51, 0.49, "about as often", None),
        (0.45, 0.55, "about as often", None),
        (0.2, 0.4, "less often", None),
        (0.1, 0.9, "better algorithm usually wins", 0),
        (0.1, 0.1, "usually a tie", None),
        (0.0, 1.0, "wins no table", 0),
        (0.0, 0.0, "wins no table", None),
    ],
)
def test_the_words_for_who_wins_a_table_fit_the_chances(worse_wins, better_wins, said, guess):
    lesson, right_guess = best_runs.who_wins_the_table(worse_wins, better_wins)
    assert said in lesson and right_guess == guess


def gambler_and_steady(runs):
    """A has the worse mean, but nine in ten of its runs beat all of B's."""
    noise = np.random.default_rng(1).random((2, runs))
    gambler = noise[0] + 100 * (np.arange(runs) % 10 == 0)
    return Comparison([Sample("A", gambler), Sample("B", noise[1] + 2)])


def test_a_certain_win_reads_100_percent():
    comparison = gambler_and_steady(300)
    chances = best_of_n.chances_of_better_best(comparison, comparison.sides[0], 31)
    assert chances[31] == 1
    for n in range(31, 100):
        assert best_of_n.chances_of_better_best(comparison, comparison.sides[0], n)[n] == 1
    assert [format_chance(chance) for chance in (1, 1 - 1e-9, 1e-9, 0)] == [
        "100 %",
        "over 99.9 %",
        "under 0.1 %",
        "0 %",
    ]


def test_a_few_tables_do_not_show_who_usually_wins():
    conclusion = best_runs.best_of_n(gambler_and_steady(300), 100)
    assert "too few" in conclusion.lesson and "only 3 tables" in conclusion.figures and conclusion.guess is None


@pytest.mark.parametrize("value", [0.0, 0.1, 0.7, 1e-200])
def test_more_of_the_same_run_changes_nothing(value):
    assert "change nothing" in best_runs.more_runs(best_of_n.reports_by_study_size(np.full(2_000, value))).lesson


def plan(rate_a, rate_b, runs):
    needed = planning.runs_needed(rate_a, rate_b, 10_000)
    return run_counts.planned_study(rate_a, rate_b, needed, runs, planning.fisher_power(rate_a, rate_b, runs))


def test_the_planner_answers_first_and_keeps_close_rates_apart():
    nearly_enough = plan(0.18, 0.23, 1_050)
    assert nearly_enough.lesson == "Plan about 1,060 runs a side to tell 18 % from 23 %."
    assert "Your 1,050 are too few" in nearly_enough.figures
    assert "tell 18 % from 18.01 %" in plan(0.18, 0.1801, 30).lesson
    assert "equal" in plan(0.18, 0.18, 30).lesson


def test_the_planner_explains_a_borderline_case_and_never_calls_80_percent_too_low():
    figures = run_counts.planned_study(0.2, 0.6, needed=27, runs=28, power=0.7999).figures
    assert "too few" in figures and "is 79.9 %" in figures and "borderline" in figures


@pytest.mark.parametrize(
    ("rates", "said", "guess"),
    [([0, 0], "all report a success rate of 0 %", 0), ([0.2, 0.3], "up to 10 perc", 1), ([0, 1], "up to 100 perc", 2)],
)
def test_honest_studies_are_as_far_apart_as_their_rates(rates, said, guess):
    conclusion = run_counts.honest_studies(np.array(rates, float), 10)
    assert said in conclusion.lesson and conclusion.guess == guess


def test_when_to_stop_follows_the_band():
    runs = make_runs(budget=80, runs=30)
    assert run_counts.when_to_stop(runs, width=0.4, cap=30).lesson == "You may stop now."
    assert "Raise the cap" in run_counts.when_to_stop(runs, width=0.02, cap=30).figures
    assert "More runs" in run_counts.when_to_stop(runs, width=0.02, cap=60).figures


def test_a_search_with_two_bits_is_said_to_visit_16_spots():
    surveys = [PositionSurvey(tracing.flat_film_recipe(Recipe("flat", "random", word_size=bits))) for bits in (2, None)]
    conclusion = places.favourite_places(surveys, ["A", "B"])
    assert conclusion.lesson == "A visits only 16 spots. The test finds no favourite places for B."
    assert conclusion.guess is None


def test_a_list_that_always_succeeds_is_not_called_lucky():
    runs = make_runs("sphere", dimension=2, rng="list", list_length=997, runs=10)
    conclusion = random_numbers.short_lists({997: Comparison.from_runs([runs]).sides[0]})
    assert conclusion.figures == "Of 10 random lists of that length, 10 succeeded."


def test_real_bits_are_set_against_simulated_bits_and_not_against_kiss():
    bits = parse_bit_file(np.random.default_rng(1).bytes(2_000_000))
    base = Recipe("sphere", dimension=2, budget=2_000, runs=20)
    weak_kiss = make_runs(**base.replace(swarm_size=1_000).settings())
    (simulated,) = variations.generators(base, ("q-8",))
    (from_file,) = variations.generators(base, ("q-8",), bits.sha256)
    all_runs = [weak_kiss, make_runs(**simulated.settings()), make_runs(bits=bits, **from_file.settings())]
    comparison = Comparison.from_runs(all_runs, names=None)
    assert comparison.established_leaders(comparison.pairs[0])
    assert random_numbers.real_bits(comparison).lesson.startswith("These runs show no difference between your bits")

    weak_file = make_runs(bits=bits, **from_file.replace(swarm_size=1_000).settings())
    assert random_numbers.real_bits(Comparison.from_runs([*all_runs[:2], weak_file], None)).lesson.startswith("Yes.")
