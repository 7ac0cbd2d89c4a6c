"""Numbers and lists as they stand in sentences and tables."""

import bisect
import math
from collections.abc import Callable, Sequence


def format_number(value: float, digits: int = 4) -> str:
    """So many significant digits. A tiny value keeps them, and never reads 0.000."""
    if math.isnan(value):
        return "n/a"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if 1_000 <= abs(value) < 1e7:
        return f"{value:,.{max(digits - len(str(int(abs(value)))), 0)}f}".replace("-", "−")
    mantissa, _, exponent = f"{value + 0.0:.{digits}g}".partition("e")
    if exponent.startswith("+") and abs(value) < 1_000:
        return format_number(float(f"{mantissa}e{exponent}"))
    return mantissa.replace("-", "−") + (f"e{int(exponent)}" if exponent else "")


def format_percent(share: float) -> str:
    """To a tenth, but only none and all read 0 % and 100 %."""
    return "n/a" if math.isnan(share) else f"{format_percentage_points(share)} %"


def format_percentage_points(share: float) -> str:
    """A share, or a difference of shares, in percentage points."""
    value = 100 * share + 0.0
    if 0 < abs(value) < 0.1:
        return format_number(value, 2)
    text = f"{math.floor(value * 1_000) / 1_000:g}" if 99.9 < value < 100 else f"{value:.1f}".removesuffix(".0")
    return text.replace("-", "−")


def format_p_value(p: float, bound: bool = False) -> str:
    """With as many digits as keep it on its side of 0.05."""
    digits = next(n for n in range(2, 18) if (float(f"{p:.{n}g}") <= 0.05) == (p <= 0.05))
    return f"p {'≤' if bound else '='} {format_number(p, digits)}"


def round_slider_values(low: float, high: float) -> list[float]:
    """Round positive numbers for a slider, from just below `low` to just above `high`."""
    first, last = math.floor(math.log10(max(low, 1e-300))), math.floor(math.log10(min(high, 1e300)))
    steps = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8) if last - first < 6 else (1, 2, 5) if last - first < 30 else (1,)
    values = [float(f"{step}e{decade}") for decade in range(first, last + 2) for step in steps]
    return values[max(bisect.bisect_right(values, low) - 1, 0) : bisect.bisect_left(values, high) + 1]


def pluralise(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def format_duration(seconds: float) -> str:
    units = ((86_400, "day"), (3_600, "hour"), (60, "minute"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "second"))
    return "about " + pluralise(max(round(float(f"{seconds / size:.2g}")), 1), unit)


def join_words(items: Sequence[str]) -> str:
    if any(", " in item.partition("(")[0] for item in items):
        return "; ".join(items)
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shorten_name(name: str) -> str:
    return name if len(name) <= 40 else name[:39] + "…"


def format_ordinal(number: int) -> str:
    return f"{number}" + ("th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th"))


def json_number(value: float) -> float | str | None:
    """JSON has no infinity and no NaN."""
    return value if math.isfinite(value) else None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def common_number_format(values: Sequence[float]) -> Callable[[float], str]:
    """For all figures of a table: a fixed number of decimals if that leaves each three digits, or else exponents."""
    sizes = [abs(value) for value in values if math.isfinite(value) and value]
    decimals = max(2 - math.floor(math.log10(min(sizes, default=1))), 0) + (max(sizes, default=1) < 10)
    spelt = f".{decimals}f" if decimals <= 5 and max(sizes, default=1) < 10 ** (7 - decimals) else ".2e"
    return lambda value: format(value + 0.0, spelt) if math.isfinite(value) else format_number(value)
