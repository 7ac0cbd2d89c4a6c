"""A short list of numbers as the only randomness. It is read from its first number, and starts again after its last."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Floats, Words

# Places in the state.
POSITION = 0  # the index in the list of the next draw
LENGTH = 1
NUMBERS = 2  # the list starts here, with the bits of each float stored as a word


def draw_list(length: int, seed: int | SeedSequence) -> Floats:
    """Return a list of uniform numbers from NumPy's PCG64."""
    return np.random.Generator(np.random.PCG64(seed)).random(length)


def new_state(numbers: Sequence[float] | Floats) -> Words:
    """Return a state that holds this list, and stands at its first number."""
    position_and_length = np.array([0, len(numbers)], np.uint64)
    return np.concatenate([position_and_length, np.array(numbers, float).view(np.uint64)])


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` numbers of the list to `out`, and advance the state."""
    position = np.int64(state[POSITION])
    length = np.int64(state[LENGTH])
    for i in range(count):
        out[i] = np.uint64(state[NUMBERS + position]).view(np.float64)
        position = position + 1 if position + 1 < length else np.int64(0)
    state[POSITION] = position
