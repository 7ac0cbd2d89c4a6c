"""The optimisers, and the registry that lists them.

To add one, write a module that makes a `KernelOptimiser` or a `PythonOptimiser`, and list it in OPTIMISERS. Its flags,
links, labels, controls and sweep axes follow from that entry.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from swarmlens.optimisers import cmaes, de, gwo, libraries, random_search, spso2007, spso2011
from swarmlens.optimisers.library_optimiser import LibraryOptimiser
from swarmlens.optimisers.optimiser import Optimiser, Parameter, Values
from swarmlens.optimisers.program_optimiser import ProgramOptimiser
from swarmlens.optimisers.programs.program import Program
from swarmlens.optimisers.python_optimiser import PythonOptimiser

OPTIMISERS: dict[str, Optimiser] = {
    optimiser.name: optimiser
    for optimiser in (
        spso2011.OPTIMISER,
        spso2007.OPTIMISER,
        random_search.OPTIMISER,
        de.OPTIMISER,
        cmaes.OPTIMISER,
        gwo.OPTIMISER,
    )
}
DEFAULT_OPTIMISER = spso2011.OPTIMISER.name
ABOUT = (
    "The algorithm that searches. PSO, particle swarm optimisation, flies a swarm of trial points that are pulled "
    "towards the best places they know. DE, differential evolution, steps by the differences between its points. "
    "CMA-ES learns the shape of the valley. Grey wolves close in on their three best points."
)


def collect_parameters(optimisers: Iterable[Optimiser]) -> dict[str, Parameter]:
    """Return the parameters of all these optimisers by name, each as the first of them declares it.

    A recipe has one setting of each name, so optimisers that share a name must agree on its label and valid values.
    Each keeps its own default.
    """
    parameters: dict[str, Parameter] = {}
    for optimiser in optimisers:
        for name, parameter in optimiser.parameters.items():
            first_declared = parameters.setdefault(name, parameter)
            if first_declared.setting != parameter.setting:
                raise ValueError(f"The optimiser {optimiser.name} declares {name} with another setting than the rest.")
    return parameters


PARAMETERS = collect_parameters(OPTIMISERS.values())


def optimiser_of(settings: Values) -> Optimiser:
    """Return the optimiser that some valid settings choose. A user's own comes without its function."""
    return OPTIMISERS.get(settings["optimiser"]) or _unlisted(settings["optimiser"], settings.get("optimiser_code"))


@lru_cache(1024)
def _unlisted(name: str, identity: str | None) -> PythonOptimiser:
    """Return a library's optimiser, or the stand-in for a user's own. Recipes ask for it often, so it is kept."""
    library_name = libraries.parse_name(name)
    return LibraryOptimiser(library_name) if library_name else PythonOptimiser.from_identity(identity)


def users_optimiser(code: Callable[..., Any], label: str = "") -> PythonOptimiser:
    """Make an optimiser of a user's function or program. Without a `label`, it is called as that is."""
    kind = ProgramOptimiser if isinstance(code, Program) else PythonOptimiser
    return kind.from_function(code, label)
