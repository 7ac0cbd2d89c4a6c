import numpy as np

from swarmlens.analysis.comparison import Comparison
from swarmlens.analysis.sample import Sample
from swarmlens.recipes.attachments import Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.scheduler import Batch, Job


def make(problem="spring", bits=None, planned=True, **settings):
    recipe = Recipe(problem, **settings)
    batch = Batch(recipe, Attachments(bits))
    job = Job([batch], [recipe.runs])
    job.start()
    assert job.wait(120)
    if job.error:
        raise job.error
    return batch.runs(planned=planned)


def compare(*columns, **options):
    return Comparison(
        [Sample(name, np.array(values, float)) for name, values in zip("ABCDEFGH", columns, strict=False)], **options
    )
