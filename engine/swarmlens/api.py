"""Running a recipe to its end, for scripts and the command line."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from swarmlens import tables
from swarmlens.errors import InputError, quoted
from swarmlens.files import read_bytes
from swarmlens.randomness.bits import Bits, load_bits
from swarmlens.recipe import Recipe, implied_defaults
from swarmlens.results import Runs
from swarmlens.runner import Batch, Job
from swarmlens.settings import Setting
from swarmlens.stats.sequential import first_narrow

WORKERS = Setting("Workers", "Threads to run on: one a core unless set.", "integer", 1, 256, unset="default",
                  noun="number of workers")  # fmt: skip
WIDTH = Setting("Band width", "Stop once the 95 % band of the success rate is this narrow: 0.1 is 10 points.",
                "number", 0.001, 1, unset="default")  # fmt: skip
DEFAULT_CAP = 10_000  # runs, when they go on until the band is narrow


def run(
    problem: str | None = None,
    *,
    recipe: Recipe | Mapping[str, Any] | str | Path | None = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    until_width: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run an optimiser many times, and return a frame with a row a run.

    Settings are those of `Recipe`. They override `recipe`, which is a `Recipe`, its file, or the `attrs["recipe"]` of
    an earlier frame. With `until_width`, `runs` is only a cap.
    """
    work = Work({"problem": problem, **settings}, recipe, bits_file, workers, until_width)
    work.complete()
    return tables.to_frame(work.runs())


class Work:
    """A request that has been checked. Making one compiles and runs nothing."""

    def __init__(
        self, settings: Mapping[str, Any], recipe: object, bits_file: str | Path | None, workers: object, width: object
    ) -> None:
        self.width: float | None = WIDTH.check(width)
        bits = None if bits_file is None else load_bits(bits_file)
        cap = {"runs": DEFAULT_CAP} if self.width and recipe is None else {}
        self.recipe = _combine(_stored(recipe), cap | dict(settings), bits)
        self.converged_at: int | None = None
        self._batch = Batch(self.recipe, bits)
        self._job = Job([self._batch], [self.recipe.runs], WORKERS.check(workers))

    def complete(self, progress: Callable[[int], object] = lambda count: None) -> None:
        job, checked, idle = self._job, 0, False
        job.start()
        try:
            while not idle and not self.converged_at:
                idle = job.wait(0.1)
                if self.width:
                    successes = self._batch.runs(planned=False).successes
                    self.converged_at, checked = first_narrow(successes, self.width, after=checked), len(successes)
                progress(self.converged_at or self._batch.count)
        finally:
            job.pause()
        if job.error and not self.converged_at:
            raise job.error

    def runs(self) -> Runs:
        """What there is so far."""
        return self._batch.runs(self.converged_at, planned=self._job.done and not self.width)


def _stored(recipe: object) -> Recipe | None:
    if recipe is None or isinstance(recipe, Recipe):
        return recipe
    if isinstance(recipe, str | Path):
        return tables.read_recipe(read_bytes(recipe, "recipe", tables.MAX_BYTES))
    if isinstance(recipe, Mapping):
        return Recipe.from_dict(dict(recipe))
    raise InputError(f"The recipe must be a Recipe, a dictionary or a file's path, not {quoted(recipe)}.")


def _combine(stored: Recipe | None, changes: dict[str, Any], bits: Bits | None) -> Recipe:
    """A stored recipe with changes. Another problem or generator brings its own defaults."""
    settings = stored.settings() if stored else {}
    if changes.get("problem") is None:
        changes.pop("problem", None)
    if stored and changes.get("problem", stored.problem) != stored.problem:
        implied = implied_defaults(settings)
        settings |= {name: None for name in ("budget", "tolerance") if settings[name] == implied[name]}
    if stored and changes.get("rng", stored.rng) != stored.rng:
        settings |= {"q_bits": None, "bits_sha256": None}
    settings |= changes
    if bits and not settings.get("bits_sha256"):
        settings["bits_sha256"] = bits.sha256
    return Recipe.from_settings(settings)
