"""Make up a comparison, and write it in a random layout."""

import csv
import io
import itertools
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tests.support.result_files import workbook, zipped

ALGORITHMS = (["DE", "PSO", "CMA-ES", "GA"], ["Heron", "Ibis", "Jay", "Kite"])
PROBLEMS = (["F1", "F2", "F3", "F4"], ["Sphere", "Ackley", "Rastrigin", "Griewank"], ["hill", "dale", "moor", "fen"])
KNOWN_HEADINGS = {"algorithm": "algorithm", "problem": "function", "run": "run", "step": "iteration", "value": "error"}
NONSENSE_HEADINGS = {"algorithm": "blick", "problem": "wug", "run": "dax", "step": "fep", "value": "toma"}
PATH_PLACES = ("folder", "file", "sheet")


class MadeUp(NamedTuple):
    files: dict[str, bytes]
    results: dict[tuple[str, str], list[float]]  # by problem and algorithm
    places: dict[str, str]  # of each role
    is_plain_table: bool  # one table with a row for each algorithm, in which nothing says so


def made_up(seed):
    rng = np.random.default_rng(seed)

    def pick(choices):
        return choices[rng.integers(len(choices))]

    algorithms = pick(ALGORITHMS)[: rng.integers(2, 5)]
    problems = pick(PROBLEMS)[: rng.integers(2, 5)] if rng.random() < 0.8 else [""]
    runs = list(range(1, rng.integers(4, 8))) if rng.random() < 0.8 or not problems[0] else [1]
    steps = pick([[1, 2, 3, 4, 5, 6], [10, 20, 50, 100, 200]]) if rng.random() < 0.35 else [0]
    labels = {"algorithm": algorithms, "problem": problems, "run": runs, "step": steps}
    places = _choose_places(rng, [role for role, own in labels.items() if len(own) > 1])
    has_known_headings = rng.random() < 0.5

    series = list(itertools.product(problems, algorithms))
    if len(series) >= 9 and rng.random() < 0.3:
        series.pop(rng.integers(len(series)))
    values = {}
    for problem, algorithm in series:
        level = (1 + algorithms.index(algorithm)) * 3.0 ** problems.index(problem)
        for run in runs:
            curve = level * rng.lognormal(0, 0.3) + np.append(np.cumsum(rng.exponential(size=len(steps) - 1))[::-1], 0)
            values |= {
                (algorithm, problem, run, step): round(value, 6) for step, value in zip(steps, curve, strict=True)
            }

    results = {(p, a): sorted(values[a, p, run, steps[-1]] for run in runs) for p, a in series}
    files = _write(values, places, has_known_headings)
    is_one_table = not set(places.values()) & set(PATH_PLACES)
    has_nonsense_names = algorithms[0] == "Heron" and not has_known_headings
    is_plain_table = is_one_table and has_nonsense_names and "columns" in places.values() and len(places) == 2
    return MadeUp(files, results, places, is_plain_table and places["algorithm"] != "columns")


def _choose_places(rng, roles):
    """Put each role in a column of labels, in the headings, in a part of the path, or in the bare order of the rows."""
    places = {}
    for role in roles:
        choices = ["label", "label", "columns"]
        if role != "step":
            choices += ["folder", "file", "file", "sheet"]
        if role == roles[-1] and role in ("run", "step") and "label" not in map(places.get, ["run"]):
            choices += ["rows", "rows"]
        taken = set(places.values()) - {"label", "file"}
        places[role] = str(rng.choice([place for place in choices if place not in taken]))
    return places


def _write(values, places, has_known_headings):
    headings = KNOWN_HEADINGS if has_known_headings else NONSENSE_HEADINGS
    label_roles = [role for role, place in places.items() if place == "label"]
    books = defaultdict(lambda: defaultdict(lambda: defaultdict(dict)))
    for key, value in values.items():
        labels = dict(zip(("algorithm", "problem", "run", "step"), key, strict=True))
        words = defaultdict(list)
        for role, place in places.items():
            prefix = {"run": "run", "step": "iter"}.get(role, "") if has_known_headings and place != "label" else ""
            words[place].append(f"{prefix}{labels[role]}")
        path = "/".join([*words["folder"], "_".join(words["file"]) or "results"])
        row = (tuple(words["label"]), tuple(words["rows"]))
        books[path]["".join(words["sheet"])][row]["".join(words["columns"]) or headings["value"]] = value

    files = {}
    for path, sheets in books.items():
        tables = {}
        for sheet, rows in sheets.items():
            columns = list(dict.fromkeys(column for row in rows.values() for column in row))
            body = [[*labels, *(row.get(column, "") for column in columns)] for (labels, _), row in rows.items()]
            tables[sheet] = [[*(headings[role] for role in label_roles), *columns], *body]
        if "sheet" in places.values():
            files[f"{path}.xlsx"] = workbook(**tables)
        else:
            csv.writer(text := io.StringIO()).writerows(tables[""])
            files[f"{path}.csv"] = text.getvalue().encode()
    return files if len(files) == 1 else {"all.zip": zipped(files)}


def is_the_comparison(found, results):
    """Say whether a reading has these results. Its names may hold more words, and its runs may be in any order."""
    by_problem = found if isinstance(next(iter(found.values())), dict) else {"": found}
    series = [(p, a, sorted(v for v in runs if v == v)) for p, own in by_problem.items() for a, runs in own.items()]
    series = [entry for entry in series if entry[2]]
    counts = (len(series), len(by_problem), len({name for _, name, _ in series}))
    if counts != (len(results), len({problem for problem, _ in results}), len({name for _, name in results})):
        return False
    return all(
        any(problem in p and name in a and runs == own for p, a, own in series)
        for (problem, name), runs in results.items()
    )
