"""Wait for a condition rather than for a fixed time."""

import time


def until(condition):
    """Return as soon as `condition()` is true. Fail if that takes more than two minutes."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
