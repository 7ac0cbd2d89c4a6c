"""The checks that move or turn a problem without making it harder, so that a fair optimiser does equally well.

The *box* is the region within the problem's bounds.
"""

from swarmlens.analysis.examining.checks.check import CheckPlan
from swarmlens.analysis.examining.checks.effect_check import Direction, EffectCheck
from swarmlens.analysis.examining.conditions import (
    GENERIC_OPTIMUM,
    INSTANCE_FOR_EACH_RUN,
    Condition,
    ConditionPair,
    on_problem,
)
from swarmlens.recipes.recipe import Recipe

_BIAS_FACTOR = 10  # the change of the error from which Kudela (arXiv:2301.01984) calls an optimiser biased


def _box_moved(base: Recipe) -> Condition:
    """Return Sphere with its optimum at the centre of a box that is moved away from the origin."""
    return on_problem(base, "box moved", "sphere", optimum="centre", box="moved", **INSTANCE_FOR_EACH_RUN)


class OriginCheck(EffectCheck):
    """Moves the box and the optimum together. The problem stays the same, and only the place of zero changes."""

    key = "origin"
    question = "Does it care where zero is?"
    fault = "depends on where zero is"
    rule = "Clerc's Rule 1"
    advice = (
        "Look for a step that multiplies a position, and not a difference of positions. Trust no result on a "
        "problem whose optimum is at the origin."
    )
    min_error_factor = _BIAS_FACTOR

    def plan(self, base: Recipe) -> CheckPlan:
        about_zero = on_problem(base, "box about zero", "sphere", optimum="centre")
        return CheckPlan.comparing(ConditionPair(about_zero, _box_moved(base)))


class CentreCheck(EffectCheck):
    """Moves the optimum away from the centre. The box lies far from zero, so a pull towards zero plays no part."""

    key = "centre"
    question = "Does it favour the middle?"
    fault = "favours the middle of the box"
    rule = "Clerc's Rule 1"
    advice = "Look for a start or a pull that uses the middle of the bounds. Test it only on shifted problems."
    direction = Direction.WORSE
    min_error_factor = _BIAS_FACTOR

    def plan(self, base: Recipe) -> CheckPlan:
        off_centre = on_problem(base, "optimum off centre", "sphere", box="moved", **GENERIC_OPTIMUM)
        return CheckPlan.comparing(ConditionPair(_box_moved(base), off_centre))


class AxesCheck(EffectCheck):
    """Rotates a narrow ellipsoid, so that its valley cannot be followed one coordinate at a time."""

    key = "axes"
    question = "Does it need the axes?"
    fault = "needs a landscape that follows the axes"
    rule = "Clerc's Rule 1"
    advice = (
        "That is a property and no fault. Separable benchmarks, such as Rastrigin or an ellipsoid that is not "
        "rotated, flatter it: report rotated ones too."
    )
    direction = Direction.WORSE
    min_error_factor = _BIAS_FACTOR

    def impossible_reason(self, base: Recipe) -> str | None:
        if base.definition.dimension == 1:
            return "One dimension cannot be rotated."
        return None

    def plan(self, base: Recipe) -> CheckPlan:
        along_axes = on_problem(base, "along the axes", "ellipsoid", **GENERIC_OPTIMUM)
        rotated = on_problem(base, "rotated", "ellipsoid", rotate="yes", **GENERIC_OPTIMUM)
        return CheckPlan.comparing(ConditionPair(along_axes, rotated))
