"""Who leads at which budget. The tests allow for looking at every pair of algorithms at every budget."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from swarmlens.base.arrays import Bools, Floats
from swarmlens.base.wording import format_number, join_words
from swarmlens.stats.estimates import ALPHA

_MOST_TOGETHER = 3


class LeadSpan(NamedTuple):
    leaders: tuple[int, ...]
    first: float
    last: float


class LeadByBudget(NamedTuple):
    spans: list[LeadSpan]
    sentence: str

    @classmethod
    def from_shares(
        cls, shares: Iterable[Sequence[Floats]], grid: Floats, names: Sequence[str], unit: str, some_go_on: bool
    ) -> "LeadByBudget":
        """The shares are by problem and algorithm, with a row a run and a column for each budget of the grid."""
        scores, most = _scores(shares)
        needed = scipy.stats.norm.isf(ALPHA / max(len(names) * (len(names) - 1) * len(grid), 2))
        fronts = [_front(scores[..., at] > needed) for at in range(len(grid))]
        spans = []
        for leaders, group in itertools.groupby(range(len(grid)), fronts.__getitem__):
            points = list(group)
            if leaders and (len(points) > 2 or points[-1] == len(grid) - 1):  # brief ones would crowd the sentence
                spans.append(LeadSpan(leaders, float(grid[points[0]]), float(grid[points[-1]])))
        if most <= needed:
            return cls(spans, "There are too few runs to tell who leads at which budget.")
        limit = f" Not all have runs beyond {_rounded(grid[-1])} {unit}, so no lead is sought there." * some_go_on
        return cls(spans, _sentence(spans, names, unit) + limit)


def _scores(shares: Iterable[Sequence[Floats]]) -> tuple[Floats, float]:
    """How many standard errors each algorithm is ahead of each other one at each budget, and the most there can be."""
    gap = shuffled = welch = freedom = np.zeros(())
    for problem in shares:
        runs = np.array([len(each) for each in problem], float)[:, None]
        mean, squares = (np.array([of(each, axis=0) for each in problem]) for of in (np.mean, np.var))
        difference, both = mean[:, None] - mean, runs[:, None] + runs
        share = 1 / runs[:, None] + 1 / runs
        total = (runs * squares)[:, None] + runs * squares + difference**2 / share
        own = squares / np.maximum(runs - 1, 1)
        gap, shuffled, welch = gap + difference, shuffled + total / (both - 1) * share, welch + own[:, None] + own
        freedom = freedom + both - 1
    return gap / np.sqrt(np.maximum(shuffled, welch) + 1e-18), float(np.sqrt(freedom.max()))


def _front(ahead: Bools) -> tuple[int, ...]:
    """The fewest algorithms that are each ahead of all the rest."""
    order = np.argsort(-ahead.sum(axis=1), kind="stable")
    for size in range(1, min(_MOST_TOGETHER, len(order) - 1) + 1):
        if ahead[np.ix_(order[:size], order[size:])].all():
            return tuple(sorted(order[:size].tolist()))
    return ()


def _rounded(budget: float) -> str:
    return format_number(float(f"{budget:.3g}"))


def _sentence(spans: list[LeadSpan], names: Sequence[str], unit: str) -> str:
    def said(span: LeadSpan) -> str:
        who = join_words([names[each] for each in span.leaders]) + (" leads" if len(span.leaders) == 1 else " lead")
        first, last = _rounded(span.first), _rounded(span.last)
        return f"{who} at {last}" if first == last else f"{who} from {first} to {last}"

    if not spans:
        return "No algorithm is clearly ahead of all others at any budget."
    changes = any(not {*a.leaders} & {*b.leaders} for a, b in itertools.combinations(spans, 2))
    opening = "The lead changes with the budget." if changes else "No change of the lead is established."
    return f"{opening} In {unit}, {', then '.join(map(said, spans))}."
