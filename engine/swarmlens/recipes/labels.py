"""Recipes in words: the labels that charts, tables and sentences use for them."""

from collections.abc import Callable, Sequence

from swarmlens.base.parameters import format_parameter_value
from swarmlens.optimisers import libraries
from swarmlens.optimisers.optimiser import LEGACY
from swarmlens.problems.identity import hash_of_identity
from swarmlens.randomness import GENERATORS
from swarmlens.recipes.recipe import Recipe
from swarmlens.recipes.relevance import idle_settings

Phrases = dict[str, str]  # a short phrase for each topic, such as {"budget": "budget 4,000"}
TASK_TOPICS = ("problem", "budget", "tolerance", "threshold")
_FLOAT_BITS = 53  # the bits in the mantissa of a 64-bit float
_CONFINEMENT_PHRASES = {"clamp": "clamp", "none": "no confinement", "free": "evaluated outside"}


def generator_label(recipe: Recipe) -> str:
    """Describe the recipe's random numbers with their word size, as in "3-bit KISS"."""
    if recipe.numpy_generator:
        return "NumPy's PCG64"

    label = _source_label(recipe)
    bits = recipe.word_size
    if recipe.adaptive != "off":
        label += f" at {recipe.adaptive_low} to {recipe.adaptive_high} bits"
        if bits:
            label += f" from {bits}"
        label += f", {recipe.adaptive} on success"
    elif bits and GENERATORS[recipe.rng].source:
        label = f"{bits}-bit {label}"
    elif bits:  # the label of Q or of a list has a number in it already
        label += f" cut to {bits} bits"

    if recipe.word_use != "all":
        label += f" for the {recipe.word_use} only"
    return label


def _source_label(recipe: Recipe) -> str:
    """Say where the recipe's random numbers come from: a generator, a file of bits or a list."""
    if recipe.rng == "q":
        origin = f"file {recipe.bits_sha256[:6]}" if recipe.bits_sha256 else "simulated"
        return f"{recipe.q_bits}-bit Q ({origin})"
    if recipe.rng == "list" and recipe.numbers:
        return f"a fixed list of {len(recipe.numbers)}"
    if recipe.rng == "list":
        return f"drawn lists of {recipe.list_length}"
    return GENERATORS[recipe.rng].label


def precision_label(recipe: Recipe) -> str:
    """State the word sizes, as Clerc's fourth rule asks. An example is "3-bit draws, 64-bit floats"."""
    source = GENERATORS[recipe.rng].source
    source_bits = source.bits if source else recipe.q_bits or _FLOAT_BITS
    if recipe.adaptive == "off":
        fewest = most = recipe.word_size or source_bits
    else:
        fewest = recipe.adaptive_low
        most = recipe.adaptive_high
    if recipe.word_use != "all":  # the other uses keep all bits
        most = source_bits

    fewest = min(fewest, source_bits)
    most = min(most, source_bits)
    bits = str(fewest) if fewest == most else f"{fewest} to {most}"
    return f"{bits}-bit draws, 64-bit floats"


def optimiser_label(recipe: Recipe) -> str:
    """Return the name that the user gave to the recipe's optimiser, or else its own."""
    return recipe.optimiser_name or recipe.chosen_optimiser.label


def optimiser_in_full(recipe: Recipe) -> str:
    """Return what a report's methods call the optimiser. A library's goes by its own name and version."""
    name = libraries.parse_name(recipe.optimiser)
    return f"{name.without_version} (version {name.version})" if name else optimiser_label(recipe)


def problem_label(recipe: Recipe) -> str:
    """Return the name that the user gave to the recipe's problem, or else its own.

    A Python function's own label already has the user's name in it.
    """
    if recipe.problem_name and not recipe.function:
        return recipe.problem_name
    return recipe.definition.label


def phrases(recipe: Recipe) -> Phrases:
    """Return a short phrase for each setting that has an effect, except for the seed and the number of runs.

    Most keys are the names of settings. "generator" covers all settings of the randomness, and "start_low" covers the
    whole start box.
    """
    parameter_values = recipe.parameter_values
    parameter_phrases = {
        name: parameter.phrase(parameter_values)
        for name, parameter in recipe.chosen_optimiser.parameters.items()
        if parameter.phrase
    }
    by_topic = {
        "problem": problem_label(recipe),
        "optimiser": optimiser_label(recipe),
        **_keyword_phrases(recipe),
        "restarts": "no restart" if recipe.restarts == 1 else f"{recipe.restarts:,} restarts",
        "generator": generator_label(recipe),
        "confinement": _CONFINEMENT_PHRASES[recipe.confinement],
        **parameter_phrases,
        "start_low": f"start box {recipe.start_low:g} to {recipe.start_high:g}",
        "budget": f"budget {recipe.budget:,}",
        "tolerance": f"tolerance {recipe.goal or 0:g}",
        "threshold": "no threshold" if recipe.threshold is None else f"threshold {recipe.threshold:g}",
        "stop": f"stop at the {recipe.stop}",
        "streams": f"{recipe.streams} streams",
    }
    idle = idle_settings(recipe.settings())
    return {topic: phrase for topic, phrase in by_topic.items() if topic not in idle}


def _keyword_phrases(recipe: Recipe) -> Phrases:
    """Return a phrase for each keyword argument of a Python optimiser, under a key that no setting can have."""
    keywords = recipe.parameters or {}
    return {f"optimiser.{name}": f"{name} = {format_parameter_value(value)}" for name, value in keywords.items()}


def distinguishing_labels(
    recipes: Sequence[Recipe],
    only: Sequence[str] = (),
    always: Sequence[str] = (),
    phrases_of: Callable[[Recipe], Phrases] = phrases,
) -> list[str]:
    """Return a label for each recipe that says what sets it apart from the others, such as "3-bit KISS".

    `only` limits the labels to these topics, and `always` names topics that are mentioned even if they do not differ.
    Topics are the keys of `phrases`, and `phrases_of` may word them in another way. Recipes that would get the same
    label are numbered.
    """
    all_phrases = [phrases_of(recipe) for recipe in recipes]
    if any(recipe.confinement == "free" for recipe in recipes):  # then a Python optimiser's clamping is a choice too
        for recipe, recipe_phrases in zip(recipes, all_phrases, strict=True):
            if recipe.chosen_optimiser.is_black_box:
                recipe_phrases["confinement"] = _CONFINEMENT_PHRASES[recipe.confinement]
    if only:
        all_phrases = [_on_topics(recipe_phrases, only) for recipe_phrases in all_phrases]

    topics = _differing_topics(recipes, all_phrases)
    if not only:
        topics |= _topics_that_python_code_lacks(recipes)
    topics -= _topics_that_follow_the_optimiser(recipes)
    code_hashes = {hash_of_identity(recipe.chosen_optimiser.identity or "") for recipe in recipes}
    if not only and len(code_hashes) > 1:
        topics.add("optimiser")  # their code differs, even if their names do not
    if "problem" in topics:  # these follow from the problem
        topics -= {"budget", "tolerance"}
    topics |= set(always)

    labels = [_label(recipe, words, topics) for recipe, words in zip(recipes, all_phrases, strict=True)]
    return [label if labels.count(label) == 1 else f"{label} ({number})" for number, label in enumerate(labels, 1)]


def _on_topics(recipe_phrases: Phrases, topics: Sequence[str]) -> Phrases:
    """Keep only the phrases on these topics."""
    return {topic: phrase for topic, phrase in recipe_phrases.items() if topic in topics}


def _differing_topics(recipes: Sequence[Recipe], all_phrases: Sequence[Phrases]) -> set[str]:
    """Return the topics on which the recipes' phrases differ.

    A topic that some recipes lack does not differ for that reason alone, since each optimiser has its own parameters.
    The exception is a keyword argument that one optimiser is given in one recipe, and not in another.
    """
    keyword_topics = {topic for recipe in recipes for topic in _keyword_phrases(recipe)}
    differing = set()
    for topic in {topic for words in all_phrases for topic in words}:
        with_topic = [words for words in all_phrases if topic in words]
        if len({words[topic] for words in with_topic}) > 1:
            differing.add(topic)
        elif topic in keyword_topics:
            optimisers_with = {words["optimiser"] for words in with_topic}
            optimisers_without = {words["optimiser"] for words in all_phrases if topic not in words}
            if optimisers_with & optimisers_without:
                differing.add(topic)
    return differing


def _topics_that_python_code_lacks(recipes: Sequence[Recipe]) -> set[str]:
    """Return the unusual settings of compiled optimisers that set them apart from a Python optimiser beside them."""
    if not any(recipe.chosen_optimiser.is_black_box for recipe in recipes):
        return set()
    topics = set()
    if any((recipe.start_low, recipe.start_high) != (0, 1) for recipe in recipes):
        topics.add("start_low")
    if len({recipe.confinement for recipe in recipes}) > 1:
        topics.add("confinement")
    return topics


def _topics_that_follow_the_optimiser(recipes: Sequence[Recipe]) -> set[str]:
    """Return the topics that need no mention, because the name of each optimiser says enough."""
    topics = set()

    # If the user gave each optimiser a name of its own, the names stand for their parameters.
    given_names = {recipe.optimiser_name for recipe in recipes if recipe.optimiser_name}
    if len(given_names) == len(recipes):
        topics.add("restarts")
        for recipe in recipes:
            topics.update(recipe.parameter_values, _keyword_phrases(recipe))

    # "40 particles" and "40 wolves" are different phrases for the same size.
    swarm_sizes = {recipe.parameter_values.get("swarm_size") for recipe in recipes} - {None}
    if len(swarm_sizes) == 1:
        topics.add("swarm_size")

    if all(_has_default_randomness(recipe) for recipe in recipes):
        topics.add("generator")
    return topics


def _has_default_randomness(recipe: Recipe) -> bool:
    """Say whether the recipe has its optimiser's default generator, at the full word size."""
    is_default_generator = recipe.rng == recipe.chosen_optimiser.default_generator
    return is_default_generator and not recipe.word_size and recipe.adaptive == "off"


def _label(recipe: Recipe, recipe_phrases: Phrases, topics: set[str]) -> str:
    """Join the recipe's phrases on these topics. Simulated bits are always mentioned, so that nobody is misled.

    Without any topic, only the seeds can differ. A user's own optimiser is then named too.
    """
    is_simulated = recipe.rng == "q" and not recipe.bits_sha256
    mentioned = topics | {"generator"} if is_simulated else topics
    parts = [phrase for topic, phrase in recipe_phrases.items() if topic in mentioned]
    if not topics:
        if recipe.chosen_optimiser.identity and "optimiser" in recipe_phrases:
            parts.append(recipe_phrases["optimiser"])
        parts.append(f"seed {recipe.seed}")
    return ", ".join(parts) or recipe_phrases.get("optimiser", "")


def describe_recipe(recipe: Recipe, with_seed: bool = True) -> str:
    """Describe a recipe in one line, as in "DE on Sphere 2D with KISS, 40 members, budget 500, tolerance 1e-06"."""
    words = phrases(recipe)
    topics = ["generator", recipe.chosen_optimiser.size_parameter, *_keyword_phrases(recipe)]
    if recipe.edition == LEGACY:
        topics.append("edition")
    if recipe.restarts > 1:
        topics.append("restarts")
    topics += ["budget", "tolerance", "threshold"]

    details = [words[topic] for topic in topics if topic in words]
    if with_seed:
        details.append(f"seed {recipe.seed}")
    return f"{words['optimiser']} on {words['problem']} with {', '.join(details)}"


def describe_tasks(recipes: Sequence[Recipe]) -> str:
    """Describe the problem, the budget and the goal of some recipes. Equal descriptions are given only once."""
    descriptions = [", ".join(_on_topics(phrases(recipe), TASK_TOPICS).values()) for recipe in recipes]
    return "; ".join(dict.fromkeys(descriptions))


def special_optimum_warning(*recipes: Recipe) -> str | None:
    """Warn of optima at places that some optimisers favour (Clerc's first rule). Return None if there are none."""
    problems = [recipe.definition for recipe in recipes]
    facts = [f"{problem.title} lies {problem.special_place}" for problem in problems if problem.special_place]
    facts = list(dict.fromkeys(facts))
    if not facts:
        return None
    places = "a place" if len(facts) == 1 else "places"
    these_problems = "this problem" if len(facts) == 1 else "these problems"
    return (
        f"The optimum of {', and that of '.join(facts)}, {places} that some optimisers favour: do not trust a "
        f"comparison on {these_problems} alone."
    )
