"""The loop that all compiled optimisers share: the grid, the confinement, the evaluation and the stopping rule.

A kernel calls `iterate` with its own few steps, and Numba compiles them all into one function. The numbers in comments
are those of the steps in docs/algorithm.md.

s   the index of the point that is being moved
d   the index of a coordinate; in a loop `in_lanes`, the first of four that are handled at once
x   a position, in the search's own units
f   the objective's value there
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from swarmlens.base.arrays import Floats, Record
from swarmlens.jit.compiling import inlined, not_inlined
from swarmlens.jit.simd import ALL_LANES, copy, in_lanes, lanes
from swarmlens.optimisers.state import (
    DIVERGED,
    FAILED,
    PAUSED,
    SOLVED,
    SPENT,
    STUCK,
    TARGET_ERRORS,
    TRACE_ITERATION,
    TRACE_VALUE,
    Search,
    set_word_size,
)
from swarmlens.problems.problem import HIGH, LOW, ORIGIN, SPAN, STEP, Objective
from swarmlens.randomness.stream import Fill, Stream, draw

MAX_IDLE_ITERATIONS = 1_000  # after so many in a row without an evaluation, the points have left for good

# The steps that an optimiser supplies. `state` holds its own arrays and records.
Move = Callable[[Search, Any, Stream, Fill, int], bool | None]  # (search, state, stream, fill, s)
HitWall = Callable[[Any, int, int], None]  # (state, s, d)
Learn = Callable[[Search, Any, int], None]  # (search, state, s)


@inlined
def iterate(
    search: Search,
    state: Any,
    stream: Stream,
    fill: Fill,
    objective: Objective,
    moves: int,
    place: Move,
    move: Move,
    hit_wall: HitWall,
    learn: Learn,
) -> int:
    """Move and evaluate up to `moves` points, one after another. Return the run's status.

    The status PAUSED means that the run is not finished, so that another call can go on with it.

    Random numbers are read from the `stream`, which `fill` refills. The optimiser supplies four steps:

    place      sets the position of point s in iteration 0
    move       sets it in each later iteration, and returns False if the generator is stuck
    hit_wall   is told that coordinate d of point s was stopped at a wall
    learn      is told that point s has been evaluated, and finds its value in `search.value[0]`
    """
    now = search.now
    for _ in range(moves):
        s = int(now.s)
        is_evaluated = True
        if now.iteration == 0:
            place(search, state, stream, fill, s)
            _snap_to_grid(search, s)
        else:
            if not move(search, state, stream, fill, s):  # 1 to 2.6
                return STUCK
            if now.evaluations >= search.rules.budget:  # 2.7
                return SPENT
            is_evaluated = _confine(search, state, s, hit_wall)  # 2.8 and 2.9

        if is_evaluated:  # 2.10
            if not _evaluate(search, objective, s):
                return FAILED
            learn(search, state, s)

        if now.traced < len(search.trace):
            f = search.value[0] if is_evaluated else np.nan
            _write_trace_row(search.trace[now.traced], search.space, search.x[s], f, now.iteration)
            now.traced += 1

        now.s += 1
        if now.s >= now.size:
            status = _end_iteration(search)  # 3
            if status != PAUSED:
                return status
    return PAUSED


@inlined
def sample_start(search: Search, state: Any, stream: Stream, fill: Fill, s: int) -> bool:
    """Draw point s uniformly in the start box. This can serve as an optimiser's `place` or `move`."""
    for d in range(search.now.dimension):
        low, high = start_box(search, d)
        search.x[s, d] = low + draw(stream, fill, search.now.start_bits) * (high - low)
    return True


@inlined
def ignore(*arguments: object) -> None:
    """Do nothing. An optimiser passes this for each step that it does not need."""


@inlined
def start_box(search: Search, d: int) -> tuple[float, float]:
    """Return the lower and the upper end, in coordinate d, of the box in which the first points are drawn."""
    low = search.space[LOW, d]
    high = search.space[HIGH, d]
    rules = search.rules
    return low + rules.start_low * (high - low), high - (1 - rules.start_high) * (high - low)


@inlined
def _snap_to_grid(search: Search, s: int) -> None:
    """Round each coordinate of point s that has a step to the nearest multiple of that step."""
    if search.rules.has_grid:
        for d in range(search.now.dimension):
            step = search.space[STEP, d]
            if step > 0:
                search.x[s, d] = step * np.floor(search.x[s, d] / step + 0.5)


@inlined
def _confine(search: Search, state: Any, s: int, hit_wall: HitWall) -> bool:
    """Snap point s to the grid, and stop it at the walls if the rules say so. Say whether to evaluate it.

    A coordinate that is NaN counts as outside, and is clamped to its lower bound.
    """
    _snap_to_grid(search, s)
    x = search.x[s]
    low = search.space[LOW]
    high = search.space[HIGH]

    if search.rules.is_free:
        return _is_finite(x)  # points that have overflowed are not evaluated, so their run ends as diverged
    is_inside = _is_inside(search, s)
    if is_inside or not search.rules.clamps:
        return is_inside

    for d in range(len(x)):
        if not low[d] <= x[d] <= high[d]:
            x[d] = high[d] if x[d] > high[d] else low[d]
            hit_wall(state, s, d)
    search.now.clamped += 1
    _snap_to_grid(search, s)
    return True


@inlined
def _is_inside(search: Search, s: int) -> bool:
    """Say whether point s lies within the bounds."""
    x = lanes(search.x[s])
    low = lanes(search.space[LOW])
    high = lanes(search.space[HIGH])
    lanes_inside = ALL_LANES  # a mask with a bit for each lane, which a coordinate outside clears
    for d in in_lanes(search.now.dimension):
        lanes_inside &= (low[d] <= x[d]) & (x[d] <= high[d])
    return lanes_inside == ALL_LANES


@inlined
def _is_finite(x: Floats) -> bool:
    """Say whether all coordinates are finite."""
    is_finite = True
    for d in range(len(x)):
        is_finite &= abs(x[d]) < np.inf
    return is_finite


@inlined
def _evaluate(search: Search, objective: Objective, s: int) -> bool:
    """Evaluate point s, and update the run's best value and its curve. Return False if the objective failed.

    Only a strictly lower value becomes the best, so NaN never does.
    """
    now = search.now
    data = search.data
    point = lanes(search.point)
    origin = lanes(search.space[ORIGIN])
    span = lanes(search.space[SPAN])
    x = lanes(search.x[s])
    for d in in_lanes(now.dimension):
        point[d] = origin[d] + span[d] * x[d]  # into the problem's units
    if not objective(search.point.ctypes, now.dimension, data.ctypes, len(data), search.value.ctypes):
        return False

    f = search.value[0]
    if search.rules.ignores_best_outside and not _is_inside(search, s):
        f = np.inf  # only for the run's record: the optimiser learns the true value
    now.evaluations += 1
    if f < now.best or now.evaluations == 1:  # a run in which every value is NaN keeps its first point
        copy(search.point, search.best_point)
    if f < now.best:
        now.best = f
        _record_hits(search, _error(f, search.rules))
    if now.evaluations == search.checkpoints[now.checkpoint]:
        search.curve[now.checkpoint] = now.best
        now.checkpoint += 1
    return True


@inlined
def _record_hits(search: Search, error: float) -> None:
    """Note the latest evaluation as the first hit of the tolerance, and of each target, that its error newly meets."""
    now = search.now
    if now.first_hit == 0 and error <= search.rules.tolerance:
        now.first_hit = now.evaluations
    while now.targets_hit < len(TARGET_ERRORS) and error <= TARGET_ERRORS[now.targets_hit]:
        search.hits[now.targets_hit] = now.evaluations
        now.targets_hit += 1


@inlined
def _error(f: float, rules: Record) -> float:
    """Return how far f is from the target. That is negative if f beats a target that is not the optimum."""
    return abs(f - rules.target) if rules.target_is_optimum else f - rules.target


@not_inlined
def _write_trace_row(row: Floats, space: Floats, x: Floats, f: float, iteration: int) -> None:
    """Record one move: the point in the problem's units, its value and its iteration."""
    coordinates = row[:TRACE_VALUE]
    for d in range(len(coordinates)):
        coordinates[d] = space[ORIGIN, d] + space[SPAN, d] * x[d]
    row[TRACE_VALUE] = f
    row[TRACE_ITERATION] = iteration


@inlined
def _end_iteration(search: Search) -> int:
    """Close the iteration whose last point has just moved, and apply the stopping rules.

    Return the status that ends the run. If the run goes on, return PAUSED, which is the status of any unfinished run.
    """
    now = search.now
    rules = search.rules
    was_start = now.iteration == 0  # that iteration only places the first points
    now.improved = not was_start and now.best < now.best_before
    if now.evaluations == now.evaluations_before:
        now.idle_iterations += 1
    else:
        now.idle_iterations = 0

    now.s = 0  # the next iteration begins with the first point
    now.best_before = now.best
    now.evaluations_before = now.evaluations
    now.iteration += 1
    if was_start:  # as in Clerc's program, no run ends before its first move
        return PAUSED

    # An adaptive word size changes by one bit after an improvement, and by one bit the other way after none.
    if rules.bits_on_success:  # +1 or −1, or 0 if the word size is fixed
        change = rules.bits_on_success if now.improved else -rules.bits_on_success
        word_size = min(max(now.word_size + change, rules.fewest_bits), rules.most_bits)
        set_word_size(now, rules.uses, word_size)

    if rules.stops_at_tolerance and _error(now.best, rules) <= rules.tolerance:
        return SOLVED
    if now.evaluations >= rules.budget:
        return SPENT
    if now.idle_iterations >= MAX_IDLE_ITERATIONS:
        return DIVERGED
    return PAUSED
