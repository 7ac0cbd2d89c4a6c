"""What is checked before any test, whatever the runs' source.

An obstacle rules a pair's tests out, and is the verdict's first sentence. A caveat lets them go ahead, and is part of
the verdict. Repeated runs are counted once, and meaningless digits dropped, as each side is made.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swarmlens.analysis.samples.sample import Sample, Side
from swarmlens.base.arrays import Bools
from swarmlens.base.wording import format_number, join_words, pluralise
from swarmlens.optimisers.state import RETURNED
from swarmlens.recipes.labels import generator_label, phrases
from swarmlens.results.runs import Runs, probes_differ

SOLVED_ERROR = 1e-8  # the error at which the field's benchmarks stop a run
_SLACK = 0.02  # of a budget
_HIGHER = (
    r"acc(uracy)?|(roc|pr)?auc(roc)?|auroc|hv|hypervolume|rewards?|recall|f1score|fscore|fmeasure|r2score|profit"
    r"|utility|throughput|successrate|winrate"
)
_NEUTRAL = (  # words that leave a metric's direction as it is
    r"test(ing)?|train(ing)?|val(id(ation)?)?|cv|mean|avg|average|median|best|max|final|total|cumulative|episode"
    r"|balanced|macro|micro|weighted|classification|top[1-9]?|roc|pr|score|value|indicator|percent|pct"
)
_MAYBE_HIGHER = r".*score|f1|r2|map|acc\d|precision|(log)?likelihood|iou|dice|psnr|ssim|bleu|return|yield|quality"
_LOWER = r"errors?|err|loss|gap|regret|cost|diff(erence)?|deficit"


def reason_not_testable(a: Side, b: Side) -> str | None:
    for side in (a, b):
        if side.sample.doubt_reason:
            return side.sample.doubt_reason
        if len(side) == 1 and side.repeat_count:
            return (
                f"all {side.repeat_count + 1:,} runs of {side.name} are alike, as with a fixed seed, and count as one."
            )
        if len(side) < 2:
            return f"{side.name} has {'only one run' if len(side) else 'no runs'}, and a test needs at least two."
        if side.dependence_reason:
            return f"the runs of {side.name} are no random sample: {side.dependence_reason}."
    return reason_not_comparable(a, b)


def reason_not_comparable(a: Side, b: Side) -> str | None:
    """Why the two did not face the same task on the same scale, if they did not."""
    both, ours, theirs = f"{a.name} and {b.name}", a.sample.runs, b.sample.runs
    if doubt := a.sample.doubt_reason or b.sample.doubt_reason:
        return doubt
    if ours is not None and theirs is not None:
        if ours.recipe.instances == theirs.recipe.instances and probes_differ(ours.probe, theirs.probe):
            return f"{both} had different problems: their functions give other values at the same points."
        tasks = zip(
            ("problems", "budgets", "tolerances"),
            ours.recipe.task_on_any_instance,
            theirs.recipe.task_on_any_instance,
            strict=True,
        )
        return next((f"{both} had different {what}." for what, own, others in tasks if own != others), None)
    if stopped := next((side for side in (a, b) if side.sample.floor > max(_known_to(a), _known_to(b))), None):
        needs = "a comparison with outside runs needs runs that spend their budget"
        return f"{stopped.name} stopped at its tolerance, and {needs}."
    return f"{both} had different budgets." if budgets_differ(a, b) else None


def _known_to(side: Side) -> float:
    """A benchmark's logs tell nothing below their limit either."""
    return side.sample.resolution.limit if side.sample.resolution else -math.inf


def binding_budget(side: Side) -> float | None:
    """What runs spent is no budget if they stopped because they had solved the problem."""
    solved = side.successes if side.successes is not None else (side.values >= 0) & (side.values <= SOLVED_ERROR)
    return None if side.sample.budget_is_inferred and solved.all() else side.sample.known_budget


def budgets_differ(a: Side, b: Side) -> bool:
    """Outside optimisers often finish a generation past their budget, so theirs may be a little apart."""
    slack = 0 if a.sample.runs is not None and b.sample.runs is not None else _SLACK
    (less, thrifty), (more, _) = sorted(((side.sample.known_budget or 0, side) for side in (a, b)), key=lambda x: x[0])
    return bool(less and binding_budget(thrifty) and not math.isclose(less, more, rel_tol=slack))


def runs_that_gave_up(runs: Runs) -> Bools:
    """The runs of a Python optimiser that returned unsolved, with over a tenth of their budget left."""
    return (runs.table["status"] == RETURNED) & ~runs.successes & (runs.table["evaluations"] < 0.9 * runs.recipe.budget)


def early_return_caveat(side: Side) -> str | None:
    if (runs := side.sample.runs) is None or not (early := runs_that_gave_up(runs)).any():
        return None
    spent, budget = runs.table["evaluations"], runs.recipe.budget
    after = f"typically after {format_number(float(np.median(spent[early])))} of {budget:,} evaluations"
    return f"{side.name} returned early and unsolved in {pluralise(int(early.sum()), 'run')}, {after}."


def unused_generator_caveat(runs: Runs | None) -> str | None:
    """Of a Python optimiser that was given a generator of ours, and took little more than a seed from it."""
    if (
        runs is None
        or not runs.recipe.chosen_optimiser.is_black_box
        or runs.recipe.numpy_generator
        or not runs.seldom_draws
    ):
        return None
    name, draws = phrases(runs.recipe)["optimiser"], pluralise(round(float(runs.table["draws"].mean())), "number")
    return (
        f"{name} draws only {draws} a run from {generator_label(runs.recipe)}. It may seed a generator of its own, so "
        "these runs say nothing about the generator or the word size."
    )


def stopped_at_goal(sides: Sequence[Side]) -> bool:
    """Whether outside runs spent less than others because they had succeeded. They say nothing of better values."""
    most = max((side.sample.known_budget or 0 for side in sides), default=0)
    return any(0 < (side.sample.known_budget or 0) < (1 - _SLACK) * most and not binding_budget(side) for side in sides)


def caveats(sides: Sequence[Side]) -> list[str]:
    found = [
        caveat
        for side in sides
        for caveat in (*side.sample.caveats, early_return_caveat(side), unused_generator_caveat(side.sample.runs))
        if caveat
    ]
    found += [
        f"{pluralise(side.repeat_count, 'run')} of {side.name} only repeat others, and are counted once."
        for side in sides
        if side.repeat_count and len(side) > 1
    ]
    if len(sets := {frozenset(side.sample.instances): side.name for side in sides if side.sample.instances}) > 1:
        found.append(
            f"{join_words(list(sets.values())[:2])} ran on different instances, which may differ in difficulty."
        )
    return list(dict.fromkeys([*found, *_alike(sides)]))


def _alike(sides: Sequence[Side]) -> list[str]:
    """A recipe names Python code by its source, which leaves out an object's attributes and the data that it reads."""
    own = [(side.name, side.sample.runs) for side in sides if side.sample.runs is not None]
    found, same = [], dict[object, list[str]]()
    if len(own) > 1 and own[0][1].recipe.function and not all(runs.probe for _, runs in own):
        found.append("Their Python functions have one name and source, but cannot be told apart beyond that.")
    for name, runs in own:
        if runs.recipe.chosen_optimiser.identity:
            same.setdefault(runs.recipe.replace(seed=0, runs=1), []).append(name)
    for names in (names for names in same.values() if len(names) > 1):
        found.append(
            f"{join_words(names)} have one Python optimiser's name and source, and cannot be told apart by it."
        )
    return found


def higher_is_better(metric: str) -> bool | None:
    """By its name, as in accuracy, test_auc or meanReward. None where it may be, as in score or 1 - AUC."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", metric).lower())
    rest = [word for word in words if not re.fullmatch(_NEUTRAL, word)]
    if not metric.startswith(("-", "−")) and any(re.fullmatch(_HIGHER, "".join(each)) for each in (words, rest)):
        return True
    maybe, lower = (
        any(re.fullmatch(names, word) for word in words) for names in (f"{_HIGHER}|{_MAYBE_HIGHER}", _LOWER)
    )
    return None if maybe and not lower else False


def is_error_metric(metric: str) -> bool:
    return bool(re.search(r"(?i)\berr(or)?s?\b|_err", metric))


def on_our_scale(sample: Sample, metric: str, target: float | None, stated: float | None, exact: bool) -> Sample:
    """Outside values beside our own, which are measured from `target` if there is one. They may be errors, or raw.

    The user may have `stated` what to measure them from. An `exact` target is an optimum, which nothing passes.
    """
    values, name, called = sample.values, sample.name, is_error_metric(metric)
    if target is None:
        why = f"the values of {name} are called errors, and ours are raw values. If the optimum is 0, give that target."
        return replace(sample, doubt_reason=why) if called and stated is None else sample
    least, near = np.fmin.reduce(values, initial=np.inf), 0.01 * abs(target) + SOLVED_ERROR
    raw, errors = not exact or least >= target - near, not exact or least >= -SOLVED_ERROR
    if target and raw and errors and (stated if called else stated is None):
        answers = f"{format_number(target, 12)} if they are raw values{' (and rename their column)' * called}"
        why = f"the values of {name} may be errors, like ours, or raw values."
        return replace(sample, doubt_reason=f"{why} Give the target: {answers}, or 0 if they are errors.")
    if (raw and not errors) if stated is None else (exact and stated and 0 < abs(stated - target) <= near):
        told = f"The values of {name} are taken as raw, and measured from the target of {format_number(target, 12)}."
        sample, stated = replace(sample, caveats=(*sample.caveats, told)), target
    origin = stated or 0.0
    if exact and least < origin - 1e-5 * abs(origin) - SOLVED_ERROR:  # by more than rounding
        return replace(
            sample, doubt_reason=f"{name} has a value below the optimum, {format_number(least)}. Is it another problem?"
        )
    course = sample.curves and sample.curves.measured_from(origin)
    return replace(sample, values=np.abs(values - origin) if exact else values - origin, curves=course)
