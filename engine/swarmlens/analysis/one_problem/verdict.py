"""A comparison's verdict, in plain words. All of it is plain text, which pages and reports escape."""

import math
from typing import Literal, NamedTuple

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.notes import limit_notes
from swarmlens.analysis.one_problem.pair import Pair
from swarmlens.analysis.samples.sample import Side
from swarmlens.base.wording import (
    format_number,
    format_p_value,
    format_percent,
    format_percentage_points,
    join_words,
    pluralise,
)
from swarmlens.stats.estimates import ALPHA

Kind = Literal["winner", "reversal", "undecided", "exploratory", "blocked"]
CRITERION_NOUNS = {"success": "success", "mean": "the mean", "median": "the median", "rank": "ranks"}
_WINS = {"success": "succeeds more often", "mean": "has the better mean", "rank": "usually ends better"}


class Verdict(NamedTuple):
    kind: Kind
    headline: str
    detail: str
    winner: str | None = None

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}".strip()


HEAVY = 2.0  # a skewness


def verdict(comparison: Comparison) -> Verdict:
    pairs = comparison.pairs
    if not pairs:
        return blocked_verdict("a comparison needs at least two algorithms.")
    found = pair_verdict(comparison, pairs[0]) if len(pairs) == 1 else _overall(comparison)
    return with_caveats(found, comparison.caveats)


def blocked_verdict(why: str) -> Verdict:
    """Its first sentence gives the reason."""
    reason, _, rest = why.partition(". ")
    return Verdict("blocked", f"No verdict: {reason.removesuffix('.')}.", rest)


def with_caveats(found: Verdict, caveats: list[str]) -> Verdict:
    return found._replace(detail=" ".join([found.detail, *limit_notes(caveats, 4)]).strip())


def pair_verdict(comparison: Comparison, pair: Pair) -> Verdict:
    if pair.untestable_reason:
        return blocked_verdict(pair.untestable_reason)
    return _tested(comparison, pair) if comparison.allows_tests else _exploratory(comparison, pair)


def _hangs(pair: Pair) -> Side | None:
    """A side that leads only for as long as its runs without a value are left out."""
    for name, test in pair.tests.items():
        if test.p <= ALPHA and (deciding := pair.deciding_test(name)) and deciding.p > ALPHA:
            return pair.leaders[name]
    return None


def _tested(comparison: Comparison, pair: Pair) -> Verdict:
    shown, winner = comparison.established_leaders(pair), comparison.winner(pair)

    def wins(side: Side) -> str:
        return join_words([f"{_WINS[name]} ({_figures(pair, name, side)})" for name in shown if shown[name] is side])

    tests = [
        f"{format_p_value(comparison.holm_p_values[pair, name], (pair.deciding_test(name) or pair.tests[name]).is_upper_bound)} for {CRITERION_NOUNS[name]}"
        for name in shown
    ]
    holm = f"After Holm's correction, {join_words(tests)}."
    if (lower := shown.get("mean")) and comparison.sign * lower.skewness > HEAVY:
        holm += f" The mean of {lower.name} rests on a few bad runs, and rarer, worse ones may not have shown yet."
    if winner:
        loser = pair.other(winner)
        contrary = join_words([CRITERION_NOUNS[name] for name, side in pair.leaders.items() if side is loser])
        caveat = f" {loser.name} is ahead on {contrary}, but that is not established." if contrary else ""
        if winner.missing_count:
            lost = pluralise(winner.missing_count, "run")
            caveat += f" These figures leave out its {lost} without a value, which the tests count as the worst."
        detail = f"It {wins(winner)}.{caveat} {holm}"
        return Verdict("winner", f"{winner.name} is better than {loser.name}.", detail, winner.name)
    if shown:
        detail = f"{pair.a.name} {wins(pair.a)}; {pair.b.name} {wins(pair.b)}. {holm}"
        return Verdict("reversal", "A real reversal: it depends on the criterion.", detail)
    if side := _hangs(pair):
        lost = f"its {pluralise(side.missing_count, 'run')} without a value"
        detail = "It is ahead if they are left out, but is not shown to be if they count as the worst."
        return Verdict("undecided", f"No winner: the lead of {side.name} hangs on {lost}.", detail)
    ways = f"The estimates point different ways, within noise: {_ahead(pair, '')}. " if pair.criteria_disagree else ""
    return Verdict("undecided", "No difference is established.", ways + _missed(pair))


def _exploratory(comparison: Comparison, pair: Pair) -> Verdict:
    if winner := comparison.winner(pair):
        loser = pair.other(winner)
        detail = f"It is {_figures(pair, 'success', winner)}, and the two bands are apart."
        if mean_leader := pair.leaders.get("mean"):
            detail += f" On the mean, {mean_leader.name} is ahead so far ({_figures(pair, 'mean', mean_leader)})."
        return Verdict("winner", f"{winner.name} succeeds more often than {loser.name}.", detail, winner.name)
    ahead = _ahead(pair, " so far", ("success", "mean"))
    detail = f"{ahead}." if ahead else "Neither is ahead."
    if comparison.tolerance_was_moved:  # no test is made, so nothing is known of the noise
        detail += " Among many tolerances, one may flatter a side by luck: confirm this one on new runs."
        return Verdict("exploratory", "No winner at a tolerance chosen after the runs.", detail)
    if len({side for name, side in pair.leaders.items() if name in ("success", "mean")}) > 1:
        detail += " They point different ways, and the gap in success is within noise."
    return Verdict("exploratory", "No winner yet.", detail)


def _overall(comparison: Comparison) -> Verdict:
    pairs = [pair for pair in comparison.pairs if not pair.untestable_reason]
    if not pairs:
        return pair_verdict(comparison, comparison.pairs[0])
    winners = {pair: comparison.winner(pair) for pair in pairs}
    reversals = sum(bool(comparison.established_leaders(pair)) and not winners[pair] for pair in pairs)
    how = "after Holm's correction" if comparison.allows_tests else "by the bands of the success rates"
    decided = sum(winner is not None for winner in winners.values())
    detail = f"A winner is established in {decided} of {pluralise(len(comparison.pairs), 'pair')}"
    detail += f", and a reversal in {reversals}" * bool(reversals) + f", {how}."
    if barred := [pair for pair in comparison.pairs if pair.untestable_reason]:
        detail += f" {pluralise(len(barred), 'pair')} cannot be judged: {barred[0].untestable_reason}"
    if comparison.allows_tests and (hanging := {side.name: None for pair in pairs if (side := _hangs(pair))}):
        detail += f" A lead of {join_words(list(hanging))} hangs on runs without a value, and does not count."
    for side in comparison.sides:
        if sum(winner is side for winner in winners.values()) == len(comparison.sides) - 1:
            better = "is better" if comparison.allows_tests else "succeeds more often"
            return Verdict("winner", f"{side.sample.title} {better} than each of the others.", detail, side.name)
    if not decided and not reversals:
        detail += " That does not make them equal: see the intervals for what these runs could have missed."
        return Verdict(
            "undecided" if comparison.allows_tests else "exploratory", "No difference is established.", detail
        )
    beaten = {pair.other(winner) for pair, winner in winners.items() if winner}
    if unbeaten := [side.sample.title for side in comparison.sides if side not in beaten]:
        detail += f" Not beaten: {'; '.join(unbeaten)}."
    return Verdict("undecided" if comparison.allows_tests else "exploratory", "No single winner.", detail)


def _figures(pair: Pair, criterion: str, side: Side) -> str:
    other = pair.other(side)
    if criterion == "success":
        return f"{format_percent(side.success_rate.value)} against {format_percent(other.success_rate.value)}"
    if criterion == "rank":
        return f"in {format_percent(pair.a12.value if side is pair.a else 1 - pair.a12.value)} of pairings"
    own, others = (
        (side.mean_value, other.mean_value) if criterion == "mean" else (side.median.value, other.median.value)
    )
    digits = next((n for n in range(3, 17) if format_number(own, n) != format_number(others, n)), 3)
    return f"{format_number(own, digits)} against {format_number(others, digits)}"


def _ahead(pair: Pair, when: str, criteria: tuple[str, ...] = tuple(CRITERION_NOUNS)) -> str:
    parts: list[str] = []
    for side in (pair.a, pair.b):
        led = [name for name in criteria if pair.leaders.get(name) is side]
        if led:
            on = join_words(
                [
                    CRITERION_NOUNS[name] + (f" ({_figures(pair, name, side)})" if name in ("success", "mean") else "")
                    for name in led
                ]
            )
            parts.append(f"{side.name} on {on}" if parts else f"{side.name} is ahead{when} on {on}")
    return ", and ".join(parts)


def _missed(pair: Pair) -> str:
    """How large a difference the intervals leave room for."""
    gaps = []
    if pair.a.successes is not None:
        gaps.append(
            f"{format_percentage_points(max(-pair.success_rate_difference.low, pair.success_rate_difference.high))} points in success"
        )
    mean = max(-pair.mean_difference.low, pair.mean_difference.high)
    if mean > 0:
        gaps.append(f"{f'about {format_number(mean, 2)}' if math.isfinite(mean) else 'any size'} in the mean")
    if gaps:
        return f"These runs could have missed a difference of up to {join_words(gaps)}."
    rare = 1 - 0.05 ** (1 / min(len(pair.a), len(pair.b)))
    return f"These runs could have missed an outcome that occurs in up to {format_percent(rare)} of runs."
