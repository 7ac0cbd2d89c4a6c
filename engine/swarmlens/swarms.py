"""Swarms to look at. They come from the same kernels as every run, paused between moves."""

from typing import NamedTuple

import numpy as np

from swarmlens.arrays import Bools, Floats, Ints
from swarmlens.flight import Flight, Setup
from swarmlens.randomness.stream import FULL, coarse
from swarmlens.recipe import Recipe
from swarmlens.supplies import NONE, Supplies

POSITIONS = 2_000  # as in Clerc's Figure 2.1
CENTRE = 0.5  # "near the centre": within this in each coordinate, which is a quarter of Flat's area


def on_flat(recipe: Recipe) -> Recipe:
    """The same optimiser and randomness on the Flat problem, with a budget that does not get in the way."""
    return recipe.replace(problem="flat", budget=10**9, tolerance=None, runs=1)


def film(recipe: Recipe, supplies: Supplies = NONE, number: int = 1) -> Floats:
    """A run as iterations × particles × coordinates, from its start. It is cut short if the run ends."""
    setup = Setup(recipe, supplies)
    flight, size, frames = Flight(setup, setup.stream(number)), recipe.swarm_size, []
    for _ in range(max(-(-POSITIONS // size), 5) + 1):
        going = flight.advance(size)
        frames.append(flight.x.copy())
        if not going:
            break
    return np.array(frames)


def cloud(recipe: Recipe, runs: int = 25) -> Floats:
    """The positions of several runs after their start."""
    return np.concatenate(
        [film(recipe.replace(streams="independent"), number=n + 1)[1:].reshape(-1, 2) for n in range(runs)]
    )


class Shares(NamedTuple):
    centre: float
    boundary: float
    outside: float


def shares(positions: Floats) -> Shares:
    """Where positions on Flat lie. One that is not finite is outside."""
    reach = np.abs(positions).max(axis=-1)
    return Shares(float(np.mean(reach <= CENTRE)), float(np.mean(reach == 1)), float(np.mean(~(reach <= 1))))


def sampled_positions(recipe: Recipe, runs: int, supplies: Supplies = NONE) -> Floats:
    """From each independent run, the position after one move, which a separate generator picks.

    Positions within one run depend on each other; a run's best, or one fixed particle, would hide the bias.
    """
    setup, size = Setup(recipe.replace(streams="independent"), supplies), recipe.swarm_size
    moves = np.random.default_rng([recipe.seed, 1]).integers(POSITIONS, size=runs)
    positions = np.full((runs, recipe.definition.dimension), np.inf)  # a swarm that has left for good is outside
    for number, move in enumerate(moves.tolist()):
        flight = Flight(setup, setup.stream(number + 1))
        if flight.advance(size + move + 1):
            positions[number] = flight.x[move % size]
    return positions


def start_grid(recipe: Recipe) -> Floats | None:
    """Every coordinate on Flat that uniform sampling can draw, equally likely; None if they are too many to matter."""
    cut = recipe.word_size if recipe.word_use in ("all", "start") else None
    bits = recipe.q_bits if recipe.q_bits and recipe.q_bits <= 16 else cut
    if bits is None or bits > 16:
        return None
    return 2 * np.array([coarse(k / (2**bits - 1), cut or FULL) for k in range(2**bits)]) - 1


class Steps(NamedTuple):
    """The moves of one SPSO 2011 run, each array being iterations × particles × coordinates where that applies."""

    x: Floats  # before the move
    v: Floats
    p: Floats  # the particle's previous best
    l: Floats  # noqa: E741 (the paper's name for its informants' best)
    G: Floats
    drawn: Floats  # x' in the paper
    after: Floats
    alone: Bools  # the particle is its own best informant, so l = p
    informs: Bools  # iterations × particles × particles
    memories: Floats  # iterations × particles × particles × coordinates: all previous bests at each move

    @property
    def radius(self) -> Floats:
        return np.linalg.norm(self.G - self.x, axis=-1)

    @property
    def exploits(self) -> Bools:
        """Section 4.1: the new position lies in at least one of that iteration's hyperspheres."""
        distances = np.linalg.norm(self.after[:, :, None] - self.G[:, None], axis=-1)
        return (distances <= self.radius[:, None]).any(axis=2)


def steps(recipe: Recipe, iterations: int) -> Steps:
    """Run 1, a move at a time. It is not confined, so that every position is exactly the sum of its parts."""
    setup = Setup(recipe.replace(optimiser="spso2011", confinement="none", stop="budget", budget=10**9))
    flight, size, moves = Flight(setup, setup.stream()), recipe.swarm_size, []
    run = flight.run
    flight.advance(size)
    for move in range(iterations * size):
        s = move % size
        x, v, P, fP = flight.x[s].copy(), flight.v[s].copy(), flight.P.copy(), run.fP.copy()
        flight.advance(1)
        informants, after = run.informants[s, : run.informed[s]], flight.x[s].copy()
        g = informants[fP[informants].argmin()]
        G, drawn, informs = x + flight.pull, after - recipe.w * v, np.isin(np.arange(size), informants)
        moves.append((x, v, P[s], P[g], G, drawn, after, g == s, informs, P))
    columns = map(np.array, zip(*moves, strict=True))
    return Steps(*(column.reshape(iterations, size, *column.shape[1:]) for column in columns))


def word_sizes(recipe: Recipe, supplies: Supplies = NONE, most: int = 2_500) -> Ints:
    """The word size in each iteration of run 1."""
    setup = Setup(recipe, supplies)
    flight, sizes = Flight(setup, setup.stream()), list[int]()
    while len(sizes) < most and flight.advance(recipe.swarm_size):
        sizes.append(int(flight.run.now["word_size"]))
    return np.array(sizes)


def first_draws(recipe: Recipe, count: int, supplies: Supplies = NONE) -> Floats:
    """What run 1 reads first, at its word size."""
    setup = Setup(recipe, supplies)
    return np.array([coarse(u, recipe.word_size or FULL) for u in setup.source.take(setup.stream(), count)])


def drawn_list(recipe: Recipe, number: int) -> tuple[float, ...]:
    """The list that this run drew. As a recipe's `numbers`, it repeats the run."""
    setup = Setup(recipe)
    return tuple(setup.source.take(setup.stream(number), recipe.list_length or 0).tolist())
