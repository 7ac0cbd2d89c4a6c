"""The experiments that ask why: each varies one thing about a recipe, and gives every variant a seed of its own."""

import math
from typing import Any

from swarmlens.optimisers.state import WORD_USES
from swarmlens.optimisers.swarm import link_probability
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.seeds import derived_seed

Variants = dict[str, Recipe]  # by the name that charts give them
Changes = dict[str, dict[str, Any]]  # for each variant's name, the settings that it changes

LIST_LENGTHS = (2, 3, 5, 11, 23, 47, 101, 307, 997)  # primes, so that no list falls into step with the particles

# The places at which the Bias page puts the optimum: four special ones, and three generic ones.
OPTIMA: Changes = {
    "centre": {"optimum": "centre"},
    "axis": {"optimum": "axis"},
    "diagonal": {"optimum": "diagonal"},
    "boundary": {"optimum": "boundary"},
    **{f"generic {instance}": {"optimum": "generic", "instance": instance} for instance in (1, 2, 3)},
}


def _generator_choices() -> dict[str, str]:
    """Return a label for every generator at every word size, under a key such as "kiss" or "kiss-3" for 3 bits."""
    choices = {name: generator.label for name, generator in GENERATORS.items() if generator.source}
    for name, generator in GENERATORS.items():
        if name != "list":
            choices |= {f"{name}-{bits}": f"{bits}-bit {generator.label}" for bits in range(2, 33)}
    return choices


GENERATOR_CHOICES = _generator_choices()  # links hold these keys


def split_generator_choice(choice: str) -> tuple[str, str]:
    """Split a key of GENERATOR_CHOICES into the generator and its number of bits, which is empty for all bits."""
    rng, _, bits = choice.partition("-")
    return rng, bits


def vary(base: Recipe, changes: Changes) -> Variants:
    """Return a variant of the `base` recipe for each set of changes. Its seed follows from the changes as written."""
    return {name: base.replace(**change, seed=derived_seed(base, str(change))) for name, change in changes.items()}


def generators(base: Recipe, sources: tuple[str, ...], bits_sha256: str | None = None) -> list[Recipe]:
    """Return a variant for each of these keys of GENERATOR_CHOICES. Q reads the bit file with this hash, if given."""
    changes: Changes = {}
    for source in sources:
        rng, bits = split_generator_choice(source)
        if rng == "q":
            changes[source] = {"rng": rng, "q_bits": bits, "bits_sha256": bits_sha256}
        else:
            changes[source] = {"rng": rng, "word_size": bits or None}
    return list(vary(base, changes).values())


def drawn_lists(base: Recipe) -> list[Recipe]:
    """Return a variant for each of the LIST_LENGTHS, in which each run reuses one list. The `base` itself is last."""
    changes = {str(length): {"rng": "list", "list_length": length} for length in LIST_LENGTHS}
    return [*vary(base, changes).values(), base]


def adaptive(base: Recipe, low: int, high: int) -> Variants:
    """Return the paper's adaptive rule, its opposite, and then fixed word sizes of `low`, halfway and `high` bits."""
    changes: Changes = {}
    for rule in ("fewer", "more"):
        changes[f"{rule} bits on success"] = {"adaptive": rule, "adaptive_low": low, "adaptive_high": high}
    for bits in (low, (low + high) // 2, high):
        changes[f"always {bits} bits"] = {"word_size": bits}
    return vary(base, changes)


def equivalent_link_probability(p: float, bits: int) -> float:
    """Return how often u < p really holds, if the random number u is one of only 2^bits values from 0 to 1."""
    values_below_p = math.ceil(p * (2**bits - 1))
    return values_below_p / 2**bits


def uses(base: Recipe, bits: int) -> Variants:
    """Return variants that show through which use of random numbers a word size of so many `bits` acts.

    They are, in order: the full generator, few bits everywhere, few bits for each single use, and the full generator
    with as many links between particles as few bits give.
    """
    changes: Changes = {"full KISS": {}}
    for use in WORD_USES:
        name = f"{bits} bits everywhere" if use == "all" else f"{bits}-bit {use}"
        changes[name] = {"word_size": bits, "word_use": use}
    p = equivalent_link_probability(link_probability(base.parameter_values), bits)
    changes[f"full KISS at p = {p:.3g}"] = {"link_probability": p}
    return vary(base, changes)
