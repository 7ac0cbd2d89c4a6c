"""The kernels' contract: `advance(run, settings, stream, fill, objective, data, moves)`.

A kernel makes up to `moves` moves and returns a status. It never raises and never allocates: all state lives in
the caller's arrays, so it can return after any move and go on later. Evaluating one particle of the start counts
as a move.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from swarmlens.arrays import Floats, Ints, Record, aligned_zeros, record
from swarmlens.compiling import inlined
from swarmlens.lanes import WIDTH, padded
from swarmlens.problems.problem import OBJECTIVE
from swarmlens.randomness.stream import FILL, FULL, new_stream

PAUSED, SOLVED, SPENT, DIVERGED, STUCK, FAILED, RETURNED = range(7)  # the last: a Python optimiser ended by itself
STATUS_NAMES = ("paused", "solved", "spent", "diverged", "stuck", "failed", "returned")
USES = {"all": 15, "start": 1, "links": 2, "direction": 4, "radius": 8}  # of randomness, as bits of a mask

LOW, HIGH, STEP, ORIGIN, SPAN = range(5)  # the rows of `Run.space`

SETTINGS = np.dtype(
    [
        ("w", "f8"),  # inertia
        ("c", "f8"),  # pull towards the remembered bests
        ("p", "f8"),  # probability of a link
        ("start_low", "f8"),  # the start box, as shares of each range
        ("start_high", "f8"),
        ("target", "f8"),
        ("tolerance", "f8"),
        ("budget", "i8"),
        ("uses", "i8"),  # those that the word size applies to
        ("adapt", "i8"),  # what an improvement adds to the word size; any other iteration takes it away
        ("fewest_bits", "i8"),
        ("most_bits", "i8"),
        ("targeted", "?"),  # without a target, the tolerance is a threshold
        ("clamp", "?"),
        ("volume", "?"),  # the radius law
        ("gridded", "?"),
        ("stop_at_tolerance", "?"),
    ],
    align=True,
)

_NOW = np.dtype(
    [
        ("dimension", "i8"),
        ("iteration", "i8"),  # 0 while the start is evaluated
        ("s", "u4"),  # the particle that moves next; an unsigned index needs no test for counting from the end
        ("evaluations", "i8"),
        ("first_hit", "i8"),  # 0 until the best is within the tolerance
        ("best", "f8"),
        ("leader", "i8"),  # whose previous best that is
        ("best_before", "f8"),  # when this iteration began
        ("evaluations_before", "i8"),
        ("idle", "i8"),  # iterations in a row without an evaluation
        ("relink", "i8"),
        ("checkpoint", "u4"),  # the next one to be reached
        ("word_size", "i8"),
        ("start_bits", "i8"),  # the word size of each use of randomness
        ("link_bits", "i8"),
        ("direction_bits", "i8"),
        ("radius_bits", "i8"),
    ]
)


class Run(NamedTuple):
    """Everything about one run in progress, for S particles in D dimensions, padded with zeros to whole lanes."""

    now: Record
    space: Floats  # 5 × D, read only
    x: Floats  # S × D positions
    v: Floats  # S × D velocities
    P: Floats  # S × D previous bests
    fP: Floats  # their values
    informants: NDArray[np.uint16]  # row s lists the particles that inform s, in rising order
    informed: Ints  # how many there are in each row
    pull: Floats  # G − x of the latest move
    direction: Floats  # its Gaussian vector, with room to spare
    point: Floats  # the latest point evaluated, in the problem's units
    value: Floats  # f there
    checkpoints: Ints  # evaluation counts, rising, the last being the budget; read only
    curve: Floats  # the best value at each


def new_run(size: int, space: Floats, checkpoints: Ints) -> Run:
    width = padded(space.shape[1])
    rows = aligned_zeros((3 * size + 9) * width).reshape(-1, width)
    rows[:5, : space.shape[1]] = space
    x, v, P = rows[9:].reshape(3, size, width)
    return Run(
        now=record(_NOW, dimension=space.shape[1], best=np.inf, relink=1),
        space=rows[:5],
        x=x,
        v=v,
        P=P,
        fP=np.full(size, np.inf),
        informants=np.empty((size, size + 2 * WIDTH), np.uint16),
        informed=np.zeros(size, np.int64),
        pull=rows[5],
        direction=rows[6:8].ravel(),
        point=rows[8],
        value=np.empty(1),
        checkpoints=checkpoints,
        curve=np.empty(len(checkpoints)),
    )


@inlined
def set_word_size(now: Record, uses: int, bits: int) -> None:
    now.word_size = bits
    now.start_bits = bits if uses & 1 else FULL
    now.link_bits = bits if uses & 2 else FULL
    now.direction_bits = bits if uses & 4 else FULL
    now.radius_bits = bits if uses & 8 else FULL


@cache
def advance_signature() -> Any:
    words = np.zeros(1, np.uint64)
    return types.int64(
        typeof(new_run(2, np.zeros((5, 1)), np.ones(1, np.int64))),
        typeof(record(SETTINGS)),
        typeof(new_stream(words, words)),
        types.FunctionType(FILL),
        types.FunctionType(OBJECTIVE),
        types.float64[::1],
        types.int64,
    )
