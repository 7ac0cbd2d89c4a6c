"""The changes under which the claim "A beats B" is tried again, and the recipes that follow from them.

A *change* is one kind of alteration, such as another budget. It gives one or more *variants*, such as a tenth of the
budget and three times the budget. Each variant is applied to both optimisers, and is one condition of the claim.

To add a change, write a function that returns its variants, and list it in `CHANGES`.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from swarmlens.analysis.examining.conditions import RESTARTS
from swarmlens.base.errors import InputError
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe, changed_settings
from swarmlens.recipes.relevance import always_idle_settings, idle_settings
from swarmlens.recipes.seeds import derived_seed

AS_GIVEN = "as given"  # the name of the condition in which nothing is changed
_LAST_INSTANCE = 10**6  # the highest number that an instance of a problem may have
_SETTING_NOUNS = {"rng": "generator"}  # for the settings whose names are no plain words


class Variant(NamedTuple):
    """One condition of a claim. Its name decides its seeds and its cells in a stored study."""

    name: str
    settings: dict[str, Any]  # that both optimisers get in place of their own
    impossible_reason: str | None = None  # why these optimisers cannot be given them, if that is known beforehand
    phrase: str = ""  # how a sentence names it, as in "when the problem is rotated". The default quotes its name.


@dataclass(frozen=True)
class Change:
    """One kind of alteration that a claim should survive."""

    key: str  # its name for `--only`
    variants: Callable[[Recipe, Recipe], list[Variant]]  # given the recipes of A and B, which share their task
    alters_randomness: bool = False  # such a change does not reach an optimiser that brings its own generator


def _optimum_at_centre(a: Recipe, b: Recipe) -> list[Variant]:
    return [Variant("optimum at the centre", {"optimum": "centre"}, phrase="with the optimum at the centre")]


def _generic_optimum(a: Recipe, b: Recipe) -> list[Variant]:
    """Put the optimum at a place drawn at random. If it is at one already, the next instance gives another."""
    if a.optimum == "generic":
        next_instance = a.instance % _LAST_INSTANCE + 1
        settings = {"optimum": "generic", "instance": next_instance}
        return [Variant("optimum at another generic place", settings, phrase="with the optimum at another place")]
    phrase = "once the optimum leaves the centre" if a.optimum == "centre" else "with the optimum at a random place"
    return [Variant("optimum at a generic place", {"optimum": "generic"}, phrase=phrase)]


def _other_box(a: Recipe, b: Recipe) -> list[Variant]:
    if a.box == "origin":
        return [Variant("box moved", {"box": "moved"}, phrase="once the problem is moved away from zero")]
    return [Variant("box about zero", {"box": "origin"}, phrase="once the problem lies around zero")]


def _other_rotation(a: Recipe, b: Recipe) -> list[Variant]:
    if a.rotate == "no":
        return [Variant("rotated", {"rotate": "yes"}, phrase="once the problem is rotated")]
    return [Variant("not rotated", {"rotate": "no"}, phrase="when the problem is not rotated")]


def _other_confinement(a: Recipe, b: Recipe) -> list[Variant]:
    """Let points leave the box if both optimisers stop them at its walls, and otherwise stop them there."""
    if a.confinement != "clamp" or b.confinement != "clamp":
        return [Variant("clamped", {"confinement": "clamp"}, phrase="when points are stopped at the bounds")]
    impossible_reason = None
    if a.chosen_optimiser.is_black_box or b.chosen_optimiser.is_black_box:
        impossible_reason = "A Python optimiser needs a value at every point, also outside the box."
    return [Variant("no confinement", {"confinement": "none"}, impossible_reason, "when points may leave the bounds")]


def _other_generators(a: Recipe, b: Recipe) -> list[Variant]:
    """Try two generators that neither optimiser uses."""
    unused = [rng for rng in ("c", "mt", "kiss", "pcg64") if rng not in (a.rng, b.rng)]
    names = {rng: f"generator {GENERATORS[rng].label}" for rng in unused[:2]}
    return [Variant(name, {"rng": rng}, phrase=f"with the {name}") for rng, name in names.items()]


def _small_word_sizes(a: Recipe, b: Recipe) -> list[Variant]:
    return [Variant(f"{bits} bits", {"word_size": bits}, phrase=f"with {bits}-bit random numbers") for bits in (3, 8)]


def _other_budgets(a: Recipe, b: Recipe) -> list[Variant]:
    return [
        Variant("a tenth of the budget", {"budget": a.budget // 10}, phrase="with a tenth of the budget"),
        Variant("three times the budget", {"budget": 3 * a.budget}, phrase="with three times the budget"),
    ]


def _other_tolerances(a: Recipe, b: Recipe) -> list[Variant]:
    variants = []
    for adjective, factor in (("looser", 100), ("tighter", 0.01)):
        tolerance = (a.tolerance or 0) * factor
        rounded = float(f"{tolerance:.12g}")  # The product may end in a stray digit, which would show in labels.
        name = f"tolerance 100 times {adjective}"
        variants.append(Variant(name, {"tolerance": rounded}, phrase=f"with a {name}"))
    return variants


def _with_restarts(a: Recipe, b: Recipe) -> list[Variant]:
    return [Variant(f"{RESTARTS} restarts", {"restarts": RESTARTS * a.restarts}, phrase="with restarts")]


# By key, in the order of the claim's rows.
CHANGES: dict[str, Change] = {
    change.key: change
    for change in (
        Change("centre", _optimum_at_centre),
        Change("generic", _generic_optimum),
        Change("box", _other_box),
        Change("axes", _other_rotation),
        Change("confinement", _other_confinement),
        Change("generator", _other_generators, alters_randomness=True),
        Change("word_size", _small_word_sizes, alters_randomness=True),
        Change("budget", _other_budgets),
        Change("tolerance", _other_tolerances),
        Change("restarts", _with_restarts),
    )
}


class Omission(NamedTuple):
    """Why a variant is not run."""

    reason: str
    is_redundant: bool = False  # whether it would only repeat the comparison as given, so that nothing is lost


class ClaimDesign(NamedTuple):
    """What has to be run for one claim."""

    recipes: dict[str, tuple[Recipe, Recipe]]  # of A and B, by the name of the condition. `AS_GIVEN` comes first.
    left_out: dict[str, Omission]  # by the name of the condition
    alters_randomness: bool  # whether any condition that is run has another generator or word size
    phrases: dict[str, str]  # how a sentence names each changed condition, by its name


def design_claim(a: Recipe, b: Recipe, keys: Collection[str]) -> ClaimDesign:
    """Collect the recipes of the comparison as given, and of each variant of the changes named in `keys`."""
    recipes = {AS_GIVEN: _apply_to_both(Variant(AS_GIVEN, settings={}), a, b)}
    left_out = {}
    phrases = {}
    alters_randomness = False
    for key, change in CHANGES.items():
        if key not in keys:
            continue
        for variant in change.variants(a, b):
            outcome = _try_variant(variant, a, b)
            if isinstance(outcome, Omission):
                left_out[variant.name] = outcome
            else:
                recipes[variant.name] = outcome
                phrases[variant.name] = variant.phrase or f"under “{variant.name}”"
                alters_randomness |= change.alters_randomness
    return ClaimDesign(recipes, left_out, alters_randomness, phrases)


def _try_variant(variant: Variant, a: Recipe, b: Recipe) -> tuple[Recipe, Recipe] | Omission:
    """Return the recipes of A and B under a variant, or the reason why it is left out."""
    if variant.impossible_reason:
        return Omission(variant.impossible_reason)

    # Giving both the same value of a setting in which they differ would remove the difference that is on trial.
    settings_of_a = changed_settings(a)
    settings_of_b = changed_settings(b)
    for name in variant.settings:
        if settings_of_a.get(name) != settings_of_b.get(name):
            return Omission(f"The {_SETTING_NOUNS.get(name, name.replace('_', ' '))} is what sets A and B apart.")

    try:
        varied_a, varied_b = _apply_to_both(variant, a, b)
        differs_only_by_seeds = varied_a.replace(seed=a.seed) == a and varied_b.replace(seed=b.seed) == b
    except InputError as error:
        return Omission(str(error))
    if not differs_only_by_seeds:
        return varied_a, varied_b

    # The variant changed nothing. Either its setting is idle, which means that it has no effect on these recipes, or
    # the recipes already have its value.
    main_setting = next(iter(variant.settings))
    idle_reason = idle_settings(a.settings()).get(main_setting)
    if idle_reason:
        return Omission(f"That cannot be changed {idle_reason}.")
    return Omission("That is the comparison as given.", is_redundant=True)


def _apply_to_both(variant: Variant, a: Recipe, b: Recipe) -> tuple[Recipe, Recipe]:
    """Give A and B the variant's settings, and a new seed each. Both seeds follow from A's and the variant's name."""
    varied_a = _apply(variant, a, seed=derived_seed(a, f"0 {variant.name}"))
    varied_b = _apply(variant, b, seed=derived_seed(a, f"1 {variant.name}"))
    return varied_a, varied_b


def _apply(variant: Variant, recipe: Recipe, seed: int) -> Recipe:
    """Give a recipe a seed, and those of the variant's settings that have an effect on it."""
    idle = always_idle_settings(recipe.settings() | variant.settings)
    effective = {name: value for name, value in variant.settings.items() if name not in idle}
    return recipe.replace(**effective, seed=seed)
