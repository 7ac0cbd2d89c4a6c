"""What the first page needs from the engine, which the server loads in a thread of its own as soon as it starts.

The pages import this module before any other part of the engine. Python then makes them wait until that thread has
finished importing it. Without that wait, two threads could enter Numba's circular imports at different places, and one
of them would meet a half-imported module.

The statistical tests are left out on purpose. SciPy's take longer to import than all of this, and a chart needs none.
"""

from swarmlens.recipes.recipe import Recipe
from swarmlens.running.batch import Batch
from swarmlens.server.experiment import Experiment


def compile_for_first_page() -> None:
    """Make a few tiny runs, so that the kernels that the Lab opens with are compiled, or read from the disk cache."""
    batches = [Batch(Recipe(problem, budget=40)) for problem in ("flat", "rosenbrock")]
    Experiment(batches, goals=[2, 2]).job.complete()
