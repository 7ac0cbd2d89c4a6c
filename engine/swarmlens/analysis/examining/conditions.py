"""The conditions under which an optimiser is run for its card, and the usual size of an examination.

The functions here start from a `base` recipe, which holds the optimiser and the settings that the user chose. Most
conditions keep the optimiser and bring a problem of their own. A *generic* optimum lies at a place drawn at random.
A recipe's *changed settings* are those that differ from their defaults, which are enough to build it again.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from swarmlens.base.wording import join_words
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.relevance import PROBLEM_SETTINGS, TASK_SETTINGS
from swarmlens.recipes.seeds import derived_seed
from swarmlens.running.setup import Setup

DEFAULT_DIMENSION = 10
DEFAULT_BUDGET = 4_000
DEFAULT_CARD_RUNS = 20  # under each condition
DEFAULT_CLAIM_RUNS = 30  # of each optimiser under each condition
RESTARTS = 4  # the number of searches that share the budget, where restarts are tried
MAX_NAMED_CONDITIONS = 4  # in one sentence of a headline

# Each run gets an instance of its own, so whatever the problem draws (optimum, box or rotation) is drawn for each run.
INSTANCE_FOR_EACH_RUN = {"instances": "1:1000"}
GENERIC_OPTIMUM = {"optimum": "generic", **INSTANCE_FOR_EACH_RUN}


@dataclass(frozen=True)
class Condition:
    """One way of running the optimiser on its card.

    Conditions with the same name are the same condition, and the checks that ask for it share its runs. The name also
    decides the seed and the cell in a stored study, so a condition that is renamed gives other runs.
    """

    name: str
    settings: Mapping[str, Any] = field(compare=False)  # all that its recipe needs, apart from the seed
    shares_seed_with: "Condition | None" = None
    is_as_set: bool = False  # whether it runs the user's own settings
    is_yardstick: bool = False  # whether it runs another optimiser, with which the examined one is compared
    label: str = field(default="", compare=False)  # its plain words in one check's chart, if its name will not do
    made_by: "Probe | None" = None  # the probe that makes its runs, if no recipe can describe them

    def labelled(self, label: str) -> "Condition":
        """Return the same condition with other words for a chart."""
        return replace(self, label=label)

    def recipe(self, base: Recipe) -> Recipe:
        """Build the recipe of this condition. Its seed follows from the seed of `base` and the condition's name."""
        seed_owner = self.shares_seed_with or self
        return Recipe.from_settings({**self.settings, "seed": derived_seed(base, seed_owner.name)})


class Probe(NamedTuple):
    """A few further runs under a condition, which are watched more closely than a study's runs can be.

    They are not stored. Checks that ask for the same probe share its result.
    """

    measure: Callable[[Setup], Any]  # makes the runs, and returns what it saw. It may be called in another process.
    condition: Condition
    goes_first: bool = False  # whether it must be made before the optimiser has made any other run


class ConditionPair(NamedTuple):
    """Two conditions whose runs are compared. An effect is measured from `before` to `after`."""

    before: Condition
    after: Condition


def as_set(base: Recipe) -> Condition:
    """Return the condition that runs the user's own settings, on the user's own problem, until the budget is spent."""
    return Condition("as set", changed_settings(base) | {"stop": "budget"}, is_as_set=True)


def as_set_except(base: Recipe, name: str, **changes: Any) -> Condition:
    """Return a condition that differs from `as_set` only by the settings in `changes`."""
    return Condition(name, {**as_set(base).settings, **changes})


def on_problem(base: Recipe, name: str, problem: str, **changes: Any) -> Condition:
    """Return a condition that runs the user's optimiser on a built-in problem, with the settings in `changes`.

    Of the user's own task, only the dimension and the budget are kept.
    """
    task_settings = (*TASK_SETTINGS, "problem_name")
    optimiser_settings = {key: value for key, value in changed_settings(base).items() if key not in task_settings}
    return Condition(name, optimiser_settings | size_settings(base) | {"problem": problem} | changes)


def on_sphere(base: Recipe) -> Condition:
    """Return the condition that runs the user's optimiser on Sphere with a generic optimum."""
    return on_problem(base, "Sphere", "sphere", **GENERIC_OPTIMUM)


def on_rastrigin(base: Recipe) -> Condition:
    """Return the condition that runs the user's optimiser on Rastrigin with a generic optimum."""
    return on_problem(base, "Rastrigin", "rastrigin", **GENERIC_OPTIMUM)


def size_settings(base: Recipe) -> dict[str, Any]:
    """Return the settings that give a run the dimension and the budget of `base`, and make it spend that budget."""
    return {"dimension": base.definition.dimension, "budget": base.budget, "stop": "budget"}


def with_default_problem(settings: dict[str, Any]) -> dict[str, Any]:
    """Add a card's default problem, Sphere with a generic optimum, unless the settings say anything about a problem.

    A dimension alone does not count, since Sphere can have any.
    """
    if any(settings.get(name) is not None for name in PROBLEM_SETTINGS if name != "dimension"):
        return settings
    return settings | {"problem": "sphere", **GENERIC_OPTIMUM}


def quote_names(names: Iterable[str]) -> str:
    """List the names of conditions for a headline, each in quotation marks. A long list is cut short."""
    quoted_names = [f"“{name}”" for name in names]
    if len(quoted_names) > MAX_NAMED_CONDITIONS:
        quoted_names[MAX_NAMED_CONDITIONS - 1 :] = [f"{len(quoted_names) - MAX_NAMED_CONDITIONS + 1} more"]
    return join_words(quoted_names)
