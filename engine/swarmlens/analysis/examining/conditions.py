"""The recipes that an examination runs. Each has a seed of its own, which follows from the one given and its name."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from swarmlens.base.errors import InputError
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.relevance import GENERATOR_SETTINGS, PROBLEM_SETTINGS, TASK_SETTINGS, idle_settings
from swarmlens.recipes.seeds import derived_seed

DEFAULT_DIMENSION, DEFAULT_BUDGET, DEFAULT_CARD_RUNS, RESTARTS = 10, 4_000, 20, 4
_EACH_RUN = {"instances": "1:1000"}
_GENERIC = {"optimum": "generic", **_EACH_RUN}
AS_SET, FIRST, AGAIN = "as set", "one seed", "that seed again"
AS_GIVEN, SAME = "as given", "That is the comparison as given."
CLAIM_KEYS = (
    "centre",
    "generic",
    "box",
    "axes",
    "confinement",
    "generator",
    "word_size",
    "budget",
    "tolerance",
    "restarts",
)
ConditionPair = tuple[str, str]  # the names of two conditions: the effect is from the first to the second


class Design(NamedTuple):
    """Of a card."""

    recipes: dict[str, Recipe]  # by condition
    couples: dict[str, list[ConditionPair]]  # by check
    impossible: dict[str, str]  # by check, why


def card_design(base: Recipe, keys: Collection[str]) -> Design:
    """Most checks bring their own problem. Those of the randomness take that of `base`."""
    search = {
        name: value for name, value in changed_settings(base).items() if name not in (*TASK_SETTINGS, "problem_name")
    }
    size = {"dimension": base.definition.dimension, "budget": base.budget, "stop": "budget"}

    def on(problem: str, **place: Any) -> dict[str, Any]:
        return search | size | {"problem": problem} | place

    def blind(problem: str) -> dict[str, Any]:
        return size | _GENERIC | {"problem": problem, "optimiser": "random", "swarm_size": 2, "runs": base.runs}

    usual = changed_settings(base) | {"stop": "budget"}
    one_problem, plain = (
        usual | {"instances": None},
        {name: None for names in GENERATOR_SETTINGS.values() for name in names},
    )
    generators = {GENERATORS[rng].label: usual | plain | {"rng": rng} for rng in ("kiss", "c", "mt") if rng != base.rng}
    bits = {f"{bits} bits": usual | {"word_size": bits} for bits in (3, 5, 8) if bits != base.word_size}
    settings = {
        FIRST: one_problem,
        AGAIN: one_problem,
        AS_SET: usual,
        "box about zero": on("sphere", optimum="centre"),
        "box moved": on("sphere", optimum="centre", box="moved", **_EACH_RUN),
        "optimum off centre": on("sphere", box="moved", **_GENERIC),
        "along the axes": on("ellipsoid", **_GENERIC),
        "rotated": on("ellipsoid", rotate="yes", **_GENERIC),
        "Sphere": on("sphere", **_GENERIC),
        "Sphere, blindly": blind("sphere"),
        "Rastrigin": on("rastrigin", **_GENERIC),
        "Rastrigin, blindly": blind("rastrigin"),
        f"{RESTARTS} restarts": on("rastrigin", restarts=RESTARTS * base.restarts, **_GENERIC),
        **generators,
        **bits,
    }
    couples = {
        "repeats": [(FIRST, AGAIN)],
        "budget": [(AS_SET, "Rastrigin")],  # and any others that are run
        "origin": [("box about zero", "box moved")],
        "centre": [("box moved", "optimum off centre")],
        "axes": [("along the axes", "rotated")],
        "generator": [(AS_SET, name) for name in generators],
        "word_size": [(AS_SET, name) for name in bits],
        "random_search": [(f"{name}, blindly", name) for name in ("Sphere", "Rastrigin")],
        "restarts": [("Rastrigin", f"{RESTARTS} restarts")],
    }
    design = Design({}, {}, {"axes": "One dimension cannot be rotated."} if size["dimension"] == 1 else {})
    for key in (key for key in couples if key in keys and key not in design.impossible):
        try:
            recipes = {
                name: Recipe.from_settings(
                    settings[name] | {"seed": derived_seed(base, FIRST if name == AGAIN else name)}
                )
                for couple in couples[key]
                for name in couple
            }
        except InputError as why:
            design.impossible[key] = str(why)
        else:
            design.recipes.update(recipes)
            design.couples[key] = couples[key]
    return design


def on_generic_sphere(settings: dict[str, Any]) -> dict[str, Any]:
    """A card's problem, unless the user has said anything about it."""
    said = any(settings.get(name) is not None for name in PROBLEM_SETTINGS if name != "dimension")
    return settings if said else settings | {"problem": "sphere", **_GENERIC}


class Trial(NamedTuple):
    """Of a claim."""

    recipes: dict[str, tuple[Recipe, Recipe]]  # by condition
    left_out: dict[str, str]  # by condition, why


def claim_trial(a: Recipe, b: Recipe, keys: Collection[str] = CLAIM_KEYS) -> Trial:
    """As given, and then with one thing changed at a time for both."""
    trial, own = Trial({}, {}), [changed_settings(each) for each in (a, b)]
    for key, name, change in [("", AS_GIVEN, {}), *_changes(a, b)]:
        if key and key not in keys:
            continue
        try:
            if key == "confinement" and (a.chosen_optimiser.is_black_box or b.chosen_optimiser.is_black_box):
                raise InputError("A Python optimiser is always clamped.")
            if apart := [each for each in change if own[0].get(each) != own[1].get(each)]:
                raise InputError(
                    f"The {apart[0].replace('_', ' ').replace('rng', 'generator')} is what sets A and B apart."
                )
            first, second = (
                _changed(each, change, derived_seed(a, f"{side} {name}")) for side, each in enumerate((a, b))
            )
            if change and [first.replace(seed=a.seed), second.replace(seed=b.seed)] == [a, b]:
                idle = idle_settings(a.settings()).get(next(iter(change)))
                raise InputError(f"That cannot be changed {idle}." if idle else SAME)
        except InputError as why:
            trial.left_out[name] = str(why)
        else:
            trial.recipes[name] = first, second
    return trial


def _changed(recipe: Recipe, change: dict[str, Any], seed: int) -> Recipe:
    idle = idle_settings(recipe.settings() | change)
    return recipe.replace(**{name: value for name, value in change.items() if name not in idle}, seed=seed)


def _changes(a: Recipe, b: Recipe) -> Iterator[tuple[str, str, dict[str, Any]]]:
    yield "centre", "optimum at the centre", {"optimum": "centre"}
    if a.optimum == "generic":
        yield "generic", "optimum at another generic place", {"optimum": "generic", "instance": a.instance % 10**6 + 1}
    else:
        yield "generic", "optimum at a generic place", {"optimum": "generic"}
    yield ("box", "box moved", {"box": "moved"}) if a.box == "origin" else ("box", "box about zero", {"box": "origin"})
    yield ("axes", "rotated", {"rotate": "yes"}) if a.rotate == "no" else ("axes", "not rotated", {"rotate": "no"})
    clamped = a.confinement == b.confinement == "clamp"
    yield "confinement", "no confinement" if clamped else "clamped", {"confinement": "none" if clamped else "clamp"}
    for rng in [rng for rng in ("c", "mt", "kiss", "pcg64") if rng not in (a.rng, b.rng)][:2]:
        yield "generator", f"generator {GENERATORS[rng].label}", {"rng": rng}
    for bits in (3, 8):
        yield "word_size", f"{bits} bits", {"word_size": bits}
    yield "budget", "a tenth of the budget", {"budget": a.budget // 10}
    yield "budget", "three times the budget", {"budget": 3 * a.budget}
    for name, factor in (("looser", 100), ("tighter", 0.01)):
        yield "tolerance", f"tolerance 100 times {name}", {"tolerance": float(f"{(a.tolerance or 0) * factor:.12g}")}
    yield "restarts", f"{RESTARTS} restarts", {"restarts": RESTARTS * a.restarts}
