"""Standard PSO 2011, draw for draw as Clerc's C program runs it. Step numbers follow docs/algorithm.md.

x, v   a particle's position and velocity
P      its previous best position
g      its best informant
G      the centre of the hypersphere in which it looks next, whose radius is R = ‖G − x‖
"""

import math

from swarmlens.arrays import Floats, Record
from swarmlens.compiling import inlined
from swarmlens.lanes import WIDTH, fused, load, spread, store, total
from swarmlens.optimisers.state import Run
from swarmlens.optimisers.swarm import best_informant, iterate, start_box
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import MAX_REJECTIONS, Fill, Stream, draw, gaussians


def advance(
    run: Run, settings: Record, stream: Stream, fill: Fill, objective: Objective, data: Floats, moves: int
) -> int:
    return iterate(run, settings, stream, fill, objective, data, moves, _place, _fly, True, -0.5)


@inlined
def _place(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> None:
    for d in range(run.now.dimension):
        low, high = start_box(run, settings, d)
        x = run.x[s, d] = low + draw(stream, fill, run.now.start_bits) * (high - low)
        run.v[s, d] = (low - x) + draw(stream, fill, run.now.start_bits) * ((high - x) - (low - x))


@inlined
def _fly(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> bool:
    """Move s by one step, four coordinates at a time. False if the source is stuck."""
    now, x, v, P, pull, direction = run.now, run.x[s], run.v[s], run.P, run.pull, run.direction
    D, w, c = now.dimension, settings.w, settings.c

    g = best_informant(run, s)  # 2.1
    if g == s and not _draw_another(run, stream, fill, s):  # 2.2
        return False

    share = c / 4 if g == s else c / 3  # 2.3: equation 4.1 of the paper, or 4.5, where P_s stands for both bests
    R_squared = spread(0.0)
    for d in range(0, D, WIDTH):
        towards_G = store(pull, d, share * ((load(P[s], d) - load(x, d)) + (load(P[g], d) - load(x, d))))
        R_squared = fused(towards_G, towards_G, R_squared)

    norm_squared = gaussians(stream, fill, now.direction_bits, D, direction)  # 2.4
    if norm_squared < 0:
        return False

    u = draw(stream, fill, now.radius_bits)  # 2.5
    length = math.sqrt(total(R_squared)) * (u ** (1 / D) if settings.volume else u)

    scale = length / math.sqrt(norm_squared) if norm_squared > 0 else 0.0
    for d in range(0, D, WIDTH):  # 2.6: equations 4.3 and 4.4
        velocity = store(v, d, fused(scale, load(direction, d), w * load(v, d) + load(pull, d)))
        store(x, d, load(x, d) + velocity)
    return True


@inlined
def _draw_another(run: Run, stream: Stream, fill: Fill, s: int) -> bool:
    """The original picks a particle other than s and never uses it. The draws count all the same."""
    size = len(run.x)
    for _ in range(MAX_REJECTIONS):  # noqa: SIM110 (Numba compiles no generator expressions)
        if min(int(draw(stream, fill, run.now.link_bits) * size), size - 1) != s:
            return True
    return False
