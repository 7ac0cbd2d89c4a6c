"""Clerc's generator Q, which makes its draws from a sequence of bits.

Each draw reads the next n bits as a whole number, least significant bit first, and divides it by 2ⁿ − 1. Here n is
called the *width*. The bits come from a file, or are simulated by PCG64.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.randomness import pcg

# Places in the state that reads a file.
FILE_POSITION = 0  # the index of the next bit
FILE_WIDTH = 1
FILE_LENGTH = 2  # in bits

# Places in the state that simulates bits, after PCG64's own.
SIMULATED_WIDTH = pcg.STATE_SIZE
SPARE_BITS = pcg.STATE_SIZE + 1  # what is still unused of PCG64's last output
SPARE_COUNT = pcg.STATE_SIZE + 2  # how many bits that is


def new_file_state(width: int, length: int, seed: int | SeedSequence) -> Words:
    """Return the state for a file of `length` bits.

    A chained stream, whose seed is an integer, starts at the first bit. An independent run starts at a random one.
    """
    position = np.random.default_rng(seed).integers(length) if isinstance(seed, SeedSequence) else 0
    return np.array([position, width, length], uint64)


def fill_from_file(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` draws to `out`, from the file's words in `table`, and advance the state.

    When too few bits are left for a draw, reading starts again at the first bit.
    """
    position = state[FILE_POSITION]
    width = state[FILE_WIDTH]
    length = state[FILE_LENGTH]
    largest = (uint64(1) << width) - uint64(1)  # 2ⁿ − 1, which is also the mask of n bits
    for i in range(count):
        if position + width > length:
            position = uint64(0)
        word_index = position >> uint64(6)  # position // 64
        offset = position & uint64(63)  # position % 64
        # A draw may run on into the next word. That is shifted in two steps, since one shift by 64 is undefined.
        from_this_word = table[word_index] >> offset
        from_next_word = table[word_index + uint64(1)] << uint64(1) << (uint64(63) - offset)
        out[i] = np.int64((from_this_word | from_next_word) & largest) / np.int64(largest)
        position += width
    state[FILE_POSITION] = position


def new_simulated_state(width: int, seed: int | SeedSequence) -> Words:
    """Return the state for bits from PCG64. It has no spare bits yet."""
    return np.concatenate([pcg.new_state(seed), np.array([width, 0, 0], uint64)])


def fill_simulated(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` draws to `out`, and advance the state. Every bit that PCG64 gives is used, in order."""
    width = state[SIMULATED_WIDTH]
    spare_bits = state[SPARE_BITS]
    spare_count = state[SPARE_COUNT]
    largest = (uint64(1) << width) - uint64(1)  # 2ⁿ − 1, which is also the mask of n bits
    for i in range(count):
        bits = spare_bits
        if spare_count < width:
            fresh_bits = pcg.step(state)
            bits |= fresh_bits << spare_count
            spare_bits = fresh_bits >> (width - spare_count)
            spare_count = spare_count + uint64(64) - width
        else:
            spare_bits = spare_bits >> width
            spare_count = spare_count - width
        out[i] = np.int64(bits & largest) / np.int64(largest)
    state[SPARE_BITS] = spare_bits
    state[SPARE_COUNT] = spare_count
