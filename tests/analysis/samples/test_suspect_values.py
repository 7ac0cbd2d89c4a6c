"""Cautions about outside runs that never differ, or that pass the optimum."""

import numpy as np
import pytest

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.sample import Sample

VARIED = [701.0, 702.5, 704.0, 708.0, 703.0]


def verdict_on(a, b, is_error=False, **terms):
    samples = [Sample("A", np.array(a), metric_is_error=is_error), Sample("B", np.array(b))]
    return str(verdict(Comparison(samples, **terms)))


@pytest.mark.parametrize(
    ("value", "rival", "terms", "is_suspect"),
    [
        (0.5281937, VARIED, {}, True),
        (800.0, VARIED, {}, True),
        (0.0, VARIED, {}, False),
        (8.88e-16, [0.0] * 5, {}, False),
        (700.0, VARIED, {}, False),
        (800.0, VARIED, {"maximise": True}, False),
        (0.397887, VARIED, {"target": 0.3979}, False),
        (-1.0316285, [-1.0316285, *VARIED], {}, False),
    ],
)
def test_identical_runs_are_suspect_unless_they_are_at_an_optimum(value, rival, terms, is_suspect):
    assert ("all runs of A have identical values" in verdict_on([value] * 5, rival, **terms)) == is_suspect


def test_values_far_beyond_the_target_get_a_caution():
    assert "A has values far below the target of 700" in verdict_on([209.4, 701.0], VARIED, target=700)
    assert "Caution" not in verdict_on([699.99, 701.0], VARIED, target=700)
    assert "A has values far above the target" in verdict_on([900.0, 701.0], VARIED, target=710, maximise=True)


def test_negative_errors_get_a_caution():
    assert "A has negative errors" in verdict_on([-3.0, 1.0], VARIED, is_error=True)
    assert "Caution" not in verdict_on([-1e-14, 1.0], VARIED, is_error=True)
    assert "Caution" not in verdict_on([-3.0, 1.0], VARIED)
