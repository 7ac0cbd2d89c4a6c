"""What the folders, file names and sheets of some tables say, where the user has not said."""

import itertools
import re
from collections.abc import Sequence

import numpy as np

from swarmlens.base.errors import quote_value
from swarmlens.readers import fields, vocabulary
from swarmlens.readers.fields import Field
from swarmlens.readers.questions import Ambiguous, answers_for
from swarmlens.readers.series import Place, Series

Parts = list[tuple[str, str]]  # of one place: some words, and their role
_UNCLEAR = "run or problem"


def are_curves(series: Sequence[Series]) -> bool:
    """All only fall, or all only rise, too often for chance."""
    if any(each.counted for each in series):
        return False
    changes = np.concatenate([np.diff(each.sample.values) for each in series])
    return bool(min(np.sum(changes < 0), np.sum(changes > 0)) == 0 and np.count_nonzero(changes) >= 10)


class Guess:
    def __init__(self, series: Sequence[Series]) -> None:
        self._series, self.places = series, list(dict.fromkeys(each.place for each in series if each.place))
        headings = {each.sample.name for each in series}
        self.named = len(headings) > 1 or vocabulary.is_algorithm(min(headings))  # the tables name their algorithms
        monotone, stepped = are_curves(series), all(each.sample.curves for each in series)
        one_run = monotone or all(len(each.sample.values) == 1 for each in series)
        rows = [[*re.sub(r"\.zip(?=/)|\.\w+$", "", path).split("/"), sheet] for path, sheet in self.places]
        depth = min(map(len, rows))
        rows = [["/".join(row[: 1 - depth]), *row[1 - depth :]] for row in rows]
        split = [fields.split(texts) for texts in zip(*rows, strict=True)]
        self._others = self.named or any(not field.role for level in split for field in level)
        # Tables 1 and 2 of several algorithms may be anything, unless they hold steps or their paths name problems.
        placed = stepped or any(field.role == "problem" for level in split for field in level)
        self._numbers_runs = one_run and (placed if self.named else self._others or monotone or stepped)
        self._fields = [field for level in split for field in level if field.role != "constant"]
        self._levels = list(map(self._settled, split))  # the folders, the file's name and the sheet

    def having(self, *roles: str) -> list[Field]:
        return [field for level in self._levels for field in level if field.role in roles]

    @property
    def names_runs(self) -> bool:
        return bool(self.having("run", _UNCLEAR))

    def _settled(self, level: list[Field]) -> list[Field]:
        """A bare number counts the runs, or belongs to the word before it. So does a word to an algorithm's name."""
        found: list[Field] = []
        for field in level:
            before, counts = found[-1] if found else None, field.role == "number" and fields.counts(field)
            shared = self.named or any(fields.crossed(field.texts, other.texts) for other in self._fields)
            if counts and field is level[-1] and self._numbers_runs and self._is_the_last_count(field):
                found.append(field._replace(role="run"))
            elif counts and before and before.role == "problem":
                found.append(field._replace(role=_UNCLEAR))
            elif (
                counts
                and self._others
                and shared
                and before
                and before.role == "constant"
                and not _opens_a_name(before)
            ):
                found.append(field._replace(role="problem"))
            elif before and (field.role == "number" or (not field.role and _opens_a_name(before))):
                whole = fields.joined(before, field, before.role)
                found[-1] = whole._replace(role=fields.role_of(whole.texts)) if before.role == "constant" else whole
            elif field.role == "number":
                found.append(field._replace(role="problem" * (len(level) == 1 and self._others and shared)))
            else:
                found.append(field)
        return found

    def _is_the_last_count(self, field: Field) -> bool:
        """Only one field counts the runs."""
        numbers = [each for each in self._fields if each.role == "number" and fields.counts(each)]
        return field is numbers[-1] and not any(each.role == "run" for each in self._fields)

    def parts(self) -> dict[Place, Parts]:
        """Nothing, if the places say no more than their names."""
        self._ask()
        known = self.having("problem", "run", "metric") + self.having("dimension")
        if not (self.having("run", "metric") if self.named else known):
            return {}
        rest, role = self.having(""), "problem" if self.named else "algorithm"
        if self.named:
            rest = list(filter(self._repeats_algorithms, rest))
        elif not rest:  # all are of one algorithm
            rest = [field for field in self.having("constant") if field.texts[0]][-1:]
        said = [*(field._replace(role=role) for field in rest), *known]
        return {
            place: [(field.texts[at], field.role.replace("dimension", "problem")) for field in said]
            for at, place in enumerate(self.places)
        }

    def _repeats_algorithms(self, field: Field) -> bool:
        text = dict(zip(self.places, field.texts, strict=True))
        met = {(each.sample.name, text[each.place]) for each in self._series if each.place}
        return len(met) > len(dict(met))

    def _ask(self) -> None:
        """Two unknown fields in every combination are an algorithm and a problem, or one algorithm's name."""
        path = quote_value(" ".join(self.places[0]).strip()[-80:], 90)
        for field in self.having(_UNCLEAR):
            cause = f"In {path}, the last {quote_value(field.texts[0])} may name some runs, or a problem"
            self._offer(cause, [field], [("run",), ("problem",)])
        if self.named or self.having("problem") or any(each.problem for each in self._series):
            return
        unknown = [field for field in self.having("") if not all(map(vocabulary.is_variant, set(field.texts)))]
        for a, b in itertools.combinations(unknown, 2):
            if fields.crossed(a.texts, b.texts):
                cause = f"In {path}, {quote_value(a.texts[0])} or {quote_value(b.texts[0])} may name a problem"
                self._offer(cause, [a, b], [("algorithm", "problem"), ("problem", "algorithm"), ("algorithm",) * 2])

    def _offer(self, cause: str, asked: list[Field], readings: list[tuple[str, ...]]) -> None:
        """As patterns. Those cannot speak of sheets, so then each level must be one field."""

        def role(field: Field, reading: tuple[str, ...]) -> str:
            given = (role for each, role in zip(asked, reading, strict=True) if each is field)
            return next(given, field.role.replace("dimension", "problem") or "algorithm")

        def spelt(field: Field, reading: tuple[str, ...]) -> str:
            return (field.texts[0] if field.role == "constant" else f"{{{role(field, reading)}}}") + field.gap

        *levels, sheet = itertools.dropwhile(lambda level: all(each.role == "constant" for each in level), self._levels)
        if all(field.role == "constant" for field in sheet):
            ending = re.sub(r".*?(\.\w+)?$", r"\1", self.places[0].path, count=1)
            paths = (
                "/".join("".join(spelt(each, reading) for each in level) for level in levels) for reading in readings
            )
            raise Ambiguous(cause, answers_for("pattern", [path + ending for path in paths]))
        varying = {
            part: [field for field in level if field.role != "constant"]
            for part, level in zip(("sheet", "file", "folder"), (sheet, *reversed(levels)), strict=False)
        }
        if all(len(found) <= 1 for found in varying.values()):
            answers = [
                ",".join(f"{part}={role(found[0], reading)}" for part, found in reversed(varying.items()) if found)
                for reading in readings
            ]
            raise Ambiguous(cause, answers_for("roles", answers))


def _opens_a_name(field: Field) -> bool:
    return field.role == "constant" and vocabulary.is_algorithm(field.texts[0])
