"""Running a recipe to its end, for scripts and the command line."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from swarmlens.analysis.checks import unused_generator
from swarmlens.analysis.looks import Looks
from swarmlens.api.gathering import GivenRecipe, gather, plan_from, recipe_from, stored_recipe
from swarmlens.base.errors import InputError, caution
from swarmlens.base.progress import progress
from swarmlens.base.settings import Setting, flag
from swarmlens.base.wording import count, duration
from swarmlens.optimisers import PARAMETERS
from swarmlens.problems.naming import called
from swarmlens.recipes.recipe import DEFAULTS, SETTINGS, Recipe, checked
from swarmlens.recipes.relevance import KERNEL_SETTINGS, TASK_SETTINGS, idle_settings
from swarmlens.results import frames
from swarmlens.results.runs import REMARKS, Runs, changed_since
from swarmlens.running.counting import CountedProblem
from swarmlens.running.placement import Placement
from swarmlens.running.run import Task
from swarmlens.running.scheduler import Batch, stuck
from swarmlens.stats.sequential import first_narrow
from swarmlens.studies import export
from swarmlens.studies.axes import PARAMETER
from swarmlens.studies.plan import Plan
from swarmlens.studies.schema import spell_plan
from swarmlens.studies.study import Study
from swarmlens.studies.sweeping import Sweep

WIDTH = Setting("Band width", "Stop once the 95 % band of the success rate is this narrow: 0.1 is 10 points.",
                "number", 0.001, 1, unset="default")  # fmt: skip
DEFAULT_CAP = 10_000  # runs, when they go on until the band is narrow


def run(
    problem: str | Callable[..., float] | None = None,
    *,
    recipe: GivenRecipe = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    until_width: float | None = None,
    processes: int | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run an optimiser many times, and return a frame with a row a run.

    `problem` and `optimiser` are names or your own functions. Settings are those of `Recipe`. They override `recipe`,
    which is a `Recipe`, its file, or the `attrs["recipe"]` of an earlier frame. With `until_width`, `runs` is a cap.
    """
    work = Work(
        {"problem": problem, **settings}, recipe, bits_file, Placement(workers, processes, timeout), until_width
    )
    work.complete()
    _tell([work.runs()])
    return frames.to_frame(work.runs())


def sweep(
    problem: str | Callable[..., float] | None = None,
    *,
    vary: Mapping[str, Any],
    study: str | Path | None = None,
    recipe: GivenRecipe = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    processes: int | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run every combination of the values in `vary`, and return a frame with a row a run and a column an axis.

    With a `study` file, the same call resumes or extends the sweep. The other arguments are those of `run`.
    """
    with TemporaryDirectory() as folder:
        path = Path(study or Path(folder, "study"))
        placement = Placement(workers, processes, timeout, scheduler)
        begun = begin_sweep({"problem": problem, **settings}, vary, path, recipe, bits_file, placement)
        begun.complete()
        frame = frame_of(begun.study)
    return frame.rename(columns={PARAMETER + name: name for name in vary if name not in frame.columns})


@contextmanager
def announced(sweep: Sweep) -> Iterator[Callable[[int], object]]:
    """Says how long it will take, and yields what shows its progress."""
    total, done = sweep.study.plan.total, sweep.job.finished_runs
    if done < total:
        left = f"{count(total - done, 'run')} to make, which should take up to {duration(sweep.seconds_left)}."
        print(left, file=sys.stderr, flush=True)
    with progress(total, done=done) as show:
        yield show


def frame_of(study: Study, asked: Plan | None = None) -> pd.DataFrame:
    """Of all cells, or of those asked for. It keeps the plan, from which `compare` draws the heat map."""
    _tell(study.summaries())
    plan = replace(study.plan, axes=asked.axes) if asked else study.plan
    kept = {cell.key for cell in plan.cells}
    frames = compress(export.frames(study), (cell.key in kept for cell in study.cells))
    frame = pd.concat(frames, ignore_index=True)
    frame.attrs["plan"] = spell_plan(plan)
    return frame


def begin_sweep(
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
    path: Path,
    recipe: GivenRecipe,
    bits_file: str | Path | None,
    placement: Placement,
) -> Sweep:
    plan, attachments = plan_from(settings, vary, recipe, bits_file, Study(path).plan if path.exists() else None)
    tell_idle(settings, [cell.recipe for cell in plan.cells])
    for optimiser in attachments.optimisers if "optimiser" in plan.axes else ():
        own = {name.lower(): name for name in optimiser.keywords or ()}
        for name in (name for name in KERNEL_SETTINGS if name in plan.axes or name in plan.base):
            if name in own or name not in PARAMETERS:
                hint = f" Its parameter is the axis {PARAMETER}{own.get(name)}." * (name in own)
                caution(
                    f"The setting {flag(name)} reaches only our optimisers, and not {called(optimiser.name)}.{hint}"
                )
    return Sweep(path, plan, attachments, placement)


def tell_idle(settings: Mapping[str, Any], recipes: list[Recipe]) -> None:
    """Of settings that were asked for, but belong to other optimisers than these."""
    idle = [idle_settings(recipe.settings()) for recipe in recipes]
    for name in (
        name for name in KERNEL_SETTINGS if SETTINGS[name].check(settings.get(name, DEFAULTS[name])) != DEFAULTS[name]
    ):
        if all("optimiser" in each.get(name, "") for each in idle):
            own = " Its own go in parameters, or --set." * bool(recipes[0].optimiser_code and name in PARAMETERS)
            caution(f"The setting {flag(name)} has no effect {idle[0][name]}.{own}")


def _tell(all_runs: list[Runs]) -> None:
    for remark in sorted({remark for runs in all_runs for remark in runs.remarks}):
        caution(f"{REMARKS[remark][0].upper()}{REMARKS[remark][1:]}")
    if idle := next(
        (runs for runs in all_runs if runs.recipe.optimiser_code and len(runs) and not runs.table["evaluations"].any()),
        None,
    ):
        caution(f"The optimiser {called(str(idle.recipe.optimiser_code))} never called the problem.")
    for told in dict.fromkeys(filter(None, map(unused_generator, all_runs))):
        caution(told)


def problem(problem: str | Callable[..., float] | None = None, **settings: Any) -> CountedProblem:
    """A problem to call like a function. It raises `RunOver` once its budget is spent."""
    changes, attachments = gather({"problem": problem, "stop": "budget", **settings}, None)
    task = {name: value for name, value in checked(changes).items() if name in TASK_SETTINGS}
    return CountedProblem(Task(Recipe(**task, optimiser="python", optimiser_code="the caller"), attachments))


class Work:
    """A request that has been checked. Making one compiles and runs nothing."""

    def __init__(
        self,
        settings: Mapping[str, Any],
        recipe: GivenRecipe,
        bits_file: str | Path | None,
        placement: Placement,
        width: object,
    ) -> None:
        self.width: float | None = WIDTH.check(width)
        stored, planned, origin = stored_recipe(recipe) or (None, True, "")
        changes, self.attachments = gather(settings, bits_file, stored)
        cap = {"runs": DEFAULT_CAP} if self.width else {}
        self.recipe = recipe_from(changes if stored else cap | changes, stored)
        tell_idle(settings, [self.recipe])
        looks = Looks()
        looks.picked([stored] if stored and not planned else [])
        self._planned = not self.width and looks.planned([self.recipe])
        if self.width and self.recipe.goal is None:
            raise InputError("Running until the success rate has converged needs a target or a threshold.")
        if changed := changed_since(origin):
            caution(f"The recipe's runs were made with {changed}. Their last digits, and so their course, may differ.")
        self.converged_at: int | None = None
        self._batch = Batch(self.recipe, self.attachments)
        self._placement = placement

    def complete(self, progress: Callable[[int], object] = lambda count: None) -> None:
        checked = 0

        def watch() -> None:
            nonlocal checked
            if self.width and not self.converged_at:
                successes = self._batch.runs(planned=False).successes
                self.converged_at, checked = first_narrow(successes, self.width, after=checked), len(successes)
                job.goals[0] = self.converged_at or self.recipe.runs
            progress(job.finished_runs)

        with closing(self._placement.job([self._batch], [self.recipe.runs])) as job:
            job.complete(watch)
        if self.recipe.numbers and not self.recipe.optimiser_code and self.runs().ending(0) == "stuck":
            raise stuck(self.recipe, 1)

    def runs(self) -> Runs:
        """What there is so far."""
        return self._batch.runs(self.converged_at, planned=self._batch.count >= self.recipe.runs and self._planned)
