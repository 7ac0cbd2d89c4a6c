"""The conclusions of the Randomness page: what the generator and its word size do to the results."""

from enum import Enum, auto

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import pair_verdict, verdict
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import join_words
from swarmlens.optimisers.swarm import link_probability
from swarmlens.teaching.conclusions import Conclusion, recipe_of_side

_MOST_CRUDE_BITS = 8  # a generator with no more bits in each number counts as crude


def generators(comparison: Comparison) -> Conclusion:
    """Say whether the generator matters. The guesses are about which beats all others: none, a good or a crude one."""
    result = verdict(comparison)
    if result.kind == "blocked":
        return Conclusion(result.headline, result.detail)
    if result.winner:
        winner = next(side for side in comparison.sides if side.name == result.winner)
        recipe = recipe_of_side(winner)
        bits_per_number = recipe.q_bits or recipe.word_size or 32  # Q has a setting of its own for them
        guess = 2 if bits_per_number <= _MOST_CRUDE_BITS else 1
        return Conclusion(f"Yes, the generator matters. {result.headline}", result.detail, guess)
    if any(comparison.established_leaders(pair) for pair in comparison.pairs):
        return Conclusion("Yes, the generator matters, though none is shown to be the best.", result.detail, guess=0)
    return Conclusion("These runs show no effect of the generator. State it all the same.", result.detail, guess=0)


def real_bits(comparison: Comparison) -> Conclusion:
    """Say whether a file of bits gives other results than simulated bits.

    The sides are KISS, Q on simulated bits, and then Q on the visitor's file if there is one. Only the last two can
    answer the question, since they differ in nothing but the source of their bits.
    """
    pair = comparison.pairs[-1]
    result = pair_verdict(comparison, pair)
    if not recipe_of_side(pair.b).bits_sha256:
        figures = f"Both generators here are formulas, so no gap between them comes from real bits. {result.headline}"
        return Conclusion("That takes real bits to answer. Upload some under Bit file.", figures)
    if pair.obstacle:
        return Conclusion("These runs cannot tell.", str(result))
    if comparison.established_leaders(pair):
        doubt = "A file that is short or not quite random can cause that too."
        return Conclusion("Yes. Your bits give other results than simulated bits.", f"{result} {doubt}")
    return Conclusion("These runs show no difference between your bits and simulated bits.", result.detail)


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
        elif comparison.is_reversal(pair):
            standings[pair.b] = _Standing.UNDECIDED
            outcome = f"Better than “{comparison.control}” by one criterion, and worse by another"
        else:
            standings[pair.b] = _Standing.UNDECIDED
            outcome = f"Not shown to differ from “{comparison.control}”"
        names_by_outcome.setdefault(outcome, []).append(pair.b.name)
    sentences = [f"{outcome}: {join_words(names)}." for outcome, names in sorted(names_by_outcome.items())]
    return standings, " ".join(sentences)


def adaptive_bits(comparison: Comparison) -> Conclusion:
    """Say whether adapting the word size pays. The control is the paper's rule, as in `variations.adaptive`."""
    standings, figures = _against_control(comparison)
    of_fixed_sizes = {standing for side, standing in standings.items() if recipe_of_side(side).adaptive == "off"}
    if _Standing.BETTER in of_fixed_sizes:
        return Conclusion("Not by the paper's rule: a fixed word size beats it here.", figures)
    if of_fixed_sizes == {_Standing.WORSE}:
        return Conclusion("Yes, here. The paper's rule beats every fixed word size that was tried.", figures)
    return Conclusion("These runs do not show that the paper's rule beats the best fixed word size.", figures)


def why_bits_matter(comparison: Comparison) -> Conclusion:
    """Say which use of the random numbers explains the effect of few bits.

    The sides are those of `variations.uses`, in order: the full generator as the control, few bits everywhere, few
    bits for each single use, and the full generator with as many links as few bits give.
    """
    standings, figures = _against_control(comparison)
    everywhere, *single_uses, as_many_links = standings
    effect = standings[everywhere]
    if effect is _Standing.UNDECIDED:
        return Conclusion("Here the bad generator is not shown to win, or to lose.", figures)

    outcome = "wins" if effect is _Standing.BETTER else "loses"
    opening = "The bad generator wins" if effect is _Standing.BETTER else "Here the bad generator loses,"
    causes = [side for side in single_uses if standings[side] is effect]
    links_are_a_cause = any(recipe_of_side(side).word_use == "links" for side in causes)
    has_more_links = _link_probability(as_many_links) > _link_probability(comparison.sides[0])
    if links_are_a_cause and has_more_links and standings[as_many_links] is effect:
        because = "because" if len(causes) == 1 else "partly because"
        lesson = f"{opening} {because} it gives each particle more informants."
        return Conclusion(lesson, f"A good generator with as many informants {outcome} too. {figures}")
    if causes:
        return Conclusion(f"{opening} because of its {join_words([side.name for side in causes])}.", figures)
    return Conclusion(f"{opening} but no single use of its numbers is shown to be the cause.", figures)


def _link_probability(side: Side) -> float:
    """Return the chance that one particle of this side informs another."""
    return link_probability(recipe_of_side(side).parameter_values)


def short_lists(sides: dict[int, Side]) -> Conclusion:
    """Say how short a list of numbers can replace the generator. `sides` are by the list's length, shortest first."""
    for length, side in sides.items():
        if side.success_count:
            figures = f"Of {len(side):,} random lists of that length, {side.success_count:,} succeeded."
            if side.success_rate.high < 0.5:
                figures += " So it must be a lucky list."
            return Conclusion(f"Yes. A fixed list of {length} numbers can solve this problem.", figures)
    figures = f"None of the random lists, of up to {max(sides):,} numbers, solved this problem within the budget."
    return Conclusion("Not in these runs.", figures)
