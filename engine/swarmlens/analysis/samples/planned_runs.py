"""Whether a number of runs was planned: fixed before anyone looked at those runs."""

from collections.abc import Sequence

from swarmlens.recipes.recipe import Recipe


class PlannedRuns:
    """Which runs somebody has seen, and at which planned count."""

    def __init__(self) -> None:
        self._plans: dict[Recipe, int | None] = {}

    def record_seen(self, recipes: Sequence[Recipe]) -> None:
        """Some of these runs, on the way to their recipes' counts. Only the first look can have had a plan."""
        for recipe in recipes:
            self._plans.setdefault(_course(recipe), recipe.runs)

    def record_picked(self, recipes: Sequence[Recipe]) -> None:
        """These runs, or their count, were chosen by their results. No count of them can be planned any more."""
        self._plans |= dict.fromkeys(map(_course, recipes))

    def are_planned(self, recipes: Sequence[Recipe]) -> bool:
        return all(self._plans.get(_course(recipe), recipe.runs) == recipe.runs for recipe in recipes)


def _course(recipe: Recipe) -> Recipe:
    """A new start from the same seed is no new run, wherever it ends and however it is judged."""
    return recipe.replace(runs=1, restarts=1, stop="budget", budget=None, tolerance=None, threshold=None)
