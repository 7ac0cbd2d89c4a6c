"""The fields of the tables' paths, with the roles that their own words and numbers are evidence of.

A path has *levels*: its folders, its file's name and its sheet. Each level is cut into fields.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from swarmlens.readers import vocabulary
from swarmlens.readers.formats import cec
from swarmlens.readers.hints import Hints
from swarmlens.readers.infer import fields, patterns
from swarmlens.readers.infer.fields import Field
from swarmlens.readers.series import Place, is_unnamed_frame
from swarmlens.readers.sources.files import without_archive_suffixes

_MIN_SEEDS = 5


class Contents(NamedTuple):
    """What one table says by itself, as far as that bears on the meaning of its path."""

    place: Place
    part: str  # a short name for its file or sheet
    keys: frozenset[tuple[str, ...]]  # the labels of each of its series
    names_algorithms: bool
    names_problems: bool
    has_open_names: bool = False  # it has labels or headings of an unknown kind
    has_open_columns: bool = False  # it has several columns of results without names
    holds_one_run: bool = False  # of each series
    holds_curves: bool = False


class Level(NamedTuple):
    """One folder, the file's name or the sheet, in all paths."""

    name: str  # by which the hint `roles` knows it
    fields: list[Field]
    is_stated: bool = False  # the user has given it a role, so it has no fields


def split_paths(contents: Sequence[Contents], hints: Hints) -> list[Level]:
    """Return the levels of some paths, from the outermost folder to the sheet."""
    rows = [[*_without_suffix(table.place.path).split("/"), table.place.sheet] for table in contents]
    depth = min(map(len, rows))
    rows = [["/".join(row[: 1 - depth]), *row[1 - depth :]] for row in rows]  # deeper paths keep their top in one
    if depth == 2:
        rows = [[row[0].rpartition("/")[0], row[0].rpartition("/")[2], row[1]] for row in rows]

    levels = []
    columns = list(zip(*rows, strict=True))
    for name, texts in zip([*["folder"] * (len(columns) - 2), "file", "sheet"], columns, strict=True):
        if name in hints.stated or (hints.pattern and name != "sheet"):
            levels.append(Level(name, [], is_stated=True))
        elif all(map(is_unnamed_frame, texts)):  # the number is only a place in a list
            levels.append(Level(name, [Field(list(texts))]))
        else:
            by_competition = [] if name == "folder" else _competition_fields(texts, contents)
            levels.append(Level(name, by_competition or fields.split(texts)))

    varying = [field for level in levels for field in level.fields if not field.is_constant]
    return [level._replace(fields=_with_numbers_judged(level.fields, varying, contents)) for level in levels]


def _without_suffix(path: str) -> str:
    return re.sub(r"\.\w+$", "", without_archive_suffixes(path))


def _competition_fields(texts: Sequence[str], contents: Sequence[Contents]) -> list[Field]:
    """Return the algorithm and the problem, if the names follow the rule of a CEC competition. Else return nothing."""
    parsed = cec.parse_names(texts)
    if not parsed or any(table.names_algorithms for table in contents):
        return []
    dimensions = {name.dimension for name in parsed}
    if None not in dimensions and patterns.are_numbered(dimension or 0 for dimension in dimensions):
        return []  # those numbers count runs, and are no dimensions
    algorithm = fields.field_of([name.algorithm for name in parsed])
    algorithm.role = None if algorithm.is_constant else "algorithm"
    algorithm.gap = "_"
    has_own_problems = all(table.names_problems for table in contents)
    if has_own_problems and len({name.problem for name in parsed}) == 1:
        return [algorithm]
    return [algorithm, Field([name.problem for name in parsed], "ignore" if has_own_problems else "problem")]


def _with_numbers_judged(level: list[Field], varying: list[Field], contents: Sequence[Contents]) -> list[Field]:
    """Give each bare number its role, or join it to the word before it. So too a word that follows an algorithm."""
    judged: list[Field] = []
    for field in level:
        before = judged[-1] if judged else None
        if field.is_number:
            others = [other for other in varying if other is not field]
            counts = [other for other in varying if other.is_number and _are_like_run_numbers(other)]
            has_other_run = any(other.role == "run" for other in others)
            may_be_run = field is level[-1] and not has_other_run and (not counts or field is counts[-1])
            meaning = _meaning_of_number(field, before, others, contents, may_be_run)
        elif not field.role and not field.is_constant and _opens_a_name(before):
            meaning = "name"
        else:
            meaning = field.role

        if meaning == "name" and before:
            judged[-1] = before.joined_with(field)
        else:
            field.role = None if meaning == "name" else meaning
            judged.append(field)
    return judged


def _opens_a_name(field: Field | None) -> bool:
    """Say whether a field is one known algorithm's name, so that what follows it tells its variants apart."""
    return field is not None and field.is_constant and vocabulary.is_algorithm(field.texts[0])


def _meaning_of_number(
    field: Field, before: Field | None, others: list[Field], contents: Sequence[Contents], may_be_run: bool
) -> str | None:
    """Return "run" or "problem" for a field of numbers, "name" if it belongs to a name, or None if nothing tells.

    `before` is the field in front of it. It `may_be_run` if it ends its level, and no other field counts the runs.
    """
    tables_name_algorithms = all(table.names_algorithms or table.has_open_names for table in contents)
    has_problem = any(other.role == "problem" for other in others)
    has_algorithm = tables_name_algorithms or any(other.role in ("algorithm", None) for other in others)
    is_crossed = tables_name_algorithms or any(field.is_independent_of(other) for other in others)
    are_curves = all(table.holds_curves for table in contents)
    holds_one_run = all(table.holds_one_run for table in contents)
    is_counted = _are_like_run_numbers(field)
    if others and not is_crossed:
        return "name"

    follows_names = any(other.role in ("algorithm", None) for other in others)
    is_placed = are_curves or has_problem or (follows_names and not any(table.names_algorithms for table in contents))
    if is_counted and holds_one_run and may_be_run and is_placed:
        return "run"
    if before and before.role == "problem":
        return None if is_counted or holds_one_run else "name"
    if not has_algorithm:
        return "name"  # nothing else can tell the algorithms apart

    is_lone_run = holds_one_run and not any(table.names_problems for table in contents)
    follows_algorithm = _opens_a_name(before) or (before is not None and before.role == "algorithm")
    has_two_settings = follows_algorithm and len(set(field.texts)) == 2  # nobody makes only two runs
    if is_lone_run and may_be_run and not has_two_settings:
        return None  # a seed, a setting or a dimension
    if follows_algorithm and not is_counted:
        return "name"
    if before is None or (before.is_constant and is_counted):
        knows_problem = has_problem or any(table.names_problems for table in contents)
        return None if is_counted and knows_problem else "problem"
    return "name" if before.is_constant else None


def _are_like_run_numbers(field: Field) -> bool:
    """Say whether some numbers go 1, 2, 3, or else are like seeds: many, far apart, and not all round."""
    numbers = {int(text[-15:]) for text in field.texts}
    if patterns.are_numbered(numbers):
        return True
    is_sparse = max(numbers) - min(numbers) > 3 * len(numbers)
    return len(numbers) >= _MIN_SEEDS and is_sparse and any(number % 5 for number in numbers)
