"""How large a lead the test of pairs across problems would need, for a verdict that establishes none."""

import scipy

from swarmlens.base.wording import format_number
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.ranking import critical_difference


def what_could_be_missed(post_hoc: str, problem_count: int, algorithm_count: int, pair_count: int) -> str:
    """Say what the chosen test would need to see. `post_hoc` is "sign", "wilcoxon" or "nemenyi"."""
    if post_hoc == "wilcoxon":
        return _missed_by_wilcoxon(problem_count, pair_count)
    if post_hoc == "sign":
        return _missed_by_counting_wins("a sign test", problem_count, pair_count)
    if algorithm_count == 2:
        return _missed_by_counting_wins("Nemenyi's test", problem_count, pair_count)  # it counts wins for just two
    return _missed_by_nemenyi(problem_count, algorithm_count)


def _missed_by_counting_wins(test: str, problem_count: int, pair_count: int) -> str:
    """Say on how many of the problems one algorithm would have to win."""
    one_sided_level = ALPHA / 2 / pair_count
    # Without a real difference, each problem is the toss of a coin. This many wins are too rare to be luck.
    wins_needed = int(scipy.stats.binom.isf(one_sided_level, problem_count, 0.5)) + 1
    if wins_needed > problem_count:
        return _cannot_decide(test, problem_count)
    return (
        f"To decide, {test} would need a win on {wins_needed} of the {problem_count}, so a smaller lead could have "
        "been missed."
    )


def _missed_by_wilcoxon(problem_count: int, pair_count: int) -> str:
    """Say what Wilcoxon's test needs. It weighs each problem by its gap, so no number of wins describes that."""
    if _p_of_winning_all(problem_count) * pair_count > ALPHA:
        return _cannot_decide("Wilcoxon's test", problem_count)
    return (
        f"Wilcoxon's test weighs the {problem_count} problems by the size of their gaps, so a lead that fails on some "
        "with large gaps could have been missed."
    )


def _missed_by_nemenyi(problem_count: int, algorithm_count: int) -> str:
    """Say how far apart two mean ranks would have to be."""
    gap_needed = critical_difference(problem_count, algorithm_count)
    widest_gap = algorithm_count - 1
    if gap_needed > widest_gap or _p_of_winning_all(problem_count) > ALPHA:
        return _cannot_decide("Nemenyi's test", problem_count)
    return (
        f"To decide, Nemenyi's test would need two mean ranks to be {format_number(gap_needed, digits=3)} apart, so a "
        "smaller lead could have been missed."
    )


def _p_of_winning_all(problem_count: int) -> float:
    """Return the two-sided p-value of a win on every problem. None of the tests can give a smaller one."""
    return 2.0 ** (1 - problem_count)


def _cannot_decide(test: str, problem_count: int) -> str:
    return f"With only {problem_count} problems, {test} cannot decide even if one algorithm wins them all."
