"""IOHprofiler's summaries: one JSON file a function, with each run's best value at full precision."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError
from swarmlens.readers import vocabulary
from swarmlens.readers.finding import NoTable
from swarmlens.readers.formats.logs import Beside, course_of, problem_fields, sample_of
from swarmlens.readers.hints import Hints, is_listed
from swarmlens.readers.series import Series

_BBOB = (  # by these names; its logs name the suite only if the runs were made through one
    "Sphere Ellipsoid Rastrigin BuecheRastrigin LinearSlope AttractiveSector StepEllipsoid Rosenbrock "
    "RosenbrockRotated EllipsoidRotated Discus BentCigar SharpRidge DifferentPowers RastriginRotated Weierstrass "
    "Schaffers10 Schaffers1000 GriewankRosenbrock Schwefel Gallagher101 Gallagher21 Katsuura LunacekBiRastrigin"
)


def read(text: str, where: str, beside: Beside, hints: Hints) -> list[Series]:
    try:
        stored = json.loads(
            text.replace(": inf", ": Infinity").replace(": -inf", ": -Infinity").replace(": nan", ": NaN")
        )
    except (ValueError, RecursionError):
        raise InputError(f"{where} starts like JSON, but is not valid JSON.") from None
    if not (isinstance(stored, dict) and "scenarios" in stored):
        raise NoTable(f"{where} is JSON, but not from IOHprofiler.")
    try:
        return [each for scenario in stored["scenarios"] for each in _scenario(stored, scenario, beside, hints)]
    except KeyError as error:
        raise InputError(f"The IOHprofiler file {where} has no {error}.") from None
    except (TypeError, ValueError, OverflowError, AttributeError):
        raise InputError(f"The IOHprofiler file {where} has a run whose result is not a number.") from None


def _scenario(stored: dict[str, Any], scenario: dict[str, Any], beside: Beside, hints: Hints) -> Iterator[Series]:
    """The runs in one dimension, by the settings that they were made with."""
    runs, maximise, algorithm = scenario["runs"], stored["maximization"] is True, stored["algorithm"]
    values = np.array([run["best"]["y"] for run in runs], float).reshape(len(runs))
    spent = np.array([run["evals"] for run in runs], float)
    at_best = np.array([run["best"].get("evals") == run["evals"] for run in runs], bool)
    if course := course_of(beside(str(scenario.get("path"))), spent, maximise):
        course = _ending_on(course, values, [run["best"].get("evals", run["evals"]) for run in runs])
    function, suite = (stored["function_id"], stored["function_name"]), str(stored.get("suite")).lower()
    bbob = suite == "bbob" or (suite == "unknown_suite" and function in enumerate(_BBOB.split(), 1))
    problem = " ".join(f"f{function[0]} {function[1]} {scenario['dimension']}D".split())
    about = problem_fields(function[0], scenario["dimension"])
    info = str(algorithm.get("info", "")).replace("algorithm_info", "")  # which is the logger's default
    common = [f"{name} {value}" for each in stored.get("experiment_attributes", ()) for name, value in each.items()]
    settings = [name for name in stored.get("run_attributes", ()) if _is_setting(name, runs, hints)]
    variants = defaultdict(list)
    for at, run in enumerate(runs):
        variants[", ".join(filter(None, [info, *common, *(f"{name} {run[name]}" for name in settings)]))].append(at)
    for variant, its in variants.items():
        instances = tuple(str(runs[at]["instance"]) for at in its if "instance" in runs[at])
        known = {"curves": course and course.select_runs(its), "instances": instances, "is_from_bbob_log": bbob}
        name = " ".join(str(algorithm["name"]).split())
        sample = sample_of(name, values[its], spent[its], at_best[its], "IOHprofiler", **known, **about)
        yield Series(sample, problem, maximise=maximise, variant=variant)


def _is_setting(attribute: str, runs: list[dict[str, Any]], hints: Hints) -> bool:
    """Several values with equally many runs each were planned. Other attributes count the runs, or came out of them."""
    counts = Counter(str(run.get(attribute)) for run in runs)
    planned = len(counts) > 1 and min(counts.values()) == max(counts.values()) > 1 and "None" not in counts
    return planned and vocabulary.role(attribute) in (None, "algorithm") and not is_listed(attribute, hints.ignore)


def _ending_on(course: ConvergenceCurves, bests: Floats, counts: list[int]) -> ConvergenceCurves:
    """The data file keeps ten decimals, and only those improvements that its logger was told to."""
    runs = list(zip(course.steps, course.values, bests, counts, strict=True))
    steps = [np.append(at[at < count], count) for at, _, _, count in runs]
    return replace(course, steps=steps, values=[np.append(run[at < count], best) for at, run, best, count in runs])
