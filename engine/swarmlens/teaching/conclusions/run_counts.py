"""The conclusions of the page How many runs."""

import math

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_percent, format_percentage_points, pluralise
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.results.runs import Runs
from swarmlens.stats.planning import TARGET_POWER
from swarmlens.stats.sequential import confidence_sequence
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.wording import format_chance, format_given_rate


def honest_studies(rates: Floats | None, runs: int) -> Conclusion:
    """Say how far apart honest studies land. `rates` has each one's success rate after so many `runs`, if defined.

    The guesses are about the gap between the highest and the lowest: under 10 points, 10 to 20, or over 20.
    """
    if rates is None:
        reason = "They have no success rate, because the problem has no target or threshold."
        return Conclusion("The chart shows how far apart these studies' means land.", reason)

    studies = f"{len(rates)} studies of {pluralise(runs, 'run')} each"
    gap = round(float(np.ptp(rates)), 9)  # rounded, so that exactly 10 points is not taken for 9.999
    if gap == 0:
        return Conclusion(f"{studies} all report a success rate of {format_percent(rates[0])}.", guess=0)

    lesson = f"{studies} land up to {format_percentage_points(gap)} percentage points apart in success rate."
    reason = "All ran the same algorithm, so luck alone can put such a gap between two algorithms too."
    if gap < 0.1:
        return Conclusion(lesson, reason, guess=0)
    return Conclusion(lesson, reason, guess=2 if gap > 0.2 else 1)


def when_to_stop(runs: Runs, width: float, cap: int) -> Conclusion:
    """Say whether the band of the success rate is down to `width`. No more than `cap` runs will be made."""
    if runs.tolerance is None:
        advice = (
            "Set a target or a threshold in the Lab. A mean can look settled while a rare bad run is still to come."
        )
        return Conclusion("These runs cannot say when to stop, because they have no success rate.", advice)
    if runs.dependence_reason:
        return Conclusion(f"These runs cannot say when to stop: {runs.dependence_reason}.")

    low, high = confidence_sequence(runs.successes.sum(), len(runs))
    after = f"After {pluralise(len(runs), 'run')}, the success rate's band"
    wanted = f"the {format_percentage_points(width)} points that you asked for"
    if high - low <= width:
        warning = "The mean has no such band: a lucky streak can make it look precise."
        return Conclusion("You may stop now.", f"{after} is no wider than {wanted}. {warning}")
    advice = "Raise the cap, or accept a wider band." if len(runs) >= cap else "More runs will narrow it."
    return Conclusion("You may not stop yet.", f"{after} is still wider than {wanted}. {advice}")


def planned_study(rate_a: float, rate_b: float, needed: int | None, runs: int, power: float) -> Conclusion:
    """Say how many runs of each side tell two success rates apart, and whether the affordable `runs` do.

    `needed` is None if even the most runs are too few. `power` is the chance that `runs` find the difference.
    """
    if format_given_rate(rate_a) == format_given_rate(rate_b):
        advice = "Enter the smallest difference that would matter to you."
        return Conclusion("No number of runs can show that two rates are equal.", advice)

    rates = f"{format_given_rate(rate_a)} from {format_given_rate(rate_b)}"
    if needed is None:
        lesson = f"You would need more than {MAX_RUNS:,} runs a side to tell {rates}."
    else:
        lesson = f"Plan about {needed:,} runs a side to tell {rates}."

    is_enough = power >= TARGET_POWER
    judgement = "enough" if is_enough else "too few"
    if TARGET_POWER - 0.001 < power < TARGET_POWER:  # rounded as usual, it could read as the target itself
        power = math.floor(1_000 * power) / 1_000
    figures = (
        f"Your {runs:,} are {judgement}: their chance to find the difference is {format_chance(power)}, and the "
        f"usual aim is {format_percent(TARGET_POWER)}."
    )
    if needed is not None and is_enough != (runs >= needed):
        figures += " This is a borderline case: the chance goes up and down a little as runs are added."
    return Conclusion(lesson, figures)


def levy_mean(alpha: float, is_bounded: bool) -> Conclusion:
    """Say whether the mean error of `levy.levy_search` exists, for this index and this kind of start."""
    if is_bounded or alpha == 2:  # at 2, the draws are Gaussian
        reason = "The search never ends worse than it began, and the error of this kind of start has a mean."
        return Conclusion("Not always, but this mean exists, so it settles in the end.", reason)
    reason = "Now and then a run starts extremely far away and stays there. Report the median or the success rate."
    return Conclusion("No. This mean does not exist, so it never settles.", reason)
