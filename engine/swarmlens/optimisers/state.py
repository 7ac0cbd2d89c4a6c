"""What every run has, whichever optimiser makes it: its rules, its points and its progress."""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Ints, Record, aligned_zeros, new_record
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import padded_length
from swarmlens.problems.problem import Problem
from swarmlens.randomness.stream import FULL_PRECISION

PAUSED, SOLVED, SPENT, DIVERGED, STUCK, FAILED, RETURNED = range(7)  # the last: a Python optimiser ended by itself
STATUS_NAMES = ("paused", "solved", "spent", "diverged", "stuck", "failed", "returned")
USES = {"all": 15, "start": 1, "links": 2, "direction": 4, "radius": 8}  # of randomness, as bits of a mask

TARGETS = np.array([10.0 ** (fifths / 5) for fifths in range(10, -41, -1)])  # COCO's errors, from 100 down to 1e-8
UNTRACED = np.zeros((0, 1))

RULES = np.dtype(
    [
        ("start_low", "f8"),  # the start box, as shares of each range
        ("start_high", "f8"),
        ("target", "f8"),
        ("tolerance", "f8"),
        ("budget", "i8"),
        ("uses", "i8"),  # those that the word size applies to
        ("adapt", "i8"),  # what an improvement adds to the word size; any other iteration takes it away
        ("fewest_bits", "i8"),
        ("most_bits", "i8"),
        ("exact", "?"),  # the target is the optimum; any other may be beaten
        ("clamp", "?"),
        ("gridded", "?"),
        ("stop_at_tolerance", "?"),
    ],
    align=True,
)

_NOW = np.dtype(
    [
        ("dimension", "i8"),
        ("iteration", "i8"),  # 0 while the start is evaluated
        ("size", "i8"),  # the points that this iteration moves
        ("s", "u4"),  # the point that moves next; an unsigned index needs no test for counting from the end
        ("evaluations", "i8"),
        ("clamped", "i8"),  # points that were stopped at a wall
        ("traced", "u4"),  # rows of the trace that are filled
        ("targets_hit", "u4"),
        ("first_hit", "i8"),  # 0 until the best is within the tolerance
        ("best", "f8"),
        ("best_before", "f8"),  # when this iteration began
        ("evaluations_before", "i8"),
        ("idle", "i8"),  # iterations in a row without an evaluation
        ("improved", "i8"),  # whether the last iteration lowered the best; the start does not count
        ("checkpoint", "u4"),  # the next one to be reached
        ("word_size", "i8"),
        ("start_bits", "i8"),  # the word size of each use of randomness
        ("link_bits", "i8"),
        ("direction_bits", "i8"),
        ("radius_bits", "i8"),
    ]
)


class Search(NamedTuple):
    """One run in progress, of S points in D dimensions, padded with zeros to whole lanes."""

    now: Record
    rules: Record  # read only, like the next three
    space: Floats  # 5 × D
    data: Floats  # the problem's shifts and the like
    checkpoints: Ints  # evaluation counts, rising, the last being the budget
    curve: Floats  # the best value at each
    hits: Ints  # the evaluation at which each of the TARGETS was first reached, or 0
    trace: Floats  # for as long as it has room, a row a move: the point in the problem's units, and its value
    x: Floats  # S × D positions
    point: Floats  # the latest one evaluated, in the problem's units
    value: Floats  # f there
    best_point: Floats  # in the problem's units


def padded_rows(count: int, dimension: int) -> Floats:
    return aligned_zeros(count * padded_length(dimension)).reshape(count, -1)


def new_search(problem: Problem, rules: Record, checkpoints: Ints, size: int, room: int, trace: Floats) -> Search:
    rows = padded_rows(7 + max(size, room), problem.dimension)
    space, point, best_point, x = rows[:5], rows[5], rows[6], rows[7:]
    space[:, : problem.dimension] = problem.space
    now = new_record(_NOW, dimension=problem.dimension, size=size, best=np.inf)
    curve, hits = np.empty(len(checkpoints)), np.zeros(len(TARGETS), np.int64)
    return Search(now, rules, space, problem.data, checkpoints, curve, hits, trace, x, point, np.empty(1), best_point)


@inlined
def set_word_size(now: Record, uses: int, bits: int) -> None:
    now.word_size = bits
    now.start_bits = bits if uses & 1 else FULL_PRECISION
    now.link_bits = bits if uses & 2 else FULL_PRECISION
    now.direction_bits = bits if uses & 4 else FULL_PRECISION
    now.radius_bits = bits if uses & 8 else FULL_PRECISION
