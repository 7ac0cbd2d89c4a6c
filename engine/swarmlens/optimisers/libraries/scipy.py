"""The adapter for SciPy's global optimisers."""

from collections.abc import Mapping
from typing import Any

from swarmlens.optimisers.libraries.library import Library, Search, plain_keywords

_SUMMARIES = {
    "differential_evolution": "Differential evolution",
    "direct": "DIRECT, which divides the box into rectangles and uses no random numbers",
    "dual_annealing": "Simulated annealing with a local search",
}
# These take objects, write output, evaluate elsewhere, or are set by swarmlens.
_NOT_FOR_USERS = (
    "args", "callback", "constraints", "disp", "maxfun", "minimizer_kwargs", "rng", "seed", "vectorized", "workers",
)  # fmt: skip


class Scipy(Library):
    """Its limits on iterations and its tolerances are lifted, so that they do not end a run before its budget does."""

    name = "scipy"

    def _find_optimisers(self) -> Mapping[str, Any]:
        from scipy import optimize

        return {name: getattr(optimize, name) for name in _SUMMARIES}

    def keywords(self, name: str) -> dict[str, Any]:
        return plain_keywords(self.optimisers[name], _NOT_FOR_USERS)

    def summary(self, name: str) -> str:
        return _SUMMARIES[name]

    def run(self, search: Search) -> object:
        problem = search.problem

        def is_budget_spent(intermediate_result: object) -> bool:
            return problem.evaluations >= problem.budget

        for_whole_budget: dict[str, dict[str, Any]] = {
            "differential_evolution": {"tol": 0, "callback": is_budget_spent, "rng": search.rng},
            "direct": {"maxfun": problem.budget, "vol_tol": 0, "len_tol": 0},
            "dual_annealing": {"maxfun": problem.budget, "rng": search.rng},
        }
        arguments = {"maxiter": problem.budget, **for_whole_budget[search.name], **search.parameters}
        result = self.optimisers[search.name](problem, problem.bounds, **arguments)
        return result.x, result.fun
