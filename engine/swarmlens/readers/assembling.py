"""Series from any files, and what the user says about them, put together as one comparison for each problem."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace

import numpy as np

from swarmlens.analysis import checks
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.sample import Sample
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.wording import count, listing
from swarmlens.readers.hints import Ambiguous, Hints, fold, is_listed, tidy
from swarmlens.readers.series import Reading, Series
from swarmlens.recipes.labels import differences, phrases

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
    series, told = _one_metric(_name_own(reading.series), hints)
    exact = {each.sample.name for each in series} & set(map(tidy, (hints.ignore or "").split(",")))
    series = [each for each in series if not _is_ignored(each, hints, exact)]
    problems = _merge(_spelt(_separate(series, hints, told), told), hints)
    algorithms = list(dict.fromkeys(name for found in problems.values() for name in found))
    _check_size(problems, algorithms, bool(facts.control))
    facts = replace(
        facts,
        control=facts.control and _match(facts.control, algorithms, "algorithm"),
        tolerance=_respelt(facts.tolerance, list(problems), "problem"),
        target=_respelt(facts.target, list(problems), "problem"),
        budget=_respelt(facts.budget, algorithms, "algorithm"),
    )
    return {
        problem: _comparison(problem, [found[name] for name in algorithms if name in found], facts, 1 / len(problems))
        for problem, found in problems.items()
    }, told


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
    samples = [replace(_with_facts(each.sample, facts), caveats=each.sample.caveats + caveats) for each in series]
    if ours := max((runs.recipe.definition for runs in own), key=lambda each: each.target is not None, default=None):
        samples = [
            sample if sample.runs is not None else checks.as_ours(sample, each.metric, ours.target, target, ours.exact)
            for sample, each in zip(samples, series, strict=True)
        ]
        target = target if ours.target is None else None  # or else ours are errors already
    planned = not facts.explored and all(runs.planned for runs in own)
    return Comparison(samples, tolerance, planned, maximise, target, facts.control, share=share, stated=True)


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
    higher = checks.higher_is_better(metric)
    if "acc" in metric.lower() and any((each.sample.values > 100).any() for each in series):  # it may mean an error
        higher = higher and None
    if higher:
        return True, (f"Higher is taken as better, because the metric is called {quoted(metric)}.",)
    doubt = f"Lower is taken as better, which may be wrong for a metric called {quoted(metric)}."
    return False, (doubt,) * (higher is None)


def _respelt(figures: Mapping[str, float], known: Sequence[str], what: str) -> dict[str, float]:
    return {name and _match(name, known, what): value for name, value in figures.items()}


def _match(name: str, known: Sequence[str], what: str) -> str:
    found = [each for each in known if each == name] or [each for each in known if fold(each) == fold(name)]
    if not found:
        raise InputError(
            f"There is no {what} called {quoted(name)}: there are {listing([quoted(each) for each in known[:12]])}."
        )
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
        spent=sample.spent and not facts.budget.keys() & {sample.name, EVERY},
        optimum=facts.optimum,
        generator=facts.generator or sample.generator,
        word_size=facts.word_size or sample.word_size,
    )


def _name_own(series: list[Series]) -> list[Series]:
    """Our own runs are told apart by their recipes. Each task that two of them share is a problem."""
    own = {index: each.sample.runs.recipe for index, each in enumerate(series) if each.sample.runs is not None}
    if not own:
        return series
    tasks = defaultdict(list)
    for index, recipe in own.items():
        tasks[recipe.task].append(index)
    outside = {each.problem for index, each in enumerate(series) if index not in own}
    several = len(tasks) > 1 and (len(tasks) < len(own) or bool(outside))
    heats = {"": list(own)}  # those that meet on each problem
    if several or any(outside):
        firsts = [own[heat[0]] for heat in tasks.values()]
        titles = differences(firsts, ("problem", "budget", "tolerance", "threshold"), ["problem"])
        heats = dict(zip(titles, tasks.values(), strict=True))
    named = list(series)
    for title, heat in heats.items():
        recipes = [own[index] for index in heat]
        spellings = (fold(title), recipes[0].problem, fold(re.sub(r" \d+D$", "", title)))
        problem = next((name for name in outside if name and fold(name) in spellings), title)
        labels = [phrases(recipes[0])["optimiser"]]
        if len(recipes) > 1:
            labels = differences(recipes, always=["optimiser"] if outside else [])
        by_user = any(recipe.optimiser_code or recipe.optimiser_name for recipe in recipes)
        for index, label in zip(heat, labels, strict=True):
            sample = series[index].sample
            kept = sample.name and not several and not (by_user and re.fullmatch(r"frame \d+", sample.name))
            sample = replace(sample, label=label) if kept else replace(sample, name=label)
            named[index] = series[index]._replace(problem=problem, sample=sample)
    return named


def _one_metric(series: list[Series], hints: Hints) -> tuple[list[Series], list[str]]:
    metrics = list({fold(each.metric): each.metric for each in reversed(series) if each.metric}.values())[::-1]
    chosen = _match(hints.metric, metrics, "metric") if hints.metric and metrics else None
    by_part = {each.part: each.metric for each in series}
    alike = all(
        each.metric == by_part[each.part] and re.fullmatch(r"(?i)column \d+|values?|results?|", each.metric)
        for each in series
    )
    if len(metrics) > 1 and not chosen and not alike:
        raise Ambiguous(f"The results have {len(metrics)} metrics, which are never pooled", "metric", metrics)
    if chosen and len(metrics) > 1:
        others = listing([quoted(metric) for metric in metrics if metric != chosen][:8])
        return [each for each in series if fold(each.metric) in (fold(chosen), "")], [
            f"Compared: {quoted(chosen)}. Left out: {others}."
        ]
    return series, [f"Compared: {quoted(metrics[0])}."] if metrics and not alike else []


def _separate(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    """Files or sheets that name no problem and repeat an algorithm are each taken for a problem, and never pooled."""
    names = [name for name, _ in {(fold(each.sample.name), each.part) for each in series if not each.problem}]
    parts = {each.part for each in series if not each.problem}
    alone = hints.parts is None and len(parts) == len(names)
    if len(set(names)) < len(names) and alone:  # one column each, under the same heading: the files are the algorithms
        told.append("Each file or sheet is taken for an algorithm.")
        return [each if each.problem else each._replace(sample=replace(each.sample, name=each.part)) for each in series]
    if hints.parts == "problems" or (len(set(names)) < len(names) and hints.parts is None):
        told.append("Each file or sheet is taken for a problem of its own.")
        return [
            each._replace(problem=f"{each.problem} {each.part}".strip()) if hints.parts or not each.problem else each
            for each in series
        ]
    if parts and any(each.problem for each in series):
        told.append(f"No problem is named in {listing(sorted(map(quoted, parts)))}, which is taken for a further one.")
        return [each._replace(problem=each.problem or "unnamed") for each in series]
    return series


def _spelt(series: list[Series], told: list[str]) -> list[Series]:
    """Each problem and algorithm as it is first spelt. Names that differ in case stay apart if they ever meet."""
    met, first, spellings = defaultdict(set), dict[tuple[str, str], str](), defaultdict[str, dict[str, None]](dict)
    for each in series:
        met[fold(each.problem), fold(each.sample.name)].add(tidy(each.sample.name))
        spellings[fold(each.sample.name)][tidy(each.sample.name)] = None
    apart = {name for (_, name), found in met.items() if len(found) > 1}
    for name, found in spellings.items():
        if len(found) > 1:
            taken = "kept apart" if name in apart else "taken for one algorithm, since they share no problem"
            told.append(f"{listing(list(map(quoted, found)))} differ only in case, and are {taken}.")

    def respelt(each: Series) -> Series:
        name = each.sample.name
        name = first.setdefault(("algorithm", tidy(name) if fold(name) in apart else fold(name)), name)
        problem = first.setdefault(("problem", fold(each.problem)), each.problem)
        return each._replace(problem=problem, sample=replace(each.sample, name=name))

    return list(map(respelt, series))


def _merge(series: list[Series], hints: Hints) -> dict[str, dict[str, Series]]:
    problems: dict[str, dict[str, Series]] = defaultdict(dict)
    for each in series:
        problem, name, sample = each.problem, each.sample.name, each.sample
        earlier = problems[problem].get(name)
        if earlier:
            cause = (
                f"{quoted(name)} has results for {problem or 'the problem'} in both {quoted(earlier.part)} and "
                f"{quoted(each.part)}"
            )
            if earlier.part == each.part or sample.runs is not None or earlier.sample.runs is not None:
                raise InputError(f"{cause}: give each once.")
            if hints.parts != "runs":
                raise Ambiguous(cause, "parts", ["runs", "problems"])
            old = earlier.sample
            if old.budget != sample.budget:
                raise InputError(f"{cause}, with different budgets, so they cannot be pooled.")
            sample = replace(
                old,
                values=np.concatenate([old.values, sample.values]),
                seeds=old.seeds + sample.seeds,
                twins=np.concatenate([old.repeated, sample.repeated]),
            )
        problems[problem][name] = each._replace(sample=sample)
    return problems


def overview(comparisons: Mapping[str, Comparison]) -> str:
    sides = [side for comparison in comparisons.values() for side in comparison.sides]
    names, sizes = list(dict.fromkeys(side.name for side in sides)), sorted(map(len, sides))
    runs = count(sizes[0], "run") if sizes[0] == sizes[-1] else f"{sizes[0]:,} to {sizes[-1]:,} runs"
    problems = list(filter(None, comparisons))
    on = f" ({listing(problems) if len(problems) <= 4 else f'{problems[0]} to {problems[-1]}'})" if problems else ""
    better = " or ".join(sorted({"higher" if each.maximise else "lower" for each in comparisons.values()}))
    missing = f" {count(gaps, 'run')} without a value." if (gaps := sum(side.missing for side in sides)) else ""
    shown = listing(names if len(names) <= 12 else [*names[:11], "more"])
    return (
        f"{count(len(names), 'algorithm')} ({shown}) on {count(len(comparisons), 'problem')}{on}, {runs} each; "
        f"{better} is better.{missing}"
    )
