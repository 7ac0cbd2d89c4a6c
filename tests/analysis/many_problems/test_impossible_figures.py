"""Which cells of a paper's table cannot be true, and that nothing is concluded from them."""

import numpy as np
import pytest

from swarmlens.api.findings_json import findings_as_dict
from tests.support.printed_tables import cell, table

RIVAL = cell("B", 5.0, 1.0)
TOO_WIDE = cell("A", 1.0, 9.0)  # 30 values that are not negative allow 1.005·√30 = 5.505


def certainty(cells_by_problem, **terms):
    """Say whether the first listed cell of A is certainly impossible. Return None if none is listed."""
    listed = table(cells_by_problem, **terms).printed_table.impossible_cells
    return next((entry.certain for entry in listed if entry.algorithm == "A"), None)


@pytest.mark.parametrize(
    ("figures", "terms", "expected"),
    [
        (cell("A", 1.0, -4087.0), {}, True),
        (cell("A", 1.0, 5.50), {"target": 0}, None),
        (cell("A", 1.0, 5.52), {"target": 0}, True),
        (cell("A", 1.0, 5.52), {}, False),
        (cell("A", 1.0, 5.52, is_error=True), {}, True),
        (cell("A", 1.0, 0.5, is_error=True), {"target": 700}, None),
        (cell("A", -0.5, 0.1, is_error=True), {}, True),
        (cell("A", -1e-14, 1e-14, rounding=1e-17, is_error=True), {}, None),
        (cell("A", 1e-100, 1e-50, rounding=1e-103, is_error=True), {}, True),
        (cell("A", 2.9, 0.1), {"target": 3}, True),
        (cell("A", 3.1, 0.9), {"target": 3}, True),
        (cell("A", 3.5, 0.5, best=2.9), {"target": 3}, True),
        (cell("A", 0.3979, 0.0, rounding=5e-5), {"target": 0.398}, None),
        (cell("A", 99.9, 3.0), {"target": 100, "maximise": True}, True),
        (cell("A", 90.0, 3.0), {"target": 100, "maximise": True}, None),
        (cell("A", 4.0, best=1.0, worst=3.0), {}, True),
        (cell("A", 2.0, median=0.5, best=1.0, worst=3.0), {}, True),
        (cell("A", 2.0, min=2.5), {}, True),
        (cell("A", 2.0, best=2.009), {}, None),
        (cell("A", 2.0, best=3.0, worst=1.0), {}, False),
        (cell("A", 2.0, best=3.0, worst=1.0), {"maximise": True}, None),
        (cell("A", 2.0, best=1.0, worst=3.0), {"maximise": True}, True),
        (cell("A", -2.0, 1.0, best=-2.1), {}, True),
    ],
)
def test_the_rules_allow_for_the_last_digit_and_the_direction(figures, terms, expected):
    assert certainty({"F1": [figures, RIVAL]}, **terms) is expected


def test_the_other_cells_can_settle_the_direction():
    sound = [cell(name, 2.0, best=1.0) for name in "BC"]
    assert certainty({"F1": [cell("A", 2.0, best=3.0), *sound]}) is True


@pytest.mark.parametrize(
    ("problem", "expected"),
    [("Sphere", True), ("F9 Rastrigin 30D", True), ("F1", False), ("Shifted Sphere", False), ("Schwefel", False)],
)
def test_only_a_plain_and_known_name_gives_a_bound(problem, expected):
    (entry,) = table({problem: [TOO_WIDE, RIVAL]}).printed_table.impossible_cells
    assert entry.certain is expected
    assert ("with no bias" if expected else "impossible if the values cannot be negative") in entry.reason
    assert "at most 5.5" in entry.reason


def test_negative_figures_show_that_zero_is_no_bound():
    negative = cell("B", -450.0, 1.0)
    assert certainty({"Sphere": [TOO_WIDE, negative]}) is None
    assert certainty({"F1": [TOO_WIDE, negative]}) is None
    assert certainty({"Sphere": [TOO_WIDE, RIVAL], "Ackley": [negative]}) is False
    assert certainty({"F1": [cell("A", -8.0, 1.0, is_error=True), negative]}) is None


def test_without_the_number_of_runs_it_says_how_many_it_would_take():
    def listed(sd):
        return table(
            {"F1": [cell("A", 1.0, sd, runs=None, rounding=0), RIVAL]}, target=0
        ).printed_table.impossible_cells

    assert not listed(9.0)
    assert "at least 400 runs" in listed(20.0)[0].reason
    assert not listed(20.0)[0].certain
    assert listed(2000.0)[0].certain


@pytest.mark.parametrize("runs", [2, 30, 51])
def test_the_most_lopsided_honest_runs_are_possible(runs):
    for outlier in np.linspace(0.01, 20, 200):
        values = np.append(np.zeros(runs - 1), outlier)
        mean, sd, worst = np.round([values.mean(), values.std(ddof=1), outlier], 2)
        assert certainty({"F1": [cell("A", mean, sd, runs=runs, best=0.0, worst=worst)]}, target=0) is None


def test_an_impossible_cell_gets_no_test_and_decides_no_rank():
    problems = {f"F{number}": [cell("A", 1.0, 0.1), RIVAL] for number in range(2, 7)}
    problems["F1"] = [TOO_WIDE, RIVAL]

    conditional = findings_as_dict(table(problems), [])
    assert conditional["winner"] == "A"  # six wins of six are significant, and five of five are not

    certain = findings_as_dict(table(problems, target=0), [])
    assert certain["winner"] is None
    assert certain["friedman"]["problems"] == 5
    assert certain["problems"]["F1"]["pairs"][0]["holm_p"] is None
    assert certain["verdict"].startswith("Impossible figures in 1 cell: A on F1.")
    (entry,) = certain["impossible"]
    assert entry == {"problem": "F1", "algorithm": "A", "reason": entry["reason"], "certain": True}


def test_an_impossible_cell_does_not_win_the_only_problem():
    verdict = table({"F1": [cell("A", 1.0, -0.1), RIVAL]}).verdict
    assert verdict.winner is None
    assert "No verdict: the figures of A are impossible." in str(verdict)
