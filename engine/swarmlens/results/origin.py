"""The origin of some runs: the versions of swarmlens, its libraries and the system that made them.

Other versions may round differently, so a recipe or a study that was made with them gets a warning. Stored files keep
the origin as text, such as "swarmlens 0.2.0, Linux x86_64, Numba 0.68.0, NumPy 2.2.0, SciPy 1.15.0, Python 3.11.7,
processor znver3". Older files name no processor. Where several made the runs, " and " joins them.
Only this module joins or splits that text.
"""

import platform
import re
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from llvmlite.binding import get_host_cpu_name

from swarmlens.base.wording import join_words

_COMMA = ", "  # stands between the parts of one origin
_AND = " and "  # stands between several versions, or several platforms
_PROCESSOR = "processor"  # the name of the part that gives the processor's model


class Origin(NamedTuple):
    """What made some runs, as the two texts that a study or a CSV file stores. Each of them may list several."""

    version: str  # of swarmlens, as in "0.2.0" or "0.1.0 and 0.2.0"
    platform: str  # as `this_platform` describes one

    @property
    def text(self) -> str:
        """The whole origin as one text, which is how a recipe file stores it."""
        versions = [f"swarmlens {number}" for number in self.version.split(_AND)]
        return _AND.join(versions) + _COMMA + self.platform

    @property
    def names_processor(self) -> bool:
        """Whether it says which model of processor made the runs."""
        return any(part.name == _PROCESSOR for part in _parse(self.platform))

    def with_version(self, version: str) -> "Origin":
        """Return an origin that lists this version of swarmlens too."""
        return self._replace(version=_with_entry(self.version, version))

    def with_platform(self, platform: str) -> "Origin":
        """Return an origin that lists this platform too."""
        return self._replace(platform=_with_entry(self.platform, platform))


class _Part(NamedTuple):
    """One thing that an origin mentions: swarmlens, the system, a library, Python or the processor."""

    name: str  # such as "NumPy" or "Linux"
    text: str  # such as "NumPy 2.2.0" or "Linux x86_64"


@cache
def this_version() -> str:
    """Return the installed version of swarmlens."""
    return version("swarmlens")


@cache
def this_platform() -> str:
    """Describe this system, the numerical libraries, Python and the processor's model, with commas between them."""
    libraries = [f"{name} {version(name)}" for name in ("Numba", "NumPy", "SciPy")]
    processor = f"{_PROCESSOR} {get_host_cpu_name()}"  # NumPy and Numba choose their instructions by the model
    return _COMMA.join([_this_system(), *libraries, f"Python {platform.python_version()}", processor])


def this_origin() -> Origin:
    """Return the origin of runs that this installation makes."""
    return Origin(this_version(), this_platform())


def changed_since(origin_text: str) -> str | None:
    """Say how the text of a stored origin differs from this installation, or return None if it does not.

    The result reads like "NumPy 2.2.0, where this is NumPy 2.3.1".
    """
    current_parts = _parse(this_origin().text)
    differing = [part for part in _parse(origin_text) if part not in current_parts]
    if not differing:
        return None

    differing_names = {part.name for part in differing}
    counterparts = [part.text for part in current_parts if part.name in differing_names]
    if not counterparts:  # only another operating system has no counterpart of the same name
        counterparts = [_this_system()]
    return f"{join_words([part.text for part in differing])}, where this is {join_words(counterparts)}"


def _this_system() -> str:
    """Return the operating system and the type of processor, as in "Linux x86_64"."""
    return f"{platform.system()} {platform.machine()}"


def _parse(origin_text: str) -> list[_Part]:
    """Return the parts of an origin's text in their order, each one once. A part's first word is its name."""
    texts = dict.fromkeys(re.split(f"{_COMMA}|{_AND}", origin_text))
    return [_Part(name=text.partition(" ")[0], text=text) for text in texts if text]


def _with_entry(listed: str, entry: str) -> str:
    """Add an entry to a text such as "0.1.0 and 0.2.0", unless it is there already."""
    if entry in listed.split(_AND):
        return listed
    return listed + _AND + entry
