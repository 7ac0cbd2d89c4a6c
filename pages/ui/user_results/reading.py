"""Reading a visitor's files, each group of them with its own hints. Nothing here needs Streamlit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from swarmlens.base.errors import InputError
from swarmlens.readers import inputs, paths
from swarmlens.readers.hints import Hints
from swarmlens.readers.questions import Ambiguous
from swarmlens.readers.series import Place, Preview, Reading, ReadingNote, Series
from swarmlens.readers.sources.files import InputFile

HintsByFiles = Mapping[tuple[str, ...], Hints]  # by the names of a group's files. The open group comes first

_PARTS_OF_PATHS = ("folder", "file", "sheet")
_PATH_ALREADY_READ = Place("results")  # the reader guesses nothing from a path that all tables share


@dataclass(eq=False)
class ReadFiles:
    """What came of reading the files."""

    hints: Hints  # those with which the results of all groups are put together
    reading: Reading = field(default_factory=Reading)
    left_out: list[str] = field(default_factory=list)  # why each file that is left out cannot be read
    obstacle: InputError | None = None  # the refusal or question that stopped the reading
    names: tuple[str, ...] = ()  # the group that it is about
    previews: dict[tuple[str, ...], list[Preview]] = field(default_factory=dict)  # the top of each group's first table
    series: dict[tuple[str, ...], list[Series]] = field(default_factory=dict)  # of each group, with their own paths


def read_groups(files: Mapping[str, bytes], groups: HintsByFiles) -> ReadFiles:
    """Read all groups of files into one reading. A refusal is returned and not raised, so that it can be kept too."""
    has_several_groups = len(groups) > 1
    result = ReadFiles(_common_hints(list(groups.values())) if has_several_groups else next(iter(groups.values())))
    for names, hints in groups.items():
        refusals: dict[str, str] = {}  # the reader fills this and the previews as it goes
        previews = result.previews.setdefault(names, [])
        try:
            reading = inputs.read([InputFile(name, files[name]) for name in names], hints, refusals, previews)
            result.series[names] = reading.series
            if has_several_groups:
                reading = _with_paths_read(reading, hints)
        except InputError as refusal:
            if has_several_groups and not isinstance(refusal, Ambiguous):
                result.left_out.append(f"{refusal} So {', '.join(names)} is left out.")
                continue
            result.obstacle = refusal
            result.names = names
            break
        result.reading.series += reading.series
        result.reading.told += reading.told
        result.left_out += [f"{reason} That file is left out." for reason in refusals.values()]
    return result


def _with_paths_read(reading: Reading, hints: Hints) -> Reading:
    """Apply what the names of a group's folders, files and sheets say, before it meets groups with other hints."""
    notes: list[str] = []
    placed = paths.placed(reading.series, hints, notes)
    if any(one.step is not None for one in placed):  # the reader looks at the paths again, and would lose those steps
        raise InputError("Files whose paths name steps cannot join files with other settings. Upload all in one go.")
    series = [one._replace(place=_PATH_ALREADY_READ) if one.place else one for one in placed]
    return Reading(series, [*reading.told, *map(ReadingNote, notes)])


def _common_hints(all_hints: Sequence[Hints]) -> Hints:
    """Return the hints that still matter once each group has been read. Where groups disagree, the first counts."""
    first_stated: dict[str, Any] = {}
    roles: dict[str, str] = {}
    for hints in reversed(all_hints):
        first_stated |= {name: value for name in ("metric", "parts", "runs") if (value := getattr(hints, name))}
        roles |= {part: role for part, role in hints.stated.items() if part not in _PARTS_OF_PATHS}
    return Hints(
        roles=",".join(f"{part}={role}" for part, role in roles.items()) or None,
        ignore=",".join(hints.ignore for hints in all_hints if hints.ignore) or None,
        **first_stated,
    )
