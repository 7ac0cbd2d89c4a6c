"""Birattari and Dorigo's A^N: N independent searches share one run's budget equally, and the best counts."""

from collections.abc import Callable

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.optimisers.optimiser import Outcome, RunInProgress
from swarmlens.optimisers.state import SOLVED, SPENT, STUCK
from swarmlens.running.setup import Setup


class RestartedRun:
    def __init__(self, setup: Setup, make: Callable[[Setup, int, Floats], RunInProgress], trace: Floats) -> None:
        """`make` begins a search from its share of the setup, its number from 0, and what is left of the trace."""
        self._setup, self._make, self._trace = setup, make, trace
        self._ended: Outcome | None = None  # of the searches before the present one, together
        self._number = self._spent = self._traced = 0
        self._search = self._begin()

    @property
    def evaluations(self) -> int:
        return self._spent + self._search.evaluations

    @property
    def traced(self) -> int:
        return self._traced + self._search.traced

    def _begin(self) -> RunInProgress:
        budget, restarts = self._setup.budget, self._setup.recipe.restarts
        share = budget * (self._number + 1) // restarts - budget * self._number // restarts
        return self._make(self._setup.share(self._spent, share), self._number, self._trace[self._traced :])

    def advance(self, moves: int, wanted: Callable[[], bool] = lambda: True) -> bool:
        while not self._search.advance(moves, wanted):
            moves, so_far = moves - self._search.evaluations, self.outcome()
            if so_far.status in (SOLVED, STUCK) or self._number + 1 == self._setup.recipe.restarts:
                return False
            self._ended, self._spent, self._traced = so_far, self.evaluations, self.traced
            self._number += 1
            self._search = self._begin()
            if moves <= 0:
                break
        return True

    def outcome(self) -> Outcome:
        now, before, spent, counts = self._search.outcome(), self._ended, self._spent, self._setup.checkpoints
        later = np.flatnonzero(counts > spent)
        curve = np.empty(len(counts))
        curve[later] = now.curve[np.arange(len(later)).clip(max=len(now.curve) - 1)]
        if before is None:
            return now._replace(curve=curve)
        curve[counts <= spent] = np.inf
        return Outcome(
            best=min(before.best, now.best),
            evaluations=spent + now.evaluations,
            first_hit=before.first_hit or (now.first_hit and spent + now.first_hit),
            draws=before.draws + now.draws,
            status=before.status if now.status == SPENT else now.status,  # so that one which ended early is told
            clamped=before.clamped + now.clamped,
            position=now.position if now.best < before.best else before.position,
            curve=np.minimum(before.curve, curve),
            hits=np.where(before.hits, before.hits, np.where(now.hits, spent + now.hits, 0)),
        )
