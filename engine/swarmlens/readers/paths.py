"""The roles of folders, file names and sheets: as the user states them, or else as far as plain sense can tell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.base import options
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words
from swarmlens.readers import vocabulary
from swarmlens.readers.formats import cec
from swarmlens.readers.guessing import Guess, Parts, are_curves
from swarmlens.readers.hints import Hints, fold
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Place, Series, from_course, is_unnamed_frame

_LEVELS = ("folder", "file", "sheet")
_FIELD = r"\{(algorithm|problem|run|step|metric|ignore)\}"


@lru_cache(8)
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = re.split(rf"{_FIELD}|\*", pattern.replace("\\", "/"))
    if not 1 < len(pieces) <= 11 or any("{" in piece for piece in pieces[::2]) or not all(pieces[2:-1:2]):
        raise InputError(
            "A pattern has 1 to 5 of {algorithm}, {problem}, {run}, {step} and *, with something between each two; "
            f"{quote_value(pattern, 80)} does not."
        )
    spelt = (re.escape(piece) if at % 2 == 0 else "([^/]+?)" if piece else "[^/]*?" for at, piece in enumerate(pieces))
    return re.compile(rf"(?:^|/){''.join(spelt)}(?:\.\w+)?$")


def by_pattern(path: str, pattern: str) -> Parts | None:
    """None if the end of the path does not fit it."""
    found = _compiled(pattern).search(re.sub(r"\.zip/", "/", path[-300:]))
    return found and list(zip(found.groups(), re.findall(_FIELD, pattern), strict=True))


def roles(series: Sequence[Series], hints: Hints) -> dict[Place, Parts]:
    if not _are_stated(hints):
        return {} if hints.parts else _guessed([each for each in series if each.place])
    return stated_roles(list(dict.fromkeys(each.place for each in series if each.place)), hints)


def stated_roles(places: Sequence[Place], hints: Hints) -> dict[Place, Parts]:
    stated = [part for part in _LEVELS if part in hints.stated]
    found, folders = {}, _varying([PurePosixPath(place.path).parent.parts for place in places])
    for place, folder in zip(places, folders, strict=True):
        path = PurePosixPath(place.path)
        words = {"folder": "/".join(folder) or path.parent.name, "file": path.stem, "sheet": place.sheet}
        found[place] = [(words[part].removesuffix(".zip"), hints.stated[part]) for part in stated if words[part]]
        found[place] += (hints.pattern and by_pattern(place.path, hints.pattern)) or []
    return found


def _are_stated(hints: Hints) -> bool:
    return bool(hints.pattern or hints.stated.keys() & _LEVELS)


def _varying(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each without the words that all have."""
    common = set.intersection(*map(set, rows)) if rows else set()
    return [[word for word in row if word not in common] for row in rows]


def _guessed(tables: list[Series]) -> dict[Place, Parts]:
    """The names of a competition's files are left to its rules, unless they turn out to count runs."""
    tables = [each for each in tables if not is_unnamed_frame(each.part)]
    tables = [each for each in tables if not each.sample.name] or tables
    others = [each for each in tables if not cec.named(each.part)[1]]
    if len(others) < len(tables) and not Guess(tables).names_runs:
        tables = others
    return Guess(tables).parts() if len({each.place for each in tables}) > 1 else {}


def placed(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    """Each with all that its place says."""
    found = roles(series, hints)
    tables = [each for each in series if each.place in found]
    if found and not _are_stated(hints):
        said = join_words([f"{quote_value(word)} for the {role}" for word, role in next(iter(found.values()))])
        example = quote_value(tables[0].part)
        told.append(f"Paths are read like that of {example}: {said}. Say otherwise with {options.PATTERN}.")
        if any(role == "algorithm" for parts in found.values() for _, role in parts):  # so a common heading is none
            series = [_called(each, "") if each.place in found else each for each in series]
    return _followed([_placed(each, found.get(each.place)) if each.place else each for each in series], hints)


def _called(series: Series, name: str) -> Series:
    return series._replace(sample=replace(series.sample, name=name))


def _followed(series: list[Series], hints: Hints) -> list[Series]:
    """The values in the file of one run follow that run."""

    def is_open(each: Series) -> bool:
        return bool(each.place and each.run and each.step is None and not each.sample.curves and not each.counted)

    def followed(each: Series) -> Series:
        values = each.sample.values
        course = ConvergenceCurves([np.arange(1.0, len(values) + 1)], [values], False)
        return each._replace(sample=from_course(each.sample.name, course))

    runs = [each for each in series if is_open(each) and len(each.sample.values) > 1]
    if not runs or "run" in map(hints.stated.get, hints.stated.keys() - {*_LEVELS}):
        return series
    if not are_curves(runs):
        if len({(each.sample.name, each.problem) for each in runs}) == len(runs) and not _are_stated(hints):
            return series  # each has one file, so the number in its name is only that of a seed
        cause = f"{quote_value(runs[0].part)} is named as one run, and its values may be that run's steps, or many runs"
        raise Ambiguous(cause, answers_for("roles", [hints.with_roles(f"rows={role}") for role in ("step", "run")]))
    return [followed(each) if is_open(each) else each for each in series]


def _joined(words: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, words)))


def _placed(series: Series, parts: Parts | None) -> Series:
    said = {
        role: [word for word, its in parts or () if its == role]
        for role in ("algorithm", "problem", "run", "step", "metric")
    }
    algorithm, problem = cec.named(series.part) if parts is None else (series.part, "")
    name = _joined([*said["algorithm"], series.sample.name]) or ("results" if parts else algorithm)
    steps = re.findall(r"\d+(?:\.\d+)?", " ".join(said["step"]))
    if said["step"] and not steps:
        raise InputError(f"{quote_value(said['step'][0])} is to name a step, but holds no number.")
    return _called(series, name)._replace(
        problem=_joined([series.problem, *said["problem"]]) or problem,
        metric=_joined(said["metric"]) or series.metric,
        run=_joined(said["run"]) or series.run,
        step=float(steps[-1]) if steps else None,
    )


def separated(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    """Files or sheets that name no problem and repeat an algorithm are each a problem, and never pooled."""
    if any(each.run or each.step is not None for each in series if each.place):
        return series
    _ask_if_swapped([each for each in series if each.place], hints)
    met = [name for name, _ in {(fold(each.sample.name), each.part) for each in series if not each.problem}]
    parts = {each.part for each in series if not each.problem}
    alone = hints.parts is None and len(parts) == len(met)
    if len(set(met)) < len(met) and alone:  # one column each, under the same heading: the files are the algorithms
        told.append("Each file or sheet is taken for an algorithm.")
        return [each if each.problem else _called(each, each.part) for each in series]
    if hints.parts == "problems" or (len(set(met)) < len(met) and hints.parts is None):
        told.append("Each file or sheet is taken for a problem of its own.")
        return [
            each._replace(problem=f"{each.problem} {each.part}".strip()) if hints.parts or not each.problem else each
            for each in series
        ]
    if parts and any(each.problem for each in series):
        told.append(
            f"No problem is named in {join_words(sorted(map(quote_value, parts)))}, which is taken for a further one."
        )
        return [each._replace(problem=each.problem or "unnamed") for each in series]
    return series


def _ask_if_swapped(tables: list[Series], hints: Hints) -> None:
    """Tables with the same columns, where it is the files that look like algorithms."""
    parts, headings = list(dict.fromkeys(each.part for each in tables)), {each.sample.name for each in tables}
    met = {(each.problem, each.sample.name) for each in tables}
    if hints.parts or hints.pattern or hints.stated or not 1 < len(headings) <= len(met) < len(tables):
        return
    has_problems = all(each.problem for each in tables)
    numbered = has_problems and all(map(str.isdecimal, headings))
    if numbered or (
        2 * sum(map(vocabulary.is_algorithm, parts)) >= len(parts) and not any(map(vocabulary.is_algorithm, headings))
    ):
        level = "sheet" if tables[0].place and tables[0].place.sheet else "file"
        across = ("run",) if has_problems else ("problem", "run", "run,rows=problem")
        answers = [*(f"{level}=algorithm,columns={role}" for role in across), f"{level}=problem,columns=algorithm"]
        raise Ambiguous(
            f"{quote_value(parts[0])} may be an algorithm, or each of its columns may", answers_for("roles", answers)
        )
