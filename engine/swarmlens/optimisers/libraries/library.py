"""The contract of an adapter, which lists the optimisers of one library and runs them."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Container, Mapping
from functools import cached_property
from importlib import metadata
from typing import Any, NamedTuple

import numpy as np

from swarmlens.base.errors import InputError, RunError
from swarmlens.optimisers.schedule import Searchable

SEED_LIMIT = 2**31 - 1  # every library accepts a seed from 1 to below this


class Search(NamedTuple):
    """All that an adapter is given for one run."""

    name: str  # of the optimiser, within its library
    problem: Searchable
    rng: np.random.Generator
    parameters: dict[str, Any]
    is_schedule_fitted: bool = False  # whether swarmlens has chosen the number of iterations among the parameters

    @property
    def low(self) -> np.ndarray:
        """The lower bound of each variable."""
        return np.array(self.problem.bounds)[:, 0]

    @property
    def high(self) -> np.ndarray:
        """The upper bound of each variable."""
        return np.array(self.problem.bounds)[:, 1]

    def draw_seed(self) -> int:
        """Draw a seed for a library that has a generator of its own."""
        return int(self.rng.integers(1, SEED_LIMIT))


class Library(ABC):
    """An adapter. It imports its library only inside its methods, since that is optional and slow to import."""

    name: str
    """What stands before the colon in an optimiser's name. It is also the name of the package."""

    has_global_generator = False
    """Whether its optimisers may draw from a generator that the whole process shares."""

    max_iterations = 10**9
    """The largest number of iterations that its optimisers accept."""

    @property
    def install_command(self) -> str:
        """The command that installs it without harming swarmlens."""
        return f"pip install {self.name}"

    @cached_property
    def version(self) -> str | None:
        """The version that is installed, or None. Asking does not import it."""
        try:
            return metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return None

    def require_installed(self) -> str:
        """Return the installed version, or raise an `InputError` that says how to install it."""
        if self.version is None:
            raise InputError(f"The library {self.name} is not installed. To install it, run: {self.install_command}")
        return self.version

    @cached_property
    def optimisers(self) -> Mapping[str, Any]:
        """Its optimisers' classes or functions, by name and in alphabetical order. Asking imports it."""
        self.require_installed()
        try:
            found = self._find_optimisers()
        except ImportError as error:
            raise RunError(f"The library {self.name} cannot be imported. Try {self.install_command}", error) from error
        return {name: found[name] for name in sorted(found, key=str.lower)}

    @abstractmethod
    def _find_optimisers(self) -> Mapping[str, Any]:
        """Import the library, and return its optimisers by name."""

    @abstractmethod
    def keywords(self, name: str) -> dict[str, Any] | None:
        """Return the parameters that a user may set for this optimiser, with their defaults. None means unknown."""

    def schedule_parameter(self, name: str) -> str | None:
        """Return the parameter that gives this optimiser its number of iterations, if it needs one."""
        return None

    def summary(self, name: str) -> str:
        """Return the first line of this optimiser's documentation, which usually has its full name."""
        lines = (self.optimisers[name].__doc__ or "").strip().splitlines()
        return lines[0].strip() if lines else ""

    @abstractmethod
    def run(self, search: Search) -> object:
        """Make one run, and return the best position and value as the library reports them."""


def plain_keywords(function: Any, hidden: Container[str] = ()) -> dict[str, Any]:
    """Return the parameters of a function or a class whose defaults are plain values, except the `hidden` ones.

    A class that passes further keywords on to its base class also gets the parameters of that.
    """
    functions = [function]
    if inspect.isclass(function):
        functions = [vars(base)["__init__"] for base in function.__mro__[:-1] if "__init__" in vars(base)]

    keywords: dict[str, Any] = {}
    for candidate in functions:
        parameters = inspect.signature(candidate).parameters.values()
        for parameter in parameters:
            is_plain = parameter.default is None or isinstance(parameter.default, int | float | str | tuple | list)
            if is_plain and parameter.name not in hidden:
                keywords.setdefault(parameter.name, parameter.default)
        if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
            break
    return keywords
