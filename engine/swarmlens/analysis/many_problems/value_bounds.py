"""The bound that no value on a problem can pass, as far as the user, the metric or the problem's name tells it."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from swarmlens.analysis.one_problem.comparison import Comparison
from swarmlens.analysis.samples.preconditions import SOLVED_ERROR
from swarmlens.base.wording import format_number

# These functions are never negative in any usual definition. Schwefel's 2.26 is absent, because one of its two usual
# forms is. The name must stand alone, apart from a number and a dimension: a "shifted" function often has a bias.
_NEVER_NEGATIVE = re.compile(
    r"(f ?\d+ )?(generali[sz]ed )?"
    r"(sphere|rastrigin|rosenbrock|ackley|griewan[kg]|zakharov|levy|salomon|alpine|quartic|step|sum ?squares?"
    r"|elliptic|ellipsoid|bent ?cigar|discus|dixon ?price|beale|booth|matyas|himmelblau|schwefel (1 2|2 21|2 22))"
    r"( s)?( function)?( f ?\d+)?( \d+ ?d| (d|dim|n) ?\d+)?"
)
_EXACT_DIGITS = 12  # so many that a target reads as the user typed it


class Bound(NamedTuple):
    """A limit on the value of every run on one problem."""

    value: float
    sign: int  # 1 if no run can end below it, and −1 if none can end above it
    basis: str  # a clause that says why it holds, or on what condition, such as "since errors cannot be negative"
    is_certain: bool
    rounding: float = 0.0  # how far beyond `value` the true limit may lie


def find_bounds(problems: Mapping[str, Comparison]) -> dict[str, Bound | None]:
    """Return the bound on each problem. It is None if nothing gives one, and the results have negative values there."""
    negative = {problem for problem, comparison in problems.items() if lowest_figure(comparison) < -SOLVED_ERROR}
    # One negative result on a function that is never negative shows that the whole suite adds biases.
    suite_adds_biases = any(_is_never_negative(problem) for problem in negative)
    samples = [sample for comparison in problems.values() for sample in comparison.samples]
    # Errors that are mostly negative are logarithms, or differences with a sign.
    is_mostly_negative = 2 * sum(bool((sample.values < 0).any()) for sample in samples) > len(samples)

    bounds: dict[str, Bound | None] = {}
    for problem, comparison in problems.items():
        is_minimised = not comparison.maximise
        are_errors = is_minimised and any(sample.metric_is_error for sample in comparison.samples)
        target = comparison.target
        # A positive target beside errors is the optimum from which they were measured, and no bound on them.
        if target is not None and not (are_errors and target > 0):
            basis = f"since the target, {format_number(target, _EXACT_DIGITS)}, is taken as the optimum"
            bounds[problem] = Bound(target, comparison.sign, basis, True, _rounding_of_target(target))
        elif are_errors and not is_mostly_negative:
            bounds[problem] = Bound(0.0, 1, "since errors cannot be negative", is_certain=True)
        elif problem in negative:
            bounds[problem] = None
        elif is_minimised and _is_never_negative(problem) and not suite_adds_biases:
            basis = f"assuming that {problem} has its usual minimum of 0, with no bias added"
            bounds[problem] = Bound(0.0, 1, basis, is_certain=True)
        else:
            bounds[problem] = Bound(0.0, 1, "if the values cannot be negative", is_certain=False)
    return bounds


def lowest_figure(comparison: Comparison) -> float:
    """Return the lowest of all values, means, medians and extremes on a problem, or 0 if none is negative."""
    figures = [0.0]
    for side in comparison.sides:
        figures.append(float(side.values.min(initial=0.0)))
        if side.sample.printed:
            figures += [figure.value for _, figure in side.sample.printed.others]
    return min(figures)


def _is_never_negative(problem: str) -> bool:
    """Say whether a problem's name is that of a well-known function whose minimum is 0."""
    words = re.findall(r"[^\W_]+", problem.lower())
    return bool(_NEVER_NEGATIVE.fullmatch(" ".join(words)))


def _rounding_of_target(target: float) -> float:
    """Return half a unit of a target's last decimal, since 0.398 may stand for 0.397887. A whole number is exact."""
    if float(target).is_integer():
        return 0.0
    return float(f"0.5e{Decimal(str(target)).as_tuple().exponent}")
