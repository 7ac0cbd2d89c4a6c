"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Words = NDArray[np.uint64]
Record = Any  # one element of a structured array, whose fields Numba and NumPy read as attributes


def new_record(dtype: np.dtype[Any], **fields: object) -> Record:
    """A zeroed record with some fields set. Compiled code changes it in place."""
    one = np.zeros(1, np.dtype((np.record, dtype)))[0]
    for name, value in fields.items():
        one[name] = value
    return one


def aligned_zeros(count: int) -> Floats:
    """Starting at a cache line, so that no vector load straddles two."""
    room = np.zeros(count + 8)
    first = -room.__array_interface__["data"][0] % 64 // 8
    return room[first : first + count]
