"""Series from any files, and what the user says about them, put together as one comparison for each problem."""

import math
import re
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace

import numpy as np

from swarmlens.analysis.many_problems.printed_table import PrintedTable
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples import preconditions
from swarmlens.analysis.samples.obstacle import Obstacle
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base import options
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words, pluralise
from swarmlens.readers import paths
from swarmlens.readers.formats.logs import name_logs, without_chance_budgets
from swarmlens.readers.formats.own_names import name_own
from swarmlens.readers.hints import Hints, fold, is_listed, tidy
from swarmlens.readers.joining import join
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Reading, Series, is_unnamed_frame

MAX_ALGORITHMS, MAX_PAIRS = 100, 25_000  # pairs over all problems
EVERY = ""  # the key of a figure that holds for all problems or algorithms


@dataclass(frozen=True)
class Facts:
    """What the user knows and the files may not. Figures are by problem, and budgets by algorithm."""

    tolerance: Mapping[str, float] = field(default_factory=dict)
    target: Mapping[str, float] = field(default_factory=dict)
    budget: Mapping[str, float] = field(default_factory=dict)
    maximise: bool | None = None  # None where the user has not said
    control: str | None = None
    explored: bool = False  # the number of runs was chosen after a look
    optimum: str | None = None  # special or generic
    generator: str | None = None
    word_size: str | None = None


def assemble(reading: Reading, hints: Hints, facts: Facts) -> tuple[dict[str, Comparison], list[str]]:
    """The comparisons by problem, and what is to be told besides the reading's own sentences."""
    told: list[str] = []
    series = without_chance_budgets(name_logs(reading.series, hints))
    series = _one_metric(paths.placed(name_own(series), hints, told), hints, told)
    exact = {each.sample.name for each in series} & set(map(tidy, (hints.ignore or "").split(",")))
    series = [each for each in series if not _is_ignored(each, hints, exact)]
    problems = join(paths.separated(series, hints, told), hints, told)
    algorithms = list(dict.fromkeys(name for found in problems.values() for name in found))
    _check_size(problems, algorithms, bool(facts.control))
    facts = replace(
        facts,
        control=facts.control and _match(_name_in_frame(facts.control, series), algorithms, "algorithm"),
        tolerance=_respelt(facts.tolerance, list(problems), "problem"),
        target=_respelt(facts.target, list(problems), "problem"),
        budget=_respelt(facts.budget, algorithms, "algorithm"),
    )
    comparisons = {
        problem: _comparison(problem, [found[name] for name in algorithms if name in found], facts, 1 / len(problems))
        for problem, found in problems.items()
    }
    unsaid = facts.maximise is None and any(each.sample.printed for each in series)
    return _doubting_the_direction(comparisons) if unsaid else comparisons, told


def _name_in_frame(name: str, series: Sequence[Series]) -> str:
    """Turn a place in a list, such as "frame 2", into the name of that frame's only algorithm. Keep any other name."""
    names_in_frame = {each.sample.name for each in series if each.part == name}
    if is_unnamed_frame(name) and len(names_in_frame) == 1:
        return names_in_frame.pop()
    return name


def _doubting_the_direction(comparisons: dict[str, Comparison]) -> dict[str, Comparison]:
    """A paper's table seldom says what it measures, but its marks may show that higher is better."""
    table = PrintedTable(comparisons)
    if not table.looks_upside_down or any(each.maximise for each in comparisons.values()):
        return comparisons
    why = Obstacle("the marks suggest that higher is better here.", f"Say which with {options.DIRECTION}.")
    warning = (
        "Lower is taken as better, although the unmarked algorithm then loses most cells. If higher is better, say so "
        f"with {options.HIGHER_IS_BETTER}."
    )

    def doubted(sample: Sample) -> Sample:
        return (
            replace(sample, doubt=why)
            if table.plus_direction < 0
            else replace(sample, caveats=(*sample.caveats, warning))
        )

    return {name: replace(each, samples=list(map(doubted, each.samples))) for name, each in comparisons.items()}


def _is_ignored(series: Series, hints: Hints, exact: set[str]) -> bool:
    """Where a name is listed as it is spelt, one that differs from it in case stays."""
    name = series.sample.name
    listed = name in exact if fold(name) in map(fold, exact) else is_listed(name, hints.ignore)
    return listed or is_listed(series.problem, hints.ignore)


def _check_size(problems: Mapping[str, Sized], algorithms: Sized, controlled: bool) -> None:
    if not algorithms:
        raise InputError("Everything has been left out.")
    if len(algorithms) > MAX_ALGORITHMS:
        raise InputError(
            f"The files seem to hold {len(algorithms):,} algorithms, past the limit of {MAX_ALGORITHMS}: is the "
            "layout another?"
        )
    pairs = sum(len(found) - 1 if controlled else math.comb(len(found), 2) for found in problems.values())
    if pairs > MAX_PAIRS:
        raise InputError(
            f"That makes {pairs:,} pairs, past the limit of {MAX_PAIRS:,}: name one algorithm as the control."
        )


def _comparison(problem: str, series: Sequence[Series], facts: Facts, share: float) -> Comparison:
    tolerance = _figure("tolerance", facts.tolerance, problem, series)
    target = _figure("target", facts.target, problem, series)
    own = [each.sample.runs for each in series if each.sample.runs is not None]
    maximise, caveats = _direction(problem, series, facts.maximise)
    if tolerance is not None and tolerance < 0 and target is not None:
        raise InputError("With a target, the tolerance cannot be negative.")
    samples = [
        replace(each.highest, name=each.sample.name) if maximise and each.highest else each.sample for each in series
    ]
    samples = [
        replace(
            _with_facts(sample, facts),
            caveats=sample.caveats + caveats,
            metric_is_error=preconditions.is_error_metric(each.metric),
        )
        for sample, each in zip(samples, series, strict=True)
    ]
    if not maximise and facts.maximise is None and all(each.maximise is None for each in series) and _rise(samples):
        why = Obstacle("the curves only rise, so higher may be better here.", f"Say which with {options.DIRECTION}.")
        samples = [replace(sample, doubt=why) for sample in samples]
    if ours := max((runs.recipe.definition for runs in own), key=lambda each: each.target is not None, default=None):
        samples = [
            sample
            if sample.runs is not None
            else preconditions.on_our_scale(
                sample,
                each.metric,
                ours.target,
                0.0 if target is None and ours.bbob_number and sample.resolution else target,
                ours.target_is_optimum,
            )
            for sample, each in zip(samples, series, strict=True)
        ]
        target = target if ours.target is None else None  # or else ours are errors already
    planned = not facts.explored and all(runs.planned for runs in own)
    return Comparison(
        samples, tolerance, planned, maximise, target, facts.control, effort_share=share, tolerance_is_stated=True
    )


def _rise(samples: Sequence[Sample]) -> bool:
    changes = [np.diff(run) for sample in samples if sample.curves for run in sample.curves.values]
    return sum(int(np.sum(each > 0)) for each in changes) >= 10 and not any((each < 0).any() for each in changes)


def _direction(problem: str, series: Sequence[Series], said: bool | None) -> tuple[bool, tuple[str, ...]]:
    """Whether higher is better, and what the verdict must say of that. The user's word comes before a metric's name."""
    stated = {False if each.sample.runs is not None else each.maximise for each in series} | {said}
    if {True, False} <= stated:
        raise InputError(
            f"The files and the request disagree on whether {problem or 'the problem'} is minimised or maximised."
        )
    metric = next((each.metric for each in series if each.metric), "")
    if stated != {None}:
        return True in stated, ()
    higher = preconditions.higher_is_better(metric)
    if "acc" in metric.lower() and any((each.sample.values > 100).any() for each in series):  # it may mean an error
        higher = higher and None
    if higher:
        return True, (f"Higher is taken as better, because the metric is called {quote_value(metric)}.",)
    doubt = f"Lower is taken as better, which may be wrong for a metric called {quote_value(metric)}."
    return False, (doubt,) * (higher is None)


def _respelt(figures: Mapping[str, float], known: Sequence[str], what: str) -> dict[str, float]:
    return {name and _match(name, known, what): value for name, value in figures.items()}


def _match(name: str, known: Sequence[str], what: str) -> str:
    found = [each for each in known if each == name] or [each for each in known if fold(each) == fold(name)]
    if not found:
        others = join_words([quote_value(each) for each in known[:12]])
        raise InputError(f"There is no {what} called {quote_value(name)}: there are {others}.")
    return found[0]


def _figure(what: str, given: Mapping[str, float], problem: str, found: Sequence[Series]) -> float | None:
    """The user's word comes before the files'."""
    if problem in given or EVERY in given:
        return given.get(problem, given.get(EVERY))
    stated = {value for each in found if (value := getattr(each, what)) is not None}
    if len(stated) > 1 and any(each.sample.runs is None for each in found):
        raise InputError(f"The {what} of {problem or 'the problem'} differs between the algorithms: give one.")
    return max(stated, default=None)


def _with_facts(sample: Sample, facts: Facts) -> Sample:
    budget = facts.budget.get(sample.name, facts.budget.get(EVERY, sample.budget))
    return replace(
        sample,
        budget=budget,
        budget_is_inferred=sample.budget_is_inferred and not facts.budget.keys() & {sample.name, EVERY},
        stated_optimum=facts.optimum,
        generator=facts.generator or sample.generator,
        word_size=facts.word_size or sample.word_size,
    )


def _one_metric(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    metrics = list({fold(each.metric): each.metric for each in reversed(series) if each.metric}.values())[::-1]
    chosen = _match(hints.metric, metrics, "metric") if hints.metric and metrics else None
    by_part = {each.part: each.metric for each in series}
    alike = all(
        each.metric == by_part[each.part] and re.fullmatch(r"(?i)column \d+|values?|results?|", each.metric)
        for each in series
    )
    if len(metrics) > 1 and not chosen and not alike:
        raise Ambiguous(
            f"The results have {len(metrics)} metrics, which are never pooled", answers_for("metric", metrics)
        )
    if chosen and len(metrics) > 1:
        others = join_words([quote_value(metric) for metric in metrics if metric != chosen][:8])
        told.append(f"Compared: {quote_value(chosen)}. Left out: {others}.")
        return [each for each in series if fold(each.metric) in (fold(chosen), "")]
    told += [f"Compared: {quote_value(metric)}." for metric in metrics[:1] if not alike]
    return series


def overview(comparisons: Mapping[str, Comparison]) -> str:
    sides = [side for comparison in comparisons.values() for side in comparison.sides]
    names, sizes = list(dict.fromkeys(side.name for side in sides)), sorted(map(len, sides))
    runs = pluralise(sizes[0], "run") if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,} runs"
    if all(side.sample.printed for side in sides):
        runs = "a printed mean"
    problems = list(filter(None, comparisons))
    on = f" ({join_words(problems) if len(problems) <= 4 else f'{problems[0]} to {problems[-1]}'})" if problems else ""
    better = " or ".join(sorted({"higher" if each.maximise else "lower" for each in comparisons.values()}))
    missing = (
        f" {pluralise(gaps, 'run')} without a value." if (gaps := sum(side.missing_count for side in sides)) else ""
    )
    shown = join_words(names if len(names) <= 12 else [*names[:11], "more"])
    return (
        f"{pluralise(len(names), 'algorithm')} ({shown}) on {pluralise(len(comparisons), 'problem')}{on}, {runs} each; "
        f"{better} is better.{missing}"
    )
