"""The rand() of Microsoft's C library: a linear congruential generator with 15 bits a draw and a cycle of 2³¹ draws.

Its state is one word, x.
"""

from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words

MULTIPLIER = 214013
INCREMENT = 2531011
RAND_MAX = 32767


def from_seed(seed: int) -> Words:
    """Return the state that `srand(seed)` sets."""
    return np.array([seed], np.uint64)


def from_sequence(sequence: SeedSequence) -> Words:
    """Return the state of an independent run."""
    return from_seed(int(sequence.generate_state(1)[0]))


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` values of rand() / RAND_MAX to `out`, and advance the state."""
    x = np.uint32(state[0])
    for i in range(count):
        x = np.uint32(MULTIPLIER * x + INCREMENT)
        out[i] = ((x >> 16) & RAND_MAX) / RAND_MAX
    state[0] = x
