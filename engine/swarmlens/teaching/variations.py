"""The experiments that ask why: each varies one thing about a recipe, and gives every variant a seed of its own."""

import math
from typing import Any

from swarmlens.optimisers.state import USES
from swarmlens.optimisers.swarm import link_probability
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import derived_seed

Variants = dict[str, Recipe]
LIST_LENGTHS = (2, 3, 5, 11, 23, 47, 101, 307, 997)  # primes, so that no list falls into step with the particles
OPTIMA: dict[str, dict[str, Any]] = {
    "centre": {"optimum": "centre"},
    "axis": {"optimum": "axis"},
    "diagonal": {"optimum": "diagonal"},
    "boundary": {"optimum": "boundary"},
    **{f"generic {n}": {"optimum": "generic", "instance": n} for n in (1, 2, 3)},
}
GENERATOR_CHOICES = {
    **{name: each.label for name, each in GENERATORS.items() if each.source},
    **{
        f"{name}-{bits}": f"{bits}-bit {each.label}"
        for name, each in GENERATORS.items()
        if name != "list"
        for bits in range(2, 33)
    },
}  # a generator with a word size, as links spell it


def vary(base: Recipe, changes: dict[str, dict[str, Any]]) -> Variants:
    return {name: base.replace(**change, seed=derived_seed(base, str(change))) for name, change in changes.items()}


def generators(base: Recipe, sources: tuple[str, ...], bits_sha256: str | None = None) -> list[Recipe]:
    changes: dict[str, dict[str, Any]] = {}
    for source in sources:
        rng, _, bits = source.partition("-")
        changes[source] = {"rng": rng} | (
            {"q_bits": bits, "bits_sha256": bits_sha256} if rng == "q" else {"word_size": bits or None}
        )
    return list(vary(base, changes).values())


def drawn_lists(base: Recipe) -> list[Recipe]:
    """And last, the base itself."""
    return [*vary(base, {str(n): {"rng": "list", "list_length": n} for n in LIST_LENGTHS}).values(), base]


def adaptive(base: Recipe, low: int, high: int) -> Variants:
    bounds = {"adaptive_low": low, "adaptive_high": high}
    rules = {f"{rule} bits on success": {"adaptive": rule, **bounds} for rule in ("fewer", "more")}
    return vary(base, rules | {f"always {bits} bits": {"word_size": bits} for bits in (low, (low + high) // 2, high)})


def equivalent_link_probability(p: float, bits: int) -> float:
    """How often the test u < p passes when u has so few bits."""
    return math.ceil(p * (2**bits - 1)) / 2**bits


def uses(base: Recipe, bits: int) -> Variants:
    p = equivalent_link_probability(link_probability(base.parameter_values), bits)
    coarse = {
        (f"{bits} bits everywhere" if use == "all" else f"{bits}-bit {use}"): {"word_size": bits, "word_use": use}
        for use in USES
    }
    return vary(base, {"full KISS": {}, **coarse, f"full KISS at p = {p:.3g}": {"link_probability": p}})
