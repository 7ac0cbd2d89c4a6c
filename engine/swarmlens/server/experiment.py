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
    """It shows the same share of each recipe's runs, and remembers whether their number was chosen after a look."""

    def __init__(self, batches: Sequence[Batch], goals: Sequence[int], planned: bool = True) -> None:
        self.job = ThreadJob(batches, goals)
        self.planned = planned
        self.pace = 0.0  # the least number of seconds over which the runs are shown
        self.width: float | None = None  # of the first recipe's success band, at which to end early
        self.share = Fraction(0)  # of the goals, shown so far
        self._state: State = "ready"
        self._allowed = 0.0  # the share that the pace allows
        self._clock = 0.0
        self._compared: tuple[object, Comparison] | None = None
        self._lock = threading.RLock()  # a page and its charts' feed both refresh

    @property
    def state(self) -> State:
        return "failed" if self.job.error and self._state != "stopped" else self._state

    @property
    def counts(self) -> list[int]:
        pairs = zip(self.job.batches, self.job.goals, strict=True)
        return [math.floor(self.share * goal) if goal > 1 else min(batch.count, 1) for batch, goal in pairs]

    def start(self) -> None:
        with self._lock:
            self._state, self._clock = "running", time.monotonic()
            self.job.start()

    def pause(self) -> None:
        with self._lock:
            self.job.pause()
            self._state = "paused" if self._state == "running" else self._state

    def stop(self) -> None:
        """End at the runs shown. Those that had run ahead of the display play no part."""
        with self._lock:
            self.job.pause()
            self._state = "stopped" if self._state in ("running", "paused") else self._state

    def discard(self) -> None:
        """Let go of the runs, though a button that nobody can press any more still holds the experiment."""
        self.stop()
        self.job, self._compared = ThreadJob([], []), None

    def skip_to(self, runs: int) -> None:
        """So many have been shown before, and are not spread over the pace again."""
        self._allowed = runs / self.job.goals[0]

    def refresh(self) -> None:
        """Take in the runs that have finished, as far as the pace allows."""
        with self._lock:
            if self._state == "running":
                self._take_in()

    def _take_in(self) -> None:
        before, self._clock = self._clock, time.monotonic()
        ready = min(Fraction(batch.count, goal) for batch, goal in zip(self.job.batches, self.job.goals, strict=True))
        self._allowed = self._allowed + (self._clock - before) / self.pace if self.pace and ready else self._allowed
        self.share = max(self.share, min(ready, Fraction(self._allowed) if self.pace else ready, Fraction(1)))
        if self.width and (enough := runs_until_narrow(self.runs()[0].successes, self.width)):
            self.job.pause()
            self.job.goals, self.share, self.planned = [enough], Fraction(1), False
        if self.share == 1:
            self._state = "finished"

    def runs(self) -> list[Runs]:
        with self._lock:
            planned, counts = self.planned and self._state == "finished", self.counts
        return [batch.runs(count, planned=planned) for batch, count in zip(self.job.batches, counts, strict=True)]

    def comparison(self) -> Comparison:
        """Of the runs shown. It is kept while they stay the same, with all that it has worked out."""
        with self._lock:
            shown = (self.counts, self.planned, self._state == "finished")
            if self._compared is None or self._compared[0] != shown:
                self._compared = shown, Comparison.from_runs(self.runs())
            return self._compared[1]
