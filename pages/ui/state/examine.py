"""The Examine page's fields, which the Lab fills in too. They are the Lab's own, with other defaults."""

from swarmlens.analysis.examining.conditions import DEFAULT_BUDGET, DEFAULT_CARD_RUNS
from ui.controls.form import Form, choice_field, integer_field, link_of
from ui.controls.recipes import SEARCH_SETTINGS, SHARED_SETTINGS, recipe_fields
from ui.state.lab import COUNT_FIELD
from ui.visitor.session import session

SIDE_SETTINGS = tuple(name for name in SEARCH_SETTINGS if name not in ("seed", "streams"))  # of a side
FIELDS = {
    "examine": choice_field("Examine", "", card="One optimiser", claim="A beats B"),
    **recipe_fields(
        [*SHARED_SETTINGS, "seed"],
        problem="sphere",
        dimension=10,
        budget=DEFAULT_BUDGET,
        stop="budget",
        optimum="centre",
    ),
    "runs": integer_field("Runs", "Under each condition.", 2, 10_000, DEFAULT_CARD_RUNS),
    **recipe_fields(SIDE_SETTINGS, "a.", optimiser="gwo"),
    **recipe_fields(SIDE_SETTINGS, "b."),
    "count": COUNT_FIELD,
}


def open_claim_in_examine(lab: Form) -> None:
    """On new seeds, which follow from A's."""
    values = {name: lab.values[name] for name in FIELDS if name in lab.values}
    session().address.navigate(
        "examine",
        link_of(FIELDS, values | {"examine": "claim", "runs": min(max(lab["runs"], 2), 10_000), "seed": lab["a.seed"]}),
    )
