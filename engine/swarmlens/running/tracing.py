"""Searches to look at. They are runs like any other, which record their first points."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Ints
from swarmlens.base.errors import InputError
from swarmlens.problems.python_function import PythonFunction
from swarmlens.randomness.stream import FULL_PRECISION, quantise
from swarmlens.recipes.attachments import NO_ATTACHMENTS, Attachments
from swarmlens.recipes.recipe import Recipe
from swarmlens.running.setup import Setup, kernel_run
from swarmlens.running.single_run import start_run

POSITIONS = 2_000  # as in Clerc's Figure 2.1


class Trace(NamedTuple):
    points: Floats  # a row a move, in the problem's units
    values: Floats  # NaN for a point that was not evaluated


def frame_size(recipe: Recipe) -> int:
    return recipe.population


def _moves(recipe: Recipe) -> int:
    """A start, and then about as many as Clerc drew."""
    size = frame_size(recipe)
    return size * (max(-(-POSITIONS // size), 5) + 1)


def for_a_film(recipe: Recipe) -> Recipe:
    """With a budget that just outlasts the film, since some optimisers pace themselves by it."""
    size = frame_size(recipe)
    budget = _moves(recipe) + size
    return recipe.replace(budget=budget, restarts=min(recipe.restarts, budget // size), stop="budget", runs=1)


def on_flat(recipe: Recipe) -> Recipe:
    """The same optimiser and randomness on the Flat problem."""
    return for_a_film(recipe.replace(problem="flat", budget=10**9, tolerance=None))


def trace(setup: Setup, number: int, moves: int) -> Trace:
    """The first moves of a run, or all that it makes."""
    rows = np.empty((moves, setup.problem.dimension + 1))
    run = start_run(setup, number, trace=rows)
    while run.traced < moves and run.advance(moves - run.traced, lambda: run.traced < moves):
        pass
    return Trace(rows[: run.traced, :-1], rows[: run.traced, -1])


class Recorder:
    """Records the runs of one recipe. An optimiser that gives up on Flat is recorded on pure noise."""

    def __init__(self, recipe: Recipe, attachments: Attachments = NO_ATTACHMENTS) -> None:
        self.recipe, self._setup, self.size = recipe, Setup(recipe, attachments), frame_size(recipe)
        self.on_noise, moves = False, _moves(recipe)
        if recipe.chosen_optimiser.is_black_box and recipe.problem == "flat":
            self.on_noise = len(self._trace(1, moves).points) < moves - self.size

    def _trace(self, number: int, moves: int) -> Trace:
        if not self.on_noise:
            return trace(self._setup, number, moves)
        values = np.random.default_rng([self.recipe.seed, number, 2])
        noise = PythonFunction(lambda x: values.random())
        recipe = self.recipe.replace(problem="python", function=noise.name, dimension=2, low=-1, high=1)
        return trace(Setup(recipe, self._setup.attachments._replace(functions=(noise,))), number, moves)

    def film(self, number: int = 1) -> tuple[Floats, Floats]:
        """A run's positions, as frames × points × coordinates; and in each frame, its best point so far."""
        points, values = self._trace(number, _moves(self.recipe))
        if not len(points):
            raise InputError("The optimiser evaluated no point, so there is nothing to show.")
        size = min(self.size, len(points))
        ends, values = np.arange(size, len(points) + 1, size), np.nan_to_num(values, nan=np.inf, posinf=np.inf)
        return points[: ends[-1]].reshape(len(ends), size, -1), points[[values[:end].argmin() for end in ends]]

    def sampled_positions(self, runs: int) -> Floats:
        """From each independent run, the position after one move, which a separate generator picks.

        Positions within one run depend on each other; a run's best, or one fixed particle, would hide the bias.
        """
        moves = self.size + np.random.default_rng([self.recipe.seed, 1]).integers(POSITIONS, size=runs)
        positions = np.full((runs, self.recipe.definition.dimension), np.inf)  # a run that has ended is nowhere inside
        for number, move in enumerate(moves.tolist()):
            if len(points := self._trace(number + 1, move + 1).points) > move:
                positions[number] = points[move]
        return positions


def start_grid(recipe: Recipe) -> Floats | None:
    """Every coordinate on Flat that uniform sampling can draw, equally likely; None if they are too many to matter."""
    cut = recipe.word_size if recipe.word_use in ("all", "start") else None
    bits = recipe.q_bits if recipe.q_bits and recipe.q_bits <= 16 else cut
    if bits is None or bits > 16:
        return None
    return 2 * np.array([quantise(k / (2**bits - 1), cut or FULL_PRECISION) for k in range(2**bits)]) - 1


def word_sizes(recipe: Recipe, attachments: Attachments = NO_ATTACHMENTS, most: int = 2_500) -> Ints:
    """The word size in each iteration of run 1."""
    setup = Setup(recipe, attachments)
    run, sizes = kernel_run(setup, setup.stream()), list[int]()
    while len(sizes) < most and run.advance(recipe.population):
        sizes.append(int(run.search.now["word_size"]))
    return np.array(sizes)


def first_draws(recipe: Recipe, count: int, attachments: Attachments = NO_ATTACHMENTS) -> Floats:
    """What run 1 reads first, at its word size."""
    setup = Setup(recipe, attachments)
    return np.array(
        [quantise(u, recipe.word_size or FULL_PRECISION) for u in setup.source.take_draws(setup.stream(), count)]
    )


def drawn_list(recipe: Recipe, number: int) -> tuple[float, ...]:
    """The list that this run drew. As a recipe's `numbers`, it repeats the run."""
    setup = Setup(recipe)
    return tuple(setup.source.take_draws(setup.stream(number), recipe.list_length or 0).tolist())
