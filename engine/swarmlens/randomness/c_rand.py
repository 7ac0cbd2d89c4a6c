"""The rand() of Microsoft's C library: 15 bits a draw, and one cycle of 2³¹ draws."""

from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words


def from_seed(seed: int) -> Words:
    return np.array([seed], np.uint64)


def from_sequence(sequence: SeedSequence) -> Words:
    return from_seed(int(sequence.generate_state(1)[0]))


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    x = np.uint32(state[0])
    for i in range(count):
        x = np.uint32(214013 * x + 2531011)
        out[i] = ((x >> 16) & 32767) / 32767
    state[0] = x
