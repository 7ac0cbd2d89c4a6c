"""When a comparison on one problem may name a winner. The data lie just on either side of each threshold."""

import math

import numpy as np
import pytest
from scipy import stats

import swarmlens

# Of all ways to split ten runs into five and five, two leave no overlap. That is the exact two-sided p-value.
P_OF_FIVE_SEPARATED_RUNS = 2 / math.comb(10, 5)


def separated(names):
    """Return five runs for each name. Every run of an earlier name is lower than every run of a later one."""
    return {name: np.arange(1.0, 6.0) + 100 * position for position, name in enumerate(names)}


def test_holm_multiplies_the_smallest_p_value_by_the_number_of_criteria():
    without_success = swarmlens.compare(separated("AB")).to_dict()["pairs"][0]
    with_success = swarmlens.compare(separated("AB"), tolerance=3).to_dict()["pairs"][0]

    assert without_success["holm_p"]["rank"] == pytest.approx(2 * P_OF_FIVE_SEPARATED_RUNS)
    assert with_success["holm_p"]["rank"] == pytest.approx(3 * P_OF_FIVE_SEPARATED_RUNS)
    # Holm's method leaves the largest p-value as it is. Bonferroni's would triple it.
    assert with_success["holm_p"]["success"] == pytest.approx(stats.fisher_exact([[3, 2], [0, 5]]).pvalue)


@pytest.mark.parametrize(
    ("names", "control", "tests", "winner"),
    [
        ("ABC", None, 6, "A"),  # p = 0.048
        ("ABCD", None, 12, None),  # p = 0.095
        ("ABCD", "A", 6, "A"),
    ],
)
def test_holm_covers_the_mean_and_the_ranks_of_every_pair_that_is_tested(names, control, tests, winner):
    result = swarmlens.compare(separated(names), control=control).to_dict()

    for pair in result["pairs"]:
        assert pair["holm_p"]["rank"] == pytest.approx(tests * P_OF_FIVE_SEPARATED_RUNS)
    assert result["pairs"][0]["winner"] == winner
    assert result["winner"] == winner


def test_the_overall_winner_must_beat_each_of_the_others():
    runs = {"A": [1, 3, 5, 7, 9], "B": [2, 4, 6, 8, 10], "C": [101, 102, 103, 104, 105]}

    result = swarmlens.compare(runs).to_dict()

    assert [pair["winner"] for pair in result["pairs"]] == [None, "A", "B"]
    assert result["winner"] is None


def test_every_criterion_follows_the_direction_when_maximising():
    result = swarmlens.compare(separated("AB"), maximise=True, tolerance=50).to_dict()

    assert result["algorithms"]["A"]["successes"] == 0
    assert result["algorithms"]["B"]["successes"] == 5
    assert not result["pairs"][0]["criteria_disagree"]
    assert result["winner"] == "B"


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_the_verdict_gives_the_winners_figures_first_in_either_order(order):
    # A's 12 loses to B's 11, and A wins the other 99 pairings.
    runs = {"A": [1, 2, 3, 4, 5, 6, 7, 8, 9, 12], "B": [11, 13, 14, 15, 16, 17, 18, 19, 20, 21]}

    verdict = swarmlens.compare({name: runs[name] for name in order}, tolerance=10).verdict

    assert verdict.startswith("A is better than B.")
    assert "5.7 against 16.4" in verdict
    assert "99 % of pairings" in " ".join(verdict.split())


def test_one_bad_run_does_not_establish_a_difference_of_the_means():
    """The permutation test alone would call these means different, but B's interval reaches below A's mean."""
    runs = {"A": [1, 2, 3, 4, 5], "B": [6, 7, 8, 9, 1000]}

    def welch_t(a, b, axis):
        return stats.ttest_ind(a, b, axis=axis, equal_var=False).statistic

    assert 2 * stats.permutation_test(list(runs.values()), welch_t).pvalue < 0.05

    (pair,) = swarmlens.compare(runs).to_dict()["pairs"]

    assert pair["holm_p"]["rank"] < 0.05 < pair["holm_p"]["mean"]


@pytest.mark.parametrize(
    ("sides", "runs", "winner"),
    [(2, 8, None), (2, 9, "A"), (4, 9, None), (4, 10, "A")],
)
def test_explored_runs_have_a_winner_only_when_the_bands_are_apart(sides, runs, winner):
    """A always succeeds and the others never do, so the bands are apart once A's starts above one half."""
    alpha = 0.05 / sides
    band_start = (alpha / (runs + 1)) ** (1 / runs)  # where the density of Beta(runs + 1, 1) is alpha
    assert (band_start > 0.5) == (winner == "A")
    values = {name: np.linspace(2, 3, runs) for name in "ABCD"[:sides]}
    values["A"] = np.linspace(0.1, 0.9, runs)

    result = swarmlens.compare(values, tolerance=1, explored=True).to_dict()

    assert result["winner"] == winner
    for pair in result["pairs"]:
        assert (pair["holm_p"], pair["fisher_p"], pair["mann_whitney_p"]) == (None, None, None)


def test_explored_runs_without_a_value_count_as_failures_of_the_leader():
    """Nine successes against nine failures would win, as the test above shows."""
    runs = {"A": [math.nan, math.nan, *np.linspace(0.1, 0.9, 9)], "B": np.linspace(2, 3, 9)}

    result = swarmlens.compare(runs, tolerance=1, explored=True).to_dict()

    assert result["algorithms"]["A"]["missing"] == 2
    assert result["winner"] is None


@pytest.mark.parametrize(("budget_of_a", "winner"), [(1_015, "A"), (1_025, None)])
def test_budgets_count_as_equal_only_within_two_percent(budget_of_a, winner):
    result = swarmlens.compare(separated("AB"), budget={"A": budget_of_a, "B": 1_000}).to_dict()

    assert result["winner"] == winner
