"""Recipes in words."""

from collections.abc import Sequence

from swarmlens.base.parameters import spell_value
from swarmlens.optimisers import OPTIMISERS
from swarmlens.problems.naming import called, digest
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import idle_settings, usual_generator


def generator_label(recipe: Recipe) -> str:
    if recipe.numpy_generator:
        return "NumPy's PCG64"
    name, bits = GENERATORS[recipe.rng].label, recipe.word_size
    if recipe.rng == "q":
        origin = f"file {recipe.bits_sha256[:6]}" if recipe.bits_sha256 else "simulated"
        name = f"{recipe.q_bits}-bit Q ({origin})"
    elif recipe.rng == "list":
        name = f"a fixed list of {len(recipe.numbers)}" if recipe.numbers else f"drawn lists of {recipe.list_length}"
    if recipe.adaptive != "off":
        span = f"{recipe.adaptive_low} to {recipe.adaptive_high} bits" + (f" from {bits}" if bits else "")
        name = f"{name} at {span}, {recipe.adaptive} on success"
    elif bits:
        name = f"{bits}-bit {name}" if GENERATORS[recipe.rng].source else f"{name} cut to {bits} bits"
    return name if recipe.word_use == "all" else f"{name} for the {recipe.word_use} only"


def precision(recipe: Recipe) -> str:
    source = GENERATORS[recipe.rng].source
    bits = source.bits if source else recipe.q_bits or 53
    fewest, most = (
        (recipe.adaptive_low, recipe.adaptive_high) if recipe.adaptive != "off" else [recipe.word_size or bits] * 2
    )
    fewest, most = min(fewest, bits), min(most, bits) if recipe.word_use == "all" else bits
    return f"{fewest if fewest == most else f'{fewest} to {most}'}-bit draws, 64-bit floats"


def phrases(recipe: Recipe) -> dict[str, str]:
    """The settings that have an effect, but for the seed and the number of runs, as short phrases."""
    idle, code, own = idle_settings(recipe.settings()), recipe.optimiser_code, recipe.parameter_values
    declared = {} if code else OPTIMISERS[recipe.optimiser].parameters
    said = {
        "problem": (not recipe.function and recipe.problem_name) or recipe.definition.label,
        "optimiser": recipe.optimiser_name or (called(code) if code else OPTIMISERS[recipe.optimiser].label),
        **{f"optimiser.{name}": f"{name} = {spell_value(value)}" for name, value in (recipe.parameters or {}).items()},
        "restarts": "no restart" if recipe.restarts == 1 else f"{recipe.restarts:,} restarts",
        "generator": generator_label(recipe),
        "confinement": "clamp" if recipe.confinement == "clamp" else "no confinement",
        **{name: phrase(own) for name in own if (phrase := declared[name].phrase)},
        "start_low": f"start box {recipe.start_low:g} to {recipe.start_high:g}",
        "budget": f"budget {recipe.budget:,}",
        "tolerance": f"tolerance {recipe.goal or 0:g}",
        "threshold": "no threshold" if recipe.threshold is None else f"threshold {recipe.threshold:g}",
        "stop": f"stop at the {recipe.stop}",
        "streams": f"{recipe.streams} streams",
    }
    return {name: phrase for name, phrase in said.items() if name not in idle}


def differences(recipes: Sequence[Recipe], only: Sequence[str] = (), always: Sequence[str] = ()) -> list[str]:
    """Each recipe named by what sets it apart. Simulated bits are always named."""
    all_phrases = [
        {key: said for key, said in phrases(recipe).items() if not only or key in only} for recipe in recipes
    ]
    differing = {
        key for own in all_phrases for key in own if any(each.get(key, own[key]) != own[key] for each in all_phrases)
    }
    differing |= {
        key for own in all_phrases for key in own if key.startswith("optimiser.") and _unshared(key, all_phrases)
    }
    if any(recipe.optimiser_code for recipe in recipes) and not only:  # which these do not reach
        differing |= {"start_low" for each in recipes if (each.start_low, each.start_high) != (0, 1)}
        differing |= {"confinement" for each in recipes if each.confinement != "clamp"}
    differing -= _go_with_the_optimiser(recipes)
    if "optimiser" not in differing and len({digest(each.optimiser_code or "") for each in recipes}) > 1 and not only:
        differing.add("optimiser")
    if "problem" in differing:  # these follow from it
        differing -= {"budget", "tolerance"}
    differing |= set(always)
    labels = []
    for recipe, own in zip(recipes, all_phrases, strict=True):
        simulated = recipe.rng == "q" and not recipe.bits_sha256
        parts = [phrase for key, phrase in own.items() if key in differing or (simulated and key == "generator")]
        labels.append(
            ", ".join(
                parts
                if differing
                else [*parts, *[own["optimiser"]] * bool(recipe.optimiser_code and not only), f"seed {recipe.seed}"]
            )
            or own.get("optimiser", "")
        )
    return [label if labels.count(label) == 1 else f"{label} ({n})" for n, label in enumerate(labels, 1)]


def _unshared(key: str, all_phrases: Sequence[dict[str, str]]) -> bool:
    """Whether an optimiser has this parameter set in one recipe, and not in another."""
    with_it, without = ({each["optimiser"] for each in all_phrases if (key in each) is has} for has in (True, False))
    return bool(with_it & without)


def _go_with_the_optimiser(recipes: Sequence[Recipe]) -> set[str]:
    """Phrases that differ only because each optimiser has its own word or default, or a name that stands for them."""
    found = set()
    if len({recipe.optimiser_name for recipe in recipes} - {None, ""}) == len(recipes):
        found |= {"restarts", *(name for each in recipes for name in each.parameter_values)}
        found |= {f"optimiser.{name}" for each in recipes for name in each.parameters or {}}
    if len({recipe.parameter_values.get("swarm_size") for recipe in recipes} - {None}) == 1:
        found.add("swarm_size")
    if all(
        each.rng == usual_generator(each.settings()) and not each.word_size and each.adaptive == "off"
        for each in recipes
    ):
        found.add("generator")
    return found


def headline(recipe: Recipe) -> str:
    words, size = phrases(recipe), "" if recipe.optimiser_code else OPTIMISERS[recipe.optimiser].size
    own = [*(name for name in words if name.startswith("optimiser.")), *["restarts"] * (recipe.restarts > 1)]
    rest = [words[name] for name in ("generator", size, *own, "budget", "tolerance", "threshold") if name in words]
    return f"{words['optimiser']} on {words['problem']} with {', '.join(rest)}, seed {recipe.seed}"


def tasks(recipes: Sequence[Recipe]) -> str:
    """The problem, budget and goal of some runs, each different one once."""
    said = (
        [words[name] for name in ("problem", "budget", "tolerance", "threshold") if name in words]
        for words in map(phrases, recipes)
    )
    return "; ".join(dict.fromkeys(map(", ".join, said)))


def special_warning(*recipes: Recipe) -> str | None:
    """Rule 1."""
    problems = [recipe.definition for recipe in recipes if recipe.definition.special]
    said = list(dict.fromkeys(f"{each.label.partition(',')[0]} lies {each.special}" for each in problems))
    if not said:
        return None
    places, which = ("a place", "this problem") if len(said) == 1 else ("places", "these problems")
    return (
        f"The optimum of {', and that of '.join(said)}, {places} that some optimisers favour: do not trust a "
        f"comparison on {which} alone."
    )
