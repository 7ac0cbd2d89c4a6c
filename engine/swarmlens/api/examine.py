"""Examining optimisers, for scripts and the command line. It is a study like any other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from swarmlens.analysis.examining import conditions
from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.conditions import Design, Trial
from swarmlens.analysis.examining.sampling_bias import look
from swarmlens.api.arguments import GivenRecipe, read_recipe
from swarmlens.api.study import complete_with_progress, open_sweep
from swarmlens.base.errors import InputError, quote_value, warn_user
from swarmlens.base.files import require_safe_output, write_text
from swarmlens.display.reports import examination
from swarmlens.display.reports.examination import Result
from swarmlens.display.reports.formats import writer_for
from swarmlens.display.reports.formats.html import to_notebook_html
from swarmlens.display.reports.formats.plain_text import to_text
from swarmlens.problems import PROBLEMS
from swarmlens.recipes.fields import SETTINGS
from swarmlens.recipes.labels import phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import PROBLEM_SETTINGS
from swarmlens.recipes.request import (
    GivenOptimiser,
    Request,
    optimisers_by_name,
    resolve_optimiser,
    warn_of_unused_settings,
)
from swarmlens.running.placement import Placement
from swarmlens.running.threads import CORES
from swarmlens.studies.axes import CONDITION_AXIS
from swarmlens.studies.plan import Plan
from swarmlens.studies.study import Study
from swarmlens.studies.sweep import Sweep

TIMEOUT, CLAIM_RUNS = 15, 30


@dataclass(frozen=True, eq=False, repr=False)
class Examination:
    """What `examine` returns. Print it, or use `headline`, `to_dict` and `report`."""

    _results: dict[str, Result]  # by the user's names
    _rival: str

    @property
    def headline(self) -> str:
        return examination.summary(self._results)

    def to_dict(self) -> dict[str, Any]:
        """What `swarmlens examine --json` prints."""
        found = {name: examination.as_dict(name, each, (name, self._rival)) for name, each in self._results.items()}
        return next(iter(found.values())) if len(found) == 1 else {"headline": self.headline, "optimisers": found}

    def report(self, path: str | Path) -> None:
        """Write it as .html, .md or .tex."""
        require_safe_output(Path(path))
        write_text(Path(path), writer_for(Path(path))(examination.document(self._results)))

    def __repr__(self) -> str:
        return to_text(examination.document(self._results).blocks)

    def _repr_html_(self) -> str:
        return to_notebook_html(examination.document(self._results).blocks)


def examine(
    optimiser: GivenOptimiser | Sequence[GivenOptimiser] | Mapping[str, GivenOptimiser],
    against: GivenOptimiser | None = None,
    *,
    only: str | Iterable[str] | None = None,
    study: str | Path | None = None,
    recipe: GivenRecipe = None,
    bits_file: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    processes: int | None = None,
    timeout: float | None = None,
    **settings: Any,
) -> Examination:
    """Put an optimiser through the checks of its card, or try the claim that it beats the one it is `against`.

    A list or a dictionary of optimisers gives a table. The settings are those of `run`, and the rest those of `sweep`.
    """
    examiner = Examiner(
        settings, recipe, bits_file, only, None if against is None else optimisers_by_name([against]).popitem()
    )
    return examiner.run(
        optimisers_by_name(optimiser), study, workers=workers, scheduler=scheduler, processes=processes, timeout=timeout
    )


class _Subject(NamedTuple):
    titles: tuple[str, str]  # of A and B
    design: Design | Trial
    cells: dict[tuple[str, int], str]  # by condition and side, the name in the study


class Examiner:
    """What all optimisers of one examination share."""

    def __init__(
        self,
        settings: Mapping[str, Any],
        recipe: GivenRecipe,
        bits_file: str | Path | None,
        only: str | Iterable[str] | None,
        rival: tuple[str, GivenOptimiser] | None,
    ) -> None:
        known = conditions.CLAIM_KEYS if rival else CHECKS
        self._keys = [
            key.strip().replace("-", "_")
            for key in (only.split(",") if isinstance(only, str) else known if only is None else [*only] or [""])
        ]
        if unknown := [key for key in self._keys if key not in known]:
            raise InputError(f"There is no check called {quote_value(unknown[0])}, only {', '.join(known)}.")
        request = Request(settings, bits_file, read_recipe(recipe))
        self._attachments = request.attachments
        given = request.settings
        self._given, self._rival, self._settings = given, rival, _with_defaults(given, bool(rival))
        if not rival and given.keys() & {*PROBLEM_SETTINGS, "tolerance", "stop"} - {"dimension"}:
            warn_user(
                "On a card, the problem that you set is used only by the checks repeats, generator and word_size."
            )
        self._recipes: dict[str, Recipe] = {}  # by the cell's name
        self._parameters = SETTINGS["parameters"].validate(given.get("parameters")) or {}
        self._taken: set[str] = set()

    def _recipe(self, name: str, optimiser: GivenOptimiser, alone: bool) -> Recipe:
        """Beside others, it gets only those of the parameters that it has."""
        chosen = resolve_optimiser(optimiser, name)
        self._attachments = self._attachments.with_optimiser(chosen)
        own = chosen.recipe_settings
        if not callable(optimiser):
            own["optimiser_name"] = None if name == optimiser else name
        has = [parameter for parameter in self._parameters if chosen.has_parameter(parameter)]
        self._taken.update(has)
        parameters = self._parameters if alone else {each: self._parameters[each] for each in has}
        recipe = Request(self._settings | own | {"parameters": parameters}).recipe()
        self._attachments.for_recipe(recipe)
        return recipe

    def _subject(self, name: str, recipe: Recipe, rival: Recipe | None) -> _Subject:
        title = phrases(recipe)["optimiser"]
        design: Design | Trial
        if rival is None:
            if recipe.definition.target is None:
                raise InputError("A card measures errors, so its problem needs a target.")
            design, other = conditions.card_design(recipe, self._keys), ""
            recipes = {(condition, 0): each for condition, each in design.recipes.items()}
        else:
            design, other = conditions.claim_trial(recipe, rival, self._keys), phrases(rival)["optimiser"]
            recipes = {(condition, n): both[n] for condition, both in design.recipes.items() for n in (0, 1)}
        cells = {(condition, side): f"{'the rival' if side else name}: {condition}" for condition, side in recipes}
        self._recipes |= {cells[key]: each for key, each in recipes.items()}
        return _Subject((title, other + " again" * (other == title)), design, cells)

    def run(
        self,
        named: Mapping[str, GivenOptimiser | InputError],
        study: str | Path | None,
        keep: Callable[[Study], object] = id,
        **where: Any,
    ) -> Examination:
        """An error in place of an optimiser is why it could not be loaded. `keep` is given the finished study."""
        alone = len(named) == 1 and not self._rival
        rival = self._recipe(*self._rival, alone=False) if self._rival else None
        results, subjects, bases = dict[str, Result](), dict[str, _Subject](), [rival] if rival else []
        for name, optimiser in named.items():
            try:
                if isinstance(optimiser, InputError):
                    raise optimiser
                bases.append(self._recipe(name, optimiser, alone))
                subjects[name] = self._subject(name, bases[-1], rival)
            except InputError as why:
                if len(named) == 1 or isinstance(optimiser, str):
                    raise
                results[name] = str(why)
        if subjects and (unused := self._parameters.keys() - self._taken):
            raise InputError(f"None of the optimisers has the parameter {quote_value(min(unused))}.")
        if subjects:
            warn_of_unused_settings(self._given, bases)
            results |= self._study(subjects, study, _placement(bases, **where), keep)
        rival_name = self._rival[0] + " again" * (self._rival[0] in named) if self._rival else ""
        return Examination({name: results[name] for name in named}, rival_name)

    def _study(
        self,
        subjects: dict[str, _Subject],
        study: str | Path | None,
        placement: Placement,
        keep: Callable[[Study], object],
    ) -> dict[str, Result]:
        if not self._recipes:
            return {
                name: Card(each.titles[0], each.design, {})
                for name, each in subjects.items()
                if isinstance(each.design, Design)
            }
        with open_sweep(Plan.from_recipes(self._recipes), self._attachments, study, placement) as sweep:
            job, plan, looks = sweep.job, sweep.study.plan, dict[str, Any]()
            places = {str(cell.values[CONDITION_AXIS]): index for index, cell in enumerate(plan.cells)}
            job.continue_on_error = True

            def look_at_each() -> None:
                for name, subject in subjects.items():
                    index = places.get(subject.cells.get((conditions.AS_SET, 0), ""))
                    if index is not None and not job.batches[index].error:
                        looks[name] = job.try_out(look, index, 2 * TIMEOUT + sweep.seconds_left)

            complete_with_progress(sweep, then=look_at_each)
            keep(sweep.study)
            return self._results(subjects, sweep, places, looks)

    def _results(
        self, subjects: dict[str, _Subject], sweep: Sweep, places: dict[str, int], looks: dict[str, Any]
    ) -> dict[str, Result]:
        job = sweep.job
        results: dict[str, Result] = {}
        for name, (titles, design, cells) in subjects.items():
            runs = {key: sweep.study.runs(places[cell]) for key, cell in cells.items()}
            errors = {key[0]: error for key, cell in cells.items() if (error := job.batches[places[cell]].error)}
            failures = {condition: f"{str(error).removesuffix('.')}." for condition, error in errors.items()}
            if isinstance(design, Design):
                results[name] = Card(
                    titles[0], design, {key[0]: each for key, each in runs.items()}, failures, looks.get(name)
                )
            else:
                both = {condition: (runs[condition, 0], runs[condition, 1]) for condition in design.recipes}
                results[name] = Claim(titles, design, both, failures)
        return results


def _with_defaults(given: dict[str, Any], claim: bool) -> dict[str, Any]:
    """A claim on a problem that is named has that problem's own size, as `run` has."""
    if given.get("streams") == "chained":
        raise InputError("An examination cannot use chained streams: each run must stand alone.")
    if SETTINGS["runs"].validate(given.get("runs", 2)) < 2:
        raise InputError("An examination needs at least 2 runs a condition.")
    problem = PROBLEMS.get(given.get("problem", "sphere"))
    size = {"budget": conditions.DEFAULT_BUDGET} | (
        {"dimension": conditions.DEFAULT_DIMENSION} if problem and problem.is_scalable else {}
    )
    usual = {"problem": "sphere", "stop": "budget", "runs": CLAIM_RUNS if claim else conditions.DEFAULT_CARD_RUNS}
    if claim:
        return usual | ({} if "problem" in given else size) | given
    return usual | size | conditions.on_generic_sphere(given)


def _placement(recipes: list[Recipe], **where: Any) -> Placement:
    """Python code runs on processes, unless the user has said where."""
    python = any(recipe.chosen_optimiser.holds_gil or recipe.function for recipe in recipes)
    if python and not (where["workers"] or where["scheduler"]):
        where["processes"] = where["processes"] or CORES
    placement = Placement(**where)
    short = placement.processes and not any(recipe.function for recipe in recipes)
    return replace(placement, timeout=placement.timeout or (TIMEOUT if short else None))
