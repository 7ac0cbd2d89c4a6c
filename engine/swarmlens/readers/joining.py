"""Series of one algorithm on one problem, joined across files: as more runs, or as more steps of the same runs."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers.hints import Hints, fold, tidy
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Series, from_course


def join(series: list[Series], hints: Hints, told: list[str]) -> dict[str, dict[str, Series]]:
    """By problem and algorithm."""
    groups = defaultdict[tuple[str, str], list[Series]](list)
    for each in _spelt(_with_variants(series), told):
        groups[each.problem, each.sample.name].append(each)
    problems: dict[str, dict[str, Series]] = defaultdict(dict)
    for (problem, name), found in groups.items():
        problems[problem][name] = _as_runs(_as_steps(found) if found[0].step is not None else found, hints)
    return problems


def _with_variants(series: list[Series]) -> list[Series]:
    """Variants of one name are told apart if they ever meet."""
    met = defaultdict(set)
    for each in series:
        met[each.problem, each.sample.name].add(each.variant)
    apart = {name for (_, name), variants in met.items() if len(variants) > 1}
    return [
        each._replace(sample=replace(each.sample, name=f"{each.sample.name} ({each.variant})"))
        if each.variant and each.sample.name in apart
        else each
        for each in series
    ]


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
            told.append(f"{join_words(list(map(quote_value, found)))} differ only in case, and are {taken}.")

    def respelt(each: Series) -> Series:
        name = each.sample.name
        name = first.setdefault(("algorithm", tidy(name) if fold(name) in apart else fold(name)), name)
        problem = first.setdefault(("problem", fold(each.problem)), each.problem)
        return each._replace(problem=problem, sample=replace(each.sample, name=name))

    return list(map(respelt, series))


def _as_steps(found: list[Series]) -> list[Series]:
    by_run = defaultdict(list)
    for each in sorted(found, key=lambda each: each.step or 0):
        by_run[each.run].append(each)
    joined = []
    for steps in by_run.values():
        last, at = steps[-1], np.array([each.step for each in steps], float)
        if len({len(each.sample.values) for each in steps}) > 1 or len(set(at)) < len(at):
            raise InputError(
                f"The steps of {quote_value(last.sample.name)} must each come once, and hold the same runs."
            )
        curves = np.array([each.sample.values for each in steps]).T
        joined.append(
            last._replace(
                sample=from_course(last.sample.name, ConvergenceCurves([at] * len(curves), list(curves), False))
            )
        )
    return joined


def _as_runs(found: list[Series], hints: Hints) -> Series:
    first, *others = found
    if not others:
        return first
    samples, parts = [each.sample for each in found], [each.part for each in found]
    where = [each.place.path if each.place and parts[0] == parts[1] else each.part for each in found[:2]]
    both = " and ".join(quote_value(each[-80:], 90) for each in where)
    cause = f"{quote_value(first.sample.name)} has results for {first.problem or 'the problem'} in both {both}"
    if not all(each.run for each in found):
        if where[0] == where[1] or any(sample.runs is not None for sample in samples):
            raise InputError(f"{cause}: give each once.")
        if hints.parts != "runs":
            raise Ambiguous(cause, answers_for("parts", ["runs", "problems"]))
    highest = [each.highest for each in found if each.highest]
    return first._replace(sample=_pooled(samples, cause), highest=_pooled(highest, cause) if highest else None)


def _joined_if_all_known(parts: list[NDArray[Any] | None]) -> NDArray[Any] | None:
    known = [part for part in parts if part is not None]
    return np.concatenate(known) if len(known) == len(parts) else None


def _pooled(samples: list[Sample], cause: str) -> Sample:
    budgets = [sample.budget for sample in samples if sample.budget]
    if budgets and min(budgets) < (0.9 if samples[0].budget_is_inferred else 1) * max(budgets):
        raise InputError(f"{cause}, with different budgets, so they cannot be pooled.")
    return replace(
        samples[0],
        values=np.concatenate([sample.values for sample in samples]),
        budget=max(budgets, default=None),
        evaluations_spent=_joined_if_all_known([sample.evaluations_spent for sample in samples]),
        reached_optimum=_joined_if_all_known([sample.reached_optimum for sample in samples]),
        seeds=sum((sample.seeds for sample in samples), ()),
        instances=sum((sample.instances for sample in samples), ()),
        curves=ConvergenceCurves.concatenate([sample.curves for sample in samples]),
        printed=None,
    )
