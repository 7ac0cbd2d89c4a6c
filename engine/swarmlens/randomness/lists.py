"""A short list of numbers as the only randomness, read round and round from its first."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import SeedSequence

from swarmlens.arrays import Floats, Words
from swarmlens.errors import InputError
from swarmlens.files import decode

POSITION, LENGTH, FIRST = range(3)  # places in the state; the numbers follow


def parse_list(content: bytes) -> list[str]:
    """The numbers in a file, as text: a row, a column under a title, or a JSON list, with points or decimal commas."""
    text = decode(content, "list").strip()
    title, _, rest = text.partition("\n")
    if re.search("[^eE\\W\\d]", title) and rest:
        text = rest
    if "." not in text:
        text = re.sub(r"(?<![\d,])([01]),(\d+)(?![\d,])", r"\1.\2", text)
    if not (numbers := re.findall(r'[^\s,;"\[\]]+', text)):
        raise InputError("The list is empty.")
    return numbers


def drawn(length: int, sequence: int | SeedSequence) -> Floats:
    return np.random.Generator(np.random.PCG64(sequence)).random(length)


def start(numbers: Sequence[float] | Floats) -> Words:
    return np.concatenate([np.array([0, len(numbers)], np.uint64), np.array(numbers, float).view(np.uint64)])


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    position, length = np.int64(state[POSITION]), np.int64(state[LENGTH])
    for i in range(count):
        out[i] = np.uint64(state[FIRST + position]).view(np.float64)
        position = position + 1 if position + 1 < length else np.int64(0)
    state[POSITION] = position
