"""The cells of a paper's table whose figures no runs can have, even after allowing for their last printed digits.

If n values are all at least L, their sd is largest when one of them holds the whole excess and the rest equal L. It is
then (mean − L)·√n. A finding is *certain* unless it rests on something that the table leaves open: whether values can
be negative, which direction is better, or the number of runs.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from swarmlens.analysis.many_problems.value_bounds import Bound, find_bounds, lowest_figure
from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.analysis.samples.sample import PrintedFigure, PrintedStatistics
from swarmlens.analysis.samples.side import Side
from swarmlens.base.wording import digits_to_tell_apart, format_number

# If the number of runs is not given, an sd that needs more than the first of these is listed, and one that needs more
# than the second is impossible.
_MAX_USUAL_RUNS = 100
_MAX_CREDIBLE_RUNS = 1_000_000
_ARITHMETIC_ERROR = 1e-13  # summing floats may have moved a figure by this share of it


class ImpossibleCell(NamedTuple):
    """A cell whose figures cannot be true. The names of its fields are keys in the JSON output."""

    problem: str
    algorithm: str
    reason: str  # whole sentences, which state any assumption
    certain: bool

    @property
    def place(self) -> str:
        """Where the cell is, as in "DE on F3"."""
        return f"{self.algorithm} on {self.problem}" if self.problem else self.algorithm


class _Fault(NamedTuple):
    """One reason why a cell's figures cannot be true."""

    reason: str
    is_certain: bool


@dataclass(frozen=True)
class _Cell:
    """The printed figures of one algorithm on one problem."""

    printed: PrintedStatistics
    figures: dict[str, PrintedFigure]  # the finite ones of "mean", "median", "best", "worst", "min" and "max"

    @classmethod
    def of(cls, side: Side) -> "_Cell | None":
        """Gather the figures of a side. Return None if it is not a printed mean."""
        printed = side.sample.printed
        if printed is None or len(side) != 1:
            return None
        as_printed = {"mean": PrintedFigure(float(side.sample.values[0]), printed.mean_rounding)} | dict(printed.others)
        # A zero does not show its precision. In "0.00 ± 0.01" it is as coarse as the figures beside it.
        coarsest = max(printed.sd_rounding, *(figure.rounding for figure in as_printed.values()))
        figures = {}
        for name, (value, rounding) in as_printed.items():
            if value == 0 and rounding == 0:
                figures[name] = PrintedFigure(value, coarsest)
            elif math.isfinite(value):
                figures[name] = PrintedFigure(value, rounding + _ARITHMETIC_ERROR * abs(value))
        return cls(printed, figures)

    def disorder(self, sign: int) -> str | None:
        """Say which two figures are in an impossible order, or return None. `sign` is 1 if lower is better."""
        lowest, highest = ("best", "worst") if sign > 0 else ("worst", "best")
        for centre in ("mean", "median"):
            for extreme in (lowest, "min"):
                if self._exceeds(extreme, centre):
                    return self._describe_order(centre, "below", extreme)
            for extreme in (highest, "max"):
                if self._exceeds(centre, extreme):
                    return self._describe_order(centre, "above", extreme)
        return None

    def _exceeds(self, name: str, other_name: str) -> bool:
        """Say whether both figures are printed, and the first is the larger however they were rounded."""
        if name not in self.figures or other_name not in self.figures:
            return False
        figure = self.figures[name]
        other = self.figures[other_name]
        return figure.value - figure.rounding > other.value + other.rounding

    def _describe_order(self, centre: str, relation: str, extreme: str) -> str:
        """Write a clause such as "The mean, 1.2, is below the best, 1.5"."""
        values = (self.figures[centre].value, self.figures[extreme].value)
        digits = digits_to_tell_apart(*values, at_least=4)
        centre_text, extreme_text = (format_number(value, digits) for value in values)
        return f"The {centre}, {centre_text}, is {relation} the {extreme}, {extreme_text}"


def find_impossible_cells(problems: Mapping[str, Comparison]) -> list[ImpossibleCell]:
    """Return the cells that cannot be true, each with one reason. The certain ones come first."""
    cells = {}
    for problem, comparison in problems.items():
        for side in comparison.sides:
            if cell := _Cell.of(side):
                cells[problem, side.name] = cell
    if not cells:
        return []

    bounds = find_bounds(problems)
    # This is positive if more cells fit "lower is better" than fit the opposite.
    votes_for_lower = sum(bool(cell.disorder(-1)) - bool(cell.disorder(1)) for cell in cells.values())
    impossible = []
    for (problem, algorithm), cell in cells.items():
        comparison = problems[problem]
        # Lower is better by default, so that direction needs evidence. Higher is better only if something said so.
        are_errors = any(sample.metric_is_error for sample in comparison.samples)
        knows_direction = comparison.maximise or are_errors or votes_for_lower > 0
        faults = list(_faults_within(cell, comparison.sign, knows_direction))
        if bound := bounds[problem]:
            faults += _faults_against(bound, cell, lowest_figure(comparison))
        if faults:
            fault = max(faults, key=lambda fault: fault.is_certain)  # the first certain one, or else the first
            impossible.append(ImpossibleCell(problem, algorithm, fault.reason, fault.is_certain))
    return sorted(impossible, key=lambda cell: not cell.certain)


def _faults_within(cell: _Cell, sign: int, knows_direction: bool) -> Iterator[_Fault]:
    """Yield the contradictions among a cell's own figures."""
    if cell.printed.sd < 0:
        yield _Fault(f"The sd, {format_number(cell.printed.sd)}, is negative.", is_certain=True)
    if disorder := cell.disorder(sign):
        if knows_direction or cell.disorder(-sign):
            yield _Fault(f"{disorder}.", is_certain=True)
        else:
            yield _Fault(f"{disorder}. That is impossible if lower values are better.", is_certain=False)
    mean = cell.figures.get("mean")
    for name, extreme in cell.figures.items():
        if mean and name not in ("mean", "median"):  # the best and the worst run bound all others
            room = abs(mean.value - extreme.value) + mean.rounding + extreme.rounding
            basis = f"since the {name} is {format_number(extreme.value)}"
            if excess := _excess_of_spread(cell, room, basis):
                yield excess


def _faults_against(bound: Bound, cell: _Cell, lowest_on_problem: float) -> Iterator[_Fault]:
    """Yield the ways in which a cell's figures need a run to have ended beyond the bound."""
    for name, figure in cell.figures.items():
        # Arithmetic alone can put an honest value a little beyond an optimum, as with an error of −1e-14.
        if _room(figure, bound) < -SOLVED_ERROR:
            digits = digits_to_tell_apart(figure.value, bound.value, at_least=4)
            relation = "below" if bound.sign > 0 else "above"
            reason = (
                f"The {name}, {format_number(figure.value, digits)}, is {relation} "
                f"{format_number(bound.value, digits)}. That is impossible {bound.basis}."
            )
            yield _Fault(reason, bound.is_certain)
    if "mean" in cell.figures:
        room = _room(cell.figures["mean"], bound)
        if room < 0 or (bound.value == 0 and bound.sign > 0 and lowest_on_problem < 0):
            room += SOLVED_ERROR  # the table shows that its values can pass the bound by such an amount
        if excess := _excess_of_spread(cell, max(room, 0.0), bound.basis):
            yield _Fault(excess.reason, excess.is_certain and bound.is_certain)


def _room(figure: PrintedFigure, bound: Bound) -> float:
    """Return how far inside the bound a figure can lie at most. It is negative if the figure lies beyond it."""
    return bound.sign * (figure.value - bound.value) + figure.rounding + bound.rounding


def _excess_of_spread(cell: _Cell, room: float, basis: str) -> _Fault | None:
    """Return a fault if the sd is too large for a mean that is within `room` of a bound, which `basis` explains."""
    printed = cell.printed
    least_sd = printed.sd - printed.sd_rounding
    if not 0 < least_sd < math.inf:
        return None
    figures = f"An sd of {format_number(printed.sd)} beside a mean of {format_number(cell.figures['mean'].value)}"
    if printed.runs:
        largest_sd = room * math.sqrt(printed.runs)
        if least_sd <= largest_sd:
            return None
        limit = format_number(largest_sd, digits_to_tell_apart(printed.sd, largest_sd))
        reason = f"{figures} is impossible {basis}. With n = {printed.runs:,}, the sd is at most {limit}."
        return _Fault(reason, is_certain=True)
    if least_sd > room * math.sqrt(_MAX_CREDIBLE_RUNS):
        return _Fault(f"{figures} is impossible {basis}, even with {_MAX_CREDIBLE_RUNS:,} runs.", is_certain=True)
    needed_runs = math.ceil((least_sd / room) ** 2)
    if needed_runs <= _MAX_USUAL_RUNS:
        return None
    return _Fault(
        f"{figures} is impossible {basis}, unless there were at least {needed_runs:,} runs.", is_certain=False
    )
