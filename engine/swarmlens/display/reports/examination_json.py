"""An examination as plain dictionaries and lists, which is what `swarmlens examine --json` prints."""

from collections.abc import Mapping
from typing import Any

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Check, Status
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.result import ExaminationResult
from swarmlens.base.wording import json_number
from swarmlens.display.reports.examination import summary
from swarmlens.stats.estimates import Estimate


def examination_to_dict(results: Mapping[str, ExaminationResult], rival_name: str | None) -> dict[str, Any]:
    """Describe a single optimiser's result, or list the results of several under a common headline.

    `results` are keyed by the names that the user gave the optimisers. `rival_name` is what the user called the
    optimiser that they are claimed to beat, or None for cards.
    """
    by_name = {name: _result_to_dict(result, name, rival_name) for name, result in results.items()}
    if len(by_name) == 1:
        return next(iter(by_name.values()))
    return {"headline": summary(results), "optimisers": by_name}


def _result_to_dict(result: ExaminationResult, name: str, rival_name: str | None) -> dict[str, Any]:
    """Describe one optimiser's result. One that was not examined still gets the main keys of a card or a claim."""
    common = {"headline": result.headline, "failure": result.failure}
    if isinstance(result, Card):
        return common | {"checks": {key: _check_to_dict(result, check) for key, check in CHECKS.items()}}
    if isinstance(result, Claim):
        assert rival_name is not None
        return common | _claim_to_dict(result, (name, rival_name))
    if rival_name:
        return common | {"holds": False, "conditions": []}
    unchecked = {key: {"finding": Status.NOT_CHECKED.value, "sentence": result.failure} for key in CHECKS}
    return common | {"checks": unchecked}


def _check_to_dict(card: Card, check: Check) -> dict[str, Any]:
    """Describe the result of one check, with its effects as numbers."""
    result = card.results[check.key]
    effects = [
        {
            "from": pair.before.name,
            "to": pair.after.name,
            "measure": effect.measure.value,
            "factor": _estimate_to_dict(effect.factor),
            "holm_p": card.p_values[pair].p if pair in card.p_values else None,
        }
        for pair, effect in card.effects.get(check.key, {}).items()
    ]
    return {
        "finding": result.status.value,
        "sentence": result.sentence,
        "effects": effects,
        "share": None if result.share is None else _estimate_to_dict(result.share),
        "question": check.question,
        "rule": check.rule,
        "advice": check.advice,
    }


def _claim_to_dict(claim: Claim, names: tuple[str, str]) -> dict[str, Any]:
    """Describe a claim under each condition. `names` are what the user called A and B."""
    conditions = [
        {
            "name": row.name,
            "winner": None if row.winner is None else names[row.winner],
            "effect": _estimate_to_dict(row.effect),
            "holm_p": row.p,
            "why": row.explanation,
        }
        for row in claim.rows
    ]
    return {
        "holds": claim.holds,
        "a": names[0],
        "b": names[1],
        "effect": "error of b over a" if claim.effect_is_ratio else "chance that a ends better",
        "conditions": conditions,
        "left_out": {condition: omission.reason for condition, omission in claim.design.left_out.items()},
    }


def _estimate_to_dict(estimate: Estimate) -> dict[str, Any]:
    return {"value": json_number(estimate.value), "low": json_number(estimate.low), "high": json_number(estimate.high)}
