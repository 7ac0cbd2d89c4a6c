"""Who leads at which budget, and the expected running time, from curves whose hits are known."""

import math

import pandas as pd
import pytest

import swarmlens

RUNS, HIT_AT, BUDGET = 10, 10, 100


def curves(solved_runs, sign=1):
    """Return curves on two problems. A solved run reaches every target at once, and the other runs reach none."""
    rows = []
    for problem in ("F1", "F2"):
        for algorithm, solved in solved_runs.items():
            for run in range(RUNS):
                start = 2_000 + run  # Runs with the same curve would count as one.
                end = 0 if run < solved else start - 500
                for evaluations, value in ((1, start), (HIT_AT, end), (BUDGET, end)):
                    rows.append((algorithm, problem, run + 1, evaluations, sign * value))
    return pd.DataFrame(rows, columns=["algorithm", "problem", "run", "evaluations", "value"])


def test_a_lead_must_allow_for_looking_at_every_budget():
    """With 70 budgets and two directions, a lead needs 3.4 standard errors. At one budget, 2.0 would do."""
    # Each problem adds a variance of 0.24 · 20/19 · (1/10 + 1/10), so the standard error of the sum is 0.32.
    small_lead = swarmlens.compare(curves({"A": 8, "B": 4}), target=0)  # 0.8 is 2.5 standard errors
    large_lead = swarmlens.compare(curves({"A": 9, "B": 3}), target=0)  # 1.2 is 3.8 standard errors

    assert "A leads" not in small_lead.to_dict()["lead"]
    assert "A leads" in large_lead.to_dict()["lead"]


@pytest.mark.parametrize("maximise", [False, True])
def test_the_leader_is_the_one_that_reaches_the_targets_in_either_direction(maximise):
    runs = curves({"A": 0, "B": 10}, sign=-1 if maximise else 1)

    lead = swarmlens.compare(runs, target=0, maximise=maximise).to_dict()["lead"]

    assert "B leads" in lead
    assert "A leads" not in lead


@pytest.mark.parametrize("maximise", [False, True])
def test_the_expected_running_time_includes_the_budget_of_failed_runs(maximise):
    runs = curves({"A": 4, "B": 0}, sign=-1 if maximise else 1)

    table = swarmlens.compare(runs, target=0, maximise=maximise).tables["ert"]

    assert set(table.ert[table.algorithm == "A"]) == {(4 * HIT_AT + 6 * BUDGET) / 4}
    assert set(table.ert[table.algorithm == "B"]) == {math.inf}
