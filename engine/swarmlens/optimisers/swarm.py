"""The steps that all optimisers share: links, the grid, confinement, evaluation and the stopping rule."""

from collections.abc import Callable

import numpy as np

from swarmlens.arrays import Floats, Record
from swarmlens.compiling import inlined
from swarmlens.lanes import ALL, WIDTH, as_is, gather, least, load, lowest_bit, smaller, store
from swarmlens.optimisers.state import (
    DIVERGED,
    FAILED,
    HIGH,
    LOW,
    ORIGIN,
    PAUSED,
    SOLVED,
    SPAN,
    SPENT,
    STEP,
    STUCK,
    Run,
    set_word_size,
)
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, raw_threshold, reserve

_GROUP = 60
MAX_IDLE = 1_000  # iterations without an evaluation; after that the swarm has left for good


Step = Callable[[Run, Record, Stream, Fill, int], bool | None]


@inlined
def iterate(
    run: Run, settings: Record, stream: Stream, fill: Fill, objective: Objective, data: Floats, moves: int,
    place: Step, fly: Step, linked: bool, rebound: float,
) -> int:  # fmt: skip
    """The loop of every optimiser, which says how to `place` a particle and how to `fly` it. Steps are SPSO 2011's."""
    now = run.now
    for _ in range(moves):
        s = int(now.s)
        if now.iteration == 0:
            place(run, settings, stream, fill, s)
            snap(run, settings, s)
            for d in range(now.dimension):
                run.P[s, d] = run.x[s, d]
            inside = True
        else:
            if linked and s == 0 and now.relink:  # 1
                link(run, settings, stream, fill)
            if not fly(run, settings, stream, fill, s):  # 2.1 to 2.6
                return STUCK
            if now.evaluations >= settings.budget:  # 2.7
                return SPENT
            inside = confine(run, settings, s, rebound)  # 2.8, 2.9
        if inside and not evaluate(run, settings, objective, data, s):  # 2.10
            return FAILED
        status = next_particle(run, settings)  # 3
        if status != PAUSED:
            return status
    return PAUSED


@inlined
def start_box(run: Run, settings: Record, d: int) -> tuple[float, float]:
    low, high = run.space[LOW, d], run.space[HIGH, d]
    return low + settings.start_low * (high - low), high - (1 - settings.start_high) * (high - low)


@inlined
def link(run: Run, settings: Record, stream: Stream, fill: Fill) -> None:
    """Draw new links: m informs s with probability p, and everyone informs itself."""
    size, threshold = len(run.x), raw_threshold(settings.p, run.now.link_bits)
    for s in range(size):
        informants, count = run.informants[s], 0
        for first in range(0, size, _GROUP):  # a mask holds the links from so many particles
            group, own = min(_GROUP, size - first), s - first
            at, links = reserve(stream, fill, _GROUP), 0
            for i in range(0, group, WIDTH):
                links |= (load(stream.block, at + i) < threshold) << i
            stream.at.cursor += group
            if 0 <= own < group:  # s takes no draw, so those after it move up by one
                links = (links & ((1 << own) - 1)) | (1 << own) | (links >> own << (own + 1))
                stream.at.cursor -= 1
            links &= (1 << group) - 1
            while links:
                informants[np.uint64(count)] = first + lowest_bit(links)
                count, links = count + 1, links & (links - 1)
        run.informed[s] = count
        for i in range(2 * WIDTH):  # so that whole lanes can be read
            informants[np.uint64(count + i)] = s


@inlined
def best_informant(run: Run, s: int) -> int:
    """The informant of s with the lowest previous best; on a tie, the lowest index."""
    informants, best, g = run.informants[s], np.inf, int(run.informants[s, 0])
    for i in range(0, run.informed[s], 2 * WIDTH):  # seldom more than once
        these, those = gather(run.fP, informants, i), gather(run.fP, informants, i + WIDTH)
        lowest = least(smaller(these, those))
        if lowest < best:
            # Merged, these two would need 512-bit instructions, which slow some processors down as a whole.
            places = as_is(these <= lowest) | (those <= lowest) << WIDTH
            best, g = lowest, int(informants[np.uint64(i + lowest_bit(places))])
    return g


@inlined
def snap(run: Run, settings: Record, s: int) -> None:
    if settings.gridded:
        for d in range(run.now.dimension):
            q = run.space[STEP, d]
            if q > 0:
                run.x[s, d] = q * np.floor(run.x[s, d] / q + 0.5)


@inlined
def confine(run: Run, settings: Record, s: int, rebound: float) -> bool:
    """Snap s to the grid and apply the confinement. False if it is left outside. NaN counts as outside."""
    snap(run, settings, s)
    x, v, low, high = run.x[s], run.v[s], run.space[LOW], run.space[HIGH]
    inside = ALL
    for d in range(0, len(x), WIDTH):
        inside &= (load(low, d) <= load(x, d)) & (load(x, d) <= load(high, d))
    if inside == ALL or not settings.clamp:
        return inside == ALL
    for d in range(len(x)):
        if not low[d] <= x[d] <= high[d]:
            x[d] = high[d] if x[d] > high[d] else low[d]
            v[d] *= rebound
    snap(run, settings, s)
    return True


@inlined
def evaluate(run: Run, settings: Record, objective: Objective, data: Floats, s: int) -> bool:
    """Evaluate s, and remember what is strictly better, which NaN never is. False if the objective failed."""
    now, x, point = run.now, run.x[s], run.point
    for d in range(0, len(x), WIDTH):
        store(point, d, load(run.space[ORIGIN], d) + load(run.space[SPAN], d) * load(x, d))
    if not objective(point.ctypes, now.dimension, data.ctypes, len(data), run.value.ctypes):
        return False
    f = run.value[0]
    now.evaluations += 1
    if f < run.fP[s]:
        for d in range(0, len(x), WIDTH):
            store(run.P[s], d, load(x, d))
        run.fP[s] = f
        if f < now.best:
            now.best, now.leader = f, s
            if now.first_hit == 0 and succeeds(f, settings):
                now.first_hit = now.evaluations
    if now.evaluations == run.checkpoints[now.checkpoint]:
        run.curve[now.checkpoint] = now.best
        now.checkpoint += 1
    return True


@inlined
def succeeds(f: float, settings: Record) -> bool:
    return (abs(f - settings.target) if settings.targeted else f) <= settings.tolerance


@inlined
def next_particle(run: Run, settings: Record) -> int:
    """Pass the turn on. After the last particle, close the iteration and say whether the run goes on."""
    now = run.now
    now.s += 1
    if now.s < len(run.x):
        return PAUSED
    started = now.iteration > 0
    now.relink = not (started and now.best < now.best_before)
    now.idle = now.idle + 1 if now.evaluations == now.evaluations_before else 0
    now.s, now.best_before, now.evaluations_before = 0, now.best, now.evaluations
    now.iteration += 1
    if not started:
        return PAUSED
    if settings.adapt:
        change = -settings.adapt if now.relink else settings.adapt
        set_word_size(now, settings.uses, min(max(now.word_size + change, settings.fewest_bits), settings.most_bits))
    if settings.stop_at_tolerance and succeeds(now.best, settings):
        return SOLVED
    if now.evaluations >= settings.budget:
        return SPENT
    return DIVERGED if now.idle >= MAX_IDLE else PAUSED
