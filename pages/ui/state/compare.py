"""The one owner of all that the Compare page remembers: its values, the visitor's files, and what was said of them.

The form holds what is on show, and so what the link repeats. `CompareState` adds what is out of sight for the moment:
the values of the other sources, and the hints of the other files.

*Hints* say how a file is to be read, such as which column names the algorithm. They belong to the files that they
were set for, which form a *group*. The hints of one group, the *open* one, are in the form. *Our runs* are those that
swarmlens makes from recipes, which can be set beside the files.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

from swarmlens.api import compare
from swarmlens.base.errors import InputError
from swarmlens.base.settings import Setting
from swarmlens.base.wording import pluralise, shorten_name
from swarmlens.readers.hints import HINTS, Hints
from swarmlens.readers.paths import by_pattern
from swarmlens.readers.sources.files import MAX_FILES
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.stored import format_recipes
from swarmlens.studies.axes import MAX_CELLS
from swarmlens.teaching.presets import TABLE_1
from ui.controls import grids
from ui.controls.form import Form, choice_field, integer_field
from ui.page_values import FieldError, PageValues, Values
from ui.state.lab import COUNT_FIELD, RECIPES_FIELD
from ui.visitor.session import session

MAX_BYTES = 200 * 2**20  # of all the files of one visitor
Files = dict[str, bytes]  # the content of each file, by its name
GridCells = dict[tuple[str, str], str]  # the text in each cell of the grid of figures, by (problem, field)

# The number of runs behind a mean is always in view, and holds for all files.
GROUP_HINTS = [name for name in HINTS if name != "runs"]

_COLUMN = Setting("Column", "Its cells, each ended by a semicolon.", "text", 0, 20_000, unset="none")
_FIELDS_ABOUT_FILES = {
    **{name: (setting, None) for name, setting in HINTS.items()},
    **{name: (setting, compare.DEFAULTS[name]) for name, setting in compare.OPTIONS.items()},
    **{name: (compare.NUMERIC_OPTIONS[name], None) for name in ("target", "budget")},
    "better": choice_field(
        "Better is",
        "Unless you say, lower is better, except for names such as accuracy and hypervolume.",
        auto="auto",
        lower="lower",
        higher="higher",
    ),
    "files": integer_field("Files", "How many there were. A link cannot carry them.", 0, MAX_FILES, 0),
}
FIELDS = {
    "source": choice_field(
        "Source",
        "Where the runs come from.",
        table_1="The paper's Table 1",
        reversal="A real reversal",
        lab="The Lab's A and B",
        files="My results",
        chosen="Chosen runs",
        cells="Cells of a sweep",
    ),
    "recipes": RECIPES_FIELD,
    "count": COUNT_FIELD,
    "tolerance": (compare.NUMERIC_OPTIONS["tolerance"], None),
    "percentile": integer_field("Percentile", "The 95th is the error that only one run in twenty exceeds.", 1, 99, 95),
    "a": (_COLUMN, None),  # the columns of Table 1, once they are edited
    "b": (_COLUMN, None),
    "among": integer_field("Cells", "How many cells these were picked from.", 0, MAX_CELLS, 0),
    "study": (Setting("Study", "", "text", 0, 40, unset="none"), None),
    **_FIELDS_ABOUT_FILES,
}


class FileGroup(NamedTuple):
    """Some files that are read with the same hints."""

    names: tuple[str, ...]
    hints: Values


@dataclass
class _OutOfSight:
    """What the page keeps between reruns, besides the values in its form."""

    values_by_source: dict[str, Values] = field(default_factory=dict)  # as each source last had them
    closed_groups: list[FileGroup] = field(default_factory=list)  # every other file is in the open group
    problems: list[str] = field(default_factory=list)  # those that the files had when they could last be read
    typed_cells: GridCells = field(default_factory=dict)
    figures: dict[tuple[str, str], float] = field(default_factory=dict)  # from the last cells that could all be used
    confirmation_runs: dict[tuple[Recipe, ...], int] = field(default_factory=dict)  # only for the latest recipes
    notice: str | None = None  # a warning that a callback leaves for the page to show


class CompareState:
    """The Compare page's form, and every change that must keep it in step with the files or the source."""

    def __init__(self) -> None:
        self._kept: _OutOfSight = st.session_state.setdefault("compare", _OutOfSight())
        self.form = Form("compare", FIELDS, check=_check)

    # The sources

    @property
    def visited_sources(self) -> list[str]:
        """The sources that this visitor has been to."""
        return list(self._kept.values_by_source)

    def remember_source(self) -> None:
        """Keep the values on show, for when the visitor comes back from another source."""
        values = dict(self.form.accepted)
        source = values["source"]
        if source == "files":
            names = list(_FIELDS_ABOUT_FILES)
            if not values["recipes"]:  # otherwise these two are about our runs, and not about the files
                names += ["count", "tolerance"]
            values = self._answers_about_files() | {name: values[name] for name in names}
        self._kept.values_by_source[source] = values

    def restore_source(self) -> None:
        """Bring back the values that the newly chosen source had when it was left. The Lab's are always its latest."""
        source = self.form.values["source"]
        values = {} if source == "lab" else self._kept.values_by_source.get(source, {})
        self.form.reset(**(values | {"source": source}))

    def choose_recipes(self, recipes: Sequence[Recipe], **other_values: Any) -> None:
        """Make these recipes the page's source of results. `other_values` sets further fields, or another source."""
        values = {"source": "chosen", "recipes": format_recipes(recipes), "study": None}
        self.form.set(**(values | other_values))

    def add_our_runs(self, recipes: Sequence[Recipe], count: str) -> None:
        """Switch to the visitor's files, and set these recipes beside them. `count` says if their runs were planned."""
        values = self._answers_about_files() | {"count": count, "source": "files", "tolerance": None}
        self.choose_recipes(recipes, **values)

    def remove_our_runs(self) -> None:
        """Leave the files by themselves again."""
        self.form.set(recipes=None, control=None, count=self._answers_about_files().get("count", "planned"))

    def _answers_about_files(self) -> Values:
        return self._kept.values_by_source.get("files", {})

    def confirmation_runs(self, recipes: Sequence[Recipe]) -> int:
        """Return the number of runs with which these recipes are to be confirmed: the visitor's, or a suggestion."""
        suggested = max(100, *(recipe.runs for recipe in recipes))
        return self._kept.confirmation_runs.get(tuple(recipes), suggested)

    def set_confirmation_runs(self, recipes: Sequence[Recipe], runs: int) -> None:
        """Note the number of runs that the visitor has chosen for confirming these recipes."""
        self._kept.confirmation_runs = {tuple(recipes): runs}

    # The files

    @property
    def files(self) -> Files:
        """The visitor's files. The session holds them, so that their memory is freed when the visitor leaves."""
        return session().files

    @property
    def groups(self) -> list[FileGroup]:
        """All groups of files. The open one comes first."""
        closed_names = {name for group in self._kept.closed_groups for name in group.names}
        open_names = tuple(name for name in self.files if name not in closed_names)
        open_hints = {name: self.form[name] for name in GROUP_HINTS}
        return [FileGroup(open_names, open_hints), *self._kept.closed_groups]

    def open_group_of(self, file_name: str) -> None:
        """Put the hints of this file's group into the form, and keep those that were there for their own files."""
        groups = self.groups
        for chosen in groups[1:]:
            if file_name in chosen.names:
                self._kept.closed_groups = [group for group in groups if group is not chosen and group.names]
                self.form.set(**chosen.hints)

    def add_files(self, new_files: Files) -> None:
        """Add files, in place of any with the same names. If that would pass a limit, add none.

        A file that begins like the one that it replaces is taken for a corrected version, and keeps its hints.
        """
        all_files = self.files | new_files
        if sum(map(len, all_files.values())) > MAX_BYTES or len(all_files) > MAX_FILES:
            self._kept.notice = (
                f"The new files were not added, because the limit is {MAX_FILES:,} files and {MAX_BYTES // 2**20} MB "
                "in all. Remove some files first."
            )
            return

        for name in self.files.keys() & new_files.keys():
            if not _begin_alike(self.files[name], new_files[name]):
                self._forget_file(name)
        has_new_names = bool(new_files.keys() - self.files.keys())
        open_group = self.groups[0]
        # Hints that have no files yet have come from a link, and were waiting for these.
        if has_new_names and open_group.names and any(value is not None for value in open_group.hints.values()):
            self._kept.closed_groups.append(open_group)
            self.form.set(**dict.fromkeys(GROUP_HINTS))
        self.files.update(new_files)
        self.form.set(files=len(self.files))

    def upload_files(self, new_files: Files) -> None:
        """Add files as `add_files` does, and say so if they replace others."""
        replaced = [name for name, content in new_files.items() if self.files.get(name, content) != content]
        if replaced:
            names = shorten_name(", ".join(replaced))
            self._kept.notice = f"The new {names} replaced the earlier upload of the same name."
        self.add_files(new_files)

    def remove_files(self, names: Sequence[str]) -> None:
        """Remove some files. When none is left, all that the visitor has said about them goes too. Our runs stay."""
        for name in names:
            if name in self.files:
                self._forget_file(name)
        open_group, *closed_groups = self.groups
        if closed_groups and not open_group.names:
            self.open_group_of(closed_groups[0].names[0])
        self.form.set(files=len(self.files))
        if self.files:
            return

        recipes = self.form["recipes"]
        self.form.reset(source="files", recipes=recipes, count=self.form["count"] if recipes else "planned")
        self._kept.values_by_source.pop("files", None)
        self._kept.problems = []
        self._kept.typed_cells = {}
        self._kept.figures = {}

    def _forget_file(self, name: str) -> None:
        """Drop a file. The hints of its group go with it, if it was the last one there."""
        if self.groups[0].names == (name,):
            self.form.set(**dict.fromkeys(GROUP_HINTS))
        remaining_groups = []
        for group in self._kept.closed_groups:
            if names := tuple(other for other in group.names if other != name):
                remaining_groups.append(FileGroup(names, group.hints))
        self._kept.closed_groups = remaining_groups
        del self.files[name]
        self.form.set(control=None)  # the control algorithm may have been in that file

    def take_notice(self) -> str | None:
        """Return what the visitor must be told about their files: what an upload did, or that a reload lost them."""
        notice = self._kept.notice
        self._kept.notice = None
        if self.files:
            self.form.set(files=len(self.files))  # a link may have brought another number
        elif self.form["files"] and not notice:
            return (
                f"Upload or paste the results again. This page had {pluralise(self.form['files'], 'file')}, but files "
                "are lost in a reload, and a link cannot carry them."
            )
        return notice

    # The grid with a target and a tolerance for single problems

    @property
    def problems(self) -> list[str]:
        """The rows of the grid. They stay while the files cannot be read, since a cell may be the cause."""
        return self._kept.problems

    @problems.setter
    def problems(self, names: list[str]) -> None:
        self._kept.problems = names
        self.set_cells({key: cell for key, cell in self.typed_cells.items() if key[0] in names})

    @property
    def typed_cells(self) -> GridCells:
        """The cells of the grid that are not empty, as they were typed."""
        return self._kept.typed_cells

    @property
    def figures(self) -> dict[tuple[str, str], float]:
        """The numbers in the grid, by (problem, field). A refused cell keeps the number that it had before."""
        return self._kept.figures

    def set_cells(self, cells: GridCells) -> None:
        """Store the cells of the grid, and take the number from each one that can be used."""
        self._kept.typed_cells = {key: cell for key, cell in cells.items() if cell}
        figures = {key: figure for key, figure in self.figures.items() if key in self.typed_cells}
        for key, cell in self.typed_cells.items():
            with suppress(InputError):
                figures[key] = _figure_in_cell(*key, cell)
        self._kept.figures = figures

    @property
    def cell_refusal(self) -> InputError | None:
        """Why the first bad cell of the grid cannot be used, or None if all are good."""
        try:
            for key, cell in self.typed_cells.items():
                _figure_in_cell(*key, cell)
        except InputError as refusal:
            return refusal
        return None


def _figure_in_cell(problem: str, name: str, cell: str) -> float:
    """Return the target or tolerance in a cell of the grid. Raise an `InputError` if it is none."""
    figure = grids.parse_number(cell, f"The {name} of {problem}")
    return compare.NUMERIC_OPTIONS[name].validate(figure)


def _begin_alike(old: bytes, new: bytes) -> bool:
    """Say whether two files have the same first line apart from its digits, as a table and its correction do."""
    old_heading, new_heading = (content.lstrip().partition(b"\n")[0] for content in (old, new))
    return old_heading.translate(None, b"0123456789") == new_heading.translate(None, b"0123456789")


def table_1_columns(values: Values) -> grids.Columns:
    """Return the cells of both columns: the visitor's if a column has been edited, and otherwise the paper's."""
    columns = {}
    for name in TABLE_1:
        edited = values[name.lower()]
        columns[name] = grids.trim_cells(edited.split(";") if edited else papers_cells(name))
    return columns


def papers_cells(name: str) -> list[str]:
    """Return the cells of column A or B of Table 1 as the paper prints them."""
    return [str(value) for value in TABLE_1[name]]


def numbers_in_column(name: str, cells: Sequence[str]) -> list[float]:
    """Read a column of typed cells as one algorithm's results. A cell that is no number raises an `InputError`."""
    return [grids.parse_number(cell, f"Run {number} of {name}") for number, cell in enumerate(cells, 1)]


def _check(values: PageValues) -> None:
    """Refuse the values that could not be used with any results."""
    for name, cells in table_1_columns(values.accepted).items():
        with _blaming(name.lower()):
            numbers_in_column(name, cells)
    with _blaming("roles"):
        Hints(roles=values["roles"])
    if values["pattern"]:
        with _blaming("pattern"):
            by_pattern("", values["pattern"])
    if values["target"] is not None and (values["tolerance"] or 0) < 0:
        raise FieldError("tolerance", "With a target, the tolerance cannot be negative. Give 0 or more.")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Make any refusal in the enclosed code appear beside the control of this field."""
    try:
        yield
    except InputError as refusal:
        raise FieldError(name, str(refusal)) from None
