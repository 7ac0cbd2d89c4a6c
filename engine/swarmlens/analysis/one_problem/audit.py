"""The questions that a careful reviewer would ask of some results, each answered from the facts."""

import itertools
import math
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples import preconditions
from swarmlens.base.wording import format_number, format_percentage_points, join_words, pluralise
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.recipes.labels import generator_label, precision_label
from swarmlens.stats import planning
from swarmlens.stats.estimates import ALPHA

PRECISE = 0.05  # half the width of a success rate's interval that counts as converged
Mark = Literal["fine", "caution", "unknown"]


class AuditAnswer(NamedTuple):
    state: Mark
    found: str
    advice: str = ""


def budgets(comparison: Comparison) -> AuditAnswer:
    known = {side.name: budget for side in comparison.sides if (budget := preconditions.binding_budget(side))}
    if any(itertools.starmap(preconditions.budgets_differ, itertools.combinations(comparison.sides, 2))):
        spent = join_words([f"{name} {format_number(budget)}" for name, budget in known.items()][:8])
        found = f"The budgets differ: {spent} evaluations."
        return AuditAnswer("caution", found, "Rerun at one budget. No winner is named across different ones.")
    if early := next(filter(None, map(preconditions.early_return_caveat, comparison.sides)), None):
        return AuditAnswer("caution", early, "Let it spend its budget, by a restart if need be.")
    if len(known) < len(comparison.samples):
        found = "The budgets are not stated. Did every run get the same number of evaluations?"
        return AuditAnswer("unknown", found, "State the budget. If they differed, rerun at one.")
    return AuditAnswer("fine", f"Each had {format_number(max(known.values()))} evaluations.")


def optimum(comparison: Comparison) -> AuditAnswer:
    problems = [sample.runs.recipe.definition for sample in comparison.samples if sample.runs is not None]
    told, advice = (
        comparison.samples[0].stated_optimum,
        "Shift the optimum to a generic place, rotate the problem, and run again.",
    )
    if special := next((problem for problem in problems if problem.special_place), None):
        return AuditAnswer("caution", f"The optimum of {special.title} lies {special.special_place}.", advice)
    if told == "special":
        return AuditAnswer("caution", "The optimum is said to lie at a special place.", advice)
    if told or (problems and all(problem.optimum is not None for problem in problems)):
        return AuditAnswer("fine", "The optimum is not at the centre, on an axis, on a diagonal or on the boundary.")
    found = "Where the optimum lies is not known."
    return AuditAnswer(
        "unknown", found, "Check that it is not at the centre, on an axis, on a diagonal or on the boundary."
    )


def precise(comparison: Comparison) -> AuditAnswer:
    if loose := [side.name for side in comparison.sides if not side.allows_inference]:
        found = f"The values of {join_words(loose[:6])} give no interval."
        return AuditAnswer("caution", found, "Bring the result of every run, from independent runs.")
    if comparison.tolerance is None:
        widest = max(comparison.sides, key=lambda side: side.median.high - side.median.low)
        span = f"from {format_number(widest.median.low, 3)} to {format_number(widest.median.high, 3)}"
        found = f"The median of {widest.name} may be anywhere {span}, and a mean can never be certified as converged."
        return AuditAnswer(
            "unknown", found, "Set a tolerance to judge a success rate. Four times the runs halve an interval."
        )
    widest = max(comparison.sides, key=lambda side: side.success_rate.high - side.success_rate.low)
    half = (widest.success_rate.high - widest.success_rate.low) / 2
    found = (
        f"Success rates are known to ±{format_percentage_points(half)} points, where ±{format_percentage_points(PRECISE)} counts as converged. Means are "
        "never certified."
    )
    return (
        AuditAnswer("fine", found)
        if half <= PRECISE
        else AuditAnswer(
            "caution", found, f"{planning.runs_for_precision(PRECISE)} runs each are always enough for that."
        )
    )


def criteria(comparison: Comparison) -> AuditAnswer:
    if split := [pair for pair in comparison.pairs if pair.criteria_disagree]:
        leads = "; ".join(f"{name}: {side.name}" for name, side in split[0].leaders.items())
        found = f"They do in {_of(split, comparison)} ({leads})."
        return AuditAnswer("caution", found, "Report them all, and say which matters for your use.")
    return AuditAnswer("fine", "All that differ point the same way.")


def significant(comparison: Comparison) -> AuditAnswer:
    if not comparison.pairs:
        return AuditAnswer("unknown", "There is nothing to compare with.", "Add the runs of another algorithm.")
    if blocked := next((pair.untestable_reason for pair in comparison.pairs if pair.untestable_reason), None):
        return AuditAnswer(
            "unknown", f"No test applies: {blocked}", "Bring at least two independent runs of each, on the same task."
        )
    if undecided := [pair for pair in comparison.pairs if not comparison.established_leaders(pair)]:
        return AuditAnswer(
            "caution", f"None is established in {_of(undecided, comparison)}.", _fresh_study(comparison, undecided)
        )
    where = " on each problem by itself" * (comparison.effort_share < 1)
    return AuditAnswer("fine", f"It is{where}{', in every pair' * (len(comparison.pairs) > 1)}.")


def _fresh_study(comparison: Comparison, undecided: list[Pair]) -> str:
    alpha = ALPHA / sum(len(pair.criteria) for pair in comparison.pairs)
    pair = max(undecided, key=lambda each: abs(each.a12.value - 0.5))
    needed = planning.runs_for_rank_test(pair.a12.value, alpha)
    if pair.a.successes is not None and comparison.effort_share == 1:
        needed = min(
            needed,
            planning.runs_needed(
                pair.a.success_rate.value, pair.b.success_rate.value, int(min(needed, MAX_RUNS)), alpha
            )
            or math.inf,
        )
    if needed > MAX_RUNS:
        return (
            f"Claim no difference and no equality: even {MAX_RUNS:,} runs each would not show one as small "
            "as seen here."
        )
    return (
        f"If the gap between {pair.a.name} and {pair.b.name} is as seen here, a fresh study of about {needed:,.0f} "
        "runs each would decide four times in five. Do not pool it with these."
    )


def best_run(comparison: Comparison) -> AuditAnswer:
    sides = [side for side in comparison.sides if len(side)]
    bests = {side.name: float(np.min(comparison.sign * side.values)) for side in sides}
    means = {side.name: comparison.sign * side.mean_value for side in sides}
    by_best, by_mean = (
        [name for name, value in each.items() if value == min(each.values())] for each in (bests, means)
    )
    if len(sides) > 1 and by_mean and by_best != by_mean:
        told = f"crowned {by_best[0]}" if len(by_best) == 1 else f"shown a tie of {join_words(by_best[:6])}"
        found = f"A table of best runs would have {told}, where the mean favours {join_words(by_mean[:6])}."
        return AuditAnswer("caution", found, "Report the mean or quantiles, never the best run.")
    return AuditAnswer("fine", "The best run and the mean favour the same algorithm.")


def floor(comparison: Comparison) -> AuditAnswer:
    pooled = np.concatenate([side.values for side in comparison.sides])
    advice = "Differences below it cannot be seen. Save full precision, or compare the evaluations needed to get there."
    for level in (comparison.floor, 0.0, *(float(f"1e-{digits}") for digits in range(4, 17))):
        number = int(np.count_nonzero(pooled == level))
        if number > 1 and math.isfinite(level) and level <= pooled[pooled != 0].min(initial=np.inf):
            return AuditAnswer(
                "caution", f"{number:,} of {len(pooled):,} values are exactly {format_number(level)}.", advice
            )
    return AuditAnswer("fine", "No values pile up at zero or at a power of ten.")


def seeds(comparison: Comparison) -> AuditAnswer:
    advice = "Repeated runs are no new evidence: give every run a seed of its own."
    for side in comparison.sides:
        sample = side.sample
        if side.dependence_reason:
            return AuditAnswer("caution", f"For {side.name}, {side.dependence_reason}.", advice)
        if again := len(sample.seeds) - len(set(sample.seeds)) or side.repeat_count:
            return AuditAnswer(
                "caution",
                f"{side.name} has {pluralise(again, 'run')} with the {'seed' if sample.seeds else 'whole curve'} of an "
                "earlier one.",
                advice,
            )
    for a, b in itertools.combinations(comparison.samples, 2):
        if len(set(a.values.tolist())) > 3 and np.array_equal(a.values, b.values):
            return AuditAnswer(
                "caution", f"{a.name} and {b.name} have the same value in every run.", "Check for a copied column."
            )
        if set(a.known_seeds) & set(b.known_seeds):
            found = f"{a.name} and {b.name} share seeds, and the tests take runs as unpaired."
            return AuditAnswer("caution", found, "Give each algorithm seeds of its own.")
    if all(sample.known_seeds for sample in comparison.samples):
        return AuditAnswer("fine", "No seed is used twice.")
    return AuditAnswer(
        "unknown", "The seeds are not stated. Equal values alone prove nothing: honest runs tie.", "Add a seed column."
    )


def generator(comparison: Comparison) -> AuditAnswer:
    said = [
        f"{generator_label(each.runs.recipe)}, seed {each.runs.recipe.seed}"
        if each.runs is not None
        else each.generator
        for each in comparison.samples
    ]
    return _stated(said, "the generator and its seeds")


def word_size(comparison: Comparison) -> AuditAnswer:
    said = [
        precision_label(each.runs.recipe) if each.runs is not None else each.word_size for each in comparison.samples
    ]
    return _stated(said, "the word size of the draws and of the floats")


def _stated(said: list[str], what: str) -> AuditAnswer:
    if all(said):
        return AuditAnswer("fine", "; ".join(list(dict.fromkeys(said))[:8]) + ".")
    return AuditAnswer("unknown", "The values do not say.", f"State {what}, here and in the paper.")


def _of(pairs: list[Pair], comparison: Comparison) -> str:
    first = f"{pairs[0].a.name} against {pairs[0].b.name}"
    return first if len(comparison.pairs) == 1 else f"{len(pairs)} of {len(comparison.pairs)} pairs, such as {first}"


QUESTIONS: dict[str, Callable[[Comparison], AuditAnswer]] = {
    "Were the budgets equal?": budgets,
    "Is the optimum at a special place?": optimum,
    "How precise is the estimate?": precise,
    "Do the criteria disagree?": criteria,
    "Is the difference significant?": significant,
    "Would the best run have told another story?": best_run,
    "Do values sit on a rounding floor?": floor,
    "Were seeds reused?": seeds,
    "Is the generator stated?": generator,
    "Is the word size stated?": word_size,
}


def answer_over_problems(
    problems: Mapping[str, Comparison], question: Callable[[Comparison], AuditAnswer]
) -> AuditAnswer:
    """The gravest answer, and on how many problems it is given."""
    found = {problem: question(comparison) for problem, comparison in problems.items()}
    name, worst = min(found.items(), key=lambda item: ("caution", "unknown", "fine").index(item[1].state))
    if len(set(found.values())) == 1:
        return worst
    alike = sum(each.state == worst.state for each in found.values())
    return worst._replace(found=f"On {alike} of {len(found)} problems. For instance, on {name}: {worst.found}")
