import numpy as np

from swarmlens.judging.comparison import Comparison
from swarmlens.judging.sample import Sample
from swarmlens.recipe import Recipe
from swarmlens.runner import Batch, Job
from swarmlens.supplies import Supplies


def make(problem="spring", bits=None, planned=True, **settings):
    recipe = Recipe(problem, **settings)
    batch = Batch(recipe, Supplies(bits))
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
