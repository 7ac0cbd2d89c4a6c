"""Histories of one number for each generation.

A history is an array that is written round and round, so that it keeps the latest MAX_HISTORY entries. The entries are
numbered from 0, and a span of them runs from `start` to just before `stop`.
"""

import numpy as np

from swarmlens.base.arrays import Floats
from swarmlens.jit.compiling import inlined, not_inlined

MAX_HISTORY = 20_000  # the tutorial's rule Stagnation looks back no further


@inlined
def record(history: Floats, entry: int, value: float) -> None:
    """Write this entry of a history."""
    history[entry % MAX_HISTORY] = value


@inlined
def range_of(history: Floats, start: int, stop: int) -> float:
    """Return the highest entry in a span, less the lowest."""
    lowest = np.inf
    highest = -np.inf
    for entry in range(start, stop):
        lowest = min(lowest, history[entry % MAX_HISTORY])
        highest = max(highest, history[entry % MAX_HISTORY])
    return highest - lowest


@not_inlined
def median_of(history: Floats, start: int, stop: int, unsorted: Floats) -> float:
    """Return the median of the entries in a span. `unsorted` is room to work in."""
    count = stop - start
    for i in range(count):
        unsorted[i] = history[(start + i) % MAX_HISTORY]
    middle = count // 2
    _partition(unsorted, count, middle)
    if count % 2 == 1:
        return float(unsorted[middle])
    below_middle = -np.inf
    for i in range(middle):
        below_middle = max(below_middle, unsorted[i])
    return float(below_middle + unsorted[middle]) / 2


@inlined
def _partition(values: Floats, count: int, place: int) -> None:
    """Reorder the first `count` values so that none before `place` is higher than the one there, and none after lower.

    This is Hoare's selection. NumPy's own would allocate, which a kernel cannot.
    """
    first = 0
    last = count - 1
    while first < last:
        pivot = values[place]
        left = first
        right = last
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left += 1
                right -= 1
        if right < place:
            first = left
        if left > place:
            last = right
