"""Caveats are facts about the runs that let the tests go ahead, but that the verdict must mention."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from swarmlens.analysis.samples.clamping import clamping_caveat
from swarmlens.analysis.samples.early_stops import find_early_stops
from swarmlens.analysis.samples.feasibility import penalty_caveat
from swarmlens.analysis.samples.side import Side
from swarmlens.base import options
from swarmlens.base.wording import join_words, pluralise
from swarmlens.optimisers.optimiser import LEGACY
from swarmlens.recipes.labels import generator_label, phrases
from swarmlens.recipes.recipe import Recipe
from swarmlens.results.runs import Runs


class Caveat(NamedTuple):
    """One thing that a verdict must say besides its result."""

    text: str
    counts_runs: bool = False  # the text gives a number of runs, so a verdict on several problems must say on which
    is_early_stop: bool = False  # a verdict on several problems sums these up, since each may have its own


def find_caveats(sides: Sequence[Side]) -> list[Caveat]:
    """Return all caveats about these sides, each of them once."""
    caveats = [Caveat(stop.description, is_early_stop=True) for stop in find_early_stops(sides)]
    for side in sides:
        caveats += [Caveat(assumption) for assumption in side.sample.caveats if assumption]
        if unused_generator := unused_generator_caveat(side.sample.runs):
            caveats.append(Caveat(unused_generator))
        if legacy_edition := legacy_edition_caveat(side.sample.runs):
            caveats.append(Caveat(legacy_edition))
    for side in sides:
        if side.repeat_count and len(side) > 1:
            caveats.append(Caveat(_repeats_caveat(side), counts_runs=True))
    if reused_bits := _reused_bit_file_caveat(sides):
        caveats.append(Caveat(reused_bits, counts_runs=True))
    for side in sides:
        if clamping := clamping_caveat(side):
            caveats.append(Caveat(clamping, counts_runs=True))
        if penalties := penalty_caveat(side):
            caveats.append(Caveat(penalties, counts_runs=True))
    if different_instances := _different_instances_caveat(sides):
        caveats.append(Caveat(different_instances))
    caveats += [Caveat(text) for text in _same_source_caveats(sides)]
    return list(dict.fromkeys(caveats))


def _repeats_caveat(side: Side) -> str:
    """Say how many of a side's runs are left out because they are copies of earlier ones."""
    if side.repeat_count == 1:
        return f"1 run of {side.name} only repeats another, and is left out."
    return f"{side.repeat_count:,} runs of {side.name} only repeat others, and are left out."


def _reused_bit_file_caveat(sides: Sequence[Side]) -> str | None:
    """Name the side that went through its bit file most often. Return None if every file had enough bits."""
    laps_by_name = {}
    for side in sides:
        runs = side.sample.runs
        if runs is not None and runs.recipe.bits_sha256 and runs.laps > 1:
            laps_by_name[side.name] = runs.laps
    if not laps_by_name:
        return None
    name = max(laps_by_name, key=laps_by_name.__getitem__)
    laps = laps_by_name[name]
    how_often = "more than once" if laps < 2 else f"{int(laps):,} times"
    return f"The bit file of {name} is too short: its runs read it {how_often}, so the result holds only for that file."


def unused_generator_caveat(runs: Runs | None) -> str | None:
    """Warn if a Python optimiser was given one of our generators, and took little more than a seed from it.

    Return None if there is nothing to warn of. That includes runs from a user's files, for which `runs` is None.
    """
    if runs is None or not runs.recipe.chosen_optimiser.is_black_box:
        return None
    if runs.recipe.numpy_generator or not runs.seldom_draws:
        return None
    name = phrases(runs.recipe)["optimiser"]
    draws = round(float(runs.table["draws"].mean()))
    return (
        f"{name} draws only {pluralise(draws, 'number')} a run from {generator_label(runs.recipe)}. It may seed a "
        "generator of its own, so these runs say nothing about the generator or the word size."
    )


def legacy_edition_caveat(runs: Runs | None) -> str | None:
    """Warn of runs that were made by the legacy edition of an optimiser. Return None for any others."""
    if runs is None or runs.recipe.edition != LEGACY:
        return None
    return (
        f"The legacy edition of {runs.recipe.chosen_optimiser.label} was run, which is not the published algorithm. "
        f"To get the published one, make new runs with {options.PUBLISHED_EDITION}."
    )


def _different_instances_caveat(sides: Sequence[Side]) -> str | None:
    """Name two sides that ran on different instances of the problem. Return None if no two did."""
    name_by_instances = {frozenset(side.sample.instances): side.name for side in sides if side.sample.instances}
    if len(name_by_instances) < 2:
        return None
    two_names = list(name_by_instances.values())[:2]
    return f"{join_words(two_names)} ran on different instances, which may differ in difficulty."


def _same_source_caveats(sides: Sequence[Side]) -> list[str]:
    """Warn where sides use Python code that looks the same, but may not be.

    A recipe knows such code by its source, which leaves out an object's attributes and the data that it reads.
    """
    named_runs = [(side.name, side.sample.runs) for side in sides if side.sample.runs is not None]
    our_runs = [runs for _, runs in named_runs]
    caveats = []
    # A probe holds a function's values at a few fixed points, which would tell two functions apart.
    if len(our_runs) > 1 and our_runs[0].recipe.function and not all(runs.probe for runs in our_runs):
        caveats.append("Their Python functions have one name and source, but cannot be told apart beyond that.")

    names_by_recipe: dict[Recipe, list[str]] = defaultdict(list)
    for name, runs in named_runs:
        if runs.recipe.chosen_optimiser.identity:  # only an optimiser that is known by its source has an identity
            recipe_apart_from_seed_and_runs = runs.recipe.replace(seed=0, runs=1)
            names_by_recipe[recipe_apart_from_seed_and_runs].append(name)
    for names in names_by_recipe.values():
        if len(names) > 1:
            caveats.append(
                f"{join_words(names)} have one Python optimiser's name and source, and cannot be told apart by it."
            )
    return caveats
