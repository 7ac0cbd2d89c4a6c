"""The 64-bit Mersenne Twister, MT19937-64 (Nishimura and Matsumoto), with its standard seeding.

NumPy has only the 32-bit twister. The constants here are the published ones.

N   the number of words in the twister's state
M   the distance between the words that a twist combines
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import inlined

N = 312
M = 156
# Places in the state, after its N words.
NEXT_WORD = N  # the index of the next word to use, or N when all are used
IS_SEEDED = N + 1  # 0 until the seed has been spread over all words


def from_seed(seed: int) -> Words:
    """Return a state that holds only the seed. The first `fill` spreads it, since compiled code does that faster."""
    state = np.zeros(N + 2, uint64)
    state[0] = seed
    state[NEXT_WORD] = N
    return state


def from_sequence(sequence: SeedSequence) -> Words:
    """Return the state of an independent run."""
    return from_seed(int(sequence.generate_state(1, uint64)[0]))


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` draws to `out`, and advance the state. A draw is the top 53 bits of one output."""
    if not state[IS_SEEDED]:
        for i in range(1, N):
            state[i] = uint64(6364136223846793005) * (state[i - 1] ^ (state[i - 1] >> uint64(62))) + uint64(i)
        state[IS_SEEDED] = 1

    done = 0
    while done < count:
        if state[NEXT_WORD] == N:
            _twist(state)
        first: Any = np.int64(state[NEXT_WORD])
        batch_size = min(N - first, count - done)
        for i in range(batch_size):
            x = state[first + i]
            # These four steps are the tempering, which makes an output from a word.
            x ^= (x >> uint64(29)) & uint64(0x5555555555555555)
            x ^= (x << uint64(17)) & uint64(0x71D67FFFEDA60000)
            x ^= (x << uint64(37)) & uint64(0xFFF7EEE000000000)
            x ^= x >> uint64(43)
            out[done + i] = np.int64(x >> uint64(11)) * 2.0**-53
        state[NEXT_WORD] = first + batch_size
        done += int(batch_size)


@inlined
def _twist(state: Any) -> None:
    """Replace all N words with the next N. The loop is cut in three where its indices wrap round."""
    for i in range(N - M):
        state[i] = state[i + M] ^ _mix(state[i], state[i + 1])
    for i in range(N - M, N - 1):
        state[i] = state[i + M - N] ^ _mix(state[i], state[i + 1])
    state[N - 1] = state[M - 1] ^ _mix(state[N - 1], state[0])
    state[NEXT_WORD] = 0


@inlined
def _mix(high: uint64, low: uint64) -> uint64:
    """Join the top 33 bits of one word to the low 31 of another, and multiply that by the twister's matrix A."""
    x = (high & uint64(0xFFFFFFFF80000000)) | (low & uint64(0x7FFFFFFF))
    return (x >> uint64(1)) ^ ((x & uint64(1)) * uint64(0xB5026F5AA96619E9))
