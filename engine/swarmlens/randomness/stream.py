"""A stream of draws, and how kernels read it.

A generator's `fill` writes raw draws into the block; a kernel reads them with a cursor and applies the word size.
A refill keeps the unread tail, so results never depend on the size of the block.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from swarmlens.base.arrays import Floats, Record, Words, aligned_zeros, new_record
from swarmlens.jit import simd
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import WIDTH, WORDS, Lanes, in_lanes, lanes

FULL_PRECISION = 0  # the word size that leaves draws as they are
MAX_REJECTIONS = 10_000  # in a row; after that the source counts as stuck
BLOCK_SIZE = 1_024 + 64

Fill = Callable[[Any, Any, Any, int], None]
FILL_SIGNATURE = types.void(
    types.CPointer(types.uint64), types.CPointer(types.uint64), types.CPointer(types.float64), types.intp
)
"""fill(state, table, out, count) writes the next `count` draws, each in [0, 1]. It is a multiple of 8."""

_C = (
    2.0000000000000004,
    0.666666666665523,
    0.40000000061991625,
    0.28571415984302273,
    0.222234369955683,
    0.18121859410618782,
    0.1683852182458628,
)
_WINDOW = 60  # draws whose accept tests fit in one mask
_PAIRS = 0x5555_5555_5555_5555  # every other bit: a rejected pair takes two draws
_PLACE = np.dtype([("cursor", "i8"), ("before", "i8")])


class Stream(NamedTuple):
    state: Words  # the generator's own
    table: Words  # what the generator only reads, such as a file's bits; shared between runs
    block: Floats  # raw draws
    picked: NDArray[np.uint32]  # scratch: places in the block
    position: Record  # cursor: the next draw; before: draws read in earlier blocks


def new_stream(state: Words, table: Words, size: int = BLOCK_SIZE) -> Stream:
    """A stream with an empty block, of which nothing has been read. Its size is a multiple of 8, from 72."""
    return Stream(
        state, table, aligned_zeros(size), np.zeros(_WINDOW, np.uint32), new_record(_PLACE, cursor=size, before=-size)
    )


def draws_read(stream: Stream) -> int:
    return int(stream.position["before"] + stream.position["cursor"])


def bookmark(stream: Stream) -> Callable[[], None]:
    """A function that puts the stream back to where it is now."""
    state, block, at = stream.state.copy(), stream.block.copy(), stream.position.item()

    def go_back() -> None:
        stream.state[:], stream.block[:], (stream.position["cursor"], stream.position["before"]) = state, block, at

    return go_back


@inlined
def reserve_draws(stream: Stream, fill: Fill, count: int) -> int:
    """The cursor, with at least so many draws in the block from there."""
    if stream.position.cursor + count > len(stream.block):
        _refill(stream.block, stream.position, stream.state, stream.table, fill)
    return stream.position.cursor


@not_inlined
def _refill(block: Floats, at: Record, state: Words, table: Words, fill: Fill) -> None:
    read = at.cursor // WORDS * WORDS
    for i in range(read, len(block), WIDTH):
        lanes(block)[i - read] = lanes(block)[i]
    fill(state.ctypes, table.ctypes, block[len(block) - read :].ctypes, read)
    at.before += read
    at.cursor -= read


@inlined
def quantise(u: float, bits: int) -> float:
    """The draw u as a machine with `bits`-bit words would have it."""
    if bits == FULL_PRECISION:
        return u
    top = float((1 << bits) - 1)
    return min(np.floor(u * (top + 1.0)), top) / top


@inlined
def quantise_lanes(u: Lanes, bits: int) -> Lanes:
    """Like `coarse`, but for the last bit of rounding."""
    if bits == FULL_PRECISION:
        return u
    top = float((1 << bits) - 1)
    return simd.minimum(simd.floor(u * (top + 1.0)), top) * (1 / top)


@inlined
def draw(stream: Stream, fill: Fill, bits: int) -> float:
    u = stream.block[np.uint64(reserve_draws(stream, fill, 1))]
    stream.position.cursor += 1
    return quantise(u, bits)


@inlined
def draw_lanes(stream: Stream, fill: Fill, bits: int, wanted: int) -> Lanes:
    """The next draws. If fewer are wanted than there are lanes, the other lanes hold draws that stay unread."""
    at = reserve_draws(stream, fill, WIDTH)
    stream.position.cursor += min(wanted, WIDTH)
    return quantise_lanes(lanes(stream.block)[at], bits)


@inlined
def draw_index(stream: Stream, fill: Fill, bits: int, count: int) -> int:
    """One of 0 to count − 1."""
    return min(int(draw(stream, fill, bits) * count), count - 1)


@inlined
def raw_threshold(p: float, bits: int) -> float:
    """The q for which coarse(u, bits) < p exactly when u < q."""
    if bits == FULL_PRECISION:
        return p
    top = float((1 << bits) - 1)
    below = np.floor(p * top)  # words 0 .. below − 1 pass, and perhaps one more
    return (below + (below / top < p)) / (top + 1.0)


@inlined
def draw_gaussians(stream: Stream, fill: Fill, bits: int, count: int, out: Floats) -> float:
    """`count` Gaussians by the polar method, each with one more draw for its sign, and zeros after them.

    Returns the sum of their squares, or −1 if the source is stuck.
    """
    block, picked, squares = stream.block, stream.picked, simd.broadcast(0.0)
    done = rejected = 0
    while done < count:
        found = _pick_pairs(stream, fill, bits, count - done)
        rejected = 0 if found else rejected + min(_WINDOW, 4 * (count - done) + 8) // 2
        if rejected >= MAX_REJECTIONS:
            return -1.0
        for i in in_lanes(found):
            a = _signed(simd.gather(block, picked, i), bits)
            b = _signed(simd.gather(block[1:], picked, i), bits)
            sign = simd.gather(block[2:], picked, i) - 0.5  # no word size moves a draw across ½
            t = simd.larger(a * a + b * b, 1e-300)  # so that t = 0 gives the value 0
            factor = simd.first(log(t) * (-2.0 / t), found - i)
            lanes(out)[done + i] = a * simd.copysign(simd.sqrt(factor), sign)
            squares = simd.fused(a * a, factor, squares)
        done += found
    return simd.total(squares)


@inlined
def _signed(u: Lanes, bits: int) -> Lanes:
    return simd.fused(quantise_lanes(u, bits), 2.0, -1.0)


@inlined
def _pick_pairs(stream: Stream, fill: Fill, bits: int, wanted: int) -> int:
    """Note where the next pairs that fall inside the unit circle lie, in one window of draws. Returns how many."""
    block, window, inside = stream.block, min(_WINDOW, 4 * wanted + 8), 0
    at = reserve_draws(stream, fill, _WINDOW + WIDTH)
    for i in in_lanes(window):  # test every pair at once, whether the walk below visits it or not
        a, b = _signed(lanes(block)[at + i], bits), _signed(lanes(block)[at + i + 1], bits)
        inside |= (a * a + b * b < 1.0) << i
    found, end = 0, at + window
    inside |= -1 << window  # so that the walk stops there
    while found < wanted:  # no branch on the test, which could not be predicted
        rejected = simd.lowest_bit(inside & _PAIRS)
        at += rejected
        if at >= end:
            break
        stream.picked[np.uint64(found)] = at
        found, at, inside = found + 1, at + 3, inside >> 3 >> rejected
    stream.position.cursor = at
    return found


@inlined
def log(t: Lanes) -> Lanes:
    """ln t for a positive, normal t, within 1e-15 relative."""
    m = simd.mantissa(t)
    s = (m - 1.0) / (m + 1.0)  # ln m = s·(2 + 2s²/3 + 2s⁴/5 + ...), which _C is, economised by Chebyshev
    z = s * s
    z2 = z * z
    low = simd.fused(z2, simd.fused(z, _C[3], _C[2]), simd.fused(z, _C[1], _C[0]))
    high = simd.fused(z2, _C[6], simd.fused(z, _C[5], _C[4]))
    return simd.fused(s, simd.fused(z2 * z2, high, low), simd.exponent(t) * math.log(2.0))
