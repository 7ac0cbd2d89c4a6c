"""Figures as the Learn pages write them, so that rounding never makes a sentence false or absurd."""

from collections.abc import Callable

from swarmlens.base.wording import format_number, format_percent


def format_chance(chance: float) -> str:
    """Write a computed chance as a percentage. Close to 0 or 1 its digits mean nothing, so only a bound is given."""
    if 0 < chance < 0.001:
        return "under 0.1 %"
    if 0.999 < chance < 1:
        return "over 99.9 %"
    return format_percent(chance)


def format_given_rate(rate: float) -> str:
    """Write a rate from 0 to 1 that the visitor has typed, with all its digits: 18.01 % must not read 18 %."""
    return f"{format_number(100 * rate, digits=14)} %"


def format_span(low: float, high: float, format_value: Callable[[float], str]) -> str:
    """Write "from 3 to 5", or only "3" if both ends read the same."""
    if format_value(low) == format_value(high):
        return format_value(low)
    return f"from {format_value(low)} to {format_value(high)}"
