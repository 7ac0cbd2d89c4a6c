"""Marsaglia's KISS, in the 32-bit form of Clerc's program. Its output is x + y + w.

    x = 69069·x + 1
    y ^= y << 13;  y ^= y >> 17;  y ^= y << 5
    w, z, carry = 2w + z + carry,  w,  ((z >> 2) + (w >> 3)) >> 30

x and y are linear, so each follows from values far behind it, and those loops vectorise. The state therefore holds
their next AHEAD values. Only w is computed one step at a time.
"""

from typing import Any

import numpy as np
from numba import carray
from numpy import uint32
from numpy.random import SeedSequence

from swarmlens.arrays import Words
from swarmlens.compiling import inlined

STRIDE = 16
AHEAD = 32 * STRIDE
CHUNK = 1024
# Places in the state, read as 32-bit words.
Z, W, CARRY, STARTED, XS = 0, 1, 2, 3, 16
YS = XS + AHEAD + CHUNK
WS = YS + AHEAD + CHUNK
SIZE = WS + CHUNK
# x, AHEAD steps on, is X_FACTOR·x + X_TERM.
X_FACTOR = pow(69069, AHEAD, 2**32)
X_TERM = (69069**AHEAD - 1) // 69068 % 2**32


def from_seed(seed: int) -> Words:
    return _state(seed | 1, seed | 2, seed | 4, seed | 8)


def from_sequence(sequence: SeedSequence) -> Words:
    x, y, z, w = map(int, sequence.generate_state(4))
    return _state(x, y or 1, z, w)


def _state(x: int, y: int, z: int, w: int) -> Words:
    s = np.zeros(SIZE, uint32)
    s[XS], s[YS], s[Z], s[W] = x, y, z, w
    return s.view(np.uint64)


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    s = carray(state, SIZE // 2).view(uint32)
    if not s[STARTED]:
        _look_ahead(s)
    for done in range(0, count, CHUNK):
        n = min(CHUNK, count - done)
        _next_chunk(s, n)
        draws = carray(out, count)[done:]
        for i in range(n):
            output = float(uint32(s[XS + i] + s[YS + i] + s[WS + i]))
            draws[i] = output * 2.0**-32 + output * (2.0**-64 + 2.0**-96)  # output / (2³² − 1), to the last bit
        for i in range(AHEAD):
            s[XS + i] = s[np.uint64(XS + n + i)]
        for i in range(AHEAD):
            s[YS + i] = s[np.uint64(YS + n + i)]


@inlined
def _look_ahead(s: Any) -> None:
    x, y = s[XS], s[YS]
    for i in range(AHEAD):
        x = uint32(69069 * x + 1)
        y = uint32(y ^ (y << 13))
        y = uint32(y ^ (y >> 17))
        y = uint32(y ^ (y << 5))
        s[XS + i], s[YS + i] = x, y
    s[STARTED] = 1


@inlined
def _next_chunk(s: Any, n: int) -> None:
    for i in range(n):
        s[XS + AHEAD + i] = X_FACTOR * s[XS + i] + X_TERM
    for i in range(n):
        j = YS + AHEAD + i  # the lags are the terms of the xorshift's characteristic polynomial
        near = s[j - 11 * STRIDE] ^ s[j - 12 * STRIDE] ^ s[j - 13 * STRIDE] ^ s[j - 14 * STRIDE] ^ s[j - 15 * STRIDE]
        far = s[j - 17 * STRIDE] ^ s[j - 18 * STRIDE] ^ s[j - 23 * STRIDE] ^ s[j - 26 * STRIDE] ^ s[j - 32 * STRIDE]
        s[j] = near ^ far
    z, w, carry = s[Z], s[W], s[CARRY]
    for i in range(n):
        w, z, carry = uint32(2 * w + z + carry), w, uint32(uint32((z >> 2) + (w >> 3)) >> 30)
        s[WS + i] = w
    s[Z], s[W], s[CARRY] = z, w, carry
