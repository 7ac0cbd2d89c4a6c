"""A recipe made ready to run, and one run of it in progress."""

from typing import Any, NamedTuple

import numpy as np

from swarmlens.arrays import Floats, Ints, record
from swarmlens.errors import RunError
from swarmlens.optimisers import OPTIMISERS, state
from swarmlens.problems.own import formula_objective
from swarmlens.problems.problem import catalogue_objective
from swarmlens.randomness import GENERATORS, Source, list_source, q_source
from swarmlens.randomness.stream import BLOCK, FULL, Stream, draws_read
from swarmlens.recipe import Recipe
from swarmlens.supplies import NONE, Supplies

CHECKPOINTS = 64


def checkpoints(budget: int) -> Ints:
    """The evaluation counts at which every run notes its best value: closer together early on."""
    steps = np.arange(1, CHECKPOINTS + 1)
    return np.unique(-(-budget * steps**2 // CHECKPOINTS**2))


class Outcome(NamedTuple):
    """What a finished run leaves."""

    best: float
    evaluations: int
    first_hit: int  # 0 for none
    draws: int
    status: int
    position: Floats
    curve: Floats


def source_of(recipe: Recipe, supplies: Supplies) -> Source:
    if recipe.rng == "list":
        return list_source(recipe.numbers, recipe.list_length or 0)
    return GENERATORS[recipe.rng].source or q_source(recipe.q_bits or 32, supplies.bits if recipe.bits_sha256 else None)


class Setup:
    """What all runs of a recipe share. Making one compiles nothing."""

    def __init__(self, recipe: Recipe, supplies: Supplies = NONE) -> None:
        supplies.check(recipe)
        self.recipe, self.supplies = recipe, supplies
        self.problem = problem = recipe.definition
        self.source = source_of(recipe, supplies)
        self.checkpoints = checkpoints(recipe.budget)
        self.settings = record(
            state.SETTINGS,
            w=recipe.w,
            c=recipe.c,
            p=recipe.p,
            start_low=recipe.start_low,
            start_high=recipe.start_high,
            target=problem.target or 0.0,
            targeted=problem.target is not None,
            tolerance=np.nan if recipe.goal is None else recipe.goal,
            uses=state.USES[recipe.word_use],
            adapt={"off": 0, "fewer": -1, "more": 1}[recipe.adaptive],
            fewest_bits=recipe.adaptive_low,
            most_bits=recipe.adaptive_high,
            budget=recipe.budget,
            clamp=recipe.confinement == "clamp",
            volume=recipe.radius == "volume",
            gridded=problem.step is not None,
            stop_at_tolerance=recipe.stop == "tolerance",
        )

    @property
    def objective(self) -> Any:
        function = self.problem.function
        if function is None:
            assert self.supplies.function
            return self.supplies.function.objective
        return formula_objective(function) if isinstance(function, str) else catalogue_objective(function)

    def failure(self, point: Floats) -> RunError:
        """Only a user's function can fail."""
        assert self.supplies.function
        return self.supplies.function.failure(point)

    def stream(self, number: int = 1, block: int = BLOCK) -> Stream:
        """The stream of run `number`; in a chain, the stream as the first run finds it."""
        if self.recipe.streams == "chained":
            return self.source.chained(self.recipe.seed, block)
        return self.source.independent(self.recipe.seed, number, block)


class Flight:
    """One run, which can be advanced by any number of moves at a time."""

    def __init__(self, setup: Setup, stream: Stream) -> None:
        recipe, problem = setup.recipe, setup.problem
        self.setup, self.stream = setup, stream
        self.run = state.new_run(recipe.swarm_size, problem.space, setup.checkpoints)
        bits = recipe.word_size or (FULL if recipe.adaptive == "off" else recipe.adaptive_high)
        state.set_word_size(self.run.now, state.USES[recipe.word_use], bits)
        vectors = (self.run.x, self.run.v, self.run.P, self.run.pull, self.run.point)
        self.x, self.v, self.P, self.pull, self.point = (each[..., : problem.dimension] for each in vectors)  # unpadded
        self.status = state.PAUSED
        self._draws_before = draws_read(stream)
        self._kernel = OPTIMISERS[recipe.optimiser].compiled
        self._arguments = (self.run, setup.settings, stream, setup.source.compiled, setup.objective, problem.data)

    def advance(self, moves: int, wanted: object = None) -> bool:
        """Make up to so many moves, which is too quick to need `wanted`. True while there are more to make."""
        if self.status == state.PAUSED:
            self.status = self._kernel(*self._arguments, moves)
        if self.status == state.FAILED:
            raise self.setup.failure(self.point)
        return self.status == state.PAUSED

    def outcome(self) -> Outcome:
        run, now = self.run, self.run.now
        run.curve[now["checkpoint"] :] = now["best"]
        return Outcome(
            best=float(now["best"]),
            evaluations=int(now["evaluations"]),
            first_hit=int(now["first_hit"]),
            draws=draws_read(self.stream) - self._draws_before,
            status=self.status,
            position=self.setup.problem.from_space(self.P[now["leader"]]),
            curve=run.curve,
        )
