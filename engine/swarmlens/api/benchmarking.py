"""Optimisers on a suite of problems. It is a sweep like any other."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from swarmlens.api.gathering import Optimiser, by_names, plan_from
from swarmlens.api.running import announced, frame_of, tell_idle
from swarmlens.running.placement import Placement
from swarmlens.running.threads import CORES
from swarmlens.studies.study import Study
from swarmlens.studies.suites import suite_sweep
from swarmlens.studies.sweeping import Sweep

WORTH_PROCESSES = 2_000_000  # evaluations


def benchmark(
    optimisers: Optimiser | Sequence[Optimiser] | Mapping[str, Optimiser],
    suite: str | Mapping[str, Any] = "bbob",
    *,
    functions: Iterable[int] | str | None = None,
    dimensions: Iterable[int] | str | None = None,
    study: str | Path | None = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    processes: int | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run each optimiser on each problem of a suite, and return a frame with a row a run, for `compare`.

    The suite is `bbob`, `clerc`, or your own problems by name. Among the settings are `instances` and
    `budget_per_dimension`. With a `study` file, the same call resumes it, or adds optimisers, functions and dimensions.
    """
    given, axes = suite_sweep(suite, functions, dimensions, settings)
    with TemporaryDirectory() as folder:
        path = Path(study or Path(folder, "study"))
        vary = {"optimiser": by_names(optimisers), **axes}
        plan, attachments = plan_from(given, vary, None, bits_file, Study(path).plan if path.exists() else None)
        recipes = [cell.recipe for cell in plan.cells]
        tell_idle(given, recipes)
        in_python = sum(
            each.runs * each.budget for each in recipes if each.optimiser_code or each.definition.function is None
        )
        if in_python > WORTH_PROCESSES and CORES > 1 and not (workers or scheduler):
            processes = processes or CORES
        with closing(Sweep(path, plan, attachments, Placement(workers, processes, timeout, scheduler))) as sweep:
            with announced(sweep) as show:
                sweep.complete(show)
            return frame_of(sweep.study, plan)
