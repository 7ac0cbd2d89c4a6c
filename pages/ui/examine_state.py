"""The Examine page's fields, which the Lab fills in too. They are the Lab's own, with other defaults."""

from swarmlens.analysis.examining.conditions import BUDGET, RUNS
from ui.form import Form, choice, link_of, whole
from ui.lab_state import COUNT
from ui.recipes import SEARCH, TASK, fields
from ui.session import session

OWN = tuple(name for name in SEARCH if name not in ("seed", "streams"))  # of a side
FIELDS = {
    "examine": choice("Examine", "", card="One optimiser", claim="A beats B"),
    **fields([*TASK, "seed"], problem="sphere", dimension=10, budget=BUDGET, stop="budget", optimum="centre"),
    "runs": whole("Runs", "Under each condition.", 2, 10_000, RUNS),
    **fields(OWN, "a.", optimiser="gwo"),
    **fields(OWN, "b."),
    "count": COUNT,
}


def does_it_hold(lab: Form) -> None:
    """On new seeds, which follow from A's."""
    values = {name: lab.values[name] for name in FIELDS if name in lab.values}
    session().address.go(
        "examine",
        link_of(FIELDS, values | {"examine": "claim", "runs": min(max(lab["runs"], 2), 10_000), "seed": lab["a.seed"]}),
    )
