"""What a reader must know about a comparison's data before trusting its figures."""

import itertools

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Side
from swarmlens.base.wording import format_number, format_percent, join_words, pluralise
from swarmlens.optimisers.state import DIVERGED, FAILED, STUCK
from swarmlens.problems.formula import INFEASIBLE
from swarmlens.results.runs import REMARKS, Runs

TAIL = 1 / 3  # of the runs, at most


def comparison_notes(comparison: Comparison, mention_skew: bool = True) -> list[str]:
    found = []
    if comparison.floor > -np.inf:
        found.append(
            f"Runs stopped once they succeeded, so every error below {format_number(comparison.floor)} counts as "
            f"{format_number(comparison.floor)}."
        )
    for side in comparison.sides:
        if side.missing_count:
            found.append(
                f"{side.name} has {pluralise(side.missing_count, 'run')} without a value, left out of its estimates."
            )
        if infinite := int(np.isinf(side.values).sum()):
            found.append(f"{side.name} has {pluralise(infinite, 'infinite value')}, so its mean is not finite.")
        if side.sample.runs is not None:
            found += [f"{side.name}: {note}" for note in run_notes(side.sample.runs)]
    found += _skew(comparison.sides) if mention_skew else []
    own = [(side.name, side.sample.runs.recipe.seed) for side in comparison.sides if side.sample.runs is not None]
    if shared := [f"{a} and {b}" for (a, x), (b, y) in itertools.combinations(own, 2) if x == y]:
        found.append(f"{shared[0]} have the same seed, but the tests take runs as unpaired: give each its own.")
    return found


def limit_notes(found: list[str], most: int = 8) -> list[str]:
    more = len(found) - most + 1
    return found if more < 2 else [*found[: most - 1], f"There are {more:,} more such notes."]


def run_notes(runs: Runs) -> list[str]:
    found = []
    for status, what in ((DIVERGED, "left the search space for good"), (STUCK, "got stuck on unusable draws")):
        if number := int(np.count_nonzero(runs.table["status"] == status)):
            found.append(f"{pluralise(number, 'run')} {what}, and ended early with the best found by then.")
    if number := int(np.count_nonzero(runs.table["status"] == FAILED)):
        found.append(f"the process of {pluralise(number, 'run')} hung or died, which leaves no value.")
    if runs.recipe.chosen_optimiser.is_black_box and (clamped := runs.table["clamped"].clip(0).sum()):
        share = format_percent(clamped / runs.table["evaluations"].sum())
        found.append(f"{share} of its points lay outside the bounds, and were clamped to them.")
    best, target = runs.table["best"], runs.recipe.target
    if runs.recipe.constraints and (number := int(np.count_nonzero(best >= INFEASIBLE))):
        found.append(
            f"{pluralise(number, 'run')} never met the constraints, and {format_number(INFEASIBLE)} or more is recorded."
        )
    if target is not None and (least := np.fmin.reduce(best, initial=np.inf)) < target - (runs.tolerance or 0):
        found.append(
            f"a run reached {format_number(least)}, beyond the target of {format_number(target)}, which is a success."
        )
    found += [REMARKS[remark] for remark in sorted(runs.remarks)]
    if runs.dependence_reason:
        found.append(f"{runs.dependence_reason}, so no interval or test applies.")
    if runs.recipe.bits_sha256:
        found.append(
            f"the runs went round the bit file {format_number(runs.laps, 2)} times; intervals describe that file only."
        )
    elif runs.laps >= 0.5 and not runs.dependence_reason:
        found.append(f"the runs went round the generator's whole cycle {format_number(runs.laps, 2)} times.")
    return found


def _skew(sides: list[Side]) -> list[str]:
    skewed = [side for side in sides if side.is_skewed and np.isfinite(side.skewness)]
    if not skewed:
        return []
    names = join_words([f"{side.name} (skewness {format_number(side.skewness, 2)})" for side in skewed])
    return [f"Mean ± sd misleads for {names}: read the median and quartiles."]


def runs_dragging_the_mean(side: Side, rival: Side, sign: int) -> list[int]:
    """The fewest of a side's worst runs without which its mean would match its rival's, as indices, worst first.

    None if they are too many to be called a tail.
    """
    order = np.argsort(sign * side.values, kind="stable")
    with np.errstate(invalid="ignore", over="ignore"):
        means = np.cumsum(sign * side.values[order]) / np.arange(1, len(order) + 1)
    kept = int(np.count_nonzero(means <= sign * rival.mean_value))
    return order[kept:][::-1].tolist() if len(order) - kept <= TAIL * len(order) else []


def explain_disagreement(comparison: Comparison) -> str | None:
    """For two sides whose criteria point different ways."""
    pair = comparison.pairs[0]
    if not pair.criteria_disagree:
        return None
    leader = pair.leaders.get("mean")
    side = pair.other(leader) if leader else None
    if not (leader and side and (worst := runs_dragging_the_mean(side, leader, comparison.sign))):
        return "The criteria look at different parts of the same runs, and the two distributions cross."
    numbers = np.flatnonzero(~np.isnan(side.sample.values) & ~side.sample.is_repeat)[worst] + 1
    named = [str(number) for number in numbers[:6]] + ([f"{len(worst) - 6:,} more"] if len(worst) > 6 else [])
    rest = np.delete(side.values, worst)
    return (
        f"The mean of {side.name} is dragged by its worst {pluralise(len(worst), 'run')} "
        f"({format_percent(len(worst) / len(side))}: run {join_words(named)}). Without that tail it would be "
        f"{format_number(float(rest.mean()), 3)}, against {format_number(leader.mean_value, 3)} for {leader.name}. "
        "The other criteria do not care how far off a bad run is."
    )
