"""How outside runs got to their results, where their files say so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from swarmlens.base.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class ConvergenceCurves:
    steps: list[Floats]  # of each run, rising
    values: list[Floats]  # its best so far at each
    steps_are_evaluations: bool  # or else the steps are generations, checkpoints or the like
    evaluations_spent: Floats | None = None  # each run's evaluations

    @classmethod
    def concatenate(cls, parts: Sequence["ConvergenceCurves | None"]) -> "ConvergenceCurves | None":
        """None unless all runs have one, in the same unit."""
        known = [part for part in parts if part]
        if (
            len(known) < len(parts)
            or len({(part.steps_are_evaluations, part.evaluations_spent is None) for part in known}) > 1
        ):
            return None
        spent = [part.evaluations_spent for part in known if part.evaluations_spent is not None]
        steps, values = ([run for part in known for run in getattr(part, name)] for name in ("steps", "values"))
        return cls(steps, values, known[0].steps_are_evaluations, np.concatenate(spent) if spent else None)

    def select_runs(self, runs: Sequence[int]) -> "ConvergenceCurves":
        steps, values = ([each[run] for run in runs] for each in (self.steps, self.values))
        return ConvergenceCurves(
            steps,
            values,
            self.steps_are_evaluations,
            None if self.evaluations_spent is None else self.evaluations_spent[list(runs)],
        )

    def measured_from(self, origin: float) -> "ConvergenceCurves":
        return replace(self, values=[run - origin for run in self.values])

    @property
    def is_repeat(self) -> Bools:
        """The runs whose whole curve repeats an earlier one's. Honest runs that never move are alike too."""
        first: dict[bytes, int] = {}
        keys = (steps.tobytes() + values.tobytes() for steps, values in zip(self.steps, self.values, strict=True))
        again = [first.setdefault(key, run) != run for run, key in enumerate(keys)]
        return np.array(again, bool) & [len(values) > 1 and values[0] != values[-1] for values in self.values]

    def values_at(self, grid: Floats) -> Floats:
        """A row a run. It has no value before its first step, and keeps its last."""
        runs = zip(self.steps, self.values, strict=True)
        return np.array([np.append(np.nan, values)[np.searchsorted(steps, grid, "right")] for steps, values in runs])

    def first_hits(self, levels: Floats, sign: int) -> Floats:
        """A row a run: the step at which it first reached each level, or 0."""
        found = np.zeros((len(self.steps), len(levels)))
        for row, steps, values in zip(found, self.steps, self.values, strict=True):
            best = np.minimum.accumulate(np.nan_to_num(sign * values, nan=np.inf))
            row[:] = np.append(np.maximum(steps, 1), 0)[np.searchsorted(-best, -sign * levels)]
        return found
