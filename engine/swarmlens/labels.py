"""Recipes in words."""

from collections.abc import Sequence

from swarmlens.optimisers import OPTIMISERS
from swarmlens.randomness import GENERATORS
from swarmlens.recipe import Recipe


def generator_label(recipe: Recipe) -> str:
    name = GENERATORS[recipe.rng].label
    if recipe.rng == "q":
        origin = f"file {recipe.bits_sha256[:6]}" if recipe.bits_sha256 else "simulated"
        name = f"{recipe.q_bits}-bit Q ({origin})"
        return f"{name} cut to {recipe.word_size} bits" if recipe.word_size else name
    return f"{recipe.word_size}-bit {name}" if recipe.word_size else name


def precision(recipe: Recipe) -> str:
    source = GENERATORS[recipe.rng].source
    bits = source.bits if source else recipe.q_bits or 32
    return f"{min(bits, recipe.word_size or bits)}-bit draws, 64-bit floats"


def phrases(recipe: Recipe) -> dict[str, str]:
    """Every setting but the seed and the number of runs, as short phrases."""
    return {
        "problem": recipe.definition.label,
        "optimiser": OPTIMISERS[recipe.optimiser].label,
        "generator": generator_label(recipe),
        "confinement": "clamp" if recipe.confinement == "clamp" else "no confinement",
        "radius": f"{recipe.radius} law",
        "swarm_size": f"{recipe.swarm_size} particles",
        "links": f"K = {recipe.k}" if recipe.link_probability is None else f"p = {recipe.p:g}",
        "w": f"w = {recipe.w:g}",
        "c": f"c = {recipe.c:g}",
        "start": f"start box {recipe.start_low:g} to {recipe.start_high:g}",
        "budget": f"budget {recipe.budget:,}",
        "tolerance": f"tolerance {recipe.tolerance:g}",
        "stop": f"stop at the {recipe.stop}",
        "streams": f"{recipe.streams} streams",
    }


def differences(recipes: Sequence[Recipe]) -> list[str]:
    """Each recipe named by what sets it apart. Simulated bits are always named."""
    all_phrases = [phrases(recipe) for recipe in recipes]
    differing = {key for key in all_phrases[0] if len({each[key] for each in all_phrases}) > 1}
    if "problem" in differing:  # these follow from it
        differing -= {"budget", "tolerance"}
    labels = []
    for recipe, own in zip(recipes, all_phrases, strict=True):
        simulated = recipe.rng == "q" and not recipe.bits_sha256
        parts = [phrase for key, phrase in own.items() if key in differing or (simulated and key == "generator")]
        labels.append(", ".join(parts if differing else [*parts, f"seed {recipe.seed}"]))
    return labels


def headline(recipe: Recipe) -> str:
    words = phrases(recipe)
    return (
        f"{words['optimiser']} on {words['problem']} with {words['generator']}, {words['swarm_size']}, "
        f"{words['budget']}, {words['tolerance']}, seed {recipe.seed}"
    )


def special_warning(recipe: Recipe) -> str | None:
    """Rule 1."""
    problem = recipe.definition
    return problem.special and (
        f"The optimum of {problem.label} lies {problem.special}, a place that some optimisers favour: "
        "do not trust a comparison on this problem alone."
    )
