"""The adapter for pycma, Hansen's own CMA-ES."""

from collections.abc import Mapping
from typing import Any

from swarmlens.optimisers.libraries.library import Library, Search

# pycma has no default step size, which is here a share of each range. It restarts, so as to use the whole budget.
_ARGUMENTS = {"sigma0": 0.3, "restarts": 20, "incpopsize": 2, "bipop": False}
_OPTIONS = ("popsize", "CMA_active", "CMA_diagonal", "CMA_elitist", "tolfun", "tolx")


class Cma(Library):
    """Each search starts from a random point within the bounds."""

    name = "cma"
    has_global_generator = True

    def _find_optimisers(self) -> Mapping[str, Any]:
        import cma

        return {"fmin2": cma.fmin2}

    def keywords(self, name: str) -> dict[str, Any]:
        return _ARGUMENTS | dict.fromkeys(_OPTIONS)

    def summary(self, name: str) -> str:
        return "CMA-ES with restarts, from pycma"

    def run(self, search: Search) -> object:
        arguments = {name: search.parameters.get(name, default) for name, default in _ARGUMENTS.items()}
        options = {name: value for name, value in search.parameters.items() if name in _OPTIONS}
        options |= {
            "bounds": [search.low.tolist(), search.high.tolist()],
            "CMA_stds": search.high - search.low,
            "maxfevals": search.problem.budget,
            "seed": search.draw_seed(),
            "signals_filename": "",  # or it would take options from a file in the working folder
            "verbose": -9,
        }

        def random_start() -> Any:
            return search.rng.uniform(search.low, search.high)

        position, strategy = self.optimisers[search.name](search.problem, random_start, options=options, **arguments)
        return position, strategy.best.f
