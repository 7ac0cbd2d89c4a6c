"""Cutting names such as DE_bent_cigar_run_3 into *fields*. A field is the same part of every name."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from swarmlens.readers import vocabulary

# These words keep the number that follows them, as in "run_3" and "pop 20".
_COUNTED = r"run|trial|rep|seed|study|dim|fun|func|function|problem|task|instance|pop|np"
_WORD = re.compile(rf"(?i)(?:{_COUNTED})[-_ ]\d+\b(?!\.\d)|(?:{_COUNTED})[-_ ]\d+(?=_)|(?:\d\.\d|[^-_.\s])+")
_MAX_WORDS = 12
_MIN_CROSSED_SHARE = 2 / 3  # of all combinations must occur; the rest may be results that are missing


@dataclass(eq=False)
class Field:
    """The same part of every name."""

    texts: list[str]  # one for each name
    role: str | None = None
    gap: str = ""  # what follows it in the first name

    @property
    def is_constant(self) -> bool:
        return len(set(self.texts)) == 1

    @property
    def is_number(self) -> bool:
        return not self.is_constant and all(map(str.isdecimal, set(self.texts)))

    def follows_from(self, other: "Field") -> bool:
        """Say whether each text of the other field always comes with the same text of this one."""
        return len(set(zip(other.texts, self.texts, strict=True))) == len(set(other.texts))

    def is_independent_of(self, other: "Field") -> bool:
        return not self.follows_from(other) and not other.follows_from(self)

    def joined_with(self, following: "Field") -> "Field":
        """Return one field for this one and the next."""
        texts = [f"{first}{self.gap}{second}" for first, second in zip(self.texts, following.texts, strict=True)]
        return Field(texts, self.role or field_of(texts).role, following.gap)


def field_of(texts: Sequence[str]) -> Field:
    """Return these texts as one field. It has a role if they vary, and are known to name something."""
    distinct = set(texts)
    if len(distinct) == 1:
        return Field(list(texts))
    role = "algorithm" if vocabulary.are_lettered(distinct) else vocabulary.role_of_labels(distinct)
    return Field(list(texts), role)


def are_crossed(firsts: Sequence[str], seconds: Sequence[str]) -> bool:
    """Say whether two lists of words both vary, and come in most of their combinations."""
    sizes = (len(set(firsts)), len(set(seconds)))
    combinations = len(set(zip(firsts, seconds, strict=True)))
    return min(sizes) > 1 and combinations >= _MIN_CROSSED_SHARE * sizes[0] * sizes[1]


class _Cut(NamedTuple):
    """One name, cut at a gap between two words."""

    before: str
    gap: str
    after: str


class _Way(NamedTuple):
    """All names, each cut once."""

    before: Field
    after: Field


def split(texts: Sequence[str]) -> list[Field]:
    """Cut some names where one side is of a known kind, or where the two sides come in most combinations."""
    whole = field_of(texts)
    cuts = {text: _cuts(text) for text in set(texts)}
    if whole.is_constant or not all(cuts.values()):
        return [whole]

    # Each name is cut at its last gap, at its first, or where both of its sides are common among all names.
    befores = Counter(cut.before for own in cuts.values() for cut in own)
    afters = Counter(cut.after for own in cuts.values() for cut in own)
    at_last = [cuts[text][-1] for text in texts]
    at_first = [cuts[text][0] for text in texts]
    at_commonest = [max(cuts[text], key=lambda cut: befores[cut.before] * afters[cut.after]) for text in texts]
    ways = [_way(chosen) for chosen in (at_last, at_first, at_commonest)]

    sure = [way for way in ways if any(side.is_constant or side.role in ("run", "dimension") for side in way)]
    likely = [way for way in ways if _is_likely(way, whole)]
    likely.sort(key=lambda way: len(set(way.before.texts)) * len(set(way.after.texts)))
    if not sure and not likely:
        return [whole]
    before, after = (sure or likely)[0]
    fields_before = split(before.texts)
    fields_before[-1].gap = before.gap
    return [*fields_before, *split(after.texts)]


def _cuts(text: str) -> list[_Cut]:
    words = list(_WORD.finditer(text))[:_MAX_WORDS]
    return [_Cut(text[: a.end()], text[a.end() : b.start()], text[b.start() :]) for a, b in itertools.pairwise(words)]


def _way(cuts: Sequence[_Cut]) -> _Way:
    before = field_of([cut.before for cut in cuts])
    before.gap = cuts[0].gap
    return _Way(before, field_of([cut.after for cut in cuts]))


def _is_likely(way: _Way, whole: Field) -> bool:
    if are_crossed(way.before.texts, way.after.texts):
        return True
    return whole.role != "problem" and any(side.role == "problem" or side.is_number for side in way)
