"""The steps that all optimisers share: the grid, confinement, evaluation and the stopping rule."""

from collections.abc import Callable
from typing import Any

import numpy as np

from swarmlens.base.arrays import Floats, Record
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import ALL_LANES, copy, in_lanes, lanes
from swarmlens.optimisers.state import DIVERGED, FAILED, PAUSED, SOLVED, SPENT, STUCK, TARGETS, Search, set_word_size
from swarmlens.problems.problem import HIGH, LOW, ORIGIN, SPAN, STEP, Objective
from swarmlens.randomness.stream import Fill, Stream, draw

MAX_IDLE = 1_000  # iterations without an evaluation; after that the points have left for good
Move = Callable[[Search, Any, Stream, Fill, int], bool | None]
HitWall = Callable[[Any, int, int], None]


@inlined
def iterate(
    search: Search, state: Any, stream: Stream, fill: Fill, objective: Objective, moves: int,
    place: Move, move: Move, hit_wall: HitWall, learn: Callable[[Search, Any, int], None],
) -> int:  # fmt: skip
    """The loop of every optimiser. Step numbers follow docs/algorithm.md.

    The optimiser says how to `place` point s at the start, how to `move` it (False if the source is stuck), what else
    happens when its coordinate d is stopped at a wall, and what to `learn` from its value.
    """
    now = search.now
    for _ in range(moves):
        s, inside = int(now.s), True
        if now.iteration == 0:
            place(search, state, stream, fill, s)
            snap(search, s)
        else:
            if not move(search, state, stream, fill, s):  # 1 to 2.6
                return STUCK
            if now.evaluations >= search.rules.budget:  # 2.7
                return SPENT
            inside = confine(search, state, s, hit_wall)  # 2.8, 2.9
        if inside:  # 2.10
            if not evaluate(search, objective, s):
                return FAILED
            learn(search, state, s)
        if now.traced < len(search.trace):
            _trace(search.trace[now.traced], search.space, search.x[s], search.value[0] if inside else np.nan)
            now.traced += 1
        status = pass_turn(search)  # 3
        if status != PAUSED:
            return status
    return PAUSED


@not_inlined
def _trace(row: Floats, space: Floats, x: Floats, value: float) -> None:
    for d in range(len(row) - 1):
        row[d] = space[ORIGIN, d] + space[SPAN, d] * x[d]
    row[-1] = value


@inlined
def sample_start(search: Search, state: Any, stream: Stream, fill: Fill, s: int) -> bool:
    """Point s, uniformly in the start box."""
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        search.x[s, d] = low + draw(stream, fill, search.now.start_bits) * (high - low)
    return True


@inlined
def ignore(*what: object) -> None:
    """For an optimiser with nothing to do at a wall, or nothing to learn."""


@inlined
def start_box(search: Search, d: int) -> tuple[float, float]:
    low, high, rules = search.space[LOW, d], search.space[HIGH, d], search.rules
    return low + rules.start_low * (high - low), high - (1 - rules.start_high) * (high - low)


@inlined
def snap(search: Search, s: int) -> None:
    if search.rules.gridded:
        for d in range(search.now.dimension):
            q = search.space[STEP, d]
            if q > 0:
                search.x[s, d] = q * np.floor(search.x[s, d] / q + 0.5)


@inlined
def confine(search: Search, state: Any, s: int, hit_wall: HitWall) -> bool:
    """Snap s to the grid and apply the confinement. False if it is left outside. NaN counts as outside."""
    snap(search, s)
    x, low, high = search.x[s], search.space[LOW], search.space[HIGH]
    inside = ALL_LANES
    for d in in_lanes(len(x)):
        inside &= (lanes(low)[d] <= lanes(x)[d]) & (lanes(x)[d] <= lanes(high)[d])
    if inside == ALL_LANES or not search.rules.clamp:
        return inside == ALL_LANES
    for d in range(len(x)):
        if not low[d] <= x[d] <= high[d]:
            x[d] = high[d] if x[d] > high[d] else low[d]
            hit_wall(state, s, d)
    search.now.clamped += 1
    snap(search, s)
    return True


@inlined
def evaluate(search: Search, objective: Objective, s: int) -> bool:
    """Evaluate s, and note what is strictly better, which NaN never is. False if the objective failed."""
    now, data = search.now, search.data
    point, origin, span, x = (
        lanes(search.point),
        lanes(search.space[ORIGIN]),
        lanes(search.space[SPAN]),
        lanes(search.x[s]),
    )
    for d in in_lanes(now.dimension):
        point[d] = origin[d] + span[d] * x[d]
    if not objective(search.point.ctypes, now.dimension, data.ctypes, len(data), search.value.ctypes):
        return False
    f = search.value[0]
    now.evaluations += 1
    if f < now.best or now.evaluations == 1:
        copy(search.point, search.best_point)
    if f < now.best:
        now.best = f
        if now.first_hit == 0 and error(f, search.rules) <= search.rules.tolerance:
            now.first_hit = now.evaluations
        while now.targets_hit < len(TARGETS) and error(f, search.rules) <= TARGETS[now.targets_hit]:
            search.hits[now.targets_hit] = now.evaluations
            now.targets_hit += 1
    if now.evaluations == search.checkpoints[now.checkpoint]:
        search.curve[now.checkpoint] = now.best
        now.checkpoint += 1
    return True


@inlined
def error(f: float, rules: Record) -> float:
    return abs(f - rules.target) if rules.exact else f - rules.target


@inlined
def pass_turn(search: Search) -> int:
    """After the last point, close the iteration and say whether the run goes on."""
    now, rules = search.now, search.rules
    now.s += 1
    if now.s < now.size:
        return PAUSED
    started = now.iteration > 0
    now.improved = started and now.best < now.best_before
    now.idle = now.idle + 1 if now.evaluations == now.evaluations_before else 0
    now.s, now.best_before, now.evaluations_before = 0, now.best, now.evaluations
    now.iteration += 1
    if not started:
        return PAUSED
    if rules.adapt:
        change = rules.adapt if now.improved else -rules.adapt
        set_word_size(now, rules.uses, min(max(now.word_size + change, rules.fewest_bits), rules.most_bits))
    if rules.stop_at_tolerance and error(now.best, rules) <= rules.tolerance:
        return SOLVED
    if now.evaluations >= rules.budget:
        return SPENT
    return DIVERGED if now.idle >= MAX_IDLE else PAUSED
