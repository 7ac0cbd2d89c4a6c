"""An examination as plain dictionaries and lists, which is what `swarmlens examine --json` prints."""

from collections.abc import Mapping
from typing import Any

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.checks.check import Check, Status
from swarmlens.analysis.examining.claim import Claim, Contender
from swarmlens.analysis.examining.result import ExaminationResult, failure_of, headline_of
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
    common = {"headline": str(headline_of(result)), "failure": failure_of(result), "lost_runs": _lost_runs(result)}
    if isinstance(result, Card):
        return common | {"checks": {key: _check_to_dict(result, check) for key, check in CHECKS.items()}}
    if isinstance(result, Claim):
        assert rival_name is not None
        return common | _claim_to_dict(result, (name, rival_name))
    if rival_name:
        return common | {"holds": False, "outcome": None, "conditions": []}
    unchecked = {"finding": Status.NOT_CHECKED.value, "sentence": result.failure}
    return common | {"checks": {key: unchecked | {"kind": check.kind.value} for key, check in CHECKS.items()}}


def _lost_runs(result: ExaminationResult) -> int:
    """Count the runs whose process died or hung. A claim counts those of both sides."""
    if isinstance(result, Claim):
        return sum(failures.lost_runs for failures in result.failures_by_side)
    return result.failures.lost_runs if isinstance(result, Card) else 0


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
        "kind": check.kind.value,
        "sentence": result.sentence,
        "figures": {name: json_number(figure) for name, figure in result.figures.items()},
        "effects": effects,
        "share": None if result.share is None else _estimate_to_dict(result.share),
        "question": check.question,
        "rule": check.rule,
        "advice": card.advice(check),
    }


def _claim_to_dict(claim: Claim, names: tuple[str, str]) -> dict[str, Any]:
    """Describe a claim under each condition. `names` are what the user called A and B."""

    def name_of(winner: Contender | None) -> str | None:
        return None if winner is None else names[winner]

    conditions = [
        {
            "name": row.name,
            "winner": name_of(row.winner),
            "effect": _estimate_to_dict(row.effect),
            "holm_p": row.p,
            "why": claim.explanation(row),
            "criteria": {
                criterion: {"lead": json_number(result.lead), "winner": name_of(result.winner), "holm_p": result.p}
                for criterion, result in row.criteria.items()
            },
        }
        for row in claim.rows
    ]
    return {
        "holds": claim.holds,
        "outcome": None if claim.outcome is None else claim.outcome.value,
        "a": names[0],
        "b": names[1],
        "effect": "error of b over a" if claim.effect_is_ratio else "chance that a ends better",
        "conditions": conditions,
        "left_out": {condition: omission.reason for condition, omission in claim.design.left_out.items()},
    }


def _estimate_to_dict(estimate: Estimate) -> dict[str, Any]:
    return {"value": json_number(estimate.value), "low": json_number(estimate.low), "high": json_number(estimate.high)}
