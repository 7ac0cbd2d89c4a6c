"""A verdict on several problems says where a caveat counted runs, whatever words the caveats use."""

import numpy as np

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample


def against_a_rival(**facts):
    """Compare a sample A of three runs, of which the first two have the same value, with a sample B."""
    return Comparison([Sample("A", np.array([1.0, 1.0, 2.0]), **facts), Sample("B", np.array([3.0, 4.0, 5.0]))])


def test_a_count_of_repeated_runs_names_its_problem():
    with_repeat = against_a_rival(seeds=("1", "1", "2"))
    on_one = SuiteComparison({"first": against_a_rival(), "second": with_repeat})
    on_both = SuiteComparison({"first": with_repeat, "second": with_repeat})
    assert "On second: 1 run of A only repeat" in on_one.verdict.detail
    assert "On each of 2 problems: 1 run of A only repeat" in on_both.verdict.detail


def test_an_assumption_that_happens_to_mention_runs_names_no_problem():
    assumed = against_a_rival(caveats=("The file is called 30 runs.",))
    detail = SuiteComparison({"first": assumed, "second": assumed}).verdict.detail
    assert detail.endswith(". The file is called 30 runs.")
