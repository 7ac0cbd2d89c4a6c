"""The adapter for niapy, a library of nature-inspired methods."""

import inspect
from collections.abc import Mapping
from typing import Any

from swarmlens.optimisers.libraries.library import Library, Search, plain_keywords

_NOT_FOR_USERS = ("seed", "callbacks", "individual_type")


class Niapy(Library):
    """Its tasks take a budget. Several of its optimisers also shrink their steps over the task's `max_iters`."""

    name = "niapy"

    def _find_optimisers(self) -> Mapping[str, Any]:
        from niapy.algorithms import Algorithm, basic, modified, other

        members = [member for module in (basic, modified, other) for member in inspect.getmembers(module)]
        return {name: value for name, value in members if inspect.isclass(value) and issubclass(value, Algorithm)}

    def keywords(self, name: str) -> dict[str, Any]:
        return plain_keywords(self.optimisers[name], _NOT_FOR_USERS) | {"max_iters": None}

    def schedule_parameter(self, name: str) -> str:
        return "max_iters"

    def summary(self, name: str) -> str:
        return super().summary(name).removeprefix("Implementation of ").removesuffix(".")

    def run(self, search: Search) -> object:
        parameters = dict(search.parameters)
        task = _task(search, parameters.pop("max_iters"))
        optimiser = self.optimisers[search.name](seed=search.rng, **parameters)  # it draws from our generator itself
        result = optimiser.run(task)
        if optimiser.exception is not None:  # outside the main thread, niapy keeps an exception and does not raise it
            raise optimiser.exception
        return result


def _task(search: Search, iterations: int) -> Any:
    """Return the problem as a task of niapy's."""
    from niapy.problems import Problem
    from niapy.task import Task

    class OurProblem(Problem):  # type: ignore[misc]
        def _evaluate(self, x: Any) -> float:
            return search.problem(x)

    class WholeBudgetTask(Task):  # type: ignore[misc]
        """Stays at its last iteration until the budget is spent, as a population that shrinks needs."""

        def next_iter(self) -> None:
            if self.iters < self.max_iters - 1:
                super().next_iter()

    problem = OurProblem(search.problem.dimension, search.low, search.high)
    task_class = WholeBudgetTask if search.is_schedule_fitted else Task
    return task_class(problem, max_evals=search.problem.budget, max_iters=iterations)
