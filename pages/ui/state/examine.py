"""The Examine page's fields. They are kept apart from the page, because the Lab also writes links to it.

Most have the same names as the Lab's fields, but other defaults.
"""

from swarmlens.analysis.examining.conditions import DEFAULT_BUDGET, DEFAULT_CARD_RUNS
from ui.controls.form import Form, choice_field, integer_field
from ui.controls.recipes import SEARCH_SETTINGS, SHARED_SETTINGS, recipe_fields
from ui.page_values import link_of
from ui.state.lab import COUNT_FIELD
from ui.visitor.session import session

_MIN_RUNS = 2
_MAX_RUNS = 10_000

# The settings that each side has for itself. An examination derives all of its seeds from one, which the sides share.
SIDE_SETTINGS = tuple(name for name in SEARCH_SETTINGS if name not in ("seed", "streams"))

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
    "runs": integer_field("Runs", "Under each condition.", _MIN_RUNS, _MAX_RUNS, DEFAULT_CARD_RUNS),
    **recipe_fields(SIDE_SETTINGS, "a.", optimiser="gwo"),
    **recipe_fields(SIDE_SETTINGS, "b."),
    "count": COUNT_FIELD,
}


def open_claim_in_examine(lab: Form) -> None:
    """Go to the Examine page, to test whether the Lab's A beats its B. It uses new seeds, which follow from A's."""
    values = {name: lab[name] for name in FIELDS if name in lab.fields}
    values["examine"] = "claim"
    values["runs"] = min(max(lab["runs"], _MIN_RUNS), _MAX_RUNS)
    values["seed"] = lab["a.seed"]
    session().address.navigate("examine", link_of(FIELDS, values))
