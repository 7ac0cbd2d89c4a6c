"""The caption of the table of running times is true of every row."""

import numpy as np
import pytest

from swarmlens.analysis.many_problems.anytime import AnytimeResults
from swarmlens.analysis.many_problems.hitting_times import TimedProblem, TimedRuns
from swarmlens.display.reports.suite_tables import running_times_table


def problem(name, hit):
    runs = TimedRuns(np.array([[hit]]), np.array([10.0]), 10.0)
    return TimedProblem(name, 2, None, np.array([100.0]), [runs, runs])


@pytest.mark.parametrize(
    ("hits", "claim"),
    [
        ((3, 3), "that at least half of the algorithms hit. The least is in bold."),
        ((3, np.inf), "hit, except on 1 problem where most or all missed even the easiest."),
        ((np.inf, np.inf), "The target is the easiest one, and most or all of the algorithms missed even that. These"),
    ],
)
def test_the_caption_admits_targets_that_nobody_hit(hits, claim):
    problems = [problem(name, hit) for name, hit in zip("PQ", hits, strict=True)]
    assert claim in running_times_table(AnytimeResults(["A", "B"], problems)).caption
