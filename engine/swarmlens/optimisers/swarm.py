"""What the two standard PSOs share: their parameters, the particles' memories, and the links between them."""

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

_GROUP = 60  # a mask holds the links from so many particles
_CONSTANTS = np.dtype([("w", "f8"), ("c", "f8"), ("p", "f8"), ("volume", "?")], align=True)


def link_probability(values: Values) -> float:
    given = values["link_probability"]
    return 1 - (1 - 1 / values["swarm_size"]) ** values["k"] if given is None else given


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
        None, lambda own: ("K = {k}" if own["link_probability"] is None else "p = {link_probability:g}").format(**own)),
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
    """S particles in D dimensions, whose positions are the search's."""

    constants: Record  # w, c, the probability p of a link, and SPSO 2011's radius law
    v: Floats  # S × D velocities
    P: Floats  # S × D previous bests
    fP: Floats  # their values
    informants: NDArray[np.uint16]  # row s lists the particles that inform s, in rising order
    informed: Ints  # how many there are in each row
    pull: Floats  # G − x of SPSO 2011's latest move
    direction: Floats  # its Gaussian vector, with room to spare


def new_swarm(values: Values, dimension: int) -> Swarm:
    size, volume = values["swarm_size"], values.get("radius") == "volume"
    rows = padded_rows(2 * size + 3, dimension)
    return Swarm(
        constants=new_record(_CONSTANTS, w=values["w"], c=values["c"], p=link_probability(values), volume=volume),
        v=rows[:size],
        P=rows[size:-3],
        fP=np.full(size, np.inf),
        informants=np.empty((size, size + 2 * WIDTH), np.uint16),
        informed=np.zeros(size, np.int64),
        pull=rows[-3],
        direction=rows[-2:].ravel(),
    )


@inlined
def remember(search: Search, swarm: Swarm, s: int) -> None:
    """The previous best of s is its start, until it finds a point that is strictly better."""
    f = search.value[0]
    if f < swarm.fP[s] or search.now.iteration == 0:
        copy(search.x[s], swarm.P[s])
    if f < swarm.fP[s]:
        swarm.fP[s] = f


@inlined
def relink(search: Search, swarm: Swarm, stream: Stream, fill: Fill) -> None:
    """After an iteration without improvement: m informs s with probability p, and everyone informs itself."""
    if search.now.s > 0 or search.now.improved:
        return
    size, threshold = len(search.x), raw_threshold(swarm.constants.p, search.now.link_bits)
    for s in range(size):
        informants, count = swarm.informants[s], 0
        for first in range(0, size, _GROUP):
            group, own = min(_GROUP, size - first), s - first
            at, links = reserve_draws(stream, fill, _GROUP), 0
            for i in in_lanes(group):
                links |= (lanes(stream.block)[at + i] < threshold) << i
            stream.position.cursor += group
            if 0 <= own < group:  # s takes no draw, so those after it move up by one
                links = (links & ((1 << own) - 1)) | (1 << own) | (links >> own << (own + 1))
                stream.position.cursor -= 1
            links &= (1 << group) - 1
            while links:
                informants[np.uint64(count)] = first + lowest_bit(links)
                count, links = count + 1, links & (links - 1)
        swarm.informed[s] = count
        for i in range(2 * WIDTH):  # so that whole lanes can be read
            informants[np.uint64(count + i)] = s


@inlined
def best_informant(swarm: Swarm, s: int) -> int:
    """The informant of s with the lowest previous best; on a tie, the lowest index."""
    informants, best, g = swarm.informants[s], np.inf, int(swarm.informants[s, 0])
    for i in range(0, swarm.informed[s], 2 * WIDTH):  # seldom more than once
        these, those = gather(swarm.fP, informants, i), gather(swarm.fP, informants, i + WIDTH)
        lowest = min_of_lanes(minimum(these, those))
        if lowest < best:
            # Merged, these two would need 512-bit instructions, which slow some processors down as a whole.
            places = opaque(these <= lowest) | (those <= lowest) << WIDTH
            best, g = lowest, int(informants[np.uint64(i + lowest_bit(places))])
    return g
