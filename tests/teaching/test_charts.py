"""The charts of the Learn pages draw what their sentences say."""

import re

import numpy as np
import pytest

from swarmlens import Recipe
from swarmlens.analysis.one_problem import best_of_n
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.stats import planning
from swarmlens.teaching.charts import converging, restarts, stepping, variants
from swarmlens.teaching.conclusions import best_runs
from swarmlens.teaching.levy import levy_search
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
    same = Comparison.from_runs(
        [make_runs("gear", tolerance=1e-3, stop="budget", budget=400, runs=200, seed=n) for n in (1, 2)]
    )
    table = restarts.best_result_table(same, 30, 1)
    assert best_of_n.established_order_by_mean(same) is None and "Neither mean" in best_runs.best_of_n(same, 30).lesson
    assert [row[1] for row in table.rows] == ["solved", "solved"] and "tie" in table.caption


def test_the_table_of_best_runs_and_the_drift_chart_give_the_same_mean():
    solved = [make_runs("sphere", dimension=2, stop="budget", budget=3_000, runs=40, seed=seed) for seed in (1, 2)]
    assert solved[0].successes.all()
    mean_in_table = restarts.best_result_table(Comparison.from_runs(solved), 4, 1).rows[0][2]
    drift = restarts.drift(best_of_n.reports_by_study_size(solved[0].errors), "#000000")
    assert f"The mean of all runs is {mean_in_table}," in drift.sentence


@pytest.mark.parametrize(("rate", "runs"), [(0.18, 1_050), (0.18, 30), (0.5, 200), (0.0, 12), (1.0, 12)])
def test_every_rate_that_is_printed_as_detectable_is_detectable(rate, runs):
    limits = re.findall(r"from ([\d.]+) %", converging.detectable(rate, runs, 0.05).sentence)
    assert limits
    for limit in limits:
        assert planning.fisher_power(rate, float(limit) / 100, runs) >= planning.TARGET_POWER


def test_variants_that_tie_are_named_together():
    none_solved = [make_runs(budget=80, runs=4, seed=seed) for seed in (1, 2)]
    comparison = Comparison.from_runs(none_solved)
    assert variants.by_criterion(comparison, "success").sentence == "It is 0 % for A and B."
    assert variants.by_criterion(comparison, "evaluations").sentence == "No run reached the target with A and B."


def test_the_variance_and_levy_charts_choose_ticks_that_have_room():
    reports = best_of_n.reports_by_study_size(np.random.default_rng(1).exponential(size=2_000))
    charts = [restarts.variance(reports, "#000000"), *converging.levy_estimates(levy_search(6_000, 1.2, False, 1), 6)]
    log_axes = [chart.layout["yaxis"] for chart in charts if chart.layout["yaxis"].get("type") == "log"]
    assert len(log_axes) >= 2
    for axis in log_axes:
        if "tickvals" in axis:
            assert np.diff(np.log10(axis["tickvals"])).min() > 0.3
        else:
            assert 3 < axis["nticks"] <= 7
