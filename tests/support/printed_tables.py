"""Papers' tables, built without a reader."""

import math

import numpy as np

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import PrintedFigure, PrintedStatistics, Sample


def cell(name, mean, sd=math.nan, *, runs=30, rounding=0.005, mark="", footnote="", is_error=False, **others):
    """Return a printed mean. `others` are figures such as `best`, and all figures have the same rounding."""
    figures = tuple((statistic, PrintedFigure(value, rounding)) for statistic, value in others.items())
    printed = PrintedStatistics(sd, rounding, rounding, mark, runs, footnote, figures)
    return Sample(name, np.array([mean]), printed=printed, metric_is_error=is_error)


def table(cells_by_problem, **terms):
    """Return the comparison of these cells. `terms`, such as the target, hold for every problem."""
    return SuiteComparison({problem: Comparison(cells, **terms) for problem, cells in cells_by_problem.items()})
