"""Say where a run failed, since a sweep or a benchmark has many optimisers, problems and instances."""

from swarmlens.base.errors import RunError
from swarmlens.recipes.labels import optimiser_label, problem_label
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import idle_settings


def place_of_run(recipe: Recipe, number: int) -> str:
    """Return the optimiser, the problem and the instance of a run, as in "DE on BBOB f3 5D, instance 2"."""
    on_first_instance = recipe.replace(instance=1, instances=None)  # a label leaves only that instance unmentioned
    place = f"{optimiser_label(recipe)} on {problem_label(on_first_instance)}"
    if recipe.instances or "instance" not in idle_settings(recipe.settings()):
        place += f", instance {recipe.instance_of(number)}"
    return place


def with_place(error: Exception, recipe: Recipe, number: int) -> Exception:
    """Add the place of the run with this `number` to a failure of the user's code. Return other errors as they are."""
    if not isinstance(error, RunError):
        return error
    placed = RunError(f"{error} ({place_of_run(recipe, number)})")
    placed.__cause__ = error.__cause__
    return placed
