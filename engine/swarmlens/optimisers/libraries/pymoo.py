"""The adapter for pymoo's optimisers of a single objective over real numbers."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from swarmlens.optimisers.libraries.library import Library, Search, plain_keywords

_PACKAGE = "pymoo.algorithms.soo.nonconvex"
_MODULES = {
    "BRKGA": "brkga",
    "CMAES": "cmaes",
    "DE": "de",
    "DIRECT": "direct",
    "EPPSO": "pso_ep",
    "ES": "es",
    "G3PCX": "g3pcx",
    "GA": "ga",
    "ISRES": "isres",
    "NRBO": "nrbo",
    "NelderMead": "nelder",
    "NicheGA": "ga_niching",
    "PSO": "pso",
    "PatternSearch": "pattern",
    "RandomSearch": "random_search",
    "SRES": "sres",
}
# These take objects, write output, or are set by swarmlens.
_NOT_FOR_USERS = (
    "archive", "callback", "cmaes_verbose", "display", "evaluator", "initial", "mating", "maxfevals", "noise_handler",
    "output", "repair", "save_history", "seed", "survival", "termination", "verb_log", "verbose",
)  # fmt: skip


class Pymoo(Library):
    """Its optimisers are told to stop at the budget. Only NRBO has a schedule."""

    name = "pymoo"
    has_global_generator = True

    def _find_optimisers(self) -> Mapping[str, Any]:
        import_module(_PACKAGE)
        found = {}
        for name, module in _MODULES.items():
            try:
                found[name] = getattr(import_module(f"{_PACKAGE}.{module}"), name)
            except ModuleNotFoundError:  # an older pymoo has fewer
                continue
        return found

    def keywords(self, name: str) -> dict[str, Any]:
        return plain_keywords(self.optimisers[name], _NOT_FOR_USERS)

    def schedule_parameter(self, name: str) -> str | None:
        return "max_iteration" if name == "NRBO" else None

    def run(self, search: Search) -> object:
        from pymoo.core.problem import Problem
        from pymoo.optimize import minimize

        class OurProblem(Problem):  # type: ignore[misc]
            def _evaluate(self, points: Any, out: dict[str, Any], *_: Any, **__: Any) -> None:
                out["F"] = search.problem(points)

        problem = OurProblem(n_var=search.problem.dimension, n_obj=1, xl=search.low, xu=search.high)
        iterations = search.parameters.get("max_iteration")
        termination = ("n_gen", iterations) if iterations else ("n_eval", search.problem.budget)
        optimiser = self.optimisers[search.name](**search.parameters)
        result = minimize(problem, optimiser, termination, seed=search.draw_seed())
        return result.X, result.F[0]
