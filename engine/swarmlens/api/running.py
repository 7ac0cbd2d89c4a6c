"""Running a recipe to its end, for scripts and the command line."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from swarmlens.analysis.looks import Looks
from swarmlens.base.errors import InputError, caution, quoted
from swarmlens.base.settings import Setting, flag
from swarmlens.problems.naming import identity
from swarmlens.problems.python_function import PythonFunction
from swarmlens.randomness.bits import load_bits
from swarmlens.readers import inputs
from swarmlens.recipes.attachments import Attachments, PythonOptimiser
from swarmlens.recipes.recipe import Recipe, Stored, changed_settings, checked
from swarmlens.recipes.relevance import TASK_SETTINGS
from swarmlens.results import frames
from swarmlens.results.runs import REMARKS, Runs, changed_since
from swarmlens.running.python_optimiser import CountedProblem
from swarmlens.running.run import Task
from swarmlens.running.scheduler import Batch, Job, stuck
from swarmlens.stats.sequential import first_narrow
from swarmlens.studies import export
from swarmlens.studies.plan import Plan, axis_name
from swarmlens.studies.study import Study
from swarmlens.studies.sweeping import Sweep

WORKERS = Setting("Workers", "Threads to run on: one a core unless set.", "integer", 1, 256, unset="default",
                  noun="number of workers")  # fmt: skip
WIDTH = Setting("Band width", "Stop once the 95 % band of the success rate is this narrow: 0.1 is 10 points.",
                "number", 0.001, 1, unset="default")  # fmt: skip
GivenRecipe = Recipe | Mapping[str, Any] | str | Path | None
DEFAULT_CAP = 10_000  # runs, when they go on until the band is narrow


def run(
    problem: str | Callable[..., float] | None = None,
    *,
    recipe: GivenRecipe = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    until_width: float | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run an optimiser many times, and return a frame with a row a run.

    `problem` and `optimiser` are names or your own functions. Settings are those of `Recipe`. They override `recipe`,
    which is a `Recipe`, its file, or the `attrs["recipe"]` of an earlier frame. With `until_width`, `runs` is a cap.
    """
    work = Work({"problem": problem, **settings}, recipe, bits_file, workers, until_width)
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
    **settings: Any,
) -> pd.DataFrame:
    """Run every combination of the values in `vary`, and return a frame with a row a run and a column an axis.

    With a `study` file, the same call resumes or extends the sweep. The other arguments are those of `run`.
    """
    with TemporaryDirectory() as folder:
        path = Path(study or Path(folder, "study"))
        begun = begin_sweep({"problem": problem, **settings}, vary, path, recipe, bits_file, workers, scheduler)
        begun.complete()
        _tell(begun.study.summaries())
        return pd.concat(export.frames(begun.study), ignore_index=True)


def _tell(all_runs: list[Runs]) -> None:
    for remark in sorted({remark for runs in all_runs for remark in runs.remarks}):
        caution(f"{REMARKS[remark][0].upper()}{REMARKS[remark][1:]}")


def begin_sweep(
    settings: Mapping[str, Any],
    vary: Mapping[str, Any],
    path: Path,
    recipe: GivenRecipe,
    bits_file: str | Path | None,
    workers: object,
    scheduler: str | None,
) -> Sweep:
    given, axes, stored = dict(settings), dict(vary), found.recipe if (found := stored_recipe(recipe)) else None
    if both := [name for name in map(axis_name, axes) if given.get(name) is not None]:
        raise InputError(f"The setting {flag(both[0])} is both fixed and varied.")
    for name in ("problem", "optimiser"):
        values = axes.get(name)
        if isinstance(values, list | tuple) and (own := [value for value in values if callable(value)]):
            if len(own) > 1:
                raise InputError(
                    f"A sweep can hold one {name} written in Python: sweep each, then compare the results."
                )
            given[name], axes[name] = own[0], ["python" if callable(value) else value for value in values]
    if path.exists() and not stored:
        given.setdefault("runs", Study(path).plan.runs)
    changes, attachments = gather(given, bits_file, stored)
    plan = Plan.of((changed_settings(stored) if stored else {}) | changes, axes)
    return Sweep(path, plan, attachments, WORKERS.check(workers), scheduler)


def problem(problem: str | Callable[..., float] | None = None, **settings: Any) -> CountedProblem:
    """A problem to call like a function. It raises `RunOver` once its budget is spent."""
    changes, attachments = gather({"problem": problem, "stop": "budget", **settings}, None)
    task = {name: value for name, value in checked(changes).items() if name in TASK_SETTINGS}
    return CountedProblem(Task(Recipe(**task, optimiser="python", optimiser_code="the caller"), attachments))


def gather(
    settings: Mapping[str, Any], bits_file: str | Path | None, stored: Recipe | None = None
) -> tuple[dict[str, Any], Attachments]:
    """Settings as a recipe spells them, and the files and functions among them, which it only names."""
    changes = {name: value for name, value in settings.items() if name != "problem" or value is not None}
    function, optimiser = changes.get("problem"), changes.get("optimiser")
    attachments = Attachments(
        None if bits_file is None else load_bits(bits_file),
        PythonFunction(function) if callable(function) else None,
        PythonOptimiser(optimiser, identity(optimiser)) if callable(optimiser) else None,
    )
    changes |= {name: "python" for name in ("problem", "optimiser") if callable(changes.get(name))}
    if changes.get("formula"):
        changes.setdefault("problem", "formula")
    if changes.get("numbers") is not None or changes.get("list_length"):
        changes.setdefault("rng", "list")
    # What a stored recipe names stays, so that a supply which differs is refused and does not take its place.
    named = {name: value for name, value in attachments.names().items() if not getattr(stored, name, None)}
    return changes | named, attachments


class Work:
    """A request that has been checked. Making one compiles and runs nothing."""

    def __init__(
        self,
        settings: Mapping[str, Any],
        recipe: GivenRecipe,
        bits_file: str | Path | None,
        workers: object,
        width: object,
    ) -> None:
        self.width: float | None = WIDTH.check(width)
        stored, planned, origin = stored_recipe(recipe) or (None, True, "")
        changes, self.attachments = gather(settings, bits_file, stored)
        cap = {"runs": DEFAULT_CAP} if self.width else {}
        self.recipe = stored.replace(**changes) if stored else Recipe.from_settings(cap | changes)
        looks = Looks()
        looks.picked([stored] if stored and not planned else [])
        self._planned = not self.width and looks.planned([self.recipe])
        if self.width and self.recipe.goal is None:
            raise InputError("Running until the success rate has converged needs a target or a threshold.")
        if changed := changed_since(origin):
            caution(f"The recipe's runs were made with {changed}. Their last digits, and so their course, may differ.")
        self.converged_at: int | None = None
        self._batch = Batch(self.recipe, self.attachments)
        self._job = Job([self._batch], [self.recipe.runs], WORKERS.check(workers))

    def complete(self, progress: Callable[[int], object] = lambda count: None) -> None:
        checked = 0

        def watch() -> None:
            nonlocal checked
            if self.width and not self.converged_at:
                successes = self._batch.runs(planned=False).successes
                self.converged_at, checked = first_narrow(successes, self.width, after=checked), len(successes)
                self._job.goals[0] = self.converged_at or self.recipe.runs
            progress(self._job.finished_runs)

        self._job.complete(watch)
        if self.recipe.numbers and self.runs().ending(0) == "stuck":
            raise stuck(self.recipe, 1)

    def runs(self) -> Runs:
        """What there is so far."""
        return self._batch.runs(self.converged_at, planned=self._job.done and self._planned)


def stored_recipe(recipe: object) -> Stored | None:
    if recipe is None or isinstance(recipe, Recipe):
        return Stored(recipe) if recipe else None
    if isinstance(recipe, str | Path):
        return inputs.load_recipe(Path(recipe))
    if isinstance(recipe, Mapping):
        return Stored.from_dict(dict(recipe))
    raise InputError(f"The recipe must be a Recipe, a dictionary or a file's path, not {quoted(recipe)}.")
