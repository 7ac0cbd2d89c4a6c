"""Real NumPy generators for an optimiser written in Python, which count their draws."""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numpy import uint64
from numpy.random import Generator, SeedSequence

from swarmlens.jit.addresses import make_c_caller, pointer_to
from swarmlens.jit.compiling import compile_callback, inlined
from swarmlens.randomness import RandomSource, pcg
from swarmlens.randomness.stream import FILL_SIGNATURE, Stream, draws_read

# Places in the array that the callbacks are given. It begins with the state of a spare PCG64.
_FILL, _STATE, _TABLE, _BLOCK, _SIZE, _AT, _BITS, _LEFT, _STUCK = range(4, 13)
_fill = make_c_caller(FILL_SIGNATURE)
_words, _doubles, _counts = map(pointer_to, (types.uint64, types.float64, types.int64))


class NumpyDraws:
    """`default_rng` itself."""

    is_stuck = False

    def __init__(self, seed: SeedSequence) -> None:
        self.generator = np.random.default_rng(seed)
        self._start = self.generator.bit_generator.state["state"]

    def reset_patience(self) -> None:
        """It cannot get stuck."""

    @property
    def count(self) -> int:
        """0 if the optimiser has put the generator somewhere else."""
        steps = pcg.distance(self._start, self.generator.bit_generator.state["state"])
        return steps if steps < 2**48 else 0


class StreamDraws:
    """Each 64-bit word is one draw of a stream, as its binary expansion: k/(2ⁿ − 1) is the n bits of k, repeated.

    With few different numbers, a loop that draws until it has new ones may never end, and a callback cannot raise. So
    after `patience` draws without a `renew`, it is `stuck`, and gives good numbers to let the loop out.
    """

    def __init__(self, source: RandomSource, stream: Stream, bits: int, patience: int) -> None:
        from randomgen import UserBitGenerator  # only here, since it is slow to load

        self._stream, self._before, self._patience = stream, draws_read(stream), patience
        addresses = [each.ctypes.data for each in (stream.state, stream.table, stream.block)]
        more = [
            source.compiled_fill.address,
            *addresses,
            len(stream.block),
            stream.position.base.ctypes.data,
            bits,
            patience,
            0,
        ]
        self._shared = np.concatenate([pcg.start(0), np.array(more, uint64)])
        word, half, double = (
            compile_callback(function, result(types.CPointer(types.uint64)))
            for function, result in ((_next_64, types.uint64), (_next_32, types.uint32), (_next_double, types.float64))
        )
        state = ctypes.c_void_p(self._shared.ctypes.data)
        bit_generator = UserBitGenerator.from_cfunc(word, word, half, double, state, state_getter=self._state)
        self.generator = _Unspawnable(bit_generator)

    def _state(self) -> dict[str, int]:
        """Being the generator's, this method also keeps alive what its callbacks read."""
        return {"draws": self.count}

    def reset_patience(self) -> None:
        self._shared[_LEFT] = self._patience

    @property
    def is_stuck(self) -> bool:
        return bool(self._shared[_STUCK])

    @property
    def count(self) -> int:
        return draws_read(self._stream) - self._before


class _Unspawnable(Generator):
    def spawn(self, n_children: int) -> list[Generator]:
        """All randomness must come from the one stream, so its children read that too."""
        return [self] * n_children


def _next_64(shared: Any) -> uint64:
    return _word(shared)


def _next_32(shared: Any) -> Any:
    return np.uint32(_word(shared) >> uint64(32))


def _next_double(shared: Any) -> float:
    return float(np.int64(_word(shared) >> uint64(11)) * 2.0**-53)


@inlined
def _word(shared: Any) -> uint64:
    if shared[_STUCK] or not shared[_LEFT]:
        shared[_STUCK] = 1
        return pcg.step(shared)
    shared[_LEFT] -= uint64(1)
    size, bits = np.int64(shared[_SIZE]), shared[_BITS]
    block, at = _doubles(shared[_BLOCK]), _counts(shared[_AT])  # the cursor, and the draws before the block
    if at[0] == size:
        _fill(shared[_FILL], (_words(shared[_STATE]), _words(shared[_TABLE]), block, size))
        at[0], at[1] = 0, at[1] + size
    count = uint64(1) << bits
    word = min(uint64(block[at[0]] * count), count - uint64(1)) << (uint64(64) - bits)
    at[0] += 1
    while bits < 64:
        word, bits = word | word >> bits, bits + bits
    return word
