"""What each Learn tab and lesson step teaches, worked out from the very results that its page shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmlens.analysis.one_problem.best_of_n import (
    ReportsByStudySize,
    chances_of_better_best,
    established_order_by_mean,
)
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.analysis.samples.side import Side
from swarmlens.analysis.swarms.positions import CENTRE_REACH, PositionSurvey
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, format_percent, format_percentage_points, join_words, pluralise
from swarmlens.recipes.labels import generator_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.stats.planning import TARGET_POWER


class Conclusion(NamedTuple):
    lesson: str
    figures: str = ""
    guess: int | None = None  # which of a lesson step's predictions came true, if any


def _recipes(comparison: Comparison) -> list[Recipe]:
    return [sample.runs.recipe for sample in comparison.samples if sample.runs is not None]


def favourite_places(surveys: Sequence[PositionSurvey], names: Sequence[str]) -> Conclusion:
    """The prediction is about the first."""
    said = []
    for survey, name in zip(surveys, names, strict=True):
        centre, boundary, _ = survey.shares
        if np.isnan(survey.uniformity_test.p):
            said.append(f"{name} has too few positions inside the box to tell.")
        elif survey.uniformity_test.p > ALPHA:
            said.append(f"{name} shows none.")
        else:
            walls = f", and {format_percent(boundary.value)} on the walls" * bool(boundary.value)
            said.append(f"{name} puts {format_percent(centre.value)} of its positions in the middle quarter{walls}.")
    if not (biased := [name for survey, name in zip(surveys, names, strict=True) if survey.uniformity_test.p <= ALPHA]):
        return Conclusion("The test finds no favourite places.", " ".join(said), 0)
    centre, boundary, _ = surveys[0].shares
    guess = 0 if names[0] not in biased else 1 if centre.low > CENTRE_REACH**2 and boundary.value else None
    lesson = f"{join_words(biased)} {'has' if len(biased) == 1 else 'have'} favourite places"
    return Conclusion(f"{lesson}, where an optimum is found for the wrong reason.", " ".join(said), guess)


def _better(a: Estimate, b: Estimate, sign: int) -> bool:
    """With intervals that lie apart."""
    return a.high < b.low if sign > 0 else a.low > b.high


def moved_optimum(groups: dict[str, Comparison], criterion: str) -> Conclusion:
    """The same optimisers at each place. The prediction is about the first of them."""
    title, estimate, show, sign = CRITERIA[criterion]
    found = {place: {side.name: estimate(side) for side in group.sides} for place, group in groups.items()}
    leads: dict[str, list[str]] = {}
    for place, each in found.items():
        for name in each:
            if len(each) > 1 and all(_better(each[name], each[other], sign) for other in each if other != name):
                leads.setdefault(name, []).append(place)
    first = next(iter(found["centre"]))
    centre, generic = found["centre"][first], found["generic 1"][first]
    figures = " ".join(f"The lead goes to {name} at: {join_words(places)}." for name, places in leads.items())
    figures += f" {title} of {first}: {show(centre.value)} at the centre, {show(generic.value)} at generic 1."
    guess = 1 if _better(centre, generic, sign) else 2 if _better(generic, centre, sign) else 0
    if len(leads) > 1:
        lesson = "The leader flips when only the optimum moves."
    elif any(_better(a[name], b[name], sign) for a in found.values() for b in found.values() for name in a):
        lesson = "The place of the optimum changes the result, though no change of leader is shown here."
    else:
        lesson = "No effect of the place shows here, which only moving the optimum could tell."
    return Conclusion(lesson, figures.strip(), guess)


def honest_studies(rates: Floats | None, runs: int) -> Conclusion:
    """`rates` has each study's success rate after so many runs."""
    if rates is None:
        return Conclusion(
            "Honest studies of one algorithm report different means.", "With no threshold, success is left out."
        )
    gap = round(float(np.ptp(rates)), 9)
    figures = f"{len(rates)} studies of {pluralise(runs, 'run')} each lie {format_percentage_points(gap)} points apart in success rate."
    if gap < 0.1:
        return Conclusion("These honest studies agree closely.", figures, 0)
    lesson = "Honest studies of one algorithm disagree, so a smaller gap between two algorithms would say little."
    return Conclusion(lesson, figures, 1 + (gap > 0.2))


def planned_study(power: float, rate_a: float, rate_b: float, runs: int) -> Conclusion:
    if rate_a == rate_b:
        return Conclusion("No number of runs can show that two rates are equal.")
    enough = f"{pluralise(runs, 'run')} a side are {'enough' if power >= TARGET_POWER else 'too few'}"
    return Conclusion(
        f"{enough} to tell {format_percent(rate_a)} from {format_percent(rate_b)}.",
        f"Such a study finds it {format_percent(power)} of the time.",
    )


def several_criteria(comparison: Comparison) -> Conclusion:
    if verdict(comparison).kind == "reversal":
        return Conclusion(
            "Each side is truly better by one criterion.", "A paper that shows one could crown either.", 2
        )
    if winner := comparison.winner(comparison.pairs[0]):
        lesson = f"This time only the lead of {winner.name} is established."
        return Conclusion(lesson, "It took several criteria to know that.", comparison.sides.index(winner))
    return Conclusion("This time no difference is established on any criterion.")


def against_itself(comparison: Comparison) -> Conclusion:
    if len({recipe.replace(seed=0) for recipe in _recipes(comparison)}) > 1:
        return Conclusion("A and B are no longer the same algorithm, so a difference may be real.")
    a, b = comparison.sides
    scores = [
        format_number(side.mean_value, 3) if side.successes is None else format_percent(side.success_rate.value)
        for side in (a, b)
    ]
    scored = f"The same algorithm scored {join_words(scores)}"
    if comparison.established_leaders(comparison.pairs[0]):
        why = "That happens in up to one experiment in twenty: repeat what matters."
        return Conclusion(f"{scored}, and the test was fooled.", why, 2)
    if scores[0] == scores[1]:
        return Conclusion(f"{scored}: a tie, by chance.", "Press New seed to try again.", 0)
    return Conclusion(f"{scored}.", "Without a test, the luckier one would have been called better.", 1)


def word_size(comparison: Comparison) -> Conclusion:
    if len(set(map(generator_label, _recipes(comparison)))) == 1:
        return Conclusion("A and B now have the same kind of random numbers, so the word size plays no part.")
    if winner := comparison.established_leaders(comparison.pairs[0]).get("success"):
        why = "A paper that leaves out such a setting cannot be repeated."
        return Conclusion(f"{winner.sample.title} succeeds more often.", why, 2 * comparison.sides.index(winner))
    why = "That does not make them equal, so state the word size all the same."
    return Conclusion("This time no difference in success is established.", why, 1)


def generators(comparison: Comparison) -> Conclusion:
    found = verdict(comparison)
    if found.winner:
        recipe = _recipes(comparison)[[side.name for side in comparison.sides].index(found.winner)]
        crude = (recipe.q_bits or recipe.word_size or 32) <= 8
        return Conclusion(f"The generator is part of the algorithm: {found.headline}", found.detail, 1 + crude)
    if any(map(comparison.established_leaders, comparison.pairs)):
        return Conclusion("The generator matters, though none beats all the others.", found.detail, 0)
    return Conclusion("No effect of the generator is shown here. State it all the same.", found.detail, 0)


def _against_control(comparison: Comparison) -> tuple[dict[str, int], str]:
    """By name: 1 for shown to be better than the control, −1 for worse, and otherwise 0. And that in words."""
    leads, groups = {}, dict[str, list[str]]()
    for pair in comparison.pairs:
        winner = comparison.winner(pair)
        lead = leads[pair.b.name] = (winner is pair.b) - (winner is pair.a)
        what = f"{'Better' if lead > 0 else 'Worse'} than “{comparison.control}”"
        if not lead:
            what = (
                "It depends on the criterion for"
                if comparison.established_leaders(pair)
                else "No difference is shown for"
            )
        groups.setdefault(what, []).append(pair.b.name)
    return leads, " ".join(f"{what}: {join_words(names)}." for what, names in sorted(groups.items()))


def adaptive_bits(comparison: Comparison) -> Conclusion:
    """The control is the paper's rule."""
    leads, figures = _against_control(comparison)
    fixed = [lead for name, lead in leads.items() if name.startswith("always")]
    if max(fixed) > 0:
        return Conclusion("Adapting does not pay here: a fixed word size beats the paper's rule.", figures)
    if max(fixed) < 0:
        return Conclusion("Adapting pays here: the paper's rule beats every fixed word size that was tried.", figures)
    return Conclusion("Adapting is not shown to beat the best fixed word size here.", figures)


def why_bits_matter(comparison: Comparison) -> Conclusion:
    """Of `variations.uses`, against the full generator."""
    leads, figures = _against_control(comparison)
    (_, whole), *parts, (_, more_links) = leads.items()
    alike = [name for name, lead in parts if lead == whole]
    if not whole:
        return Conclusion("Few bits are not shown to help or harm here, so there is nothing to explain.", figures)
    outcome = "wins" if whole > 0 else "loses"
    if more_links == whole and any(name.endswith("links") for name in alike):
        lesson = f"The bad generator {outcome} because it gives each particle more informants"
        return Conclusion(f"{lesson}: a good one with as many links {outcome} too.", figures)
    cause = (
        f"through its {join_words(alike)}" if alike else "though no single use of its numbers is shown to be the cause"
    )
    return Conclusion(f"The bad generator {outcome} {cause}.", figures)


def short_lists(sides: dict[int, Side]) -> Conclusion:
    """By the length of the lists."""
    if not (good := [length for length, side in sides.items() if side.success_count]):
        return Conclusion("No drawn list solves this problem within the budget.")
    lesson = f"A fixed list of {good[0]} numbers can replace the randomness."
    return Conclusion(
        lesson,
        f"But it must be a lucky one: {format_percent(sides[good[0]].success_rate.value)} of such lists succeed.",
    )


def more_runs(found: ReportsByStudySize) -> Conclusion:
    first, last = found.bests[0].value, found.bests[-1].value
    if not last < first:
        return Conclusion("These runs all end alike, so here the best of N is the mean.")
    lesson = "More runs make the mean more precise, but make the best run look ever better."
    return Conclusion(lesson, "So the best of N describes the study's size, and not the algorithm.")


def best_of_n(comparison: Comparison, n: int) -> Conclusion:
    if not (order := established_order_by_mean(comparison)):
        lesson = "Neither mean is shown to be the better, yet a table of best runs crowns a side whenever it is no tie."
        return Conclusion(lesson)
    chance = chances_of_better_best(comparison, order[1], n)[n]
    figures = f"{order[1].name} has the worse mean, and wins {format_percent(chance)} of tables of the best of {n}."
    if chance > 0.5:
        return Conclusion("The best run rewards gambling: the worse algorithm usually wins the table.", figures, 1)
    return Conclusion("Here the worse algorithm seldom wins the table, but the best run is no typical one.", figures, 0)
