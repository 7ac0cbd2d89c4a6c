"""The Sweep page's settings, and the study that it shows."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from swarmlens.analysis.many_problems.suite_comparison import SuiteComparison
from swarmlens.analysis.one_problem.race import Race
from swarmlens.api.compare import build_comparison
from swarmlens.base.errors import InputError
from swarmlens.base.parameters import split_values
from swarmlens.base.settings import Setting, flag_name
from swarmlens.base.wording import shorten_name
from swarmlens.problems import SUITES
from swarmlens.readers.hints import Hints
from swarmlens.readers.inputs import own_series
from swarmlens.readers.series import Reading
from swarmlens.recipes.attachments import ATTACHMENT_SETTINGS, Attachments
from swarmlens.recipes.fields import DEFAULTS, NAME_SETTINGS, SETTINGS
from swarmlens.recipes.labels import phrases
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.relevance import idle_settings, implied_defaults
from swarmlens.server import offered, study_store
from swarmlens.studies.axes import (
    AXES,
    MAX_CELLS,
    PARAMETER_PREFIX,
    NamedValue,
    axis_values,
    describe,
    format_axis_value,
    suggested_values,
)
from swarmlens.studies.plan import Plan
from swarmlens.studies.study import Study
from swarmlens.studies.suites import suite_sweep
from ui.controls.form import Form
from ui.controls.recipes import CRITERION_SETTING, SEARCH_SETTINGS, SHARED_SETTINGS, recipe_fields, settings_of
from ui.visitor.session import session

AXIS_NUMBERS = (1, 2, 3, 4)
FIXABLE_SETTINGS = [name for name in (*SHARED_SETTINGS, *SEARCH_SETTINGS) if name != "streams"]
_KEYWORDS = {  # of the offered optimisers, by the value in the menu of axes
    flag_name(PARAMETER_PREFIX + name).lower(): name
    for each in offered.OFFERED.values()
    for name in each.keywords or ()
}
_AXIS = Setting(
    "Vary",
    "The setting to try several values of.",
    "choice",
    unset="nothing",
    noun="setting to vary",
    choices={flag_name(name): SETTINGS[name].label for name in AXES}
    | {value: f"Parameter {name}" for value, name in _KEYWORDS.items()},
)
_VALUES = Setting("Values", "", "text", 0, 20_000, noun="axis's values")
_CELL = Setting("", "", "integer", 1, MAX_CELLS, noun="cell's number")
_EXAMPLE = {1: ("swarm-size", "10,20,40,80"), 2: ("word-size", "3,5,8,full")}
FIELDS = {
    **recipe_fields(FIXABLE_SETTINGS, problem="spring"),
    **{f"axis{n}": (_AXIS, _EXAMPLE.get(n, (None, ""))[0]) for n in AXIS_NUMBERS},
    **{f"values{n}": (_VALUES, _EXAMPLE.get(n, (None, ""))[1]) for n in AXIS_NUMBERS},
    "criterion": (CRITERION_SETTING, "success"),
    "cells": (Setting("Cells", "Those to look at more closely.", "list", 0, 8, item=_CELL), None),
    "study": (Setting("Study", "", "text", 0, 40, unset="none"), None),
}


class SweepState:
    def __init__(self) -> None:
        self.form = form = Form("sweep", FIELDS)
        if form.entry() == ("menu", True) and (latest := next(iter(session().study_store.studies()), None)):
            with suppress(InputError):  # said where the study is shown
                self.open_study(latest)

    @property
    def axes(self) -> dict[str, Any]:
        axes = {_axis(self.form[f"axis{n}"]): self.form[f"values{n}"] for n in AXIS_NUMBERS if self.form[f"axis{n}"]}
        if "optimiser" in axes:
            axes["optimiser"] = [_optimiser(value) for value in split_values(axes["optimiser"])]
        return axes

    def plan(self) -> Plan:
        """A control is out of sight, and plays no part, if it has no effect in any cell."""
        if len(self.axes) < sum(bool(self.form[f"axis{n}"]) for n in AXIS_NUMBERS):
            raise InputError("An axis is given twice.")
        unset = self.settings_without_effect() | ({"optimiser_code"} if "optimiser" in self.axes else set())
        settings = {name: value for name, value in settings_of(self.form).items() if name not in unset}
        return Plan.from_settings(settings, self.axes, study_store.MOST_RUNS)

    def settings_without_effect(self) -> set[str]:
        settings = settings_of(self.form)
        tried = [settings]
        for name, text in self.axes.items():
            with suppress(InputError):
                tried += [
                    settings | (dict(value.settings) if isinstance(value, NamedValue) else {name: value})
                    for value in axis_values(name, text)
                ]
        return set.intersection(*(set(idle_settings(each)) for each in tried))

    def suggest_values(self, number: int) -> None:
        if axis := self.form[f"axis{number}"]:
            name, settings = _axis(axis), settings_of(self.form)
            usual = settings.get(name) if settings.get(name) is not None else implied_defaults(settings).get(name)
            values = ",".join(offered.MENU) if name == "optimiser" else suggested_values(name, usual)
            self.form.set(**{f"values{number}": values})

    def load_suite(self, name: str) -> None:
        """At a size that a class can wait for."""
        small = dict(SUITES[name].classroom_settings)
        settings, axes = suite_sweep(name, None, None, small)
        values = {
            "axis1": "optimiser",
            "values1": "spso2011,de,cmaes",
            "axis2": "problem",
            "values2": ",".join(axes["problem"]),
        }
        self.form.reset(**settings | small | values, problem=axes["problem"][0])

    def suite_comparison(self, study: Study) -> SuiteComparison | None:
        """Where optimisers meet on several problems."""
        if "optimiser" not in study.plan.axes or len(study.plan.axes.get("problem", ())) < 2:
            return None

        def judged() -> SuiteComparison | None:
            all_runs = [runs for index in range(len(study.cells)) if len(runs := study.runs(index))]
            found = (
                build_comparison(Reading(list(map(own_series, all_runs))), Hints(), None, False, {})[0]
                if all_runs
                else None
            )
            return found if found and not found.only_comparison else None

        return session().memo("suite", (study, sum(study.counts())), judged)

    def load_recipe(self, recipe: Recipe) -> None:
        self.take(changed_settings(recipe) | {"optimiser": offered.value_of(recipe)})

    def take(self, settings: dict[str, Any]) -> None:
        self.form.set(**{name: settings.get(name, DEFAULTS[name]) for name in FIXABLE_SETTINGS if name != "runs"})

    def study(self) -> Study | None:
        return self._open(session().study_store.find(self.form["study"])) if self.form["study"] else None

    def _open(self, path: Path) -> Study:
        study = session().memo("study", (path, Study.revision(path)), lambda: Study(path, "that was chosen"))
        if study.bits:
            session().keep_bits(study.bits)
        return study

    def race(self, study: Study) -> Race:
        return session().memo("race", (study, sum(study.counts())), lambda: Race.from_study(study))

    def controls_match(self, study: Study) -> bool:
        with suppress(InputError):
            return self.plan() == study.plan
        return not _editable(study.plan)

    def _continues(self, plan: Plan) -> Study | None:
        """The study on show, if the plan is its own or extends it."""
        with suppress(InputError):
            if (study := self.study()) and (whole := study.plan.extended(plan)).total == plan.total:
                return study if list(whole.axes) == list(plan.axes) else None
        return None

    def stored_run_count(self, plan: Plan) -> int:
        study = self._continues(plan)
        return sum(study.counts()) if study else 0

    def start(self, plan: Plan) -> None:
        """Someone else's study is continued in a copy."""
        study, own = self._continues(plan), session().study_store
        for cell in plan.cells:
            offered.attachments(cell.recipe)  # refuses what a page may not ask for
        path = own.new_path() if not study else study.path if own.owns(study.path) else own.add(study.snapshot())
        bits = session().bits.get(plan.base.get("bits_sha256", ""))
        own.start(path, plan, Attachments(bits, (), tuple(offered.OFFERED.values())))
        self.form.set(
            study=path.stem, cells=self.form.values["cells"] if study and study.plan.axes == plan.axes else None
        )

    @property
    def is_example(self) -> bool:
        """What the page opens on, which is run without being stored."""
        return all(self.form.values[name] == FIELDS[name][1] for name in FIELDS if name not in ("criterion", "cells"))

    def open_study(self, name: str) -> None:
        self.form.set(study=name, cells=None)
        plan = self._open(session().study_store.find(name)).plan
        if not _editable(plan):  # it can be looked at, but only Python can run it
            return
        first = {"problem": plan.axes["problem"][0]} if "problem" in plan.axes else {}
        own = {"optimiser": offered.value_of(plan.cells[0].recipe)} if "optimiser_code" in plan.base else {}
        self.take({**plan.base, **first, **own})
        axes = [(flag_name(axis).lower(), _listed(axis, values)) for axis, values in plan.axes.items()]
        for number, (axis, values) in zip(AXIS_NUMBERS, [*axes, *[(None, "")] * len(AXIS_NUMBERS)], strict=False):
            self.form.set(**{f"axis{number}": axis, f"values{number}": values})
        self.form.set(runs=plan.runs)

    def delete_study(self, name: str) -> None:
        session().study_store.delete(name)
        if self.form["study"] == name:
            self.form.set(study=None, cells=None)

    def study_titles(self) -> dict[str, str]:
        def title(path: Path) -> str:
            try:
                return self.study_title(Study(path, "here"))
            except InputError as refusal:
                return str(refusal)

        return {
            name: session().memo(
                f"title {name}", (path.stat().st_mtime, study_store.is_running(path)), partial(title, path)
            )
            for name, path in session().study_store.studies().items()
        }

    @staticmethod
    def study_title(study: Study) -> str:
        """Enough to tell it from its neighbours."""
        plan, stored = study.plan, sum(study.counts())
        changed = time.strftime("%d %b %Y, %H:%M:%S", time.localtime(study.path.stat().st_mtime))
        axes = [f"{name.replace('_', ' ')} {_listed(name, values)}" for name, values in plan.axes.items()]
        words = phrases(study.cells[0].recipe)
        fixed = [words[name] for name in ("problem", "budget") if name not in plan.axes and "problem" not in plan.axes]
        said = ("problem", "budget", *ATTACHMENT_SETTINGS) if fixed else ATTACHMENT_SETTINGS
        fixed += [shorten_name(describe({name: value})) for name, value in plan.base.items() if name not in said]
        state = "running, at" if study_store.is_running(study.path) else "interrupted at"
        size = f"{plan.total:,} runs" if stored == plan.total else f"{state} {stored:,} of {plan.total:,} runs"
        return "; ".join(filter(None, [changed, " × ".join(map(shorten_name, axes)), ", ".join(fixed), size]))


def _axis(value: str) -> str:
    return PARAMETER_PREFIX + _KEYWORDS[value] if value in _KEYWORDS else value.replace("-", "_")


def _optimiser(typed: str) -> str | NamedValue:
    if not (own := offered.OFFERED.get(value := typed.lower())):
        return typed
    return NamedValue(
        offered.MENU[value], offered.settings_of(value), None if own.keywords is None else list(own.keywords)
    )


def _editable(plan: Plan) -> bool:
    """Whether the page's controls can spell it."""
    own, values = (
        [each.identity for each in offered.OFFERED.values()],
        [each for axis in plan.axes.values() for each in axis],
    )
    return (
        not (plan.numpy_draws or "python" in values or plan.base.keys() & {"function", *NAME_SETTINGS})
        and plan.base.get("optimiser_code") in (None, *own)
        and all(flag_name(axis).lower() in _AXIS.choices for axis in plan.axes)
        and all(each == _optimiser(each.name) for each in values if isinstance(each, NamedValue))
    )


def _listed(axis: str, values: tuple[Any, ...]) -> str:
    return ",".join(format_axis_value(axis, value) for value in values)
