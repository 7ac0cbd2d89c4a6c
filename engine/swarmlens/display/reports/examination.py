"""A card, a claim, or a table of several, as blocks and as JSON."""

from collections.abc import Mapping
from typing import Any

from swarmlens.analysis.examining.card import Card
from swarmlens.analysis.examining.checks import CHECKS
from swarmlens.analysis.examining.claim import Claim
from swarmlens.analysis.examining.conditions import AS_GIVEN, AS_SET
from swarmlens.analysis.examining.effect import spell_factor
from swarmlens.base.wording import format_p_value, format_percent, json_number, pluralise
from swarmlens.display.charts import examining
from swarmlens.display.charts.elements import GREY
from swarmlens.display.reports.document import Block, Document, Paragraph, Table, Tile, Tiles
from swarmlens.display.reports.tables import format_estimate
from swarmlens.recipes.labels import describe_recipe
from swarmlens.stats.estimates import Estimate

Result = Card | Claim | str  # a text says why an optimiser could not be loaded


def document(results: Mapping[str, Result]) -> Document:
    (name, first), *others = results.items()
    if others:
        return Document(f"{pluralise(len(results), 'optimiser')}, examined", _table(results))
    if isinstance(first, str) or first.failure:
        return Document(f"{name}, examined", [Paragraph("", _headline(name, first))])
    if isinstance(first, Card):
        return Document(
            f"{first.name}, examined", [Paragraph("", first.headline), Tiles(tiles(first)), card_method(first)]
        )
    blocks: list[Block] = [Paragraph("", first.headline), examining.conditions(first), claim_table(first)]
    return Document("Does it hold?", [*blocks, *map(Paragraph, claim_notes(first))])


def _headline(name: str, result: Result) -> str:
    return f"{name} could not be examined. {result}" if isinstance(result, str) else result.headline


def summary(results: Mapping[str, Result]) -> str:
    (name, first), *others = results.items()
    if not others:
        return _headline(name, first)
    failed = sum(isinstance(each, str) or bool(each.failure) for each in results.values())
    cards = [each for each in results.values() if isinstance(each, Card) and not each.failure]
    flagged = sum(any(found.finding == "flagged" for found in card.findings.values()) for card in cards)
    failed += sum(bool(card.failures) for card in cards)
    held = sum(isinstance(each, Claim) and each.holds for each in results.values())
    said = f"{flagged} had a check flagged" if cards else f"the claim holds for {held}"
    return (
        f"Of {pluralise(len(results), 'optimiser')}, {said}"
        + f", and {failed} failed, in whole or in part" * bool(failed)
        + "."
    )


def tiles(card: Card) -> list[Tile]:
    found = []
    for key, check in CHECKS.items():
        if key in card.design.couples or key in card.design.impossible:
            mark, sentence, _ = card.findings[key]
            note = (
                f"{check.rule}. {check.advice if mark == 'flagged' else 'Nothing to do.' * (mark == 'passed')}".strip()
            )
            found.append(Tile(check.question, mark, examining.HUES[mark], sentence, note, examining.check(card, key)))
    if card.look and len(card.look.cloud):
        chart = examining.where_it_looks(card.look)
        found.append(
            Tile(chart.title, "", GREY, chart.sentence, "Clerc's Figure 2.1. Few optimisers are even here.", chart)
        )
    return found


def card_method(card: Card) -> Paragraph:
    as_set = (
        f" “As set” is {describe_recipe(recipe, with_seed=False)}."
        if (recipe := card.design.recipes.get(AS_SET))
        else ""
    )
    return Paragraph(
        "A factor is a ratio of geometric means, with its 95 % interval. Errors are floored at 1e-8. Each p is from a "
        "rank test, after Holm's correction over the card. Zero, the middle and the axes are flagged from a factor of "
        f"10, and evaluations from a factor of 2. Zero and the middle are tried on Sphere, the axes on an ellipsoid."
        f"{as_set}"
    )


def claim_table(claim: Claim) -> Table:
    spell = spell_factor if claim.by_ratio else lambda effect: format_estimate(effect, format_percent)
    rows = [
        [
            row.name,
            "" if row.winner is None else claim.names[row.winner],
            spell(row.effect),
            "" if row.p is None else format_p_value(row.p),
            row.why,
        ]
        for row in claim.rows
    ]
    a, b = claim.names
    effect = f"Error of {b} ÷ {a}" if claim.by_ratio else f"{a} ends better"
    caption = "Success, the mean and ranks are tested under every condition, and Holm's correction covers them all."
    return Table(["Condition", "Winner", effect, "Least p", "Established"], rows, caption)


def claim_notes(claim: Claim) -> list[str]:
    given = claim.trial.recipes[AS_GIVEN]
    said = " against ".join(describe_recipe(recipe, with_seed=False) for recipe in given)
    by_reason: dict[str, list[str]] = {}
    for name, why in claim.trial.left_out.items():
        by_reason.setdefault(why, []).append(name)
    left_out = [f"Left out: {'; '.join(names)}. {why}" for why, names in by_reason.items()]
    return [f"As given: {said}, {pluralise(given[0].runs, 'run')} a side.", *left_out, *claim.caveats[:6]]


def _table(results: Mapping[str, Result]) -> list[Block]:
    cards = [each for each in results.values() if isinstance(each, Card)]
    keys = [key for key in CHECKS if any(key in card.design.couples for card in cards)]
    rows = []
    for name, each in results.items():
        if isinstance(each, str) or each.failure:
            rows.append([name, *["–"] * len(keys), f"failed: {each if isinstance(each, str) else each.failure}"])
        elif isinstance(each, Card):
            marks = [each.findings[key].finding.replace("flagged", "FLAGGED") for key in keys]
            rows.append([name, *marks, next(iter(each.failures.values()), "")])
        else:
            rows.append([name, each.headline])
    advice = [
        Paragraph(f"{CHECKS[key].question} {CHECKS[key].rule}. {CHECKS[key].advice}", f"{key}.")
        for key in keys
        if any(card.findings[key].finding == "flagged" for card in cards)
    ]
    return [Paragraph("", summary(results)), Table(["Optimiser", *keys, ""], rows), *advice]


def as_dict(name: str, result: Result, typed: tuple[str, str]) -> dict[str, Any]:
    """`typed` is what the user called A and B."""
    said = {"headline": _headline(name, result), "failure": result if isinstance(result, str) else result.failure}
    if isinstance(result, Claim):
        rows = [
            {
                "name": row.name,
                "winner": None if row.winner is None else typed[row.winner],
                "effect": _estimate(row.effect),
                "holm_p": row.p,
                "why": row.why,
            }
            for row in result.rows
        ]
        effect = "error of b over a" if result.by_ratio else "chance that a ends better"
        sides = {"a": typed[0], "b": typed[1], "effect": effect}
        return said | {"holds": result.holds, **sides, "conditions": rows, "left_out": result.trial.left_out}
    if isinstance(result, str):
        unchecked = {key: {"finding": "not checked", "sentence": result} for key in CHECKS}
        return said | ({"holds": False, "conditions": []} if typed[1] else {"checks": unchecked})
    return said | {"checks": {key: _check(result, key) for key in CHECKS}}


def _check(card: Card, key: str) -> dict[str, Any]:
    finding, sentence, share = card.findings[key]
    effects = [
        {
            "from": a,
            "to": b,
            "measure": each.measure,
            "factor": _estimate(each.factor),
            "holm_p": card.adjusted.get((a, b)),
        }
        for (a, b), each in card.effects.get(key, {}).items()
    ]
    about = {"question": CHECKS[key].question, "rule": CHECKS[key].rule, "advice": CHECKS[key].advice}
    return {"finding": finding, "sentence": sentence, "effects": effects, "share": share and _estimate(share), **about}


def _estimate(estimate: Estimate) -> dict[str, Any]:
    return {name: json_number(value) for name, value in estimate._asdict().items()}
