"""Caveats about outside results that are unlikely to be right: runs that never differ, and values past the optimum."""

from collections.abc import Sequence

import numpy as np

from swarmlens.analysis.samples.caveats import Caveat
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR, margin_around
from swarmlens.analysis.samples.side import Side
from swarmlens.base.arrays import Floats
from swarmlens.base.wording import format_number, join_words

_MIN_IDENTICAL_RUNS = 3  # two honest runs may well tie
_AT_TARGET = 1e-4  # a value within this share of the target is the target, with other digits
_MAX_NAMES = 6
_EXACT_DIGITS = 12  # so many that a target reads as the user typed it


def suspect_value_caveats(sides: Sequence[Side], target: float | None, tolerance: float | None) -> list[Caveat]:
    """Return the cautions about these sides. Our own runs get none, and a paper's means have checks of their own."""
    outside = [side for side in sides if side.sample.runs is None and not side.sample.is_from_printed_table]
    texts = []
    if beyond := [side for side in outside if _passes_the_optimum(side, target, tolerance)]:
        texts.append(_describe_values_past_the_optimum(beyond, target))
    if identical := [side for side in outside if _has_suspect_ties(side, sides, target, tolerance)]:
        texts.append(
            f"Caution: all runs of {_names(identical)} have identical values, as with a fixed seed. If they repeat "
            "one run, the tests and intervals mean nothing. Check that each run had its own seed."
        )
    return [Caveat(text, counts_runs=True) for text in texts]


def _given_values(side: Side) -> Floats:
    """Return the values of the runs that count, before the comparison has tied any of them."""
    return side.sample.values[side.sample.is_counted]


def _passes_the_optimum(side: Side, target: float | None, tolerance: float | None) -> bool:
    """Say whether a finite value lies far beyond the target, or is a negative error."""
    values = _given_values(side)
    values = values[np.isfinite(values)]
    if target is None:
        return side.sample.metric_is_error and side.sign > 0 and bool((values < -SOLVED_ERROR).any())
    margin = max(margin_around(target), tolerance or 0.0)
    return bool((side.sign * values < side.sign * target - margin).any())


def _describe_values_past_the_optimum(sides: Sequence[Side], target: float | None) -> str:
    """Warn that these sides have values which the function should not be able to give."""
    subject = f"{_names(sides)} {'has' if len(sides) == 1 else 'have'}"
    if target is None:
        return f"Caution: {subject} negative errors. Check the function, and the optimum from which they are measured."
    relation = "below" if sides[0].sign > 0 else "above"
    return (
        f"Caution: {subject} values far {relation} the target of {format_number(target, _EXACT_DIGITS)}. If that is "
        "the optimum, they cannot be right: check the function and the target."
    )


def _has_suspect_ties(side: Side, all_sides: Sequence[Side], target: float | None, tolerance: float | None) -> bool:
    """Say whether all of a side's runs have one value, and nothing suggests that this value is the optimum."""
    values = _given_values(side)
    if len(values) < _MIN_IDENTICAL_RUNS or (values != values[0]).any() or not np.isfinite(values[0]):
        return False
    value = float(values[0])
    if abs(value) <= SOLVED_ERROR or value == tolerance:  # runs that stop at the tolerance may be recorded at it
        return False
    if target is not None and abs(value - target) <= max(_AT_TARGET * abs(target), tolerance or 0.0, SOLVED_ERROR):
        return False
    rivals = [_given_values(other) for other in all_sides if other is not side]
    if any((side.sign * rival < side.sign * value - SOLVED_ERROR).any() for rival in rivals):
        return True
    # No run is better. The value passes for the optimum if it is round, or if another algorithm has found it too.
    is_round = abs(value - round(value)) <= SOLVED_ERROR or value == float(f"{value:.2g}")
    return not is_round and not any((np.abs(rival - value) <= SOLVED_ERROR).any() for rival in rivals)


def _names(sides: Sequence[Side]) -> str:
    if len(sides) > _MAX_NAMES:
        return f"{len(sides)} algorithms"
    return join_words([side.name for side in sides])
