"""The Lab's A and B, which other pages read and set too."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

import streamlit as st

from swarmlens.analysis.looks import Looks
from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.readers.own_runs import read_recipe
from swarmlens.recipes.recipe import DEFAULTS, MAX_RUNS, Recipe, changed_settings
from swarmlens.recipes.seeds import confirmation, fresh_seeds
from swarmlens.results.runs import Runs
from swarmlens.server.experiment import Experiment
from swarmlens.teaching.presets import LAB_PRESETS
from ui.form import Form, link_of
from ui.recipes import SEARCH, SIDES, TASK, fields, recipe_of
from ui.session import session

PACES = {0: "full speed", 5: "5 seconds", 15: "15 seconds", 30: "30 seconds", 60: "a minute"}
FIELDS = {
    **fields(TASK, problem="rosenbrock"),
    **fields(SEARCH, "a.", seed=1),
    **fields(SEARCH, "b.", seed=2),
    "pace": (Setting("Pace", "Spread the runs over this long, to talk over them.", "integer", 0, 600), 0),
    "upto": (Setting("Runs shown", "A count chosen after a look.", "integer", 1, MAX_RUNS, unset="none"), None),
    "preset": (Setting("Preset", "Experiments worth seeing.", "choice", unset="your own",
                       choices={name: preset.label for name, preset in LAB_PRESETS.items()}), None),
}  # fmt: skip
ALWAYS_LINKED = ("problem",)  # an empty link means the first preset
KEPT_SEEDS = 6


@lru_cache(64)
def values_of(a: Recipe, b: Recipe) -> Mapping[str, Any]:
    """The Lab's fields for two recipes with one task."""
    typed = {prefix: DEFAULTS | changed_settings(recipe) for prefix, recipe in zip(SIDES.values(), (a, b), strict=True)}
    return {name: typed["a."][name] for name in TASK} | {
        side + name: typed[side][name] for side in typed for name in SEARCH
    }


def open_in_lab(a: Recipe, b: Recipe) -> None:
    """Two recipes that were picked by their results, so the Lab treats their runs as exploratory."""
    if any(getattr(a, name) != getattr(b, name) for name in TASK):
        raise InputError("The Lab's A and B share their problem, budget and tolerance, and these two do not.")
    st.switch_page("lab.py", query_params=link_of(FIELDS, {**values_of(a, b), "upto": a.runs}, ALWAYS_LINKED))


def lab_runs() -> list[Runs]:
    """What the Lab shows, if anything."""
    experiment = session().held("lab")
    return experiment.runs() if experiment and all(experiment.counts) else []


def lab_recipes() -> list[Recipe]:
    return list(session().recipes("lab") or LAB_PRESETS["3-bits"].recipes)


class Lab:
    """The page's actions. They run as callbacks, before the page is drawn."""

    def __init__(self) -> None:
        self.form = form = Form("lab", FIELDS, ALWAYS_LINKED)
        self._kept = st.session_state.setdefault("lab", {"go": False, "earlier": {}, "looks": Looks()})
        if preset := form["preset"] or (form.first and not form.linked and not form.refused and "3-bits"):
            self.load_preset(preset)
            form.set(**form.given | {"preset": None})
        self._kept["go"] |= form.linked

    @cached_property
    def recipes(self) -> list[Recipe]:
        return [recipe_of(self.form, prefix) for prefix in SIDES.values()]

    @property
    def preset(self) -> str | None:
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
        form, recipes, before, looks = self.form, self.recipes, session().held("lab"), self._kept["looks"]
        if before and all(before.counts):
            looks.saw(session().recipes("lab"))
        go, self._kept["go"] = self._kept["go"], False
        experiment = session().experiment("lab", recipes, fresh=go)
        if experiment is not before:
            upto = form["upto"] if go else None
            experiment.job.goals = [upto or form["runs"]] * 2
            if upto:
                looks.picked(recipes)
            experiment.planned = looks.planned(recipes)
        experiment.pace = form["pace"]
        if go:
            experiment.start()
        shown = experiment.counts[0] if experiment.state == "stopped" else experiment.job.goals[0]
        form.set(upto=None if experiment.planned and experiment.state != "stopped" else shown or None)
        form.publish()
        return experiment

    @property
    def earlier(self) -> list[Any]:
        """The successes of these same settings under earlier seeds."""
        return self._kept["earlier"].get(_identity(self.recipes, seed=0), [])

    def start(self) -> None:
        self.form.set(upto=None)
        self._kept["go"] = True

    def load_preset(self, name: str | None) -> None:
        if name:
            self.form.reset(**values_of(*LAB_PRESETS[name].recipes), pace=self.form.values["pace"])
            self.start()

    def new_seed(self, experiment: Experiment) -> None:
        old = [[runs.successes for runs in experiment.runs()]] if all(experiment.counts) else []
        self._kept["earlier"] = {_identity(self.recipes, seed=0): [*self.earlier, *old][-KEPT_SEEDS:]}
        self.form.set(**dict(zip(("a.seed", "b.seed"), fresh_seeds(2), strict=True)))
        self.start()

    def confirm(self, runs: int) -> None:
        self.form.set(**values_of(*confirmation(self.recipes, runs)))
        self.start()

    def load_recipe(self, prefix: str, content: bytes) -> None:
        """Its task becomes that of both sides."""
        recipe = read_recipe(content)
        if recipe.names_code:
            raise InputError("This recipe names Python code, which pages never run: use the command line.")
        values = values_of(recipe, recipe)
        self.form.set(**{name: value for name, value in values.items() if name in TASK or name.startswith(prefix)})


def _identity(recipes: list[Recipe], **changes: Any) -> tuple[Recipe, ...]:
    return tuple(recipe.replace(runs=1, **changes) for recipe in recipes)
