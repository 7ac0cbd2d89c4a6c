"""A problem in two dimensions, as a map to watch a swarm on."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.base.errors import InputError
from swarmlens.base.wording import pluralise
from swarmlens.optimisers.counted_problem import CountedProblem
from swarmlens.problems.task import Task
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.tracing import for_a_film

GRID_POINTS = 101  # points along each side


class Landscape(NamedTuple):
    label: str
    x: Floats
    y: Floats
    heights: Floats  # by y and x: the share of the map that lies lower, which spreads contours evenly; or NaN
    lowest_point: Floats | None  # where; None if the map is level
    lowest_is_optimum: bool  # whether that is the optimum itself, or only the lowest point of the grid


def in_two_dimensions(recipe: Recipe) -> Recipe:
    """The same optimiser and randomness, for a film."""
    problem = recipe.definition
    if problem.dimension == 2 or problem.is_scalable or (recipe.formula and problem.dimension > 2):
        try:
            plane = recipe if problem.dimension == 2 else recipe.replace(dimension=2)
            return for_a_film(plane)
        except InputError:  # its formula or its bounds name further coordinates
            pass
    name = "This formula" if recipe.formula else problem.label
    raise InputError(
        f"{name} has {pluralise(problem.dimension, 'variable')} and no form with two, so it cannot be drawn as a map."
    )


def landscape(recipe: Recipe) -> Landscape:
    """Of a recipe that `in_two_dimensions` gave."""
    problem, f = recipe.definition, CountedProblem(Task(recipe.definition, budget=10**9))
    x, y = np.linspace(problem.low, problem.high, GRID_POINTS).T
    values = f(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)).reshape(GRID_POINTS, GRID_POINTS)
    ordered = np.sort(values[~np.isnan(values)])
    heights = np.where(np.isnan(values), np.nan, np.searchsorted(ordered, values) / max(len(ordered), 1))
    level = not len(ordered) or ordered[0] == ordered[-1]
    lowest = problem.optimum if problem.optimum is not None else None if level else f.best_position
    return Landscape(problem.label, x, y, heights, lowest, problem.optimum is not None)
