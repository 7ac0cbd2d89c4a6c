"""When a card flags an optimiser and when a claim holds, tested with optimisers whose errors are set beforehand."""

import math

import numpy as np
import pytest
from scipy import stats

import swarmlens

BUDGET = 50
LOW = np.array([1.0, 2.0, 3.0, 4.0, 5.0, 6.0]) * 1e-4
HIGH = 1_000 * LOW
# Of all ways to split twelve runs into six and six, two leave no overlap. That is the exact two-sided p-value.
P_OF_SIX_SEPARATED_RUNS = 2 / math.comb(12, 6)


def scripted(about_zero, moved, off_centre=()):
    """Return an optimiser for Sphere in one dimension whose runs end with the given errors, in turn.

    There is a list of errors for the box about zero, for the moved box, and for an optimum off the box's centre.
    """

    def optimiser(problem, rng):
        ((low, high),) = problem.bounds
        optimum = low + math.sqrt(problem([low]) - problem.target)
        if abs(optimum - (low + high) / 2) > 1e-6:
            errors = off_centre
        elif low == -high:
            errors = about_zero
        else:
            errors = moved
        (run_number,) = rng.bit_generator.seed_seq.spawn_key
        error = errors[run_number - 1]
        while True:
            problem([optimum + math.sqrt(error)])

    return optimiser


def card(optimiser, only, runs=6):
    return swarmlens.examine(optimiser, only=only, dimension=1, budget=BUDGET, runs=runs, workers=1).to_dict()["checks"]


def claim(a, b, runs=6):
    """Try the claim that A beats B under two conditions: as given, which is about zero, and with the box moved."""
    settings = {"problem": "sphere", "optimum": "centre", "dimension": 1, "budget": BUDGET, "tolerance": 0.01}
    return swarmlens.examine({"A": a}, b, only="box", runs=runs, workers=1, **settings).to_dict()


def winners(result):
    """Return "a", "b" or None for each condition of a claim."""
    sides = {result["a"]: "a", result["b"]: "b", None: None}
    return [sides[condition["winner"]] for condition in result["conditions"]]


def exact_brunner_munzel_p(a, b):
    """Return the two-sided p-value of Brunner and Munzel's statistic, from SciPy and over all splits of the runs."""

    def absolute_statistic(x, y, axis):
        with np.errstate(divide="ignore"):  # A split without overlap has an infinite statistic.
            return np.abs(stats.brunnermunzel(x, y, distribution="normal", axis=axis).statistic)

    return stats.permutation_test([a, b], absolute_statistic, alternative="greater").pvalue


def test_holm_covers_all_checks_of_a_card():
    checks = card(scripted(about_zero=LOW, moved=HIGH, off_centre=HIGH), only="origin,centre")

    assert checks["origin"]["effects"][0]["holm_p"] == pytest.approx(2 * P_OF_SIX_SEPARATED_RUNS)
    assert checks["origin"]["finding"] == "flagged"
    assert checks["centre"]["effects"][0]["holm_p"] > 0.9  # the two conditions differ only by rounding
    assert checks["centre"]["finding"] == "passed"


def test_a_flag_must_survive_holm():
    """One good run in the moved box leaves an effect that is significant alone, but not as one of two tests."""
    moved = [2.5e-4, *HIGH[1:]]
    p = exact_brunner_munzel_p(LOW, moved)
    assert p < 0.05 < 2 * p

    alone = card(scripted(about_zero=LOW, moved=moved), only="origin")["origin"]
    one_of_two = card(scripted(about_zero=LOW, moved=moved, off_centre=moved), only="origin,centre")["origin"]

    assert alone["effects"][0]["holm_p"] == pytest.approx(p)
    assert alone["finding"] == "flagged"
    assert one_of_two["effects"][0]["holm_p"] == pytest.approx(2 * p)
    assert one_of_two["finding"] == "not checked"


@pytest.mark.parametrize(
    ("at_the_centre", "off_centre", "finding"),
    [(LOW, HIGH, "flagged"), (HIGH, LOW, "passed"), (LOW, 9 * LOW, "passed"), (LOW, 11 * LOW, "flagged")],
    ids=["far worse", "far better", "9 times worse", "11 times worse"],
)
def test_favouring_the_middle_means_ten_times_worse_errors_off_centre(at_the_centre, off_centre, finding):
    check = card(scripted(about_zero=(), moved=at_the_centre, off_centre=off_centre), only="centre")["centre"]

    assert check["effects"][0]["holm_p"] == pytest.approx(P_OF_SIX_SEPARATED_RUNS)
    assert check["finding"] == finding


def test_a_factor_has_welchs_two_sided_interval_on_the_logarithms():
    moved = [0.01, 0.03, 0.2, 0.5, 4, 9]
    interval = stats.ttest_ind(np.log(moved), np.log(LOW), equal_var=False).confidence_interval(0.95)

    (effect,) = card(scripted(about_zero=LOW, moved=moved), only="origin")["origin"]["effects"]

    assert effect["factor"]["value"] == pytest.approx(stats.gmean(moved) / stats.gmean(LOW))
    assert effect["factor"]["low"] == pytest.approx(math.exp(interval.low))
    assert effect["factor"]["high"] == pytest.approx(math.exp(interval.high))


def test_a_run_that_misses_the_floor_costs_more_than_the_budget():
    """All other runs reach an error of 1e-8 with their second evaluation."""
    optimiser = scripted(about_zero=[0] * 6, moved=[0] * 5 + [1e-7])

    (effect,) = card(optimiser, only="origin")["origin"]["effects"]

    assert effect["measure"] == "evaluations"
    assert effect["factor"]["value"] == pytest.approx(stats.gmean([2] * 5 + [BUDGET + 1]) / 2)


def test_holm_covers_three_criteria_under_every_condition_of_a_claim():
    result = claim(scripted(about_zero=LOW, moved=LOW), scripted(about_zero=HIGH, moved=LOW))

    assert result["conditions"][0]["holm_p"] == pytest.approx(3 * 2 * P_OF_SIX_SEPARATED_RUNS)


@pytest.mark.parametrize(
    ("b_as_given", "b_moved", "expected_winners", "holds"),
    [
        (10 * HIGH, HIGH, ["a", None], True),
        (HIGH, 10 * HIGH, [None, "a"], False),
        (10 * HIGH, LOW, ["a", "b"], False),
    ],
    ids=["established as given", "established only elsewhere", "reversed elsewhere"],
)
def test_a_claim_must_be_established_as_given_and_reversed_nowhere(b_as_given, b_moved, expected_winners, holds):
    result = claim(scripted(about_zero=HIGH, moved=HIGH), scripted(about_zero=b_as_given, moved=b_moved))

    assert winners(result) == expected_winners
    assert result["holds"] == holds


def test_a_condition_whose_criteria_disagree_has_no_winner():
    """A succeeds in half of its runs and ends far off in the rest. B never succeeds, but has the better mean."""
    all_or_nothing = [*np.linspace(0.001, 0.002, 15), *np.linspace(100, 101, 15)]
    steady = np.linspace(1, 2, 30)

    result = claim(scripted(all_or_nothing, all_or_nothing), scripted(steady, steady), runs=30)

    for condition in result["conditions"]:
        assert "on success" in condition["why"]
        assert "on the mean" in condition["why"]
    assert winners(result) == [None, None]
    assert result["outcome"] == "split"
    assert result["headline"].startswith("It depends on the criterion: A succeeds more often, and optimiser has the")


@pytest.mark.parametrize(
    ("b_as_given", "b_moved", "outcome", "beginning"),
    [
        (100 * HIGH, 100 * HIGH, "holds", "A beats optimiser as given, and also once the problem is moved"),
        (100 * HIGH, HIGH, "depends", "A wins as given, but its lead is gone once the problem is moved"),
        (100 * HIGH, LOW, "depends", "A wins as given, but optimiser wins once the problem is moved"),
        (10 * HIGH, [0.01, 0.05, 0.3, 30, 60, 900], "depends", "A wins as given, but these runs are too few to tell"),
        (HIGH, 100 * HIGH, "not established", "A is not shown to beat optimiser."),
    ],
    ids=["kept", "gone", "reversed", "unclear", "no win as given"],
)
def test_the_headline_tells_a_lead_that_is_gone_from_one_with_too_few_runs(b_as_given, b_moved, outcome, beginning):
    result = claim(scripted(about_zero=HIGH, moved=HIGH), scripted(about_zero=b_as_given, moved=b_moved))

    assert result["outcome"] == outcome
    assert result["headline"].startswith(beginning)


@pytest.mark.parametrize(
    ("scale", "answer"), [(3, "Only a little."), (1.05, "No. Moving"), (0.02, "No, the opposite.")]
)
def test_an_effect_below_the_threshold_is_called_small_and_never_none(scale, answer):
    at_centre = 1e-4 + LOW / 10  # runs that differ little, so that the interval is narrow

    check = card(scripted(about_zero=(), moved=at_centre, off_centre=scale * at_centre), only="centre")["centre"]

    assert check["finding"] == "passed"
    assert check["sentence"].startswith(answer)
    assert check["figures"]["factor"] == pytest.approx(scale, rel=1e-3)
