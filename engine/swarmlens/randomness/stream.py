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

from swarmlens.arrays import Floats, Record, Words, record
from swarmlens.compiling import inlined, inlined_fused

FULL = 0  # the word size that leaves draws as they are
MAX_REJECTIONS = 10_000  # in a row; after that the source counts as stuck
BLOCK = 2048

Fill = Callable[[Any, Any, Any, int], None]
FILL = types.void(types.CPointer(types.uint64), types.CPointer(types.uint64), types.CPointer(types.float64), types.intp)
"""fill(state, table, out, count) writes the next `count` draws, each in [0, 1]."""

_STALE = -1
_PLACE = np.dtype([("cursor", "i8"), ("before", "i8"), ("prepared", "i8")])


class Stream(NamedTuple):
    state: Words  # the generator's own
    table: Words  # what the generator only reads, such as a file's bits; shared between runs
    block: Floats  # raw draws
    signed: Floats  # 2u − 1 for each draw, at the word size `at.prepared`
    inside: NDArray[np.uint8]  # 1 where this draw and the next fall inside the unit circle
    at: Record  # cursor: the next draw; before: draws read in earlier blocks


def new_stream(state: Words, table: Words, size: int = BLOCK) -> Stream:
    """A stream with an empty block, of which nothing has been read."""
    at = record(_PLACE, cursor=size, before=-size, prepared=_STALE)
    return Stream(state, table, np.empty(size), np.empty(size), np.empty(size, np.uint8), at)


def draws_read(stream: Stream) -> int:
    return int(stream.at["before"] + stream.at["cursor"])


@inlined
def refill(stream: Stream, fill: Fill) -> None:
    block, at = stream.block, stream.at
    tail = len(block) - at.cursor
    for i in range(tail):
        block[i] = block[at.cursor + i]
    fill(stream.state.ctypes, stream.table.ctypes, block[tail:].ctypes, at.cursor)
    at.before += at.cursor
    at.cursor = 0
    at.prepared = _STALE


@inlined
def coarse(u: float, bits: int) -> float:
    """The draw u as a machine with `bits`-bit words would have it."""
    if bits == FULL:
        return u
    top = float((1 << bits) - 1)
    return min(np.floor(u * (top + 1.0)), top) / top


@inlined
def draw(stream: Stream, fill: Fill, bits: int) -> float:
    if stream.at.cursor == len(stream.block):
        refill(stream, fill)
    u = stream.block[np.uint64(stream.at.cursor)]
    stream.at.cursor += 1
    return coarse(u, bits)


@inlined
def uniforms(stream: Stream, fill: Fill, bits: int, count: int, out: Floats) -> None:
    first = stream.at.cursor
    if first + count <= len(stream.block):  # in one go, which vectorises
        stream.at.cursor += count
        for i in range(count):
            out[i] = coarse(stream.block[np.uint64(first + i)], bits)
    else:
        for i in range(count):
            out[i] = draw(stream, fill, bits)


@inlined
def raw_threshold(p: float, bits: int) -> float:
    """The q for which coarse(u, bits) < p exactly when u < q."""
    if bits == FULL:
        return p
    top = float((1 << bits) - 1)
    below = np.floor(p * top)  # words 0 .. below − 1 pass, and perhaps one more
    return (below + (below / top < p)) / (top + 1.0)


@inlined
def gaussians(stream: Stream, fill: Fill, bits: int, count: int, out: Floats, squares: Floats) -> bool:
    """`count` Gaussians by the polar method, with one more draw for each sign. False if the source is stuck.

    `squares` is scratch space; both arrays may be longer than `count`, to a whole number of vectors.
    """
    at, signed, inside = stream.at, stream.signed, stream.inside
    last = len(signed) - 3
    found = rejected = 0
    while found < count and rejected < MAX_REJECTIONS:
        if at.cursor > last:
            refill(stream, fill)
        if at.prepared != bits:
            _prepare(stream, bits)
        i = at.cursor
        # A rejected pair is written too, then overwritten: cheaper than a branch that cannot be predicted.
        while found < count and rejected < MAX_REJECTIONS and i <= last:
            a, b, sign = signed[np.uint64(i)], signed[np.uint64(i + 1)], signed[np.uint64(i + 2)]
            out[np.uint64(found)] = a * math.copysign(1.0, sign)
            squares[np.uint64(found)] = a * a + b * b
            accepted = int(inside[np.uint64(i)])
            found += accepted
            rejected = (rejected + 1) & (accepted - 1)
            i += 2 + accepted
        at.cursor = i
    for d in range(len(out)):
        t = squares[d]
        out[d] *= math.sqrt(-2.0 * log(t) / t) if t > 0.0 else 0.0
    return found == count


@inlined
def _prepare(stream: Stream, bits: int) -> None:
    """The polar method's accept test for the whole block at once, which vectorises."""
    block, signed, inside = stream.block, stream.signed, stream.inside
    for i in range(len(block)):
        signed[i] = 2.0 * coarse(block[i], bits) - 1.0
    for i in range(len(block) - 1):
        inside[i] = signed[i] * signed[i] + signed[i + 1] * signed[i + 1] < 1.0
    stream.at.prepared = bits


_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LN2 = math.log(2.0)


@inlined_fused
def log(t: float) -> float:
    """ln t for a positive, normal t, within 1e-15 relative. Unlike the C library's, it vectorises."""
    pattern = np.float64(t).view(np.int64)
    exponent = (pattern - _SQRT_HALF_BITS) >> 52
    m = np.int64(pattern - (exponent << 52)).view(np.float64)  # t = m·2^exponent, with √½ ≤ m < √2
    s = (m - 1.0) / (m + 1.0)  # ln m = 2(s + s³/3 + s⁵/5 + ...)
    z = s * s
    z2 = z * z
    even = 2 + z2 * (2 / 5 + z2 * (2 / 9 + z2 * (2 / 13 + z2 * (2 / 17))))
    odd = 2 / 3 + z2 * (2 / 7 + z2 * (2 / 11 + z2 * (2 / 15 + z2 * (2 / 19))))
    return float(np.int32(exponent)) * _LN2 + s * (even + z * odd)  # type: ignore[return-value,unused-ignore]
