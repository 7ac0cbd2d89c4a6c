"""Files of random bits."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Words
from swarmlens.base.errors import InputError, quote_value
from swarmlens.base.files import decode_text, read_bytes

BIT_FILE_FORMATS = "Raw bytes, text of 0s and 1s, hexadecimal text, or saved replies of the ANU generator (JSON)."
MAX_BYTES = 16 * 2**20
MIN_BITS = 32  # one draw at the widest
_BETWEEN = re.compile(r'[\s,;":]+')
_REPLY_BITS = {"uint8": 8, "uint16": 16}
Digits = NDArray[np.uint8]


@dataclass(frozen=True)
class BitFile:
    sha256: str  # of the bits written as 0s and 1s, with nothing between: the same however they were saved
    count: int
    ones: int
    words: Words = field(repr=False, compare=False)  # 64 bits each, lowest first, and one spare word
    form: str = field(default="stored bits", compare=False)

    @property
    def summary(self) -> str:
        return f"Read as {self.form}: {self.count:,} bits, of which {100 * self.ones / self.count:.2f} % are ones."

    @property
    def warning(self) -> str | None:
        """A fair source is four standard errors off in one file of 16,000."""
        if abs(self.ones - self.count / 2) <= 4 * self.count**0.5 / 2:
            return None
        return (
            f"The bit file is skewed: {100 * self.ones / self.count:.2f} % of its bits are ones, where a fair "
            "source gives 50 %."
        )

    @classmethod
    def from_digits(cls, bits: Digits, form: str = "stored bits") -> "BitFile":
        count, ones = len(bits), int(np.count_nonzero(bits))
        if count == 0:
            raise InputError("The bit file is empty.")
        if ones in (0, count):
            raise InputError(f"The bit file holds only {'ones' if ones else 'zeros'}, so it has no randomness to give.")
        if count < MIN_BITS:
            raise InputError(f"The bit file holds only {count} bits, and needs at least {MIN_BITS}.")
        packed = np.packbits(bits, bitorder="little")
        words = np.pad(packed, (0, 8 + -len(packed) % 8)).view("<u8")
        return cls(hashlib.sha256((bits + ord("0")).data).hexdigest(), count, ones, words, form)


def load_bit_file(path: str | Path) -> BitFile:
    return parse_bit_file(read_bytes(path, "bit file", MAX_BYTES))


def parse_bit_file(content: bytes) -> BitFile:
    """Bytes and hexadecimal digits give their highest bit first. Text is never taken for raw bytes."""
    if len(content) > MAX_BYTES:
        raise InputError(f"The bit file is larger than the limit of {MAX_BYTES >> 20} MB.")
    text = _as_text(content)
    if text is None:
        return BitFile.from_digits(np.unpackbits(np.frombuffer(content, np.uint8)), "raw bytes")
    if text.lstrip().startswith(("{", "[")):
        return BitFile.from_digits(
            np.concatenate([*_replies(text), np.zeros(0, np.uint8)]), "replies of the ANU generator"
        )
    digits = _BETWEEN.sub("", re.sub(r"\b0[xX]", "", text))
    if stray := re.search("[^0-9a-fA-F]", digits):
        line = text.count("\n", 0, text.find(stray[0])) + 1
        raise InputError(f"The bit file is neither 0s and 1s nor hexadecimal: line {line} has {quote_value(stray[0])}.")
    others = len(digits) - digits.count("0") - digits.count("1")
    if not others:
        return BitFile.from_digits(np.frombuffer(digits.encode(), np.uint8) - ord("0"), "0s and 1s")
    if others < len(digits) / 10:
        raise InputError(f"The bit file is mostly 0s and 1s, but also has {quote_value(digits.lstrip('01')[0])}.")
    if digits.isdigit():
        raise InputError(
            "The bit file holds decimal numbers, whose width is not known: save them as bits or in hexadecimal."
        )
    return BitFile.from_digits(_from_hex(digits), "hexadecimal")


def _as_text(content: bytes) -> str | None:
    try:
        text = decode_text(content, "bit file")
    except InputError:
        return None
    head = text[:4_096].lstrip("\ufeff")
    plain = sum(" " <= sign <= "~" or sign.isspace() for sign in head)
    return text if plain >= 0.9 * len(head) else None


def _from_hex(digits: str) -> Digits:
    return np.unpackbits(np.frombuffer(bytes.fromhex(digits + "0" * (len(digits) % 2)), np.uint8))[: 4 * len(digits)]


def _replies(text: str) -> Iterator[Digits]:
    """One reply, a list of them, or one after another. A reply that reports a failure holds no bits."""
    decoder, at = json.JSONDecoder(), 0
    while start := re.compile(r"[^\s,]").search(text, at):
        try:
            found, at = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise InputError("The bit file starts like JSON, but is not valid JSON.") from None
        for reply in found if isinstance(found, list) else [found]:
            if not (isinstance(reply, dict) and reply.get("success") is False):
                yield _reply(reply)


def _reply(reply: object) -> Digits:
    if not (isinstance(reply, dict) and isinstance(data := reply.get("data"), list)):
        raise InputError('The bit file is JSON, but not replies of the ANU generator, which have "type" and "data".')
    if all(isinstance(item, str) and re.fullmatch("[0-9a-fA-F]+", item) for item in data):
        return _from_hex("".join(data))
    width = _REPLY_BITS.get(str(reply.get("type")).lower(), 0)
    if not (width and all(type(item) is int and 0 <= item < 2**width for item in data)):
        raise InputError(
            f"A reply in the bit file has data that do not fit its type, {quote_value(reply.get('type'))}."
        )
    return np.unpackbits(np.array(data, f">u{width // 8}").view(np.uint8))
