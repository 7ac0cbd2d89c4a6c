"""The fields of names such as DE_bent_cigar_run_3, and the role that plain sense gives each."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from swarmlens.readers import vocabulary

_COUNTED = r"run|trial|rep|seed|study|dim|fun|func|function|problem|task|instance|pop|np"
_WORD = re.compile(rf"(?i)(?:{_COUNTED})[-_ ]\d+\b(?!\.\d)|(?:{_COUNTED})[-_ ]\d+(?=_)|(?:\d\.\d|[^-_.\s])+")
_FULL = 1.34  # fields are crossed if three of four combinations occur


class Field(NamedTuple):
    """The same part of every name."""

    texts: list[str]
    role: str  # also dimension, number or constant; empty where it is not known
    gap: str = ""  # that follows it in the first name


def crossed(firsts: Sequence[str], seconds: Sequence[str]) -> bool:
    sizes = len(set(firsts)), len(set(seconds))
    return min(sizes) > 1 and sizes[0] * sizes[1] <= _FULL * len(set(zip(firsts, seconds, strict=True)))


def role_of(texts: Sequence[str]) -> str:
    seen = list(set(texts))
    tests = {
        "number": str.isdecimal,
        "run": vocabulary.is_run,
        "dimension": vocabulary.is_dimension,
        "metric": lambda text: vocabulary.role(text) in ("value", "other") or vocabulary.is_summary(text),
    }
    known = (role for role, test in tests.items() if all(map(test, seen)))
    return "constant" if len(seen) == 1 else next(known, "problem" * vocabulary.are_problems(seen))


def _cuts(text: str) -> list[tuple[str, str, str]]:
    """At each gap between two words: what is before it, the gap, and what is after."""
    words = list(_WORD.finditer(text))[:12]
    return [(text[: a.end()], text[a.end() : b.start()], text[b.start() :]) for a, b in itertools.pairwise(words)]


def split(texts: Sequence[str]) -> list[Field]:
    """Names are cut where one side is of a known kind, or where both sides come in every combination."""
    cuts, whole = {text: _cuts(text) for text in texts}, role_of(texts)
    if whole == "constant" or not all(cuts.values()):
        return [Field(list(texts), whole)]
    heads, tails = (Counter(cut[side] for each in cuts.values() for cut in each) for side in (0, 2))
    commonest = [max(cuts[text], key=lambda cut: heads[cut[0]] * tails[cut[2]]) for text in texts]
    ways = [[cuts[text][at] for text in texts] for at in (-1, 0)] + [commonest]
    sides = [([cut[0] for cut in way], way[0][1], [cut[2] for cut in way]) for way in ways]

    def has(way: tuple[list[str], str, list[str]], *roles: str) -> bool:
        return role_of(way[0]) in roles or role_of(way[2]) in roles

    usable = [
        *(way for way in sides if has(way, "constant", "run", "dimension")),
        *sorted(
            (way for way in sides if crossed(way[0], way[2]) or (whole != "problem" and has(way, "problem", "number"))),
            key=lambda way: len(set(way[0])) * len(set(way[2])),
        ),
    ]
    if not usable:
        return [Field(list(texts), whole)]
    before, gap, after = usable[0]
    *first, last = split(before)
    return [*first, last._replace(gap=gap), *split(after)]


def counts(field: Field) -> bool:
    """Whether its numbers are like those of runs or seeds, and not like settings or dimensions."""
    seen = {int(text[-18:]) for text in field.texts}
    consecutive = max(seen) - min(seen) < len(seen) and (min(seen) <= 1 or len(seen) > 2)
    return consecutive or (len(seen) > 4 and max(seen) > 41 and any(number % 5 for number in seen))


def joined(first: Field, second: Field, role: str) -> Field:
    return Field([f"{a}{first.gap}{b}" for a, b in zip(first.texts, second.texts, strict=True)], role, second.gap)
