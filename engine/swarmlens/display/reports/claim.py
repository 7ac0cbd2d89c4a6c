"""The parts of a report that show a claim: its table and its notes."""

import math

from swarmlens.analysis.examining.changes import AS_GIVEN
from swarmlens.analysis.examining.claim import Claim, ClaimRow
from swarmlens.base.wording import format_p_value, pluralise
from swarmlens.display.charts.claim import CRITERION_TITLES, describe_leads, format_lead
from swarmlens.display.reports.document import Table
from swarmlens.recipes.labels import describe_recipe

_MAX_CAVEATS = 6


def claim_table(claim: Claim) -> Table:
    """Return a table with a row for each condition of a claim: who wins on what, and the figures of its chart."""
    rows = []
    for row in claim.rows:
        figures = [_criterion_cell(claim, row, criterion) for criterion in claim.criteria]
        rows.append([row.name, claim.explanation(row), *figures])
    header = ["Condition", "Who wins", *(CRITERION_TITLES[criterion] for criterion in claim.criteria)]
    caption = f"{describe_leads(claim)} Holm's correction covers all of these tests together."
    return Table(header, rows, caption)


def _criterion_cell(claim: Claim, row: ClaimRow, criterion: str) -> str:
    result = row.criteria.get(criterion)
    if result is None or math.isnan(result.lead):
        return ""
    lead = format_lead(claim, criterion, result.lead)
    return lead if result.p is None else f"{lead} ({format_p_value(result.p)})"


def claim_notes(claim: Claim) -> list[str]:
    """Return the notes under a claim: what was compared, which conditions were left out and why, and any caveats."""
    recipe_of_a, recipe_of_b = claim.design.recipes[AS_GIVEN]
    contest = f"{describe_recipe(recipe_of_a, with_seed=False)} against {describe_recipe(recipe_of_b, with_seed=False)}"
    notes = [f"As given: {contest}, {pluralise(recipe_of_a.runs, 'run')} a side."]

    conditions_by_reason: dict[str, list[str]] = {}  # so that no reason is printed twice
    for condition, omission in claim.design.left_out.items():
        conditions_by_reason.setdefault(omission.reason, []).append(condition)
    for reason, conditions in conditions_by_reason.items():
        notes.append(f"Left out: {'; '.join(conditions)}. {reason}")
    return notes + claim.caveats[:_MAX_CAVEATS]
