"""What is checked before any test, whatever the runs' source.

An obstacle rules a pair's tests out, and is the verdict's first sentence. A caveat lets them go ahead, and is part of
the verdict. Repeated runs are counted once, and meaningless digits dropped, as each side is made.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swarmlens.analysis.sample import Sample, Side
from swarmlens.base.wording import count, figure, listing
from swarmlens.optimisers.state import RETURNED

SOLVED = 1e-8  # the error at which the field's benchmarks stop a run
_HIGHER = (
    r"acc(uracy)?|(roc|pr)?auc(roc)?|auroc|hv|hypervolume|rewards?|recall|f1score|fscore|fmeasure|r2score|profit"
    r"|utility|throughput|successrate|winrate"
)
_LOWER = r"errors?|err|loss|gap|regret|cost|diff(erence)?|deficit"


def obstacle(a: Side, b: Side) -> str | None:
    for side in (a, b):
        if side.sample.doubt:
            return side.sample.doubt
        if len(side) == 1 and side.repeats:
            return f"all {side.repeats + 1:,} runs of {side.name} are one and the same run, as with a fixed seed."
        if len(side) < 2:
            return f"{side.name} has {'only one run' if len(side) else 'no runs'}, and a test needs at least two."
        if side.dependent:
            return f"the runs of {side.name} are no random sample: {side.dependent}."
    return mismatch(a, b)


def mismatch(a: Side, b: Side) -> str | None:
    """Why the two did not face the same task on the same scale, if they did not."""
    both, ours, theirs = f"{a.name} and {b.name}", a.sample.runs, b.sample.runs
    if doubt := a.sample.doubt or b.sample.doubt:
        return doubt
    if ours is not None and theirs is not None:
        if ours.probe and theirs.probe and not np.allclose(ours.probe, theirs.probe, 1e-9, 0, equal_nan=True):
            return f"{both} had different problems: their functions give other values at the same points."
        tasks = zip(("problems", "budgets", "tolerances"), ours.recipe.task, theirs.recipe.task, strict=True)
        return next((f"{both} had different {what}." for what, own, others in tasks if own != others), None)
    if stopped := next((side for side in (a, b) if side.sample.floor > -math.inf), None):
        needs = "a comparison with outside runs needs runs that spend their budget"
        return f"{stopped.name} stopped at its tolerance, and {needs}."
    return f"{both} had different budgets." if unequal_budgets(a, b) else None


def budget_of(side: Side) -> float | None:
    """What runs spent is no budget if they stopped because they had solved the problem."""
    solved = side.successes if side.successes is not None else (side.values >= 0) & (side.values <= SOLVED)
    return None if side.sample.spent and solved.all() else side.sample.evaluations


def unequal_budgets(a: Side, b: Side) -> bool:
    """Outside optimisers often finish a generation past their budget, so theirs may be a little apart."""
    slack = 0 if a.sample.runs is not None and b.sample.runs is not None else 0.02
    (less, thrifty), (more, _) = sorted(((side.sample.evaluations or 0, side) for side in (a, b)), key=lambda x: x[0])
    return bool(less and budget_of(thrifty) and not math.isclose(less, more, rel_tol=slack))


def early_return(side: Side) -> str | None:
    """Of a Python optimiser that gave up with over a tenth of its budget left."""
    if (runs := side.sample.runs) is None:
        return None
    spent, budget = runs.table["evaluations"], runs.recipe.budget
    if not (early := (runs.table["status"] == RETURNED) & ~runs.successes & (spent < 0.9 * budget)).any():
        return None
    after = f"typically after {figure(float(np.median(spent[early])))} of {budget:,} evaluations"
    return f"{side.name} returned early and unsolved in {count(int(early.sum()), 'run')}, {after}."


def caveats(sides: Sequence[Side]) -> list[str]:
    found = [caveat for side in sides for caveat in (*side.sample.caveats, early_return(side)) if caveat]
    found += [
        f"{count(side.repeats, 'run')} of {side.name} only repeat others, and are counted once."
        for side in sides
        if side.repeats and len(side) > 1
    ]
    return list(dict.fromkeys([*found, *_alike(sides)]))


def _alike(sides: Sequence[Side]) -> list[str]:
    """A recipe names Python code by its source, which leaves out an object's attributes and the data that it reads."""
    own = [(side.name, side.sample.runs) for side in sides if side.sample.runs is not None]
    found, same = [], dict[object, list[str]]()
    if len(own) > 1 and own[0][1].recipe.function and not all(runs.probe for _, runs in own):
        found.append("Their Python functions have one name and source, but cannot be told apart beyond that.")
    for name, runs in own:
        if runs.recipe.optimiser_code:
            same.setdefault(runs.recipe.replace(seed=0, runs=1), []).append(name)
    for names in (names for names in same.values() if len(names) > 1):
        found.append(f"{listing(names)} have one Python optimiser's name and source, and cannot be told apart by it.")
    return found


def higher_is_better(metric: str) -> bool:
    """By its name, as in accuracy, test_auc or meanReward, but not accuracy loss."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", metric).lower())
    higher, lower = (any(re.fullmatch(names, word) for word in (*words, "".join(words))) for names in (_HIGHER, _LOWER))
    return higher and not lower


def as_errors(sample: Sample, metric: str, target: float, stated: float | None, exact: bool) -> Sample:
    """Outside values beside our own errors, which are measured from `target`. They may be errors too, or raw values.

    The user may have `stated` what to measure them from. An `exact` target is an optimum, which nothing passes.
    """
    values, name = sample.values, sample.name
    least, slack = np.fmin.reduce(values, initial=np.inf), 0.01 * abs(target) + SOLVED  # for rounded values
    raw, errors = not exact or least >= target - slack, not exact or least >= -SOLVED
    if stated is None and target and raw and errors and not re.search(r"(?i)\berr(or)?s?\b|_err", metric):
        question = f"Give the target: {figure(target, 12)} if they are raw values, or 0 if they are errors."
        return replace(sample, doubt=f"the values of {name} may be errors, like ours, or raw values. {question}")
    if stated is None and raw and not errors:
        told = f"The values of {name} are taken as raw, and measured from the target of {figure(target, 12)}."
        sample, stated = replace(sample, caveats=(*sample.caveats, told)), target
    if exact and least < (stated or 0) - slack * bool(stated) - SOLVED:
        return replace(sample, doubt=f"{name} has a value below the optimum, {figure(least)}: is it another problem?")
    return replace(sample, values=np.abs(values - (stated or 0)) if exact else values - (stated or 0))
