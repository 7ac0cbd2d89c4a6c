"""The adapter for mealpy, which has over 200 population methods."""

from collections.abc import Mapping
from typing import Any

from swarmlens.optimisers.libraries.library import Library, Search, plain_keywords


class Mealpy(Library):
    """Its optimisers take a number of epochs, which are iterations."""

    name = "mealpy"
    has_global_generator = True
    max_iterations = 100_000

    @property
    def install_command(self) -> str:
        """mealpy asks for an old NumPy, which would break swarmlens. It runs well with a new one."""
        return "pip install --no-deps mealpy, and then pip install matplotlib"

    def _find_optimisers(self) -> Mapping[str, Any]:
        import mealpy

        return mealpy.get_all_optimizers(verbose=False)

    def keywords(self, name: str) -> dict[str, Any]:
        return plain_keywords(self.optimisers[name])

    def schedule_parameter(self, name: str) -> str:
        return "epoch"

    def summary(self, name: str) -> str:
        return super().summary(name).rpartition(": ")[2]  # without "The original version of: "

    def run(self, search: Search) -> object:
        from mealpy import FloatVar

        bounds = FloatVar(lb=search.low, ub=search.high)
        problem = {"obj_func": search.problem, "bounds": bounds, "minmax": "min", "log_to": None}
        optimiser = self.optimisers[search.name](**search.parameters)
        best = optimiser.solve(problem, seed=search.draw_seed())
        return best.solution, best.target.fitness
