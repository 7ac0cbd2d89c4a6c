"""The roles of folders, file names and sheets: as the user states them, or else as far as plain sense can tell."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

import numpy as np

from swarmlens.analysis.course import Course
from swarmlens.base.errors import InputError, quoted
from swarmlens.base.wording import listing
from swarmlens.readers import names
from swarmlens.readers.collecting import only_falls
from swarmlens.readers.hints import Ambiguous, Hints, fold
from swarmlens.readers.producers import cec
from swarmlens.readers.series import Place, Series, from_course

Parts = list[tuple[str, str]]  # of one place: some words, and their role
_FIELD = r"\{(algorithm|problem|run|step|metric|ignore)\}"


@lru_cache(8)
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = re.split(rf"{_FIELD}|\*", pattern.replace("\\", "/"))
    if not 1 < len(pieces) <= 11 or any("{" in piece for piece in pieces[::2]) or not all(pieces[2:-1:2]):
        raise InputError(
            "A pattern has 1 to 5 of {algorithm}, {problem}, {run}, {step} and *, with something between each two; "
            f"{quoted(pattern, 80)} does not."
        )
    spelt = (re.escape(piece) if at % 2 == 0 else "([^/]+?)" if piece else "[^/]*?" for at, piece in enumerate(pieces))
    return re.compile(rf"(?:^|/){''.join(spelt)}(?:\.\w+)?$")


def by_pattern(path: str, pattern: str) -> Parts | None:
    """None if the end of the path does not fit it."""
    found = _compiled(pattern).search(re.sub(r"\.zip/", "/", path[-300:]))
    return found and list(zip(found.groups(), re.findall(_FIELD, pattern), strict=True))


def roles(series: Sequence[Series], hints: Hints) -> tuple[dict[Place, Parts], str]:
    """And what to tell of a guess."""
    places = list(dict.fromkeys(each.place for each in series if each.place))
    stated = [part for part in ("folder", "file", "sheet") if part in hints.stated]
    if not (stated or hints.pattern):
        unnamed = [each for each in series if each.place and not each.sample.name and not cec.named(each.part)[1]]
        return ({}, "") if hints.parts else _guessed(unnamed)
    found, folders = {}, _varying([PurePosixPath(place.path).parent.parts for place in places])
    for place, folder in zip(places, folders, strict=True):
        path = PurePosixPath(place.path)
        words = {"folder": "/".join(folder) or path.parent.name, "file": path.stem, "sheet": place.sheet}
        found[place] = [(words[part].removesuffix(".zip"), hints.stated[part]) for part in stated if words[part]]
        found[place] += (hints.pattern and by_pattern(place.path, hints.pattern)) or []
    return found, ""


def _varying(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each without the words that all have."""
    common = set.intersection(*map(set, rows)) if rows else set()
    return [[word for word in row if word not in common] for row in rows]


def _guessed(series: Sequence[Series]) -> tuple[dict[Place, Parts], str]:
    """Of tables that name no algorithm. Their paths do, and may also name a problem or a run."""
    places = list(dict.fromkeys(each.place for each in series if each.place))
    words = [
        re.split(
            r"[/_\s]+|(?<=\w)-(?=\d)|(?<=\d)-",
            f"{place.path.rpartition('.')[0] or place.path}/{place.sheet}".strip("/"),
        )
        for place in places
    ]
    if len(places) < 2:
        return {}, ""
    depth, one_run = (
        min(map(len, words)),
        all(len(each.sample.values) == 1 or only_falls(each.sample.values) for each in series),
    )
    stems, folders = ({getattr(PurePosixPath(place.path), part) for place in places} for part in ("stem", "parent"))
    crossed = 1 < len(stems) < len(places) and len(folders) > 1  # folders hold files of the same names
    found: dict[int, str] = {}  # by the word's place from the end
    for at in range(-1, -depth - 1, -1):
        seen = list({each[at] for each in words})
        numbered = all(re.fullmatch(r"\d+", word) for word in seen)
        before = {each[at - 1].lower() for each in words} if at > -depth else set()
        if len(seen) > 1 and (
            all(map(names.is_run, seen))
            or (numbered and (one_run or (before <= {"run", "seed", "trial", "rep"} and before)))
        ):
            found[at] = "run"
        elif len(seen) > 1 and (
            names.are_problems(seen)
            or all(re.fullmatch(r"(?i)\d+D|D\d+", word) for word in seen)
            or (numbered and crossed)
        ):
            found[at] = "problem"
    rest = _varying([[word for at, word in enumerate(each, -len(each)) if at not in found] for each in words])
    if "problem" not in found.values() and not any(each.problem for each in series):
        _ask_if_crossed(places, rest, found)
    if not found:
        return {}, ""
    kept = [" ".join(dict.fromkeys(each)).removesuffix(".zip") or _common(places[0], words[0], found) for each in rest]
    parts = {
        place: [(name, "algorithm"), *((each[at], found[at]) for at in sorted(found))]
        for place, name, each in zip(places, kept, words, strict=True)
    }
    said = listing([f"{quoted(word)} for the {role}" for word, role in parts[places[0]]])
    return parts, f"Paths are read like that of {quoted(series[0].part)}: {said}. Say otherwise with --pattern."


def _common(place: Place, words: list[str], found: dict[int, str]) -> str:
    """All are of one algorithm, which is called by the last word that has no other role."""
    return next(
        (words[at].removesuffix(".zip") for at in range(-1, -len(words) - 1, -1) if at not in found and words[at]),
        place.path,
    )


def _ask_if_crossed(places: list[Place], rest: list[list[str]], found: dict[int, str]) -> None:
    """Two words in every combination are an algorithm and a problem, or one algorithm's name."""
    if (
        any(len(each) != 2 or any(re.search(r"^[\d.]+$", word) for word in each) for each in rest)
        or found
        or places[0].sheet
    ):
        return
    firsts, seconds = ({each[at] for each in rest} for at in (0, 1))
    if min(len(firsts), len(seconds)) > 1 and len(firsts) * len(seconds) == len(places):
        (first, second), path = rest[0], places[0].path
        head, _, tail = path.rpartition(second)
        before, _, between = head.rpartition(first)
        shape = before.rpartition("/")[2] + "{%s}" + between.replace(".zip/", "/") + "{%s}" + tail
        answers = [
            shape % pair for pair in (("algorithm", "problem"), ("problem", "algorithm"), ("algorithm", "algorithm"))
        ]
        raise Ambiguous(
            f"In {quoted(places[0].path[-80:], 90)}, {quoted(first)} or {quoted(second)} may name a problem",
            "pattern",
            answers,
        )


def placed(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    """Each with all that its place says."""
    found, guess = roles(series, hints)
    told += [guess] * bool(guess)
    return [_placed(each, found.get(each.place)) if each.place else each for each in series]


def _joined(words: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, words)))


def _placed(series: Series, parts: Parts | None) -> Series:
    said = {
        role: [word for word, its in parts or () if its == role]
        for role in ("algorithm", "problem", "run", "step", "metric")
    }
    algorithm, problem = cec.named(series.part) if parts is None else (series.part, "")
    sample = replace(
        series.sample, name=_joined([*said["algorithm"], series.sample.name]) or ("results" if parts else algorithm)
    )
    if said["run"] and not sample.course and only_falls(sample.values):  # then the file follows that run
        sample = from_course(sample.name, Course([np.arange(1.0, len(sample.values) + 1)], [sample.values], False))
    steps = re.findall(r"\d+(?:\.\d+)?", " ".join(said["step"]))
    if said["step"] and not steps:
        raise InputError(f"{quoted(said['step'][0])} is to name a step, but holds no number.")
    return series._replace(
        sample=sample,
        problem=_joined([series.problem, *said["problem"]]) or problem,
        metric=_joined(said["metric"]) or series.metric,
        run=_joined(said["run"]),
        step=float(steps[-1]) if steps else None,
    )


def separated(series: list[Series], hints: Hints, told: list[str]) -> list[Series]:
    """Files or sheets that name no problem and repeat an algorithm are each a problem, and never pooled."""
    if any(each.run or each.step is not None for each in series if each.place):
        return series
    met = [name for name, _ in {(fold(each.sample.name), each.part) for each in series if not each.problem}]
    parts = {each.part for each in series if not each.problem}
    alone = hints.parts is None and len(parts) == len(met)
    if len(set(met)) < len(met) and alone:  # one column each, under the same heading: the files are the algorithms
        told.append("Each file or sheet is taken for an algorithm.")
        return [each if each.problem else each._replace(sample=replace(each.sample, name=each.part)) for each in series]
    if hints.parts == "problems" or (len(set(met)) < len(met) and hints.parts is None):
        told.append("Each file or sheet is taken for a problem of its own.")
        return [
            each._replace(problem=f"{each.problem} {each.part}".strip()) if hints.parts or not each.problem else each
            for each in series
        ]
    if parts and any(each.problem for each in series):
        told.append(f"No problem is named in {listing(sorted(map(quoted, parts)))}, which is taken for a further one.")
        return [each._replace(problem=each.problem or "unnamed") for each in series]
    return series
