"""A stream of draws, and the functions with which kernels read it.

A generator writes many *raw* draws at once into the stream's *block*, and a kernel reads them with a *cursor*. A refill
keeps the unread draws, so results never depend on the size of the block.

The reading functions share three parameters:

stream   where the draws wait
fill     the generator's compiled function, which refills the block
bits     the *word size*: each draw is reduced to one of 2^bits values, unless this is FULL_PRECISION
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
from swarmlens.jit.simd import WIDTH, WORDS, Lanes, in_lanes, lanes, multiply_add

FULL_PRECISION = 0  # the word size that leaves draws as they are
MAX_REJECTIONS = 10_000  # after so many rejected tries in a row, the source counts as stuck
BLOCK_SIZE = 1_024 + 64  # with room for the unread draws that a refill keeps

# A generator's fill(state, table, out, count) writes its next `count` draws to `out`, each from 0 to 1 inclusive, and
# advances its `state`. The first three arguments are pointers. `count` is always a multiple of FILL_MULTIPLE.
Fill = Callable[[Any, Any, Any, int], None]
FILL_SIGNATURE = types.void(
    types.CPointer(types.uint64), types.CPointer(types.uint64), types.CPointer(types.float64), types.intp
)
FILL_MULTIPLE = WORDS

# The cursor is the index in the block of the next draw. `draws_before` counts those read before the block's start.
_POSITION = np.dtype([("cursor", "i8"), ("draws_before", "i8")])

_MAX_WINDOW = 60  # draws that are tested at once for Gaussians; their results must fit in the bits of one integer
_EVERY_OTHER_BIT = 0x5555_5555_5555_5555
# With s = (m − 1)/(m + 1), ln m = s·(2 + 2s²/3 + 2s⁴/5 + ...). These are its coefficients, economised by Chebyshev's
# method so that seven are enough for √½ ≤ m < √2.
_LOG_SERIES = (
    2.0000000000000004,
    0.666666666665523,
    0.40000000061991625,
    0.28571415984302273,
    0.222234369955683,
    0.18121859410618782,
    0.1683852182458628,
)


class Stream(NamedTuple):
    """A generator's state, with the draws that it has made and that wait to be read."""

    state: Words  # the generator's own, in a layout that only it knows
    table: Words  # what the generator only reads, such as a file's bits; it is shared between runs
    block: Floats  # raw draws
    accepted_pairs: NDArray[np.uint32]  # working space for Gaussians: the index in the block of each pair's first draw
    position: Record  # its fields are `cursor` and `draws_before`


def new_stream(state: Words, table: Words, block_size: int = BLOCK_SIZE) -> Stream:
    """Return a stream of which nothing has been read. The block's size must be a multiple of 8, and at least 72."""
    # The cursor starts at the block's end, so that the first draw causes a refill.
    position = new_record(_POSITION, cursor=block_size, draws_before=-block_size)
    return Stream(state, table, aligned_zeros(block_size), np.zeros(_MAX_WINDOW, np.uint32), position)


def draws_read(stream: Stream) -> int:
    """Return the number of draws that have been read from a stream."""
    return int(stream.position["draws_before"] + stream.position["cursor"])


def bookmark(stream: Stream) -> Callable[[], None]:
    """Return a function that puts the stream back to where it is at this moment."""
    state = stream.state.copy()
    block = stream.block.copy()
    cursor, draws_before = stream.position.item()

    def go_back() -> None:
        stream.state[:] = state
        stream.block[:] = block
        stream.position["cursor"] = cursor
        stream.position["draws_before"] = draws_before

    return go_back


@inlined
def reserve_draws(stream: Stream, fill: Fill, count: int) -> int:
    """Make sure that the block holds at least `count` unread draws, and return the cursor.

    This reads nothing. The caller moves the cursor past the draws that it uses.
    """
    if stream.position.cursor + count > len(stream.block):
        _refill(stream.block, stream.position, stream.state, stream.table, fill)
    return stream.position.cursor


@not_inlined
def _refill(block: Floats, position: Record, state: Words, table: Words, fill: Fill) -> None:
    """Drop draws that have been read, move the others to the block's start, and fill the rest with new ones."""
    dropped = position.cursor // FILL_MULTIPLE * FILL_MULTIPLE
    for i in range(dropped, len(block), WIDTH):
        lanes(block)[i - dropped] = lanes(block)[i]
    fill(state.ctypes, table.ctypes, block[len(block) - dropped :].ctypes, dropped)
    position.draws_before += dropped
    position.cursor -= dropped


@inlined
def quantise(u: float, bits: int) -> float:
    """Reduce the draw u to a word size: to one of the equally likely values k / (2^bits − 1), for k from 0."""
    if bits == FULL_PRECISION:
        return u
    largest_k = float((1 << bits) - 1)
    return min(np.floor(u * (largest_k + 1.0)), largest_k) / largest_k


@inlined
def quantise_lanes(u: Lanes, bits: int) -> Lanes:
    """Quantise four draws at once. To spare a division, the last bit may be rounded otherwise than by `quantise`."""
    if bits == FULL_PRECISION:
        return u
    largest_k = float((1 << bits) - 1)
    return simd.minimum(simd.floor(u * (largest_k + 1.0)), largest_k) * (1 / largest_k)


@inlined
def raw_threshold(p: float, bits: int) -> float:
    """Return the q for which `quantise(u, bits) < p` exactly when u < q. With it, raw draws need no quantising."""
    if bits == FULL_PRECISION:
        return p
    largest_k = float((1 << bits) - 1)
    k = np.floor(p * largest_k)
    values_below_p = k + (k / largest_k < p)  # All values before the k-th are below p, and perhaps that one too.
    return values_below_p / (largest_k + 1.0)


@inlined
def draw(stream: Stream, fill: Fill, bits: int) -> float:
    """Read the next draw, a number from 0 to 1 inclusive."""
    cursor = reserve_draws(stream, fill, 1)
    u = stream.block[np.uint64(cursor)]  # An unsigned index spares the test for a negative one.
    stream.position.cursor += 1
    return quantise(u, bits)


@inlined
def draw_lanes(stream: Stream, fill: Fill, bits: int, wanted: int) -> Lanes:
    """Read the next four draws as lanes. If fewer are `wanted`, the other lanes hold draws that stay unread."""
    cursor = reserve_draws(stream, fill, WIDTH)
    stream.position.cursor += min(wanted, WIDTH)
    return quantise_lanes(lanes(stream.block)[cursor], bits)


@inlined
def draw_index(stream: Stream, fill: Fill, bits: int, count: int) -> int:
    """Read the next draw as a whole number from 0 to count − 1."""
    return min(int(draw(stream, fill, bits) * count), count - 1)


@inlined
def draw_gaussians(stream: Stream, fill: Fill, bits: int, count: int, out: Floats) -> float:
    """Write `count` standard normal values to `out`. Return the sum of their squares, or −1 if the source is stuck.

    This is the polar method. Two draws make a point (a, b) in the square from −1 to 1, which is rejected unless
    t = a² + b² is below 1. The value is then ±a·√(−2 ln t / t), and a third draw gives its sign.

    Up to three zeros are written after the values, so `out` needs room for them.
    """
    block = stream.block
    pairs = stream.accepted_pairs  # `_accept_pairs` writes here where in the block each accepted pair begins
    squares = simd.broadcast(0.0)
    done = 0
    rejections = 0  # in a row, counted in whole windows
    while done < count:
        accepted = _accept_pairs(stream, fill, bits, count - done)
        rejections = 0 if accepted else rejections + _window_size(count - done) // 2
        if rejections >= MAX_REJECTIONS:
            return -1.0
        for i in in_lanes(accepted):
            a = _to_signed(simd.gather(block, pairs, i), bits)
            b = _to_signed(simd.gather(block[1:], pairs, i), bits)
            sign = simd.gather(block[2:], pairs, i) - 0.5  # No word size moves a draw across ½.
            t = simd.maximum(a * a + b * b, 1e-300)  # This makes t = 0 give the value 0.
            squared_factor = simd.keep_first(log(t) * (-2.0 / t), accepted - i)
            lanes(out)[done + i] = a * simd.copysign(simd.sqrt(squared_factor), sign)
            squares = multiply_add(a * a, squared_factor, squares)
        done += accepted
    return simd.sum_of_lanes(squares)


@inlined
def _to_signed(u: Lanes, bits: int) -> Lanes:
    """Quantise raw draws, and stretch them to lie from −1 to 1."""
    return multiply_add(quantise_lanes(u, bits), 2.0, -1.0)


@inlined
def _window_size(wanted: int) -> int:
    """Return how many draws to test at once for so many Gaussians. One takes about 3.5 draws on average."""
    return min(_MAX_WINDOW, 4 * wanted + 8)


@inlined
def _accept_pairs(stream: Stream, fill: Fill, bits: int, wanted: int) -> int:
    """Read one window of draws, until `wanted` pairs have fallen inside the unit circle. Return how many did.

    Their places in the block go into `stream.accepted_pairs`. A rejected pair uses up two draws, and an accepted one
    uses three, because of its sign.
    """
    block = stream.block
    window = _window_size(wanted)
    cursor = reserve_draws(stream, fill, _MAX_WINDOW + WIDTH)

    # Test every draw with its neighbour, whether a pair starts there or not. Bit i is for the draw at cursor + i.
    is_inside = 0
    for i in in_lanes(window):
        a = _to_signed(lanes(block)[cursor + i], bits)
        b = _to_signed(lanes(block)[cursor + i + 1], bits)
        is_inside |= (a * a + b * b < 1.0) << i
    is_inside |= -1 << window  # Set all bits past the window, so that the walk below stops there.

    # Jump from one accepted pair to the next. A branch on each test would be slower, since it cannot be predicted.
    accepted = 0
    end = cursor + window
    while accepted < wanted:
        rejected_draws = simd.lowest_bit(is_inside & _EVERY_OTHER_BIT)
        cursor += rejected_draws
        if cursor >= end:
            break
        stream.accepted_pairs[np.uint64(accepted)] = cursor
        accepted += 1
        cursor += 3
        is_inside = is_inside >> 3 >> rejected_draws
    stream.position.cursor = cursor
    return accepted


@inlined
def log(t: Lanes) -> Lanes:
    """Return ln t in each lane, for a positive, normal t. The relative error is within 1e-15.

    With t = m·2ᵉ, it is ln m + e·ln 2. The series for ln m is summed in two halves that do not wait for each other
    (Estrin's scheme).
    """
    c = _LOG_SERIES
    m = simd.mantissa(t)
    s = (m - 1.0) / (m + 1.0)
    s2 = s * s
    s4 = s2 * s2
    low_terms = multiply_add(s4, multiply_add(s2, c[3], c[2]), multiply_add(s2, c[1], c[0]))
    high_terms = multiply_add(s4, c[6], multiply_add(s2, c[5], c[4]))
    series = multiply_add(s4 * s4, high_terms, low_terms)
    return multiply_add(s, series, simd.exponent(t) * math.log(2.0))
