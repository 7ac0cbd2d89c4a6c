"""The origin of some runs: the versions of swarmlens, its libraries and the system that made them.

Other versions may round differently, so a recipe or a study that was made with them gets a warning. Stored files keep
the origin as text, such as "swarmlens 0.2.0, Linux x86_64, Numba 0.68.0, NumPy 2.2.0, SciPy 1.15.0, Python 3.11.7".
Where several made the runs, " and " joins them.
"""

import platform
import re
from functools import cache
from importlib.metadata import version

from swarmlens.base.wording import join_words


@cache
def this_version() -> str:
    """Return the installed version of swarmlens."""
    return version("swarmlens")


@cache
def this_platform() -> str:
    """Describe this system, the numerical libraries and Python, with commas between them."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("Numba", "NumPy", "SciPy"))
    return f"{platform.system()} {platform.machine()}, {libraries}, Python {platform.python_version()}"


def origin_of(version: str, platform: str) -> str:
    """Join a version of swarmlens (or several) and a platform into the text that a recipe file stores."""
    return f"swarmlens {version.replace(' and ', ' and swarmlens ')}, {platform}"


def changed_since(origin: str) -> str | None:
    """Say how a stored origin differs from this installation, or return None if it does not.

    The result reads like "NumPy 2.2.0, where this is NumPy 2.3.1".
    """
    current_parts = origin_of(this_version(), this_platform()).split(", ")
    stored_parts = dict.fromkeys(re.split(", | and ", origin))  # each one once
    differing = [part for part in stored_parts if part and part not in current_parts]
    if not differing:
        return None

    # A part begins with the name of what it describes. Only another operating system has no counterpart by name.
    differing_names = {part.split(" ")[0] for part in differing}
    counterparts = [part for part in current_parts if part.split(" ")[0] in differing_names]
    this_system = current_parts[1]
    return f"{join_words(differing)}, where this is {join_words(counterparts or [this_system])}"
