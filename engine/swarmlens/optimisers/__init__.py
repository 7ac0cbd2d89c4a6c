"""The optimisers. To add one, write its module to the contract in `optimiser.py` and list it in OPTIMISERS."""

from swarmlens.optimisers import spso2007, spso2011, uniform

OPTIMISERS = {"spso2011": spso2011.OPTIMISER, "spso2007": spso2007.OPTIMISER, "random": uniform.OPTIMISER}
DEFAULT_OPTIMISER = "spso2011"
ABOUT = (
    "The algorithm that searches. PSO, particle swarm optimisation, flies a swarm of trial points that are pulled "
    "towards the best places they know."
)

# Optimisers that have a parameter of the same name share its declaration.
PARAMETERS = {name: parameter for each in OPTIMISERS.values() for name, parameter in each.parameters.items()}
