"""Build comparisons from plain numbers."""

import numpy as np

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.sample import Sample


def compare_values(*columns, **options):
    """Return the `Comparison` of these columns of final values, which are named A, B, C and so on."""
    return Comparison(
        [Sample(name, np.array(values, float)) for name, values in zip("ABCDEFGH", columns, strict=False)], **options
    )
