"""Files of random bits."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from swarmlens.arrays import Words
from swarmlens.errors import InputError, quoted
from swarmlens.files import decode, read_bytes

MAX_BYTES = 64 * 2**20
FORMATS = "A text file of 0s and 1s."
MIN_BITS = 32  # one draw at the widest


@dataclass(frozen=True)
class Bits:
    sha256: str  # of the bits written as 0s and 1s, with nothing between: the same however they were saved
    count: int
    ones: int
    words: Words = field(repr=False, compare=False)  # 64 bits each, lowest first, and one spare word

    @property
    def summary(self) -> str:
        return f"{self.count:,} bits, of which {100 * self.ones / self.count:.2f} % are ones."


def load_bits(path: str | Path) -> Bits:
    return parse_bits(read_bytes(path, "bit file", MAX_BYTES))


def parse_bits(content: bytes) -> Bits:
    """Text of 0s and 1s. White space, commas, semicolons and quotes between them are passed over."""
    if len(content) > MAX_BYTES:
        raise InputError(f"The bit file is larger than the limit of {MAX_BYTES >> 20} MB.")
    text = decode(content, "bit file")
    if stray := re.search(r'[^01\s,;"]', text):
        line = text.count("\n", 0, stray.start()) + 1
        raise InputError(f"The bit file may hold only 0s and 1s, but line {line} has {quoted(stray[0])}.")
    codes = np.frombuffer(text.encode("ascii", "ignore"), np.uint8)
    return _pack(codes[(codes == ord("0")) | (codes == ord("1"))] - ord("0"))


def _pack(bits: np.typing.NDArray[np.uint8]) -> Bits:
    count, ones = len(bits), int(np.count_nonzero(bits))
    if count == 0:
        raise InputError("The bit file is empty.")
    if ones in (0, count):
        raise InputError(f"The bit file holds only {'ones' if ones else 'zeros'}, so it has no randomness to give.")
    if count < MIN_BITS:
        raise InputError(f"The bit file holds only {count} bits, and needs at least {MIN_BITS}.")
    packed = np.packbits(bits, bitorder="little")
    words = np.pad(packed, (0, 8 + -len(packed) % 8)).view("<u8")
    return Bits(hashlib.sha256((bits + ord("0")).data).hexdigest(), count, ones, words)
