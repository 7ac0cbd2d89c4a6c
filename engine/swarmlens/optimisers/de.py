"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997).

x   a member, the target
v   the mutant, from three other members
u   the trial, which takes each coordinate from v or from x
"""

from typing import NamedTuple

import numpy as np

from swarmlens.base.arrays import Floats, Record, new_record
from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import copy, in_lanes, lanes, select_if_less
from swarmlens.optimisers.kernel_optimiser import KernelOptimiser
from swarmlens.optimisers.loop import ignore, iterate, sample_start
from swarmlens.optimisers.optimiser import SWARM_SIZE, Parameter, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.problems.problem import Objective
from swarmlens.randomness.stream import Fill, Stream, draw_index, draw_lanes

_CONSTANTS = np.dtype([("F", "f8"), ("CR", "f8")])


class Population(NamedTuple):
    """Its trials are the search's points."""

    constants: Record
    x: Floats  # S × D members
    f: Floats  # their values
    v: Floats


def new_population(values: Values, dimension: int) -> Population:
    size = values["swarm_size"]
    rows = padded_rows(size + 1, dimension)
    return Population(
        new_record(_CONSTANTS, F=values["f"], CR=values["cr"]), rows[:-1], np.full(size, np.inf), rows[-1]
    )


def advance(search: Search, members: Population, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    return iterate(search, members, stream, fill, objective, moves, sample_start, _breed, ignore, _select)


@inlined
def _breed(search: Search, members: Population, stream: Stream, fill: Fill, s: int) -> bool:
    D, F, CR, bits = search.now.dimension, members.constants.F, members.constants.CR, search.now.direction_bits
    r1, r2, r3 = _partners(search, stream, fill, s)
    x1, x2, x3 = lanes(members.x[r1]), lanes(members.x[r2]), lanes(members.x[r3])
    x, v, u = lanes(members.x[s]), lanes(members.v), lanes(search.x[s])
    always = draw_index(stream, fill, bits, D)
    for d in in_lanes(D):
        v[d] = x1[d] + F * (x2[d] - x3[d])  # equation 2
        u[d] = select_if_less(CR, draw_lanes(stream, fill, bits, D - d), x[d], v[d])  # equation 4
    search.x[s, always] = members.v[always]
    return True


@inlined
def _partners(search: Search, stream: Stream, fill: Fill, s: int) -> tuple[int, int, int]:
    """Each is drawn from those that are left. Drawing until they differ might never end with few bits."""
    size, bits = search.now.size, search.now.link_bits
    a = draw_index(stream, fill, bits, size - 1)
    b = draw_index(stream, fill, bits, size - 2)
    c = draw_index(stream, fill, bits, size - 3)
    c += c >= b
    b, c = b + (b >= a), c + (c >= a)
    return a + (a >= s), b + (b >= s), c + (c >= s)


@inlined
def _select(search: Search, members: Population, s: int) -> None:
    """A trial that is at least as good replaces its target at once. NaN never is."""
    f = search.value[0]
    if f <= members.f[s] or search.now.iteration == 0:
        copy(search.x[s], members.x[s])
    if f <= members.f[s]:
        members.f[s] = f


# fmt: off
_PARAMETERS = {
    "swarm_size": SWARM_SIZE._replace(phrase="{swarm_size} members".format_map),
    "f": Parameter(
        Setting("Weight F", "How much of the difference between two members is added to a third.",
                "number", 0, 2, noun="weight F"),
        0.5, "F = {f:g}".format_map),
    "cr": Parameter(
        Setting("Crossover CR", "The chance that a trial takes a coordinate from the mutant.",
                "number", 0, 1, noun="crossover rate CR"),
        0.9, "CR = {cr:g}".format_map),
}
# fmt: on
OPTIMISER = KernelOptimiser(
    "de", "DE", advance, _PARAMETERS, new_population, min_size=4, word_uses=("all", "start", "links", "direction")
)
