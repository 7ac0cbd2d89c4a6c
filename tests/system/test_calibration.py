"""A quick version of benchmarks/calibration.py."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import calibration

TIMES = 200
AT_MOST_5_PERCENT = stats.binom.ppf(0.99, TIMES, 0.05) / TIMES


@pytest.fixture(scope="module")
def spring():
    return calibration.pool("spring", 400, budget=8_000, swarm_size=15)


def test_a_against_itself_rarely_differs(spring):
    gear = calibration.pool("gear", 200)
    assert calibration.declared(spring, spring, 30, TIMES) <= AT_MOST_5_PERCENT
    assert calibration.declared(gear, gear, 30, TIMES) <= AT_MOST_5_PERCENT
    assert calibration.watched(spring, spring, 300, TIMES) <= AT_MOST_5_PERCENT


def test_caution_is_not_bought_by_never_deciding(spring):
    large = calibration.pool("spring", 200, budget=8_000, swarm_size=100)
    assert calibration.declared(spring, large, 30, 50) > 0.8
    assert calibration.watched(spring, large, 200, 50) > 0.8


def test_intervals_that_claim_to_be_valid_cover(spring):
    covered = calibration.coverage(spring, 30, 1_000)
    for what in ("success rate", "median", "95th percentile", "difference of rates", "evaluations to target"):
        assert covered[what] >= stats.binom.ppf(0.002, 1_000, 0.95) / 1_000, what


def test_a_mean_that_rests_on_the_few_unsolved_runs_is_covered():
    """Nine runs in ten are solved, and the rest have a long tail, as on vessel."""
    errors = np.concatenate([np.zeros(9_000), stats.lognorm.ppf((np.arange(1_000) + 0.5) / 1_000, 1.8)])
    assert calibration.mean_coverage(errors, 100, 600) >= stats.binom.ppf(0.01, 600, 0.95) / 600
    assert calibration.mean_coverage(-errors, 100, 600) >= stats.binom.ppf(0.01, 600, 0.95) / 600
