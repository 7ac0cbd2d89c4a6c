"""Make runs through the scheduler."""

from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.batch import Batch
from swarmlens.running.scheduler import ThreadJob


def make_runs(problem="spring", bits=None, planned=True, **settings):
    """Run the recipe with these settings to its end, and return its `Runs`."""
    recipe = Recipe(problem, **settings)
    batch = Batch(recipe, Attachments(bits))
    job = ThreadJob([batch], [recipe.runs])
    job.start()
    assert job.wait(120)
    if job.error:
        raise job.error
    return batch.runs(planned=planned)
