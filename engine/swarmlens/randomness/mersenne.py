"""MT19937-64 (Nishimura and Matsumoto), with its standard seeding. NumPy has only the 32-bit twister."""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import inlined

N, M = 312, 156
NEXT, SEEDED = N, N + 1  # places in the state, after its N words


def from_seed(seed: int) -> Words:
    state = np.zeros(N + 2, uint64)
    state[0], state[NEXT] = seed, N
    return state


def from_sequence(sequence: SeedSequence) -> Words:
    return from_seed(int(sequence.generate_state(1, uint64)[0]))


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    if not state[SEEDED]:
        for i in range(1, N):
            state[i] = uint64(6364136223846793005) * (state[i - 1] ^ (state[i - 1] >> uint64(62))) + uint64(i)
        state[SEEDED] = 1
    done = 0
    while done < count:
        if state[NEXT] == N:
            _twist(state)
        first: Any = np.int64(state[NEXT])
        n = min(N - first, count - done)
        for i in range(n):
            x = state[first + i]
            x ^= (x >> uint64(29)) & uint64(0x5555555555555555)
            x ^= (x << uint64(17)) & uint64(0x71D67FFFEDA60000)
            x ^= (x << uint64(37)) & uint64(0xFFF7EEE000000000)
            x ^= x >> uint64(43)
            out[done + i] = np.int64(x >> uint64(11)) * 2.0**-53
        state[NEXT] = first + n
        done += int(n)


@inlined
def _twist(state: Any) -> None:
    for i in range(N - M):
        state[i] = state[i + M] ^ _mix(state[i], state[i + 1])
    for i in range(N - M, N - 1):
        state[i] = state[i + M - N] ^ _mix(state[i], state[i + 1])
    state[N - 1] = state[M - 1] ^ _mix(state[N - 1], state[0])
    state[NEXT] = 0


@inlined
def _mix(high: uint64, low: uint64) -> uint64:
    x = (high & uint64(0xFFFFFFFF80000000)) | (low & uint64(0x7FFFFFFF))
    return (x >> uint64(1)) ^ ((x & uint64(1)) * uint64(0xB5026F5AA96619E9))
