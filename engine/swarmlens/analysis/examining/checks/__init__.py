"""The registry of the checks on an optimiser's card.

To add a check, write a subclass of `Check` and list it here. One that compares conditions by a factor is a subclass of
`EffectCheck`, and needs only its texts and its `plan`. The card, `--only`, the JSON, the report and the page follow.
"""

from swarmlens.analysis.examining.checks.budget import BudgetCheck
from swarmlens.analysis.examining.checks.check import Check
from swarmlens.analysis.examining.checks.invariance import AxesCheck, CentreCheck, DiagonalCheck, OriginCheck
from swarmlens.analysis.examining.checks.randomness import GeneratorCheck, WordSizeCheck
from swarmlens.analysis.examining.checks.repeats import RepeatsCheck
from swarmlens.analysis.examining.checks.reported import ReportedCheck
from swarmlens.analysis.examining.checks.simple_rivals import RandomSearchCheck, RestartsCheck
from swarmlens.analysis.examining.checks.wasted_points import BoundsCheck, DuplicatesCheck

# By key, in the order of the card.
CHECKS: dict[str, Check] = {
    check.key: check
    for check in (
        RepeatsCheck(),
        ReportedCheck(),
        RandomSearchCheck(),
        OriginCheck(),
        CentreCheck(),
        DiagonalCheck(),
        BudgetCheck(),
        BoundsCheck(),
        DuplicatesCheck(),
        AxesCheck(),
        GeneratorCheck(),
        WordSizeCheck(),
        RestartsCheck(),
    )
}
