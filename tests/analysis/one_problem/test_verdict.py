"""A verdict follows from its tests, and says no more than they do."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarmlens import InputError
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import explain_disagreement
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.sample import Sample
from swarmlens.display.reports.audit_tables import rules_table
from swarmlens.display.reports.formats.markdown import to_markdown
from swarmlens.display.reports.single_problem import comparison_report
from swarmlens.randomness.bit_files import load_bit_file
from swarmlens.teaching.presets import LAB_PRESETS, TABLE_1
from tests.support.comparisons import compare_values
from tests.support.runs import make_runs


@pytest.fixture(scope="module")
def reversal():
    return [make_runs(**recipe.settings()) for recipe in LAB_PRESETS["reversal"].recipes]


def test_table_1_points_different_ways_and_decides_nothing():
    comparison = compare_values(*TABLE_1.values(), tolerance=0.01)
    result = verdict(comparison)
    assert (result.kind, [side.success_count for side in comparison.sides]) == ("undecided", [4, 6])
    assert "different ways" in result.detail and "could have missed" in result.detail and "equal" not in str(result)
    assert "runs 4, 8 and 9" in explain_disagreement(comparison)


def test_the_real_reversal_survives_holm(reversal):
    comparison = Comparison.from_runs(reversal)
    shown = comparison.established_leaders(comparison.pairs[0])
    assert (verdict(comparison).kind, shown["success"].name, shown["mean"].name) == ("reversal", "A", "B")
    assert [row[1] for row in rules_table({"": comparison}).rows] == ["met", "not met", "met", "met", "met", "met"]


def test_after_a_look_only_success_can_win_and_no_p_value_is_given(reversal):
    comparison = Comparison.from_runs([replace(runs, planned=False) for runs in reversal])
    assert verdict(comparison).winner == "A" and "ahead so far" in verdict(comparison).detail
    assert "p =" not in to_markdown(comparison_report(comparison)) and "Holm" not in to_markdown(
        comparison_report(comparison)
    )
    assert verdict(compare_values(range(50), range(100, 150), is_planned=False)).winner is None


def test_stopped_runs_are_censored_at_their_tolerance(reversal):
    comparison = Comparison.from_runs(reversal)
    assert reversal[0].errors.min() < 1e-10 == comparison.sides[0].values.min()
    with pytest.raises(InputError, match="whole budget"):
        replace(comparison, tolerance=1e-11)
    assert verdict(replace(comparison, tolerance=1e-3)).winner is None
    outside = Comparison([comparison.samples[0], Sample("B", np.arange(9.0))])
    assert "spend their budget" in verdict(outside).headline


@pytest.mark.parametrize("change", [{"problem": "gear"}, {"budget": 300}, {"tolerance": 0.5}])
def test_no_winner_across_different_tasks(change):
    sides = [make_runs(**{"budget": 200, "runs": 5, "tolerance": 0.1} | each) for each in ({}, change)]
    result = verdict(Comparison.from_runs(sides))
    assert result.kind == "blocked" and next(iter(change)) in result.headline


def test_a_chained_bit_file_that_cycles_gets_no_interval_or_test(bits_file):
    bits = load_bit_file(bits_file)
    cycling = make_runs(rng="q", streams="chained", bits=bits, bits_sha256=bits.sha256, budget=400, runs=400)
    comparison = Comparison.from_runs([cycling, make_runs(budget=400, runs=400)])
    assert "starts where run" in verdict(comparison).headline and math.isnan(comparison.sides[0].success_rate.low)


@pytest.mark.parametrize(("maximise", "winner"), [(False, "A"), (True, "B")])
def test_direction(maximise, winner):
    assert verdict(compare_values([1, 2, 3, 4, 5], [6, 7, 8, 9], maximise=maximise)).winner == winner


def test_one_family_over_all_pairs_or_against_a_control():
    columns = [np.arange(12.0) + shift for shift in (0, 20, 21, 22)]
    assert [len(compare_values(*columns, control=control).holm_p_values) for control in (None, "B")] == [12, 6]
    assert verdict(compare_values(*columns)).winner == "A"


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ([], [1, 2], "no runs"),
        ([1], [1, 2], "only one run"),
        ([0] * 5, [0] * 5, "No difference is established"),
        ([1, 2, 3], [4, math.inf, math.inf], "mean is not finite"),
        ([1, math.nan, 3], [1, 2, 3], "1 run without a value"),
        ([1e-300, 2e-300, 3e-300], [1, 2], "1e-300"),
    ],
)
def test_awkward_samples_get_an_answer(a, b, said):
    assert said in to_markdown(comparison_report(compare_values(a, b, tolerance=1.0)))


values = st.lists(st.floats() | st.integers(0, 3), max_size=7)


@given(values, values, st.booleans(), st.booleans())
def test_any_values_give_a_report_and_their_order_plays_no_part(a, b, planned, maximise):
    options = {"tolerance": 1.0, "is_planned": planned, "maximise": maximise}
    assert all(getattr(block, "json", True) for block in comparison_report(compare_values(a, b, **options)).blocks)
    assert verdict(compare_values(a, b, **options)) == verdict(compare_values(a[::-1], b, **options))


def test_a_moved_tolerance_is_untested_and_not_within_noise():
    runs = [make_runs(budget=8_000, swarm_size=size, runs=300, seed=size, stop="budget") for size in (15, 100)]
    found = verdict(Comparison(Comparison.from_runs(runs).samples, 1e-9))
    assert "against 0 %" in found.detail and "noise" not in str(found) and found.winner is None


def test_a_verdict_starts_without_statistics():
    found = verdict(compare_values(range(20), range(30, 50), tolerance=25))
    assert found.detail.startswith("It succeeds more often (100 % against 0 %)")
    assert "p " not in found.detail.partition("After Holm")[0] and "Holm" in found.detail
