"""The heavy-tailed example of the Learn pages."""

import numpy as np

from swarmlens.teaching.levy import levy_search


def test_a_levy_start_has_a_tail_too_heavy_for_a_mean():
    errors = np.sort(levy_search(100_000, 1.2, False, 1))
    hill = 1 / np.mean(np.log(errors[-200:] / errors[-201]))
    assert 0.45 < hill < 0.8 and levy_search(5_000, 1.2, True, 1).max() <= 100
