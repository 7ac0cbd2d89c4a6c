"""The generators. To add one, write its module and give it an entry in GENERATORS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import callback
from swarmlens.jit.simd import WORDS
from swarmlens.randomness import c_rand, kiss, lists, mersenne, pcg, q
from swarmlens.randomness.bits import Bits
from swarmlens.randomness.stream import BLOCK, FILL, Fill, Stream, new_stream


@dataclass(frozen=True)
class Source:
    """Where draws come from, with everything fixed but the seed."""

    fill: Fill
    from_seed: Callable[[int], Words]  # the state of a chained stream
    from_sequence: Callable[[SeedSequence], Words]  # the state of an independent run
    bits: int  # in one draw
    cycle: int | None = None  # draws before it repeats, if a study can get that far
    discard: int = 10_000  # draws that a chained stream skips
    table: Words = field(default_factory=lambda: np.zeros(1, np.uint64))

    @property
    def compiled(self) -> Any:
        return callback(self.fill, FILL)

    def independent(self, seed: int, number: int, block: int = BLOCK) -> Stream:
        """The stream of run `number`, counted from 1."""
        return new_stream(self.from_sequence(SeedSequence(seed, spawn_key=(number,))), self.table, block)

    def chained(self, seed: int, block: int = BLOCK) -> Stream:
        """The one stream that all runs of a chain read, in turn."""
        stream = new_stream(self.from_seed(seed), self.table, block)
        self.take(stream, self.discard)
        return stream

    def take(self, stream: Stream, count: int) -> np.typing.NDArray[np.float64]:
        """The next raw draws of a stream that no kernel has read yet. It moves on to the next multiple of 8."""
        out = np.empty(-(-count // WORDS) * WORDS)
        fill = callback(self.fill, FILL).ctypes
        pointers = [a.ctypes.data_as(t) for a, t in zip((stream.state, self.table, out), fill.argtypes, strict=False)]
        fill(*pointers, len(out))
        return out[:count]


@dataclass(frozen=True)
class Generator:
    label: str
    source: Source | None  # None where the recipe says more about it
    seed_bits: int = 64  # how much of the seed a chained stream can take


GENERATORS = {
    "kiss": Generator("KISS", Source(kiss.fill, kiss.from_seed, kiss.from_sequence, 32), seed_bits=32),
    "c": Generator("C rand()", Source(c_rand.fill, c_rand.from_seed, c_rand.from_sequence, 15, 2**31), seed_bits=32),
    "mt": Generator("Mersenne Twister", Source(mersenne.fill, mersenne.from_seed, mersenne.from_sequence, 53)),
    "pcg64": Generator("PCG64", Source(pcg.fill, pcg.start, pcg.start, 53)),
    "q": Generator("Q", None),
    "list": Generator("List", None),
}


def list_source(numbers: Sequence[float] | None, length: int) -> Source:
    """Without `numbers`, each run draws a list of its own."""

    def start(seed: int | SeedSequence) -> Words:
        return lists.start(numbers or lists.drawn(length, seed))

    return Source(lists.fill, start, start, 53, discard=0)


def q_source(width: int, bits: Bits | None) -> Source:
    if bits is None:
        start = partial(q.start_simulated, width)
        return Source(q.fill_simulated, start, start, width, discard=0)
    start = partial(q.start_file, width, bits.count)
    return Source(q.fill_from_file, start, start, width, cycle=bits.count // width, discard=0, table=bits.words)
