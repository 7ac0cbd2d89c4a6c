"""The conclusions of those steps of the lesson that take place in the Lab. Each is about a comparison of A and B."""

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.one_problem.verdict import verdict
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import format_number, format_percent
from swarmlens.recipes.labels import generator_label
from swarmlens.teaching.conclusions import Conclusion, recipe_of_side
from swarmlens.teaching.presets import LAB_PRESETS


def several_criteria(comparison: Comparison) -> Conclusion:
    """Say whether the criteria favour different sides. The guesses are A, B, and "it depends"."""
    if verdict(comparison).kind == "reversal":
        reason = "A paper that reports only one criterion could call either of them the winner."
        return Conclusion("It depends: each side is better by a different criterion.", reason, guess=2)
    winner = comparison.winner(comparison.pairs[0])
    if winner:
        reason = "No criterion is shown to favour its rival, but you know that only after checking them all."
        return Conclusion(f"This time only {winner.name} has a clear lead.", reason, comparison.sides.index(winner))
    return Conclusion("This time neither side is shown to be better.")


def against_itself(comparison: Comparison) -> Conclusion:
    """Say what happened when an algorithm met itself on another seed.

    The guesses are: the same score, different scores but no winner, and a significant winner.
    """
    recipe_a, recipe_b = (recipe_of_side(side) for side in comparison.sides)
    if recipe_a.replace(seed=0) != recipe_b.replace(seed=0):
        return Conclusion("A and B now differ in more than their seeds, so a difference may be real.")
    if recipe_a.seed == recipe_b.seed:
        return Conclusion("A and B now have the same seed, so they make the same runs.", "Press New seed.")

    score_a, score_b = (_format_score(side) for side in comparison.sides)
    scored = f"The same algorithm scored {score_a} as A and {score_b} as B"
    if comparison.established_leaders(comparison.pairs[0]):
        reason = "That happens in up to one experiment in twenty, so repeat an experiment that matters."
        return Conclusion(f"{scored}, and the test was fooled into finding a difference.", reason, guess=2)
    if score_a == score_b:  # as they are printed, since that is what the class sees
        return Conclusion(f"{scored}: a tie.", "Press New seed to try again.", guess=0)
    return Conclusion(f"{scored}.", "The gap is pure luck. Without a test, it could pass for a win.", guess=1)


def _format_score(side: Side) -> str:
    """Return a side's success rate as text, or its mean if success is not defined."""
    if side.successes is None:
        return format_number(side.mean_value, 3)
    return format_percent(side.success_rate.value)


def word_size(comparison: Comparison) -> Conclusion:
    """Say whether the word size changed the success rate. The guesses are A, no clear difference, and B."""
    recipe_a, recipe_b = (recipe_of_side(side) for side in comparison.sides)
    if generator_label(recipe_a) == generator_label(recipe_b):
        return Conclusion("A and B now have the same kind of random numbers, so the word size plays no part.")
    winner = comparison.established_leaders(comparison.pairs[0]).get("success")
    if not winner:
        reason = "That does not make them equal, so state the word size all the same."
        return Conclusion("This time no difference in success is shown.", reason, guess=1)

    if recipe_a.replace(seed=0, word_size=None) == recipe_b.replace(seed=0, word_size=None):
        reason = "Only the word size differs, so a paper that leaves it out cannot be repeated."
    else:
        reason = "A and B now differ in more than the word size, so that may not be the cause."
    guess = 0 if winner is comparison.sides[0] else 2
    label = generator_label(recipe_of_side(winner))
    return Conclusion(f"{winner.name}, with {label}, succeeds more often.", reason, guess)


def moved_wolves(comparison: Comparison) -> Conclusion:
    """Say who wins once the optimum is away from the centre. The guesses are the wolves (A), neither, and B."""
    for side, usual in zip(comparison.sides, LAB_PRESETS["wolves-generic"].recipes, strict=True):
        if recipe_of_side(side).replace(seed=usual.seed, runs=usual.runs) != usual:
            return Conclusion("The settings are no longer this step's, so see the verdict below the charts.")

    winner = comparison.winner(comparison.pairs[0])
    if winner is None:
        return Conclusion("With the optimum moved, neither is shown to be better.", guess=1)
    if winner is comparison.sides[0]:
        return Conclusion("The wolves still win with the optimum moved.", guess=0)
    reason = "The wolves search best near the origin, so an optimum there made them look better than they are."
    return Conclusion("With the optimum moved, SPSO 2011 wins.", reason, guess=2)
