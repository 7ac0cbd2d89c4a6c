"""Suites of problems, as the settings and axes of a sweep."""

from collections.abc import Mapping
from typing import Any

from swarmlens.base.errors import InputError, quoted
from swarmlens.base.ranges import numbers_in
from swarmlens.base.settings import Setting
from swarmlens.recipes.recipe import SETTINGS

CLERC = ("sphere", "rosenbrock", "spring", "gear", "vessel", "lennard-jones")
FUNCTIONS = Setting("Functions", "Which of BBOB's: all unless set.", "ranges", 1, 24, noun="choice of functions")
DIMENSIONS, INSTANCES, BUDGET, RUNS = (2, 3, 5, 10, 20), "1:15", 1_000, 15


def suite_sweep(
    suite: str | Mapping[str, Any], functions: object, dimensions: object, settings: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Where there are instances, `runs` counts those on each."""
    given = {name: value for name, value in settings.items() if value is not None}
    if "instance" in given:
        given["instances"] = given.pop("instance")
    if "dimension" in given and dimensions is None:
        dimensions = [given.pop("dimension")]
    if suite == "bbob":
        problems: Any = [f"bbob-f{n}" for n in numbers_in(FUNCTIONS.check("1:24" if functions is None else functions))]
        given = {"instances": INSTANCES} | ({} if "budget" in given else {"budget_per_dimension": BUDGET}) | given
        dimensions = DIMENSIONS if dimensions is None else dimensions
    elif functions is not None:
        raise InputError("Only the BBOB suite has numbered functions to choose from.")
    elif suite == "clerc" or isinstance(suite, Mapping):
        problems = list(CLERC) if suite == "clerc" else suite
    else:
        raise InputError(f"The suite must be bbob, clerc or a dictionary of problems, not {quoted(suite)}.")
    instances = len(numbers_in(spelt)) if (spelt := SETTINGS["instances"].check(given.get("instances"))) else 0
    runs = SETTINGS["runs"].check(given.get("runs", 1 if instances else RUNS)) * max(instances, 1)
    sized = {} if dimensions is None else {"dimension": [dimensions] if isinstance(dimensions, int) else dimensions}
    return given | {"runs": runs}, {"problem": problems, **sized}
