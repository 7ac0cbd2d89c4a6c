"""The generators. To add one, write its module and give it an entry in GENERATORS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import compile_callback
from swarmlens.jit.simd import WORDS
from swarmlens.randomness import c_rand, kiss, lists, mersenne, pcg, q
from swarmlens.randomness.bit_files import BitFile
from swarmlens.randomness.stream import BLOCK_SIZE, FILL_SIGNATURE, Fill, Stream, new_stream


@dataclass(frozen=True)
class RandomSource:
    """Where draws come from, with everything fixed but the seed."""

    fill: Fill
    from_seed: Callable[[int], Words]  # the state of a chained stream
    from_sequence: Callable[[SeedSequence], Words]  # the state of an independent run
    bits: int  # in one draw
    cycle: int | None = None  # draws before it repeats, if a study can get that far
    discard: int = 10_000  # draws that a chained stream skips
    table: Words = field(default_factory=lambda: np.zeros(1, np.uint64))

    @property
    def compiled_fill(self) -> Any:
        return compile_callback(self.fill, FILL_SIGNATURE)

    def independent_stream(self, seed: int, number: int, block: int = BLOCK_SIZE) -> Stream:
        """The stream of run `number`, counted from 1."""
        return new_stream(self.from_sequence(SeedSequence(seed, spawn_key=(number,))), self.table, block)

    def chained_stream(self, seed: int, block: int = BLOCK_SIZE) -> Stream:
        """The one stream that all runs of a chain read, in turn."""
        stream = new_stream(self.from_seed(seed), self.table, block)
        self.take_draws(stream, self.discard)
        return stream

    def take_draws(self, stream: Stream, count: int) -> np.typing.NDArray[np.float64]:
        """The next raw draws of a stream that no kernel has read yet. It moves on to the next multiple of 8."""
        out = np.empty(-(-count // WORDS) * WORDS)
        fill = compile_callback(self.fill, FILL_SIGNATURE).ctypes
        pointers = [a.ctypes.data_as(t) for a, t in zip((stream.state, self.table, out), fill.argtypes, strict=False)]
        fill(*pointers, len(out))
        return out[:count]


@dataclass(frozen=True)
class Generator:
    label: str
    source: RandomSource | None  # None where the recipe says more about it
    seed_bits: int = 64  # how much of the seed a chained stream can take


GENERATORS = {
    "kiss": Generator("KISS", RandomSource(kiss.fill, kiss.from_seed, kiss.from_sequence, 32), seed_bits=32),
    "c": Generator(
        "C rand()", RandomSource(c_rand.fill, c_rand.from_seed, c_rand.from_sequence, 15, 2**31), seed_bits=32
    ),
    "mt": Generator("Mersenne Twister", RandomSource(mersenne.fill, mersenne.from_seed, mersenne.from_sequence, 53)),
    "pcg64": Generator("PCG64", RandomSource(pcg.fill, pcg.start, pcg.start, 53)),
    "q": Generator("Q", None),
    "list": Generator("List", None),
}


def list_source(numbers: Sequence[float] | None, length: int) -> RandomSource:
    """Without `numbers`, each run draws a list of its own."""

    def start(seed: int | SeedSequence) -> Words:
        return lists.start(numbers or lists.drawn(length, seed))

    return RandomSource(lists.fill, start, start, 53, discard=0)


def q_source(width: int, bits: BitFile | None) -> RandomSource:
    if bits is None:
        start = partial(q.start_simulated, width)
        return RandomSource(q.fill_simulated, start, start, width, discard=0)
    start = partial(q.start_file, width, bits.count)
    return RandomSource(q.fill_from_file, start, start, width, cycle=bits.count // width, discard=0, table=bits.words)
