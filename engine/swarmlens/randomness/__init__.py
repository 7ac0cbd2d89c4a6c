"""The random number generators that runs draw from.

A *draw* is one number from 0 to 1. A `RandomSource` makes streams of draws from a seed, in one of two ways:

- *Independent*: each run has a stream of its own, which follows from the seed and the run's number.
- *Chained*: all runs read one stream, each from where the run before it stopped, as in Clerc's C program.

To add a generator, write a module with `fill`, `from_seed` and `from_sequence`, as in `c_rand.py`, and give it an
entry in GENERATORS. `stream.py` says what `fill` has to do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Floats, Words
from swarmlens.jit.compiling import compile_callback
from swarmlens.randomness import c_rand, kiss, lists, mersenne, pcg, q
from swarmlens.randomness.bit_files import BitFile
from swarmlens.randomness.stream import BLOCK_SIZE, FILL_MULTIPLE, FILL_SIGNATURE, Fill, Stream, new_stream

_DOUBLE_BITS = 53  # the most that a draw can hold


@dataclass(frozen=True)
class RandomSource:
    """A generator with everything fixed but the seed."""

    fill: Fill  # writes the next draws, and advances the state
    from_seed: Callable[[int], Words]  # makes the first state of a chained stream
    from_sequence: Callable[[SeedSequence], Words]  # makes the first state of an independent run
    bits: int  # in one draw
    cycle: int | None = None  # the draws before it repeats, or None if no study can get that far
    discard: int = 10_000  # the draws that a chained stream skips at its start
    table: Words = field(default_factory=lambda: np.zeros(1, np.uint64))  # what `fill` only reads, such as a bit file

    @property
    def compiled_fill(self) -> Any:
        """`fill` as a compiled callback, which is the form that kernels take."""
        return compile_callback(self.fill, FILL_SIGNATURE)

    def independent_stream(self, seed: int, number: int, block_size: int = BLOCK_SIZE) -> Stream:
        """Return the stream of the run with this number, counted from 1."""
        state = self.from_sequence(SeedSequence(seed, spawn_key=(number,)))
        return new_stream(state, self.table, block_size)

    def chained_stream(self, seed: int, block_size: int = BLOCK_SIZE) -> Stream:
        """Return the one stream that all runs of a chain read in turn."""
        stream = new_stream(self.from_seed(seed), self.table, block_size)
        self.take_draws(stream, self.discard)
        return stream

    def take_draws(self, stream: Stream, count: int) -> Floats:
        """Return the next `count` draws of a stream, at full precision. No kernel may have read the stream yet.

        Generators work in multiples of 8 draws, so the stream may move on by up to 7 more.
        """
        spare_draws = -count % FILL_MULTIPLE  # as many as round the count up to a multiple
        draws = np.empty(count + spare_draws)
        fill = self.compiled_fill.ctypes  # the form that Python can call
        word_pointer, _, float_pointer, _ = fill.argtypes
        fill(
            stream.state.ctypes.data_as(word_pointer),
            self.table.ctypes.data_as(word_pointer),
            draws.ctypes.data_as(float_pointer),
            len(draws),
        )
        return draws[:count]


@dataclass(frozen=True)
class Generator:
    """A generator as users choose it."""

    label: str
    source: RandomSource | None  # None if it depends on more settings; `q_source` or `list_source` then makes it
    seed_bits: int = 64  # how much of the seed a chained stream can take


GENERATORS = {
    "kiss": Generator("KISS", RandomSource(kiss.fill, kiss.from_seed, kiss.from_sequence, bits=32), seed_bits=32),
    "c": Generator(
        "C rand()",
        RandomSource(c_rand.fill, c_rand.from_seed, c_rand.from_sequence, bits=15, cycle=2**31),
        seed_bits=32,
    ),
    "mt": Generator(
        "Mersenne Twister", RandomSource(mersenne.fill, mersenne.from_seed, mersenne.from_sequence, bits=_DOUBLE_BITS)
    ),
    "pcg64": Generator("PCG64", RandomSource(pcg.fill, pcg.new_state, pcg.new_state, bits=_DOUBLE_BITS)),
    "q": Generator("Q", source=None),
    "list": Generator("List", source=None),
}


def list_source(numbers: Sequence[float] | None, length: int) -> RandomSource:
    """Return a source that repeats these numbers. Without any, each stream draws a list of `length` from its seed."""

    def new_state(seed: int | SeedSequence) -> Words:
        """Return the first state of a stream, whether it is chained or independent."""
        return lists.new_state(numbers or lists.draw_list(length, seed))

    return RandomSource(lists.fill, new_state, new_state, bits=_DOUBLE_BITS, discard=0)


def q_source(width: int, bit_file: BitFile | None) -> RandomSource:
    """Return Clerc's Q, which makes each draw from `width` bits of the file. Without a file, the bits are simulated."""
    if bit_file is None:
        new_state = partial(q.new_simulated_state, width)
        return RandomSource(q.fill_simulated, new_state, new_state, bits=width, discard=0)
    new_state = partial(q.new_file_state, width, bit_file.count)
    cycle = bit_file.count // width
    return RandomSource(
        q.fill_from_file, new_state, new_state, bits=width, cycle=cycle, discard=0, table=bit_file.words
    )
