"""The convergence curves of runs that were read from a user's files: how the best value of each run improved.

A *step* is a place on a curve's horizontal axis. It counts evaluations, generations, or whatever else the file counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from swarmlens.base.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class ConvergenceCurves:
    """One curve for each run. Runs may have different steps, and different numbers of them."""

    steps: list[Floats]  # for each run, its steps in rising order
    values: list[Floats]  # for each run, its best value so far at each of those steps
    steps_are_evaluations: bool  # if not, they are generations, checkpoints or the like
    evaluations_spent: Floats | None = None  # how many evaluations each run made in all, if that is known

    @classmethod
    def concatenate(cls, parts: Sequence["ConvergenceCurves | None"]) -> "ConvergenceCurves | None":
        """Put the runs of all parts together. Return None if a part has no curves, or if they count differently."""
        present = [part for part in parts if part is not None]
        ways_of_counting = {(part.steps_are_evaluations, part.evaluations_spent is None) for part in present}
        if len(present) < len(parts) or len(ways_of_counting) > 1:
            return None
        spent = [part.evaluations_spent for part in present if part.evaluations_spent is not None]
        return cls(
            steps=[steps for part in present for steps in part.steps],
            values=[values for part in present for values in part.values],
            steps_are_evaluations=present[0].steps_are_evaluations,
            evaluations_spent=np.concatenate(spent) if spent else None,
        )

    def select_runs(self, runs: Sequence[int]) -> "ConvergenceCurves":
        """Return the curves of the runs at these indices."""
        return replace(
            self,
            steps=[self.steps[run] for run in runs],
            values=[self.values[run] for run in runs],
            evaluations_spent=None if self.evaluations_spent is None else self.evaluations_spent[list(runs)],
        )

    def measured_from(self, origin: float) -> "ConvergenceCurves":
        """Return these curves with `origin` subtracted from every value."""
        return replace(self, values=[values - origin for values in self.values])

    @property
    def is_repeat(self) -> Bools:
        """For each run, whether its whole curve is that of an earlier run.

        A level curve is never a repeat, because independent runs that never improve are alike too.
        """
        seen: set[bytes] = set()
        is_repeat = []
        for steps, values in zip(self.steps, self.values, strict=True):
            curve = steps.tobytes() + values.tobytes()
            has_moved = len(values) > 1 and values[0] != values[-1]
            is_repeat.append(has_moved and curve in seen)
            seen.add(curve)
        return np.array(is_repeat, bool)

    def values_at(self, grid: Floats) -> Floats:
        """Return each run's value at each step of `grid`, with a row for each run.

        A run has NaN before its first step, and keeps its last value after its last step.
        """
        rows = []
        for steps, values in zip(self.steps, self.values, strict=True):
            steps_passed = np.searchsorted(steps, grid, "right")
            nan_then_values = np.append(np.nan, values)
            rows.append(nan_then_values[steps_passed])
        return np.array(rows)

    def first_hits(self, levels: Floats, sign: int) -> Floats:
        """Return the step at which each run first reached each level, with a row for each run. 0 stands for never.

        `sign` is 1 if lower values are better, and −1 if higher ones are.
        """
        hits = np.zeros((len(self.steps), len(levels)))
        for run, (steps, values) in enumerate(zip(self.steps, self.values, strict=True)):
            lowest_cost = np.minimum.accumulate(np.nan_to_num(sign * values, nan=np.inf))
            # Negated, the costs rise, as a search needs. A level that is never reached gets the index past the end.
            first_index = np.searchsorted(-lowest_cost, -sign * levels)
            steps_then_never = np.append(np.maximum(steps, 1), 0)  # a hit at step 0 must not read as "never"
            hits[run] = steps_then_never[first_index]
        return hits
