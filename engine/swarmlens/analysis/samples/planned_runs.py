"""Keeps track of whether a number of runs was planned, which means fixed before anyone looked at those runs.

P-values are valid only for a planned number. Someone who adds runs until a test passes will find false differences.
"""

from collections.abc import Sequence

from swarmlens.recipes.recipe import Recipe


class PlannedRuns:
    """Remembers which runs somebody has seen, and how many of them were planned at the first look."""

    def __init__(self) -> None:
        # For each sequence of runs that has been seen, the number that was planned. None means that no number is.
        self._planned_counts: dict[Recipe, int | None] = {}

    def record_seen(self, recipes: Sequence[Recipe]) -> None:
        """Note that some runs of these recipes have been seen. Only the count at the first look is a plan."""
        for recipe in recipes:
            self._planned_counts.setdefault(_sequence_of_runs(recipe), recipe.runs)

    def record_picked(self, recipes: Sequence[Recipe]) -> None:
        """Note that these runs, or their number, were chosen by their results. No number of them is planned then."""
        for recipe in recipes:
            self._planned_counts[_sequence_of_runs(recipe)] = None

    def are_planned(self, recipes: Sequence[Recipe]) -> bool:
        """Say whether every recipe either is unseen, or still asks for the number of runs that was first planned."""
        for recipe in recipes:
            planned_count = self._planned_counts.get(_sequence_of_runs(recipe), recipe.runs)
            if planned_count != recipe.runs:
                return False
        return True


def _sequence_of_runs(recipe: Recipe) -> Recipe:
    """Return a key that is equal for recipes whose runs start alike.

    A run from the same seed is the same run, wherever it ends and however it is judged.
    """
    return recipe.replace(runs=1, restarts=1, stop="budget", budget=None, tolerance=None, threshold=None)
