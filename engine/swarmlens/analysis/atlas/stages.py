"""The examinations that fill an atlas, and what a row keeps of each card."""

from typing import Any, NamedTuple

import numpy as np

from swarmlens.analysis.atlas.atlas import Row, Trial
from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Kind, Status
from swarmlens.analysis.examining.checks.effect_check import EffectCheck
from swarmlens.analysis.examining.conditions import DEFAULT_BUDGET, DEFAULT_DIMENSION
from swarmlens.analysis.examining.effect import Effect, floored_errors
from swarmlens.results.runs import Runs

_SUSPICIOUS_SHARE = 0.5  # of a bias's own threshold. A few runs may well underestimate a factor by so much.
_CLEAR_LEAD = 3  # an optimiser whose error is so many times below that of guessing needs no second trial


class Stage(NamedTuple):
    """One examination, which is made of every optimiser that needs it."""

    keys: tuple[str, ...]  # of its checks
    settings: dict[str, Any]
    is_confirmation: bool = False  # if so, it is made only of those that its one check found suspicious

    def is_needed_by(self, row: Row) -> bool:
        """Say whether this stage has still to be made of an optimiser."""
        key = self.keys[0]
        if not self.is_confirmation:
            return key not in row.screened
        return key in row.screened and bool(row.screened[key].is_suspicious) and key not in row.confirmed


_CARD_SIZE = {"dimension": DEFAULT_DIMENSION, "budget": DEFAULT_BUDGET}
_SHORT_RUNS = {"dimension": DEFAULT_DIMENSION, "budget": 500}  # enough to see a run repeat, or return its result
_BIASES = ("origin", "centre", "diagonal")
_WATCHED = ("repeats", "reported")
# With 8 runs, a test's least p-value is 1.6e-4. That survives the correction for up to 320 tests, and no more.
STAGES = (
    Stage((*_BIASES, "random_search"), _CARD_SIZE | {"runs": 3, "seed": 1}),
    *(Stage((key,), _CARD_SIZE | {"runs": 8, "seed": 2}, is_confirmation=True) for key in _BIASES),
    Stage(("random_search",), _CARD_SIZE | {"runs": 6, "seed": 2}, is_confirmation=True),
    Stage(_WATCHED, _SHORT_RUNS | {"runs": 2, "seed": 1}),
    *(Stage((key,), _SHORT_RUNS | {"runs": 3, "seed": 2}, is_confirmation=True) for key in _WATCHED),
)
RECIPE = {"stages": [{"checks": list(stage.keys), **stage.settings} for stage in STAGES]}


def enter_card(row: Row, stage: Stage, card: Card) -> None:
    """Write what a stage's card shows into the optimiser's row."""
    row.failure = row.failure or card.failures.summary
    trials = row.confirmed if stage.is_confirmation else row.screened
    for key in stage.keys:
        trials[key] = _trial(card, key, stage.is_confirmation)
    place = place_in_atlas(card)
    if place and not stage.is_confirmation:
        row.error_at_origin, row.error_moved = place
        row.iterations = max((count for runs in card.runs.values() for count in runs.iterations), default=None)


def place_in_atlas(card: Card) -> tuple[float, float] | None:
    """Return an optimiser's typical error with the best point at zero, and with the problem moved. None if unknown."""
    for pair in card.effects.get("origin", ()):
        return _typical_error(card.runs[pair.before]), _typical_error(card.runs[pair.after])
    return None


def _typical_error(runs: Runs) -> float:
    """Return the geometric mean of the errors."""
    return float(np.exp(np.log(floored_errors(runs)).mean()))


def _trial(card: Card, key: str, is_confirmation: bool) -> Trial:
    """Sum up one check of a card."""
    check = CHECKS[key]
    result = card.results[key]
    is_flagged = result.status is Status.FLAGGED
    if not isinstance(check, EffectCheck):
        is_suspicious = None if result.status is Status.NOT_CHECKED else is_flagged
        return Trial(is_suspicious, is_flagged, "" if is_suspicious is False else result.sentence)

    effects = card.effects.get(key, {})
    if key not in card.design.plans or len(effects) < len(card.design.plans[key].pairs):
        return Trial(None, False, "")  # it failed under a condition
    if check.kind is not Kind.BIAS:
        if is_confirmation:
            return Trial(result.status is not Status.PASSED, is_flagged, result.sentence)
        return Trial(not _clearly_searches(card, key), is_flagged, "")

    ((pair, effect),) = effects.items()
    if not is_confirmation:
        return Trial(_may_be_large(check, effect), is_flagged, "", effect.factor.value)
    test = card.p_values.get(pair)
    return Trial(check.is_large(effect), is_flagged, result.sentence, effect.factor.value, test.p if test else None)


def _may_be_large(check: EffectCheck, effect: Effect) -> bool:
    """Say whether an effect comes near enough to the check's threshold to be worth a second trial."""
    near_threshold = max(_SUSPICIOUS_SHARE * check.min_factor(effect), 1.5)
    return check.goes_in_direction(effect) and effect.size >= near_threshold


def _clearly_searches(card: Card, key: str) -> bool:
    """Say whether a few runs already beat every way of guessing by far, on one of the problems."""
    effects = card.effects[key]
    for examined in {pair.after for pair in effects}:
        factors = [effect.factor for pair, effect in effects.items() if pair.after == examined]
        if all(factor.high < 1 or factor.value <= 1 / _CLEAR_LEAD for factor in factors):
            return True
    return False
