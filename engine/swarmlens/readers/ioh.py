"""IOHprofiler's summaries: one JSON file a function, with each run's best value at full precision."""

import json

import numpy as np

from swarmlens.analysis.checks import SOLVED
from swarmlens.analysis.sample import Resolution, Sample
from swarmlens.base.errors import InputError
from swarmlens.readers.finding import NoTable
from swarmlens.readers.series import Series, budget_from


def read_ioh(text: str, where: str) -> list[Series]:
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
            sample = Sample(
                " ".join(str(stored["algorithm"]["name"]).split()),
                values,
                budget=budget_from(spent),
                spent=True,
                resolution=Resolution("IOHprofiler", SOLVED, SOLVED),
            )
            problem = f"f{stored['function_id']} {stored['function_name']} {scenario['dimension']}D"
            found.append(Series(sample, " ".join(problem.split()), maximise=stored["maximization"] is True))
    except KeyError as error:
        raise InputError(f"The IOHprofiler file {where} has no {error}.") from None
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The IOHprofiler file {where} has a run whose result is not a number.") from None
    return found
