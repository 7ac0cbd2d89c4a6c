"""Tests and intervals against SciPy, exact counts and simulations."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from swarmlens.base.wording import format_number, format_p_value, format_percent
from swarmlens.stats import best_of_n, bootstrap, classical, estimates, planning, ranking, sequential
from swarmlens.stats.permutation import ENOUGH_EXTREME_SPLITS, studentised_tests
from swarmlens.teaching.presets import TABLE_1
from tests.support.comparisons import compare_values

A, B = map(np.array, TABLE_1.values())
small = st.lists(st.integers(0, 6).map(float), min_size=2, max_size=5).map(np.array)


def test_table_1():
    assert (estimates.mean(A), estimates.mean(B)) == pytest.approx((0.01127, 0.04133))
    assert (estimates.quantile(A, 0.5).value, estimates.quantile(B, 0.5).value) == pytest.approx((0.01385, 0.0076))
    assert classical.fisher_exact_test(4, 10, 6, 10).p == pytest.approx(0.6563, abs=5e-5)
    u, test = classical.mann_whitney(A, B)
    assert (u, test.p) == pytest.approx((48.5, 0.9285), abs=5e-5)
    assert studentised_tests(A, B)[0].p == pytest.approx(0.1967, abs=5e-5)
    assert (best_of_n.expected_best(A, 3), best_of_n.expected_best(B, 3)) == pytest.approx(
        (0.00487083, 0.00421083), abs=5e-9
    )


@pytest.mark.parametrize("runs", [1, 2, 7, 30, 101])
def test_wilson_agrees_with_scipy_and_keeps_its_exact_ends(runs):
    for successes in range(runs + 1):
        expected = stats.binomtest(successes, runs).proportion_ci(0.95, "wilson")
        assert estimates.wilson_interval(successes, runs)[1:] == pytest.approx(tuple(expected), rel=1e-14, abs=0)
    assert estimates.wilson_interval(runs, runs).high == 1


def test_wilson():
    assert estimates.wilson_interval(7, 30)[1:] == pytest.approx((0.11792, 0.40928), abs=5e-6)
    assert estimates.wilson_interval(0, 30)[1:] == pytest.approx((0, 0.11351), abs=5e-6)


@pytest.mark.parametrize(
    ("a", "b", "p"),
    [
        ([0] * 9 + [1], [0] * 4 + [1] * 6, 0.0573),
        ([1, 2, 3, 4, 5], [6, 7, 8, 9], 2 / 126),
        ([0] * 5, [0] * 5, 1),
        ([1, 2, 3], [4, math.inf, math.inf], 0.1),
    ],
)
def test_exact_rank_tests_in_either_order(a, b, p):
    for x, y in itertools.permutations([np.array(a, float), np.array(b, float)]):
        assert classical.mann_whitney(x, y)[1].p == pytest.approx(p, abs=5e-5)
        assert studentised_tests(x, y)[1].p == pytest.approx(p, abs=5e-5)


@given(small, small)
def test_mann_whitney_against_counting_every_split(a, b):
    ranks, m = stats.rankdata([*a, *b]), len(a)
    distances = [abs(sum(split) - m * ranks.mean()) for split in itertools.combinations(ranks, m)]
    assert classical.mann_whitney(a, b)[1].p == pytest.approx(np.mean(np.array(distances) >= distances[0] - 1e-9))


@pytest.mark.parametrize(("m", "n"), [(60, 90), (1_500, 1_800)])
def test_studentised_tests_agree_with_scipy_on_normal_data(m, n):
    rng = np.random.default_rng(1)
    a, b = rng.normal(0, 1, m), rng.normal(2 / m**0.5, 2, n)
    mean, rank = studentised_tests(a, b)
    for ours, p in ((mean, stats.ttest_ind(a, b, equal_var=False).pvalue), (rank, stats.brunnermunzel(a, b).pvalue)):
        # A resampled p-value has Besag and Clifford's standard error.
        error = p * math.sqrt((1 - p) / ENOUGH_EXTREME_SPLITS) if "resamples" in ours.method else 0.001
        assert ours.p == pytest.approx(p, abs=3 * error)


def test_resampling_stops_once_the_answer_is_plain_and_only_then():
    a, b = np.random.default_rng(1).normal(size=(2, 51))
    assert all(int(test.method.split()[0].replace(",", "")) < 1_000 for test in studentised_tests(a, a[::-1] + 0.01))
    assert set(studentised_tests(a, b + 3)) == {(1e-4, "9,999 resamples", True)}


def test_millions_of_values_overflow_nothing():
    a, b = np.random.default_rng(1).random((2, 2_100_000))
    mean, rank = studentised_tests(a, b)
    assert mean.p == pytest.approx(stats.ttest_ind(a, b).pvalue, rel=1e-3)
    assert rank.p == pytest.approx(stats.mannwhitneyu(a, b).pvalue, rel=1e-3)


@pytest.mark.parametrize("runs", [30, 200, 2_500])
def test_the_interval_of_a_mean_is_the_bootstrap_t(runs):
    rng = np.random.default_rng(2)
    values = rng.exponential(size=runs)
    drawn = rng.choice(values, (8_000, runs))
    t = np.quantile((drawn.mean(axis=1) - values.mean()) / stats.sem(drawn, axis=1), [0.975, 0.025])
    low, high = values.mean() - t * stats.sem(values)
    ours = bootstrap.mean_interval(bootstrap.mean_margins(values))
    assert ours[1:] == pytest.approx((low, high), abs=0.04 * (high - low))


@pytest.mark.parametrize("runs", range(2, 12))
def test_a_means_interval_only_widens_with_its_level(runs):
    _, below, above = bootstrap.mean_margins(np.random.default_rng(runs).exponential(size=runs))
    assert (below[:-1] >= below[1:]).all() and (above[:-1] >= above[1:]).all()


def test_tiny_and_huge_values_keep_their_digits():
    assert estimates.sd(np.array([1e-300, 2e-300, 3e-300])) == pytest.approx(1e-300, rel=1e-12, abs=0)
    assert estimates.mean(np.array([1e308, 1.5e308])) == 1.25e308
    assert [format_number(1e-300), format_percent(1e-5), format_percent(0.99999), format_p_value(0.0504)] == [
        "1e-300",
        "0.001 %",
        "99.999 %",
        "p = 0.0504",
    ]


def test_expected_running_time():
    assert estimates.expected_running_time(np.array([10, 100]), np.array([True, False])).value == 110
    assert estimates.expected_running_time(np.array([100, 100]), np.array([False, False])).value == math.inf


def test_quantile_intervals_are_order_statistics():
    assert estimates.quantile(np.arange(1.0, 11), 0.5) == (5.5, 2, 9)
    assert estimates.quantile(np.arange(1.0, 11), 0.95).high == math.inf


def test_holm():
    assert classical.holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_a_test_that_could_not_be_made_stays_in_its_holm_family():
    assert classical.holm_family({"mean": None, "ranks": 0.02}) == {"mean": 1.0, "ranks": 0.04}
    assert classical.holm_family({}) == {}


def test_friedman_and_its_bars():
    assert ranking.friedman(np.ones((12, 3)))[1].p == 1
    table = np.random.default_rng(0).integers(0, 4, (15, 4)).astype(float)
    statistic, test = ranking.friedman(table)
    assert (statistic, test.p) == pytest.approx(tuple(stats.friedmanchisquare(*table.T)))
    ranks = np.array([1.1, 2, 2.9])
    assert ranking.indistinguishable_groups([0, 1, 2], np.abs(ranks[:, None] - ranks) >= 1) == [[0, 1], [1, 2]]
    assert ranking.critical_difference(14, 4) == pytest.approx(1.25, abs=0.005)  # Demšar (2006), section 3.2.2


def test_paired_tests_agree_with_scipy():
    a, b = np.random.default_rng(0).normal([[0], [0.5]], size=(2, 18))
    assert ranking.wilcoxon(a, b) == pytest.approx((stats.wilcoxon(a, b).pvalue, 1))
    assert ranking.sign_test(a, b)[0] == pytest.approx(stats.binomtest(int((a < b).sum()), 18).pvalue)
    assert ranking.wilcoxon(a, a) == ranking.sign_test(a, a) == (1, 0)


@given(small, small, st.integers(1, 2))
def test_best_of_n_against_counting_every_subset(a, b, n):
    bests = [[min(subset) for subset in itertools.combinations(values, n)] for values in (a, b)]
    assert best_of_n.expected_best(a, n) == pytest.approx(np.mean(bests[0]))
    assert best_of_n.chance_of_lower_best(a, b, n) == pytest.approx(np.less.outer(*bests).mean())


def test_expected_best_is_stable_for_many_runs():
    assert best_of_n.expected_best(np.arange(1.0, 100_001), 5_000) == pytest.approx(100_001 / 5_001)


def test_a_watched_confidence_sequence_keeps_the_truth_where_wilson_loses_it():
    wins, runs = np.cumsum(np.random.default_rng(0).random((200, 500)) < 0.2, axis=1), np.arange(1, 501)
    low, high = sequential.confidence_sequence(wins, runs)
    assert ((low > 0.2) | (high < 0.2)).any(axis=1).mean() <= 0.05
    assert (np.abs(wins / runs - 0.2) > estimates.Z * np.sqrt(0.16 / runs))[:, 9:].any(axis=1).mean() > 0.3


def test_power_against_fishers_test_on_every_table():
    tables = itertools.product(range(13), repeat=2)
    hits = [
        stats.binom.pmf(a, 12, 0.2) * stats.binom.pmf(b, 12, 0.7)
        for a, b in tables
        if classical.fisher_exact_test(a, 12, b, 12).p <= 0.05
    ]
    assert planning.fisher_power(0.2, 0.7, 12) == pytest.approx(sum(hits))
    needed = planning.runs_needed(0.18, 0.23, 100_000)
    assert planning.fisher_power(0.18, 0.23, needed - 1) < 0.8 <= planning.fisher_power(0.18, 0.23, needed)


def test_the_variance_rule_stops_on_lucky_streaks():
    trial = sequential.try_variance_rule(np.array([3.0] * 80 + [240.0] * 20), 5)
    assert 0.07 < np.mean(trial.means < 4) < 0.15 and trial.misled[trial.means < 4].all()


def test_the_interval_of_a_mean_difference_is_as_wide_as_welchs_on_normal_runs():
    rng = np.random.default_rng(3)
    a, b = rng.normal(0, 1, 300), rng.normal(0.5, 3, 200)
    expected, found = (
        stats.ttest_ind(a, b, equal_var=False).confidence_interval(),
        compare_values(a, b).pairs[0].mean_difference,
    )
    assert [found.low, found.high] == pytest.approx(list(expected), abs=0.03 * (expected.high - expected.low))


def test_the_interval_of_a12_covers_the_truth_95_times_in_100():
    rng, truth = np.random.default_rng(4), stats.norm.cdf(1 / 5**0.5)
    found = [classical.a12(rng.normal(0, 1, 40), rng.normal(1, 2, 30)) for _ in range(2_000)]
    assert np.mean([each.low <= truth <= each.high for each in found]) == pytest.approx(0.95, abs=0.02)


def test_welchs_test_does_not_pool_unequal_variances():
    a, b = np.arange(30) / 30, np.array([-4.0, 1, 3, 9, 12])
    assert classical.welch_test(a, b).p == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert classical.welch_test(a, b).p > 0.2 > 0.01 > stats.ttest_ind(a, b).pvalue


def test_the_power_of_many_runs_agrees_with_the_normal_approximation():
    z = 0.01 / np.sqrt(2 * 0.505 * 0.495 / 10_000)
    assert planning.fisher_power(0.5, 0.51, 10_000) == pytest.approx(stats.norm.sf(1.96 - z), abs=0.01)
