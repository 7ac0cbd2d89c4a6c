"""Sets of whole numbers, spelt as briefly as 1:5,71:80."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, islice
from numbers import Integral

MOST = 1_000


def spell_ranges(given: object, low: float, high: float) -> str | None:
    """From such a text, or from the numbers. None unless they are 1 to MOST of them, all within the bounds."""
    if isinstance(given, str):
        given = parse_ranges(given.replace("..", ":")) if re.fullmatch(r"[\d\s,:.]{1,9999}", given) else ()
    found = (
        [given] if isinstance(given, Integral) else list(islice(given, MOST + 1)) if isinstance(given, Iterable) else []
    )
    if not (0 < len(found) <= MOST and all(isinstance(each, Integral) and low <= int(each) <= high for each in found)):
        return None
    spans = ([n for _, n in span] for _, span in groupby(enumerate(sorted(set(found))), lambda at: at[1] - at[0]))
    return ",".join(f"{span[0]}:{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


@lru_cache(64)
def parse_ranges(text: str) -> tuple[int, ...]:
    """None at all if a part cannot be read."""
    parts = [re.fullmatch(r"\s*(\d{1,9})\s*(?::\s*(\d{1,9})\s*)?", part) for part in text.split(",")]
    spans = [range(int(part[1]), int(part[2] or part[1]) + 1) if part else range(0) for part in parts]
    return tuple(n for span in spans for n in span[: MOST + 1]) if all(spans) else ()
