"""The table for a paper."""

import numpy as np

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample
from swarmlens.display.reports.suite_tables import paper_table


def suite_of(**runs):
    samples = [Sample(name, np.array(values, float)) for name, values in runs.items()]
    return SuiteComparison({"F1": Comparison(samples, None)})


def test_means_that_print_alike_are_both_bold():
    table = paper_table(suite_of(A=[1.00001], B=[1.00002], C=[2]))
    assert table.rows[0][1] == table.rows[0][2]
    assert table.bold == {(0, 1), (0, 2)}


def test_an_infinite_mean_is_compared_as_a_number():
    assert paper_table(suite_of(A=[np.inf], B=[1], C=[0])).bold == {(0, 3)}
    assert not paper_table(suite_of(A=[np.inf], B=[1], C=[-np.inf])).bold


def test_marks_are_kept_apart_from_their_figures():
    runs = np.arange(20)
    table = paper_table(suite_of(A=runs + 100, B=runs, C=runs + 200, D=runs + 100))
    assert table.marks == {(0, 2): "+", (0, 3): "−", (0, 4): "≈"}
    assert table.rows_with_marks[0][2] == f"{table.rows[0][2]} +"
    assert table.rows[1] == ["+/≈/−", "", "1/0/0", "0/0/1", "0/1/0"]
