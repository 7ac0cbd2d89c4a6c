"""Standard PSO 2007: SPSO 2011's ancestor, which moves dimension by dimension. The symbols are SPSO 2011's."""

from swarmlens.arrays import Floats, Record
from swarmlens.compiling import inlined
from swarmlens.lanes import WIDTH, evens, fused, if_less, load, odds, store
from swarmlens.optimisers.state import Run
from swarmlens.optimisers.swarm import best_informant, iterate, start_box
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, coarse_lanes, draw, reserve


def advance(
    run: Run, settings: Record, stream: Stream, fill: Fill, objective: Objective, data: Floats, moves: int
) -> int:
    return iterate(run, settings, stream, fill, objective, data, moves, _place, _fly, True, 0.0)


@inlined
def _place(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> None:
    for d in range(run.now.dimension):
        low, high = start_box(run, settings, d)
        x = run.x[s, d] = low + draw(stream, fill, run.now.start_bits) * (high - low)
        run.v[s, d] = (low + draw(stream, fill, run.now.start_bits) * (high - low) - x) / 2


@inlined
def _fly(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> bool:
    x, v, P, block, bits = run.x[s], run.v[s], run.P, stream.block, run.now.radius_bits
    D, w, c = run.now.dimension, settings.w, settings.c
    g = best_informant(run, s)
    draws = 1.0 + (g != s)  # for each coordinate
    for d in range(0, D, WIDTH):
        at = reserve(stream, fill, 2 * WIDTH)
        u, more = coarse_lanes(load(block, at), bits), coarse_lanes(load(block, at + WIDTH), bits)
        own, social = if_less(draws, 2.0, u, evens(u, more)), if_less(draws, 2.0, 0.0, odds(u, more))
        stream.at.cursor += min(WIDTH, D - d) * (1 + (g != s))
        pull = own * (load(P[s], d) - load(x, d)) + social * (load(P[g], d) - load(x, d))
        velocity = store(v, d, fused(c, pull, w * load(v, d)))
        store(x, d, load(x, d) + velocity)
    return True
