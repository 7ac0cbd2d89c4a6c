"""A problem's dimension and group come from its recipe or its log, whatever the problem is called."""

import numpy as np
import pytest

from swarmlens.analysis.many_problems.problem_facts import dimension_of, group_of
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.readers import inputs
from swarmlens.readers.hints import Hints
from swarmlens.readers.sources.files import load
from tests.support.coco import coco_logs
from tests.support.comparisons import compare_values
from tests.support.runs import make_runs


def test_our_own_runs_know_their_problem():
    comparison = Comparison.from_runs([make_runs("bbob-f8", dimension=3, budget=50, runs=2)])
    assert dimension_of("called 7D", comparison) == 3
    assert group_of(comparison) == "moderately conditioned"


def test_a_log_knows_its_problem(tmp_path):
    coco_logs(tmp_path, {"Logged": 10}, functions=[8])
    comparisons = [Comparison([series.sample]) for series in inputs.read(load([tmp_path]), Hints()).series]
    assert {dimension_of("f1 7D", comparison) for comparison in comparisons} == {2, 3}
    assert {group_of(comparison) for comparison in comparisons} == {"moderately conditioned"}


def test_a_function_of_another_suite_has_no_group():
    assert group_of(Comparison([Sample("A", np.ones(2), function_number=8)])) is None


@pytest.mark.parametrize(("name", "dimension"), [("Sphere 10D", 10), ("Sphere", None), ("F3Dx", None)])
def test_in_a_users_table_only_the_name_can_give_the_dimension(name, dimension):
    assert dimension_of(name, compare_values([1, 2], [3, 4])) == dimension
