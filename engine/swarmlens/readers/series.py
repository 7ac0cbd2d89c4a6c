"""What the reader produces: series of runs, notes on how they were read, and the preview of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from swarmlens.analysis.samples.convergence_curves import ConvergenceCurves
from swarmlens.analysis.samples.sample import Sample
from swarmlens.base.arrays import Floats


class Place(NamedTuple):
    """Where a table lies."""

    path: str  # with forward slashes
    sheet: str = ""  # if its workbook has several


class Mention(NamedTuple):
    """What a table's captions, sheet or file name say about its metric."""

    higher: str = ""  # where it is suggested that higher is better, as in "the file's name says 'HV'"
    higher_is_sure: bool = False  # whether nothing there speaks against that
    lower: bool = False  # whether it is said that lower is better, or a metric is named of which that holds
    is_error: bool = False  # whether the values are called errors


class Series(NamedTuple):
    """One algorithm's runs on one problem, from one file or sheet."""

    sample: Sample
    problem: str = ""
    metric: str = ""
    target: float | None = None
    tolerance: float | None = None
    maximise: bool | None = None  # where the file says
    part: str = ""  # the name of its file or sheet
    place: Place | None = None
    log: str = ""  # the path of the summary, if it is from COCO or IOHprofiler
    run: str = ""  # names these runs, if other files hold more
    step: float | None = None  # which these values are at, if other files hold the others
    variant: str = ""  # tells it from another algorithm of the same name
    named: bool = False  # our own runs, under a name that the user gave them
    highest: Sample | None = None  # takes the sample's place where higher values are better
    mention: Mention = Mention()


Problems = dict[str, dict[str, Series]]  # by the problem, and then by the algorithm
Found = tuple[list[Series], str, tuple[str, str]]  # series, how they were read, and the roles of columns and rows


class Preview(NamedTuple):
    """The top of a table, and the role that each of its parts was given."""

    where: str
    names: list[str]
    rows: list[list[str]]
    roles: list[str]  # of each column; empty where that is still a question
    across: str = ""  # the role of the names of the columns of values
    down: str = ""  # that of the rows
    path: Sequence[tuple[str, str]] = ()  # the words of its path that have a role, each with that role


class ReadingNote(NamedTuple):
    """A sentence on how something was understood. Files that were read in the same way have the same `text`."""

    text: str
    source: str = ""  # what it is about: a name in quotes, or words such as "the table"

    def __str__(self) -> str:
        if not self.source:
            return self.text
        return f"{self.source[0].upper()}{self.source[1:]}: {self.text}"


@dataclass
class Reading:
    """The series in some files, with notes for the user."""

    series: list[Series] = field(default_factory=list)
    told: list[ReadingNote] = field(default_factory=list)  # how each part was understood, and what was left out


def budget_from(spent: Floats) -> float | None:
    """Return the most evaluations that a run spent, if most came close. Otherwise all may have stopped early."""
    spent = spent[np.isfinite(spent)]
    return float(spent.max()) if len(spent) > 1 and np.median(spent) >= 0.9 * spent.max() > 0 else None


def from_course(name: str, course: ConvergenceCurves, **more: Any) -> Sample:
    """Make a sample of some curves. Each run's result is its last value."""
    return Sample(name, np.array([run[-1] if len(run) else np.nan for run in course.values]), curves=course, **more)


def is_unnamed_frame(name: str) -> bool:
    """Say whether a name is that of a frame which goes only by its place in a list."""
    return name.startswith("frame ") and name.removeprefix("frame ").isdecimal()
