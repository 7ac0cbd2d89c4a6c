"""What an optimiser declares: its kernel, its parameters and its state.

A kernel is `advance(search, state, stream, fill, objective, moves)`. It makes up to `moves` moves and returns a status.
It never raises and never allocates: all that it knows lives in `search` and in its own `state`, so it can return after
any move and go on later. Evaluating one point of the start counts as a move.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types

from swarmlens.base.arrays import record
from swarmlens.base.settings import Setting
from swarmlens.jit.compiling import kernel
from swarmlens.optimisers.state import RULES, UNTRACED, USES, new_search
from swarmlens.problems import PROBLEMS
from swarmlens.problems.problem import OBJECTIVE
from swarmlens.randomness.stream import FILL, new_stream

Values = Mapping[str, Any]  # of an optimiser's parameters, by name


class Parameter(NamedTuple):
    setting: Setting
    default: Any
    phrase: Callable[[Values], str] | None  # how labels name it; None where another parameter's phrase does
    unless: str | None = None  # the parameter that takes its place, once that is set


SWARM_SIZE = Parameter(
    Setting("Swarm size", "The number of particles, members or wolves.", "integer", 2, 1_000),
    40,
    "{swarm_size} particles".format_map,
)


@dataclass(frozen=True, eq=False)
class Optimiser:
    label: str
    advance: Callable[..., int]
    parameters: Mapping[str, Parameter]
    new_state: Callable[[Values, int], Any]  # from the parameters and the dimension; arrays and records in a tuple
    size: str = "swarm_size"  # the parameter that says how many points an iteration moves
    usual_size: Callable[[int], int] | None = None  # by the dimension, where that parameter may be left unset
    fewest: int = 2  # points that it needs
    room: int = 0  # for so many points, if it may come to move more of them
    uses: tuple[str, ...] = tuple(USES)  # of randomness, which a word size may be limited to
    strays: bool = True  # a move may leave the search space, so the confinement counts

    def population(self, values: Values, dimension: int) -> int:
        return self.usual_size(dimension) if self.usual_size and values[self.size] is None else values[self.size]

    @cached_property
    def compiled(self) -> Callable[..., int]:
        words, defaults = np.zeros(1, np.uint64), {name: each.default for name, each in self.parameters.items()}
        search = new_search(PROBLEMS["flat"], record(RULES), np.ones(1, np.int64), 2, 2, UNTRACED)
        arrays = map(typeof, (search, self.new_state(defaults, 2), new_stream(words, words)))
        pointers = map(types.FunctionType, (FILL, OBJECTIVE))
        return kernel(self.advance, types.int64(*arrays, *pointers, types.int64))
