"""Clerc's five rules, each marked from the facts of one comparison."""

from typing import Literal, NamedTuple

from swarmlens.judging.comparison import Comparison
from swarmlens.labels import generator_label, precision
from swarmlens.reports.document import Table
from swarmlens.wording import listing, points

PRECISE = 0.05  # half the width of a success rate's interval that counts as converged


class Mark(NamedTuple):
    state: Literal["met", "not met", "unknown"]
    why: str


def rules(comparison: Comparison) -> dict[str, Mark]:
    recipes = [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]
    known = len(recipes) == len(comparison.samples)
    unstated = Mark("unknown", "The values do not say.")
    return {
        "1. Never trust biased problems": _unbiased(comparison),
        "2. Let the estimate converge": _converged(comparison),
        "3a. Use several criteria": Mark(
            "met", f"The mean, quantiles{' and success' * (comparison.tolerance is not None)} are all given."
        ),
        "3b. Perform a statistical test": _tested(comparison),
        "4. State the word size": Mark("met", "; ".join(dict.fromkeys(map(precision, recipes))) + ".")
        if known
        else unstated,
        "5. State the generator": Mark("met", "; ".join(f"{generator_label(r)}, seed {r.seed}" for r in recipes) + ".")
        if known
        else unstated,
    }


def rules_table(comparison: Comparison) -> Table:
    return Table(["Rule", "", "Why"], [[rule, *mark] for rule, mark in rules(comparison).items()])


def _unbiased(comparison: Comparison) -> Mark:
    problems = [sample.runs.recipe.definition for sample in comparison.samples if sample.runs is not None]
    if special := next((problem for problem in problems if problem.special), None):
        return Mark("not met", f"The optimum of {special.label} lies {special.special}.")
    if not problems or any(problem.optimum is None for problem in problems):
        return Mark("unknown", "Where the optimum lies is not known.")
    return Mark("met", "The optimum is not at the centre, on an axis, on a diagonal or on the boundary.")


def _converged(comparison: Comparison) -> Mark:
    if loose := [side.name for side in comparison.sides if not side.inferable]:
        return Mark("not met", f"The runs of {listing(loose)} give no interval.")
    if comparison.tolerance is None:
        return Mark("unknown", "There is no success rate, and a mean can never be certified as converged.")
    half = max(side.rate.high - side.rate.low for side in comparison.sides) / 2
    why = f"Success rates are known to ±{points(half)} points, where ±{points(PRECISE)} counts as converged."
    return Mark("met" if half <= PRECISE else "not met", why + " Means are never certified.")


def _tested(comparison: Comparison) -> Mark:
    if not comparison.pairs:
        return Mark("unknown", "There is nothing to compare with.")
    if blocked := next((pair.blocked for pair in comparison.pairs if pair.blocked), None):
        return Mark("not met", blocked)
    if comparison.tested:
        return Mark("met", "One family of tests, corrected by Holm's method.")
    if all(comparison.established(pair) for pair in comparison.pairs):
        return Mark("met", "On success only, by confidence sequences.")
    return Mark("not met", "The result is exploratory: confirm it on new seeds, at a count fixed beforehand.")
