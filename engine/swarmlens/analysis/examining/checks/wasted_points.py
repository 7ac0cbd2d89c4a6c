"""The checks that count evaluations which teach an optimiser little: outside the box, or at a point that it knows."""

from swarmlens.analysis.examining.checks.check import (
    FAILED_IN_PROBE,
    Check,
    CheckPlan,
    CheckResult,
    Evidence,
    Kind,
    Status,
)
from swarmlens.analysis.examining.conditions import Probe, on_rastrigin, on_sphere
from swarmlens.analysis.examining.probes.wasted_points import (
    WATCHED_RUNS,
    PointCount,
    count_duplicates,
    count_points_outside,
)
from swarmlens.base.wording import format_percent
from swarmlens.recipes.recipe import Recipe
from swarmlens.stats.estimates import Estimate

_MAX_SHARE = 0.25  # of its points; a larger share is flagged
_TINY_SHARE = 0.01  # a smaller share is told as hardly any


class PointsCheck(Check):
    """A check that flags an optimiser if over a quarter of its points have some property."""

    kind = Kind.TRAIT
    rule = "common practice, and neither of the two papers"
    counted: str  # what the counted points do, worded to follow "5 % of its points"

    def counts(self, evidence: Evidence) -> list[PointCount | None]:
        """Return the count under each condition, or None where the optimiser failed."""
        return list(evidence.observations)

    def judge(self, evidence: Evidence) -> CheckResult:
        all_counts = self.counts(evidence)
        counts = [count for count in all_counts if count is not None]
        found = sum(count.found for count in counts)
        total = sum(count.total for count in counts)
        if len(counts) < len(all_counts) or not total:
            return FAILED_IN_PROBE

        share = found / total
        amount = f"{format_percent(share)} of its points {self.counted}"
        if share > _MAX_SHARE:
            sentence = f"Yes. {amount}."
        elif share >= _TINY_SHARE:
            sentence = f"Only sometimes. {amount}, and “often” means over a quarter."
        elif found:
            sentence = f"Hardly ever. {amount}."
        else:
            sentence = f"No. None of its points {self.counted}."
        status = Status.FLAGGED if share > _MAX_SHARE else Status.PASSED
        figures = {"count": found, "points": total, "share": share, "threshold": _MAX_SHARE}
        # The points of one run depend on each other, so the share gets no interval.
        return CheckResult(status, sentence, Estimate(share), figures, [f"That is {found:,} of {total:,} points."])


class BoundsCheck(PointsCheck):
    """Counts the points that lie outside the box."""

    key = "bounds"
    question = "Does it often step outside the bounds?"
    finding = "often steps outside the bounds"
    counted = "lay outside the bounds"
    advice = (
        "Look at where it makes a new point: does it read problem.bounds, and clip the point to them? Its results "
        "depend on how such points are treated, so state that when you report them."
    )
    method = (
        "By default, swarmlens moves such a point back to the nearest bound, and counts it in every run on the card. "
        f"With another confinement, {WATCHED_RUNS} runs are watched on each of two problems."
    )

    def plan(self, base: Recipe) -> CheckPlan:
        conditions = [on_sphere(base), on_rastrigin(base)]
        if base.confinement == "clamp":
            return CheckPlan(conditions)
        return CheckPlan(conditions, probes=[Probe(count_points_outside, condition) for condition in conditions])

    def counts(self, evidence: Evidence) -> list[PointCount | None]:
        if evidence.plan.probes:
            return super().counts(evidence)
        tables = [runs.table for runs in evidence.all_runs.values()]
        return [PointCount(int(table["clamped"].sum()), int(table["evaluations"].sum())) for table in tables]


class DuplicatesCheck(PointsCheck):
    """Counts the points that a run evaluates although it has evaluated them before."""

    key = "duplicates"
    question = "Does it often evaluate the same point again?"
    finding = "often evaluates the same point again"
    counted = "repeated an earlier one"
    advice = (
        "Each repeat wastes an evaluation. Look for a second call of problem(x) on a point that has not changed, as in "
        "a comparison or a sort, and keep the value in a variable."
    )
    method = (
        f"{WATCHED_RUNS} runs are watched on each of two problems, Sphere and Rastrigin. A run counts only until it "
        "has converged, since after that any optimiser may stand still."
    )

    def plan(self, base: Recipe) -> CheckPlan:
        conditions = [on_sphere(base), on_rastrigin(base)]
        return CheckPlan(conditions, probes=[Probe(count_duplicates, condition) for condition in conditions])
