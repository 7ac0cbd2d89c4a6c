"""Sets of whole numbers, written briefly as ranges. `1:5,9` stands for 1, 2, 3, 4, 5 and 9."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from numbers import Integral
from typing import Any

MAX_NUMBERS = 1_000  # in one set


def format_ranges(given: object, low: float, high: float) -> str | None:
    """Return the standard text for a set of whole numbers: sorted, without repeats, and joined into ranges.

    `given` is one number, several numbers, or a text of ranges, in which `..` may stand for `:`. The result is None
    unless it holds 1 to MAX_NUMBERS whole numbers, all from `low` to `high`.
    """
    numbers = _list_numbers(given)
    if not 0 < len(numbers) <= MAX_NUMBERS:
        return None
    if not all(isinstance(number, Integral) and low <= int(number) <= high for number in numbers):
        return None

    spans: list[list[int]] = []  # each holds consecutive numbers
    for number in sorted(set(numbers)):
        if spans and number == spans[-1][-1] + 1:
            spans[-1].append(number)
        else:
            spans.append([number])
    return ",".join(f"{span[0]}:{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def _list_numbers(given: object) -> list[Any]:
    """List the items of `given`, without validating them. The list stops one item past the limit."""
    if isinstance(given, str):
        if not re.fullmatch(r"[\d\s,:.]{1,9999}", given):
            return []
        given = parse_ranges(given.replace("..", ":"))
    if isinstance(given, Integral):
        return [given]
    if isinstance(given, Iterable):
        return list(islice(given, MAX_NUMBERS + 1))
    return []


@lru_cache(64)
def parse_ranges(text: str) -> tuple[int, ...]:
    """Return the numbers that a text such as `1:5,9` stands for, or no numbers if any part of it cannot be read.

    A range that is too long is cut one number past the limit, so that it can be refused without being spelt out.
    """
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(?P<first>\d{1,9})\s*(?::\s*(?P<last>\d{1,9})\s*)?", part)
        if not match:
            return ()
        first = int(match["first"])
        last = int(match["last"]) if match["last"] else first
        if last < first:
            return ()
        numbers.extend(range(first, last + 1)[: MAX_NUMBERS + 1])
    return tuple(numbers)
