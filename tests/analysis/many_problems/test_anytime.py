"""Running times and the ECDF agree with COCO's logs."""

import numpy as np
import pytest

import swarmlens
from tests.support.coco import coco_logs, running_time, search

TARGETS = 10 ** (np.arange(10, -41, -1) / 5)


def test_running_times_and_the_ecdf_are_those_of_hits_counted_beside_cocos_observer(tmp_path):
    seen = coco_logs(tmp_path, {"Short": 60, "Long": 240})
    found = swarmlens.compare(tmp_path)
    ert, ecdf = found.tables["ert"], found.tables["ecdf"]
    assert len(ert) == 2 * 4 * 11 and 0 < np.isinf(ert.ert).mean() < 1
    for row in ert.itertuples():
        assert row.ert == pytest.approx(running_time(seen[row.algorithm, row.problem], row.target)), row
    for row in ecdf.itertuples():
        shares = [
            np.mean(
                [
                    run[: int(row.evaluations_per_dimension * int(problem[-2]) + 1e-9)].min(initial=np.inf) <= TARGETS
                    for run in runs
                ]
            )
            for (name, problem), runs in seen.items()
            if name == row.algorithm
        ]
        assert row.low <= row.share + 1e-9 and row.share == pytest.approx(np.mean(shares)), row
    assert ecdf.groupby("algorithm").evaluations_per_dimension.max().to_dict() == {"Short": 20, "Long": 80}
    assert {"ecdf_by_dimension", "ecdf_by_group", "convergence"} <= set(found.figures)


def test_our_own_hits_are_those_that_the_optimiser_saw_and_meet_cocos_logs(tmp_path):
    seen = {}

    def watched(problem, rng):
        errors = seen[problem.dimension, problem.target] = []
        search(lambda x: errors.append((value := problem(x)) - problem.target) or value, problem.dimension, 1, 10**9)

    runs = swarmlens.benchmark({"Mine": watched}, functions=[8], dimensions=[2, 3], instances=range(1, 6), budget=200)
    coco_logs(tmp_path, {"Logged": 200}, functions=[8])
    found = swarmlens.compare([runs, tmp_path])
    assert found.to_dict()["friedman"]["problems"] == 2 and "different instances" not in found.verdict
    for row in found.tables["ert"].query("algorithm == 'Mine'").itertuples():
        mine = [np.array(errors) for (size, _), errors in seen.items() if row.problem.endswith(f"{size}D")]
        assert (row.runs, row.ert) == (5, pytest.approx(running_time(mine, row.target)))
