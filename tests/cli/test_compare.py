"""The command `swarmlens compare`."""

import json

import numpy as np
import pandas as pd
import pytest

import swarmlens
from swarmlens.teaching.presets import TABLE_1


def test_json_for_table_1(command):
    pd.DataFrame(TABLE_1).to_csv("table.csv")
    status, out, _ = command("compare table.csv --tolerance 0.01 --json")
    found = json.loads(out)
    assert status == 0 and found["algorithms"]["A"] == pytest.approx(
        {
            "runs": 10,
            "missing": 0,
            "mean": 0.01127,
            "median": 0.01385,
            "sd": np.std(TABLE_1["A"], ddof=1),
            "successes": 4,
        }
    )
    (pair,) = found["pairs"]
    assert (pair["mann_whitney_p"], pair["fisher_p"]) == pytest.approx((0.9285, 0.6563), abs=5e-5)
    assert (pair["criteria_disagree"], pair["winner"]) == (True, None)
    assert swarmlens.compare(pd.DataFrame(TABLE_1), tolerance=0.01).to_dict()["pairs"] == found["pairs"]


@pytest.mark.parametrize(
    "flags",
    ["missing.csv", "t.csv --control C", "t.csv --tolerance x", "t.csv --tolerance F9=1", "t.csv --report t.csv"],
)
def test_bad_requests_exit_with_2(command, flags):
    pd.DataFrame(TABLE_1).to_csv("t.csv")
    assert command(f"compare --json {flags}")[:2] == (2, "")
