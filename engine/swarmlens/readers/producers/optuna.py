"""The trials of a tuner, as Optuna's `trials_dataframe` has them. One search is one run, and its best trial counts."""

from collections import defaultdict

import numpy as np

from swarmlens.analysis.course import Course
from swarmlens.base.errors import InputError
from swarmlens.readers import names
from swarmlens.readers.hints import Hints, fold, is_listed
from swarmlens.readers.records import Records
from swarmlens.readers.series import Found, Series, from_course

_ASSUMED = "A tuner's trials do not say which way is better, so the lowest is taken as a search's result."


def read(table: Records, hints: Hints) -> Found | None:
    """Several searches may follow one another, each numbered from its start, with columns that say whose they are."""
    heads = {names.plain(name): at for at, name in enumerate(table.names or ()) if not is_listed(name, hints.ignore)}
    number, roles = (
        heads.get("number", heads.get("trialnumber")),
        {at: names.role(table.name(at)) for at in heads.values()},
    )
    tuned = any(head.startswith("params") for head in heads)
    if number is None or not tuned or ("state" not in heads and "algorithm" in roles.values()):
        return None
    if (column := heads.get(names.plain(hints.metric or "value"))) is None:
        raise InputError(f"{table.grid.where} holds a tuner's trials with several objectives: name one with --metric.")
    roles |= {at: "algorithm" for head, at in heads.items() if head in ("sampler", "samplername")}
    roles |= {at: role for at in roles if (role := hints.stated.get(fold(table.name(at))))}
    labels = [[table.labels(at) for at in roles if roles[at] == role] for role in ("algorithm", "problem")]
    values = table.numbers(column).copy()
    if "state" in heads:  # a pruned trial holds an intermediate value
        values[[not state.upper().endswith("COMPLETE") for state in table.labels(heads["state"])]] = np.nan
    numbers, searches = table.numbers(number), defaultdict(list)
    starts = (
        np.flatnonzero(np.diff(numbers) <= 0) + 1 if len(set(numbers)) < len(numbers) else np.zeros(0, int)
    )  # or they are sorted
    for rows in np.split(np.arange(len(table)), starts):
        searches[tuple(" ".join(each[rows[0]] for each in columns) for columns in labels)].append(
            values[rows[numbers[rows].argsort()]]
        )

    def course(runs: list[np.typing.NDArray[np.float64]], best: np.ufunc) -> Course:
        steps = [np.arange(1.0, len(run) + 1) for run in runs]
        return Course(steps, list(map(best.accumulate, runs)), True, np.array([len(run) for run in runs], float))

    series = [
        Series(
            from_course(name, course(runs, np.fmin), caveats=(_ASSUMED,)),
            problem,
            highest=from_course(name, course(runs, np.fmax)),
        )
        for (name, problem), runs in searches.items()
    ]
    return (
        series,
        "a tuner's trials, where one search is one run, and its best completed trial counts",
        ("metric", "step"),
    )
