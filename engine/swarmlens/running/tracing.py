"""Swarms to look at. They come from the same kernels as every run, paused between moves."""

from collections.abc import Iterator

import numpy as np

from swarmlens.base.arrays import Floats, Ints
from swarmlens.randomness.stream import FULL, coarse
from swarmlens.recipes.attachments import NONE, Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.run import Run, Setup

POSITIONS = 2_000  # as in Clerc's Figure 2.1


def on_flat(recipe: Recipe) -> Recipe:
    """The same optimiser and randomness on the Flat problem, with a budget that does not get in the way."""
    return recipe.replace(problem="flat", budget=10**9, tolerance=None, runs=1)


def _iterations(recipe: Recipe, attachments: Attachments, number: int) -> Iterator[Run]:
    """A run after its start and after each iteration, for about as many moves as Clerc drew, or until it ends."""
    setup, size = Setup(recipe, attachments), recipe.population
    run = Run(setup, setup.stream(number))
    for _ in range(max(-(-POSITIONS // size), 5) + 1):
        going = run.advance(size)
        yield run
        if not going:
            return


def film(recipe: Recipe, attachments: Attachments = NONE, number: int = 1) -> Floats:
    """Its positions, as iterations × particles × coordinates."""
    return np.array([run.x.copy() for run in _iterations(recipe, attachments, number)])


def trail(recipe: Recipe, attachments: Attachments = NONE) -> Floats:
    """The best point so far, in each frame of the film."""
    return np.array([run.outcome().position for run in _iterations(recipe, attachments, 1)])


def sampled_positions(recipe: Recipe, runs: int, attachments: Attachments = NONE) -> Floats:
    """From each independent run, the position after one move, which a separate generator picks.

    Positions within one run depend on each other; a run's best, or one fixed particle, would hide the bias.
    """
    setup, size = Setup(recipe.replace(streams="independent"), attachments), recipe.population
    moves = np.random.default_rng([recipe.seed, 1]).integers(POSITIONS, size=runs)
    positions = np.full((runs, recipe.definition.dimension), np.inf)  # a swarm that has left for good is outside
    for number, move in enumerate(moves.tolist()):
        run = Run(setup, setup.stream(number + 1))
        if run.advance(size + move + 1):
            positions[number] = run.x[move % size]
    return positions


def start_grid(recipe: Recipe) -> Floats | None:
    """Every coordinate on Flat that uniform sampling can draw, equally likely; None if they are too many to matter."""
    cut = recipe.word_size if recipe.word_use in ("all", "start") else None
    bits = recipe.q_bits if recipe.q_bits and recipe.q_bits <= 16 else cut
    if bits is None or bits > 16:
        return None
    return 2 * np.array([coarse(k / (2**bits - 1), cut or FULL) for k in range(2**bits)]) - 1


def word_sizes(recipe: Recipe, attachments: Attachments = NONE, most: int = 2_500) -> Ints:
    """The word size in each iteration of run 1."""
    setup = Setup(recipe, attachments)
    run, sizes = Run(setup, setup.stream()), list[int]()
    while len(sizes) < most and run.advance(recipe.population):
        sizes.append(int(run.search.now["word_size"]))
    return np.array(sizes)


def first_draws(recipe: Recipe, count: int, attachments: Attachments = NONE) -> Floats:
    """What run 1 reads first, at its word size."""
    setup = Setup(recipe, attachments)
    return np.array([coarse(u, recipe.word_size or FULL) for u in setup.source.take(setup.stream(), count)])


def drawn_list(recipe: Recipe, number: int) -> tuple[float, ...]:
    """The list that this run drew. As a recipe's `numbers`, it repeats the run."""
    setup = Setup(recipe)
    return tuple(setup.source.take(setup.stream(number), recipe.list_length or 0).tolist())
