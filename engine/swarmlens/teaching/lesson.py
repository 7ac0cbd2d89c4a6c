"""A lesson over the dashboard's pages. Each step ends on the conclusion that its page comes to."""

from collections.abc import Callable
from typing import NamedTuple

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.teaching.conclusions import Conclusion, lab


class Step(NamedTuple):
    """One step of the lesson: the class makes a prediction, and then a page shows what really happens."""

    rule: str  # the rule that it teaches
    setting: str  # describes the experiment
    question: str
    guesses: tuple[str, ...]  # the answers to pick from; a `Conclusion` says by its index which came true
    page: str
    link: dict[str, str]  # the page's settings, as a link spells them
    conclude: Callable[[Comparison], Conclusion] | None = None  # only for the Lab; other pages do their own
    hides_film: bool = False  # in the Lab: the question is about the two charts of results, so they get all the room


# fmt: off
STEPS = (
    Step("Rule 1: never trust biased problems",
         "A swarm of 40 particles searches a square in which every point is equally good.",
         "Where will the particles spend their time?",
         ("Evenly everywhere", "In the middle and on the walls", "In a few random clumps"),
         "bias", {"tab": "flat"}),
    Step("Rule 1: never trust biased problems",
         "The same smooth bowl is put at different places in the search space.",
         "When the optimum is at the very centre, how will SPSO 2011 do?",
         ("About as well as elsewhere", "Better", "Worse"),
         "bias", {"tab": "optimum"}),
    Step("Rule 2: let the estimate converge",
         "Twelve honest teams each run the same algorithm 30 times on the same problem.",
         "How far apart will the highest and the lowest success rate be?",
         ("Under 10 percentage points", "10 to 20 points", "Over 20 points"),
         "how_many_runs", {"tab": "replays", "source": "spring"}),
    Step("Rule 3a: never trust one criterion",
         "A swarm of 15 (A) and a swarm of 100 (B) each design a spring 300 times, with the same budget.",
         "Which is better?",
         ("A", "B", "It depends on how you judge"),
         "lab", {"preset": "reversal", "pace": "15"}, lab.several_criteria, hides_film=True),
    Step("Rule 3b: always perform a test",
         "A and B are the very same algorithm. Only their seeds differ.",
         "What will 300 runs of each show?",
         ("The same success rate", "Different rates, but no winner", "A significant winner"),
         "lab", {"preset": "itself", "pace": "15"}, lab.against_itself, hides_film=True),
    Step("Rule 4: state the word size",
         "A has good random numbers. B keeps only 3 bits of each, which leaves 8 different numbers.",
         "Which will solve Rosenbrock's valley more often?",
         ("A, with good numbers", "No clear difference", "B, with 8 numbers"),
         "lab", {"preset": "3-bits", "pace": "15"}, lab.word_size, hides_film=True),
    Step("Rule 5: state the generator",
         "One algorithm runs on four generators, from excellent to very crude.",
         "Will one generator beat all the others?",
         ("No", "Yes, a good one", "Yes, a crude one"),
         "randomness", {"tab": "generators"}),
    Step("Never report the best of N runs",
         "Two algorithms are run 30 times each, and a table shows only the best run of each.",
         "Which will usually win such a table?",
         ("The one with the better mean", "The one with the worse mean"),
         "best_of_n", {"tab": "cheat"}),
    Step("Rule 1, for any optimiser",
         "With the optimum at the very centre of a smooth bowl, the grey wolves (A) beat SPSO 2011 (B) by far.",
         "Who wins once the optimum is moved to an ordinary place?",
         ("Still the wolves", "Neither", "SPSO 2011"),
         "lab", {"preset": "wolves-generic", "view": "runs", "pace": "15"}, lab.moved_wolves),
)
# fmt: on
