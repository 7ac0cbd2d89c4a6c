"""Differential evolution, DE/rand/1/bin (Storn and Price, 1997), whose equations the numbers refer to.

x    a member of the population, the target, whose index is s
v    the mutant, from three other members r1, r2 and r3
u    the trial, which takes each coordinate from v or from x
F    the weight of the difference between two members
CR   the crossover rate: the chance that a coordinate comes from v
D    the dimension
f    the objective's value at a point; only the setting called "f" is the weight F, since settings are in lower case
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
    """The state of DE, with S members. The points that the shared loop evaluates, `search.x`, are their trials."""

    constants: Record  # F and CR
    x: Floats  # S × D members
    f: Floats  # the objective's value at each member
    v: Floats  # the latest mutant


def new_population(parameters: Values, dimension: int) -> Population:
    """Return the state for a new run with these parameters."""
    size = parameters["swarm_size"]
    rows = padded_rows(size + 1, dimension)  # a row for each member, and a last one for the mutant
    return Population(
        constants=new_record(_CONSTANTS, F=parameters["f"], CR=parameters["cr"]),
        x=rows[:size],
        f=np.full(size, np.inf),  # no member has been evaluated yet
        v=rows[size],
    )


def advance(search: Search, members: Population, stream: Stream, fill: Fill, objective: Objective, moves: int) -> int:
    """Move up to `moves` points, and return the run's status."""
    return iterate(search, members, stream, fill, objective, moves, sample_start, _make_trial, ignore, _select)


@inlined
def _make_trial(search: Search, members: Population, stream: Stream, fill: Fill, s: int) -> bool:
    """Make the trial of member s, by mutation and crossover. Return True, since this can never get stuck."""
    D = search.now.dimension
    F = members.constants.F
    CR = members.constants.CR
    bits = search.now.direction_bits  # how many bits of each random number are kept

    r1, r2, r3 = _draw_partners(search, stream, fill, s)
    x1 = lanes(members.x[r1])
    x2 = lanes(members.x[r2])
    x3 = lanes(members.x[r3])
    x = lanes(members.x[s])
    v = lanes(members.v)
    u = lanes(search.x[s])

    always_crossed = draw_index(stream, fill, bits, D)  # this coordinate comes from v, whatever its draw says
    for d in in_lanes(D):
        v[d] = x1[d] + F * (x2[d] - x3[d])  # equation 2
        chance = draw_lanes(stream, fill, bits, D - d)
        u[d] = select_if_less(CR, chance, x[d], v[d])  # equation 4: x where CR < chance, and v elsewhere
    search.x[s, always_crossed] = members.v[always_crossed]
    return True


@inlined
def _draw_partners(search: Search, stream: Stream, fill: Fill, s: int) -> tuple[int, int, int]:
    """Draw the indices of three different members, none of which is s.

    Each is drawn from those that are left, because drawing until they differ might never end with few bits.
    """
    size = search.now.size
    bits = search.now.link_bits
    r1 = draw_index(stream, fill, bits, size - 1)
    r2 = draw_index(stream, fill, bits, size - 2)
    r3 = draw_index(stream, fill, bits, size - 3)

    # Each index steps over those that were taken before it. Adding a comparison does that without a slow branch.
    r3 += r3 >= r2
    r2 += r2 >= r1
    r3 += r3 >= r1
    return r1 + (r1 >= s), r2 + (r2 >= s), r3 + (r3 >= s)


@inlined
def _select(search: Search, members: Population, s: int) -> None:
    """Replace member s by its trial at once, if that is at least as good. A first point is kept even if it is NaN."""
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
    name="de",
    label="DE",
    advance=advance,
    parameters=_PARAMETERS,
    new_state=new_population,
    min_size=4,  # a target and three partners
    word_uses=("all", "start", "links", "direction"),
)
