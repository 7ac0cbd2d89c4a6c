"""Standard PSO 2007: SPSO 2011's ancestor, which moves dimension by dimension. The symbols are SPSO 2011's."""

from swarmlens.arrays import Floats, Record
from swarmlens.compiling import inlined
from swarmlens.optimisers.state import Run
from swarmlens.optimisers.swarm import best_informant, iterate, start_box
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw, uniforms


def advance(
    run: Run, settings: Record, stream: Stream, fill: Fill, objective: Objective, data: Floats, moves: int
) -> int:
    return iterate(run, settings, stream, fill, objective, data, moves, _place, _fly, True, 0.0)


@inlined
def _place(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> None:
    for d in range(run.x.shape[1]):
        low, high = start_box(run, settings, d)
        x = run.x[s, d] = low + draw(stream, fill, run.now.start_bits) * (high - low)
        run.v[s, d] = (low + draw(stream, fill, run.now.start_bits) * (high - low) - x) / 2


@inlined
def _fly(run: Run, settings: Record, stream: Stream, fill: Fill, s: int) -> bool:
    x, v, P, u = run.x[s], run.v[s], run.P, run.scratch
    D, w, c = len(x), settings.w, settings.c
    g = best_informant(run, s)
    if g == s:
        uniforms(stream, fill, run.now.radius_bits, D, u)
        for d in range(D):
            v[d] = w * v[d] + c * u[d] * (P[s, d] - x[d])
            x[d] += v[d]
    else:
        uniforms(stream, fill, run.now.radius_bits, 2 * D, u)
        for d in range(D):
            v[d] = w * v[d] + c * u[2 * d] * (P[s, d] - x[d]) + c * u[2 * d + 1] * (P[g, d] - x[d])
            x[d] += v[d]
    return True
