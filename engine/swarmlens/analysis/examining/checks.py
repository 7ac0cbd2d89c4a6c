"""What a card asks, where each question comes from, and what to do about a flag."""

from typing import NamedTuple


class Check(NamedTuple):
    question: str
    fault: str  # what a flagged optimiser does, to follow its name
    rule: str
    advice: str
    factor: float = 1  # from which a significant change of the error is flagged


# fmt: off
CHECKS = {
    "repeats": Check(
        "Does a seed decide the run?", "does not follow the seed that it is given", "Clerc's Rule 5",
        "Draw every random number from rng, and set no seed of your own."),
    "budget": Check(
        "Does it spend its budget?", "leaves its budget unspent", "Birattari and Dorigo: equal effort",
        "Switch its own stopping rule off, or let it restart until the budget is spent."),
    "origin": Check(
        "Does it care where zero is?", "depends on where zero is", "Clerc's Rule 1",
        "Look for a step that multiplies a position, and not a difference of positions. Trust no result on a "
        "problem whose optimum is at the origin.", 10),
    "centre": Check(
        "Does it favour the middle?", "favours the middle of the box", "Clerc's Rule 1",
        "Look for a start or a pull that uses the middle of the bounds. Test it only on shifted problems.", 10),
    "axes": Check(
        "Does it need the axes?", "needs a landscape that follows the axes", "Clerc's Rule 1",
        "That is a property and no fault. Separable benchmarks, such as Rastrigin or an ellipsoid that is not "
        "rotated, flatter it: report rotated ones too.", 10),
    "generator": Check(
        "Does the generator matter?", "depends on the generator", "Clerc's Rule 5",
        "State the generator, and give its rivals the same one."),
    "word_size": Check(
        "Does the word size matter?", "depends on the word size", "Clerc's Rule 4",
        "Most optimisers do. State how many bits its random numbers have."),
    "random_search": Check(
        "Does it beat blind search?", "is not shown to beat blind search", "Clerc's Rule 3b",
        "Check that it minimises, and that it uses the values that it gets."),
    "restarts": Check(
        "Does it beat its own restarts?", "loses to its own restarts", "Birattari and Dorigo",
        "It stalls before its budget ends. Let it restart, and report that as the algorithm."),
}
# fmt: on
