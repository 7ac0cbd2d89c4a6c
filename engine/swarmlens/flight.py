"""A recipe made ready to run, and one run of it in progress."""

from typing import NamedTuple

import numpy as np

from swarmlens.arrays import Floats, Ints, record
from swarmlens.errors import InputError
from swarmlens.optimisers import OPTIMISERS, state
from swarmlens.randomness import GENERATORS, q_source
from swarmlens.randomness.bits import Bits
from swarmlens.randomness.stream import BLOCK, FULL, Stream, draws_read
from swarmlens.recipe import Recipe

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


class Setup:
    """What all runs of a recipe share. Making one compiles nothing."""

    def __init__(self, recipe: Recipe, bits: Bits | None = None) -> None:
        _check_bits(recipe, bits)
        self.recipe = recipe
        self.bits = bits if recipe.bits_sha256 else None
        self.problem = problem = recipe.definition
        self.source = GENERATORS[recipe.rng].source or q_source(recipe.q_bits or 32, self.bits)
        self.checkpoints = checkpoints(recipe.budget)
        self.settings = record(
            state.SETTINGS,
            w=recipe.w,
            c=recipe.c,
            p=recipe.p,
            start_low=recipe.start_low,
            start_high=recipe.start_high,
            target=problem.target,
            tolerance=recipe.tolerance,
            budget=recipe.budget,
            clamp=recipe.confinement == "clamp",
            volume=recipe.radius == "volume",
            gridded=problem.step is not None,
            stop_at_tolerance=recipe.stop == "tolerance",
        )

    def stream(self, number: int = 1, block: int = BLOCK) -> Stream:
        """The stream of run `number`; in a chain, the stream as the first run finds it."""
        if self.recipe.streams == "chained":
            return self.source.chained(self.recipe.seed, block)
        return self.source.independent(self.recipe.seed, number, block)


class Flight:
    """One run, which can be advanced by any number of moves at a time."""

    def __init__(self, setup: Setup, stream: Stream) -> None:
        recipe, problem = setup.recipe, setup.problem
        bits = recipe.word_size or FULL
        self.setup, self.stream = setup, stream
        self.run = state.new_run(
            recipe.swarm_size, problem.space, setup.checkpoints,
            start_bits=bits, link_bits=bits, direction_bits=bits, radius_bits=bits,
        )  # fmt: skip
        self.status = state.PAUSED
        self._draws_before = draws_read(stream)
        self._kernel = OPTIMISERS[recipe.optimiser].compiled
        self._arguments = (self.run, setup.settings, stream, setup.source.compiled, problem.objective, problem.data)

    def advance(self, moves: int) -> bool:
        """Make up to so many moves. True while there are more to make."""
        if self.status == state.PAUSED:
            self.status = self._kernel(*self._arguments, moves)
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
            position=self.setup.problem.from_space(run.P[now["leader"]]),
            curve=run.curve,
        )


def _check_bits(recipe: Recipe, bits: Bits | None) -> None:
    if recipe.bits_sha256 is None:
        return
    wanted = f"the bit file whose SHA-256 starts with {recipe.bits_sha256[:12]}"
    if bits is None:
        raise InputError(f"The recipe needs {wanted}: please supply that file.")
    if bits.sha256 != recipe.bits_sha256:
        raise InputError(f"The recipe needs {wanted}, but this one's starts with {bits.sha256[:12]}.")
