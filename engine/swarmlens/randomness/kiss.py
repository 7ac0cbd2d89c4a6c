"""Marsaglia's KISS, in the 32-bit form of Clerc's program. Its output is x + y + w.

    x = 69069·x + 1
    y ^= y << 13;  y ^= y >> 17;  y ^= y << 5
    w, z, carry = 2w + z + carry,  w,  ((z >> 2) + (w >> 3)) >> 30

x and y are linear, so each follows from values far behind it, eight at a time. The state therefore holds their next
values. Only w is computed one step at a time, and the processor does the rest while it waits for that.
"""

from typing import Any

import numpy as np
from numba import carray
from numpy import uint32
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words, aligned_zeros
from swarmlens.jit import simd
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import WIDTH, WORDS, Lanes, lanes, opaque, word_lanes

LAGS = tuple(WORDS * lag for lag in (11, 12, 13, 14, 15, 17, 18, 23, 26, 32))  # from y's characteristic polynomial
AHEAD, CHUNK = LAGS[-1], 2_048
# Places in the state, read as 32-bit words.
Z, W, CARRY, STARTED, PLACE, XS, WS = 0, 1, 2, 3, 4, WORDS, 2 * WORDS
RING = 64
YS = WS + RING
SIZE = YS + AHEAD + CHUNK
# x, WORDS steps on, is X_FACTOR·x + X_TERM.
X_FACTOR, X_TERM = uint32(pow(69069, WORDS, 2**32)), uint32((69069**WORDS - 1) // 69068 % 2**32)


def from_seed(seed: int) -> Words:
    return _state(seed | 1, seed | 2, seed | 4, seed | 8)


def from_sequence(sequence: SeedSequence) -> Words:
    x, y, z, w = map(int, sequence.generate_state(4))
    return _state(x, y or 1, z, w)


def _state(x: int, y: int, z: int, w: int) -> Words:
    s = aligned_zeros(SIZE // 2).view(uint32)
    s[XS], s[YS], s[Z], s[W] = x, y, z, w
    return s.view(np.uint64)


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    s, draws = carray(simd.untyped(state), SIZE, uint32), lanes(carray(out, count))
    if not s[STARTED]:
        _look_ahead(s)
    words = word_lanes(s)
    x, z, w, carry = words[XS], np.int64(s[Z]), np.int64(s[W]), np.int64(s[CARRY])
    place = s[PLACE] & (RING - 1)
    for done in range(0, count, CHUNK):
        n = min(CHUNK, count - done)
        for i in range(0, n, WORDS):
            y = words[YS + i]
            output = x + y + words[WS + place]
            z, w, carry = _next_ws(s, place, WORDS, z, w, carry)
            place = (place + WORDS) & (RING - 1)
            draws[done + i] = _to_unit(simd.low_words(output))
            draws[done + i + WIDTH] = _to_unit(simd.high_words(output))
            x = x * X_FACTOR + X_TERM
            for lag in LAGS[:-1]:
                y = y ^ words[YS + AHEAD + i - lag]
            words[YS + AHEAD + i] = y
        for i in range(0, AHEAD, WORDS):
            words[YS + i] = words[YS + n + i]
    words[XS] = x
    s[Z], s[W], s[CARRY], s[PLACE] = z, w, carry, place


@inlined
def _next_ws(s: Any, place: int, count: int, z: Any, w: Any, carry: Any) -> tuple[Any, Any, Any]:
    for j in range(count):
        # The same carry, in one shift. Left as written, a step takes six instructions; rearranged, it takes eight.
        w, z, carry = opaque((2 * w + (z + carry)) & 0xFFFFFFFF), w, (2 * opaque(z & ~3) + w) >> 33
        s[np.uint64(WS + place + j)] = w
    return z, w, carry


@inlined
def _to_unit(output: Lanes) -> Lanes:
    """output / (2³² − 1), to the last bit for every output, and with no division."""
    return simd.fused(output, 2.0**-64 + 2.0**-96, output * 2.0**-32)


@inlined
def _look_ahead(s: Any) -> None:
    x, y = s[XS], s[YS]
    for i in range(WORDS):
        x = s[XS + i] = uint32(69069 * x + 1)
    for i in range(AHEAD):
        y = uint32(y ^ (y << 13))
        y = uint32(y ^ (y >> 17))
        y = s[YS + i] = uint32(y ^ (y << 5))
    s[Z], s[W], s[CARRY] = _next_ws(s, 0, RING, np.int64(s[Z]), np.int64(s[W]), 0)
    s[STARTED] = 1
