"""The charts of the Learn pages draw what their sentences say."""

import re

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.one_problem import best_of_n
from swarmlens.teaching import conclusions
from swarmlens.teaching.charts import restarts, stepping
from swarmlens.teaching.steps import record_steps
from tests.support.runs import make_runs


def test_figure_4_1_draws_the_circle_that_it_speaks_of():
    steps, kinds = record_steps(Recipe("sphere", dimension=2, swarm_size=20), 10), set()
    for t, s in np.ndindex(10, 20):
        chart = stepping.one_step(steps, t, s)
        kinds.add(kind := re.search("its own circle|circle of particle \\d+|outside every", chart.sentence)[0])
        if kind != "outside every":
            name = "circle about G, through x" if kind == "its own circle" else kind
            (circle,) = (np.array([each["x"], each["y"]]).T[:-1] for each in chart.traces if each["name"] == name)
            centre = circle.mean(axis=0)
            assert np.linalg.norm(steps.after[t, s] - centre) <= np.linalg.norm(circle[0] - centre) + 1e-9
        assert "between" not in chart.sentence
    assert len(kinds) > 3 and "outside every" in kinds


def test_the_middle_80_percent_is_not_stretched_to_the_mean():
    found = best_of_n.reports_by_study_size(np.tile([1e-6] * 19 + [1e6], 100))
    assert found.means[0] == pytest.approx((5e4, 1e-6, 1e-6))
    assert restarts.drift(found, "#000000").traces[1]["y"][0] == 1e-6


def test_the_cheat_tab_ranks_neither_equal_algorithms_nor_solved_runs():
    same = best_of_n.compare_with_successes_tied(
        [make_runs("gear", tolerance=1e-3, stop="budget", budget=400, runs=200, seed=n) for n in (1, 2)]
    )
    table = restarts.best_result_table(same, 30, 1)
    assert (
        best_of_n.established_order_by_mean(same) is None and "Neither mean" in conclusions.best_of_n(same, 30).lesson
    )
    assert [row[1] for row in table.rows] == ["solved", "solved"] and "tie" in table.caption
