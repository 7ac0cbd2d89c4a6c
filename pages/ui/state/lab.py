"""The Lab's A and B, which other pages read and set too."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import streamlit as st

from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.readers.own_runs import read_recipe
from swarmlens.recipes.fields import DEFAULTS, MAX_RUNS
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.seeds import confirmation_recipes, fresh_seeds
from swarmlens.recipes.stored import format_recipes, parse_recipes
from swarmlens.server import offered
from swarmlens.server.experiment import Experiment
from swarmlens.teaching.presets import LAB_PRESETS
from ui.controls.form import Form, Values, choice_field, link_of
from ui.controls.recipes import SEARCH_SETTINGS, SHARED_SETTINGS, SIDE_PREFIXES, recipe_fields, recipe_of
from ui.visitor.session import session

PACE_LABELS = {0: "full speed", 5: "5 seconds", 15: "15 seconds", 30: "30 seconds", 60: "a minute"}
FIELDS = {
    **recipe_fields(SHARED_SETTINGS, problem="rosenbrock"),
    **recipe_fields(SEARCH_SETTINGS, "a.", seed=1),
    **recipe_fields(SEARCH_SETTINGS, "b.", seed=2),
    "pace": (Setting("Pace", "Spread the runs over this long, to talk over them.", "integer", 0, 600), 0),
    "upto": (Setting("Runs shown", "A count chosen after a look.", "integer", 1, MAX_RUNS, unset="none"), None),
    "preset": (Setting("Preset", "Experiments worth seeing.", "choice", unset="your own",
                       choices={name: preset.label for name, preset in LAB_PRESETS.items()}), None),
    "view": choice_field("Swarms on", "", flat="Flat", problem="This problem"),
}  # fmt: skip
RECIPES_FIELD = (Setting("Recipes", "The settings of each side.", "text", 0, 100_000, unset="none"), None)  # as a field
COUNT_FIELD = choice_field("Number of runs", "Tests hold only for a number of runs that was fixed before anyone looked.",
               planned="fixed beforehand", explored="chosen after a look")  # fmt: skip
FIRST_PRESET = "3-bits"
KEPT_SEEDS = 6


@lru_cache(64)
def values_of(a: Recipe, b: Recipe) -> Mapping[str, Any]:
    """The Lab's fields for two recipes with one task."""
    typed = {
        prefix: DEFAULTS | changed_settings(recipe) | {"optimiser": offered.value_of(recipe)}
        for prefix, recipe in zip(SIDE_PREFIXES.values(), (a, b), strict=True)
    }
    return {name: typed["a."][name] for name in SHARED_SETTINGS} | {
        side + name: typed[side][name] for side in typed for name in SEARCH_SETTINGS
    }


def open_in_lab(a: Recipe, b: Recipe) -> None:
    """Two recipes that were picked by their results, so the Lab treats their runs as exploratory."""
    if any(getattr(a, name) != getattr(b, name) for name in SHARED_SETTINGS):
        raise InputError("The Lab's A and B share their problem, budget and tolerance, and these two do not.")
    session().address.navigate("lab", link_of(FIELDS, {**values_of(a, b), "upto": a.runs}))


def current_lab_recipes() -> tuple[list[Recipe], bool]:
    """The recipes of the runs that the Lab shows or would make, and whether their number was planned."""
    if (experiment := session().experiment_at("lab")) and all(experiment.counts):
        shown = experiment.runs()
        return [runs.recipe for runs in shown], shown[0].planned
    return list(session().recipes_at("lab") or LAB_PRESETS[FIRST_PRESET].recipes), not experiment or experiment.planned


def borrow_lab_recipes(form: Form, wanted: bool) -> list[Recipe]:
    """The Lab's A and B, kept in another page's `recipes` so that its link has them. The menu brings the latest."""
    if not wanted or (form.entry()[0] == "menu" and session().experiment_at("lab")):
        form.set(recipes=None)
    if wanted and not form.values["recipes"]:
        recipes, planned = current_lab_recipes()
        form.set(recipes=format_recipes(recipes))
        if form.page == "compare":
            form.set(count="planned" if planned else "explored", tolerance=None)
    return parse_recipes(form["recipes"], 26) if wanted else []


def _with_preset(given: Values) -> Values:
    preset = values_of(*LAB_PRESETS[given["preset"]].recipes) if given.get("preset") else {}
    values = {**preset, **given, "preset": None}
    return values | {"runs": max(values.get("runs", DEFAULTS["runs"]), values.get("upto") or 0)}


class LabState:
    """The page's actions. They run as callbacks, before the page is drawn."""

    def __init__(self) -> None:
        self._kept = st.session_state.setdefault("lab", {"go": False, "earlier": {}, "seen": 0})
        self.form = Form("lab", FIELDS, _with_preset)
        entry, first = self.form.entry()
        if first and entry == "menu":
            self.form.set(preset=FIRST_PRESET)
            self.load_preset()
        self._kept["go"] |= entry == "link"

    @cached_property
    def recipes(self) -> list[Recipe]:
        return [recipe_of(self.form, prefix) for prefix in SIDE_PREFIXES.values()]

    @property
    def matching_preset(self) -> str | None:
        """The preset that the settings equal, but for seeds and runs."""
        own = {name: value for name, value in self.form.values.items() if not name.endswith(("seed", "runs"))}
        same = (
            name
            for name, each in LAB_PRESETS.items()
            if all(own.get(k, v) == v for k, v in values_of(*each.recipes).items())
        )
        return next(same, None)

    def experiment(self) -> Experiment:
        """The experiment of the present settings, started if an action asked for that."""
        held, form, recipes = session(), self.form, self.recipes
        before, looks = held.experiment_at("lab"), held.looks("lab")
        experiment = held.experiment("lab", recipes, fresh=self._kept["go"])
        go, seen = self._kept["go"], self._kept["seen"]
        self._kept |= {"go": False, "seen": 0}
        if experiment is not before:
            upto = form["upto"] if go else None
            experiment.job.goals = [upto or form["runs"]] * 2
            looks.record_picked(recipes if upto else [])
            experiment.planned = looks.are_planned(recipes)
        experiment.pace = form["pace"]
        if go:
            experiment.skip_to(seen)
            experiment.start()
        shown = experiment.counts[0] if experiment.state in ("stopped", "paused") else experiment.job.goals[0]
        form.set(upto=None if experiment.planned and shown == form["runs"] else shown or None)
        return experiment

    @property
    def earlier_successes(self) -> list[Any]:
        """The successes of these same settings under earlier seeds."""
        return self._kept["earlier"].get(self._settings, [])

    @property
    def _settings(self) -> tuple[Recipe, ...]:
        return tuple(recipe.replace(runs=1, seed=0) for recipe in self.recipes)

    def start(self) -> None:
        self.form.set(upto=None)
        self._kept["go"] = True

    def run_more(self, experiment: Experiment, more: int) -> None:
        self._kept["seen"] = experiment.counts[0]
        self.form.set(runs=experiment.counts[0] + more)
        self.start()

    def load_preset(self) -> None:
        if name := self.form["preset"]:
            kept = {each: self.form.values[each] for each in ("pace", "view")}
            self.form.reset(**values_of(*LAB_PRESETS[name].recipes), **kept)
            self.start()

    def new_seed(self, experiment: Experiment) -> None:
        old = [[runs.successes for runs in experiment.runs()]] if all(experiment.counts) else []
        self._kept["earlier"] = {self._settings: [*self.earlier_successes, *old][-KEPT_SEEDS:]}
        self.form.set(**dict(zip(("a.seed", "b.seed"), fresh_seeds(2), strict=True)))
        self.start()

    def confirm(self, runs: int) -> None:
        self.form.set(**values_of(*confirmation_recipes(self.recipes, runs)))
        self.start()

    def load_recipe(self, prefix: str, content: bytes) -> None:
        """Its task becomes that of both sides."""
        recipe, planned, _ = read_recipe(content)
        offered.attachments(recipe)  # refuses other code
        session().looks("lab").record_picked([] if planned else [recipe])
        values = values_of(recipe, recipe)
        self.form.set(
            **{name: value for name, value in values.items() if name in SHARED_SETTINGS or name.startswith(prefix)}
        )
