"""Clerc's Q: each draw is the next n bits of a sequence, least significant first, over 2ⁿ − 1.

The bits come from a file, or are simulated by PCG64.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.randomness import pcg

WIDTH, SPARE, SPARE_COUNT = 4, 5, 6  # places in the simulated state, after PCG64's own four


def start_file(width: int, length: int, seed: int | SeedSequence) -> Words:
    """A chained stream starts at the first bit, an independent run at a random one."""
    first = np.random.default_rng(seed).integers(length) if isinstance(seed, SeedSequence) else 0
    return np.array([first, width, length], uint64)


def fill_from_file(state: Any, table: Any, out: Any, count: int) -> None:
    position, width, length = state[0], state[1], state[2]
    top = (uint64(1) << width) - uint64(1)
    for i in range(count):
        if position + width > length:
            position = uint64(0)
        word, offset = position >> uint64(6), position & uint64(63)
        bits = (table[word] >> offset) | (table[word + uint64(1)] << uint64(1) << (uint64(63) - offset))
        out[i] = np.int64(bits & top) / np.int64(top)
        position += width
    state[0] = position


def start_simulated(width: int, seed: int | SeedSequence) -> Words:
    return np.concatenate([pcg.start(seed), np.array([width, 0, 0], uint64)])


def fill_simulated(state: Any, table: Any, out: Any, count: int) -> None:
    width, spare, left = state[WIDTH], state[SPARE], state[SPARE_COUNT]
    top = (uint64(1) << width) - uint64(1)
    for i in range(count):
        bits = spare
        if left < width:
            fresh = pcg.step(state)
            bits |= fresh << left
            spare, left = fresh >> (width - left), left + uint64(64) - width
        else:
            spare, left = spare >> width, left - width
        out[i] = np.int64(bits & top) / np.int64(top)
    state[SPARE], state[SPARE_COUNT] = spare, left
