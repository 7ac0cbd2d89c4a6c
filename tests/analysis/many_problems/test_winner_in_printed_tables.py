"""When a paper's table of means and standard deviations may name a winner."""

import pytest
from scipy import stats

import swarmlens

ROW = "1.20 ± 0.50,1.50 ± 0.60"
# Welch's test on that row, with every figure moved by half of its last digit against the difference. It gives 0.049.
P_OF_THE_ROW = stats.ttest_ind_from_stats(1.205, 0.505, 30, 1.495, 0.605, 30, equal_var=False).pvalue


@pytest.fixture
def compare_table(tmp_path):
    """Give a function that compares a table with the same row for each of its problems."""

    def compare(problems, **options):
        lines = ["Problem,A,B"] + [f"F{number},{ROW}" for number in range(1, problems + 1)]
        path = tmp_path / "table.csv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return swarmlens.compare(path, runs=30, **options).to_dict()

    return compare


def test_holm_covers_every_row_of_the_table(compare_table):
    result = compare_table(problems=3)

    assert len(result["problems"]) == 3
    for problem in result["problems"].values():
        (pair,) = problem["pairs"]
        assert pair["holm_p"]["mean"] == pytest.approx(3 * P_OF_THE_ROW)
        assert pair["winner"] is None


@pytest.mark.parametrize(("maximise", "winner"), [(False, "A"), (True, "B")])
def test_the_winner_follows_the_direction(compare_table, maximise, winner):
    assert compare_table(problems=1, maximise=maximise)["winner"] == winner


def test_an_explored_table_gets_no_p_value_and_no_winner(compare_table):
    result = compare_table(problems=1, explored=True)

    assert result["pairs"][0]["holm_p"] is None
    assert result["winner"] is None
