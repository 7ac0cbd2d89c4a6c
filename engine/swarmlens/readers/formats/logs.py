"""What the logs of COCO and IOHprofiler share: a summary, and data files with a block of improvements for each run."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.early_stops import stops_by_itself
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Resolution, Sample
from swarmlens.base.arrays import Bools, Floats
from swarmlens.readers.hints import Hints
from swarmlens.readers.paths import stated_roles
from swarmlens.readers.series import Place, Series, budget_from

# Given the path of a data file as a summary names it, this returns the file's text, or None if it was not brought.
Beside = Callable[[str], str | None]

# How a data file begins. The first is IOHprofiler's newer format, and the others are its older one and COCO's.
HEADS = ("evaluations raw_y", '"function evaluation"', "% f evaluations", "% function evaluation")
_HEAD_OF_RUN = re.compile(r'(?m)^[%"e].*\n')  # one of those lines, which stands above each run
_DEFAULT_NAMES = ("ALG", "algorithm_name")  # of the two loggers
_UNCOUNTED = "The log says that runs made 0 evaluations, so their budget and their running time are unknown."


def course_of(text: str | None, spent: Floats, maximise: bool) -> ConvergenceCurves | None:
    """Return the best value so far of each run in a data file. Return None unless it holds exactly these runs."""
    if not text or not text.startswith(HEADS):
        return None
    blocks = [block for block in _HEAD_OF_RUN.split(text + "\n")[1:] if block.strip()]
    if len(blocks) != len(spent):
        return None
    value_column = 1 if text.startswith(HEADS[0]) else 2
    try:
        runs = [np.loadtxt(io.StringIO(block), usecols=(0, value_column), ndmin=2) for block in blocks]
    except ValueError:
        return None

    better_of = np.fmax if maximise else np.fmin
    return ConvergenceCurves(
        steps=[run[:, 0] for run in runs],
        values=[better_of.accumulate(run[:, 1]) for run in runs],
        steps_are_evaluations=True,
        evaluations_spent=spent if _are_counted(spent) else None,
    )


def _are_counted(spent: Floats) -> bool:
    """Say whether a log has counted every run's evaluations. It writes 0 if the problem was reset before the logger."""
    return bool((spent > 0).all())


def problem_fields(function_number: object, dimension: object) -> dict[str, int | None]:
    """Return the fields of a sample that say which problem a log is about. What is no whole number is unknown."""
    texts = {"function_number": str(function_number), "dimension": str(dimension)}
    return {field: int(text) if text.isdecimal() else None for field, text in texts.items()}


def sample_of(name: str, values: Floats, spent: Floats, ended_at_best: Bools, producer: str, **fields: Any) -> Sample:
    """Return a log's runs as a sample with any further `fields`, and infer their budget from what they spent.

    A run that ended on its best point has stopped at the optimum, so what it spent is no budget.
    """
    sample = Sample(name, values, resolution=Resolution(producer, SOLVED_ERROR, SOLVED_ERROR), **fields)
    if not _are_counted(spent):
        return replace(sample, caveats=(*sample.caveats, _UNCOUNTED))

    is_tiny = (values >= 0) & (values <= SOLVED_ERROR)
    is_unsolved = ~ended_at_best & ~is_tiny
    # BBOB's values are errors, which show the optimum. Elsewhere, the only sign of it is that the run ended there.
    reached_optimum = is_tiny if sample.is_from_bbob_log else ~is_unsolved

    ran_to_the_end = is_unsolved if is_unsolved.sum() > 1 else ~ended_at_best
    budget = budget_from(spent[ran_to_the_end])
    cut_off = spent[~reached_optimum]
    if budget is None and len(cut_off) > 1 and cut_off.min() == spent.max():
        budget = float(spent.max())  # COCO logs small gains only at the end, so such runs seem to end on their best
    return replace(
        sample, budget=budget, budget_is_inferred=True, evaluations_spent=spent, reached_optimum=reached_optimum
    )


def name_logs(series: list[Series], hints: Hints) -> list[Series]:
    """Name the algorithm and the problem of each series from a log.

    A log's path names its algorithm if the user says so, and its folder tells default names apart. Beside COCO's logs,
    a BBOB function goes by its number alone, as it does there.
    """
    places = list(dict.fromkeys(Place(each.log) for each in series if each.log))
    stated = stated_roles(places, hints)
    folders = stated_roles(places, Hints(roles="folder=algorithm"))
    # COCO calls a problem "f1 5D", and IOHprofiler "f1 Sphere 5D".
    has_coco_names = any(each.sample.is_from_bbob_log and len(each.problem.split()) == 2 for each in series)

    def named(logged: Series) -> Series:
        place = Place(logged.log)
        name = " ".join(word for word, role in stated[place] if role == "algorithm") or logged.sample.name
        variant = logged.variant
        if not variant and name in _DEFAULT_NAMES and hints.parts != "runs":
            variant = " ".join(word for word, _ in folders[place])
        problem = logged.problem
        if has_coco_names and logged.sample.is_from_bbob_log:
            number, *_, dimension = problem.split()
            problem = f"{number} {dimension}"
        return logged._replace(sample=replace(logged.sample, name=name), problem=problem, variant=variant)

    return [named(each) if each.log else each for each in series]


def without_chance_budgets(series: list[Series]) -> list[Series]:
    """Drop the inferred budgets of each logged algorithm that stops by itself, as its runs on all functions show.

    On one function, its runs may be equally long by chance, which looks like a budget.
    """
    spent = defaultdict(list)
    is_unsolved = defaultdict(list)
    keys = [(each.sample.name, each.variant, each.sample.dimension) for each in series]
    for key, each in zip(keys, series, strict=True):
        if each.sample.evaluations_spent is not None and each.sample.reached_optimum is not None:
            spent[key].append(each.sample.evaluations_spent)
            is_unsolved[key].append(~each.sample.reached_optimum)
    stopping = {key for key in spent if stops_by_itself(np.concatenate(spent[key]), np.concatenate(is_unsolved[key]))}
    return [
        each._replace(sample=replace(each.sample, budget=None)) if each.log and key in stopping else each
        for key, each in zip(keys, series, strict=True)
    ]
