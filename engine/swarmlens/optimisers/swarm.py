"""What the two standard PSOs share: their parameters, the particles' memories, and the links between them.

Each particle remembers its previous best, which is the best position that it has visited. A link from one particle to
another makes the first an informant of the second, which is pulled towards the best memory among its informants.

S   the number of particles
D   the dimension
s   the index of a particle
g   the index of its best informant
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlens.base.arrays import Floats, Ints, Record, new_record
from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import inlined
from swarmlens.jit.simd import WIDTH, copy, gather, in_lanes, lanes, lowest_bit, min_of_lanes, minimum, opaque
from swarmlens.optimisers.optimiser import SWARM_SIZE, Parameter, Values
from swarmlens.optimisers.state import Search, padded_rows
from swarmlens.randomness.stream import Fill, Stream, raw_threshold, reserve_draws

_GROUP_SIZE = 60  # links are drawn for so many informants at a time: whole lanes, whose bits fit into one integer
_CONSTANTS = np.dtype(
    [
        ("w", "f8"),  # the inertia
        ("c", "f8"),  # the strength of the pull
        ("link_probability", "f8"),
        ("is_uniform_in_volume", "?"),  # SPSO 2011's radius law
    ],
    align=True,
)


def link_probability(parameters: Values) -> float:
    """Return the chance that one particle informs another: the one that is set, or else 1 − (1 − 1/S)^K."""
    if parameters["link_probability"] is not None:
        return parameters["link_probability"]
    return 1 - (1 - 1 / parameters["swarm_size"]) ** parameters["k"]


def _links_phrase(parameters: Values) -> str:
    """Word the links for a label, by whichever of their two parameters is in force."""
    if parameters["link_probability"] is None:
        return f"K = {parameters['k']}"
    return f"p = {parameters['link_probability']:g}"


# fmt: off
SWARM_PARAMETERS = {
    "swarm_size": SWARM_SIZE,
    "k": Parameter(
        Setting("K", "About how many others each particle informs. It sets the link probability, unless that is given.",
                "integer", 0, 1_000, noun="number of links K"),
        3, None, unless="link_probability"),
    "link_probability": Parameter(
        Setting("Link probability", "The chance that one particle informs another: 1 − (1 − 1/S)^K unless set.",
                "number", 0, 1, unset="default"),
        None, _links_phrase),
    "w": Parameter(
        Setting("Inertia w", "The share of its velocity that a particle keeps.", "number", -2, 2, noun="inertia w"),
        1 / (2 * math.log(2)), "w = {w:g}".format_map),
    "c": Parameter(
        Setting("Pull c", "How hard a particle is pulled towards the best points it knows.",
                "number", 0, 10, noun="pull c"),
        0.5 + math.log(2), "c = {c:g}".format_map),
}
# fmt: on


class Swarm(NamedTuple):
    """The state of a particle swarm. The particles' positions are `search.x`."""

    constants: Record  # with the fields of _CONSTANTS
    v: Floats  # S × D velocities
    P: Floats  # S × D previous bests
    fP: Floats  # their values
    informants: NDArray[np.uint16]  # row s lists the particles that inform s, in rising order
    informant_counts: Ints  # how many informants each particle has
    pull: Floats  # in SPSO 2011's latest move, the vector from the particle to the centre of its hypersphere
    direction: Floats  # that move's Gaussian vector; it is twice as long, because more numbers may be drawn


def new_swarm(parameters: Values, dimension: int) -> Swarm:
    """Return the state for a new run with these parameters."""
    size = parameters["swarm_size"]
    constants = new_record(
        _CONSTANTS,
        w=parameters["w"],
        c=parameters["c"],
        link_probability=link_probability(parameters),
        is_uniform_in_volume=parameters.get("radius") == "volume",
    )
    # The vectors lie in one block: the velocities, the previous bests, one row for `pull` and two for `direction`.
    rows = padded_rows(2 * size + 3, dimension)
    return Swarm(
        constants=constants,
        v=rows[:size],
        P=rows[size:-3],
        fP=np.full(size, np.inf),
        informants=np.empty((size, size + 2 * WIDTH), np.uint16),  # with room for `update_links` to pad each list
        informant_counts=np.zeros(size, np.int64),
        pull=rows[-3],
        direction=rows[-2:].ravel(),
    )


@inlined
def update_previous_best(search: Search, swarm: Swarm, s: int) -> None:
    """Remember the position of s if it is strictly better than its previous best, or is its first."""
    f = search.value[0]
    if f < swarm.fP[s] or search.now.iteration == 0:
        copy(search.x[s], swarm.P[s])
    if f < swarm.fP[s]:
        swarm.fP[s] = f


@inlined
def update_links(search: Search, swarm: Swarm, stream: Stream, fill: Fill) -> None:
    """Draw all links anew, if an iteration is beginning and the last one did not improve the best value.

    Each particle informs each other one with the link probability, and always informs itself. (An index is cast to
    `np.uint64` because Numba then needs no test for counting from the end.)
    """
    if search.now.s > 0 or search.now.improved:  # `now.s` is the particle that moves next
        return
    size = len(search.x)
    threshold = raw_threshold(swarm.constants.link_probability, search.now.link_bits)
    for s in range(size):
        informants = swarm.informants[s]
        count = 0
        for first in range(0, size, _GROUP_SIZE):
            links = _draw_links(stream, fill, threshold, min(_GROUP_SIZE, size - first), s - first)
            while links:
                informants[np.uint64(count)] = first + lowest_bit(links)
                count += 1
                links &= links - 1  # clears the lowest bit
        swarm.informant_counts[s] = count
        for i in range(2 * WIDTH):  # pad the list with s itself, so that `best_informant` can read whole lanes
            informants[np.uint64(count + i)] = s


@inlined
def _draw_links(stream: Stream, fill: Fill, threshold: float, group_size: int, own_place: int) -> int:
    """Draw which particles of a group inform one particle. Return a mask with a bit set for each one that does.

    A raw draw below the `threshold` makes a link. `own_place` is the informed particle's index, counted from the
    group's first. It may lie outside the group.
    """
    start = reserve_draws(stream, fill, _GROUP_SIZE)
    links = 0
    for i in in_lanes(group_size):
        links |= (lanes(stream.block)[start + i] < threshold) << i
    stream.position.cursor += group_size

    if 0 <= own_place < group_size:  # it informs itself without a draw, so the later draws move up by one place
        own_bit = 1 << own_place
        earlier_links = links & (own_bit - 1)
        later_links = links >> own_place << (own_place + 1)
        links = earlier_links | own_bit | later_links
        stream.position.cursor -= 1
    return links & ((1 << group_size) - 1)


@inlined
def best_informant(swarm: Swarm, s: int) -> int:
    """Return the informant of s whose previous best is lowest. On a tie, it is the one with the lowest index."""
    informants = swarm.informants[s]
    best = np.inf
    g = int(informants[0])
    for i in range(0, swarm.informant_counts[s], 2 * WIDTH):  # eight informants at a time, so seldom more than once
        first_four = gather(swarm.fP, informants, i)
        next_four = gather(swarm.fP, informants, i + WIDTH)
        lowest = min_of_lanes(minimum(first_four, next_four))
        if lowest < best:
            # The mask has a bit for each of the eight that has the lowest value. `opaque` keeps the compiler from
            # merging the two comparisons into a 512-bit instruction, which slows some processors down as a whole.
            places = opaque(first_four <= lowest) | (next_four <= lowest) << WIDTH
            best = lowest
            g = int(informants[np.uint64(i + lowest_bit(places))])
    return g
