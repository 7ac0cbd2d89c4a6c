"""Names for the array types that are used throughout, and two ways to allocate memory for compiled code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Words = NDArray[np.uint64]
Record = Any  # one element of a structured array, whose fields Numba and NumPy read as attributes

_CACHE_LINE_BYTES = 64
_FLOAT_BYTES = 8


def new_record(dtype: np.dtype[Any], **fields: object) -> Record:
    """Return a record of this structured type, with the given fields set and all others zero.

    Compiled code cannot change a Python object, but it can change a record's fields in place.
    """
    record = np.zeros(1, np.dtype((np.record, dtype)))[0]
    for name, value in fields.items():
        record[name] = value
    return record


def aligned_zeros(count: int) -> Floats:
    """Return `count` zeros that start at a cache line, so that no vector load straddles two lines."""
    buffer = np.zeros(count + _CACHE_LINE_BYTES // _FLOAT_BYTES)
    address = buffer.__array_interface__["data"][0]
    bytes_to_next_line = -address % _CACHE_LINE_BYTES
    first = bytes_to_next_line // _FLOAT_BYTES
    return buffer[first : first + count]
