"""The trials of a tuner, as Optuna's `trials_dataframe` has them. One search is one run, and its best trial counts."""

import re
from collections import Counter, defaultdict

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.base import options
from swarmlens.base.arrays import Floats, Ints
from swarmlens.base.errors import InputError, quote_value
from swarmlens.readers import vocabulary
from swarmlens.readers.hints import Hints, fold, is_listed
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Found, Series, from_course
from swarmlens.readers.table.table import Table

_ASSUMED = "A tuner's trials do not say which way is better, so the lowest is taken as a search's result."
_OWN = r"(trial)?number|values?.*|params.*|datetime.*|duration|state|systemattrs.*"  # Optuna's columns


def read(table: Table, hints: Hints) -> Found | None:
    """A table may hold several searches, each numbered from its start, with columns that say whose they are."""
    heads = {
        vocabulary.plain(name): at for at, name in enumerate(table.names or ()) if not is_listed(name, hints.ignore)
    }
    number = heads.get("number", heads.get("trialnumber"))
    tuned = any(head.startswith("params") for head in heads)
    if number is None or not tuned or ("state" not in heads and "algorithm" in map(vocabulary.role, heads)):
        return None
    if (column := heads.get(vocabulary.plain(hints.metric or "value"))) is None:
        raise InputError(
            f"{table.grid.where} holds a tuner's trials with several objectives: name one with {options.METRIC}."
        )
    directions = {each.lower()[-8:] for each in table.labels(heads["direction"])} if "direction" in heads else set()
    maximise = directions == {"maximize"} if directions in ({"maximize"}, {"minimize"}) else None
    roles = {
        at: hints.stated.get(fold(table.name(at))) or _role(head)
        for head, at in heads.items()
        if head and at != column and (fold(table.name(at)) in hints.stated or not re.fullmatch(_OWN, head))
    }
    values = table.numbers(column).copy()
    if "state" in heads:  # a pruned trial holds an intermediate value
        values[[not state.upper().endswith("COMPLETE") for state in table.labels(heads["state"])]] = np.nan
    searches = defaultdict(list)
    found = _searches(table, table.numbers(number), roles)
    for rows, whose in zip(found, _owners(table, found, roles, hints), strict=True):
        searches[whose].append(values[rows])

    def course(runs: list[Floats], best: np.ufunc) -> ConvergenceCurves:
        steps = [np.arange(1.0, len(run) + 1) for run in runs]
        return ConvergenceCurves(
            steps, list(map(best.accumulate, runs)), True, np.array([len(run) for run in runs], float)
        )

    series = [
        Series(
            from_course(name, course(runs, np.fmin), caveats=(_ASSUMED,) * (maximise is None)),
            problem,
            maximise=maximise,
            highest=from_course(name, course(runs, np.fmax)),
        )
        for (name, problem), runs in searches.items()
    ]
    return (
        series,
        "a tuner's trials, where one search is one run, and its best completed trial counts",
        ("metric", "step"),
    )


def _role(head: str) -> str | None:
    head = head.removeprefix("userattrs")
    if re.fullmatch(r"(sampler|study)(name)?", head):
        return "algorithm" if head.startswith("sampler") else "study"
    role = vocabulary.role(head)
    return {"dimension": "problem", "seed": "run", "instance": "run"}.get(role or "", role)


def _searches(table: Table, numbers: Floats, roles: dict[int, str | None]) -> list[Ints]:
    """The rows of each in their order: by the columns that name it, and then by where the numbers start again."""
    labels = [table.labels(at) for at, role in roles.items() if role in ("algorithm", "problem", "run", "study")]
    labels = [each for each in labels if 2 * len(set(each)) <= len(table)]  # or else it is each trial's own
    groups, found = defaultdict(list), []
    for row in range(len(table)):
        groups[tuple(each[row] for each in labels)].append(row)
    for rows in map(np.array, groups.values()):
        most = max(Counter(numbers[rows]).values())
        pieces = np.split(rows, np.flatnonzero(np.diff(numbers[rows]) <= 0) + 1) if most > 1 else [rows]
        if len(pieces) > 1.5 * most:
            raise InputError(f"{table.grid.where} mixes several searches: add a column called run, or keep them apart.")
        found += [each[numbers[each].argsort()] for each in pieces]
    return found


def _owners(table: Table, searches: list[Ints], roles: dict[int, str | None], hints: Hints) -> list[tuple[str, str]]:
    """The algorithm and the problem of each search. Studies such as tpe_0 and tpe_1 are runs of tpe."""
    found = [{"algorithm": "", "problem": ""} for _ in searches]
    for at, role in sorted(roles.items(), key=lambda each: each[1] not in ("algorithm", "problem")):
        labels, name = np.array(table.labels(at)), table.name(at)
        own = [str(labels[rows[0]]) for rows in searches]
        if _role(vocabulary.plain(name)) == "study":
            own = [re.sub(r"(?i)^no-name-.*|[-_ ]*(seed|run|rep)?[-_ =]*\d+$", "", each) for each in own]
        groups = [tuple(each.values()) for each in found]
        splits = len(set(groups)) < len(set(zip(groups, own, strict=True)))
        steady = all((labels[rows] == labels[rows[0]]).all() for rows in searches)
        if role in (None, "value", "study") and splits and steady:
            if vocabulary.are_problems(own):
                role = "problem"
            elif role == "study" and "algorithm" not in roles.values():
                role = "algorithm"
            elif len(set(own)) < len(own):
                answers = [hints.with_roles(f"{name}={each}") for each in ("algorithm", "problem", "run")]
                raise Ambiguous(
                    f"In {table.grid.where}, {quote_value(name)} differs between the searches",
                    answers_for("roles", answers),
                )
        if role in ("algorithm", "problem"):
            for whose, word in zip(found, own, strict=True):
                whose[role] += f" {name} {word}" if table.is_numeric(at) else f" {word}"
    return [(each["algorithm"].strip(), each["problem"].strip()) for each in found]
