"""What the logs of COCO and IOHprofiler share: a summary, and data files with a block of improvements for each run."""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.early_stops import stops_by_itself
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import Resolution, Sample
from swarmlens.base.arrays import Bools, Floats
from swarmlens.readers.hints import Hints
from swarmlens.readers.paths import stated_roles
from swarmlens.readers.series import Place, Series, budget_from

Beside = Callable[[str], str | None]  # the text of the data file that a summary names, if that was brought too
HEADS = ("evaluations raw_y", '"function evaluation"', "% f evaluations", "% function evaluation")
_DEFAULT_NAMES = ("ALG", "algorithm_name")  # of the two loggers


def course_of(text: str | None, spent: Floats, maximise: bool) -> ConvergenceCurves | None:
    """None unless the file is there and holds exactly these runs."""
    if not (text and text.startswith(HEADS)):
        return None
    blocks = re.split(r"(?m)^[%\"e].*\n", text + "\n")[1:]
    column = 1 if text.startswith(HEADS[0]) else 2
    try:
        runs = [np.loadtxt(io.StringIO(block), usecols=(0, column), ndmin=2) for block in blocks if block.strip()]
    except ValueError:
        return None
    best = np.fmax if maximise else np.fmin
    course = ConvergenceCurves([run[:, 0] for run in runs], [best.accumulate(run[:, 1]) for run in runs], True, spent)
    return course if len(runs) == len(spent) else None


def problem_fields(function_number: object, dimension: object) -> dict[str, int | None]:
    """Return the fields of a sample that say which problem a log is about. What is no whole number is unknown."""
    texts = {"function_number": str(function_number), "dimension": str(dimension)}
    return {field: int(text) if text.isdecimal() else None for field, text in texts.items()}


def sample_of(name: str, values: Floats, spent: Floats, ended_at_best: Bools, producer: str, **more: object) -> Sample:
    """A run that ended on its best point has stopped at the optimum, so what it spent is no budget."""
    is_tiny = (values >= 0) & (values <= SOLVED_ERROR)
    unsolved = ~ended_at_best & ~is_tiny
    # BBOB's values are errors, which show the optimum. Elsewhere, the only sign of it is that the run ended there.
    reached_optimum = is_tiny if more.get("is_from_bbob_log") else ~unsolved
    budget = budget_from(spent[unsolved if unsolved.sum() > 1 else ~ended_at_best])
    cut_off = spent[~reached_optimum]
    if budget is None and len(cut_off) > 1 and cut_off.min() == spent.max():
        budget = float(spent.max())  # COCO logs small gains only at the end, so such runs seem to end on their best
    return Sample(
        name,
        values,
        budget=budget,
        budget_is_inferred=True,
        evaluations_spent=spent,
        reached_optimum=reached_optimum,
        resolution=Resolution(producer, SOLVED_ERROR, SOLVED_ERROR),
        **more,  # type: ignore[arg-type]
    )


def name_logs(series: list[Series], hints: Hints) -> list[Series]:
    """A log's path names its algorithm if the user says so, and its folder tells default names apart.

    Beside COCO's logs, a BBOB function goes by its number alone, as it does there.
    """
    places = list(dict.fromkeys(Place(each.log) for each in series if each.log))
    stated, folders = stated_roles(places, hints), stated_roles(places, Hints(roles="folder=algorithm"))
    numbered = any(each.sample.is_from_bbob_log and len(each.problem.split()) == 2 for each in series)

    def named(each: Series) -> Series:
        name = " ".join(word for word, role in stated[Place(each.log)] if role == "algorithm") or each.sample.name
        variant, (number, *_, dimension) = each.variant, each.problem.split()
        if name in _DEFAULT_NAMES and hints.parts != "runs":
            variant = variant or " ".join(word for word, _ in folders[Place(each.log)])
        problem = f"{number} {dimension}" if numbered and each.sample.is_from_bbob_log else each.problem
        return each._replace(sample=replace(each.sample, name=name), problem=problem, variant=variant)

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
