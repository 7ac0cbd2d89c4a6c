"""A lesson over the dashboard's pages. What each step concludes is worked out from the runs that the class saw."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from swarmlens.analysis.best_of_n import by_mean
from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.positions import CENTRE, shares
from swarmlens.analysis.verdict import verdict
from swarmlens.base.wording import count, figure, percent, points
from swarmlens.optimisers import OPTIMISERS
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs
from swarmlens.running import tracing
from swarmlens.stats.best_of_n import chance_of_lower_best
from swarmlens.stats.estimates import ALPHA
from swarmlens.stats.sequential import replays
from swarmlens.stats.uniformity import uniformity
from swarmlens.teaching import variations

Conclusion = tuple[int | None, str]  # which guess was right, if any; and what the runs showed


class Step(NamedTuple):
    rule: str
    setting: str
    question: str
    guesses: tuple[str, ...]
    page: str
    link: dict[str, str]
    place: str | None  # the experiment on that page
    conclude: Callable[[list[Runs]], Conclusion]


@cache
def _flat_outcome() -> Conclusion:
    positions = tracing.sampled_positions(tracing.on_flat(Recipe("flat")), 1_000)
    centre, boundary, _ = shares(positions)
    if uniformity(positions).p > ALPHA:
        return 0, "This time the test found no favourite places."
    found = (
        f"Over {len(positions):,} runs, SPSO 2011 put {percent(centre)} of its positions in the middle quarter, "
        f"and {percent(boundary)} on the walls."
    )
    return (
        1 if centre > CENTRE**2 and boundary else None
    ), f"{found} An optimum that lies there is found for the wrong reason."


def _places(runs: list[Runs]) -> Conclusion:
    first = runs[:: len(OPTIMISERS)]
    at = {place: Comparison.of([each]).sides[0].median for place, each in zip(variations.OPTIMA, first, strict=True)}
    centre, generic = at["centre"], at["generic 1"]
    found = (
        f"The median error of SPSO 2011 is {figure(centre.value, 3)} at the centre and {figure(generic.value, 3)} at "
        "a generic place"
    )
    if centre.high < generic.low or generic.high < centre.low:
        return (
            1 if centre.value < generic.value else 2
        ), f"{found}. Only the place changed, and it changed the result."
    return 0, f"{found}, which is within noise here. That cannot be known without moving the optimum."


def _studies(runs: list[Runs]) -> Conclusion:
    rates = replays(runs[0].successes.astype(float), max(len(runs[0]) // 60, 1))[:, :30].mean(axis=1)
    gap = float(rates.max() - rates.min())
    found = f"{len(rates)} studies of the same algorithm, at 30 runs, lie {points(gap)} points apart."
    moral = (
        "A smaller gap between two algorithms would say little."
        if gap >= 0.1
        else "They agree unusually well: try another seed."
    )
    return (gap >= 0.1) + (gap > 0.2), f"{found} {moral}"


def _criteria(runs: list[Runs]) -> Conclusion:
    comparison = Comparison.of(runs)
    if verdict(comparison).kind == "reversal":
        return 2, "Each side is truly better by one criterion. A paper that shows only one could crown either."
    if winner := comparison.winner(comparison.pairs[0]):
        return comparison.sides.index(
            winner
        ), f"This time only the lead of {winner.name} is established. It took several criteria to know that."
    return None, "This time no difference is established on any criterion."


def _itself(runs: list[Runs]) -> Conclusion:
    comparison = Comparison.of(runs)
    if runs[0].recipe.replace(seed=0) != runs[1].recipe.replace(seed=0):
        return None, "A and B are no longer the same algorithm, so a difference may be real."
    a, b = comparison.sides
    rates = f"The same algorithm scored {percent(a.rate.value)} and {percent(b.rate.value)}"
    if comparison.established(comparison.pairs[0]):
        return (
            2,
            f"{rates}, and the test was fooled. That happens in up to one experiment in twenty: repeat what matters.",
        )
    if a.wins == b.wins:
        return 0, f"{rates}: a tie, by rare chance. Press New seed, and the rates will part."
    return 1, f"{rates}. Without a test, the luckier one would have been called better."


def _bits(runs: list[Runs]) -> Conclusion:
    comparison = Comparison.of(runs)
    if winner := comparison.established(comparison.pairs[0]).get("success"):
        found = f"{winner.sample.title} succeeds more often. A paper that leaves out such a setting cannot be repeated."
        return 2 * comparison.sides.index(winner), found
    return (
        1,
        "This time no difference in success is established. It has been in larger studies, so state the word size.",
    )


def _generators(runs: list[Runs]) -> Conclusion:
    comparison = Comparison.of(runs, None)
    name = verdict(comparison).winner
    if name is None:
        return 0, "This time no generator beats all the others. Only a stated generator and seed let others check that."
    recipe = runs[[side.name for side in comparison.sides].index(name)].recipe
    crude = (recipe.q_bits or recipe.word_size or 32) <= 8
    found = f"{name} beats all the others, with nothing else changed. The generator is part of the algorithm."
    return 2 if crude else 1, found


def _best_of_n(runs: list[Runs]) -> Conclusion:
    better, worse = by_mean(Comparison.of(runs))
    n = min(30, len(worse))
    chance = chance_of_lower_best(worse.values, better.values, n)
    found = f"{worse.name} has the worse mean, and the better best of {count(n, 'run')} in {percent(chance)} of tables."
    return int(chance > 0.5), f"{found} " + (
        "The best run rewards gambling."
        if chance > 0.5
        else "Here the two mostly agree, but the best run is no typical one."
    )


# fmt: off
STEPS = (
    Step("Rule 1: never trust biased problems",
         "A swarm of 40 particles searches a square in which every point is equally good.",
         "Where will the particles spend their time?",
         ("Evenly everywhere", "In the middle and on the walls", "In a few random clumps"),
         "bias", {"tab": "flat"}, None, lambda runs: _flat_outcome()),
    Step("Rule 1: never trust biased problems",
         "The same smooth bowl is put at different places in the search space.",
         "When the optimum is at the very centre, how will SPSO 2011 do?",
         ("The same as anywhere", "Better", "Worse"),
         "bias", {"tab": "optimum"}, "optimum", _places),
    Step("Rule 2: let the estimate converge",
         "Twelve honest teams each run the same algorithm 30 times on the same problem.",
         "How far apart will the highest and the lowest success rate be?",
         ("Under 10 points", "10 to 20 points", "Over 20 points"),
         "how_many_runs", {"source": "spring"}, "replays", _studies),
    Step("Rule 3a: never trust one criterion",
         "A swarm of 15 (A) and a swarm of 100 (B) design a spring, 300 times each, with the same budget.",
         "Which is better?",
         ("A", "B", "It depends on how you judge"),
         "lab", {"preset": "reversal", "pace": "15"}, "lab", _criteria),
    Step("Rule 3b: always perform a test",
         "A and B are the very same algorithm. Only their seeds differ.",
         "What will 300 runs of each show?",
         ("The same success rate", "Different rates, but no winner", "A significant winner"),
         "lab", {"preset": "itself", "pace": "15"}, "lab", _itself),
    Step("Rule 4: state the word size",
         "A has good random numbers. B keeps only 3 bits of each, which leaves 8 different numbers.",
         "Which will solve Rosenbrock's valley more often?",
         ("A, with good numbers", "No difference", "B, with 8 numbers"),
         "lab", {"preset": "3-bits", "pace": "15"}, "lab", _bits),
    Step("Rule 5: state the generator",
         "One algorithm runs on four generators, from excellent to very crude.",
         "Will one generator beat all the others?",
         ("No", "Yes, a good one", "Yes, the crudest"),
         "randomness", {"tab": "generators"}, "generators", _generators),
    Step("Never report the best of N runs",
         "Two algorithms are run 30 times each, and a table shows only the best run of each.",
         "Which will usually win such a table?",
         ("The one with the better mean", "The one with the worse mean"),
         "best_of_n", {"tab": "cheat"}, "cheat", _best_of_n),
)
# fmt: on
