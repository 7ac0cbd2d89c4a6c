"""The groups into which an atlas sorts its optimisers, and the search for some of them."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from swarmlens.analysis.atlas.atlas import KEYS, Atlas, Finding, Row
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Kind


class Group(Enum):
    """Each optimiser is in the first of these that fits it. The values are the legend of the picture."""

    ORIGIN = "depends on where zero is"
    OTHER_BIAS = "has another bias"
    FAULT = "has a fault, but no bias"
    UNSURE = "not sure"
    NOTHING_SEEN = "nothing found"


def group_of(atlas: Atlas, row: Row) -> Group:
    """Return the group of an optimiser."""
    biases = atlas.flags(row, Kind.BIAS)
    if biases:
        return Group.ORIGIN if "origin" in biases else Group.OTHER_BIAS
    if has_fault(atlas, row):
        return Group.FAULT
    is_clear = all(atlas.finding(row, key) is Finding.NOT_SEEN for key in KEYS)
    return Group.NOTHING_SEEN if is_clear else Group.UNSURE


def has_fault(atlas: Atlas, row: Row) -> bool:
    """Say whether an optimiser is flagged for a fault, or has crashed or hung."""
    return bool(row.failure or atlas.flags(row, Kind.FAULT))


class Filter(NamedTuple):
    """One choice of optimisers by what was found."""

    label: str
    keeps: Callable[[Atlas, Row], bool]


def _flagged_by(key: str) -> Filter:
    return Filter(CHECKS[key].finding, lambda atlas, row: key in atlas.flags(row))


FILTERS = {
    "any": Filter("any", lambda atlas, row: True),
    "bias": Filter("has a bias", lambda atlas, row: bool(atlas.flags(row, Kind.BIAS))),
    "fault": Filter("has a fault", has_fault),
    "none": Filter("nothing found", lambda atlas, row: group_of(atlas, row) is Group.NOTHING_SEEN),
    **{key.replace("_", "-"): _flagged_by(key) for key in KEYS},
    "crash": Filter("crashes or hangs", lambda atlas, row: bool(row.failure)),
}


def search(atlas: Atlas, words: str, library: str | None, filter_name: str) -> list[Row]:
    """Return the optimisers of a library, or of all, that pass a filter and have these words in their names."""
    wanted_words = words.lower().split()
    return [
        row
        for row in atlas.rows.values()
        if library in (None, row.library)
        and FILTERS[filter_name].keeps(atlas, row)
        and all(word in f"{row.name} {row.about}".lower() for word in wanted_words)
    ]
