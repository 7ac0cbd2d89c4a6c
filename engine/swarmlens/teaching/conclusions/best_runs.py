"""The conclusions of the Best of N page."""

import math

from swarmlens.analysis.one_problem.best_of_n import (
    FEWEST_STUDIES_FOR_A_CHANCE,
    ReportsByStudySize,
    chances_of_better_best,
    established_order_by_mean,
)
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.base.wording import pluralise
from swarmlens.teaching.conclusions import Conclusion
from swarmlens.teaching.wording import format_chance

_USUALLY = 2 / 3  # the least chance of something that "usually" happens
_ABOUT_AS_OFTEN = 0.2  # two chances are about equal if they differ by no more than this share of the larger


def more_runs(reports: ReportsByStudySize) -> Conclusion:
    """Say whether a study's best run looks better as the study grows."""
    best_of_fewest = reports.bests[0].value
    best_of_most = reports.bests[-1].value
    if math.isclose(best_of_most, best_of_fewest):
        return Conclusion("Here more runs change nothing, because all runs end alike.")
    lesson = "More runs make the mean more precise, but they make the best run look better."
    return Conclusion(lesson, "So the best of N rewards a large study, and does not tell what one run will give.")


def best_of_n(comparison: Comparison, n: int) -> Conclusion:
    """Say how often the side with the worse mean wins a table that shows only the best of `n` runs.

    The guesses are about who usually wins: the side with the better mean, or the one with the worse.
    """
    order = established_order_by_mean(comparison)
    if not order:
        reason = "A table of best runs still names a winner, unless the two best runs tie."
        return Conclusion("Neither mean is shown to be worse by an amount that matters.", reason)

    study_count = min(len(side) for side in comparison.sides) // n
    if study_count < FEWEST_STUDIES_FOR_A_CHANCE:
        advice = (
            f"They fill only {pluralise(study_count, 'table')} of the best of {n}. "
            f"That needs {n * FEWEST_STUDIES_FOR_A_CHANCE:,} runs or more, or else a smaller N."
        )
        return Conclusion("These runs are too few to tell how often the worse algorithm wins.", advice)

    better, worse = order
    worse_wins = chances_of_better_best(comparison, worse, n)[n]
    better_wins = chances_of_better_best(comparison, better, n)[n]
    lesson, guess = who_wins_the_table(worse_wins, better_wins)
    figures = f"{worse.name} has the worse mean, and wins {format_chance(worse_wins)} of tables of the best of {n}."
    return Conclusion(lesson, figures, guess)


def who_wins_the_table(worse_wins: float, better_wins: float) -> tuple[str, int | None]:
    """Word the two sides' chances to win a table, and return the guess that they bear out. The rest are ties."""
    if worse_wins >= _USUALLY:
        return "Yes. The worse algorithm usually wins, because a table of best runs hides its bad runs.", 1
    guess = 0 if better_wins >= _USUALLY else None
    if worse_wins == 0:
        return "Not with these runs: the worse algorithm wins no table.", guess
    if better_wins >= _USUALLY:
        return "It can, but here the better algorithm usually wins.", guess
    if 1 - worse_wins - better_wins >= _USUALLY:
        return "It can, but here the table is usually a tie.", guess
    if math.isclose(worse_wins, better_wins, rel_tol=_ABOUT_AS_OFTEN):
        return "Yes. The worse algorithm wins about as often as the better one.", guess
    if worse_wins > better_wins:
        return "Yes. The worse algorithm wins more often than the better one.", guess
    return "Yes. The worse algorithm can win, though less often than the better one.", guess


def restarting(comparison: Comparison) -> Conclusion:
    """Say whether restarting pays. The first side restarts, and the second makes one long search."""
    result = verdict(comparison)
    if result.kind == "blocked":
        return Conclusion(result.headline, result.detail)
    if result.winner == comparison.sides[0].name:
        answer = "Yes, here."
    elif result.winner:
        answer = "No, not here."
    elif result.kind == "reversal":
        return Conclusion("It depends on the criterion.", result.detail)
    else:
        return Conclusion("These runs cannot tell whether restarting is worth it.", result.detail)
    return Conclusion(f"{answer} {result.headline}", result.detail)
