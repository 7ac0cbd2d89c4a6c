"""The checks that move or turn a problem without making it harder, so that a fair optimiser does equally well.

The *box* is the region within the problem's bounds.
"""

from swarmlens.analysis.examining.checks.check import CheckPlan, Kind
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
    kind = Kind.BIAS
    question = "Does it depend on where zero is?"
    finding = "depends on where zero is"
    change = "Moving the whole problem away from zero"
    advice = (
        "Look for a step that multiplies a position itself, as in c * x, and not a difference of two positions. Look "
        "also for a start at zero, as in np.zeros(n), and for bounds that are typed in and not read from "
        "problem.bounds. "
        "Do not trust its results on problems whose best point is at zero."
    )
    method = (
        "It runs on Sphere, a simple bowl, with the best point in the middle of the bounds. Then the bounds and the "
        "best point are moved together. That is the same problem, so a fair optimiser cannot tell."
    )
    rule = "Clerc's Rule 1"
    min_error_factor = _BIAS_FACTOR

    def plan(self, base: Recipe) -> CheckPlan:
        about_zero = on_problem(base, "box about zero", "sphere", optimum="centre").labelled("problem around zero")
        return CheckPlan.comparing(ConditionPair(about_zero, _box_moved(base).labelled("same problem, moved away")))


class CentreCheck(EffectCheck):
    """Moves the optimum away from the centre. The box lies far from zero, so a pull towards zero plays no part."""

    key = "centre"
    kind = Kind.BIAS
    question = "Does it need the best point to lie midway between the bounds?"
    finding = "needs the best point to lie midway between the bounds"
    change = "Moving the best point to a random place"
    advice = (
        "Look for a first point or a pull that uses the middle of the bounds, as in (low + high) / 2. "
        "Do not trust its results on problems whose best point lies there."
    )
    method = (
        "It runs on Sphere, a simple bowl, with the best point in the middle of the bounds and then at random places. "
        "The bounds lie far from zero, so that a pull towards zero plays no part. The middle is a little easier for "
        "every optimiser."
    )
    rule = "Clerc's Rule 1"
    direction = Direction.WORSE
    min_error_factor = _BIAS_FACTOR

    def plan(self, base: Recipe) -> CheckPlan:
        at_centre = _box_moved(base).labelled("best point in the middle")
        off_centre = on_problem(base, "optimum off centre", "sphere", box="moved", **GENERIC_OPTIMUM)
        return CheckPlan.comparing(ConditionPair(at_centre, off_centre.labelled("best point elsewhere")))


class DiagonalCheck(EffectCheck):
    """Flips half of the signs of an optimum at (c, c, …). A shift of all coordinates alike cannot show this bias."""

    key = "diagonal"
    kind = Kind.BIAS
    question = "Does it need the best point's coordinates to be equal?"
    finding = "needs the best point's coordinates to be equal"
    change = "Moving the best point from a place like (3, 3) to one like (3, −3)"
    advice = (
        "Look for one number that is used for all coordinates at once, such as a single random number in "
        "low + r * (high - low), or the mean of a point's own coordinates. Do not trust its results on problems "
        "whose best point is like (1, 1, 1)."
    )
    method = (
        "It runs on Sphere, a simple bowl, with the best point at (c, c, …). Each run has its own c, from 0.2 to 0.6 "
        "of the way to the upper bound. Then half of the signs are flipped, which leaves the problem just as hard."
    )
    rule = "Clerc's Rule 1"
    direction = Direction.WORSE
    min_error_factor = _BIAS_FACTOR

    def impossible_reason(self, base: Recipe) -> str | None:
        return "There is only one coordinate." if base.definition.dimension == 1 else None

    def plan(self, base: Recipe) -> CheckPlan:
        equal = on_problem(base, "equal coordinates", "sphere", optimum="equal", **INSTANCE_FOR_EACH_RUN)
        mirrored = on_problem(base, "half of the signs flipped", "sphere", optimum="mirrored", **INSTANCE_FOR_EACH_RUN)
        return CheckPlan.comparing(ConditionPair(equal, mirrored))


class AxesCheck(EffectCheck):
    """Rotates a narrow ellipsoid, so that its valley cannot be followed one coordinate at a time."""

    key = "axes"
    kind = Kind.TRAIT
    question = "Does it get worse when the problem is rotated?"
    finding = "gets worse when the problem is rotated"
    change = "Rotating the problem"
    advice = (
        "Many good optimisers do, because they treat each coordinate by itself. Problems that can be solved one "
        "coordinate at a time flatter it, so report rotated problems too."
    )
    method = "It runs on a narrow valley along the axes (an ellipsoid of condition 1e6), and on the same one rotated."
    rule = "Clerc's Rule 1"
    direction = Direction.WORSE
    min_error_factor = _BIAS_FACTOR

    def impossible_reason(self, base: Recipe) -> str | None:
        return "One dimension cannot be rotated." if base.definition.dimension == 1 else None

    def plan(self, base: Recipe) -> CheckPlan:
        along_axes = on_problem(base, "along the axes", "ellipsoid", **GENERIC_OPTIMUM).labelled("not rotated")
        rotated = on_problem(base, "rotated", "ellipsoid", rotate="yes", **GENERIC_OPTIMUM)
        return CheckPlan.comparing(ConditionPair(along_axes, rotated))
