"""A short list of numbers as the only randomness, read round and round from its first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Floats, Words

POSITION, LENGTH, FIRST = range(3)  # places in the state; the numbers follow


def drawn(length: int, sequence: int | SeedSequence) -> Floats:
    return np.random.Generator(np.random.PCG64(sequence)).random(length)


def start(numbers: Sequence[float] | Floats) -> Words:
    return np.concatenate([np.array([0, len(numbers)], np.uint64), np.array(numbers, float).view(np.uint64)])


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    position, length = np.int64(state[POSITION]), np.int64(state[LENGTH])
    for i in range(count):
        out[i] = np.uint64(state[FIRST + position]).view(np.float64)
        position = position + 1 if position + 1 < length else np.int64(0)
    state[POSITION] = position
