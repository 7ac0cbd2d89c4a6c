"""IOHprofiler's summaries: one JSON file a function, with each run's best value at full precision."""

import json
from dataclasses import replace

import numpy as np

from swarmlens.analysis.course import Course
from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError
from swarmlens.readers.finding import NoTable
from swarmlens.readers.producers.logs import Beside, course_of, sample_of
from swarmlens.readers.series import Series


def read(text: str, where: str, beside: Beside) -> list[Series]:
    try:
        stored = json.loads(
            text.replace(": inf", ": Infinity").replace(": -inf", ": -Infinity").replace(": nan", ": NaN")
        )
    except (ValueError, RecursionError):
        raise InputError(f"{where} starts like JSON, but is not valid JSON.") from None
    if not (isinstance(stored, dict) and "scenarios" in stored):
        raise NoTable(f"{where} is JSON, but not from IOHprofiler.")
    try:
        found = []
        for scenario in stored["scenarios"]:
            runs = scenario["runs"]
            values = np.array([run["best"]["y"] for run in runs], float).reshape(len(runs))
            spent = np.array([run["evals"] for run in runs], float)
            at_best = np.array([run["best"].get("evals") == run["evals"] for run in runs], bool)
            maximise, algorithm = stored["maximization"] is True, stored["algorithm"]
            if course := course_of(beside(str(scenario.get("path"))), spent, maximise):
                course = _ending_on(course, values, [run["best"].get("evals", run["evals"]) for run in runs])
            known = {"course": course, "instances": tuple(str(run["instance"]) for run in runs if "instance" in run)}
            sample = sample_of(
                " ".join(str(algorithm["name"]).split()),
                values,
                spent,
                at_best,
                "IOHprofiler",
                bbob=str(stored.get("suite")).lower() == "bbob",
                **known,
            )
            problem = f"f{stored['function_id']} {stored['function_name']} {scenario['dimension']}D"
            attributes = (
                f"{name} {value}" for each in stored.get("experiment_attributes", ()) for name, value in each.items()
            )
            info = str(algorithm.get("info", "")).replace("algorithm_info", "")  # which is the logger's default
            variant = ", ".join(filter(None, [info, *attributes]))
            found.append(Series(sample, " ".join(problem.split()), maximise=maximise, variant=variant))
    except KeyError as error:
        raise InputError(f"The IOHprofiler file {where} has no {error}.") from None
    except (TypeError, ValueError, OverflowError, AttributeError):
        raise InputError(f"The IOHprofiler file {where} has a run whose result is not a number.") from None
    return found


def _ending_on(course: Course, bests: Floats, counts: list[int]) -> Course:
    """The data file keeps ten decimals, and only those improvements that its logger was told to."""
    runs = list(zip(course.steps, course.values, bests, counts, strict=True))
    steps = [np.append(at[at < count], count) for at, _, _, count in runs]
    return replace(course, steps=steps, values=[np.append(run[at < count], best) for at, run, best, count in runs])
