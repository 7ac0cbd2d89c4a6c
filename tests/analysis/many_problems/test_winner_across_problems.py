"""When the ranks over several problems may name a winner."""

import pandas as pd
import pytest
from scipy import stats

import swarmlens


def results_in_order(orders):
    """Return one problem for each order. "BAC" gives B the lowest values on its problem, and C the highest."""
    rows = []
    for number, order in enumerate(orders, 1):
        for rank, algorithm in enumerate(order, 1):
            rows += [(algorithm, f"F{number}", rank + offset) for offset in (0.2, 0.1, 0.3)]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "value"])


def pair_winners(result):
    return [pair["winner"] for pair in result["friedman"]["pairs"]]


def test_no_pair_wins_unless_friedmans_test_is_significant():
    """A beats B on all ten problems. But C is first on half and last on half, which keeps the mean ranks close."""
    friedman = stats.friedmanchisquare([1] * 5 + [2] * 5, [2] * 5 + [3] * 5, [3] * 5 + [1] * 5)
    assert friedman.pvalue > 0.05

    result = swarmlens.compare(results_in_order(["ABC"] * 5 + ["CAB"] * 5)).to_dict()

    assert result["friedman"]["p"] == pytest.approx(friedman.pvalue)
    assert result["friedman"]["pairs"][0]["p"] == pytest.approx(3 * 2 / 2**10)
    assert pair_winners(result) == [None, None, None]


@pytest.mark.parametrize("post_hoc", ["sign", "wilcoxon"])
@pytest.mark.parametrize(
    ("problems", "winners"),
    [
        (6, [None, None, None]),  # p = 0.031 becomes 0.094
        (7, ["A", "A", "B"]),  # p = 0.016 becomes 0.047
    ],
)
def test_holm_covers_the_three_pairs(problems, winners, post_hoc):
    p_of_winning_every_problem = 2 / 2**problems

    result = swarmlens.compare(results_in_order(["ABC"] * problems), post_hoc=post_hoc).to_dict()

    assert result["friedman"]["p"] < 0.05
    for pair in result["friedman"]["pairs"]:
        assert pair["p"] == pytest.approx(3 * p_of_winning_every_problem)
    assert pair_winners(result) == winners
    assert result["winner"] == winners[0]


def test_the_highest_values_rank_first_when_maximising():
    result = swarmlens.compare(results_in_order(["ABC"] * 7), maximise=True).to_dict()

    assert result["friedman"]["mean_ranks"] == {"A": 3, "B": 2, "C": 1}
    assert result["winner"] == "C"


@pytest.mark.parametrize(("summary", "winner"), [("mean", "B"), ("median", "A")])
def test_the_chosen_summary_is_what_is_ranked(summary, winner):
    problems = [f"F{number}" for number in range(1, 7)]
    runs = {"A": dict.fromkeys(problems, (1, 90, 2)), "B": dict.fromkeys(problems, (5, 4, 6))}

    assert swarmlens.compare(runs, summary=summary).to_dict()["winner"] == winner


def test_explored_runs_get_no_p_value_and_no_winner():
    result = swarmlens.compare(results_in_order(["ABC"] * 7), explored=True).to_dict()

    assert result["friedman"]["p"] is None
    assert result["friedman"]["pairs"] == []
    assert result["winner"] is None
