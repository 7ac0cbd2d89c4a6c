"""Which differences between a study and a new request are allowed, and what the user is told about the others.

A stored run must stay what the new request would give. So a cell's recipe may only gain runs, and instances for them.
The exception is an optimiser that the user asks to *redo*: its stored runs are dropped, so it may change.
"""

import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.ranges import format_ranges, parse_ranges
from swarmlens.base.settings import flag_name
from swarmlens.base.wording import join_words
from swarmlens.problems.identity import is_same_code, name_of_identity, without_imports
from swarmlens.recipes.fields import CODE_SETTINGS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import TASK_SETTINGS
from swarmlens.studies.axes import format_axis_value


class CellChange(NamedTuple):
    """One cell of a study, with the recipe that it has and the one that a new request would give it."""

    stored: Recipe
    asked: Recipe
    optimiser_name: str | None  # by which its optimiser can be redone, if it can

    @property
    def has_edited_optimiser(self) -> bool:
        """Whether the user's optimiser has kept its name, but not its code."""
        old = self.stored.optimiser_code
        new = self.asked.optimiser_code
        if not old or not new:
            return False
        return name_of_identity(old) == name_of_identity(new) and not is_same_code(old, new)


def refuse_changes(changes: Sequence[CellChange], redo: Sequence[str]) -> None:
    """Raise an `InputError` if any stored run that is to be kept would not belong to its cell's new recipe."""
    edited: dict[str, None] = {}  # the names of optimisers, as a set that keeps its order
    for change in changes:
        if change.optimiser_name in redo:
            _refuse_other_settings(change, ["seed", *TASK_SETTINGS])
        elif change.optimiser_name and change.has_edited_optimiser:
            edited[change.optimiser_name] = None
        else:
            _refuse_other_settings(change, [name for name in change.stored.settings() if name != "runs"])

    if edited:
        names = join_words([quote_value(name) for name in edited])
        raise InputError(
            f"The code of {names} has changed since the study's runs were made, in its own file or in one that it "
            f"imports. The study is untouched. {how_to_redo([*redo, *edited])}"
        )


def how_to_redo(names: Sequence[str]) -> str:
    """Return the sentence that tells how to replace the runs of these optimisers."""
    flags = " ".join(f"--redo {shlex.quote(name)}" for name in names)
    argument = names[0] if len(names) == 1 else list(names)
    return f"To replace only the runs of {join_words(names)}, add {flags} (in Python, redo={argument!r})."


def legacy_edition_is_kept(optimiser_names: Sequence[str | None]) -> str:
    """Return the note that a study goes on with the legacy edition of these optimisers. None cannot be redone."""
    message = "This study was begun with the legacy edition, and goes on with it, so old and new runs are not mixed."
    names = [name for name in optimiser_names if name]
    if not names:
        return f"{message} Use a new file for the published edition."
    return f"{message} For the published edition, use a new file or replace the old runs. {how_to_redo(names)}"


def _refuse_other_settings(change: CellChange, names: Sequence[str]) -> None:
    """Raise an `InputError` for the first of these settings that has changed in a way that is not allowed."""
    stored = change.stored.settings()
    asked = change.asked.settings()
    for name in names:
        old = stored[name]
        new = asked[name]
        if old == new or (name in CODE_SETTINGS and is_same_code(old, new)):
            continue
        if name == "instances" and old and new:
            _refuse_unless_instances_are_added(change.stored, change.asked)
        else:
            raise _other_setting(name, old, new)


def _other_setting(name: str, old: Any, new: Any) -> InputError:
    """Return the error for a setting that the study has with another value."""
    if name in CODE_SETTINGS and old and new and without_imports(old) == without_imports(new):
        return InputError(
            f"A file that {quote_value(name_of_identity(old))} imports has changed since the study's runs were made. "
            "Undo the change, or use a new file for the study."
        )
    old_text = quote_value(format_axis_value(name, old))
    new_text = quote_value(format_axis_value(name, new))
    return InputError(
        f"The study was made with {flag_name(name)} {old_text}, not {new_text}: use a new file for other settings."
    )


def _refuse_unless_instances_are_added(stored: Recipe, asked: Recipe) -> None:
    """Raise an `InputError` unless each of the study's runs keeps its instance, and a new instance gets a run."""
    old = parse_ranges(stored.instances or "")
    new = parse_ranges(asked.instances or "")
    refusal = f"The study has the instances {stored.instances}, and cannot take {asked.instances}"

    if stored.runs > len(old):
        raise InputError(
            f"{refusal}: its {stored.runs:,} runs in each cell go through the instances more than once, so the later "
            "runs would move to other instances. Use a new file."
        )
    if not set(old) <= set(new):
        both = format_ranges({*old, *new}, min(*old, *new), max(*old, *new)) or "all of them"
        raise InputError(f"{refusal}: instances can only be added. Ask for {both}, or use a new file.")
    if new[: len(old)] != old:
        raise InputError(
            f"{refusal}: the runs take the instances in rising order, so stored runs would move to other instances. "
            f"Add only instances above {old[-1]}, or use a new file."
        )
    if asked.runs <= len(old):
        raise InputError(
            f"{refusal}: no run would reach the new instances. "
            f"Raise the number of runs to {len(new):,}, for one on each."
        )
