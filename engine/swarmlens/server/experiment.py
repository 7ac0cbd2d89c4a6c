"""Some recipes that run side by side while someone watches."""

import math
import threading
import time
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.results.runs import Runs
from swarmlens.running.batch import Batch
from swarmlens.running.scheduler import ThreadJob
from swarmlens.stats.sequential import runs_until_narrow

State = Literal["ready", "running", "paused", "stopped", "finished", "failed"]


class Experiment:
    """Makes the runs of some recipes in the background, and decides how many of them are on show.

    A recipe's goal is the number of runs that it is to get. The same share of each goal is always on show, so that a
    fast optimiser does not race ahead. The engine may be further on than the display. Call `refresh` to move the
    display forward.
    """

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], planned: bool = True) -> None:
        self.job = ThreadJob(batches, goals)
        self.planned = planned  # False if the number of runs was chosen after a look at them
        self.pace = 0.0  # the runs are spread over at least so many seconds, so that people can follow them
        self.width: float | None = None  # if set, end as soon as the first recipe's success band is this narrow
        self.share = Fraction(0)  # the share of the goals that is on show

        self._state: State = "ready"
        self._paced_share = 0.0  # the share that the pace allows by now
        self._last_refresh = 0.0
        self._cached_comparison: tuple[object, Comparison] | None = None  # with a key for the runs that it is of
        self._lock = threading.RLock()  # a page and its charts' feed refresh it from different threads

    @property
    def state(self) -> State:
        """What it is doing. An error after the visitor has pressed Stop does not count as a failure."""
        if self.job.error and self._state != "stopped":
            return "failed"
        return self._state

    @property
    def counts(self) -> list[int]:
        """How many runs of each recipe are on show. A recipe with a single run shows it as soon as it has finished."""
        return [
            math.floor(self.share * goal) if goal > 1 else min(batch.count, 1)
            for batch, goal in zip(self.job.batches, self.job.goals, strict=True)
        ]

    def start(self) -> None:
        """Begin making runs, or go on after a pause or a stop."""
        with self._lock:
            self._state = "running"
            self._last_refresh = time.monotonic()
            self.job.start()

    def pause(self) -> None:
        """Stop making runs because nobody is watching. Nothing is lost."""
        with self._lock:
            self.job.pause()
            if self._state == "running":
                self._state = "paused"

    def stop(self) -> None:
        """End at the runs that are on show, as the visitor has asked. Any that the engine made ahead play no part."""
        with self._lock:
            self.job.pause()
            if self._state in ("running", "paused"):
                self._state = "stopped"

    def discard(self) -> None:
        """Free the runs' memory. Streamlit may keep the experiment itself alive, through the callback of a button."""
        self.stop()
        self.job = ThreadJob([], [])
        self._cached_comparison = None

    def skip_to(self, runs: int) -> None:
        """Show the first so many runs without pacing them, because the visitor has seen them before."""
        self._paced_share = runs / self.job.goals[0]

    def refresh(self) -> None:
        """Put more of the finished runs on show, as far as the pace allows, and notice when all are there."""
        with self._lock:
            if self._state != "running":
                return
            self._advance_share()
            self._end_if_band_is_narrow()
            if self.share == 1:
                self._state = "finished"

    def _advance_share(self) -> None:
        """Raise the share on show to what all recipes have finished, or to what the pace allows if that is less."""
        now = time.monotonic()
        elapsed = now - self._last_refresh
        self._last_refresh = now

        batches_and_goals = zip(self.job.batches, self.job.goals, strict=True)
        available = min(Fraction(batch.count, goal) for batch, goal in batches_and_goals)
        if self.pace and available:  # the clock starts with the first results, and not while the engine compiles
            self._paced_share += elapsed / self.pace
            available = min(available, Fraction(self._paced_share))
        self.share = max(self.share, min(available, Fraction(1)))

    def _end_if_band_is_narrow(self) -> None:
        """If a `width` is set and has been reached, lower the goal to the runs that it took. That is exploratory."""
        if not self.width:
            return
        runs_needed = runs_until_narrow(self.runs()[0].successes, self.width)
        if runs_needed:
            self.job.pause()
            self.job.goals = [runs_needed]
            self.share = Fraction(1)
            self.planned = False

    def runs(self) -> list[Runs]:
        """Return each recipe's runs that are on show. They count as planned only once the experiment has finished."""
        with self._lock:
            planned = self.planned and self._state == "finished"
            counts = self.counts
        return [batch.runs(count, planned=planned) for batch, count in zip(self.job.batches, counts, strict=True)]

    def comparison(self) -> Comparison:
        """Compare the runs that are on show. While they stay the same, so does the object, with all it has computed."""
        with self._lock:
            key = (self.counts, self.planned, self._state == "finished")
            if self._cached_comparison is None or self._cached_comparison[0] != key:
                self._cached_comparison = (key, Comparison.from_runs(self.runs()))
            return self._cached_comparison[1]
