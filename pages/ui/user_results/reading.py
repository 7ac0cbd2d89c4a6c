"""Reading a visitor's files, each group of them with its own hints. Nothing here needs Streamlit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from swarmlens.base.errors import InputError
from swarmlens.readers import inputs
from swarmlens.readers.hints import Hints
from swarmlens.readers.questions import Ambiguous
from swarmlens.readers.series import Preview, Reading
from swarmlens.readers.sources.files import InputFile

HintsByFiles = Mapping[tuple[str, ...], Hints]  # by the names of a group's files. The open group comes first

_PARTS_OF_PATHS = ("folder", "file", "sheet")


@dataclass(eq=False)
class ReadFiles:
    """What came of reading the files."""

    hints: Hints  # those with which the results of all groups are put together
    reading: Reading = field(default_factory=Reading)
    left_out: list[str] = field(default_factory=list)  # why each file that is left out cannot be read
    obstacle: InputError | None = None  # the refusal or question that stopped the reading
    names: tuple[str, ...] = ()  # the group that it is about
    previews: dict[tuple[str, ...], list[Preview]] = field(default_factory=dict)  # the top of each group's first table


def read_groups(files: Mapping[str, bytes], groups: HintsByFiles) -> ReadFiles:
    """Read all groups of files into one reading. A refusal is returned and not raised, so that it can be kept too."""
    has_several_groups = len(groups) > 1
    result = ReadFiles(_common_hints(list(groups.values())) if has_several_groups else next(iter(groups.values())))
    for names, hints in groups.items():
        previews = result.previews.setdefault(names, [])  # the reader fills this, even if it then fails
        sources = [InputFile(name, files[name]) for name in names]
        try:
            reading = _read_what_can_be_read(sources, hints, previews, result.left_out)
        except InputError as refusal:
            if has_several_groups and not isinstance(refusal, Ambiguous):
                result.left_out.append(f"{refusal} So {', '.join(names)} is left out.")
                continue
            result.obstacle = refusal
            result.names = names
            break
        result.reading.series += reading.series
        result.reading.told += reading.told
    return result


def _read_what_can_be_read(
    sources: list[InputFile], hints: Hints, previews: list[Preview], left_out: list[str]
) -> Reading:
    """Read some files together. Leave out those that are refused even alone, and say why in `left_out`."""
    try:
        return inputs.read(sources, hints, previews=previews)
    except Ambiguous:
        raise
    except InputError:
        refusals = {source.name: _refusal_of(source, sources, hints) for source in sources}
        readable = [source for source in sources if not refusals[source.name]]
        if len(readable) == len(sources):
            raise
    left_out += [f"{refusal} That file is left out." for refusal in refusals.values() if refusal]
    return inputs.read(readable, hints, previews=previews) if readable else Reading()


def _refusal_of(source: InputFile, all_sources: list[InputFile], hints: Hints) -> InputError | None:
    """Return why one file cannot be read, or None if it can. A log's data file is read only through its summary."""
    has_summaries = any(other.name.endswith((".info", ".json")) for other in all_sources)
    if has_summaries and source.name.endswith(".dat"):
        return None
    try:
        inputs.read([source], hints)
    except (Ambiguous, inputs.HintDoesNotFit):  # the other files may settle the question, or fit the hint
        return None
    except InputError as refusal:
        return refusal
    return None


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
