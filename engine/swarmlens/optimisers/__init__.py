"""The optimisers. To add one, write its module to the contract in `optimiser.py` and list it in OPTIMISERS."""

from swarmlens.optimisers import cmaes, de, gwo, spso2007, spso2011, uniform

OPTIMISERS = {
    "spso2011": spso2011.OPTIMISER,
    "spso2007": spso2007.OPTIMISER,
    "random": uniform.OPTIMISER,
    "de": de.OPTIMISER,
    "cmaes": cmaes.OPTIMISER,
    "gwo": gwo.OPTIMISER,
}
DEFAULT_OPTIMISER = "spso2011"
ABOUT = (
    "The algorithm that searches. PSO, particle swarm optimisation, flies a swarm of trial points that are pulled "
    "towards the best places they know. DE, differential evolution, steps by the differences between its points. "
    "CMA-ES learns the shape of the valley. Grey wolves close in on their three best points."
)

# Optimisers that have a parameter of the same name share its setting and its default.
PARAMETERS = {name: parameter for each in OPTIMISERS.values() for name, parameter in each.parameters.items()}
