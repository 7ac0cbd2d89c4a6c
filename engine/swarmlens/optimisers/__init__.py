"""The optimisers, and the registry that lists them.

To add one, write a module that makes a `KernelOptimiser` or a `PythonOptimiser`, and list it in OPTIMISERS. Its flags,
links, labels, controls and sweep axes follow from that entry.
"""

from collections.abc import Iterable
from functools import lru_cache

from swarmlens.optimisers import cmaes, de, gwo, random_search, spso2007, spso2011
from swarmlens.optimisers.optimiser import Optimiser, Parameter, Values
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
    return OPTIMISERS.get(settings["optimiser"]) or _users_own(settings.get("optimiser_code"))


@lru_cache(64)
def _users_own(identity: str | None) -> PythonOptimiser:
    """Return the stand-in for the user's optimiser of this identity. Recipes ask for it often, so it is kept."""
    return PythonOptimiser.from_identity(identity)
