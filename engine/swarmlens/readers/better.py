"""Whether lower or higher values are better. Where the signs disagree, no winner is named until the user says."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.obstacle import Obstacle
from swarmlens.analysis.samples.preconditions import higher_is_better, is_error_metric
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base import options
from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers.infer.patterns import rise_like_curves
from swarmlens.readers.series import Series


class Direction(NamedTuple):
    """Which way is better on one problem."""

    maximise: bool
    caveats: tuple[str, ...] = ()  # what the verdict must say about that
    doubt: Obstacle | None = None


def choose_direction(problem: str, all_series: Sequence[Series], said: bool | None) -> Direction:
    """Follow the user and the files' formats, then the metric's name, then captions and file names, then the curves."""
    stated = {False if series.sample.runs is not None else series.maximise for series in all_series} | {said}
    if {True, False} <= stated:
        raise InputError(
            f"The files and the request disagree on whether {problem or 'the problem'} is minimised or maximised."
        )
    if stated != {None}:
        return Direction(maximise=True in stated)

    metric = next((series.metric for series in all_series if series.metric), "")
    by_name = higher_is_better(metric)  # None if it may be
    if by_name and "acc" in metric.lower() and any((series.sample.values > 100).any() for series in all_series):
        by_name = None  # "accuracy" may mean an error
    if by_name:
        return Direction(True, (f"Higher is taken as better, because the metric is called {quote_value(metric)}.",))

    mentions = [series.mention for series in all_series]
    if all(mention.higher for mention in mentions) and not is_error_metric(metric):
        if all(mention.higher_is_sure for mention in mentions):
            return Direction(True, (f"Higher is taken as better, because {mentions[0].higher}.",))
        return Direction(False, doubt=_ask_for_direction(f"{mentions[0].higher}, so higher may be better here."))

    curves = [values for series in all_series if series.sample.curves for values in series.sample.curves.values]
    doubt = (
        _ask_for_direction("the curves only rise, so higher may be better here.") if rise_like_curves(curves) else None
    )
    if by_name is None:
        caveat = f"Lower is taken as better, which may be wrong for a metric called {quote_value(metric)}."
        return Direction(False, (caveat,), doubt)
    return Direction(False, doubt=doubt)


def _ask_for_direction(reason: str) -> Obstacle:
    return Obstacle(reason, f"Say which with {options.DIRECTION}.")


def with_marks_heeded(comparisons: dict[str, Comparison]) -> dict[str, Comparison]:
    """Add a doubt or a warning to a paper's table whose marks suggest that higher is better."""
    table = PrintedTable(comparisons)
    if not table.looks_upside_down or any(comparison.maximise for comparison in comparisons.values()):
        return comparisons
    warning = (
        "Lower is taken as better, although the unmarked algorithm then loses most cells. If higher is better, say so "
        f"with {options.HIGHER_IS_BETTER}."
    )

    def doubted(sample: Sample) -> Sample:
        if table.plus_direction < 0:
            return replace(sample, doubt=_ask_for_direction("the marks suggest that higher is better here."))
        return replace(sample, caveats=(*sample.caveats, warning))

    return {name: replace(each, samples=list(map(doubted, each.samples))) for name, each in comparisons.items()}
