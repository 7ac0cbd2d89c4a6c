"""NumPy's PCG64 (O'Neill). NumPy seeds it, and its step is repeated here so that its state can live in a plain array.

It is a linear congruential generator on 128 bits, state = MULTIPLIER·state + increment, whose output is scrambled.
Compiled code has no integers of that size, so it holds each as a high and a low word.
"""

from typing import Any

import numpy as np
from numpy import uint64
from numpy.random import PCG64, SeedSequence

from swarmlens.base.arrays import Words
from swarmlens.jit.compiling import inlined

MULTIPLIER = 0x2360ED051FC65DA4_4385DF649FCCF645
MULTIPLIER_HIGH = uint64(MULTIPLIER // 2**64)
MULTIPLIER_LOW = uint64(MULTIPLIER % 2**64)

# Places in the state.
HIGH = 0
LOW = 1
INCREMENT_HIGH = 2
INCREMENT_LOW = 3
STATE_SIZE = 4


def new_state(seed: int | SeedSequence) -> Words:
    """Return the state that NumPy's `PCG64(seed)` starts from."""
    numpy_state = PCG64(seed).state["state"]
    high, low = divmod(numpy_state["state"], 2**64)
    increment_high, increment_low = divmod(numpy_state["inc"], 2**64)
    return np.array([high, low, increment_high, increment_low], uint64)


def fill(state: Any, table: Any, out: Any, count: int) -> None:
    """Write the next `count` draws to `out`, and advance the state. A draw is the top 53 bits of one output."""
    for i in range(count):
        out[i] = np.int64(step(state) >> uint64(11)) * 2.0**-53


@inlined
def step(state: Any) -> uint64:
    """Advance the state, and return the next 64 bits of output."""
    low = state[LOW] * MULTIPLIER_LOW + state[INCREMENT_LOW]
    carry = uint64(low < state[INCREMENT_LOW])
    high = _high_product(state[LOW], MULTIPLIER_LOW) + state[HIGH] * MULTIPLIER_LOW + state[LOW] * MULTIPLIER_HIGH
    high += state[INCREMENT_HIGH] + carry
    state[HIGH] = high
    state[LOW] = low

    # The output is the exclusive or of the two words, rotated right by the state's top six bits.
    x = high ^ low
    rotation = high >> uint64(58)
    return (x >> rotation) | (x << ((uint64(64) - rotation) & uint64(63)))


@inlined
def _high_product(a: uint64, b: uint64) -> uint64:
    """Return the high word of the 128-bit product a·b, by long multiplication with 32-bit halves."""
    half = uint64(32)
    mask = uint64(0xFFFFFFFF)
    a_high = a >> half
    a_low = a & mask
    b_high = b >> half
    b_low = b & mask
    first_cross_term = a_high * b_low + (a_low * b_low >> half)
    second_cross_term = a_low * b_high + (first_cross_term & mask)
    return a_high * b_high + (first_cross_term >> half) + (second_cross_term >> half)


def steps_between(start: dict[str, int], end: dict[str, int]) -> int:
    """Return the number of steps that lead from one of NumPy's states to another. Each has a "state" and an "inc".

    A jump of 2ᵇ steps flips bit b of the state, and leaves the lower bits as they are. So the number is found one bit
    at a time, from the lowest: jump whenever that bit of the state is still wrong.
    """
    state = start["state"]
    steps = 0
    # A jump of 2ᵇ steps takes the state to jump_factor·state + jump_term.
    jump_factor = MULTIPLIER
    jump_term = start["inc"]
    for bit in range(128):
        if state == end["state"]:
            break
        if (state ^ end["state"]) & (1 << bit):
            state = (state * jump_factor + jump_term) % 2**128
            steps += 1 << bit
        jump_term = (jump_factor + 1) * jump_term % 2**128
        jump_factor = jump_factor * jump_factor % 2**128
    return steps
