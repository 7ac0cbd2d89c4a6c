"""Marsaglia's KISS, in the 32-bit form of Clerc's program. It adds three generators, and its output is x + y + w.

    x = 69069·x + 1                                                     linear congruential
    y ^= y << 13;  y ^= y >> 17;  y ^= y << 5                           xorshift
    w, z, carry = 2w + z + carry,  w,  ((z >> 2) + (w >> 3)) >> 30      multiply with carry

This module gives exactly those outputs, but eight at a time. x and y are linear, so each value follows from values far
behind it, and eight neighbours can be computed at once. Only w is computed one step at a time, and the processor does
the rest while it waits for that. The state therefore holds the *next* values of x, y and w, computed ahead of time.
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

X_MULTIPLIER = 69069
# Eight steps on, x has become X_JUMP_FACTOR·x + X_JUMP_TERM.
X_JUMP_FACTOR = uint32(pow(X_MULTIPLIER, WORDS, 2**32))
X_JUMP_TERM = uint32((X_MULTIPLIER**WORDS - 1) // (X_MULTIPLIER - 1) % 2**32)

# Each y is the exclusive or of the values so many steps before it. The lags come from the xorshift's characteristic
# polynomial, and they still hold when all are multiplied by a power of two.
Y_LAGS = tuple(WORDS * lag for lag in (11, 12, 13, 14, 15, 17, 18, 23, 26, 32))
Y_AHEAD = Y_LAGS[-1]  # so many values of y are known ahead
W_AHEAD = 64  # and so many of w; it is a power of two, so that a mask can wrap an index
CHUNK = 2_048  # draws between two moves of the values of y back to the start of their buffer

# Places in the state, when it is read as 32-bit words.
Z = 0  # this and the next two are those of the last w that was computed
W = 1
CARRY = 2
IS_STARTED = 3  # 0 until the first values have been computed ahead
RING_INDEX = 4  # where the next value of w lies in its ring
NEXT_XS = WORDS  # the next eight values of x
W_RING = 2 * WORDS  # the next W_AHEAD values of w; a new one takes the place of each that is used
NEXT_YS = W_RING + W_AHEAD  # the next Y_AHEAD values of y, with room for a CHUNK more behind them
STATE_SIZE = NEXT_YS + Y_AHEAD + CHUNK


def from_seed(seed: int) -> Words:
    """Return the state of a chained stream, seeded as Clerc's program does it."""
    return _new_state(x=seed | 1, y=seed | 2, z=seed | 4, w=seed | 8)


def from_sequence(sequence: SeedSequence) -> Words:
    """Return the state of an independent run."""
    x, y, z, w = map(int, sequence.generate_state(4))
    return _new_state(x, y or 1, z, w)  # A xorshift that starts at 0 would stay there.


def _new_state(x: int, y: int, z: int, w: int) -> Words:
    """Return a state that holds only these seeds. The first `fill` computes the values ahead, in compiled code."""
    state32 = aligned_zeros(STATE_SIZE // 2).view(uint32)
    state32[NEXT_XS] = x
    state32[NEXT_YS] = y
    state32[Z] = z
    state32[W] = w
    return state32.view(np.uint64)


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` draws to `out`, and advance the state. Here x and y each hold eight successive values."""
    state32 = carray(simd.void_pointer(state), STATE_SIZE, uint32)
    draws = lanes(carray(out, count))
    if not state32[IS_STARTED]:
        _compute_ahead(state32)
    state_lanes = word_lanes(state32)
    x = state_lanes[NEXT_XS]
    z = np.int64(state32[Z])
    w = np.int64(state32[W])
    carry = np.int64(state32[CARRY])
    ring_index = state32[RING_INDEX] & (W_AHEAD - 1)

    for done in range(0, count, CHUNK):
        chunk_size = min(CHUNK, count - done)
        for i in range(0, chunk_size, WORDS):
            y = state_lanes[NEXT_YS + i]
            output = x + y + state_lanes[W_RING + ring_index]
            z, w, carry = _compute_ws(state32, ring_index, WORDS, z, w, carry)
            ring_index = (ring_index + WORDS) & (W_AHEAD - 1)
            draws[done + i] = _to_unit_interval(simd.low_words(output))
            draws[done + i + WIDTH] = _to_unit_interval(simd.high_words(output))
            x = x * X_JUMP_FACTOR + X_JUMP_TERM
            # Compute the y that lies Y_AHEAD steps on. The y just used is its term with the longest lag.
            for lag in Y_LAGS[:-1]:
                y = y ^ state_lanes[NEXT_YS + Y_AHEAD + i - lag]
            state_lanes[NEXT_YS + Y_AHEAD + i] = y
        for i in range(0, Y_AHEAD, WORDS):  # Move the unused values of y back to the start.
            state_lanes[NEXT_YS + i] = state_lanes[NEXT_YS + chunk_size + i]

    state_lanes[NEXT_XS] = x
    state32[Z] = z
    state32[W] = w
    state32[CARRY] = carry
    state32[RING_INDEX] = ring_index


@inlined
def _compute_ws(state32: Any, ring_index: int, count: int, z: Any, w: Any, carry: Any) -> tuple[Any, Any, Any]:
    """Write the next `count` values of w into the ring, from `ring_index` on. Return the new z, w and carry."""
    for j in range(count):
        # The carry is the one in the module's docstring, computed with one shift. Left as it is written, a step takes
        # six instructions. `opaque` keeps the compiler from rearranging it into eight.
        next_w = opaque((2 * w + (z + carry)) & 0xFFFFFFFF)
        carry = (2 * opaque(z & ~3) + w) >> 33
        z = w
        w = next_w
        state32[np.uint64(W_RING + ring_index + j)] = w  # An unsigned index spares the test for a negative one.
    return z, w, carry


@inlined
def _to_unit_interval(output: Lanes) -> Lanes:
    """Return output / (2³² − 1), without a division.

    It uses 1 / (2³² − 1) = 2⁻³² + 2⁻⁶⁴ + 2⁻⁹⁶ + ..., and is right to the last bit for every 32-bit output.
    """
    return simd.multiply_add(output, 2.0**-64 + 2.0**-96, output * 2.0**-32)


@inlined
def _compute_ahead(state32: Any) -> None:
    """Replace the seeds in a new state with the first values of x, y and w, computed one plain step at a time."""
    x = state32[NEXT_XS]
    for i in range(WORDS):
        x = uint32(X_MULTIPLIER * x + 1)
        state32[NEXT_XS + i] = x

    y = state32[NEXT_YS]
    for i in range(Y_AHEAD):
        y = uint32(y ^ (y << 13))
        y = uint32(y ^ (y >> 17))
        y = uint32(y ^ (y << 5))
        state32[NEXT_YS + i] = y

    z, w, carry = _compute_ws(state32, 0, W_AHEAD, np.int64(state32[Z]), np.int64(state32[W]), 0)
    state32[Z] = z
    state32[W] = w
    state32[CARRY] = carry
    state32[IS_STARTED] = 1
