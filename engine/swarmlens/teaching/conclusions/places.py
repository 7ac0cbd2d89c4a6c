"""The conclusions of the Bias page: where optimisers like to look, and whether the place of the optimum matters."""

import itertools
import math
from collections.abc import Sequence

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.criteria import CRITERIA
from swarmlens.analysis.swarms.positions import CENTRE_REACH, PositionSurvey
from swarmlens.base.wording import format_p_value, format_percent, join_words, pluralise
from swarmlens.stats.estimates import ALPHA, Estimate
from swarmlens.teaching.conclusions import Conclusion

_CLEAR_P = 0.001  # visitors try many seeds, so a p-value between this and ALPHA is only a hint
_NOTABLE_WALL_SHARE = 0.01  # an even spread puts no position exactly on a wall


def favourite_places(surveys: Sequence[PositionSurvey], names: Sequence[str]) -> Conclusion:
    """Say where each optimiser likes to look on Flat, where all places are equally good.

    The guesses are about the first optimiser: 0 for evenly everywhere, and 1 for the middle and the walls.
    """
    findings = [_where_it_looks(name, survey) for name, survey in zip(names, surveys, strict=True)]
    lesson = " ".join(finding.lesson for finding in findings)
    figures = " ".join(finding.figures for finding in findings if finding.figures)
    return Conclusion(lesson, figures, findings[0].guess)


def _where_it_looks(name: str, survey: PositionSurvey) -> Conclusion:
    """Say where one optimiser likes to look."""
    if survey.spot_count:
        lesson = f"{name} visits only {pluralise(survey.spot_count, 'spot')}."
        return Conclusion(lesson, f"The random numbers of {name} have too few bits to reach the places between them.")

    p = survey.uniformity_test.p
    if math.isnan(p):
        return Conclusion(f"{name} has too few positions inside the box to tell where it likes to look.")
    if p > ALPHA:
        return Conclusion(f"The test finds no favourite places for {name}.", guess=0)
    if p > _CLEAR_P:
        doubt = f"The evidence is weak ({format_p_value(p)}), so try another seed."
        return Conclusion(f"{name} may have favourite places.", doubt)

    shares = survey.shares
    likes_middle = shares.centre.low > CENTRE_REACH**2  # an even spread gives the middle its share of the area
    likes_walls = shares.boundary.value >= _NOTABLE_WALL_SHARE
    places = []
    figures = (
        f"Inside the box, {name} puts {format_percent(shares.centre.value)} of its positions in the middle quarter"
    )
    if likes_middle:
        places.append("the middle")
    if likes_walls:
        places.append("the walls")
        figures += f", and {format_percent(shares.boundary.value)} on the walls"

    lesson = f"{name} has favourite places"
    if places:
        lesson += f": {join_words(places)}"
    return Conclusion(f"{lesson}.", f"{figures}.", guess=1 if likes_middle and likes_walls else None)


def moved_optimum(groups: dict[str, Comparison], criterion: str) -> Conclusion:
    """Say whether moving the optimum changes the result. `groups` compares the same optimisers at each place.

    The guesses are about the first optimiser at the centre, against a generic place: 0 for no clear difference, 1 for
    better and 2 for worse.
    """
    measure = CRITERIA[criterion]
    by_place = {
        place: {side.name: measure.estimate(side) for side in comparison.sides} for place, comparison in groups.items()
    }
    places_led = _places_led(by_place, measure.sign)
    if len(places_led) > 1:
        lesson = "Yes. The leader changes when only the optimum moves."
    elif _place_matters(by_place, measure.sign):
        lesson = "Yes. The place of the optimum changes the results, though no change of leader is shown."
    else:
        lesson = "These runs show no clear effect of the optimum's place."

    first_optimiser = next(iter(by_place["centre"]))
    at_centre = by_place["centre"][first_optimiser]
    at_generic = by_place["generic 1"][first_optimiser]
    if _is_clearly_better(at_centre, at_generic, measure.sign):
        guess = 1
        outcome = "does better"
    elif _is_clearly_better(at_generic, at_centre, measure.sign):
        guess = 2
        outcome = "does worse"
    else:
        guess = 0
        outcome = "is not clearly better or worse"
    values = f"{measure.format_value(at_centre.value)} against {measure.format_value(at_generic.value)}"
    sentences = [
        f"{first_optimiser} {outcome} with the optimum at the centre than at generic 1, an ordinary place "
        f"({measure.title.lower()} {values})."
    ]
    sentences += [f"{name} leads at: {join_words(places)}." for name, places in places_led.items()]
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
