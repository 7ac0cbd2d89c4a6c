"""The optimisers of other libraries, and the registry of their adapters.

Users name one as `LIBRARY:NAME`, such as `mealpy:OriginalWOA`. A recipe stores it with the library's version, as in
`mealpy:OriginalWOA@3.0.3`, so that the runs of two versions are never mixed.

To add a library, write a subclass of `Library` and list it here.
"""

import difflib
import fnmatch
import re
from typing import NamedTuple

from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.wording import join_words
from swarmlens.optimisers.libraries import cma, mealpy, minionpy, niapy, pymoo, scipy
from swarmlens.optimisers.libraries.library import Library

LIBRARIES: dict[str, Library] = {
    library.name: library
    for library in (mealpy.Mealpy(), niapy.Niapy(), minionpy.Minionpy(), pymoo.Pymoo(), scipy.Scipy(), cma.Cma())
}
_NAME = re.compile(r"(?P<library>\w+):(?P<optimiser>[\w*-]{1,80})(@(?P<version>[\w.+!-]{1,40}))?")
_MAX_SUGGESTIONS = 3


class LibraryName(NamedTuple):
    """The parts of a name such as `mealpy:OriginalWOA@3.0.3`."""

    library: Library
    optimiser: str
    version: str | None

    @property
    def without_version(self) -> str:
        """The name as users type and read it."""
        return f"{self.library.name}:{self.optimiser}"


def parse_name(text: object) -> LibraryName | None:
    """Split the name of a library's optimiser into its parts. Return None for anything else."""
    match = _NAME.fullmatch(text.strip()) if isinstance(text, str) else None
    library = LIBRARIES.get(match["library"].lower()) if match else None
    if not match or not library:
        return None
    return LibraryName(library, match["optimiser"], match["version"])


def stored_name(text: str) -> str | None:
    """Return the name of a library's optimiser as a recipe stores it, or None if the text is no such name.

    A name that has a version already needs no library, so that stored results can be read on any computer.
    """
    name = parse_name(text)
    if name is None:
        return None
    return f"{name.without_version}@{name.version or name.library.require_installed()}"


def require_listed(name: LibraryName) -> None:
    """Raise an `InputError` with the nearest names, unless the library's adapter lists this optimiser."""
    listed = name.library.optimisers
    if name.optimiser in listed:
        return
    typed = name.optimiser.lower()
    by_lower_case = {known.lower(): known for known in listed}
    same_letters = [known for known in by_lower_case if sorted(known) == sorted(typed)]
    containing = [known for known in by_lower_case if typed in known]
    nearest = dict.fromkeys([*same_letters, *containing, *difflib.get_close_matches(typed, by_lower_case)])
    suggestions = [f"{name.library.name}:{by_lower_case[known]}" for known in nearest][:_MAX_SUGGESTIONS]

    message = f"The library {name.library.name} has no optimiser called {quote_value(name.optimiser)}."
    if suggestions:
        verb = "is" if len(suggestions) == 1 else "are"
        message += f" The nearest {verb} {join_words(suggestions)}."
    raise InputError(f"{message} To list them all, run: swarmlens optimisers {name.library.name}")


def expand_pattern(text: str) -> list[str]:
    """Return the names that match a pattern such as `niapy:*`. Any other text stands only for itself."""
    name = parse_name(text)
    if name is None or "*" not in name.optimiser:
        return [text]
    matching = [known for known in name.library.optimisers if fnmatch.fnmatchcase(known, name.optimiser)]
    if not matching:
        raise InputError(
            f"No optimiser matches {quote_value(text)}. To list them all, run: swarmlens optimisers {name.library.name}"
        )
    return [f"{name.library.name}:{known}" for known in matching]
