"""NumPy's PCG64. NumPy seeds it; the step is repeated here so that its state can live in a plain array."""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import PCG64, SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import inlined

FACTOR_HIGH, FACTOR_LOW = uint64(0x2360ED051FC65DA4), uint64(0x4385DF649FCCF645)


def start(seed: int | SeedSequence) -> Words:
    """The 128-bit state and increment, each as a high and a low word."""
    numbers = PCG64(seed).state["state"]
    return np.array([*divmod(numbers["state"], 2**64), *divmod(numbers["inc"], 2**64)], uint64)


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    for i in range(count):
        out[i] = np.int64(step(state) >> uint64(11)) * 2.0**-53


@inlined
def step(state: Any) -> uint64:
    """Advance the state, and return its next 64 bits."""
    low = state[1] * FACTOR_LOW + state[3]
    high = _high_product(state[1], FACTOR_LOW) + state[0] * FACTOR_LOW + state[1] * FACTOR_HIGH
    high += state[2] + uint64(low < state[3])
    state[0], state[1] = high, low
    x, turn = high ^ low, high >> uint64(58)
    return (x >> turn) | (x << ((uint64(64) - turn) & uint64(63)))


@inlined
def _high_product(a: uint64, b: uint64) -> uint64:
    half, mask = uint64(32), uint64(0xFFFFFFFF)
    middle = (a >> half) * (b & mask) + ((a & mask) * (b & mask) >> half)
    other = (a & mask) * (b >> half) + (middle & mask)
    return (a >> half) * (b >> half) + (middle >> half) + (other >> half)


def distance(start: dict[str, int], end: dict[str, int]) -> int:
    """The steps between two of NumPy's states, found a bit at a time."""
    state, term, factor, steps = start["state"], start["inc"], int(FACTOR_HIGH) << 64 | int(FACTOR_LOW), 0
    for bit in range(128):
        if state == end["state"]:
            break
        if (state ^ end["state"]) >> bit & 1:
            state, steps = (state * factor + term) % 2**128, steps | 1 << bit
        term, factor = (factor + 1) * term % 2**128, factor * factor % 2**128
    return steps
