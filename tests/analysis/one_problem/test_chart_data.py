"""What the charts draw, as numbers."""

import itertools
import json

import numpy as np
import pytest

from swarmlens.analysis.one_problem import best_of_n, profiles
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.analysis.swarms import positions
from swarmlens.display.charts.single_problem import success_against_tolerance
from tests.support.comparisons import compare_values
from tests.support.runs import make_runs


def test_success_rises_as_the_tolerance_loosens():
    levels, rates = profiles.success_profile(compare_values([1, 2, 2, np.inf], [3, 0.5]))
    assert levels.tolist() == [0.5, 1, 2, 3] and rates.tolist() == [[0, 0.25, 0.75, 0.75], [0.5, 0.5, 0.5, 1]]
    levels, rates = profiles.success_profile(compare_values([1, 2, 2, 4], [3, 0.5], maximise=True))
    assert levels.tolist() == [4, 3, 2, 1, 0.5] and rates[0].tolist() == [0.25, 0.25, 0.75, 1, 1]


def test_the_chart_draws_that_profile_and_says_who_leads_where():
    chart = success_against_tolerance(compare_values([1, 2, 2, 9], [3, 0.5]))
    assert [trace["y"] for trace in json.loads(chart.json)["data"]] == [[0, 0.25, 0.75, 0.75, 1], [0.5, 0.5, 0.5, 1, 1]]
    assert chart.sentence == (
        "The lead changes twice with the tolerance. B has it first, and in the end B takes it back at 3."
    )


def test_a_tie_changes_no_lead():
    assert profiles.lead_changes(np.array([[1, 1, 2, 2, 3, 1], [1, 2, 2, 3, 2, 1]])) == [(1, 0), (4, 1)]
    assert profiles.lead_changes(np.ones((2, 3))) == []


def test_errors_against_the_budget_end_at_the_runs_quartiles():
    runs = make_runs(budget=400, runs=9, stop="budget")
    (found,) = profiles.error_profiles(Comparison.from_runs([runs]))
    assert [each[-1] for each in found] == [400, *np.quantile(runs.errors, [0.25, 0.5, 0.75])]
    assert profiles.error_profiles(compare_values([1, 2])) == []


def test_a_histogram_shares_its_bins_and_leaves_infinity_out():
    edges, shares = profiles.histogram([np.array([0, 1.5, 8, np.inf]), np.array([7.5, 8])], log=False)
    assert edges.tolist() == list(range(9))
    assert shares.tolist() == [[0.25, 0.25, 0, 0, 0, 0, 0, 0.25], [0, 0, 0, 0, 0, 0, 0, 1]]


def test_running_leads_are_above_zero_where_the_first_side_is_ahead():
    leads = profiles.running_leads(compare_values([0, 9, 0], [2, 2, 2], tolerance=1).pairs[0])
    assert leads.success == pytest.approx([1, 1 / 2, 2 / 3]) and leads.mean == pytest.approx([2, -2.5, -1])
    assert leads.criteria_disagree.tolist() == [False, True, True]


def test_the_mean_of_n_stays_and_the_best_of_n_drifts_as_theory_says():
    found = best_of_n.reports_by_study_size(np.random.default_rng(0).exponential(size=20_000))
    assert found.sizes[[0, -1]].tolist() == [1, 1_000]
    assert [each.value for each in found.means] == pytest.approx([1] * 14, rel=0.02)
    assert [each.value for each in found.bests[:9]] == pytest.approx(1 / found.sizes[:9], rel=0.1)
    assert found.bests[0][1:] == pytest.approx(-np.log([0.9, 0.1]), rel=0.05)
    assert found.predicted_variances == pytest.approx(1 / found.sizes, rel=0.05) and found.variances[
        :8
    ] == pytest.approx(found.predicted_variances[:8], rel=0.15)


def test_the_chance_to_cheat_is_that_of_all_possible_tables():
    steady, gambler = [2, 3, 4, 5], [0, 1, 3, 30]
    comparison = compare_values(steady, gambler)
    tables = list(itertools.product(itertools.combinations(steady, 2), itertools.combinations(gambler, 2)))
    assert best_of_n.chances_of_better_best(comparison, comparison.sides[1], 2)[2] == pytest.approx(
        np.mean([min(b) < min(a) for a, b in tables])
    )
    assert [each.tolist() for each in best_of_n.best_runs(comparison, 2).values()] == [[2, 4], [0, 3]]


def test_an_even_cloud_has_its_fair_share_everywhere():
    cloud = np.array(list(itertools.product(np.arange(-0.975, 1, 0.05), repeat=2)))
    assert positions.density(cloud, 1)[1] == pytest.approx(np.ones((20, 20)))
    assert positions.marginal_density(cloud[:, 0])[1] == pytest.approx(np.ones(20))
    assert [each.value for each in positions.position_shares([cloud, cloud])] == [0.25, 0, 0]


def test_a_side_that_trails_two_level_rivals_is_not_called_ahead_or_level():
    values = {"A": [1.0, 5.0, 5.0], "B": [2.0, 3.0, 5.0], "C": [2.0, 3.0, 5.0]}
    comparison = Comparison([Sample(name, np.array(runs)) for name, runs in values.items()])
    assert "only A is ever ahead of all others, but not at every" in success_against_tolerance(comparison).sentence
