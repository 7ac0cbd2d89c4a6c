"""What each tab of the Learn pages teaches, worked out from the same results that the tab shows.

The runs decide the wording, so a conclusion stays true when a visitor changes the settings or the seed.
"""

import itertools
from collections.abc import Sequence
from enum import Enum, auto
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
    """What some results show.

    A step of the lesson asks the class to pick one of its `guesses` first. `guess` is the index of the one that came
    true. It is None if the results fit none of them, or if no step uses this conclusion.
    """

    lesson: str  # the plain conclusion
    figures: str = ""  # the numbers or the reason behind it
    guess: int | None = None


def _recipe_of(side: Side) -> Recipe:
    """Return the recipe of one side of a comparison. On the Learn pages, every side has one."""
    assert side.sample.runs is not None
    return side.sample.runs.recipe


# Rule 1: biased problems


def favourite_places(surveys: Sequence[PositionSurvey], names: Sequence[str]) -> Conclusion:
    """Say which optimisers prefer some places on Flat, where all places are equally good.

    The guesses are about the first optimiser: 0 for evenly everywhere, and 1 for the middle and the walls.
    """
    named_surveys = list(zip(names, surveys, strict=True))
    figures = " ".join(_describe_positions(name, survey) for name, survey in named_surveys)
    biased = [name for name, survey in named_surveys if survey.uniformity_test.p <= ALPHA]
    if not biased:
        return Conclusion("The test finds no favourite places.", figures, guess=0)

    shares = surveys[0].shares
    guess = None
    if names[0] not in biased:
        guess = 0
    elif shares.centre.low > CENTRE_REACH**2 and shares.boundary.value:  # an even spread gives the centre its area
        guess = 1
    verb = "has" if len(biased) == 1 else "have"
    lesson = f"{join_words(biased)} {verb} favourite places, where an optimum is found for the wrong reason."
    return Conclusion(lesson, figures, guess)


def _describe_positions(name: str, survey: PositionSurvey) -> str:
    """Say in a sentence where one optimiser's positions lie, if the test finds them uneven."""
    p = survey.uniformity_test.p
    if np.isnan(p):
        return f"{name} has too few positions inside the box to tell."
    if p > ALPHA:
        return f"{name} shows none."
    shares = survey.shares
    sentence = f"{name} puts {format_percent(shares.centre.value)} of its positions in the middle quarter"
    if shares.boundary.value:
        sentence += f", and {format_percent(shares.boundary.value)} on the walls"
    return sentence + "."


def moved_optimum(groups: dict[str, Comparison], criterion: str) -> Conclusion:
    """Say whether moving the optimum changes the result. `groups` compares the same optimisers at each place.

    The guesses are about the first optimiser at the centre, against a generic place: 0 for the same, 1 for better
    and 2 for worse.
    """
    measure = CRITERIA[criterion]
    by_place = {
        place: {side.name: measure.estimate(side) for side in comparison.sides} for place, comparison in groups.items()
    }
    places_led = _places_led(by_place, measure.sign)

    first_optimiser = next(iter(by_place["centre"]))
    at_centre = by_place["centre"][first_optimiser]
    at_generic = by_place["generic 1"][first_optimiser]
    sentences = [f"The lead goes to {name} at: {join_words(places)}." for name, places in places_led.items()]
    sentences.append(
        f"{measure.title} of {first_optimiser}: {measure.format_value(at_centre.value)} at the centre, "
        f"{measure.format_value(at_generic.value)} at generic 1."
    )

    guess = 0
    if _is_clearly_better(at_centre, at_generic, measure.sign):
        guess = 1
    elif _is_clearly_better(at_generic, at_centre, measure.sign):
        guess = 2

    if len(places_led) > 1:
        lesson = "The leader flips when only the optimum moves."
    elif _place_matters(by_place, measure.sign):
        lesson = "The place of the optimum changes the result, though no change of leader is shown here."
    else:
        lesson = "No effect of the place shows here, which only moving the optimum could tell."
    return Conclusion(lesson, " ".join(sentences), guess)


def _is_clearly_better(a: Estimate, b: Estimate, sign: int) -> bool:
    """Say whether a's whole interval is better than b's. `sign` is 1 if lower is better, and −1 if higher is."""
    return a.high < b.low if sign > 0 else a.low > b.high


def _places_led(by_place: dict[str, dict[str, Estimate]], sign: int) -> dict[str, list[str]]:
    """Return the places at which each optimiser is clearly better than all others, given its estimate at each."""
    places_led: dict[str, list[str]] = {}
    for place, by_optimiser in by_place.items():
        for name, estimate in by_optimiser.items():
            rivals = [other for other_name, other in by_optimiser.items() if other_name != name]
            if rivals and all(_is_clearly_better(estimate, rival, sign) for rival in rivals):
                places_led.setdefault(name, []).append(place)
    return places_led


def _place_matters(by_place: dict[str, dict[str, Estimate]], sign: int) -> bool:
    """Say whether any optimiser is clearly better at one place than it is at another."""
    return any(
        _is_clearly_better(here[name], there[name], sign)
        for here, there in itertools.product(by_place.values(), repeat=2)
        for name in here
    )


# Rule 2: converged estimates


def honest_studies(rates: Floats | None, runs: int) -> Conclusion:
    """Say how far apart honest studies land. `rates` has each one's success rate after so many `runs`, if defined.

    The guesses are about the gap between the highest and the lowest: under 10 points, 10 to 20, or over 20.
    """
    if rates is None:
        return Conclusion(
            "Honest studies of one algorithm report different means.", "With no threshold, success is left out."
        )
    gap = round(float(np.ptp(rates)), 9)  # rounded, so that exactly 10 points is not taken for 9.999
    figures = (
        f"{len(rates)} studies of {pluralise(runs, 'run')} each lie {format_percentage_points(gap)} points apart in "
        "success rate."
    )
    if gap < 0.1:
        return Conclusion("These honest studies agree closely.", figures, guess=0)
    lesson = "Honest studies of one algorithm disagree, so a smaller gap between two algorithms would say little."
    return Conclusion(lesson, figures, guess=2 if gap > 0.2 else 1)


def planned_study(power: float, rate_a: float, rate_b: float, runs: int) -> Conclusion:
    """Say whether so many `runs` of each side can tell two success rates apart. `power` is the chance that they do."""
    if rate_a == rate_b:
        return Conclusion("No number of runs can show that two rates are equal.")
    judgement = "enough" if power >= TARGET_POWER else "too few"
    rates = f"{format_percent(rate_a)} from {format_percent(rate_b)}"
    return Conclusion(
        f"{pluralise(runs, 'run')} a side are {judgement} to tell {rates}.",
        f"Such a study finds it {format_percent(power)} of the time.",
    )


# Rule 3: several criteria, and a test


def several_criteria(comparison: Comparison) -> Conclusion:
    """Say whether the criteria favour different sides. The guesses are A, B, and "it depends"."""
    if verdict(comparison).kind == "reversal":
        return Conclusion(
            "Each side is truly better by one criterion.", "A paper that shows one could crown either.", guess=2
        )
    winner = comparison.winner(comparison.pairs[0])
    if winner:
        lesson = f"This time only the lead of {winner.name} is established."
        return Conclusion(lesson, "It took several criteria to know that.", guess=comparison.sides.index(winner))
    return Conclusion("This time no difference is established on any criterion.")


def against_itself(comparison: Comparison) -> Conclusion:
    """Say what happened when an algorithm met itself on another seed.

    The guesses are: the same score, different scores but no winner, and a significant winner.
    """
    if len({_recipe_of(side).replace(seed=0) for side in comparison.sides}) > 1:
        return Conclusion("A and B are no longer the same algorithm, so a difference may be real.")

    score_a, score_b = (_format_score(side) for side in comparison.sides)
    scored = f"The same algorithm scored {join_words([score_a, score_b])}"
    if comparison.established_leaders(comparison.pairs[0]):
        reason = "That happens in up to one experiment in twenty: repeat what matters."
        return Conclusion(f"{scored}, and the test was fooled.", reason, guess=2)
    if score_a == score_b:  # as they are printed, since that is what the class sees
        return Conclusion(f"{scored}: a tie, by chance.", "Press New seed to try again.", guess=0)
    return Conclusion(f"{scored}.", "Without a test, the luckier one would have been called better.", guess=1)


def _format_score(side: Side) -> str:
    """Return a side's success rate as text, or its mean if success is not defined."""
    if side.successes is None:
        return format_number(side.mean_value, 3)
    return format_percent(side.success_rate.value)


# Rules 4 and 5: the word size and the generator


def word_size(comparison: Comparison) -> Conclusion:
    """Say whether the word size changed the success rate. The guesses are A, no difference, and B."""
    if len({generator_label(_recipe_of(side)) for side in comparison.sides}) == 1:
        return Conclusion("A and B now have the same kind of random numbers, so the word size plays no part.")
    winner = comparison.established_leaders(comparison.pairs[0]).get("success")
    if winner:
        reason = "A paper that leaves out such a setting cannot be repeated."
        guess = 0 if winner is comparison.sides[0] else 2
        return Conclusion(f"{winner.sample.title} succeeds more often.", reason, guess)
    reason = "That does not make them equal, so state the word size all the same."
    return Conclusion("This time no difference in success is established.", reason, guess=1)


def generators(comparison: Comparison) -> Conclusion:
    """Say whether one generator beats all the others. The guesses are: none, a good one, and a crude one."""
    result = verdict(comparison)
    if result.winner:
        winner = next(side for side in comparison.sides if side.name == result.winner)
        recipe = _recipe_of(winner)
        bits_per_number = recipe.q_bits or recipe.word_size or 32  # Q has a setting of its own for them
        is_crude = bits_per_number <= 8
        lesson = f"The generator is part of the algorithm: {result.headline}"
        return Conclusion(lesson, result.detail, guess=2 if is_crude else 1)
    if any(comparison.established_leaders(pair) for pair in comparison.pairs):
        return Conclusion("The generator matters, though none beats all the others.", result.detail, guess=0)
    return Conclusion("No effect of the generator is shown here. State it all the same.", result.detail, guess=0)


class _Standing(Enum):
    """How a variant did against the control."""

    BETTER = auto()
    WORSE = auto()
    UNDECIDED = auto()


def _against_control(comparison: Comparison) -> tuple[dict[Side, _Standing], str]:
    """Return how each variant did against the comparison's control, and sentences that say the same."""
    standings = {}
    names_by_outcome: dict[str, list[str]] = {}
    for pair in comparison.pairs:  # in each, a is the control and b is a variant
        winner = comparison.winner(pair)
        if winner is pair.b:
            standings[pair.b] = _Standing.BETTER
            outcome = f"Better than “{comparison.control}”"
        elif winner is pair.a:
            standings[pair.b] = _Standing.WORSE
            outcome = f"Worse than “{comparison.control}”"
        elif comparison.established_leaders(pair):
            standings[pair.b] = _Standing.UNDECIDED
            outcome = "It depends on the criterion for"
        else:
            standings[pair.b] = _Standing.UNDECIDED
            outcome = "No difference is shown for"
        names_by_outcome.setdefault(outcome, []).append(pair.b.name)
    sentences = [f"{outcome}: {join_words(names)}." for outcome, names in sorted(names_by_outcome.items())]
    return standings, " ".join(sentences)


def adaptive_bits(comparison: Comparison) -> Conclusion:
    """Say whether adapting the word size pays. The control is the paper's rule, as in `variations.adaptive`."""
    standings, figures = _against_control(comparison)
    of_fixed_sizes = {standing for side, standing in standings.items() if _recipe_of(side).adaptive == "off"}
    if _Standing.BETTER in of_fixed_sizes:
        return Conclusion("Adapting does not pay here: a fixed word size beats the paper's rule.", figures)
    if of_fixed_sizes == {_Standing.WORSE}:
        return Conclusion("Adapting pays here: the paper's rule beats every fixed word size that was tried.", figures)
    return Conclusion("Adapting is not shown to beat the best fixed word size here.", figures)


def why_bits_matter(comparison: Comparison) -> Conclusion:
    """Say which use of the random numbers explains the effect of few bits.

    The sides are those of `variations.uses`, in order: the full generator as the control, few bits everywhere, few
    bits for each single use, and the full generator with as many links as few bits give.
    """
    standings, figures = _against_control(comparison)
    everywhere, *single_uses, more_links = standings
    effect = standings[everywhere]
    if effect is _Standing.UNDECIDED:
        return Conclusion("Few bits are not shown to help or harm here, so there is nothing to explain.", figures)

    outcome = "wins" if effect is _Standing.BETTER else "loses"
    causes = [side for side in single_uses if standings[side] is effect]
    links_are_a_cause = any(_recipe_of(side).word_use == "links" for side in causes)
    if links_are_a_cause and standings[more_links] is effect:
        lesson = f"The bad generator {outcome} because it gives each particle more informants"
        return Conclusion(f"{lesson}: a good one with as many links {outcome} too.", figures)
    if causes:
        uses = join_words([side.name for side in causes])
        return Conclusion(f"The bad generator {outcome} through its {uses}.", figures)
    return Conclusion(
        f"The bad generator {outcome} though no single use of its numbers is shown to be the cause.", figures
    )


def short_lists(sides: dict[int, Side]) -> Conclusion:
    """Say how short a list of numbers can replace the generator. `sides` are by the list's length, shortest first."""
    for length, side in sides.items():
        if side.success_count:
            return Conclusion(
                f"A fixed list of {length} numbers can replace the randomness.",
                f"But it must be a lucky one: {format_percent(side.success_rate.value)} of such lists succeed.",
            )
    return Conclusion("No drawn list solves this problem within the budget.")


# The best of N runs


def more_runs(reports: ReportsByStudySize) -> Conclusion:
    """Say whether a study's best run looks better as the study grows."""
    best_of_fewest = reports.bests[0].value
    best_of_most = reports.bests[-1].value
    if not best_of_most < best_of_fewest:
        return Conclusion("These runs all end alike, so here the best of N is the mean.")
    lesson = "More runs make the mean more precise, but make the best run look ever better."
    return Conclusion(lesson, "So the best of N describes the study's size, and not the algorithm.")


def best_of_n(comparison: Comparison, n: int) -> Conclusion:
    """Say how often the side with the worse mean wins a table that shows only the best of `n` runs.

    The guesses are about who usually wins: the side with the better mean, or the one with the worse.
    """
    order = established_order_by_mean(comparison)
    if not order:
        lesson = "Neither mean is shown to be the better, yet a table of best runs crowns a side whenever it is no tie."
        return Conclusion(lesson)
    _, worse = order
    chances_by_study_size = chances_of_better_best(comparison, worse, n)
    chance = chances_by_study_size[n]
    figures = f"{worse.name} has the worse mean, and wins {format_percent(chance)} of tables of the best of {n}."
    if chance > 0.5:
        lesson = "The best run rewards gambling: the worse algorithm usually wins the table."
        return Conclusion(lesson, figures, guess=1)
    lesson = "Here the worse algorithm seldom wins the table, but the best run is no typical one."
    return Conclusion(lesson, figures, guess=0)
