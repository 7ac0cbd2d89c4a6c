"""Real NumPy generators for an optimiser that is written in Python, which also count the draws that it takes.

`NumpyDraws` gives it NumPy's own randomness, and `StreamDraws` gives it one of our streams. Both have the same four
members: `generator`, `count`, `is_stuck` and `reset_patience`.
"""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numpy import uint64
from numpy.random import Generator, SeedSequence

from swarmlens.jit.addresses import make_c_caller, make_pointer_cast
from swarmlens.jit.compiling import compile_callback, inlined
from swarmlens.randomness import RandomSource, pcg
from swarmlens.randomness.stream import FILL_SIGNATURE, Stream, draws_read

_MAX_PLAUSIBLE_DRAWS = 2**48  # no run lasts long enough to take so many

# NumPy hands its callbacks a single pointer, so all that they need lies in one array of words, called `shared`. It
# begins with the four words of a spare PCG64. These are the places after those.
_FILL_ADDRESS = 4  # of the source's compiled `fill`
_STATE_ADDRESS = 5  # this and the next three are the addresses of the stream's fields
_TABLE_ADDRESS = 6
_BLOCK_ADDRESS = 7
_POSITION_ADDRESS = 8
_BLOCK_SIZE = 9
_BITS = 10  # the word size of a draw
_PATIENCE_LEFT = 11  # the draws that may still be taken before it counts as stuck
_IS_STUCK = 12
_SHARED_SIZE = 13
# The two fields of a stream's position, when it is read as an array.
_CURSOR = 0
_DRAWS_BEFORE = 1

_call_fill = make_c_caller(FILL_SIGNATURE)
_words_at = make_pointer_cast(types.uint64)
_doubles_at = make_pointer_cast(types.float64)
_integers_at = make_pointer_cast(types.int64)


class NumpyDraws:
    """NumPy's `default_rng` itself, at its full speed."""

    is_stuck = False

    def __init__(self, seed: SeedSequence) -> None:
        self.generator = np.random.default_rng(seed)
        self._first_state = self.generator.bit_generator.state["state"]

    def reset_patience(self) -> None:
        """Do nothing, since this generator cannot get stuck."""

    @property
    def count(self) -> int:
        """The 64-bit words drawn so far. It is 0 if the optimiser has set the generator to some other state."""
        steps = pcg.steps_between(self._first_state, self.generator.bit_generator.state["state"])
        return steps if steps < _MAX_PLAUSIBLE_DRAWS else 0


class StreamDraws:
    """A NumPy generator that takes its randomness from one of our streams, at a word size of `bits`.

    Each word that NumPy asks for is one draw, as its binary expansion: k/(2ⁿ − 1) is the n bits of k, repeated.

    With few different numbers, a loop that draws until it has new ones may never end, and a callback cannot raise an
    exception. So after `patience` draws without a call of `reset_patience`, the generator is *stuck*. From then on it
    gives good numbers, to let the loop out, and the caller should end the run.
    """

    def __init__(self, source: RandomSource, stream: Stream, bits: int, patience: int) -> None:
        from randomgen import UserBitGenerator  # imported only here, since it is slow to load

        self._stream = stream
        self._draws_at_start = draws_read(stream)
        self._patience = patience

        shared = np.zeros(_SHARED_SIZE, uint64)
        shared[: pcg.STATE_SIZE] = pcg.new_state(0)
        shared[_FILL_ADDRESS] = source.compiled_fill.address
        shared[_STATE_ADDRESS] = stream.state.ctypes.data
        shared[_TABLE_ADDRESS] = stream.table.ctypes.data
        shared[_BLOCK_ADDRESS] = stream.block.ctypes.data
        shared[_POSITION_ADDRESS] = stream.position.base.ctypes.data
        shared[_BLOCK_SIZE] = len(stream.block)
        shared[_BITS] = bits
        shared[_PATIENCE_LEFT] = patience
        self._shared = shared

        shared_type = types.CPointer(types.uint64)
        next_64 = compile_callback(_next_64, types.uint64(shared_type))
        bit_generator = UserBitGenerator.from_cfunc(
            next_raw=next_64,
            next_64=next_64,
            next_32=compile_callback(_next_32, types.uint32(shared_type)),
            next_double=compile_callback(_next_double, types.float64(shared_type)),
            state=ctypes.c_void_p(shared.ctypes.data),
            state_getter=self._get_state,
        )
        self.generator = _Unspawnable(bit_generator)

    def _get_state(self) -> dict[str, int]:
        """Return what NumPy shows as the state. By holding this method, NumPy also keeps the shared memory alive."""
        return {"draws": self.count}

    def reset_patience(self) -> None:
        """Allow another `patience` draws. Call this whenever the optimiser shows progress, as by an evaluation."""
        self._shared[_PATIENCE_LEFT] = self._patience

    @property
    def is_stuck(self) -> bool:
        """Whether its patience has run out at any time."""
        return bool(self._shared[_IS_STUCK])

    @property
    def count(self) -> int:
        """The draws that this generator has taken from the stream."""
        return draws_read(self._stream) - self._draws_at_start


class _Unspawnable(Generator):
    """A generator whose children are itself, because all of a run's randomness must come from the one stream."""

    def spawn(self, n_children: int) -> list[Generator]:
        return [self] * n_children


# The three callbacks of a NumPy bit generator. Each takes one draw.


def _next_64(shared: Any) -> uint64:
    return _next_word(shared)


def _next_32(shared: Any) -> Any:
    return np.uint32(_next_word(shared) >> uint64(32))


def _next_double(shared: Any) -> float:
    return float(np.int64(_next_word(shared) >> uint64(11)) * 2.0**-53)  # the top 53 bits, as a fraction


@inlined
def _next_word(shared: Any) -> uint64:
    """Take the stream's next draw, and return the first 64 bits of its binary expansion."""
    if shared[_IS_STUCK] or not shared[_PATIENCE_LEFT]:
        shared[_IS_STUCK] = 1
        return pcg.step(shared)  # a good number from the spare PCG64, to let the optimiser's loop out
    shared[_PATIENCE_LEFT] -= uint64(1)

    block_size = np.int64(shared[_BLOCK_SIZE])
    bits = shared[_BITS]
    block = _doubles_at(shared[_BLOCK_ADDRESS])
    position = _integers_at(shared[_POSITION_ADDRESS])
    if position[_CURSOR] == block_size:
        state = _words_at(shared[_STATE_ADDRESS])
        table = _words_at(shared[_TABLE_ADDRESS])
        _call_fill(shared[_FILL_ADDRESS], (state, table, block, block_size))
        position[_CURSOR] = 0
        position[_DRAWS_BEFORE] += block_size

    levels = uint64(1) << bits  # The draw is reduced to a whole number k below this.
    k = min(uint64(block[position[_CURSOR]] * levels), levels - uint64(1))
    position[_CURSOR] += 1

    word = k << (uint64(64) - bits)
    while bits < 64:  # Each pass doubles the number of copies of k.
        word |= word >> bits
        bits += bits
    return word
