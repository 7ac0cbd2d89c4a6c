"""Advice on the size of a new study, for pairs that the present runs do not decide.

A pair is decided as soon as one criterion is. So it needs only as many runs as its most promising criterion does.
"""

import math

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.recipes.fields import MAX_RUNS
from swarmlens.stats import planning
from swarmlens.stats.estimates import ALPHA


def advise_fresh_study(comparison: Comparison, undecided: list[Pair]) -> str:
    """Say how many runs a new study would need to decide the easiest of these pairs."""
    test_count = sum(len(pair.criteria) for pair in comparison.pairs)
    alpha = ALPHA / test_count  # the strictest level in Holm's correction
    pair = min(undecided, key=lambda pair: min(_runs_for_values(pair, alpha), _rough_runs_for_rates(pair, alpha)))

    runs_for_values = _runs_for_values(pair, alpha)
    if comparison.is_one_of_several_problems:  # the exact figure takes a search, which is too slow for many problems
        runs_for_rates = _rough_runs_for_rates(pair, alpha)
    else:
        runs_for_rates = _exact_runs_for_rates(pair, alpha, limit=int(min(runs_for_values, MAX_RUNS)))
    runs_needed = min(runs_for_values, runs_for_rates)
    if runs_needed > MAX_RUNS:
        return (
            "Claim neither a difference nor equality. A gap as small as the one seen here would need more than "
            f"{MAX_RUNS:,} runs each to be found reliably."
        )
    return (
        f"If the gap between {pair.a.name} and {pair.b.name} is as seen here, a fresh study of about "
        f"{runs_needed:,.0f} runs each would find it four times in five. Do not add these runs to that study."
    )


def _runs_for_values(pair: Pair, alpha: float) -> float:
    """Return the runs a side that the test of ranks or the test of means needs, whichever needs fewer."""
    runs_for_ranks = planning.runs_for_rank_test(pair.a12.value, alpha)
    if "mean" not in pair.leaders:  # the means are tied, or get no test
        return runs_for_ranks
    gap = pair.a.mean_value - pair.b.mean_value
    runs_for_means = planning.runs_for_mean_test(gap, pair.a.sd, pair.b.sd, alpha)
    # A test by permutation needs a few runs however wide the gap is: as many as the ranks need at their clearest.
    fewest_runs = planning.runs_for_rank_test(1.0, alpha)
    return min(runs_for_ranks, max(runs_for_means, fewest_runs))


def _differing_rates(pair: Pair) -> list[tuple[float, float]]:
    """Return the two sides' shares of successful runs, and of feasible runs, wherever they differ."""
    rates = []
    if "success" in pair.leaders:
        rates.append((pair.a.success_rate.value, pair.b.success_rate.value))
    if "feasible" in pair.leaders:
        rates.append((pair.a.feasible_share, pair.b.feasible_share))
    return rates


def _rough_runs_for_rates(pair: Pair, alpha: float) -> float:
    """Return about how many runs a side a test of rates needs, or infinity if no rates differ."""
    fewest = math.inf
    for rate_a, rate_b in _differing_rates(pair):
        continuity_correction = 2 / abs(rate_a - rate_b)  # Fisher's test needs about so many more than a normal test
        fewest = min(fewest, planning.approximate_runs_for_rates(rate_a, rate_b, alpha) + continuity_correction)
    return fewest


def _exact_runs_for_rates(pair: Pair, alpha: float, limit: int) -> float:
    """Return the runs a side that a test of rates needs, or infinity if that is past `limit`."""
    runs = [planning.runs_needed(rate_a, rate_b, limit, alpha) for rate_a, rate_b in _differing_rates(pair)]
    return min((count for count in runs if count is not None), default=math.inf)
