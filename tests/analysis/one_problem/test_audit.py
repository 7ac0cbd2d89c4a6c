"""The audit finds what is unfair in a comparison."""

import numpy as np
import pandas as pd

import swarmlens
from swarmlens.teaching.presets import TABLE_1


def audit(data, **options):
    return swarmlens.compare(data, **options).to_dict()["audit"]


def test_the_audit_of_table_1():
    found = audit(TABLE_1, tolerance=0.01)
    states = [each["state"] for each in found.values()]
    assert states == [
        "unknown",
        "unknown",
        "caution",
        "caution",
        "caution",
        "caution",
        "fine",
        "unknown",
        "unknown",
        "unknown",
    ]
    assert all(each["advice"] for each in found.values() if each["state"] != "fine")
    assert "fresh study of about" in found["Is the difference significant?"]["advice"]
    told = audit(TABLE_1, budget=1_000, optimum="generic", generator="MT19937", word_size=64)
    assert [each["state"] for each in told.values()].count("unknown") == 2


def test_the_audit_finds_budgets_floors_and_seeds():
    frame = pd.DataFrame(
        {
            "algorithm": list("AAAABBBB"),
            "seed": [1, 1, 2, 3, 4, 5, 6, 7],
            "budget": [100] * 4 + [900] * 4,
            "error": [0, 0, 0, 1, 5, 6, 7, 8],
        }
    )
    found = audit(frame)
    for question in ("Were the budgets equal?", "Do values sit on a rounding floor?", "Were seeds reused?"):
        assert found[question]["state"] == "caution"
    assert "different budgets" in swarmlens.compare(frame).verdict


def test_evaluations_that_were_spent_reveal_unequal_budgets():
    spent = [100_000, 100_020, 100_040, 1_000, 1_020, 1_040]
    frame = pd.DataFrame({"algorithm": list("AAABBB"), "error": np.arange(6) + 0.5, "evaluations": spent})
    assert "different budgets" in swarmlens.compare(frame).verdict
